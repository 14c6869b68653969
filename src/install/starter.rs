//! The `crucible.toml` that `init` writes where there is none.

use anyhow::Result;

use crate::git::{POLICY_FILE, Repo};
use crate::project::LOCK_FILES;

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

#[derive(Clone, Copy, Debug, Default)]
pub struct Starter {
    /// `None` if the user did not say.
    pub review: Option<When>,
    pub exempt_lock_files: bool,
}

impl Starter {
    /// Whether the user asked for nothing.
    pub(super) fn is_default(self) -> bool {
        self.review.is_none() && !self.exempt_lock_files
    }

    pub(super) fn text(self) -> String {
        let require = self.review.unwrap_or_default().name();
        let exempt = if self.exempt_lock_files {
            let patterns = LOCK_FILES
                .iter()
                .map(|name| format!("    \"**/{name}\",\n"));
            format!("[\n{}]", patterns.collect::<String>())
        } else {
            "[]".to_owned()
        };
        format!(
            r#"# The policy of crucible-gate. A change is judged by the copy in its base, never by its own.
version = 1

# Paths that are not scanned, such as "vendor/**". They are still reviewed.
exclude = []

[rules]
# Every rule blocks unless set to "warn" or "off" here. `crucible-gate rules` lists them.

[review]
# When a change needs a verdict: "commit", "push" or "off".
require = "{require}"
# Paths that need none.
exempt = {exempt}

# Commands that must pass before a verdict is given:
# [[qa]]
# name = "tests"
# command = ["make", "test"]
"#
        )
    }
}

/// Whether the work tree has something under the policy's name.
pub fn has_policy(repo: &Repo) -> Result<bool> {
    let path = repo.root()?.join(POLICY_FILE);
    Ok(path.is_symlink() || path.exists())
}
