//! The scan's part of the policy: rule levels, the team's own directives, and limits.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::ensure;
use schemars::JsonSchema;
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::{Globs, Loosening};
use crate::git::RepoPath;

/// The keys of a table of levels: the rules, then the two that are not rules.
const KEYS: &[&str] = &[
    "suppression",
    "swallowed-error",
    "discarded-error",
    "unwrapped-error",
    "skipped-test",
    "weakened-test",
    "weakened-config",
    "stub",
    "type-escape",
    "gamed-test",
    "changed-behaviour",
    "idle-test",
    "override",
    "paths",
];

/// The rules of the scan, without those of `proof tests`.
pub fn scan_rule_ids() -> impl Iterator<Item = &'static str> {
    rule_ids().filter(|id| !matches!(*id, "changed-behaviour" | "idle-test"))
}

/// Every rule that takes a level.
pub fn rule_ids() -> impl Iterator<Item = &'static str> {
    KEYS.iter()
        .copied()
        .filter(|key| !matches!(*key, "override" | "paths"))
}

/// What a rule's findings do. Listed from loosest to strictest.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// Nothing is reported.
    Off,
    /// Everything is a warning.
    Warn,
    /// Errors block and warnings are shown.
    #[default]
    Error,
    /// Warnings block too.
    Strict,
}

impl fmt::Display for Level {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// A level for each rule, by its name.
#[derive(Clone, Debug, Default, PartialEq, JsonSchema)]
#[schemars(default)]
pub struct Rules {
    #[schemars(flatten)]
    levels: BTreeMap<String, Level>,
    /// In an override only: where its levels apply.
    paths: Globs,
    /// Levels for some paths. The last one that matches and names a rule wins.
    #[schemars(rename = "override")]
    overrides: Vec<Rules>,
}

impl Rules {
    /// The level outside every override.
    pub fn general(&self, rule: &str) -> Level {
        self.levels.get(rule).copied().unwrap_or_default()
    }

    pub fn level(&self, rule: &str, path: &RepoPath) -> Level {
        let overridden = self
            .overrides_of(rule)
            .rev()
            .find(|(paths, _)| paths.matches(path));
        overridden.map_or_else(|| self.general(rule), |(_, level)| level)
    }

    pub fn overrides_of(&self, rule: &str) -> impl DoubleEndedIterator<Item = (&Globs, Level)> {
        self.overrides
            .iter()
            .filter_map(move |table| Some((&table.paths, *table.levels.get(rule)?)))
    }

    /// Each pattern with its level, in rising precedence. The general level has no pattern.
    fn layers(&self, rule: &str) -> Vec<(Option<&str>, Level)> {
        let patterns = self
            .overrides_of(rule)
            .flat_map(|(paths, level)| paths.patterns().map(move |pattern| (Some(pattern), level)));
        std::iter::once((None, self.general(rule)))
            .chain(patterns)
            .collect()
    }
}

impl<'de> Deserialize<'de> for Rules {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(RulesVisitor)
    }
}

struct RulesVisitor;

impl<'de> Visitor<'de> for RulesVisitor {
    type Value = Rules;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a table of rule names and levels")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Rules, A::Error> {
        let mut rules = Rules::default();
        while let Some(Key(key)) = map.next_key()? {
            match key.as_str() {
                "override" => rules.overrides = map.next_value()?,
                "paths" => rules.paths = map.next_value()?,
                _ => rules.levels.extend([(key, map.next_value()?)]),
            }
        }
        Ok(rules)
    }
}

/// Refused while it is read, so that the error has the key's own line.
struct Key(String);

impl<'de> Deserialize<'de> for Key {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let key = String::deserialize(deserializer)?;
        if KEYS.contains(&key.as_str()) {
            Ok(Self(key))
        } else {
            Err(D::Error::unknown_field(&key, KEYS))
        }
    }
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Scan {
    /// More texts that are a `suppression` when a comment holds them.
    pub directives: Vec<String>,
    /// Codes of lints that a directive may silence. A blanket directive is never allowed.
    pub allow: Vec<String>,
}

/// Past one of these the scan names the file and exits 2.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// The size of a file that a rule reads.
    pub file_bytes: u64,
    /// The length of a line in a file that has to be parsed.
    pub line_bytes: usize,
    /// The depth of a syntax tree.
    pub nesting: usize,
    /// The findings of one rule in one file.
    pub findings: usize,
    /// The time to parse one file.
    pub parse_seconds: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            file_bytes: 4 << 20,
            line_bytes: 1 << 20,
            nesting: 5_000,
            findings: 10_000,
            parse_seconds: 8,
        }
    }
}

/// Raising a limit is not here: it lets the scan read more, and nothing passes unread.
impl Scan {
    pub(super) fn loosenings(&self, new: &Self) -> Vec<Loosening> {
        let lost = self
            .directives
            .iter()
            .filter(|was| !new.directives.iter().any(|now| was.contains(now)));
        let lost =
            lost.map(|directive| Loosening::new("scan.directives", format!("loses `{directive}`")));
        let gained = new.allow.iter().filter(|code| !self.allow.contains(code));
        lost.chain(gained.map(|code| Loosening::new("scan.allow", format!("gains `{code}`"))))
            .collect()
    }
}

impl Rules {
    pub(super) fn loosenings(&self, new: &Self) -> Vec<Loosening> {
        rule_ids()
            .flat_map(|rule| lowered(rule, self, new))
            .collect()
    }
}

