//! Describes a child process and runs it.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{fmt, io};

use anyhow::{Context, Result};

use super::capture::{Limit, Pump};
use super::group::{self, Failure};
use super::interrupt::{defer_interrupts, stop_if_interrupted};
use super::outcome::{Captured, Finished};
use super::windows;

const DEFAULT_LIMIT: usize = 4 << 20;
const PIPE_GRACE: Duration = Duration::from_secs(2);

/// What ties a process to one repository. A hook inherits these, and a child that kept them
/// would run its own git commands against the user's index.
const REPOSITORY_VARIABLES: [&str; 15] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_NO_REPLACE_OBJECTS",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_QUARANTINE_PATH",
    "GIT_REPLACE_REF_BASE",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];

/// Where a child's output goes. Our own stdout is for results, so it never goes there.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Output {
    Capture,
    /// Straight to our stderr.
    Show,
    Discard,
}

/// The error for a program that is missing or cannot be executed.
#[derive(Debug)]
pub struct NotStarted {
    program: OsString,
    cause: io::Error,
}

impl fmt::Display for NotStarted {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "cannot start {:?}", self.program)
    }
}

impl std::error::Error for NotStarted {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(&self.cause)
    }
}

#[derive(Debug, Clone)]
pub struct Job {
    program: OsString,
    arguments: Vec<OsString>,
    folder: Option<PathBuf>,
    variables: Vec<(OsString, OsString)>,
    input: Option<Vec<u8>>,
    timeout: Option<Duration>,
    output: Output,
    limit: Limit,
}

impl Job {
    pub fn argv(words: &[impl AsRef<OsStr>]) -> Self {
        let mut words = words.iter().map(|word| word.as_ref().to_owned());
        Self {
            program: words.next().unwrap_or_default(),
            arguments: words.collect(),
            folder: None,
            variables: Vec::new(),
            input: None,
            timeout: None,
            output: Output::Capture,
            limit: Limit {
                bytes: DEFAULT_LIMIT,
                hang_up: false,
            },
        }
    }

    /// A line for `sh`. No other shell stands in, since it would read the line differently.
    pub fn shell(line: &str) -> Self {
        let sh = if cfg!(windows) {
            windows::sh()
        } else {
            "sh".into()
        };
        Self::argv(&[sh.as_os_str(), "-c".as_ref(), line.as_ref()])
    }

    pub fn folder(mut self, folder: impl AsRef<Path>) -> Self {
        self.folder = Some(folder.as_ref().to_owned());
        self
    }

    pub fn env(mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> Self {
        self.variables
            .push((name.as_ref().to_owned(), value.as_ref().to_owned()));
        self
    }

    /// Without this the child reads an empty input, never the terminal.
    pub fn stdin(mut self, input: impl Into<Vec<u8>>) -> Self {
        self.input = Some(input.into());
        self
    }

    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = Some(timeout);
        self
    }

    pub fn output(mut self, output: Output) -> Self {
        self.output = output;
        self
    }

    /// How many bytes to keep from the end of each stream.
    pub fn limit(mut self, bytes: usize) -> Self {
        self.limit.bytes = bytes;
        self
    }

    /// Closes a stream that passes the limit, for output that is of no use unless it is whole.
    pub fn hang_up_at_limit(mut self) -> Self {
        self.limit.hang_up = true;
        self
    }

    /// Runs to the end. However the child ends, its process group is gone afterwards.
    pub fn run(&self) -> Result<Finished> {
        let _deferral = defer_interrupts()?;
        stop_if_interrupted()?;
        let lost = || format!("lost contact with {:?}", self.program);
        let mut command = self.command()?;
        let pumps = self.connect(&mut command).with_context(lost)?;
        let (ending, elapsed) = match group::supervise(command, self.timeout) {
            Ok(ended) => ended,
            Err(Failure::Start(cause)) => {
                return Err(NotStarted {
                    program: self.program.clone(),
                    cause,
                }
                .into());
            }
            Err(Failure::Supervise(cause)) => return Err(cause).with_context(lost),
        };
        stop_if_interrupted()?;
        let deadline = Instant::now() + PIPE_GRACE;
        let [stdout, stderr, stdin] = pumps.map(|pump| {
            pump.map_or(Ok(Captured::default()), |pump| pump.finish(deadline))
                .with_context(lost)
        });
        stdin?;
        Ok(Finished {
            ending,
            elapsed,
            stdout: stdout?,
            stderr: stderr?,
        })
    }

    fn command(&self) -> Result<Command> {
        let folder = self.folder.as_deref().map(std::path::absolute).transpose();
        let folder = folder.context("cannot find the current folder")?;
        let program = self.locate(folder.as_deref());
        let mut command = Command::new(&program);
        if cfg!(windows) {
            if program.is_absolute() && windows::is_script(&program) {
                command = Command::new(windows::sh());
                command
                    .args(["-c", r#""$0" "$@""#])
                    .arg(program.to_string_lossy().replace('\\', "/"));
            }
            // Otherwise the `node` of an npm shim could be one that the change brings.
            command.env("NoDefaultCurrentDirectoryInExePath", "1");
        }
        command.args(&self.arguments);
        for name in REPOSITORY_VARIABLES {
            command.env_remove(name);
        }
        if let Some(folder) = folder {
            command
                .env("PWD", &folder)
                .env_remove("OLDPWD")
                .current_dir(folder);
        }
        command.envs(self.variables.iter().map(|(name, value)| (name, value)));
        Ok(command)
    }

    /// Platforms disagree on where `./tool` starts from, and Windows finds only `.exe` by itself.
    fn locate(&self, folder: Option<&Path>) -> PathBuf {
        let program = Path::new(&self.program);
        let program = match folder {
            Some(folder) if program.components().count() > 1 => folder.join(program),
            _ => program.to_owned(),
        };
        if cfg!(windows) {
            which::which(&program).unwrap_or(program)
        } else {
            program
        }
    }

    /// The pumps for stdout, stderr and stdin, started before the clock is.
    fn connect(&self, command: &mut Command) -> io::Result<[Option<Pump>; 3]> {
        let (stdout, stdout_end) = self.stream()?;
        let (stderr, stderr_end) = self.stream()?;
        let (stdin, stdin_end) = self.input.clone().map(Pump::writing).transpose()?.unzip();
        command.stdin(stdin_end.unwrap_or_else(Stdio::null));
        command.stdout(stdout_end).stderr(stderr_end);
        Ok([stdout, stderr, stdin])
    }

    fn stream(&self) -> io::Result<(Option<Pump>, Stdio)> {
        Ok(match self.output {
            Output::Discard => (None, Stdio::null()),
            Output::Show => (None, io::stderr().into()),
            Output::Capture => {
                let (pump, end) = Pump::reading(self.limit)?;
                (Some(pump), end)
            }
        })
    }
}
