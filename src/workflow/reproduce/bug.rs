//! One bug in one work tree: starting it, giving it up, and saying where it stands.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::record::Reproduction;
use crate::error::fault;
use crate::evidence::{Stored, Subject};
use crate::git::{ObjectId, RepoPath};
use crate::workflow::names::only_name;
use crate::workflow::start::{Start, Workflow, remove_records};
use crate::workflow::trial::TestCommand;

/// What stays on this machine.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Note {
    /// Green was reached, so the bug binds no further change.
    pub closed: bool,
    pub command: Option<TestCommand>,
    /// The hash of a test script that lies outside the project.
    pub outside_script: Option<String>,
    /// HEAD when the test failed.
    pub base: Option<ObjectId>,
    /// Files that running the test writes.
    pub scratch: Vec<RepoPath>,
}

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

#[derive(Debug, Serialize)]
pub struct Standing {
    pub name: String,
    pub stage: Stage,
    pub command: Option<String>,
    pub next: String,
}

pub struct Bug<'a> {
    /// The work tree against HEAD.
    pub subject: &'a Subject<'a>,
    pub name: String,
    pub(super) note: Option<Note>,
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
        Workflow::Reproduce.write_note(subject.repo, name, &Note::default())?;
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
        let is_recorded = || -> Result<bool> {
            let starts = subject.all::<Start>()?;
            Ok(starts.iter().any(|stored| {
                stored.record.workflow == Workflow::Reproduce && stored.record.name == name
            }))
        };
        if bug.note.is_some() || bug.record.is_some() || is_recorded()? {
            Ok(bug)
        } else {
            Err(none(&format!(" called `{name}`")))
        }
    }

    /// Those that are open in this work tree, or whose records are not committed yet.
    pub fn known(subject: &'a Subject<'a>) -> Result<Vec<Self>> {
        let mut names = Workflow::Reproduce.started_by(subject);
        let open = Workflow::Reproduce
            .notes::<Note>(subject.repo)?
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

    pub(super) fn remove_reproductions(&self) -> Result<()> {
        remove_records(self.subject, |record: &Reproduction| {
            record.name == self.name
        })
    }

    fn stage(&self) -> Stage {
        match &self.record {
            None => Stage::Started,
            Some(stored) if stored.record.is_green() => Stage::Green,
            Some(_) => Stage::Red,
        }
    }

    pub fn standing(&self) -> Result<Standing> {
        let (name, mut stage) = (self.name.clone(), self.stage());
        if let Some(stored) = self.record.as_ref().filter(|_| stage == Stage::Red)
            && !self
                .edited_tests(&stored.record, &self.changed_since_red(&stored.record)?)?
                .is_empty()
        {
            stage = Stage::Started;
        }
        let next = match stage {
            Stage::Started => format!(
                "write a test that fails, then run `crucible-gate reproduce red {name} -- COMMAND`"
            ),
            Stage::Red => format!(
                "fix the code and leave the test alone, then run `crucible-gate reproduce green {name}`"
            ),
            Stage::Green => "commit the test, the fix and the staged records".to_owned(),
        };
        Ok(Standing {
            name,
            stage,
            command: self
                .record
                .as_ref()
                .map(|stored| stored.record.command.shown.clone()),
            next,
        })
    }
}
