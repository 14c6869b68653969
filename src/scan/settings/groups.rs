//! Gathers the files that configure one tool in one folder, so that a setting may move among them.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::comparison::{Comparison, Origin, Weight};
use super::config_files::{ConfigFiles, Content};
use super::patterns;
use super::rows;
use super::setting::{Setting, ToolSettings};
use super::tools::{Lookup, TOOLS, Tool};
use crate::scan::source::Side;
use crate::syntax::data::{Node, Value};

/// The most files followed through `extends`.
const MAX_INHERITED: usize = 8;
/// Where a project shows which tools it runs.
#[rustfmt::skip]
const MANIFESTS: &[&str] = &[
    "package.json", "pyproject.toml", ".pre-commit-config.yaml", "Makefile", "requirements-dev.txt", "tox.ini",
    "Gemfile", "composer.json", ".github/workflows/ci.yml", ".github/workflows/lint.yml", ".gitlab-ci.yml",
];

struct Group<'a> {
    tool: &'static Tool,
    folder: &'a str,
    /// The changed file that findings name when the setting's own file will not do.
    changed: &'a str,
    /// Whether that file stands alone, as each `tsconfig.*.json` does.
    alone: bool,
}

pub(super) fn compare(files: &ConfigFiles<'_>, comparison: &mut Comparison<'_>) -> Result<()> {
    let (mut deleted, mut added, mut kept) = (Vec::new(), Vec::new(), Vec::new());
    for group in changed_groups(files)? {
        match (
            group.settings(files, Side::Old, group.folder)?,
            group.settings(files, Side::New, group.folder)?,
        ) {
            (Some(old), Some(new)) => kept.push((group, old, new)),
            (Some(old), None) => deleted.push((group, old)),
            (None, Some(new)) => added.push((group, new)),
            (None, None) => {}
        }
    }
    let adopted: BTreeSet<_> = added
        .iter()
        .map(|(group, _)| (group.tool.family, group.tool.name))
        .collect();
    let edited: BTreeSet<_> = kept
        .iter()
        .map(|(group, ..)| (group.tool.family, group.tool.name))
        .collect();
    let has_rival = |tools: &BTreeSet<(&str, &str)>, tool: &Tool| {
        tools
            .iter()
            .any(|(family, name)| *family == tool.family && *name != tool.name)
    };
    for tool in TOOLS {
        if let (Some(from), Some(to)) = (only_one(&deleted, tool), only_one(&added, tool)) {
            let ((_, old), (group, new)) = (deleted.swap_remove(from), added.swap_remove(to));
            kept.push((group, old, new));
        }
    }
    for (group, old, new) in kept {
        let weight = if has_rival(&adopted, group.tool) {
            Weight::Warns
        } else {
            Weight::Blocks
        };
        comparison.add(&group.origin(weight), &old, &new);
    }
    for (group, old) in deleted {
        let traded = has_rival(&adopted, group.tool) || has_rival(&edited, group.tool);
        group.compare_deleted(files, &old, traded, comparison)?;
    }
    for (group, new) in added {
        group.compare_added(files, &new, comparison)?;
    }
    Ok(())
}

/// A tool's only deleted and only added configuration are taken for one that moved.
fn only_one(groups: &[(Group<'_>, ToolSettings)], tool: &Tool) -> Option<usize> {
    let mut found = groups
        .iter()
        .enumerate()
        .filter(|(_, (group, _))| group.tool.name == tool.name);
    found
        .next()
        .filter(|_| found.next().is_none())
        .map(|(at, _)| at)
}

fn changed_groups<'a>(files: &ConfigFiles<'a>) -> Result<Vec<Group<'a>>> {
    let (mut groups, mut broken) = (BTreeMap::new(), BTreeSet::new());
    for file in files.changed() {
        for (tool, (name, section)) in TOOLS
            .iter()
            .flat_map(|tool| tool.sources().map(move |source| (*tool, source)))
        {
            let Some(folder) = patterns::folder_of(&file.path, name) else {
                continue;
            };
            let alone = name.contains('*');
            let key = (tool.name, if alone { file.path.as_str() } else { folder });
            let (old, new) = (
                files.read(Side::Old, &file.path)?,
                files.read(Side::New, &file.path)?,
            );
            if old.is_broken() || new.is_broken() {
                broken.insert(key);
            }
            let (old, new) = (section_of(&old, section), section_of(&new, section));
            if old != new {
                let group = groups.entry(key).or_insert(Group {
                    tool,
                    folder,
                    changed: &file.path,
                    alone,
                });
                if new.is_some() {
                    group.changed = &file.path;
                }
            }
        }
    }
    Ok(groups
        .into_iter()
        .filter(|(key, _)| !broken.contains(key))
        .map(|(_, group)| group)
        .collect())
}

