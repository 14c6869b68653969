//! The change that `--range` names.

use anyhow::Result;
use bstr::ByteSlice;

use super::{Change, ObjectId, Repo, ScopeKind, Snapshot};
use crate::error::fault;

impl Repo {
    /// What merging `to` into `from` would bring, under the policy of `from`. A missing end is HEAD, as in git.
    pub fn range_change(&self, from: &str, to: &str) -> Result<Change> {
        let change = self.change_between(or_head(from), or_head(to))?;
        // `$BASE..HEAD` with the variable unset would otherwise pass, having compared HEAD with itself.
        if (from.is_empty() || to.is_empty()) && change.files.is_empty() {
            return Err(fault(
                format!("the range `{from}..{to}` lacks a side, and with HEAD there it is empty"),
                "name both sides, such as `--range origin/main..HEAD`; if one is a variable, check that it is set",
            ));
        }
        Ok(change)
    }

    fn change_between(&self, from: &str, to: &str) -> Result<Change> {
        let description = format!("{}..{}", shortened(from), shortened(to));
        let target = self.unambiguous_commit(to)?;
        if from == self.write_tree(&Snapshot::Empty)?.as_str() {
            return self.committed_change(ScopeKind::Range, description, Vec::new(), target, None);
        }
        // `A:` is git's name for the tree of A, which has no history: a forced push is compared so.
        let exact = from.strip_suffix(':');
        let starts = self.range_starts(exact.unwrap_or(from))?;
        let bases = match exact {
            Some(_) => starts.clone(),
            None => self.merge_bases(&target, &starts)?,
        };
        if bases.is_empty() && self.is_shallow() {
            return Err(
                self.missing_history(format!("the common ancestor of {description} is missing"))
            );
        }
        let (policy, note) = self.policy_or_default(starts.first().cloned(), Some(&target))?;
        let start_ids: Vec<&str> = starts.iter().map(ObjectId::as_str).collect();
        let flags = self.range_flags(
            &format!("{}{}", start_ids.join("+"), exact.map_or("", |_| ":")),
            &target,
        );
        let mut change =
            self.committed_change(ScopeKind::Range, description, bases, target, None)?;
        change.scope.flags = flags;
        change.scope.policy_commit = policy;
        change.scope.notes.extend(note);
        if change.scope.bases.len() > 1 {
            change
                .scope
                .notes
                .push(format!("the base is {}", merge_of(&change.scope.bases)));
        }
        Ok(change)
    }

    /// One revision, or full commit ids with `+` between them. A branch's name may hold a `+` too.
    fn range_starts(&self, from: &str) -> Result<Vec<ObjectId>> {
        if from.split('+').all(is_full_id) {
            return from.split('+').map(|id| self.commit(id)).collect();
        }
        Ok(vec![self.unambiguous_commit(from)?])
    }

    /// Git takes a tag before a branch of the same name, so anyone who can push a tag could choose the range.
    fn unambiguous_commit(&self, revision: &str) -> Result<ObjectId> {
        let commit = self.commit(revision)?;
        let name = revision.split(['~', '^']).next().unwrap_or(revision);
        if name == "HEAD" || is_full_id(name) {
            return Ok(commit);
        }
        let spellings = ["refs", "refs/tags", "refs/heads", "refs/remotes"]
            .map(|folder| format!("{folder}/{name}"));
        let listing = self
            .git(["for-each-ref", "--format=%(refname)"])
            .args(&spellings)
            .run()?;
        let mut refs: Vec<&str> = spellings.iter().map(String::as_str).collect();
        refs.retain(|spelling| listing.lines().any(|line| line == spelling.as_bytes()));
        if let [first, others @ ..] = &refs[..] {
            for other in others {
                if self.find_commit(first)? != self.find_commit(other)? {
                    return Err(fault(
                        format!("`{name}` is ambiguous: {first} and {other} are different commits"),
                        format!(
                            "write the full name, such as `{other}`, or delete the one that is not meant"
                        ),
                    ));
                }
            }
        }
        Ok(commit)
    }
}

/// "git's merge of 1a2b3c4 and 5d6e7f8"
pub(super) fn merge_of(bases: &[ObjectId]) -> String {
    let ids: Vec<&str> = bases.iter().map(ObjectId::short).collect();
    format!("git's merge of {}", ids.join(" and "))
}

fn or_head(revision: &str) -> &str {
    if revision.is_empty() {
        "HEAD"
    } else {
        revision
    }
}

fn is_full_id(text: &str) -> bool {
    ObjectId::parse(text).is_ok()
}

fn shortened(revision: &str) -> String {
    let short =
        |part: &str| ObjectId::parse(part).map_or(part.to_owned(), |id| id.short().to_owned());
    revision.split('+').map(short).collect::<Vec<_>>().join("+")
}
