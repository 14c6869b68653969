//! The configuration files of both sides, each read at most once.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;
use std::rc::Rc;

use anyhow::Result;
use tree_sitter::Tree;

use super::comparison::Loosening;
use super::formats::{self, Format};
use super::patterns::listed;
use crate::scan::source::Side;
use crate::syntax::data::Node;
use crate::text::file_name;

/// A larger configuration file counts as one that cannot be read.
const MAX_BYTES: usize = 1 << 20;
/// Folders whose configuration files are samples, and configure nothing.
const SAMPLES: &str =
    "fixtures __fixtures__ fixture testdata test-data test_data node_modules examples templates";

pub(crate) struct Changed<'a> {
    pub(crate) path: &'a str,
    pub(crate) has_old: bool,
    pub(crate) has_new: bool,
}

/// What the comparison needs from the change.
pub(crate) trait Files {
    /// Any file of that side, changed or not.
    fn text(&self, side: Side, path: &str) -> Result<Option<String>>;
    fn parse_script(&self, path: &str, text: &str) -> Result<Tree>;
    fn has_folder(&self, side: Side, folder: &str) -> Result<bool>;
}

#[derive(Clone, PartialEq)]
pub(super) enum Reading {
    Absent,
    Broken(String),
    Read(Rc<Node>),
}

pub(super) struct Project<'a> {
    pub(super) files: &'a dyn Files,
    changed: &'a [Changed<'a>],
    by_path: std::cell::OnceCell<BTreeMap<&'a str, &'a Changed<'a>>>,
    readings: RefCell<BTreeMap<(String, bool), Reading>>,
    gone: RefCell<BTreeMap<String, bool>>,
}

impl<'a> Project<'a> {
    pub(super) fn new(files: &'a dyn Files, changed: &'a [Changed<'a>]) -> Self {
        Self {
            files,
            changed,
            by_path: Default::default(),
            readings: Default::default(),
            gone: Default::default(),
        }
    }

    /// The changed files that may configure something.
    pub(super) fn configs(&self) -> impl Iterator<Item = &'a Changed<'a>> + use<'a> {
        self.changed.iter().filter(|file| {
            may_configure(file.path)
                && !file
                    .path
                    .split('/')
                    .any(|folder| listed(SAMPLES, folder) || folder.starts_with("template-"))
        })
    }

    pub(super) fn change(&self, path: &str) -> Option<&'a Changed<'a>> {
        self.index().get(path).copied()
    }

    fn index(&self) -> &BTreeMap<&'a str, &'a Changed<'a>> {
        self.by_path
            .get_or_init(|| self.changed.iter().map(|file| (file.path, file)).collect())
    }

    /// Whether the first changed file at or below a path exists on this side alone.
    pub(super) fn only_on(&self, side: Side, path: &str) -> bool {
        let inside = format!("{path}/");
        let below = self
            .index()
            .range::<str, _>((Bound::Included(inside.as_str()), Bound::Unbounded))
            .next();
        let first = self.change(path).or(below
            .map(|(_, file)| *file)
            .filter(|file| file.path.starts_with(&inside)));
        first.is_some_and(|file| {
            (file.has_old, file.has_new) == (side == Side::Old, side == Side::New)
        })
    }

    /// Whether the change removes a file, or everything in a folder.
    pub(super) fn folder_is_gone(&self, folder: &str) -> Result<bool> {
        if folder.is_empty() || !self.only_on(Side::Old, folder) {
            return Ok(false);
        }
        if let Some(known) = self.gone.borrow().get(folder) {
            return Ok(*known);
        }
        let gone = !self.files.has_folder(Side::New, folder)?;
        self.gone.borrow_mut().insert(folder.to_owned(), gone);
        Ok(gone)
    }

    pub(super) fn read(&self, side: Side, path: &str) -> Result<Reading> {
        let key = (
            path.to_owned(),
            side == Side::New && self.change(path).is_some(),
        );
        if let Some(known) = self.readings.borrow().get(&key) {
            return Ok(known.clone());
        }
        let reading = match self.files.text(side, path)? {
            None => Reading::Absent,
            Some(text) => self.parse(path, &text).map_or_else(
                |error| Reading::Broken(format!("{error:#}")),
                |node| Reading::Read(Rc::new(node)),
            ),
        };
        self.readings.borrow_mut().insert(key, reading.clone());
        Ok(reading)
    }

    fn parse(&self, path: &str, text: &str) -> Result<Node> {
        anyhow::ensure!(
            text.len() <= MAX_BYTES,
            "it is larger than {} MiB",
            MAX_BYTES >> 20
        );
        let name = file_name(path);
        match Format::of(name, text) {
            Format::Script => formats::read_script(&self.files.parse_script(path, text)?, text),
            // NEON is YAML as far as settings go, but it indents with tabs.
            Format::Yaml if name.contains(".neon") => {
                Format::Yaml.read(&text.replace('\t', "    ").replace('%', ""))
            }
            format => format.read(text),
        }
    }

    /// Lists the changed files that could not be read. One that could be read before the change is a finding.
    pub(super) fn unreadable(&self, found: &mut Vec<Loosening>) -> Result<Vec<(String, String)>> {
        let readings = self.readings.borrow().clone();
        let mut unread = BTreeSet::new();
        for ((path, is_new), reading) in readings {
            let (Reading::Broken(reason), Some(_)) = (reading, self.change(&path)) else {
                continue;
            };
            if is_new && matches!(self.read(Side::Old, &path)?, Reading::Read(_)) {
                found.push(Loosening {
                    path,
                    line: None,
                    blocks: true,
                    message: format!("this configuration can no longer be read: {reason}"),
                });
            } else {
                let side = if is_new { "" } else { " in the base" };
                unread.insert((
                    path,
                    format!(
                        "its settings were not compared, because it cannot be read{side}: {reason}"
                    ),
                ));
            }
        }
        Ok(unread.into_iter().collect())
    }
}

/// Rules out ordinary source files before any table is searched.
fn may_configure(path: &str) -> bool {
    let name = file_name(path);
    let Some((stem, extension)) = name.rsplit_once('.').filter(|_| !name.starts_with('.')) else {
        return true;
    };
    stem.ends_with(".config")
        || listed(
            "json jsonc toml yml yaml ini cfg xml dist neon csproj props",
            extension,
        )
}
