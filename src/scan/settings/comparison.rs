//! Collects loosened settings from the whole change, and drops those that only moved.

use std::collections::{BTreeSet, HashMap, HashSet};

use anyhow::Result;

use super::config_files::ConfigFiles;
use super::loosening::Loosening;
use super::patterns;
use super::setting::{Key, Loosened, Setting, ToolSettings};
use crate::scan::source::Side;
use crate::syntax::words::is_listed;
use crate::syntax::words::is_respelling;
use crate::text::file_name;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Weight {
    Blocks,
    BlocksAdditions,
    Warns,
    /// Its settings only explain those that moved.
    Silent,
}

/// Whose two file_settings are compared.
pub(super) struct Origin {
    pub(super) tool: String,
    /// `None` for a command line, which may apply anywhere.
    pub(super) folder: Option<String>,
    pub(super) path: String,
    pub(super) line: Option<usize>,
    pub(super) weight: Weight,
}

/// A setting that came to a folder (`true`) or left it, under a name that is the same in every spelling.
type Movement = (bool, Option<String>, Key);

struct Candidate {
    loosening: Loosening,
    /// Movements that would explain it, and the rank that they must reach or keep.
    explanations: Vec<(Movement, f64)>,
    /// The path that a removed setting named. If that is gone, so is the need for it.
    named_path: Option<String>,
    /// The path that a new exclusion names, and the extensions that its tool reads.
    excluded: Option<(String, &'static [&'static str])>,
}

pub(super) struct Comparison<'a> {
    files: &'a ConfigFiles<'a>,
    pub(super) found: Vec<Loosening>,
    candidates: Vec<Candidate>,
    movements: HashMap<Movement, f64>,
}

fn spelled_alike(key: &Key) -> Key {
    // RuboCop moves cops between departments, and Clippy makes the names of lints plural.
    let item = match key.name.as_str() {
        "cop" | "Max" | "Severity" => file_name(&key.item),
        "clippy" => key.item.trim_end_matches('s'),
        _ => key.item.trim_start_matches('@'),
    };
    Key {
        name: key.name.to_ascii_lowercase().replace(['-', '_'], ""),
        item: item.to_owned(),
        ..key.clone()
    }
}

/// What differs between two file_settings, whichever way.
struct Differences<'a> {
    arrived: Vec<&'a Setting>,
    departed: Vec<&'a Setting>,
}

impl Differences<'_> {
    /// Whether a lint with a similar name and the same level took this one's place, or gave up its own.
    fn may_rename(&self, change: &Loosened<'_>) -> bool {
        let Setting { key, rank, .. } = change.subject;
        let others = if change.is_removal() {
            &self.arrived
        } else {
            &self.departed
        };
        is_listed(&["rule", "cop", "clippy", "rust"], &key.name)
            && (change.is_removal() || change.is_addition())
            && others.iter().take(256).any(|other| {
                other.key.name == key.name
                    && other.key.scope == key.scope
                    && other.rank == *rank
                    && is_respelling(&key.item, &other.key.item)
            })
    }
}

impl<'a> Comparison<'a> {
    pub(super) fn new(files: &'a ConfigFiles<'a>) -> Self {
        Self {
            files,
            found: Vec::new(),
            candidates: Vec::new(),
            movements: HashMap::new(),
        }
    }

    pub(super) fn add(&mut self, origin: &Origin, old: &ToolSettings, new: &ToolSettings) {
        let stricter = |setting: &&Setting| {
            old.settings
                .get(&setting.key)
                .is_none_or(|before| before.rank < setting.rank)
        };
        let differences = Differences {
            arrived: new.settings.values().filter(stricter).collect(),
            departed: old
                .settings
                .values()
                .filter(|setting| !new.settings.contains_key(&setting.key))
                .collect(),
        };
        self.note_movements(origin, &differences);
        if origin.weight == Weight::Silent {
            return;
        }
        let adopted: BTreeSet<String> = differences
            .arrived
            .iter()
            .filter(|setting| setting.rank > 0.0 && adopts(setting))
            .map(|setting| setting.key.item.to_ascii_lowercase())
            .take(256)
            .collect();
        let renamed: HashSet<&str> = differences
            .departed
            .iter()
            .filter(|setting| self.names_only(Side::Old, origin, setting))
            .map(|setting| setting.key.name.as_str())
            .collect();
        let new_preset = differences
            .arrived
            .iter()
            .any(|setting| setting.key.name == "preset");
        for change in old.loosened_in(new) {
            let subject = change.subject;
            let comes_with_its_plugin = subject
                .part_of
                .as_ref()
                .is_some_and(|plugin| adopted.iter().any(|name| name.contains(plugin.as_str())));
            let follows_a_rename = renamed.contains(subject.key.name.as_str())
                && self.names_only(Side::New, origin, subject);
            // A new block of rules may leave out some of its own files.
            let Key { scope, name, .. } = &subject.key;
            let narrows_a_new_block = name == "ignore"
                && !scope.is_empty()
                && old.settings.keys().all(|key| key.scope != *scope);
            if !(change.is_addition()
                && (comes_with_its_plugin || follows_a_rename || narrows_a_new_block))
            {
                let may_be_inherited = change.is_removal()
                    && (new.inherits && subject.key.name != "preset" || new_preset);
                let is_doubtful = may_be_inherited || differences.may_rename(&change);
                self.candidates
                    .push(self.candidate(origin, &change, is_doubtful));
            }
        }
    }

