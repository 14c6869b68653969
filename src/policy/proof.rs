//! `[[proof]]`: the proofs that a change needs, and what must have run for each.

use std::fmt;

use anyhow::{Context, Result};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Globs, Loosening};
use crate::error::fault;
use crate::files::check_name;
use crate::git::POLICY_FILE;
use crate::text::shell_quote;

/// A proof that is required when a change touches `paths`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Proof {
    pub name: String,
    /// The content that the proof is bound to. Without it, the whole tree.
    #[serde(default)]
    pub paths: Globs,
    /// Demands timings, with candidate median over baseline median at most this.
    pub max_ratio: Option<f64>,
    /// What `proof run` must have run.
    pub command: Option<Command>,
    /// What `proof perf` must have timed as the baseline.
    pub baseline: Option<Command>,
    /// What `proof perf` must have timed as the candidate.
    pub candidate: Option<Command>,
    /// Accept a benchmark tool's files, through `proof import`.
    #[serde(default)]
    pub import: bool,
    /// What must have run before each timed run.
    pub prepare: Option<Command>,
    /// What must have run once on each side before any timing.
    pub build: Option<Command>,
    /// The revision in which the baseline must have run.
    pub baseline_ref: Option<String>,
    /// Seconds after which one run counts as failed.
    pub timeout: Option<u32>,
}

/// A line for the shell, or a program and its arguments.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "a command: a string, or a list of strings")]
pub enum Command {
    Line(String),
    Words(Vec<String>),
}

impl Command {
    /// The program and its arguments, unless it takes a shell to understand the command.
    pub fn words(&self) -> Option<Vec<String>> {
        match self {
            Self::Words(words) => Some(words.clone()),
            Self::Line(line) => plain_words(line),
        }
    }

    /// One spelling for commands that do the same: `["cargo", "test"]`, `"cargo  test"` and `sh -c 'cargo test'`.
    pub fn canonical(&self) -> String {
        match self.words().as_deref() {
            Some([shell, flag, line]) if shell == "sh" && flag == "-c" => match plain_words(line) {
                Some(words) => Self::Words(words).to_string(),
                None => line.trim().to_owned(),
            },
            Some(words) => Self::Words(words.to_vec()).to_string(),
            None => self.to_string().trim().to_owned(),
        }
    }
}

fn plain_words(line: &str) -> Option<Vec<String>> {
    let mut quote = None;
    for symbol in line.chars() {
        match (quote, symbol) {
            (None, '\'' | '"') => quote = Some(symbol),
            (Some(open), _) if open == symbol => quote = None,
            (Some('"'), '$' | '`' | '\\') => return None,
            (None, _) if "|&;<>()$`\\*?[]{}~#!\n".contains(symbol) => return None,
            _ => {}
        }
    }
    shlex::split(line).filter(|words| words.first().is_some_and(|program| !program.contains('=')))
}

impl fmt::Display for Command {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(line) => formatter.write_str(line),
            Self::Words(words) => formatter.write_str(
                &words
                    .iter()
                    .map(|word| shell_quote(word))
                    .collect::<Vec<_>>()
                    .join(" "),
            ),
        }
    }
}

impl Proof {
    pub fn demands_timings(&self) -> bool {
        self.max_ratio.is_some() || self.baseline.is_some() || self.import
    }

    /// The commands that are pinned.
    pub fn commands(&self) -> impl Iterator<Item = &Command> {
        [
            &self.command,
            &self.baseline,
            &self.candidate,
            &self.prepare,
            &self.build,
        ]
        .into_iter()
        .flatten()
    }

