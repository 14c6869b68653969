//! Writes the prompt for a role: standing instructions, the material as data, and the form of the reply.

use anyhow::Result;

use super::lists::Lists;
use super::related::related_code;
use super::reply_form::reply_form;
use crate::agents::diff::{self, DIFF_NOTE};
use crate::agents::reply::PACKET_MARK;
use crate::agents::{FENCE_NOTE, fence};
use crate::git::{Change, FileChange, Repo};
use crate::review::Role;
use crate::review::session::Pass;
use crate::review_runner::state::Review;
use crate::text::{printable, printable_block};
use crate::workflow::spec;

const OTHER_FILES_NAMED: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reader {
    /// It can open the project's files.
    WithFiles,
    PromptOnly,
}

pub fn prompt(review: &Review, position: usize, role: Role, reader: Reader) -> Result<String> {
    let (subject, pass) = (&review.subject, review.pass(position));
    let code = Code {
        repo: subject.repo,
        change: &subject.change,
        changed: &review.changed,
        pass,
    };
    let lists = Lists {
        pass,
        facts: &review.facts,
    };
    let mut rules = Vec::new();
    for (key, text) in subject.policy.review.prompts.by_key() {
        if ["all", role.name()].contains(&key) && !text.is_empty() {
            rules.push(text);
        }
    }
    let mut specs = String::new();
    for (path, text) in spec::approved_for_change(subject)? {
        specs += &fence(&path.to_string(), &printable_block(&text));
    }
    let mut sections = vec![
        ("This project's rules", rules.join("\n\n")),
        (
            if pass.location.is_audit {
                "The code"
            } else {
                "The change"
            },
            code.diffs()?,
        ),
        (
            "Other files of the change, reviewed apart",
            code.other_files(),
        ),
        ("What a person approved as the purpose", specs),
        ("What the gate knows", lists.remarks()),
    ];
    if reader == Reader::PromptOnly {
        sections.push((
            "Callers and definitions",
            related_code(subject.repo, &subject.change.target, &pass.files)?,
        ));
    }
    let repaired = ("Faults that the developer set out to fix", lists.repaired());
    let accepted = ("Waived or noted: do not raise these", lists.accepted());
    match role {
        Role::ExtremeAdversary => sections.extend([
            repaired,
            ("The fix: look hardest here", code.since_last_judge()?),
            ("Settled: do not raise these again", lists.settled()),
        ]),
        Role::MeasuredAdversary => sections.extend([
            ("The attacker's findings", lists.attack()),
            ("Put to you by the gate", lists.referred()),
            accepted,
            ("A last resort to rule on", lists.widening()),
        ]),
        Role::Developer => sections.push(("What to fix", lists.faults())),
        Role::SecurityQa => sections.extend([repaired, accepted]),
    }
    sections.push(("Your reply", reply_form(role, &subject.policy.review)));

    let digest: String = pass.content().chars().take(16).collect();
    let mut prompt = format!(
        "{PACKET_MARK} {digest} for {role}\n\n{}",
        role.instructions()
    );
    for (heading, body) in sections.iter().filter(|(_, body)| !body.is_empty()) {
        prompt.push_str(&format!("\n## {heading}\n\n{}\n", body.trim_end()));
    }
    Ok(prompt)
}

/// The sections that show code.
struct Code<'a> {
    repo: &'a Repo,
    change: &'a Change,
    /// Every file of the change that is no record.
    changed: &'a [FileChange],
    pass: &'a Pass,
}

impl Code<'_> {
    fn diffs(&self) -> Result<String> {
        let mut text = format!(
            "{FENCE_NOTE} {DIFF_NOTE} Where a file on disk differs from its diff, the diff counts. In a throw-away copy, files that instruct agents have the suffix `.under-review`.\n"
        );
        if self.pass.location.is_audit {
            text.push_str(
                "This is an audit of existing code: treat each whole file as the change.\n",
            );
        }
        if self.change.merge.is_some() {
            text.push_str(
                "This change concludes a merge. A file is shown against git's automatic merge and against each \
                 side. Work of either side that the result loses is a fault.\n",
            );
        }
        for file in &self.pass.files {
            text.push('\n');
            text.push_str(&fence(
                &format!("{}{}", file.path, self.side_of(file)?),
                &diff::render(self.repo, file)?,
            ));
        }
        Ok(text)
    }

    fn side_of(&self, file: &FileChange) -> Result<&'static str> {
        let Some(merge) = &self.change.merge else {
            return Ok("");
        };
        Ok(if self.change.file(&file.path) == Some(file) {
            ", against the automatic merge"
        } else if self.repo.entry_in_tree(&merge.ours, &file.path)? == file.old {
            ", against our side"
        } else {
            ", against their side"
        })
    }

    fn other_files(&self) -> String {
        let others: Vec<&FileChange> = self
            .changed
            .iter()
            .filter(|file| !self.pass.holds(&file.path))
            .collect();
        if others.is_empty() || self.pass.location.is_audit {
            return String::new();
        }
        let name = |file: &&FileChange| format!("{}\n", printable(&file.path.to_string()));
        let mut text = fence(
            "paths",
            &others
                .iter()
                .take(OTHER_FILES_NAMED)
                .map(name)
                .collect::<String>(),
        );
        if others.len() > OTHER_FILES_NAMED {
            text.push_str(&format!("And {} more.", others.len() - OTHER_FILES_NAMED));
        }
        text
    }

    /// What was edited since a judge last saw the pass.
    fn since_last_judge(&self) -> Result<String> {
        let mut text = String::new();
        if self.pass.judged_files.is_empty() {
            return Ok(text);
        }
        let mut files: Vec<&FileChange> = self.pass.files.iter().collect();
        files.dedup_by_key(|file| &file.path);
        for file in files {
            let judged = self
                .pass
                .judged_files
                .iter()
                .find(|judged| judged.path == file.path);
            let fix = FileChange {
                old: judged.map_or(&file.old, |judged| &judged.new).clone(),
                ..file.clone()
            };
            // A draft that was never staged is not kept.
            let is_kept = match &fix.old {
                Some(entry) => self.repo.blob_if_present(&entry.id)?.is_some(),
                None => true,
            };
            if fix.old != fix.new && is_kept {
                text.push_str(&fence(
                    &format!("{}, since the last round", file.path),
                    &diff::render_briefly(self.repo, &fix)?,
                ));
            }
        }
        Ok(text)
    }
}
