//! The rows of a tool's table: where a setting lives and which direction is looser.

use super::patterns;
use super::setting::{Setting, ToolSettings};
use crate::project::is_test_path;
use crate::syntax::data::Node;

/// `keys` are dotted paths. The last part of a path names the setting.
#[derive(Clone, Copy)]
pub(super) struct Row {
    keys: &'static [&'static str],
    direction: Direction,
    /// The switch that turns this one on when it is absent.
    implied_by: Option<&'static str>,
    /// One name for keys that are spellings of the same setting.
    name: Option<&'static str>,
    /// The rules that it tunes, which may arrive with it.
    part_of: Option<&'static str>,
    blocks: bool,
}

/// Each variant but the lists holds the tool's default.
#[derive(Clone, Copy)]
pub(super) enum Direction {
    /// True is stricter.
    Strict(bool),
    /// True is looser.
    Lax(bool),
    Floor(f64),
    Ceiling(f64),
    /// Words from loosest to strictest, and the default. `a|b` are two words for one step.
    Scale(&'static [&'static str], &'static str),
    /// Removing an entry is looser.
    Requires(Entries),
    /// Adding an entry is looser.
    Exempts(Entries),
    /// The only paths that are checked: all of them, if the list is absent.
    Covers(Entries),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Entries {
    /// Separated by commas, semicolons or white space.
    Words,
    /// Taken as they stand.
    Phrases,
    Globs,
    Regexes,
}

pub(super) const UNKNOWN: f64 = f64::NAN;
pub(super) const UNLIMITED: f64 = f64::INFINITY;

pub(super) const fn row(keys: &'static [&'static str], direction: Direction) -> Row {
    Row {
        keys,
        direction,
        implied_by: None,
        name: None,
        part_of: None,
        blocks: true,
    }
}

impl Row {
    pub(super) const fn implied_by(self, switch: &'static str) -> Self {
        Self {
            implied_by: Some(switch),
            ..self
        }
    }

    pub(super) const fn named(self, name: &'static str) -> Self {
        Self {
            name: Some(name),
            ..self
        }
    }

    pub(super) const fn part_of(self, rules: &'static str) -> Self {
        Self {
            part_of: Some(rules),
            ..self
        }
    }

    pub(super) const fn warns(self) -> Self {
        Self {
            blocks: false,
            ..self
        }
    }

    fn read(&self, key: &str, node: &Node, settings: &mut ToolSettings) {
        let written = key
            .rsplit('.')
            .next()
            .unwrap_or(key)
            .trim_start_matches('@');
        let name = self.name.unwrap_or(written);
        let found = match self.direction {
            Direction::Requires(entries) => entries
                .of(node)
                .into_iter()
                .map(|(item, line)| required(name, &item, line, entries))
                .collect(),
            Direction::Exempts(entries) => entries
                .of(node)
                .into_iter()
                .filter_map(|(item, line)| exempt(name, &item, line, entries))
                .collect(),
            Direction::Covers(entries) => covered(name, node, entries),
            // An XML element may be repeated.
            _ => node
                .flattened()
                .into_iter()
                .filter_map(|node| self.scalar(name, written, node, settings.inherits))
                .collect(),
        };
        for setting in found {
            // Nobody measures the coverage of tests.
            let omits_tests = (name == "omit" || name.contains("overage"))
                && (is_test_path(&setting.key.item)
                    || is_test_path(&format!("{}/x", setting.key.item)));
            settings.put(
                setting
                    .blocking(self.blocks && !omits_tests)
                    .part_of(self.part_of),
            );
        }
    }

