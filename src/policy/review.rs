//! `[review]` and `[[qa]]`: when a verdict is required, and what it takes to earn one.

use std::collections::HashSet;
use std::fmt::Debug;

use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Globs, Loosening};
use crate::error::fault;
use crate::text::hash_parts;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Review {
    pub require: Require,
    /// Paths that need no verdict.
    pub exempt: Globs,
    pub converge: Converge,
    /// After this many rounds without an approval, the review stops and needs a person.
    #[schemars(range(min = 1))]
    pub max_rounds: usize,
    /// Only a verdict from `review run` counts, not one from submitted replies.
    pub require_run: bool,
    /// The most files in one pass.
    #[schemars(range(min = 1))]
    pub pass_files: usize,
    /// The most lines of diff in one pass. A larger file gets a pass of its own.
    #[schemars(range(min = 1))]
    pub pass_lines: usize,
    /// Run the tests that reviewers write. This runs a model's code with the user's rights.
    pub witnesses: bool,
    pub blocking: Blocking,
    /// A pass with only these paths gets one reviewer and one call.
    pub light: Globs,
    /// After this many calls of a model, the review stops and needs a person.
    #[schemars(range(min = 1))]
    pub max_calls: Option<usize>,
    pub prompts: Prompts,
}

impl Default for Review {
    fn default() -> Self {
        Self {
            require: Require::default(),
            exempt: Globs::default(),
            converge: Converge::default(),
            max_rounds: 5,
            require_run: false,
            pass_files: 30,
            pass_lines: 3000,
            witnesses: false,
            blocking: Blocking::default(),
            light: Globs::default(),
            max_calls: None,
            prompts: Prompts::default(),
        }
    }
}

/// When a verdict is required. Listed from strictest to loosest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Require {
    /// For every commit, and for what `push` covers.
    #[default]
    Commit,
    /// At push, for ranges and in CI.
    Push,
    Off,
}

/// When the adversaries are done. Listed from strictest to loosest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Converge {
    /// In one round, neither reports anything.
    #[default]
    Both,
    /// The judge confirms nothing.
    Judged,
}

/// Which confirmed findings must be fixed. Listed from strictest to loosest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Blocking {
    #[default]
    All,
    /// Minor findings are kept in the verdict as notes.
    Major,
}

/// Text that is added to the gate's own instructions.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Prompts {
    /// For every role.
    pub all: String,
    pub extreme_adversary: String,
    pub measured_adversary: String,
    pub developer: String,
    pub security_qa: String,
}

impl Prompts {
    pub fn by_key(&self) -> [(&'static str, &str); 5] {
        [
            ("all", &self.all),
            ("extreme_adversary", &self.extreme_adversary),
            ("measured_adversary", &self.measured_adversary),
            ("developer", &self.developer),
            ("security_qa", &self.security_qa),
        ]
        .map(|(key, text)| (key, text.trim()))
    }
}

/// A command that must succeed on the reviewed content.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Qa {
    pub name: String,
    /// The program and its arguments, run from the top of the content without a shell.
    #[schemars(length(min = 1))]
    pub command: Vec<String>,
    /// Seconds after which it is stopped, and has failed.
    #[serde(default = "half_an_hour")]
    #[schemars(range(min = 1))]
    pub timeout: u64,
}

fn half_an_hour() -> u64 {
    1800
}

impl Qa {
    /// How a verdict names the command.
    pub fn digest(&self) -> String {
        hash_parts(&self.command)
    }
}

impl Review {
    pub(super) fn loosenings(&self, new: &Self) -> Vec<Loosening> {
        let mut found = Vec::new();
        let mut goes = |key: &str, is_looser: bool, from: &dyn Debug, to: &dyn Debug| {
            if is_looser {
                let what = format!("goes from {from:?} to {to:?}").to_lowercase();
                found.push(Loosening::new(format!("review.{key}"), what));
            }
        };
        goes(
            "require",
            new.require > self.require,
            &self.require,
            &new.require,
        );
        goes(
            "converge",
            new.converge > self.converge,
            &self.converge,
            &new.converge,
        );
        goes(
            "max_rounds",
            new.max_rounds > self.max_rounds,
            &self.max_rounds,
            &new.max_rounds,
        );
        goes(
            "require_run",
            self.require_run && !new.require_run,
            &true,
            &false,
        );
        goes(
            "pass_files",
            new.pass_files > self.pass_files,
            &self.pass_files,
            &new.pass_files,
        );
        goes(
            "pass_lines",
            new.pass_lines > self.pass_lines,
            &self.pass_lines,
            &new.pass_lines,
        );
        goes(
            "blocking",
            new.blocking > self.blocking,
            &self.blocking,
            &new.blocking,
        );
        // Switched off, a token edit closes a finding again. Switched on, a model's code runs on everyone's machine.
        goes(
            "witnesses",
            new.witnesses != self.witnesses,
            &self.witnesses,
            &new.witnesses,
        );
        match (self.max_calls, new.max_calls) {
            (Some(old), Some(new)) => goes("max_calls", new > old, &old, &new),
            (Some(_), None) => found.push(Loosening::new("review.max_calls", "is removed")),
            (None, _) => {}
        }
        for (key, old, new) in [
            ("review.exempt", &self.exempt, &new.exempt),
            ("review.light", &self.light, &new.light),
        ] {
            for glob in new.added_since(old) {
                found.push(Loosening::new(key, format!("gains `{glob}`")));
            }
        }
        // No program can tell whether new words make a reviewer stricter.
        for ((key, old), (_, text)) in std::iter::zip(self.prompts.by_key(), new.prompts.by_key()) {
            if old != text {
                found.push(Loosening::new(
                    format!("review.prompts.{key}"),
                    format!("becomes {text:?}"),
                ));
            }
        }
        found
    }
}