/// A dotted path; or with `*`, a map of the INI sections that match.
fn section_of(content: &Content, section: &str) -> Option<Node> {
    let Content::Read(document) = content else {
        return None;
    };
    if section.contains('*') {
        let matching: Vec<_> = document
            .entries()
            .iter()
            .filter(|(name, _)| patterns::matches_name(section, name))
            .cloned()
            .collect();
        return matching
            .first()
            .map(|(_, first)| first.line)
            .map(|line| Node::new(line, Value::Map(matching)));
    }
    document.select(section).first().map(|node| (*node).clone())
}

impl Group<'_> {
    fn origin(&self, weight: Weight) -> Origin {
        Origin {
            tool: self.tool.name.to_owned(),
            folder: Some(self.folder.to_owned()),
            path: self.changed.to_owned(),
            line: None,
            weight,
        }
    }

    /// The files that hold this tool's settings in a folder, each with its section.
    fn sections(
        &self,
        files: &ConfigFiles<'_>,
        side: Side,
        folder: &str,
    ) -> Result<Vec<(String, Node)>> {
        let mut found = Vec::new();
        if self.alone {
            found.extend(
                section_of(&files.read(side, self.changed)?, "")
                    .map(|node| (self.changed.to_owned(), node)),
            );
            return Ok(found);
        }
        for (name, section) in self.tool.sources() {
            let path = patterns::join(folder, name).unwrap_or_default();
            found.extend(section_of(&files.read(side, &path)?, section).map(|node| (path, node)));
            if self.tool.lookup == Lookup::First && !found.is_empty() {
                break;
            }
        }
        Ok(found)
    }

    /// The settings that a folder's own files give, with all that they build on.
    fn settings(
        &self,
        files: &ConfigFiles<'_>,
        side: Side,
        folder: &str,
    ) -> Result<Option<ToolSettings>> {
        let own = self.sections(files, side, folder)?;
        if own.is_empty() {
            return Ok(None);
        }
        let mut settings = ToolSettings::default();
        let mut layers: Vec<_> = own.into_iter().rev().collect();
        self.follow_extends(files, side, &mut layers, &mut settings)?;
        layers.extend(self.layers_above(files, side, folder)?);
        for (path, section) in layers.into_iter().rev() {
            settings.path = path;
            self.read(&section, &mut settings);
        }
        Ok(Some(settings))
    }

    /// What the tool reads unasked from the folders above, nearest first.
    fn layers_above(
        &self,
        files: &ConfigFiles<'_>,
        side: Side,
        folder: &str,
    ) -> Result<Vec<(String, Node)>> {
        let mut layers = Vec::new();
        for above in std::iter::once(folder).chain(patterns::ancestors(folder)) {
            match self.tool.lookup {
                Lookup::Cascading if above != folder => {
                    layers.extend(self.sections(files, side, above)?.into_iter().rev())
                }
                Lookup::Over(name) if layers.is_empty() && !self.changed.ends_with(name) => {
                    let path = patterns::join(above, name).unwrap_or_default();
                    layers
                        .extend(section_of(&files.read(side, &path)?, "").map(|node| (path, node)));
                }
                _ => {}
            }
        }
        Ok(layers)
    }

    /// Appends what the layers extend, nearest first.
    fn follow_extends(
        &self,
        files: &ConfigFiles<'_>,
        side: Side,
        layers: &mut Vec<(String, Node)>,
        settings: &mut ToolSettings,
    ) -> Result<()> {
        let Some(key) = self.tool.extends else {
            return Ok(());
        };
        for at in 0..MAX_INHERITED {
            let Some((path, layer)) = layers.get(at).cloned() else {
                break;
            };
            for name in layer.texts(key).into_iter().rev().take(MAX_INHERITED) {
                match self.extended(files, side, &path, name)? {
                    Some(parent) => layers.push(parent),
                    None => {
                        settings.inherits = true;
                        settings.path.clone_from(&path);
                        settings.put(
                            Setting::required("preset", name, layer.line)
                                .shown(format!("{key}: {name}")),
                        );
                    }
                }
            }
        }
        Ok(())
    }

    fn extended(
        &self,
        files: &ConfigFiles<'_>,
        side: Side,
        from: &str,
        name: &str,
    ) -> Result<Option<(String, Node)>> {
        let Some(path) = patterns::join(patterns::parent(from), name) else {
            return Ok(None);
        };
        let path = if path.ends_with(".json") || path.ends_with(".toml") {
            path
        } else {
            path + ".json"
        };
        let source = self
            .tool
            .sources()
            .find(|(file, _)| patterns::folder_of(&path, file).is_some());
        let section = section_of(
            &files.read(side, &path)?,
            source.map_or("", |(_, section)| section),
        );
        Ok(section.map(|section| (path, section)))
    }

    fn read(&self, section: &Node, settings: &mut ToolSettings) {
        rows::read(self.tool.rows, section, settings);
        if let Some(reader) = self.tool.reader {
            reader(section, settings);
        }
    }

    /// What applies to the folder while it has no configuration of its own, if something above does.
    fn inherited(&self, files: &ConfigFiles<'_>, side: Side) -> Result<Option<ToolSettings>> {
        for above in patterns::ancestors(self.folder)
            .filter(|_| !self.alone && self.tool.lookup != Lookup::Merged)
        {
            if let Some(settings) = self.settings(files, side, above)? {
                return Ok(Some(settings));
            }
        }
        Ok(None)
    }

    fn defaults(&self) -> ToolSettings {
        let mut settings = ToolSettings::default();
        self.read(&Node::new(1, Value::Map(Vec::new())), &mut settings);
        settings
    }

    fn compare_deleted(
        &self,
        files: &ConfigFiles<'_>,
        old: &ToolSettings,
        traded: bool,
        comparison: &mut Comparison<'_>,
    ) -> Result<()> {
        let is_variant = self.alone && !self.changed.ends_with("sconfig.json");
        let weight = match () {
            () if traded || files.folder_is_gone(self.folder)? => Weight::Silent,
            () if is_variant => Weight::Warns,
            () => Weight::Blocks,
        };
        comparison.add(
            &self.origin(weight),
            old,
            &self
                .inherited(files, Side::New)?
                .unwrap_or_else(|| self.defaults()),
        );
        Ok(())
    }

    /// A first configuration loosens nothing, unless its files were already checked by another or by the defaults.
    fn compare_added(
        &self,
        files: &ConfigFiles<'_>,
        new: &ToolSettings,
        comparison: &mut Comparison<'_>,
    ) -> Result<()> {
        let inherited = self.inherited(files, Side::Old)?;
        let has_parent = inherited.is_some();
        let old = inherited.unwrap_or_else(|| self.defaults());
        let weight = match () {
            () if self.alone || old.loosened_in(new).is_empty() => Weight::Silent,
            () if !files.has_folder(Side::Old, self.folder)? => Weight::Silent,
            () if has_parent => Weight::BlocksAdditions,
            () if new.loosened_in(&old).is_empty() && self.was_in_use(files)? => Weight::Blocks,
            () => Weight::Silent,
        };
        comparison.add(&self.origin(weight), &old, new);
        Ok(())
    }

    fn was_in_use(&self, files: &ConfigFiles<'_>) -> Result<bool> {
        let is_new_package = !files.change(self.changed).is_some_and(|file| file.has_old)
            && self.tool.sources().any(|(name, section)| {
                !section.is_empty()
                    && matches!(name, "Cargo.toml" | "pyproject.toml" | "package.json")
                    && self.changed.ends_with(name)
            });
        if is_new_package || self.tool.signs.is_empty() || self.changed.ends_with("ignore") {
            return Ok(!is_new_package);
        }
        for manifest in MANIFESTS {
            if let Some(text) = files.text(Side::Old, manifest)?
                && self.tool.signs.iter().any(|sign| text.contains(sign))
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
