//! Starts an agent's program in a sandbox; shared by every adapter but the endpoint's.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::call::{Call, LARGEST_OUTPUT};
use crate::agents::failure::Failure;
use crate::git::checkout::Checkout;
use crate::process::{Ending, Job};
use crate::text::mask_secrets;

/// A command line whose paths mean the same from any folder.
#[derive(Debug, Clone)]
pub struct Program {
    words: Vec<OsString>,
    /// The user's arguments, which follow the adapter's.
    last: Vec<OsString>,
    /// Keeps alive the trusted copy that `words` may point into.
    _home: Option<Arc<Checkout>>,
}

impl Program {
    pub fn new(words: Vec<OsString>, last: Vec<OsString>, home: Option<Arc<Checkout>>) -> Self {
        Self {
            words,
            last,
            _home: home,
        }
    }

    pub(super) fn launch<'a>(&'a self, call: &'a Call) -> Result<Launch<'a>> {
        let scratch = tempfile::Builder::new().prefix("crucible-agent-").tempdir();
        let scratch = scratch.context("cannot make a temporary folder")?;
        Ok(Launch {
            call,
            words: self.words.clone(),
            last: &self.last,
            variables: Vec::new(),
            scratch,
        })
    }
}

/// One run in the making.
pub(super) struct Launch<'a> {
    call: &'a Call<'a>,
    words: Vec<OsString>,
    last: &'a [OsString],
    variables: Vec<(&'static str, OsString)>,
    scratch: TempDir,
}

impl Launch<'_> {
    pub(super) fn flags(&mut self, flags: &[&str]) {
        self.words.extend(flags.iter().map(OsString::from));
    }

    pub(super) fn option(&mut self, flag: &str, value: Option<impl Into<OsString>>) {
        if let Some(value) = value {
            self.words.extend([flag.into(), value.into()]);
        }
    }

    pub(super) fn env(&mut self, name: &'static str, value: impl Into<OsString>) {
        self.variables.push((name, value.into()));
    }

    /// Writes a file outside the sandbox, for the length of this run.
    pub(super) fn file(&self, name: &str, content: &str) -> Result<PathBuf> {
        let path = self.scratch.path().join(name);
        std::fs::write(&path, content)
            .with_context(|| format!("cannot write {}", path.display()))?;
        Ok(path)
    }

    pub(super) fn run(self) -> Result<String, Failure> {
        let prompt = self.call.question.prompt;
        self.run_with(prompt)
    }

    /// Runs with `input` on stdin, and returns the whole stdout of a run that succeeded.
    pub(super) fn run_with(mut self, input: &str) -> Result<String, Failure> {
        let Call {
            question,
            sandbox,
            config,
        } = self.call;
        self.words.extend_from_slice(self.last);
        let job = Job::argv(&self.words)
            .folder(sandbox.root())
            .env("CRUCIBLE_ROLE", question.role)
            .env(
                "GIT_CEILING_DIRECTORIES",
                sandbox.root().parent().unwrap_or(sandbox.root()),
            )
            .stdin(input)
            .timeout(config.timeout())
            .limit(LARGEST_OUTPUT)
            .hang_up_at_limit();
        let finished = self
            .variables
            .iter()
            .fold(job, |job, (name, value)| job.env(name, value))
            .run()?;
        match finished.ending {
            Ending::TimedOut => Err(Failure::timed_out(config.timeout())),
            _ if finished.stdout.dropped > 0 => Err(Failure::lasting(
                format!("it printed more than {} MiB", LARGEST_OUTPUT >> 20),
                "make it print only its reply",
            )),
            Ending::Exited(0) => Ok(crate::text::decode(&finished.stdout.bytes)?.into_owned()),
            ending => {
                // Marked, or a failed agent's approval would read as the gate's own.
                let tail = mask_secrets(&finished.tail(5));
                let said: String = tail.lines().flat_map(|line| ["\n  | ", line]).collect();
                Err(Failure::passing(format!("it {ending}{said}")))
            }
        }
    }
}
