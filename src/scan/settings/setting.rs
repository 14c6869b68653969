//! What a configuration demands, as ranked settings that compare across files, formats and spellings.

use std::collections::BTreeMap;

use super::patterns;

/// `scope` is the files or module that a setting is limited to, and `item` one entry of a list; either may be empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Key {
    pub(super) scope: String,
    pub(super) name: String,
    pub(super) item: String,
}

#[derive(Clone, Debug)]
pub(super) struct Setting {
    pub(super) key: Key,
    /// Higher is stricter.
    pub(super) rank: f64,
    /// The rank assumed in a base, and in a target, that says nothing. NaN is unknown, and compares as no change.
    pub(super) absent: (f64, f64),
    /// Broader settings that decide this one when it is absent, nearest first, as name and item.
    pub(super) broader: Vec<(String, String)>,
    /// A plugin or linter without which the setting is idle, so that it may arrive together with it.
    pub(super) part_of: Option<String>,
    /// Whether loosening it blocks; otherwise it warns.
    pub(super) blocks: bool,
    pub(super) shown: String,
    pub(super) path: String,
    pub(super) line: usize,
}

impl Setting {
    pub(super) fn new(name: &str, item: &str, rank: f64, line: usize) -> Self {
        Self {
            key: Key {
                scope: String::new(),
                name: name.to_owned(),
                item: item.to_owned(),
            },
            rank,
            absent: (0.0, 0.0),
            broader: Vec::new(),
            part_of: None,
            blocks: true,
            shown: if item.is_empty() {
                name.to_owned()
            } else {
                format!("{name}: {item}")
            },
            path: String::new(),
            line,
        }
    }

    /// An entry whose presence is strict, such as a preset.
    pub(super) fn required(name: &str, item: &str, line: usize) -> Self {
        Self::new(name, item, 1.0, line)
    }

    /// An entry whose presence is lax, such as an ignored code.
    pub(super) fn exempt(name: &str, item: &str, line: usize) -> Self {
        Self::new(name, item, 0.0, line).by_default(1.0)
    }

    /// A list of all that is run or checked. Starting one is looser, and so is taking an item from it.
    pub(super) fn only<'a>(
        name: &str,
        items: impl Iterator<Item = &'a str>,
        line: usize,
    ) -> Vec<Self> {
        let items = items.map(|item| {
            Self::required(name, item, line)
                .by_default(1.0)
                .under(name, "")
        });
        items.chain([Self::exempt(name, "", line)]).collect()
    }

    pub(super) fn by_default(self, rank: f64) -> Self {
        self.assuming(rank, rank)
    }

    pub(super) fn assuming(self, in_base: f64, in_target: f64) -> Self {
        Self {
            absent: (in_base, in_target),
            ..self
        }
    }

    pub(super) fn under(mut self, name: &str, item: &str) -> Self {
        self.broader.push((name.to_owned(), item.to_owned()));
        self
    }

    /// Lets shorter or wider items of the same list decide this one.
    pub(super) fn under_items(mut self, items: impl IntoIterator<Item = String>) -> Self {
        self.broader
            .extend(items.into_iter().map(|item| (self.key.name.clone(), item)));
        self
    }

    pub(super) fn part_of(self, part_of: Option<&str>) -> Self {
        Self {
            part_of: part_of.map(str::to_ascii_lowercase),
            ..self
        }
    }

    pub(super) fn blocking(self, blocks: bool) -> Self {
        Self {
            blocks: self.blocks && blocks,
            ..self
        }
    }

    pub(super) fn shown(self, shown: String) -> Self {
        Self { shown, ..self }
    }
}

/// One side's settings for one tool in one folder. A later setting replaces an earlier one with the same key.
#[derive(Default)]
pub(super) struct ToolSettings {
    pub(super) settings: BTreeMap<Key, Setting>,
    /// The file being read.
    pub(super) path: String,
    /// The configuration builds on one that was not read, so a default says little.
    pub(super) inherits: bool,
    scope: String,
}

impl ToolSettings {
    pub(super) fn put(&mut self, mut setting: Setting) {
        setting.key.scope.clone_from(&self.scope);
        setting.path.clone_from(&self.path);
        self.settings.insert(setting.key.clone(), setting);
    }

    pub(super) fn scoped(&mut self, scope: &str, read: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.scope, patterns::normalize(scope));
        read(self);
        self.scope = outer;
    }

    /// The setting that decides `like` on this side: itself or a broader one, in its own scope or a wider one.
    pub(super) fn deciding(&self, like: &Setting) -> Option<&Setting> {
        let Key { scope, name, item } = &like.key;
        let scopes = std::iter::once(scope.clone()).chain(patterns::wider(scope));
        scopes.into_iter().find_map(|scope| {
            let mut names = std::iter::once((name, item))
                .chain(like.broader.iter().map(|(name, item)| (name, item)));
            names.find_map(|(name, item)| {
                self.settings.get(&Key {
                    scope: scope.clone(),
                    name: name.clone(),
                    item: item.clone(),
                })
            })
        })
    }

    /// Settings that are looser in `new` than here.
    pub(super) fn loosened_in<'a>(&'a self, new: &'a ToolSettings) -> Vec<Loosened<'a>> {
        let dropped = self
            .settings
            .iter()
            .filter(|(key, _)| !new.settings.contains_key(key));
        let candidates = new.settings.iter().chain(dropped).map(|(_, subject)| {
            let (before, after) = (self.deciding(subject), new.deciding(subject));
            Loosened {
                subject,
                before,
                after,
            }
        });
        candidates
            .filter(|change| change.new_rank() < change.old_rank())
            .collect()
    }
}

pub(super) struct Loosened<'a> {
    /// The setting as the target has it, or else as the base had it.
    pub(super) subject: &'a Setting,
    pub(super) before: Option<&'a Setting>,
    pub(super) after: Option<&'a Setting>,
}

impl Loosened<'_> {
    pub(super) fn old_rank(&self) -> f64 {
        self.before
            .map_or(self.subject.absent.0, |setting| setting.rank)
    }

    pub(super) fn new_rank(&self) -> f64 {
        self.after
            .map_or(self.subject.absent.1, |setting| setting.rank)
    }

    pub(super) fn is_removal(&self) -> bool {
        self.after.is_none_or(|after| after.key != self.subject.key)
    }

    pub(super) fn is_addition(&self) -> bool {
        self.before
            .is_none_or(|before| before.key != self.subject.key)
    }

    pub(super) fn describe(&self) -> String {
        let Setting { shown, key, .. } = self.subject;
        let scope = if key.scope.is_empty() {
            String::new()
        } else {
            format!(" for `{}`", key.scope)
        };
        match self.before {
            _ if self.is_removal() => format!("`{shown}`{scope} was removed"),
            Some(before) if !self.is_addition() => {
                format!("`{}` became `{shown}`{scope}", before.shown)
            }
            _ => format!("`{shown}`{scope} was added"),
        }
    }
}