    fn note_movements(&mut self, origin: &Origin, differences: &Differences<'_>) {
        for (arrived, settings) in [(true, &differences.arrived), (false, &differences.departed)] {
            for setting in settings {
                for folder in [Some(origin.folder.clone().unwrap_or_default()), None] {
                    let rank = self
                        .movements
                        .entry((arrived, folder, spelled_alike(&setting.key)))
                        .or_insert(setting.rank);
                    *rank = if arrived {
                        rank.max(setting.rank)
                    } else {
                        rank.min(setting.rank)
                    };
                }
            }
        }
    }

    fn named_path(origin: &Origin, setting: &Setting) -> Option<String> {
        let pattern = if setting.key.scope.is_empty() {
            &setting.key.item
        } else {
            &setting.key.scope
        };
        patterns::join(
            origin.folder.as_deref().unwrap_or_default(),
            Some(patterns::fixed_start(pattern)).filter(|path| !path.is_empty())?,
        )
    }

    fn names_only(&self, side: Side, origin: &Origin, setting: &Setting) -> bool {
        Self::named_path(origin, setting).is_some_and(|path| self.files.only_on(side, &path))
    }

    fn candidate(&self, origin: &Origin, change: &Loosened<'_>, is_doubtful: bool) -> Candidate {
        let subject = change.subject;
        let is_ours = self
            .files
            .change(&subject.path)
            .is_some_and(|file| file.has_new)
            && origin.folder.is_some()
            || subject.path == origin.path;
        let (path, line) = if is_ours {
            (
                &subject.path,
                if change.is_removal() {
                    origin.line
                } else {
                    Some(subject.line)
                },
            )
        } else {
            (&origin.path, origin.line)
        };
        let weighty = origin.weight == Weight::Blocks
            || origin.weight == Weight::BlocksAdditions && !change.is_removal();
        let blocks = weighty
            && !is_doubtful
            && change
                .before
                .filter(|_| !change.is_addition())
                .unwrap_or(subject)
                .blocks;
        let folders: Vec<Option<String>> = match &origin.folder {
            Some(folder) => std::iter::once(folder.as_str())
                .chain(patterns::ancestors(folder))
                .map(|folder| Some(folder.to_owned()))
                .collect(),
            None => vec![None],
        };
        let rank = if change.is_removal() {
            change.old_rank()
        } else {
            change.new_rank()
        };
        let movable = folders
            .into_iter()
            .filter(|_| change.is_removal() || change.is_addition());
        Candidate {
            loosening: Loosening {
                path: path.clone(),
                line,
                blocks,
                message: format!("{}: {}", origin.tool, change.describe()),
            },
            explanations: movable
                .map(|folder| {
                    (
                        (change.is_removal(), folder, spelled_alike(&subject.key)),
                        rank,
                    )
                })
                .collect(),
            named_path: Self::named_path(origin, subject).filter(|_| change.is_removal()),
            excluded: Self::named_path(origin, subject)
                .filter(|_| {
                    change.is_addition() && is_listed(&["ignore", "exclude"], &subject.key.name)
                })
                .zip(extensions_of(&origin.tool)),
        }
    }

    pub(super) fn finish(mut self) -> Result<Vec<Loosening>> {
        for mut candidate in self.candidates {
            if let Some((path, extensions)) = &candidate.excluded {
                candidate.loosening.blocks &=
                    self.files.holds_files(path, extensions)? != Some(false);
            }
            let moved = candidate.explanations.iter().any(|(movement, rank)| {
                self.movements.get(movement).is_some_and(|found| {
                    if movement.0 {
                        found >= rank
                    } else {
                        found <= rank
                    }
                })
            });
            if !moved
                && !self
                    .files
                    .folder_is_gone(&candidate.named_path.unwrap_or_default())?
            {
                self.found.push(candidate.loosening);
            }
        }
        self.found.sort();
        self.found.dedup();
        Ok(self.found)
    }
}

/// Whether a setting brings in a set of rules, some of which may be switched off from the start.
fn adopts(setting: &Setting) -> bool {
    is_listed(
        &["preset", "plugin", "linter", "clippy", "code"],
        &setting.key.name,
    )
}

/// Excluding a folder that holds none of these takes nothing from the tool.
fn extensions_of(tool: &str) -> Option<&'static [&'static str]> {
    match tool {
        "ESLint" | "oxlint" | "TypeScript" | "Vitest" => Some(&[
            "js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "vue", "svelte", "astro",
        ]),
        "ruff" | "flake8" | "pylint" | "mypy" | "pyright" | "ty" | "pytest" | "bandit" => {
            Some(&["py", "pyi", "ipynb"])
        }
        "golangci-lint" => Some(&["go"]),
        "RuboCop" => Some(&["rb", "rake", "gemspec"]),
        _ => None,
    }
}
