//! Finding the repository, and the places in it.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use anyhow::{Context, Result, bail};
use bstr::ByteSlice;
use tempfile::TempDir;

use super::command::Running;
use super::folders::Folders;
use super::listing::list_index_args;
use super::readers::ObjectReaders;
use super::{Git, ObjectId, RepoPath};
use crate::error::{Advise, fault};

const ALTERNATES: &str = "GIT_ALTERNATE_OBJECT_DIRECTORIES";

/// What `git rev-parse` is asked at the start, in one process.
const QUESTIONS: [&[&str]; 7] = [
    &["--git-dir"],
    &["--git-common-dir"],
    &["--git-path", "objects"],
    &["--git-path", "index"],
    &["--show-object-format"],
    &["--is-inside-work-tree"],
    &["--show-prefix"],
];

pub struct Repo {
    root: Option<PathBuf>,
    git_dir: PathBuf,
    common_dir: PathBuf,
    object_dir: PathBuf,
    index: PathBuf,
    /// The current folder, relative to the root.
    prefix: PathBuf,
    is_sha256: bool,
    head: Option<ObjectId>,
    /// Where objects go that must not be written to the repository.
    scratch: OnceLock<TempDir>,
    pub(super) readers: ObjectReaders,
    pub(super) folders: Folders,
    /// The list of staged changes, if it was started before the repository was known.
    pub(super) early_listing: Mutex<Option<Running>>,
}

impl Repo {
    /// The repository that holds the current folder.
    pub fn discover() -> Result<Self> {
        Self::find()?.ok_or_else(|| {
            fault(
                "the current folder is not in a git repository",
                "change to a repository, or run `git init`; `crucible-gate check --all` also scans a plain folder",
            )
        })
    }

    /// As [`Self::discover`], when the staged change will be wanted: git lists it meanwhile.
    pub fn discover_for_commit() -> Result<Self> {
        let listing = Git::new(list_index_args("HEAD")).args(["--"]).start()?;
        Ok(Self {
            early_listing: Mutex::new(Some(listing)),
            ..Self::discover()?
        })
    }

    /// `None` if the current folder is in no repository.
    pub fn find() -> Result<Option<Self>> {
        let here = std::env::current_dir().context("cannot read the current folder")?;
        Self::find_from(&here)
    }

    pub fn find_from(here: &Path) -> Result<Option<Self>> {
        let rev_parse = |args: &[&str]| {
            let git = Git::new(["rev-parse", "--path-format=absolute"]).args(args);
            git.current_dir(here)
                .env("LC_ALL", "C")
                .start()?
                .finish_with(&[0, 1])
        };
        let all = [&QUESTIONS.concat()[..], &["--verify", "--quiet", "HEAD"]].concat();
        let (status, output) = match rev_parse(&all) {
            Err(error)
                if error
                    .root_cause()
                    .to_string()
                    .contains("not a git repository (or any") =>
            {
                return Ok(None);
            }
            result => result.advise("make `git status` work in this folder first")?,
        };
        let mut answers: Vec<Vec<u8>> = output.lines().map(Vec::from).collect();
        let head = if status == 0 {
            answers.pop().map(ObjectId::parse).transpose()?
        } else {
            None
        };
        if answers.len() != QUESTIONS.len() {
            // A folder's name holds a line break, so each answer needs its own process.
            let ask = |question: &&[&str]| {
                Ok(rev_parse(question)?.1.trim_end_with(|c| c == '\n').to_vec())
            };
            answers = QUESTIONS.iter().map(ask).collect::<Result<_>>()?;
        }
        Self::from_answers(here, &answers, head).map(Some)
    }

    fn from_answers(here: &Path, answers: &[Vec<u8>], head: Option<ObjectId>) -> Result<Self> {
        let [
            git_dir,
            common_dir,
            object_dir,
            index,
            format,
            inside,
            prefix,
        ] = answers
        else {
            bail!(
                "`git rev-parse` gave {} answers to {} questions",
                answers.len(),
                QUESTIONS.len()
            );
        };
        let path = |bytes: &[u8]| bytes.to_path_lossy().into_owned();
        if !path(git_dir).is_absolute() {
            return Err(fault("this git is too old", "install git 2.38 or later"));
        }
        let prefix = path(prefix);
        let root = here
            .ancestors()
            .nth(prefix.components().count())
            .filter(|_| inside == b"true");
        let is_sha256 = format == b"sha256";
        Ok(Self {
            root: root.map(Path::to_path_buf),
            git_dir: path(git_dir),
            common_dir: path(common_dir),
            object_dir: path(object_dir),
            index: path(index),
            prefix,
            is_sha256,
            head,
            scratch: OnceLock::new(),
            readers: ObjectReaders::default(),
            folders: Folders::default(),
            early_listing: Mutex::new(None),
        })
    }

