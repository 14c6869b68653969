//! All that waits in a clone, for whom, and the command that comes next.

use anyhow::Result;
use serde::Serialize;

use super::calls;
use super::pending::{self, Pending};
use crate::error::Problem;
use crate::gate;
use crate::git::Repo;
use crate::relay;
use crate::review::State;
use crate::review_runner::{Choice, Review, SessionFile};
use crate::text::shell_quote;
use crate::workflow::spec::{SpecState, Stage, stage};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Who {
    Person,
    Agent,
}

#[derive(Serialize)]
pub struct Item {
    /// `request`, `refusal`, `call`, `review`, `finding`, `checkpoint` or `spec`.
    pub kind: &'static str,
    #[serde(rename = "for")]
    pub who: Who,
    pub branch: Option<String>,
    pub what: String,
    pub fingerprint: Option<String>,
    pub reason: String,
    /// Who gave the reason.
    pub by: Option<String>,
    pub next: String,
}

#[derive(Default, Serialize)]
pub struct Waiting {
    pub waiting: Vec<Item>,
    /// What could not be looked at.
    pub errors: Vec<Problem>,
}

impl Item {
    fn new(
        kind: &'static str,
        who: Who,
        what: impl Into<String>,
        reason: impl Into<String>,
        next: impl Into<String>,
    ) -> Self {
        Self {
            kind,
            who,
            branch: None,
            what: what.into(),
            fingerprint: None,
            reason: reason.into(),
            by: None,
            next: next.into(),
        }
    }
}

impl Waiting {
    /// One part that cannot be read must not hide the others.
    pub fn in_clone(repo: &Repo) -> Result<Self> {
        let others = repo.other_work_trees()?;
        let work_trees = pending::work_trees(repo, &others);
        let mut all = Self::default();
        all.add(requests(repo, &work_trees));
        all.add(calls_for_a_person(repo));
        for work_tree in &work_trees {
            let branch = work_tree.branch()?;
            let here = |items: Vec<Item>| {
                items
                    .into_iter()
                    .map(|item| Item {
                        branch: branch.clone(),
                        ..item
                    })
                    .collect()
            };
            all.add(review(work_tree).map(here));
        }
        if repo.root().is_ok() {
            all.add(specs(repo));
            let listing = relay::list(repo)?;
            all.errors.extend(listing.errors);
            all.waiting.extend(
                listing
                    .checkpoints
                    .iter()
                    .filter(|status| status.stale)
                    .map(checkpoint),
            );
        }
        all.waiting.sort_by_key(|item| item.who);
        Ok(all)
    }

    fn add(&mut self, part: Result<Vec<Item>>) {
        match part {
            Ok(items) => self.waiting.extend(items),
            Err(error) => self.errors.push((&error).into()),
        }
    }
}

fn requests(repo: &Repo, work_trees: &[&Repo]) -> Result<Vec<Item>> {
    let mut items = Vec::new();
    for inbox in pending::inboxes(repo, work_trees)? {
        for pending in &inbox.requests {
            let item = |what: String, fingerprint| Item {
                branch: Some(inbox.name.clone()),
                fingerprint,
                ..request(pending, what)
            };
            if pending.is_whole {
                let first = pending
                    .findings
                    .first()
                    .map(|finding| finding.fingerprint.clone());
                items.push(item(pending.request.record.subject(), first));
                continue;
            }
            for finding in &pending.findings {
                items.push(item(
                    format!("{} at {}", finding.rule, finding.place()),
                    Some(finding.fingerprint.clone()),
                ));
            }
        }
    }
    Ok(items)
}

fn request(pending: &Pending, what: String) -> Item {
    let request = &pending.request.record;
    match &pending.refusal {
        Some(refusal) => Item {
            by: Some(refusal.by.clone()),
            ..Item::new(
                "refusal",
                Who::Agent,
                what,
                &refusal.reason,
                "fix it, then run `crucible-gate check`",
            )
        },
        None => Item {
            by: Some(request.by.clone()),
            ..Item::new(
                "request",
                Who::Person,
                what,
                &request.reason,
                "crucible-gate waive",
            )
        },
    }
}

fn calls_for_a_person(repo: &Repo) -> Result<Vec<Item>> {
    let item = |call: calls::Call| Item {
        branch: call.branch,
        ..Item::new(
            "call",
            Who::Person,
            "an agent stopped",
            call.reason,
            "answer the agent, or dismiss this with `crucible-gate waive`",
        )
    };
    Ok(calls::all(repo)?.into_iter().map(item).collect())
}

fn review(repo: &Repo) -> Result<Vec<Item>> {
    let file = SessionFile::read_only(repo);
    if file.read()?.passes.is_empty() {
        return Ok(Vec::new());
    }
    let summary = Review::load(repo, file, Choice::Unfinished, &|_| Ok(()))?.summary();
    let mut items = Vec::new();
    if summary.status == State::NeedsPerson {
        let reason = format!(
            "it stopped at `{}`",
            summary.stopped_at.unwrap_or("its limit")
        );
        items.push(Item::new(
            "review",
            Who::Person,
            &summary.scope,
            reason,
            "crucible-gate review reopen",
        ));
    }
    for finding in summary.findings {
        let place = format!("{}:{}", finding.path, finding.line);
        let item = Item::new(
            "finding",
            Who::Agent,
            place,
            finding.title,
            "crucible-gate review next",
        );
        items.push(Item {
            fingerprint: Some(finding.fingerprint),
            ..item
        });
    }
    Ok(items)
}

fn specs(repo: &Repo) -> Result<Vec<Item>> {
    let mut items = Vec::new();
    for spec in SpecState::all(&gate::subject(repo, repo.worktree_change()?)?)? {
        let reason = match stage::of(&spec)? {
            Stage::Unapproved => "it is not approved",
            Stage::Changed => "it was edited since its approval",
            Stage::OpenQuestions => "it has open questions",
            Stage::Flagged => spec.flag().unwrap_or("it is flagged"),
            _ => continue,
        };
        items.push(Item::new(
            "spec",
            Who::Person,
            spec.name(),
            reason,
            stage::next_step(&spec)?,
        ));
    }
    Ok(items)
}

fn checkpoint(status: &relay::Status) -> Item {
    let next = format!("crucible-gate relay read {}", shell_quote(&status.name));
    Item::new(
        "checkpoint",
        Who::Agent,
        &status.name,
        "the workspace has changed since it was written",
        next,
    )
}