    fn scalar(&self, name: &str, written: &str, node: &Node, inherits: bool) -> Option<Setting> {
        let text = node.text()?;
        let place = |scale: &[&str], word: &str| {
            scale.iter().position(|step| {
                step.split('|')
                    .any(|known| known.eq_ignore_ascii_case(word))
            })
        };
        let (rank, default) = match self.direction {
            Direction::Strict(default) => (f64::from(node.flag()?), f64::from(default)),
            Direction::Lax(default) => (f64::from(!node.flag()?), f64::from(!default)),
            Direction::Floor(default) => (node.number()?, default),
            Direction::Ceiling(default) => (
                node.number()
                    .map(|limit| if limit < 0.0 { -UNLIMITED } else { -limit })?,
                -default,
            ),
            Direction::Scale(scale, default) => (
                place(scale, text)? as f64,
                place(scale, default).map_or(UNKNOWN, |at| at as f64),
            ),
            _ => return None,
        };
        let is_switch = matches!(self.direction, Direction::Strict(_) | Direction::Lax(_));
        let in_base = if inherits && is_switch { 1.0 } else { default };
        let setting = Setting::new(name, "", rank, node.line)
            .assuming(in_base, default)
            .shown(format!("{written}: {text}"));
        Some(match self.implied_by {
            Some(switch) => setting.under(switch, ""),
            None => setting,
        })
    }
}

pub(super) fn read(rows: &[Row], section: &Node, settings: &mut ToolSettings) {
    for row in rows {
        for key in row.keys {
            for node in section.select(key) {
                row.read(key, node, settings);
            }
        }
    }
}

impl Entries {
    /// Each entry of a list, or of one string that holds a list, with its line.
    pub(super) fn of(self, node: &Node) -> Vec<(String, usize)> {
        let scalars = node
            .flattened()
            .into_iter()
            .filter_map(|scalar| Some((scalar.text()?, scalar.line)));
        scalars
            .flat_map(|(text, line)| {
                self.split(text)
                    .into_iter()
                    .filter(|item| !item.is_empty())
                    .map(move |item| (item, line))
            })
            .collect()
    }

    fn split(self, text: &str) -> Vec<String> {
        match self {
            Self::Words => text
                .split([',', ';', ' ', '\n', '\t'])
                .map(str::to_owned)
                .collect(),
            Self::Phrases => vec![text.trim().to_owned()],
            Self::Globs if text.contains('{') => patterns::expand_braces(text),
            Self::Globs => text.split([',', ' ', '\n']).map(str::to_owned).collect(),
            Self::Regexes => patterns::alternatives(text),
        }
    }

    fn are_paths(self) -> bool {
        matches!(self, Self::Globs | Self::Regexes)
    }
}

fn required(name: &str, item: &str, line: usize, entries: Entries) -> Setting {
    if !entries.are_paths() {
        return Setting::required(name, item, line);
    }
    let path = patterns::normalize(item);
    Setting::required(name, &path, line)
        .under_items(patterns::wider(&path))
        .shown(format!("{name}: {item}"))
}

fn exempt(name: &str, item: &str, line: usize, entries: Entries) -> Option<Setting> {
    if entries.are_paths() {
        exempt_path(name, item, line)
    } else {
        Some(Setting::exempt(name, item, line))
    }
}

/// An excluded path, or with `!` one that is included again. Build output is nobody's loss.
pub(super) fn exempt_path(name: &str, pattern: &str, line: usize) -> Option<Setting> {
    let path = patterns::normalize(pattern.trim_start_matches('!'));
    let setting =
        Setting::new(name, &path, f64::from(pattern.starts_with('!')), line).by_default(1.0);
    let setting = setting
        .under_items(patterns::wider(&path))
        .blocking(!patterns::is_not_written_here(&path));
    (!patterns::is_build_output(&path)).then(|| setting.shown(format!("{name}: {pattern}")))
}

fn covered(name: &str, node: &Node, entries: Entries) -> Vec<Setting> {
    // A first list usually spells out what was meant all along, so it only warns.
    let only = Setting::exempt(name, "", node.line).blocking(false);
    let each =
        entries
            .of(node)
            .into_iter()
            .filter_map(|(item, line)| match item.strip_prefix('!') {
                Some(excluded) => exempt_path("exclude", excluded.trim_start_matches('!'), line),
                None => Some(
                    required(name, &item, line, entries)
                        .by_default(1.0)
                        .blocking(!patterns::is_not_written_here(&item)),
                ),
            });
    std::iter::once(only).chain(each).collect()
}
