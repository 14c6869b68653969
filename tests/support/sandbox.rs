//! A folder with its own HOME, PATH and git settings.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use tempfile::TempDir;

use super::{APPROVAL, Outcome};

pub const BINARY: &str = env!("CARGO_BIN_EXE_crucible-gate");

const GIT_CONFIG: &str = "\
[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n\
[gc]\nauto = 0\n[maintenance]\nauto = false\n[protocol \"file\"]\nallow = always\n[core]\neditor = true\n";

/// Where the shell and its tools are. Windows has no links for `bin`, so there the gate and git are found here too.
fn system_folders() -> Vec<PathBuf> {
    if !cfg!(windows) {
        return vec!["/usr/bin".into(), "/bin".into()];
    }
    let programs = ["git", "sh", "cmd"].map(|name| which::which(name).unwrap());
    let programs = programs
        .iter()
        .map(PathBuf::as_path)
        .chain([Path::new(BINARY)]);
    programs
        .map(|program| program.parent().unwrap().to_owned())
        .collect()
}

/// Cloning one is cheap, and the clone shares its temporary folder.
#[derive(Clone)]
pub struct Sandbox {
    top: Arc<TempDir>,
    /// Where commands run.
    pub dir: PathBuf,
    env: Vec<(OsString, OsString)>,
}

impl Sandbox {
    /// An empty folder that is no repository.
    pub fn plain() -> Self {
        let top = TempDir::new().unwrap();
        // On Windows that would give a verbatim path, which git does not take.
        let root = if cfg!(windows) {
            top.path().to_owned()
        } else {
            top.path().canonicalize().unwrap()
        };
        for folder in ["home", "bin", "tmp", "repo"] {
            fs::create_dir(root.join(folder)).unwrap();
        }
        fs::write(root.join("home/.gitconfig"), GIT_CONFIG).unwrap();
        #[cfg(unix)]
        for (name, program) in [
            ("crucible-gate", PathBuf::from(BINARY)),
            ("git", which::which("git").unwrap()),
        ] {
            std::os::unix::fs::symlink(program, root.join("bin").join(name)).unwrap();
        }
        let path =
            std::env::join_paths([root.join("bin")].into_iter().chain(system_folders())).unwrap();
        Self {
            top: Arc::new(top),
            dir: root.join("repo"),
            // Windows starts no program without these.
            env: std::env::vars_os()
                .filter(|(name, _)| {
                    ["SystemRoot", "PATHEXT", "ComSpec"]
                        .iter()
                        .any(|needed| name.eq_ignore_ascii_case(needed))
                })
                .collect(),
        }
        .with_env("PATH", path)
        .with_env("HOME", root.join("home"))
        .with_env("TMPDIR", root.join("tmp"))
        .with_env("GIT_CEILING_DIRECTORIES", &root)
        .with_env("GIT_CONFIG_NOSYSTEM", "1")
    }

    /// A repository on branch `main`, with no commit.
    pub fn repo() -> Self {
        let sandbox = Self::plain();
        sandbox.git(&["init", "-q"]).passes();
        sandbox
    }

    /// A repository whose first commit holds this `crucible.toml`. It has no hooks until `init` runs.
    pub fn with_policy(policy: &str) -> Self {
        let sandbox = Self::repo();
        sandbox
            .write("crucible.toml", policy)
            .commit_unchecked("policy");
        sandbox
    }

    /// The same environment in another folder, relative to this one.
    pub fn at(&self, folder: impl AsRef<Path>) -> Self {
        Self {
            dir: self.dir.join(folder),
            ..self.clone()
        }
    }

    pub fn with_env(&self, name: &str, value: impl AsRef<OsStr>) -> Self {
        let mut sandbox = self.clone();
        sandbox.env.push((name.into(), value.as_ref().into()));
        sandbox
    }