/// A path is looser when the old layer that decides it is stricter than the new one that does. Every such
/// pair of layers counts, unless the patterns show that no path is decided by both.
fn lowered(rule: &str, old: &Rules, new: &Rules) -> Vec<Loosening> {
    let (old, new) = (old.layers(rule), new.layers(rule));
    let mut found = Vec::new();
    for (new_index, &(new_paths, now)) in new.iter().enumerate() {
        for (old_index, &(old_paths, was)) in
            old.iter().enumerate().filter(|(_, (_, was))| *was > now)
        {
            let mut later = old
                .iter()
                .skip(old_index + 1)
                .chain(new.iter().skip(new_index + 1));
            let shadowed =
                later.any(|(paths, _)| covers(*paths, old_paths) || covers(*paths, new_paths));
            let loosening = match new_paths.or(old_paths) {
                Some(paths) => Loosening::new(
                    "rules.override",
                    format!("takes {rule} from {was} to {now} in `{paths}`"),
                ),
                None => {
                    Loosening::new(format!("rules.{rule}"), format!("goes from {was} to {now}"))
                }
            };
            if !shadowed && !are_apart(old_paths, new_paths) && !found.contains(&loosening) {
                found.push(loosening);
            }
        }
    }
    found
}

fn covers(outer: Option<&str>, inner: Option<&str>) -> bool {
    let globs = |pattern: Option<&str>| Globs::new([pattern.unwrap_or("**")]);
    matches!((globs(outer), globs(inner)), (Ok(outer), Ok(inner)) if inner.added_since(&outer).next().is_none())
}

/// Whether two patterns start in different folders.
fn are_apart(one: Option<&str>, other: Option<&str>) -> bool {
    fn folders(pattern: Option<&str>) -> impl Iterator<Item = &str> {
        let rooted = pattern
            .filter(|pattern| pattern.trim_end_matches('/').contains('/'))
            .unwrap_or_default();
        rooted
            .split('/')
            .filter(|part| !matches!(*part, "" | "."))
            .take_while(|part| !part.contains(['*', '?', '[', '{', '\\']))
    }
    folders(one)
        .zip(folders(other))
        .any(|(one, other)| one != other)
}

pub(super) fn validate(rules: &Rules, scan: &Scan, limits: &Limits) -> anyhow::Result<()> {
    ensure!(
        rules.paths.is_empty(),
        "`paths` belongs in a [[rules.override]] table, not in [rules]"
    );
    for table in &rules.overrides {
        ensure!(
            !table.paths.is_empty(),
            "a [[rules.override]] table has no `paths`"
        );
        ensure!(
            table.overrides.is_empty(),
            "a [[rules.override]] table cannot hold another"
        );
    }
    let is_usable = |text: &String| !text.trim().is_empty() && !text.contains('\n');
    ensure!(
        scan.directives.iter().all(is_usable),
        "an entry of `scan.directives` is empty or has several lines"
    );
    let sizes = [limits.line_bytes, limits.nesting, limits.findings];
    ensure!(
        !sizes.contains(&0) && limits.file_bytes > 0,
        "a value in [limits] is 0, which no file would meet"
    );
    ensure!(
        (1..=3_600).contains(&limits.parse_seconds),
        "`limits.parse_seconds` must be between 1 and 3600"
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::policy::Policy;

    fn policy(text: &str) -> Policy {
        Policy::parse(text.as_bytes()).unwrap()
    }

    fn over(paths: &str, level: &str) -> String {
        format!("[[rules.override]]\npaths = ['{paths}']\nstub = '{level}'\n")
    }

    #[test]
    fn the_last_matching_override_wins() {
        let rules = policy(&format!(
            "[rules]\nstub = 'warn'\n{}{}",
            over("a/**", "off"),
            over("a/b/**", "strict")
        ))
        .rules;
        let levels = ["x.py", "a/x.py", "a/b/x.py"].map(|path| rules.level("stub", &path.into()));
        assert_eq!(levels, [Level::Warn, Level::Off, Level::Strict]);
        assert_eq!(rules.level("suppression", &"a/x.py".into()), Level::Error);
    }

    #[test]
    fn only_a_lower_level_for_some_path_is_looser() {
        let (off_in_a, strict_in_b) = (over("a/**", "off"), over("a/b/**", "strict"));
        let both = format!("{off_in_a}{strict_in_b}");
        let cases = [
            ("", "[rules]\nstub = 'warn'", true),
            ("[rules]\nstub = 'strict'", "", true),
            ("[rules]\nstub = 'off'", &over("a/**", "warn"), false),
            ("", &off_in_a, true),
            (&off_in_a, "", false),
            (&strict_in_b, "", true),
            (&off_in_a, &over("a/c/**", "off"), false),
            (&off_in_a, &both, false),
            (&both, &both, false),
            (&both, &format!("{strict_in_b}{off_in_a}"), true),
            ("[scan]\ndirectives = ['lint:off']", "", true),
            ("", "[limits]\nfile_bytes = 99999999", false),
        ];
        for (old, new, looser) in cases {
            assert_eq!(
                !policy(old).loosenings(&policy(new)).is_empty(),
                looser,
                "{old:?} to {new:?}"
            );
        }
    }

    #[test]
    fn a_mistyped_rule_gets_its_line_and_the_nearest_name() {
        let error = Policy::parse(b"[rules]\nstub = 'off'\nsupression = 'off'\n").unwrap_err();
        let problem = crate::error::Problem::from(&error);
        assert!(
            problem
                .message
                .starts_with("crucible.toml:3: unknown key `supression`"),
            "{problem:?}"
        );
        assert!(problem.help.contains("`suppression`"), "{problem:?}");
    }
}