    /// What a record must repeat, by key.
    pub fn pins(&self) -> [(&'static str, Option<String>); 6] {
        let spelled = |command: &Option<Command>| command.as_ref().map(Command::canonical);
        [
            ("command", spelled(&self.command)),
            ("baseline", spelled(&self.baseline)),
            ("candidate", spelled(&self.candidate)),
            ("prepare", spelled(&self.prepare)),
            ("build", spelled(&self.build)),
            ("baseline_ref", self.baseline_ref.clone()),
        ]
    }

    fn flaw(&self) -> Option<(&'static str, &'static str)> {
        let is_timed = self.demands_timings()
            || self.prepare.is_some()
            || self.build.is_some()
            || self.baseline_ref.is_some();
        Some(
            if self
                .max_ratio
                .is_some_and(|limit| !limit.is_finite() || limit <= 0.0)
            {
                (
                    "`max_ratio` is not a positive number",
                    "write a limit such as `max_ratio = 1.15`",
                )
            } else if self.baseline.is_some() != self.candidate.is_some() {
                (
                    "it has only one of `baseline` and `candidate`",
                    "give both commands, or neither",
                )
            } else if self.command.is_some() && is_timed {
                (
                    "it has both `command` and keys for timings",
                    "make it two proofs: `command` for a plain check, the rest for timings",
                )
            } else if self
                .pins()
                .iter()
                .any(|(_, pinned)| pinned.as_deref() == Some(""))
            {
                (
                    "a command or revision is empty",
                    "fill it in, or remove the key",
                )
            } else if self.timeout == Some(0) {
                ("`timeout` is zero", "give it in seconds, from 1")
            } else {
                return None;
            },
        )
    }

    fn loosenings(&self, new: &Self) -> Vec<(&'static str, String)> {
        let mut found = Vec::new();
        if self.paths.is_empty() && !new.paths.is_empty() {
            found.push((
                "paths",
                format!(
                    "narrows from the whole tree to {}",
                    new.paths.patterns().collect::<Vec<_>>().join(", ")
                ),
            ));
        } else if !new.paths.is_empty() {
            found.extend(
                self.paths
                    .added_since(&new.paths)
                    .map(|glob| ("paths", format!("loses `{glob}`"))),
            );
        }
        match (self.max_ratio, new.max_ratio) {
            (Some(old), Some(new)) if new > old => {
                found.push(("max_ratio", format!("goes from {old} to {new}")))
            }
            (Some(_), None) => found.push(("max_ratio", "is removed".to_owned())),
            _ => {}
        }
        if new.import && !self.import && (self.demands_timings() || self.command.is_some()) {
            found.push(("import", "goes from false to true".to_owned()));
        } else if self.import && !new.demands_timings() {
            found.push((
                "import",
                "is removed, and with it the demand for timings".to_owned(),
            ));
        }
        for ((key, old), (_, new)) in self.pins().into_iter().zip(new.pins()) {
            if old.is_some() && old != new {
                found.push((
                    key,
                    new.map_or("is removed".to_owned(), |new| format!("becomes `{new}`")),
                ));
            }
        }
        found
    }
}

pub(super) fn loosenings(old: &[Proof], new: &[Proof]) -> Vec<Loosening> {
    let of_one = |old: &Proof| match new.iter().find(|new| new.name == old.name) {
        None => vec![Loosening::new(format!("proof.{}", old.name), "is removed")],
        Some(new) => (old.loosenings(new).into_iter())
            .map(|(key, what)| Loosening::new(format!("proof.{}.{key}", old.name), what))
            .collect(),
    };
    old.iter().flat_map(of_one).collect()
}

pub(super) fn validate(proofs: &[Proof]) -> Result<()> {
    for (index, proof) in proofs.iter().enumerate() {
        let place = || format!("the [[proof]] {:?} of {POLICY_FILE}", proof.name);
        check_name(&proof.name).with_context(place)?;
        let is_repeated = proofs[..index]
            .iter()
            .any(|earlier| earlier.name == proof.name);
        let repeated =
            is_repeated.then_some(("its name is used twice", "give each proof its own name"));
        if let Some((cause, next_step)) = repeated.or(proof.flaw()) {
            return Err(fault(cause, next_step).context(place()));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::policy::Policy;

    fn policy(keys: &str) -> Result<Policy> {
        Policy::parse(format!("[[proof]]\nname = 'p'\n{}", keys.replace("; ", "\n")).as_bytes())
    }

    #[test]
    fn only_what_demands_less_is_a_loosening() {
        for (old, new, expected) in [
            ("max_ratio = 1.2", "max_ratio = 1.3", "proof.p.max_ratio"),
            ("max_ratio = 1.2", "", "proof.p.max_ratio"),
            (
                "max_ratio = 1.2",
                "max_ratio = 1.2; import = true",
                "proof.p.import",
            ),
            ("import = true", "", "proof.p.import"),
            ("", "paths = ['src']", "proof.p.paths"),
            (
                "paths = ['a/**', 'b/**']",
                "paths = ['a/**']",
                "proof.p.paths",
            ),
            (
                "command = 'make test'",
                "command = 'true'",
                "proof.p.command",
            ),
            ("prepare = './drop-caches'", "", "proof.p.prepare"),
            (
                "max_ratio = 2",
                "max_ratio = 1.1; baseline = 'a'; candidate = 'b'",
                "",
            ),
            ("paths = ['a/b/**']", "paths = ['a/**']", ""),
            ("paths = ['a/**']", "", ""),
            (
                "command = 'make  test'",
                "command = ['make', 'test']; timeout = 9",
                "",
            ),
        ] {
            let found = policy(old).unwrap().loosenings(&policy(new).unwrap());
            assert_eq!(
                found.into_iter().map(|one| one.key).collect::<String>(),
                expected,
                "{old} -> {new}"
            );
        }
        assert_eq!(
            policy("").unwrap().loosenings(&Policy::default())[0].key,
            "proof.p"
        );
    }

    #[test]
    fn a_proof_that_cannot_be_met_is_refused() {
        for keys in [
            "max_ratio = nan",
            "max_ratio = 0",
            "baseline = 'a'",
            "command = []",
            "command = 'a'; max_ratio = 2",
            "[[proof]]; name = 'p'",
        ] {
            assert!(policy(keys).is_err(), "{keys}");
        }
    }

    #[test]
    fn quoting_that_changes_the_meaning_changes_the_spelling() {
        let line = |text: &str| Command::Line(text.to_owned()).canonical();
        let words = |words: &[&str]| {
            Command::Words(words.iter().map(ToString::to_string).collect()).canonical()
        };
        assert_eq!(line("a && b"), words(&["sh", "-c", "a && b"]));
        assert_eq!(line("a \"b c\""), words(&["a", "b c"]));
        assert_ne!(line("a && b"), words(&["a", "&&", "b"]));
        assert_ne!(line("a $X"), line("a '$X'"));
    }
}
