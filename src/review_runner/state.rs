//! A review in one work tree: the saved session, held against the content as it is now.

use anyhow::Result;

use super::checks::{self, Progress};
use super::follow::follow;
use super::selected;
use super::session_file::SessionFile;
use crate::evidence::Subject;
use crate::git::{FileChange, Repo};
use crate::review::rounds::Turn;
use crate::review::session::{Facts, Pass, Session};
use crate::review::{Selection, Summary};

/// Which change a command is about.
pub enum Choice {
    This(Selection),
    /// The one under review, if that is unfinished; else the usual one.
    Unfinished,
    /// The one that the last packet was about.
    Last,
}

pub struct Review<'a> {
    pub(super) subject: Subject<'a>,
    pub(super) session: Session,
    pub(super) facts: Facts,
    /// Every selected file, whether it needs a review or not.
    pub(super) changed: Vec<FileChange>,
    pub(super) progress: Progress<'a>,
    file: SessionFile,
}

impl<'a> Review<'a> {
    /// `file` decides whether the session can be saved, and who must wait for it.
    pub fn load(
        repo: &'a Repo,
        file: SessionFile,
        choice: Choice,
        progress: Progress<'a>,
    ) -> Result<Self> {
        repo.root()?;
        let mut session = file.read()?;
        let goes_on = matches!(choice, Choice::Unfinished)
            && session.is_unfinished()
            && selected::outlasts_usual(&session.selection, repo)?;
        match choice {
            Choice::This(selection) => session.selection = selection,
            Choice::Unfinished if !goes_on => session.selection = Selection::default(),
            Choice::Unfinished | Choice::Last => {}
        }
        let subject = selected::subject(&session.selection, repo)?;
        selected::ensure_paths_exist(&session.selection, &subject)?;
        selected::pin(&mut session.selection, repo, &subject.change)?;
        let (changed, facts) = follow(&subject, &mut session)?;
        if goes_on && !session.is_unfinished() {
            return Self::load(repo, file, Choice::This(Selection::default()), progress);
        }
        Ok(Self {
            subject,
            session,
            facts,
            changed,
            progress,
            file,
        })
    }

    /// Reads the content again, since it may have been edited.
    pub(super) fn refresh(&mut self) -> Result<()> {
        self.subject = selected::subject(&self.session.selection, self.subject.repo)?;
        self.reread_findings()
    }

    /// After findings were stored or removed.
    pub(super) fn reread_findings(&mut self) -> Result<()> {
        (self.changed, self.facts) = follow(&self.subject, &mut self.session)?;
        Ok(())
    }

    /// A failed check may have been the machine's fault, so each new command tries it again.
    pub(super) fn retry_failed_checks(&mut self) {
        self.session.forget_failed_checks();
        self.facts.checks =
            checks::known_results(&self.subject, &self.session, &self.facts.content);
    }

    pub(super) fn save(&self) -> Result<()> {
        self.file.write(&self.session)
    }

    /// The next turn of each pass that is not approved, with the pass's position.
    pub(super) fn turns(&self) -> Vec<(usize, Turn)> {
        self.session.turns(&self.facts)
    }

    pub(super) fn turn(&self, position: usize) -> Turn {
        self.session.turn(self.pass(position), &self.facts)
    }

    pub(super) fn pass(&self, position: usize) -> &Pass {
        &self.session.passes[position]
    }

    pub fn summary(&self) -> Summary {
        let scope = self.session.selection.describe(&self.subject.change);
        Summary::of(scope, self.changed.len(), &self.session, &self.facts)
    }
}
