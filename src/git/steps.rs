//! History as a list of single steps, each from a commit's first parent to it.

use anyhow::Result;
use bstr::ByteSlice;
use jiff::Timestamp;

use super::{Change, ObjectId, Repo, ScopeKind};

impl Repo {
    /// The newest commits up to `tips`, each with its first parent.
    pub fn steps_before(
        &self,
        tips: &[ObjectId],
        limit: usize,
    ) -> Result<Vec<(ObjectId, ObjectId)>> {
        self.steps(tips, limit, None)
    }

    /// As `steps_before`, without merges.
    pub fn plain_steps_before(
        &self,
        tip: &ObjectId,
        limit: usize,
    ) -> Result<Vec<(ObjectId, ObjectId)>> {
        self.steps(std::slice::from_ref(tip), limit, Some("--no-merges"))
    }

    fn steps(
        &self,
        tips: &[ObjectId],
        limit: usize,
        option: Option<&str>,
    ) -> Result<Vec<(ObjectId, ObjectId)>> {
        if tips.is_empty() {
            return Ok(Vec::new());
        }
        let git = self.git([
            "rev-list",
            "--parents",
            "--min-parents=1",
            &format!("--max-count={limit}"),
        ]);
        let listing = git
            .args(option)
            .args(tips.iter().map(ObjectId::as_str))
            .args(["--"])
            .run()?;
        let mut steps = Vec::new();
        for line in listing.lines() {
            if let [commit, parent, ..] = line.fields().collect::<Vec<_>>()[..] {
                steps.push((ObjectId::parse(commit)?, ObjectId::parse(parent)?));
            }
        }
        Ok(steps)
    }

    pub fn step_change(&self, parent: &ObjectId, commit: &ObjectId) -> Result<Change> {
        let description = format!("commit {}", commit.short());
        let (bases, policy) = (vec![parent.clone()], Some(parent.clone()));
        self.committed_change(ScopeKind::Range, description, bases, commit.clone(), policy)
    }

    /// Where the main line of `tip` stood at a time; `None` if it had not begun.
    pub fn commit_at(&self, tip: &ObjectId, time: Timestamp) -> Result<Option<ObjectId>> {
        let before = format!("--min-age={}", time.as_second().max(0));
        let found = self
            .git([
                "rev-list",
                "-1",
                "--first-parent",
                &before,
                tip.as_str(),
                "--",
            ])
            .run()?;
        found.lines().next().map(ObjectId::parse).transpose()
    }
}
