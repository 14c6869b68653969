//! One bug in one work tree: its record and its note, starting it, and giving it up.

use anyhow::Result;
use serde::Serialize;

use super::local::BugNote;
use super::record::Reproduction;
use crate::error::fault;
use crate::evidence::{self, Stored, Subject};
use crate::git::RepoPath;
use crate::workflow::Workflow;
use crate::workflow::command::TestCommand;
use crate::workflow::names::only_name;
use crate::workflow::start::remove_records;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    Started,
    Red,
    Green,
}

impl Stage {
    pub fn name(self) -> &'static str {
        match self {
            Self::Started => "started",
            Self::Red => "red",
            Self::Green => "green",
        }
    }
}

pub struct Bug<'a> {
    /// The work tree against HEAD.
    pub subject: &'a Subject<'a>,
    pub name: String,
    pub(super) note: Option<BugNote>,
    pub(super) record: Option<Stored<Reproduction>>,
}

impl<'a> Bug<'a> {
    /// Starting an open bug again changes nothing.
    pub fn start(subject: &'a Subject<'a>, name: &str) -> Result<Self> {
        let bug = Self::load(subject, name)?;
        if bug.note.as_ref().is_some_and(|note| !note.closed) {
            return Ok(bug);
        }
        // Its records may be all that covers a fix that is not pushed yet, so a green bug keeps its name.
        if bug.stage() == Stage::Green {
            return Err(fault(
                format!("bug `{name}` is green already"),
                format!("choose another name, or run `crucible-gate reproduce abort {name}` first"),
            ));
        }
        Workflow::Reproduce.write_note(subject.repo, name, &BugNote::default())?;
        Workflow::Reproduce.begin(subject, name)?;
        Self::load(subject, name)
    }

    /// `bug`, or `bug-2` and so on once that one is fixed.
    pub fn free_name(subject: &'a Subject<'a>) -> Result<String> {
        let (mut name, mut number) = ("bug".to_owned(), 1);
        while Self::load(subject, &name)?.stage() == Stage::Green {
            number += 1;
            name = format!("bug-{number}");
        }
        Ok(name)
    }

    /// The named bug, or the only open one, or else the only one at all.
    pub fn find(subject: &'a Subject<'a>, name: Option<&str>) -> Result<Self> {
        let none = |which: &str| {
            fault(
                format!("no reproduction{which} was started"),
                "run `crucible-gate reproduce start NAME` first",
            )
        };
        let Some(name) = name else {
            let known = Self::known(subject)?;
            let any_open = known.iter().any(|bug| bug.stage() != Stage::Green);
            let names = known
                .into_iter()
                .filter(|bug| !any_open || bug.stage() != Stage::Green)
                .map(|bug| bug.name);
            return Self::load(subject, &only_name(names.collect(), none(""))?);
        };
        let bug = Self::load(subject, name)?;
        if bug.note.is_some()
            || bug.record.is_some()
            || Workflow::Reproduce.recorded_start(subject, name)?.is_some()
        {
            Ok(bug)
        } else {
            Err(none(&format!(" called `{name}`")))
        }
    }

    /// Those that are open in this work tree, or whose records are not committed yet.
    pub fn known(subject: &'a Subject<'a>) -> Result<Vec<Self>> {
        let mut names = Workflow::Reproduce.started_by(subject);
        let open = Workflow::Reproduce
            .notes::<BugNote>(subject.repo)?
            .into_iter()
            .filter(|(_, note)| !note.closed)
            .map(|(name, _)| name);
        for name in open.chain(
            subject
                .added::<Reproduction>()
                .into_iter()
                .map(|stored| stored.record.name),
        ) {
            names.entry(name).or_default();
        }
        names.keys().map(|name| Self::load(subject, name)).collect()
    }

    fn load(subject: &'a Subject<'a>, name: &str) -> Result<Self> {
        let note = Workflow::Reproduce.note(subject.repo, name)?;
        let record = subject
            .all::<Reproduction>()?
            .into_iter()
            .rfind(|stored| stored.record.name == name);
        Ok(Self {
            subject,
            name: name.to_owned(),
            note,
            record,
        })
    }

    pub fn abort(&self) -> Result<()> {
        self.remove_reproductions()?;
        Workflow::Reproduce.withdraw(self.subject, &self.name)?;
        Workflow::Reproduce.remove_note(self.subject.repo, &self.name)
    }

    fn remove_reproductions(&self) -> Result<()> {
        remove_records(self.subject, |record: &Reproduction| {
            record.name == self.name
        })
    }

    /// Saves the record of a step in place of the bug's earlier ones.
    pub(super) fn save(&self, record: &Reproduction, note: &BugNote) -> Result<()> {
        evidence::save(self.subject.repo, &self.subject.policy, record)?;
        self.remove_reproductions()?;
        Workflow::Reproduce.write_note(self.subject.repo, &self.name, note)
    }

    pub(super) fn stage(&self) -> Stage {
        match &self.record {
            None => Stage::Started,
            Some(stored) if stored.record.is_green() => Stage::Green,
            Some(_) => Stage::Red,
        }
    }

    /// The command that was seen to fail in this work tree.
    pub(super) fn command(&self) -> Option<TestCommand> {
        self.note.as_ref()?.command.clone()
    }

    /// The files that running the test writes.
    pub(super) fn scratch(&self) -> &[RepoPath] {
        self.note.as_ref().map_or(&[], |note| &note.scratch)
    }
}
