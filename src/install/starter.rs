//! The `crucible.toml` that `init` writes where there is none.

use std::collections::BTreeSet;

use anyhow::Result;

use crate::git::{POLICY_FILE, Repo};
use crate::policy::tests::{Runner, Tests};
use crate::project::LOCK_FILES;
use crate::running::paths::{extension_of, parent};
use crate::running::test_files::{is_named_as_test, language_of};
use crate::running::{Suite, Tree};

/// When a verdict is required.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum When {
    #[default]
    Commit,
    Push,
    Off,
}

impl When {
    pub fn name(self) -> &'static str {
        match self {
            Self::Commit => "commit",
            Self::Push => "push",
            Self::Off => "off",
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Preset {
    /// A full review of every commit
    #[default]
    Strict,
    /// One review of each push, and agents go on while a request waits
    Team,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Starter {
    pub preset: Preset,
    /// `None` if the user did not say.
    pub review: Option<When>,
    pub exempt_lock_files: bool,
}

impl Starter {
    /// Whether the user asked for nothing.
    pub(super) fn is_default(self) -> bool {
        self.preset == Preset::Strict && self.review.is_none() && !self.exempt_lock_files
    }

    pub(super) fn text(self, repo: &Repo) -> Result<String> {
        let is_team = self.preset == Preset::Team;
        let require = self
            .review
            .unwrap_or(if is_team { When::Push } else { When::Commit })
            .name();
        let mut exempt = "[]".to_owned();
        if is_team || self.exempt_lock_files {
            let patterns = LOCK_FILES
                .iter()
                .map(|name| format!("    \"**/{name}\",\n"));
            exempt = format!("[\n{}]", patterns.collect::<String>());
        }
        let (top, review, tests) = if is_team {
            (TEAM_TOP, TEAM_REVIEW, tests_table(repo)?)
        } else {
            ("", "", String::new())
        };
        Ok(format!(
            r#"# The policy of crucible-gate. A change is judged by the copy in its base, never by its own.
version = 1

# Paths that are not scanned, such as "vendor/**". They are still reviewed.
exclude = []
{top}
[rules]
# Every rule blocks unless set to "warn" or "off" here. `crucible-gate rules` lists them.

[review]
# When a change needs a verdict: "commit", "push" or "off".
require = "{require}"
# Paths that need none.
exempt = {exempt}
{review}{tests}
# Commands that must pass before a verdict is given:
# [[qa]]
# name = "tests"
# command = ["make", "test"]
"#
        ))
    }
}

const TEAM_TOP: &str = r#"# While a request for a waiver waits, its finding only warns, except in a pull request or on the default branch.
requests = "defer"
# Pushes of these branches only warn, so that unfinished work can move between machines.
drafts = ["wip/*"]
"#;

const TEAM_REVIEW: &str = r#"# A round ends the review once the judge confirms nothing, even if the attacker raised something.
converge = "judged"
# Only major faults block. Minor ones are kept as notes.
blocking = "major"
# A change of nothing but this prose gets one reviewer and one call.
light = ["*.md", "*.rst", "*.adoc"]
"#;

/// Naming one runner would hide the others' tests, so a project with several gets none.
fn tests_table(repo: &Repo) -> Result<String> {
    let runs = "# The review runs the tests, and the base's tests on the new code, before it asks a model.";
    Ok(match Vec::from_iter(runners(repo)?)[..] {
        [] => String::new(),
        [only] => format!("\n[tests]\n{runs}\nrunner = \"{only}\"\n"),
        _ => format!(
            "\n[tests]\n{runs}\n# Each package's runner is detected, and one run may take this many seconds.\ntimeout = 1800\n"
        ),
    })
}

fn runners(repo: &Repo) -> Result<BTreeSet<Runner>> {
    let tree = Tree::new(repo, &repo.snapshot_worktree()?)?;
    let (mut runners, mut folders) = (BTreeSet::new(), BTreeSet::new());
    for path in tree.files_under(&Default::default())? {
        let extension = extension_of(path);
        // Rust keeps tests inside its source files.
        if (is_named_as_test(path) || extension == "rs")
            && folders.insert((parent(path), extension))
        {
            runners.extend(
                Suite::of(&tree, &Tests::default(), path, language_of(path))?
                    .map(|suite| suite.runner),
            );
        }
    }
    Ok(runners)
}

/// Whether the work tree has something under the policy's name.
pub fn has_policy(repo: &Repo) -> Result<bool> {
    let path = repo.root()?.join(POLICY_FILE);
    Ok(path.is_symlink() || path.exists())
}