    /// A path beside the repository. `bin` is on PATH, `home` is HOME and `tmp` is TMPDIR.
    pub fn outside(&self, path: &str) -> PathBuf {
        self.top.path().canonicalize().unwrap().join(path)
    }

    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.dir.join(path)
    }

    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    /// Writes an executable `sh` script. A child writes it, so that no thread here holds it open when it runs.
    pub fn script(&self, path: impl AsRef<Path>, body: &str) -> &Self {
        let mut command = self.command("sh");
        command
            .args([
                "-c",
                r#"mkdir -p "${1%/*}" && cat > "$1" && chmod +x "$1""#,
                "sh",
            ])
            .arg(self.path(path));
        Self::feed(command, format!("#!/bin/sh\n{body}\n")).passes();
        self
    }

    pub fn read(&self, path: impl AsRef<Path>) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    /// A sealed command, for what the shorthands below cannot do.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .env_clear()
            .envs(self.env.iter().cloned())
            .current_dir(&self.dir)
            .stdin(Stdio::null());
        command
    }

    pub fn gate(&self, args: &[&str]) -> Outcome {
        self.command(BINARY).args(args).output().unwrap().into()
    }

    pub fn gate_with_stdin(&self, args: &[&str], input: impl AsRef<[u8]>) -> Outcome {
        let mut command = self.command(BINARY);
        command.args(args);
        Self::feed(command, input)
    }

    /// `check --format json` with more arguments.
    pub fn check(&self, args: &[&str]) -> Outcome {
        self.gate(&[&["check", "--format", "json"], args].concat())
    }

    pub fn git(&self, args: &[&str]) -> Outcome {
        self.command("git").args(args).output().unwrap().into()
    }

    /// Runs a script with `sh -e`.
    pub fn sh(&self, script: &str) -> Outcome {
        self.command("sh")
            .args(["-ec", script])
            .output()
            .unwrap()
            .into()
    }

    pub fn stage_all(&self) -> &Self {
        self.git(&["add", "-A"]).passes();
        self
    }

    /// Commits what is staged, through the hooks.
    pub fn commit(&self, message: &str) -> Outcome {
        self.git(&["commit", "-q", "-m", message])
    }

    /// Stages and commits everything, past the hooks.
    pub fn commit_unchecked(&self, message: &str) -> &Self {
        self.stage_all()
            .git(&[
                "commit",
                "-q",
                "--no-verify",
                "--allow-empty",
                "-m",
                message,
            ])
            .passes();
        self
    }

    pub fn rev(&self, revision: &str) -> String {
        self.git(&["rev-parse", revision])
            .passes()
            .stdout
            .trim()
            .to_owned()
    }

    /// Makes an empty bare repository beside this one, as `origin`.
    pub fn add_origin(&self) -> Self {
        let origin = self.outside("origin.git");
        self.git(&["init", "-q", "--bare", origin.to_str().unwrap()])
            .passes();
        self.git(&["remote", "add", "origin", origin.to_str().unwrap()])
            .passes();
        self.at(origin)
    }

    /// Takes a change through a review in which no role finds anything.
    #[track_caller]
    pub fn approve(&self, scope: &[&str]) -> &Self {
        for _ in 0..100 {
            let packet = self
                .gate(&[&["review", "next", "--format", "json"], scope].concat())
                .passes()
                .json();
            let Some(role) = packet["role"].as_str() else {
                return self;
            };
            self.gate_with_stdin(&["review", "submit", "--role", role, "-"], APPROVAL)
                .passes();
        }
        panic!("the review did not end");
    }

    /// The paths of the work tree's records of one kind, such as `verdicts`, sorted.
    pub fn records(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(".crucible").join(folder))
            .into_iter()
            .flatten();
        let mut paths: Vec<String> = entries
            .map(|entry| {
                format!(
                    ".crucible/{folder}/{}",
                    entry.unwrap().file_name().display()
                )
            })
            .collect();
        paths.sort();
        paths
    }

    fn feed(mut command: Command, input: impl AsRef<[u8]>) -> Outcome {
        let mut stdin = tempfile::tempfile().unwrap();
        stdin.write_all(input.as_ref()).unwrap();
        stdin.rewind().unwrap();
        command.stdin(stdin).output().unwrap().into()
    }
}
