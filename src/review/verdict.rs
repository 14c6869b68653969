//! The record of a pass that converged. It claims nothing: approval is derived from its rounds each time.

use std::collections::HashSet;
use std::sync::LazyLock;

use anyhow::{Result, ensure};
use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::finding::Finding;
use super::rounds::{Round, Rules, ensure_approved};
use crate::evidence::Record;
use crate::evidence::edge::{Edge, digest};
use crate::git::FileChange;
use crate::policy::Policy;
use crate::text::{count, is_lower_hex, mask_secrets};

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Verdict {
    pub driver: Driver,
    /// What the reviewers saw.
    pub files: Vec<Edge>,
    /// From the branch's base to the old content of a file, where earlier verdicts covered that step only
    /// across a moved base. A squash drops the commits from which this could be worked out again.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub carried: Vec<Edge>,
    pub rounds: Vec<Round>,
}

/// Who brought the replies of the last round.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Driver {
    /// `review run` started every reviewer.
    Run,
    /// At least one came through `review submit`.
    Submit,
}

impl Driver {
    fn of(rounds: &[Round]) -> Self {
        let all_started = rounds
            .last()
            .is_some_and(|round| round.reports().all(|report| report.agent.is_some()));
        if all_started { Self::Run } else { Self::Submit }
    }
}

impl Verdict {
    pub fn new(files: Vec<Edge>, carried: Vec<Edge>, rounds: &[Round], rules: Rules) -> Self {
        let mut rounds = rounds.to_vec();
        for finding in rounds.iter_mut().flat_map(Round::findings_mut) {
            finding.title = public_title(finding);
            // A weight that decides nothing would only keep older releases from reading the record.
            if !rules.is_note(finding) {
                finding.weight = None;
            }
        }
        Self {
            driver: Driver::of(&rounds),
            files,
            carried,
            rounds: rounds.iter().map(Round::redacted).collect(),
        }
    }

    pub fn edges(&self) -> impl Iterator<Item = &Edge> {
        self.files.iter().chain(&self.carried)
    }

    fn confirmed(&self) -> impl Iterator<Item = &Finding> {
        self.rounds.iter().flat_map(Round::confirmed)
    }

    /// Confirmed findings that are no notes and were never fixed. The verdict stands only if a person waived each.
    pub fn unfixed(&self) -> impl Iterator<Item = (&Finding, &Edge)> {
        self.confirmed()
            .filter(|finding| !finding.is_minor())
            .filter_map(|finding| {
                let edge = self
                    .files
                    .iter()
                    .find(|edge| finding.is_against(&edge.file()))?;
                Some((finding, edge))
            })
    }

    /// Only such a verdict makes the gate look for waivers.
    pub fn rests_on_waivers(&self) -> bool {
        let mut in_last_round = self.rounds.last().into_iter().flat_map(Round::confirmed);
        self.unfixed().next().is_some() || in_last_round.any(|finding| !finding.is_minor())
    }

    /// The error says why the verdict does not count under this policy.
    pub fn ensure_approves(&self, policy: &Policy, waived: &HashSet<String>) -> Result<()> {
        let files: Vec<FileChange> = self.files.iter().map(Edge::file).collect();
        ensure_approved(&self.rounds, &files, Rules { policy, waived })
    }

    /// Each confirmed finding, and what became of it: "fixed: a.py:2: add subtracts".
    pub fn story(&self) -> Vec<String> {
        let mut story = Vec::new();
        for finding in self.confirmed() {
            let fate = if finding.is_minor() {
                "note"
            } else if self.unfixed().any(|(unfixed, _)| unfixed == finding) {
                "waived"
            } else {
                "fixed"
            };
            story.push(format!("{fate}: {}", finding.describe()));
        }
        story
    }
}

impl Record for Verdict {
    const KIND: &'static str = "verdict";

    fn format(&self) -> u64 {
        let is_new = self.rounds.iter().any(|round| {
            round.light
                || !round.referred.is_empty()
                || round
                    .findings()
                    .any(|finding| finding.weight.is_some() || finding.witness.is_some())
        });
        if is_new { 2 } else { 1 }
    }

    fn summary(&self) -> String {
        let confirmed = self.confirmed().count();
        let mut paths: Vec<_> = self.files.iter().map(|edge| &edge.path).collect();
        paths.dedup();
        let what = match paths.as_slice() {
            [only] => only.to_string(),
            several => count(several.len(), "file"),
        };
        format!(
            "approved {what} in {}, with {} on the way{}",
            count(self.rounds.len(), "round"),
            count(confirmed, "confirmed finding"),
            self.story()
                .iter()
                .map(|line| format!("; {line}"))
                .collect::<String>()
        )
    }

    fn validate(&self) -> Result<()> {
        ensure!(
            !self.files.is_empty() && !self.rounds.is_empty(),
            "it has no file or no round"
        );
        ensure!(
            self.driver == Driver::of(&self.rounds),
            "its `driver` is not what its rounds show"
        );
        let files: Vec<FileChange> = self.files.iter().map(Edge::file).collect();
        ensure!(
            self.rounds
                .last()
                .is_some_and(|round| round.content == digest(&files)),
            "its rounds are about other files"
        );
        for edge in self.edges() {
            ensure!(
                edge.old
                    .iter()
                    .chain(&edge.new)
                    .all(|side| is_hash(&side.sha256))
                    && edge.patch.as_deref().is_none_or(is_hash),
                "{} has no SHA-256",
                edge.path
            );
        }
        for carried in &self.carried {
            let leads_in = |edge: &Edge| edge.path == carried.path && edge.old == carried.new;
            ensure!(
                self.files.iter().any(leads_in),
                "the carried step of {} leads to nothing reviewed",
                carried.path
            );
        }
        ensure!(
            self.rounds.iter().all(|round| round.redacted() == *round),
            "it holds quoted source or command output"
        );
        Ok(())
    }
}

fn is_hash(hash: &str) -> bool {
    hash.len() == 64 && is_lower_hex(hash.as_bytes())
}

static CODE_OR_ABSOLUTE_PATH: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"`[^`]*`|(?:^|\B)(?:~?/[^\s/"')]+){2,}|\b[A-Za-z]:[\\/]\S+"#)
        .expect("the pattern is valid")
});

/// A title that may be committed: names may stay, but not source, a secret or a path of this machine.
fn public_title(finding: &Finding) -> String {
    let quotes = finding
        .quote
        .lines()
        .map(str::trim)
        .filter(|line| line.len() > 3);
    let title = quotes.fold(finding.title.clone(), |title, quote| {
        title.replace(quote, "…")
    });
    let keep_a_name = |found: &regex::Captures| {
        let is_name = found[0]
            .chars()
            .all(|c| c.is_alphanumeric() || "`_.".contains(c));
        if is_name {
            found[0].to_owned()
        } else {
            "…".to_owned()
        }
    };
    mask_secrets(&CODE_OR_ABSOLUTE_PATH.replace_all(&title, keep_a_name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_public_title_keeps_names_and_loses_source_and_paths() {
        let finding = Finding {
            title:
                "`add` in src/a/b.py does return a - b and `x = y[0]`, see /home/someone/notes.txt"
                    .into(),
            quote: "    return a - b".into(),
            ..Finding::default()
        };
        assert_eq!(
            public_title(&finding),
            "`add` in src/a/b.py does … and …, see …"
        );
    }
}