    /// The top of the work tree.
    pub fn root(&self) -> Result<&Path> {
        self.root.as_deref().ok_or_else(|| {
            fault(
                "this command needs a work tree",
                "run it in a checkout, or name commits with `--range A..B`",
            )
        })
    }

    /// This work tree's own git directory.
    pub fn git_dir(&self) -> &Path {
        &self.git_dir
    }

    /// The git directory that all work trees share.
    pub fn common_dir(&self) -> &Path {
        &self.common_dir
    }

    /// A folder for work in progress, shared by all work trees. It may not exist yet.
    pub fn state_dir(&self, kind: &str) -> PathBuf {
        self.common_dir.join("crucible").join(kind)
    }

    /// Tells this work tree from the others, also after the repository has moved. Safe as a file name.
    pub fn worktree_name(&self) -> String {
        match self.git_dir.file_name() {
            Some(name) if self.git_dir != self.common_dir => {
                format!("linked-{}", name.to_string_lossy())
            }
            _ => "main".to_owned(),
        }
    }

    /// HEAD when this process started; `None` before the first commit.
    pub fn head(&self) -> Option<&ObjectId> {
        self.head.as_ref()
    }

    /// The index that the next commit is made from. Under `commit -a` it is a temporary one.
    pub(super) fn index_path(&self) -> &Path {
        &self.index
    }

    pub(super) fn object_dir(&self) -> &Path {
        &self.object_dir
    }

    pub(super) fn is_sha256(&self) -> bool {
        self.is_sha256
    }

    /// A path that the user typed, relative to the current folder, as git names it.
    pub fn path_from_argument(&self, typed: &Path) -> Result<RepoPath> {
        RepoPath::inside(
            self.root.as_deref().unwrap_or(&self.git_dir),
            &self.prefix,
            typed,
        )
    }

    /// Git at the top of this repository. It can read scratch objects too.
    pub fn git(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Git {
        let git = self.git_without_scratch(args);
        match self.scratch.get() {
            Some(scratch) => git.env(ALTERNATES, alternates_with(scratch.path())),
            None => git,
        }
    }

    pub(super) fn git_without_scratch(
        &self,
        args: impl IntoIterator<Item = impl AsRef<OsStr>>,
    ) -> Git {
        let mut git = Git::new(args).current_dir(self.root.as_deref().unwrap_or(&self.git_dir));
        // Hooks get these as relative paths, which a change of folder would break.
        if std::env::var_os("GIT_DIR").is_some() || std::env::var_os("GIT_WORK_TREE").is_some() {
            git = git.env("GIT_DIR", &self.git_dir);
            if let Some(root) = &self.root {
                git = git.env("GIT_WORK_TREE", root);
            }
        }
        git
    }

    /// Git for commands that write objects or a private index. It runs no hook, and the objects go to a
    /// folder that this process can read and that is removed when the `Repo` is dropped.
    pub fn git_in_scratch(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<Git> {
        const SETTINGS: [&str; 6] = [
            "core.hooksPath=/dev/null",
            "core.fsmonitor=false",
            "core.splitIndex=false",
            "core.ignoreStat=false",
            "core.safecrlf=false",
            "core.looseCompression=0",
        ];
        let git = self
            .git_without_scratch(SETTINGS.iter().flat_map(|setting| ["-c", setting]))
            .args(args);
        Ok(git
            .env("GIT_OBJECT_DIRECTORY", self.scratch_dir()?)
            .env(ALTERNATES, alternates_with(&self.object_dir)))
    }

    pub(super) fn scratch_dir(&self) -> Result<&Path> {
        if let Some(scratch) = self.scratch.get() {
            return Ok(scratch.path());
        }
        let folder =
            TempDir::with_prefix("crucible-objects-").context("cannot make a temporary folder");
        let folder = folder.advise("check that TMPDIR names a writable folder with free space")?;
        Ok(self.scratch.get_or_init(|| folder).path())
    }

    pub(super) fn existing_scratch_dir(&self) -> Option<&Path> {
        self.scratch.get().map(TempDir::path)
    }
}

/// The inherited alternates and one more, quoted because the path may hold the separator.
fn alternates_with(folder: &Path) -> OsString {
    let escaped = folder
        .as_os_str()
        .as_encoded_bytes()
        .replace("\\", "\\\\")
        .replace("\"", "\\\"");
    let mut list = [b"\"", &escaped[..], b"\""]
        .concat()
        .to_os_str_lossy()
        .into_owned();
    if let Some(inherited) = std::env::var_os(ALTERNATES) {
        list.push(if cfg!(windows) { ";" } else { ":" });
        list.push(inherited);
    }
    list
}
