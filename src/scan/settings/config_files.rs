//! The configuration files of both sides, each read at most once.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::ops::Bound;
use std::rc::Rc;

use anyhow::{Result, ensure};

use super::loosening::Loosening;
use crate::scan::source::{ChangeView, ChangedFile, Side};
use crate::syntax::data::{Format, Node};
use crate::syntax::words::is_listed;
use crate::text::{decode_unchecked, extension, file_name};

/// A larger configuration file counts as one that cannot be read.
const MAX_BYTES: usize = 1 << 20;
/// Folders whose configuration files are samples, and configure nothing.
#[rustfmt::skip]
const SAMPLES: &[&str] = &[
    "fixtures", "__fixtures__", "fixture", "testdata", "test-data", "test_data", "node_modules", "examples", "templates",
];
#[rustfmt::skip]
const EXTENSIONS: &[&str] = &[
    "json", "jsonc", "toml", "yml", "yaml", "ini", "cfg", "xml", "dist", "neon", "csproj", "props",
];

#[derive(Clone, PartialEq)]
pub(super) enum Content {
    Absent,
    /// It cannot be read, for this reason.
    Broken(String),
    Read(Rc<Node>),
}

impl Content {
    pub(super) fn is_broken(&self) -> bool {
        matches!(self, Self::Broken(_))
    }
}

pub(super) struct ConfigFiles<'a> {
    pub(super) view: &'a ChangeView<'a>,
    by_path: OnceCell<BTreeMap<&'a str, &'a ChangedFile<'a>>>,
    /// By path, and whether it is the new side of a changed file.
    contents: RefCell<BTreeMap<(String, bool), Content>>,
    gone_folders: RefCell<BTreeMap<String, bool>>,
}

impl<'a> ConfigFiles<'a> {
    pub(super) fn new(view: &'a ChangeView<'a>) -> Self {
        Self {
            view,
            by_path: Default::default(),
            contents: Default::default(),
            gone_folders: Default::default(),
        }
    }

    /// The changed files that may configure something.
    pub(super) fn changed(&self) -> impl Iterator<Item = &'a ChangedFile<'a>> + use<'a> {
        let files = self.view.files().iter();
        files.filter(|file| !file.excluded && may_configure(&file.path) && !is_sample(&file.path))
    }

    /// The changed file at a path, unless the policy excludes it.
    pub(super) fn change(&self, path: &str) -> Option<&'a ChangedFile<'a>> {
        self.index()
            .get(path)
            .copied()
            .filter(|file| !file.excluded)
    }

    fn index(&self) -> &BTreeMap<&'a str, &'a ChangedFile<'a>> {
        let files = self.view.files().iter();
        self.by_path
            .get_or_init(|| files.map(|file| (file.path.as_str(), file)).collect())
    }

    /// Whether the first changed file at or below a path exists on this side alone.
    pub(super) fn only_on(&self, side: Side, path: &str) -> bool {
        let inside = format!("{path}/");
        let mut later = self
            .index()
            .range::<str, _>((Bound::Included(inside.as_str()), Bound::Unbounded));
        let below = later
            .next()
            .map(|(_, file)| *file)
            .filter(|file| file.path.starts_with(&inside));
        self.change(path).or(below).is_some_and(|file| {
            (file.has_old, file.has_new) == (side == Side::Old, side == Side::New)
        })
    }

    pub(super) fn has_folder(&self, side: Side, folder: &str) -> Result<bool> {
        self.view.source.has_folder(side, folder)
    }

    /// Whether the target has a file with one of these extensions at or below a path. `None` if it has no file there.
    pub(super) fn holds_files(&self, path: &str, extensions: &[&str]) -> Result<Option<bool>> {
        let files = self
            .view
            .source
            .files_below(path)?
            .filter(|files| !files.is_empty());
        Ok(files.map(|files| {
            files
                .iter()
                .any(|file| is_listed(extensions, &extension(&file.to_str_lossy())))
        }))
    }

    /// Whether the change removes a file, or everything in a folder.
    pub(super) fn folder_is_gone(&self, folder: &str) -> Result<bool> {
        if folder.is_empty() || !self.only_on(Side::Old, folder) {
            return Ok(false);
        }
        if let Some(known) = self.gone_folders.borrow().get(folder) {
            return Ok(*known);
        }
        let gone = !self.has_folder(Side::New, folder)?;
        self.gone_folders
            .borrow_mut()
            .insert(folder.to_owned(), gone);
        Ok(gone)
    }

    /// Any file of that side, changed or not.
    pub(super) fn text(&self, side: Side, path: &str) -> Result<Option<String>> {
        let document = match (self.index().get(path), side) {
            (Some(file), Side::Old) => file.before()?,
            (Some(file), Side::New) => file.after()?,
            (None, _) => {
                let bytes = self.view.source.read_base(path)?;
                return Ok(bytes.map(|bytes| decode_unchecked(&bytes).into_owned()));
            }
        };
        Ok(document.map(|document| document.text.clone()))
    }

    pub(super) fn read(&self, side: Side, path: &str) -> Result<Content> {
        let key = self.key(side, path);
        if let Some(known) = self.contents.borrow().get(&key) {
            return Ok(known.clone());
        }
        let content = match self.text(side, path)?.map(|text| parse(path, &text)) {
            None => Content::Absent,
            Some(Ok(node)) => Content::Read(Rc::new(node)),
            Some(Err(error)) => Content::Broken(format!("{error:#}")),
        };
        self.contents.borrow_mut().insert(key, content.clone());
        Ok(content)
    }

    /// For a file that parses, but holds something that cannot be read.
    pub(super) fn mark_broken(&self, side: Side, path: &str, error: &anyhow::Error) {
        let content = Content::Broken(format!("{error:#}"));
        self.contents
            .borrow_mut()
            .insert(self.key(side, path), content);
    }

    fn key(&self, side: Side, path: &str) -> (String, bool) {
        (
            path.to_owned(),
            side == Side::New && self.change(path).is_some(),
        )
    }

    /// A file that the change breaks is a finding. Any other broken one is listed as not compared.
    pub(super) fn report_broken(&self) -> Result<Vec<Loosening>> {
        let mut found = Vec::new();
        let contents = self.contents.borrow().clone();
        for ((path, is_new), content) in contents {
            let (Content::Broken(reason), Some(file)) = (content, self.change(&path)) else {
                continue;
            };
            if is_new && matches!(self.read(Side::Old, &path)?, Content::Read(_)) {
                found.push(Loosening {
                    path,
                    line: None,
                    blocks: true,
                    message: format!("this configuration can no longer be read: {reason}"),
                });
            } else {
                let side = if is_new { "" } else { " in the base" };
                let note = format!(
                    "its settings were not compared, because it cannot be read{side}: {reason}"
                );
                self.view.skip(file, note);
            }
        }
        Ok(found)
    }
}

fn parse(path: &str, text: &str) -> Result<Node> {
    ensure!(
        text.len() <= MAX_BYTES,
        "it is larger than {} MiB",
        MAX_BYTES >> 20
    );
    Format::of(file_name(path), text).read(text)
}

pub(super) fn is_sample(path: &str) -> bool {
    let mut folders = path.split('/');
    folders.any(|folder| is_listed(SAMPLES, folder) || folder.starts_with("template-"))
}

/// Rules out ordinary source files before any table is searched.
fn may_configure(path: &str) -> bool {
    let name = file_name(path);
    match name.rsplit_once('.') {
        Some((stem, extension)) if !name.starts_with('.') => {
            stem.ends_with(".config") || is_listed(EXTENSIONS, extension)
        }
        _ => true,
    }
}