pub(super) fn dropped_qa(old: &[Qa], new: &[Qa]) -> Vec<Loosening> {
    old.iter()
        .filter(|qa| new.iter().all(|kept| kept.command != qa.command))
        .map(|qa| {
            let what = match new.iter().find(|kept| kept.name == qa.name) {
                Some(changed) => format!("goes from {:?} to {:?}", qa.command, changed.command),
                None => "is removed".to_owned(),
            };
            Loosening::new(format!("qa.{}", qa.name), what)
        })
        .collect()
}

pub(super) fn validate(review: &Review, commands: &[Qa]) -> Result<()> {
    let counts = [
        ("max_rounds", review.max_rounds),
        ("pass_files", review.pass_files),
        ("pass_lines", review.pass_lines),
        ("max_calls", review.max_calls.unwrap_or(1)),
    ];
    if let Some((key, _)) = counts.iter().find(|(_, value)| *value == 0) {
        return Err(fault(format!("`review.{key}` is 0"), "set it to 1 or more"));
    }
    let mut names = HashSet::new();
    for qa in commands {
        let (cause, next_step) = if qa.name.trim().is_empty() || !names.insert(&qa.name) {
            (
                "has no name of its own",
                "give each [[qa]] a different name",
            )
        } else if qa.command.first().is_none_or(String::is_empty) {
            (
                "has an empty `command`",
                "list the program and its arguments, such as [\"cargo\", \"test\"]",
            )
        } else if qa.timeout == 0 {
            ("has a `timeout` of 0", "set it to 1 second or more")
        } else {
            continue;
        };
        return Err(fault(format!("[[qa]] `{}` {cause}", qa.name), next_step));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use crate::policy::Policy;

    const QA: &str = "[[qa]]\nname = \"t\"\ncommand = [\"make\"]\n";

    fn loosened(old: &str, new: &str) -> Vec<String> {
        let [old, new] = [old, new].map(|text| Policy::parse(text.as_bytes()).unwrap());
        old.loosenings(&new)
            .into_iter()
            .map(|found| found.key)
            .collect()
    }

    #[test]
    fn each_setting_loosens_one_way_only() {
        for (key, strict, loose) in [
            ("require", "\"commit\"", "\"push\""),
            ("require", "\"push\"", "\"off\""),
            ("converge", "\"both\"", "\"judged\""),
            ("max_rounds", "3", "9"),
            ("require_run", "true", "false"),
            ("pass_files", "3", "9"),
            ("pass_lines", "3", "9"),
            ("exempt", "[]", "[\"*.lock\"]"),
        ] {
            let [strict, loose] =
                [strict, loose].map(|value| format!("[review]\n{key} = {value}\n"));
            assert_eq!(loosened(&strict, &loose), [format!("review.{key}")]);
            assert_eq!(loosened(&loose, &strict), [""; 0]);
        }
    }

    #[test]
    fn a_qa_command_may_be_added_or_renamed_but_not_changed_or_removed() {
        assert_eq!(loosened("", QA), [""; 0]);
        assert_eq!(loosened(QA, &QA.replace("\"t\"", "\"tests\"")), [""; 0]);
        assert_eq!(loosened(QA, &QA.replace("make", "true")), ["qa.t"]);
        assert_eq!(loosened(QA, ""), ["qa.t"]);
    }

    #[test]
    fn any_new_wording_of_a_prompt_needs_a_person() {
        assert_eq!(
            loosened("", "[review.prompts]\nall = \"Be kind.\""),
            ["review.prompts.all"]
        );
    }

    #[test]
    fn values_that_cannot_work_are_refused() {
        for text in [
            "[review]\nmax_rounds = 0",
            &QA.repeat(2),
            &QA.replace("[\"make\"]", "[]"),
        ] {
            assert!(Policy::parse(text.as_bytes()).is_err(), "{text}");
        }
    }
}
