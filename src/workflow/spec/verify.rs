//! The record that the verifier's rulings and the gate's own test run make.

use anyhow::Result;

use super::examine::Examined;
use super::records::{ItemRuling, TestRun, Verification};
use super::reply::{self, ItemStatus, ReplyItem, VerifierReply};
use super::turn::Options;
use super::work::{Began, Work};
use crate::evidence;
use crate::evidence::edge::digest;
use crate::git::{FileChange, RepoPath};
use crate::text::printable;
use crate::workflow::Ruling;
use crate::workflow::binding::edges;
use crate::workflow::layout::{Part, alters_code, part_of};
use crate::workflow::trial::Sign;

impl Work<'_> {
    pub(super) fn conclude(
        &mut self,
        examined: &Examined,
        text: &str,
        agent: Option<&str>,
        options: &Options,
    ) -> Result<Ruling> {
        let mut reply = reply::rulings(text, &self.spec.document)?;
        for item in &mut reply.items {
            self.check_citation(item)?;
        }
        let files = self.files_of(examined)?;
        self.close_turn()?;
        let again = format!("run `crucible-gate spec verify {}` again", self.name());
        if digest(&files) != examined.digest {
            return Ok(Ruling::refused(
                "the code changed while the verifier read it, so its reply is void",
                again,
            ));
        }
        if examined.audit.is_some() {
            let all_met = reply
                .items
                .iter()
                .all(|item| item.status == ItemStatus::Met);
            let message = format!(
                "{}audit of `{}`: no test was run and nothing was recorded",
                describe(&reply),
                self.name()
            );
            let help = Some(if all_met {
                "only `spec verify` without `--all` counts for the gate".to_owned()
            } else {
                "mend the code, or correct the spec".to_owned()
            });
            return Ok(Ruling {
                passed: all_met,
                message,
                help,
                details: details(&reply)?,
                ..Ruling::default()
            });
        }
        let command = self.needed_test_command(options)?;
        if let Some(refusal) = self.unless_approved()?.map_or_else(
            || self.unless_same_tests(&command, &files),
            |refusal| Ok(Some(refusal)),
        )? {
            return Ok(refusal);
        }
        (options.progress)(&format!("running {}", command.invocation().shown))?;
        let repo = self.subject.repo;
        let trial = command.run(repo.root()?, options.timeout_seconds)?;
        let mut moved = repo.diff(&self.subject.change.target, &repo.snapshot_worktree()?)?;
        moved.retain(|file| {
            alters_code(file)
                && matches!(
                    part_of(&self.subject.policy, &file.path),
                    Part::Source | Part::Test
                )
        });
        if let Some(file) = moved.first() {
            return Ok(Ruling::refused(
                format!("{} changed while the tests ran", file.path),
                format!("have git ignore what the tests write, and {again}"),
            ));
        }
        let (exit_status, tests) = match trial.sign {
            Sign::Passed => (Some(0), "the tests pass".to_owned()),
            Sign::Failed(status) | Sign::NotLoaded(status) => {
                (Some(status), "the tests fail".to_owned())
            }
            Sign::Void(cause) => (None, format!("the test run shows nothing ({cause})")),
        };
        let passed = self.record(
            &reply,
            agent,
            TestRun {
                command: command.invocation(),
                exit_status,
            },
            &files,
        )?;
        let met = reply
            .items
            .iter()
            .filter(|item| item.status == ItemStatus::Met)
            .count();
        let word = if passed {
            "verified"
        } else {
            "unmet-criterion"
        };
        let ruling = Ruling {
            passed,
            message: format!(
                "{}{word}: {met} of {} items are met, and {tests}",
                describe(&reply),
                reply.items.len()
            ),
            help: (!passed).then(|| {
                format!(
                    "mend the code, or run `crucible-gate spec implement {}`; then {again}",
                    self.name()
                )
            }),
            output: if exit_status == Some(0) {
                String::new()
            } else {
                trial.tail
            },
            details: details(&reply)?,
        };
        self.note.open = !passed;
        self.note.began = Some(Began {
            at: examined.base.clone(),
        });
        self.note.report = Some(reply);
        Ok(ruling)
    }

    /// Evidence from a place that does not exist is none.
    fn check_citation(&self, item: &mut ReplyItem) -> Result<()> {
        let Some(cited) = item.path.take().filter(|path| !path.is_empty()) else {
            return Ok(());
        };
        let bare = cited
            .trim_start_matches("./")
            .trim_end_matches(|c: char| c.is_ascii_digit() || c == '-')
            .strip_suffix(':');
        let name = bare
            .unwrap_or(cited.trim_start_matches("./"))
            .replace(".under-review", "");
        let (repo, change, path) = (
            self.subject.repo,
            &self.subject.change,
            RepoPath::new(name.as_str()),
        );
        if change.file(&path).is_some() || change.target_entry(repo, &path)?.is_some() {
            item.path = Some(name);
        } else if item.status == ItemStatus::Met {
            item.status = ItemStatus::Unmet;
            item.evidence = format!("the verifier cites {cited}, which does not exist");
        }
        Ok(())
    }

    /// Replaces the spec's uncommitted verifications, and says whether the new one passes.
    fn record(
        &self,
        reply: &VerifierReply,
        agent: Option<&str>,
        run: TestRun,
        files: &[FileChange],
    ) -> Result<bool> {
        let repo = self.subject.repo;
        let ruling = |item: &ReplyItem| ItemRuling {
            id: item.id.clone(),
            met: item.status == ItemStatus::Met,
            path: item.path.clone(),
            line: item.line,
        };
        let rulings = reply.items.iter().map(ruling).collect();
        let verification = Verification {
            spec: self.spec.pin.clone(),
            agent: agent.map(str::to_owned),
            rulings,
            run,
            files: edges(repo, files)?,
        };
        evidence::save(repo, &self.subject.policy, &verification)?;
        let older = self
            .subject
            .added::<Verification>()
            .into_iter()
            .filter(|stored| stored.record.spec.name == self.name());
        evidence::remove(repo, &older.map(|stored| stored.path).collect::<Vec<_>>())?;
        Ok(verification.passes(&self.spec.document))
    }
}

fn details(reply: &VerifierReply) -> Result<serde_json::Map<String, serde_json::Value>> {
    Ok(serde_json::from_value(serde_json::to_value(reply)?)?)
}

/// One line for each ruling and each remark.
pub fn describe(reply: &VerifierReply) -> String {
    let ruling = |item: &ReplyItem| {
        let status = if item.status == ItemStatus::Met {
            "met"
        } else {
            "UNMET"
        };
        let line = item.line.map(|line| format!(":{line}")).unwrap_or_default();
        let place = item
            .path
            .as_ref()
            .map(|path| format!(" ({path}{line})"))
            .unwrap_or_default();
        format!("{} {status}{place}: {}", item.id, item.evidence)
    };
    let lists = [
        ("risk", &reply.risks),
        ("debt", &reply.debt),
        ("out of scope", &reply.out_of_scope),
    ];
    let remarks = lists
        .into_iter()
        .flat_map(|(label, list)| list.iter().map(move |remark| format!("{label}: {remark}")));
    reply
        .items
        .iter()
        .map(ruling)
        .chain(remarks)
        .map(|line| format!("  {}\n", printable(&line)))
        .collect()
}
