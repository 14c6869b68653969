//! The one way to run git.

use std::ffi::OsStr;
use std::io::{ErrorKind, Write};
use std::path::Path;
use std::process::{Child, Command, Output, Stdio};

use anyhow::{Context, Result, anyhow};
use bstr::ByteSlice;

use super::RepoPath;
use crate::error::Advise;

/// A git command that has not started yet.
pub struct Git {
    command: Command,
    input: Option<Vec<u8>>,
}

/// A git command under way, so that other work can go on beside it.
pub struct Running {
    name: String,
    child: Child,
    input: Option<Vec<u8>>,
}

impl Git {
    /// Git in the current folder. `Repo::git` gives one that is bound to a repository.
    pub fn new(args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        let mut command = Command::new("git");
        command.args(args);
        // A push sends the real objects, whatever the replace refs say.
        command.env("GIT_NO_REPLACE_OBJECTS", "1");
        command.env("GIT_OPTIONAL_LOCKS", "0");
        command.env("GIT_LITERAL_PATHSPECS", "1");
        for variable in [
            "GIT_GLOB_PATHSPECS",
            "GIT_NOGLOB_PATHSPECS",
            "GIT_ICASE_PATHSPECS",
        ] {
            command.env_remove(variable);
        }
        Self {
            command,
            input: None,
        }
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(args);
        self
    }

    /// Ends the options with `--`, and adds literal paths.
    pub fn paths<'a>(self, paths: impl IntoIterator<Item = &'a RepoPath>) -> Self {
        let whole_tree = RepoPath::from(".");
        let argument = |path: &RepoPath| {
            if path.as_bytes().is_empty() {
                &whole_tree
            } else {
                path
            }
            .to_path_buf()
        };
        self.args(["--"]).args(paths.into_iter().map(argument))
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn current_dir(mut self, folder: &Path) -> Self {
        self.command.current_dir(folder);
        self
    }

    pub fn stdin(mut self, input: impl Into<Vec<u8>>) -> Self {
        self.input = Some(input.into());
        self
    }

    /// Paths on stdin, for a command with `-z --stdin`.
    pub fn stdin_paths<'a>(self, paths: impl IntoIterator<Item = &'a RepoPath>) -> Self {
        self.stdin(bstr::concat(
            paths.into_iter().flat_map(|path| [path.as_bytes(), b"\0"]),
        ))
    }

    /// Keeps a signal to our process group from killing git while it holds a lock, which it would leave behind.
    pub(super) fn sheltered(mut self) -> Self {
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut self.command, 0);
        #[cfg(windows)]
        std::os::windows::process::CommandExt::creation_flags(
            &mut self.command,
            crate::process::NEW_PROCESS_GROUP,
        );
        self
    }

    /// Stdout; any exit status but 0 is an error.
    pub fn run(self) -> Result<Vec<u8>> {
        self.start()?.finish()
    }

    /// As `run`, for a command that walks the work tree. Git only warns of a folder that it cannot enter.
    pub(super) fn walk(self) -> Result<Vec<u8>> {
        let output = self.env("LC_ALL", "C").start()?.output(&[0])?;
        let mut warnings = output.stderr.lines();
        match warnings.find(|line| line.contains_str("could not open directory")) {
            Some(warning) => Err(anyhow!("{}", warning.as_bstr()))
                .context("a folder of the work tree cannot be read")
                .advise("give yourself the right to read it, or list it in .gitignore"),
            None => Ok(output.stdout),
        }
    }

    /// Stdout without the last line end, for a command that answers "no" with exit status 1.
    pub fn ask(self) -> Result<Option<String>> {
        let (status, stdout) = self.start()?.finish_with(&[0, 1])?;
        Ok((status == 0).then(|| stdout.to_str_lossy().trim_end_matches('\n').to_owned()))
    }

    pub fn start(mut self) -> Result<Running> {
        let stdin = if self.input.is_some() {
            Stdio::piped()
        } else {
            Stdio::null()
        };
        let child = self.spawn(stdin, Stdio::piped())?;
        let words: Vec<_> = self
            .command
            .get_args()
            .take(8)
            .map(OsStr::to_string_lossy)
            .collect();
        Ok(Running {
            name: format!("git {}", words.join(" ")),
            child,
            input: self.input,
        })
    }

    /// For a command that answers requests for as long as its stdin is open.
    pub(super) fn start_server(mut self) -> Result<Child> {
        self.spawn(Stdio::piped(), Stdio::inherit())
    }

    fn spawn(&mut self, stdin: Stdio, stderr: Stdio) -> Result<Child> {
        let child = self
            .command
            .stdin(stdin)
            .stdout(Stdio::piped())
            .stderr(stderr)
            .spawn();
        child
            .context("cannot start git")
            .advise("install git 2.38 or later, and put it on PATH")
    }
}

impl Running {
    pub fn finish(self) -> Result<Vec<u8>> {
        Ok(self.finish_with(&[0])?.1)
    }

    /// The exit status, which must be one of `expected`, and stdout.
    pub fn finish_with(self, expected: &[i32]) -> Result<(i32, Vec<u8>)> {
        let output = self.output(expected)?;
        Ok((output.status.code().unwrap_or_default(), output.stdout))
    }

    fn output(self, expected: &[i32]) -> Result<Output> {
        let name = self.name.clone();
        let output = self
            .wait()
            .with_context(|| format!("cannot run `{name}`"))?;
        match output.status.code() {
            Some(status) if expected.contains(&status) => Ok(output),
            _ => Err(anyhow!("{}", output.stderr.trim().as_bstr()))
                .with_context(|| format!("`{name}` failed ({})", output.status)),
        }
    }

    fn wait(mut self) -> std::io::Result<Output> {
        let (Some(mut pipe), Some(input)) = (self.child.stdin.take(), self.input) else {
            return self.child.wait_with_output();
        };
        // Written from another thread, or git could block on a full stdout while we block on its stdin.
        let writer = std::thread::spawn(move || pipe.write_all(&input));
        let output = self.child.wait_with_output()?;
        match writer
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        {
            Err(error) if error.kind() != ErrorKind::BrokenPipe || output.status.success() => {
                Err(error)
            }
            _ => Ok(output),
        }
    }
}

/// The fields of `-z` output.
pub fn nul_fields(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output
        .split(|byte| *byte == 0)
        .filter(|field| !field.is_empty())
}
