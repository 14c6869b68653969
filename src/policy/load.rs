//! Chooses the policy that judges a change: the base's, never the change's own.

use anyhow::{Context, Result};

use super::Policy;
use crate::error::{Problem, fault};
use crate::files::read_if_present;
use crate::git::{Change, Entry, ObjectId, POLICY_FILE, Repo, Snapshot, Walk};

const MAX_BYTES: u64 = 1 << 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    Commit(ObjectId),
    /// The base has no policy, so the change's own is used.
    Adopted,
    /// The base's does not parse, and the change does nothing but repair it. The last valid one is used.
    Repaired,
    Defaults,
}

impl std::fmt::Display for Origin {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Commit(commit) => write!(formatter, "that of commit {}", commit.short()),
            Self::Adopted => formatter.write_str("the change's own, since the base has none"),
            Self::Repaired => formatter.write_str("the last valid one, since the base's is broken"),
            Self::Defaults => formatter.write_str("the default one, since neither side has one"),
        }
    }
}

#[derive(Clone, Debug)]
pub struct InForce {
    pub policy: Policy,
    pub origin: Origin,
}

impl InForce {
    /// `only_policy_changed` leaves records out of the count.
    pub fn for_change(repo: &Repo, change: &Change, only_policy_changed: bool) -> Result<Self> {
        let commit = change.scope.policy_commit.as_ref();
        let own = change.target_entry(repo, &POLICY_FILE.into())?;
        let Some((commit, entry)) = committed(repo, commit)? else {
            let adopted = |own| {
                Ok(Self {
                    policy: read_entry(repo, &own)??,
                    origin: Origin::Adopted,
                })
            };
            return own.map_or_else(|| Ok(Self::defaults()), adopted);
        };
        match (read_entry(repo, &entry)?, own) {
            (Ok(policy), _) => Ok(Self {
                policy,
                origin: Origin::Commit(commit.clone()),
            }),
            (Err(_), Some(own)) if only_policy_changed => {
                let repaired = read_entry(repo, &own)??;
                Ok(Self {
                    policy: last_valid(repo, commit)?.unwrap_or(repaired),
                    origin: Origin::Repaired,
                })
            }
            (Err(error), _) => Err(broken_base(commit, &error)),
        }
    }

    /// For a command that judges no change: HEAD's policy, else the default branch's, else the work tree's,
    /// else the defaults.
    pub fn at_head(repo: &Repo) -> Result<Self> {
        let (commit, _note) = repo.policy_or_default(repo.head().cloned(), None)?;
        let Some((commit, entry)) = committed(repo, commit.as_ref())? else {
            return repo
                .root()
                .map_or_else(|_| Ok(Self::defaults()), Self::in_folder);
        };
        let policy = read_entry(repo, &entry)?.map_err(|error| broken_base(commit, &error))?;
        Ok(Self {
            policy,
            origin: Origin::Commit(commit.clone()),
        })
    }

    pub fn in_folder(folder: &std::path::Path) -> Result<Self> {
        match read_if_present(&folder.join(POLICY_FILE), MAX_BYTES)? {
            Some(bytes) => Ok(Self {
                policy: Policy::parse(&bytes)?,
                origin: Origin::Adopted,
            }),
            None => Ok(Self::defaults()),
        }
    }

    fn defaults() -> Self {
        Self {
            policy: Policy::default(),
            origin: Origin::Defaults,
        }
    }
}

fn committed<'a>(
    repo: &Repo,
    commit: Option<&'a ObjectId>,
) -> Result<Option<(&'a ObjectId, Entry)>> {
    Ok(commit.zip(repo.entry(&Snapshot::from(commit), &POLICY_FILE.into())?))
}

/// A repair is held against this, so that breaking the policy is no way to loosen it.
fn last_valid(repo: &Repo, tip: &ObjectId) -> Result<Option<Policy>> {
    for commit in repo.commits_touching(tip, &POLICY_FILE.into(), Walk::FirstParent)? {
        if let Some((_, entry)) = committed(repo, Some(&commit))?
            && let Some(policy) = read_entry(repo, &entry)?.ok()
        {
            return Ok(Some(policy));
        }
    }
    Ok(None)
}

/// The outer error is git's; the inner one says why the file is not a valid policy.
pub fn read_entry(repo: &Repo, entry: &Entry) -> Result<Result<Policy>> {
    if !entry.mode.is_file() {
        return Ok(Err(fault(
            format!("{POLICY_FILE} is not a regular file"),
            "replace the link with the file itself",
        )));
    }
    let bytes = repo
        .blob(&entry.id)
        .with_context(|| format!("cannot read {POLICY_FILE}"))?;
    if bytes.len() as u64 > MAX_BYTES {
        return Ok(Err(fault(
            format!("{POLICY_FILE} is larger than the limit of {MAX_BYTES} bytes"),
            "shorten it",
        )));
    }
    Ok(Policy::parse(&bytes))
}

fn broken_base(commit: &ObjectId, error: &anyhow::Error) -> anyhow::Error {
    let Problem { message, help } = error.into();
    fault(
        format!("{message} (in commit {})", commit.short()),
        format!("{help}, in a commit that changes nothing else"),
    )
}
