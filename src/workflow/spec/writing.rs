//! Brings a writing role's work back: only what it may write, and never over the user's own.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::file;
use super::reply;
use super::role::Role;
use super::turn::{Options, Turn};
use super::work::Work;
use crate::agents::{self, Content, Edit, Sandbox};
use crate::git::RepoPath;
use crate::text::{count, mask_secrets, name_some, sha256_hex};
use crate::workflow::Ruling;
use crate::workflow::layout::{Part, part_of};
use crate::workflow::trial::TestCommand;

#[derive(Default)]
struct Sorted {
    accepted: Vec<Edit>,
    rejected: Vec<RepoPath>,
    /// Edited by the user too, after the role got its copy.
    overtaken: Vec<RepoPath>,
}

impl Work<'_> {
    pub(super) fn take_work(
        &mut self,
        turn: &Turn,
        text: &str,
        options: &Options,
    ) -> Result<Ruling> {
        let role = turn.packet.role;
        let reply = if role == Role::Refiner {
            reply::WriterReply::default()
        } else {
            reply::writer(text)?
        };
        if let Some(reason) = reply.spec_wrong {
            self.note.flag = Some(mask_secrets(&reason));
            self.close_turn()?;
            let cause = format!(
                "the {} flagged the spec as wrong, which needs a person: {}",
                role.name(),
                self.flag().unwrap_or_default()
            );
            return Ok(Ruling::refused(cause, self.next_step()?));
        }
        let Sorted {
            accepted,
            rejected,
            overtaken,
        } = self.sort_edits(turn)?;
        if let Some(refusal) = self.protect_own_work(turn, &accepted, &overtaken)? {
            return Ok(refusal);
        }
        agents::apply(self.subject.repo, &accepted)?;
        let mut written: Vec<_> = accepted.iter().map(|edit| edit.path.clone()).collect();
        if let Some(spec) =
            reply::spec_text(text).filter(|_| role == Role::Refiner && written.is_empty())
        {
            file::write(self.subject.repo, &self.spec.pin.path, &spec)?;
            written.push(self.spec.pin.path.clone());
        }
        if !written.is_empty() {
            self.note
                .written
                .retain(|(path, _)| !written.contains(path));
            self.note.written.extend(
                accepted
                    .iter()
                    .filter_map(|edit| Some((edit.path.clone(), hash(&edit.new)?))),
            );
            self.note.finished = Some((role, self.spec.pin.sha256.clone()));
            self.note.command = self.note.command.take().or_else(|| {
                TestCommand::at_top(&reply.command)
                    .filter(|_| role == Role::TestWriter && self.test_command(None).is_none())
            });
        }
        self.close_turn()?;
        let ruling = summary(role, &written, &rejected);
        if role != Role::TestWriter || !ruling.passed {
            return Ok(ruling);
        }
        self.sync()?;
        let red = self.record_failing_tests(options)?;
        Ok(Ruling {
            message: format!("{}\n{}", ruling.message, red.message),
            ..red
        })
    }

    /// The folder is compared with the work tree as it is now, so the user's own edits since must be told apart.
    fn sort_edits(&self, turn: &Turn) -> Result<Sorted> {
        let (repo, role, bounds) = (self.subject.repo, turn.packet.role, self.bounds());
        let sandbox = Sandbox::reopen(
            repo,
            &self.subject.change.target,
            |path| role.sees(&bounds, path),
            &turn.packet.folder,
        )?;
        let given: HashMap<_, _> = turn
            .given
            .iter()
            .map(|(path, sha256)| (path, sha256))
            .collect();
        let mut sorted = Sorted::default();
        for edit in sandbox.edits(repo)? {
            let was = given.get(&edit.path).map(|sha256| (*sha256).clone());
            let user_edited = hash(&edit.old) != was;
            if part_of(bounds.policy, &edit.path) == Part::Litter
                || (user_edited && hash(&edit.new) == was)
            {
                continue;
            }
            match (role.may_write(&bounds, &edit.path), user_edited) {
                (false, _) => sorted.rejected.push(edit.path),
                (true, true) => sorted.overtaken.push(edit.path),
                (true, false) => sorted.accepted.push(edit),
            }
        }
        Ok(sorted)
    }

    /// The turn stays open, so that the role's work is not lost either.
    fn protect_own_work(
        &self,
        turn: &Turn,
        edits: &[Edit],
        overtaken: &[RepoPath],
    ) -> Result<Option<Ruling>> {
        let (repo, role) = (self.subject.repo, turn.packet.role);
        let kept = format!(
            "the {}'s work is kept in {}",
            role.name(),
            turn.packet.folder.display()
        );
        if !overtaken.is_empty() {
            let cause = format!(
                "you edited {} while the {} did, so nothing was applied",
                name_some(overtaken),
                role.name()
            );
            return Ok(Some(Ruling::refused(
                cause,
                format!("{kept}; merge it by hand, or run the step again"),
            )));
        }
        // Rewriting the draft is what a refiner is for.
        if role == Role::Refiner {
            return Ok(None);
        }
        let unstaged: HashSet<_> = repo
            .diff(&repo.snapshot_index(), &self.subject.change.target)?
            .into_iter()
            .map(|file| file.path)
            .collect();
        let is_ours = |edit: &Edit| {
            hash(&edit.old).is_some_and(|old| self.note.written.contains(&(edit.path.clone(), old)))
        };
        let unsaved: Vec<_> = edits
            .iter()
            .filter(|edit| unstaged.contains(&edit.path) && !is_ours(edit))
            .map(|edit| &edit.path)
            .collect();
        let submit = format!(
            "echo done | crucible-gate spec submit {} --role {} -",
            self.name(),
            role.name()
        );
        Ok((!unsaved.is_empty()).then(|| {
            let cause = format!(
                "the {}'s edits would overwrite your unsaved work in {}, so nothing was applied",
                role.name(),
                name_some(&unsaved)
            );
            Ruling::refused(
                cause,
                format!("{kept}; `git add` or commit yours, then run `{submit}`"),
            )
        }))
    }
}

fn hash(content: &Option<Content>) -> Option<String> {
    content.as_ref().map(|content| sha256_hex(&content.bytes))
}

fn summary(role: Role, written: &[RepoPath], rejected: &[RepoPath]) -> Ruling {
    let wrote = match written.len() {
        0 => format!("the {} wrote nothing that it may write", role.name()),
        files => format!(
            "the {} wrote {}: {}",
            role.name(),
            count(files, "file"),
            name_some(written)
        ),
    };
    if !rejected.is_empty() {
        let cause = format!(
            "{wrote}\nrejected its edits to {}: it may change only {}",
            name_some(rejected),
            role.remit()
        );
        Ruling::refused(
            cause,
            "read what it did write, then go on or run the step again",
        )
    } else if written.is_empty() {
        Ruling::refused(
            wrote,
            "run the step again; its work belongs in the folder that it is given",
        )
    } else {
        Ruling::passed(wrote)
    }
}
