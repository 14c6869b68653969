//! The `policy` gate: a change may tighten the policy, but only a person may loosen it.

use anyhow::Result;

use crate::error::Problem;
use crate::evidence::Subject;
use crate::git::{Entry, POLICY_FILE, RepoPath};
use crate::policy::{Loosening, Origin, line_of, read_entry};
use crate::report::{Finding, Gate, GateOutcome};
use crate::text::decode_unchecked;

pub fn check(subject: &Subject) -> Result<GateOutcome> {
    let path = RepoPath::from(POLICY_FILE);
    let findings = match subject.change.file(&path) {
        Some(file) if subject.policy_origin != Origin::Adopted => match &file.new {
            Some(new) => edited(subject, file.old.as_ref(), new)?,
            None => vec![policy_change(
                &[b"deleted"],
                format!("{POLICY_FILE} is deleted"),
            )],
        },
        _ => Vec::new(),
    };
    Ok(findings
        .into_iter()
        .map(|finding| finding.in_file(&path))
        .collect::<Vec<_>>()
        .into())
}

fn edited(subject: &Subject, old: Option<&Entry>, new: &Entry) -> Result<Vec<Finding>> {
    let repo = subject.repo;
    let new_policy = match read_entry(repo, new)? {
        Ok(policy) => policy,
        Err(error) => {
            let Problem { message, help } = (&error).into();
            return Ok(vec![Finding::error(
                Gate::Policy,
                "invalid-policy",
                &[new.id.as_str().as_bytes()],
                message,
                help,
            )]);
        }
    };
    // On a branch the old file may differ from the policy in force, and only the branch's own edits count.
    let old_policy = old
        .map(|old| read_entry(repo, old))
        .transpose()?
        .and_then(Result::ok);
    let bytes = repo.blob(&new.id)?;
    let text = decode_unchecked(&bytes);
    let loosenings = old_policy
        .as_ref()
        .unwrap_or(&subject.policy)
        .loosenings(&new_policy);
    Ok(loosenings
        .iter()
        .map(|loosening| loosened(loosening, &text))
        .collect())
}

fn loosened(Loosening { key, what }: &Loosening, text: &str) -> Finding {
    let finding = policy_change(
        &[key.as_bytes(), what.as_bytes()],
        format!("the policy is loosened: `{key}` {what}"),
    );
    let Some(line) = line_of(text, key) else {
        return finding;
    };
    let source_line = text.lines().nth(line - 1).map(str::to_owned);
    let end_column = source_line
        .as_ref()
        .map(|source| source.chars().count() + 1);
    Finding {
        source_line,
        end_column,
        ..finding.at_line(line)
    }
}

fn policy_change(identity: &[&[u8]], message: String) -> Finding {
    Finding::error(Gate::Policy, "policy-change", identity, message, "undo it")
}
