//! What this branch's records and commits show of a span of time.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;

use crate::evidence::{
    self, Envelope, FOLDER, History, Record, Refusal, Subject, Waiver, WaiverRequest,
};
use crate::gate;
use crate::git::{Entry, FileChange, ObjectId, Repo, RepoPath, Snapshot};
use crate::review::Verdict;
use crate::review_runner::usage_log;

const DEBT_POINTS: i32 = 7;

#[derive(Default, Serialize)]
pub struct Past {
    pub since: String,
    pub reviews: usize,
    pub rounds: usize,
    /// Each confirmed finding, and what became of it.
    pub faults: Vec<String>,
    pub calls: usize,
    /// Of the reviews that ran in this clone, with agents that report them.
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub reviews_with_tokens: usize,
    pub requests: usize,
    pub refusals: usize,
    pub waivers_by_rule: BTreeMap<String, usize>,
    pub waivers_by_person: BTreeMap<String, usize>,
    /// Oldest first.
    pub debt: Vec<Debt>,
    /// Records that are not counted, since they cannot be read.
    pub unread: Vec<String>,
}

/// What the scan would block if all the code were new, under today's policy.
#[derive(Serialize)]
pub struct Debt {
    pub date: String,
    pub findings: usize,
}

impl Past {
    pub fn since(repo: &Repo, start: Timestamp) -> Result<Self> {
        let mut past = Self {
            since: date(start),
            ..Self::default()
        };
        let Some(head) = repo.head() else {
            return Ok(past);
        };
        for (path, entry) in History::of(repo, &[head.to_string()], &FOLDER.into())?.0 {
            let counted = match evidence::read(repo, &path, &entry)? {
                Ok(record) if record.created < start => continue,
                Ok(record) => past.count(repo, &path, &record),
                Err(cause) => Err(cause),
            };
            if let Err(cause) = counted {
                past.unread.push(format!("{path}: {cause:#}"));
            }
        }
        past.debt = debt(
            &gate::subject(repo, repo.step_change(head, head)?)?,
            head,
            start,
        )?;
        Ok(past)
    }

    fn count(&mut self, repo: &Repo, path: &RepoPath, record: &Envelope) -> Result<()> {
        match record.kind.as_str() {
            Verdict::KIND => self.count_review(repo, path, &record.body()?)?,
            Waiver::KIND => self.count_waiver(record.body()?),
            WaiverRequest::KIND => self.requests += 1,
            Refusal::KIND => self.refusals += 1,
            _ => {}
        }
        Ok(())
    }

    fn count_review(&mut self, repo: &Repo, path: &RepoPath, verdict: &Verdict) -> Result<()> {
        self.reviews += 1;
        self.rounds += verdict.rounds.len();
        self.faults.extend(verdict.story());
        let usage = usage_log::read(repo, path)?.unwrap_or_default();
        // A record shows each reply that counted; only the clone that asked knows of retries.
        let replies = verdict
            .rounds
            .iter()
            .map(|round| round.reports().count() + round.fixes().count());
        self.calls += usage.calls.max(replies.sum());
        if let Some(tokens) = usage.input_tokens {
            self.reviews_with_tokens += 1;
            self.input_tokens = self.input_tokens.saturating_add(tokens);
            self.output_tokens = self
                .output_tokens
                .saturating_add(usage.output_tokens.unwrap_or(0));
        }
        Ok(())
    }

    fn count_waiver(&mut self, waiver: Waiver) {
        let rules = if waiver.change.is_empty() {
            waiver
                .findings
                .into_iter()
                .map(|finding| finding.rule)
                .collect()
        } else {
            vec!["a whole change".to_owned()]
        };
        *self.waivers_by_person.entry(waiver.by).or_default() += rules.len();
        for rule in rules {
            *self.waivers_by_rule.entry(rule).or_default() += 1;
        }
    }
}

/// The first point scans every file. Each later one scans only the files that changed since.
fn debt(subject: &Subject, head: &ObjectId, start: Timestamp) -> Result<Vec<Debt>> {
    let (repo, now) = (subject.repo, Timestamp::now());
    let step = now.duration_since(start) / (DEBT_POINTS - 1);
    let (mut points, mut earlier, mut findings) = (Vec::new(), Snapshot::Empty, 0);
    for point in 0..DEBT_POINTS {
        let time = start.checked_add(step * point)?;
        let commit = if point == DEBT_POINTS - 1 {
            Some(head.clone())
        } else {
            repo.commit_at(head, time)?
        };
        let Some(commit) = commit else {
            continue;
        };
        let later = Snapshot::Tree(commit);
        let files = repo.diff(&earlier, &later)?;
        findings += debt_in(subject, &files, |file| &file.new)?;
        findings = findings.saturating_sub(debt_in(subject, &files, |file| &file.old)?);
        points.push(Debt {
            date: date(time),
            findings,
        });
        earlier = later;
    }
    Ok(points)
}

fn debt_in(
    subject: &Subject,
    files: &[FileChange],
    side: fn(&FileChange) -> &Option<Entry>,
) -> Result<usize> {
    let as_new = |file: &FileChange| FileChange {
        path: file.path.clone(),
        old: None,
        new: side(file).clone(),
    };
    let files: Vec<FileChange> = files
        .iter()
        .filter(|file| !evidence::has_record_path(&file.path))
        .map(as_new)
        .collect();
    Ok(gate::scan_files(subject, &files)?
        .findings
        .iter()
        .filter(|finding| finding.blocks())
        .count())
}

fn date(time: Timestamp) -> String {
    time.strftime("%Y-%m-%d").to_string()
}
