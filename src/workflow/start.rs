//! The record that binds a change to a workflow.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::kind::Workflow;
use crate::evidence::{self, Record, Signers, Subject};
use crate::files::check_name;
use crate::git::{FileChange, ObjectId, Snapshot};

/// Says that a workflow was started. It only adds demands, so it needs no signature.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Start {
    pub workflow: Workflow,
    pub name: String,
    /// HEAD at the time.
    #[schemars(with = "Option<String>")]
    pub base: Option<ObjectId>,
}

impl Record for Start {
    const KIND: &'static str = "start";
    const SIGNED_BY: Signers = Signers::Anyone;

    fn summary(&self) -> String {
        format!("started `{} {}`", self.workflow.command(), self.name)
    }

    fn validate(&self) -> Result<()> {
        check_name(&self.name)
    }
}

impl Workflow {
    pub fn begin(self, subject: &Subject, name: &str) -> Result<()> {
        self.withdraw(subject, name)?;
        let start = Start {
            workflow: self,
            name: name.to_owned(),
            base: subject.repo.head().cloned(),
        };
        evidence::save(subject.repo, &subject.policy, &start).map(drop)
    }

    pub fn withdraw(self, subject: &Subject, name: &str) -> Result<()> {
        remove_records(subject, |start: &Start| {
            start.workflow == self && start.name == name
        })
    }

    /// The latest start of a name in the target.
    pub fn recorded_start(self, subject: &Subject, name: &str) -> Result<Option<Start>> {
        let mut starts = subject
            .all::<Start>()?
            .into_iter()
            .map(|stored| stored.record);
        Ok(starts.rfind(|start| start.workflow == self && start.name == name))
    }

    /// The names that the change starts, each with the commit at which it did.
    pub fn started_by(self, subject: &Subject) -> BTreeMap<String, Option<ObjectId>> {
        let own = subject
            .added::<Start>()
            .into_iter()
            .map(|stored| stored.record)
            .filter(|start| start.workflow == self);
        own.map(|start| (start.name, start.base)).collect()
    }

    /// The names that bind the change: those that it starts, and those that are open in this work tree.
    pub fn in_force<T: DeserializeOwned>(
        self,
        subject: &Subject,
        is_open: fn(&T) -> bool,
    ) -> Result<BTreeMap<String, Option<ObjectId>>> {
        let mut names = self.started_by(subject);
        let mut open = self.notes(subject.repo)?;
        open.retain(|name, note| is_open(note) && !names.contains_key(name));
        if !subject.change.is_committed() {
            names.extend(open.into_keys().map(|name| (name, None)));
        } else if !open.is_empty() {
            // An earlier push may have carried the start. A branch without it is other work.
            let starts = subject
                .all::<Start>()?
                .into_iter()
                .map(|stored| stored.record);
            names.extend(
                starts
                    .filter(|start| start.workflow == self && open.contains_key(&start.name))
                    .map(|start| (start.name, start.base)),
            );
        }
        tracing::debug!(
            "`{}` binds this change for {:?}",
            self.command(),
            names.keys()
        );
        Ok(names)
    }
}

pub fn remove_records<T: Record>(
    subject: &Subject,
    is_obsolete: impl Fn(&T) -> bool,
) -> Result<()> {
    let obsolete = subject
        .all::<T>()?
        .into_iter()
        .filter(|stored| is_obsolete(&stored.record));
    let paths: Vec<_> = obsolete.map(|stored| stored.path).collect();
    if paths.is_empty() {
        Ok(())
    } else {
        evidence::remove(subject.repo, &paths)
    }
}

/// The change's files, without those that its earlier commits had changed before the start.
pub fn files_since(subject: &Subject, start: Option<&ObjectId>) -> Result<Vec<FileChange>> {
    let mut files = subject.files_to_review()?;
    let (Some(start), Some(tip)) = (start, &subject.change.scope.target_commit) else {
        return Ok(files);
    };
    if subject.repo.is_ancestor(start, tip)? {
        let since = subject
            .repo
            .diff(&Snapshot::Tree(start.clone()), &subject.change.target)?;
        let paths: HashSet<_> = since.iter().map(|file| &file.path).collect();
        files.retain(|file| paths.contains(&file.path));
    }
    Ok(files)
}
