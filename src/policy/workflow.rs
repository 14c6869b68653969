//! `[workflow]`: where a spec or a reproduction is demanded, and what counts as a test.

use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Globs, Loosening};
use crate::error::fault;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Workflow {
    /// Paths that change only under a verified spec.
    pub require_spec: Globs,
    /// Paths that change only to fix a reproduced bug. Where both lists match, either will do.
    pub require_reproduction: Globs,
    /// Paths that hold tests, beside those named by a language's conventions.
    pub test_paths: Globs,
    /// Paths that hold code although they are named like tests.
    pub source_paths: Globs,
    /// The command that runs a spec's tests. Once set, no other counts.
    pub test_command: Vec<String>,
    /// The folder of specs.
    pub specs: String,
}

impl Default for Workflow {
    fn default() -> Self {
        Self {
            require_spec: Globs::default(),
            require_reproduction: Globs::default(),
            test_paths: Globs::default(),
            source_paths: Globs::default(),
            test_command: Vec::new(),
            specs: "specs".to_owned(),
        }
    }
}

impl Workflow {
    pub(super) fn loosenings(&self, new: &Self) -> Vec<Loosening> {
        let old = self;
        let mut found = Vec::new();
        let mut note =
            |key: &str, what: String| found.push(Loosening::new(format!("workflow.{key}"), what));
        for (key, before, after) in [
            ("require_spec", &old.require_spec, &new.require_spec),
            (
                "require_reproduction",
                &old.require_reproduction,
                &new.require_reproduction,
            ),
            ("source_paths", &old.source_paths, &new.source_paths),
        ] {
            before
                .added_since(after)
                .for_each(|glob| note(key, format!("loses `{glob}`")));
        }
        // Either kind of evidence serves where both are demanded, so a second demand opens a second way.
        for (key, before, after, other) in [
            (
                "require_spec",
                &old.require_spec,
                &new.require_spec,
                &old.require_reproduction,
            ),
            (
                "require_reproduction",
                &old.require_reproduction,
                &new.require_reproduction,
                &old.require_spec,
            ),
        ] {
            let shared = after
                .added_since(before)
                .filter(|glob| other.patterns().any(|theirs| may_overlap(glob, theirs)));
            shared.for_each(|glob| {
                note(
                    key,
                    format!("gains `{glob}`, where only the other kind of evidence counted"),
                )
            });
        }
        new.test_paths
            .added_since(&old.test_paths)
            .for_each(|glob| note("test_paths", format!("gains `{glob}`")));
        if !old.test_command.is_empty() && new.test_command != old.test_command {
            note("test_command", format!("becomes {:?}", new.test_command));
        }
        found
    }
}

/// Two patterns can share a path unless their fixed leading folders differ.
fn may_overlap(one: &str, other: &str) -> bool {
    let fixed = |glob: &str| {
        let anchored = glob.trim_end_matches('/').contains('/');
        let head = glob
            .trim_start_matches('/')
            .split(['*', '?', '[', '{'])
            .next();
        head.filter(|_| anchored).unwrap_or_default().to_owned()
    };
    let (one, other) = (fixed(one), fixed(other));
    one.starts_with(&other) || other.starts_with(&one)
}

pub(super) fn validate(workflow: &Workflow) -> Result<()> {
    let folder = workflow.specs.trim_end_matches('/');
    if folder
        .split('/')
        .any(|part| matches!(part, "" | "." | ".." | ".git" | ".crucible"))
    {
        let cause = format!("`workflow.specs` is {folder:?}, which is no folder of the project");
        return Err(fault(
            cause,
            "name a folder from the top of the repository, such as \"docs/specs\"",
        ));
    }
    Ok(())
}
