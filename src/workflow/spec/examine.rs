//! What the verifier is shown, and when there is nothing fit to show.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::lint::lint;
use super::turn::Options;
use super::work::Work;
use crate::error::fault;
use crate::evidence::edge::digest;
use crate::git::{FileChange, ObjectId, RepoPath};
use crate::text::name_some;
use crate::workflow::Ruling;
use crate::workflow::binding::edited_since_red;
use crate::workflow::trial::TestCommand;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Examined {
    pub base: Option<ObjectId>,
    pub audit: Option<Vec<RepoPath>>,
    /// Of the files that the verifier is shown.
    pub digest: String,
}

impl Work<'_> {
    /// What the verifier is to see, and its prompt.
    pub(super) fn examine(&self, options: &Options) -> Result<Result<(Examined, String), Ruling>> {
        let mut examined = Examined {
            base: self.base(options.base.as_deref())?,
            audit: options.audit.clone(),
            digest: String::new(),
        };
        let files = self.files_of(&examined)?;
        let refusal = match &examined.audit {
            Some(_) if files.is_empty() => {
                return Err(fault(
                    "those paths hold no source or test",
                    "check their spelling",
                ));
            }
            Some(_) => lint(&self.spec.document)
                .into_iter()
                .find(|remark| remark.blocks)
                .map(|remark| Ruling::refused(remark.message, remark.help)),
            None if files.is_empty() => {
                let help = "implement the spec first; for older work pass `--base REV`, or audit it with `--all PATH`";
                Some(Ruling::refused("there is no change to verify", help))
            }
            None => self.unless_same_tests(&self.needed_test_command(options)?, &files)?,
        };
        examined.digest = digest(&files);
        match refusal {
            Some(refusal) => Ok(Err(refusal)),
            None => Ok(Ok((
                examined,
                self.verifier_prompt(&files, options.audit.is_some())?,
            ))),
        }
    }

    pub(super) fn files_of(&self, examined: &Examined) -> Result<Vec<FileChange>> {
        let Some(paths) = &examined.audit else {
            return self.files_since(&examined.base);
        };
        let mut files = self.files_since(&None)?;
        files.retain(|file| paths.iter().any(|folder| file.path.is_under(folder)));
        Ok(files)
    }

    pub(super) fn unseen_red(&self, examined: &Examined) -> Vec<String> {
        let unseen = self.tests.is_none() && examined.audit.is_none();
        Vec::from_iter(unseen.then(|| "no test was seen to fail without this code".to_owned()))
    }

    /// Until the spec is first verified, its tests and their command are those that were seen to fail.
    pub(super) fn unless_same_tests(
        &self,
        command: &TestCommand,
        files: &[FileChange],
    ) -> Result<Option<Ruling>> {
        let was_verified = self
            .verification
            .as_ref()
            .is_some_and(|stored| stored.record.passes(&self.spec.document));
        let Some(red) = self.tests.as_ref().filter(|_| !was_verified) else {
            return Ok(None);
        };
        let again = format!(
            "or run `crucible-gate spec tests {} -- COMMAND` to see them fail again",
            self.name()
        );
        if red.run.command.sha256 != command.invocation().sha256 {
            return Ok(Some(Ruling::refused(
                "this is not the command that was seen to fail",
                format!("use {}, {again}", red.run.command.shown),
            )));
        }
        let edited = edited_since_red(&self.subject, &red.tests, files)?;
        let cause = format!(
            "the tests changed since they were seen to fail: {}",
            name_some(&edited)
        );
        Ok((!edited.is_empty()).then(|| Ruling::refused(cause, format!("restore them, {again}"))))
    }
}
