//! One file of a change, and the reading of its two sides within the policy's limits.

use std::borrow::Cow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result};

use super::document::{Document, ReadOptions};
use super::files::{File, Side, Source};
use super::notes::Notes;
use crate::git::RepoPath;
use crate::policy::Policy;
use crate::policy::scan::scan_rule_ids;
use crate::project::is_test_path;
use crate::report::Skipped;
use crate::syntax::language;
use crate::syntax::parse::{check_lines, over_limit};
use crate::text::{decode_unchecked, extension, refuse_unmarked_utf16};

const GIT_CRYPT_HEADER: &[u8] = b"\0GITCRYPT\0";
/// A change of up to this many files keeps its small documents, so that rules share their trees.
const KEPT_FILES: usize = 64;
const KEPT_BYTES: usize = 128 << 10;
/// Most of a notebook is its outputs, which are not parsed, so it may be this many times `limits.file_bytes`.
const NOTEBOOK_ALLOWANCE: u64 = 16;

/// What all files of a change have in common.
pub(super) struct Shared<'a> {
    pub(super) files: &'a [File],
    pub(super) source: &'a dyn Source,
    pub(super) policy: &'a Policy,
    pub(super) options: Arc<ReadOptions>,
}

pub(crate) struct ChangedFile<'a> {
    pub(crate) index: usize,
    /// With `/` between its parts; bytes that are not UTF-8 are replaced.
    pub(crate) path: String,
    pub(crate) repo_path: &'a RepoPath,
    pub(crate) has_old: bool,
    pub(crate) has_new: bool,
    /// Whether the policy's `exclude` names it. The engine drops findings there.
    pub(crate) excluded: bool,
    pub(crate) notes: Arc<Notes>,
    shared: Arc<Shared<'a>>,
    /// The old and the new document, once read.
    kept: [OnceLock<Arc<Document>>; 2],
    compared: AtomicBool,
}

pub(super) enum Opened {
    Absent,
    Encrypted,
    Read(Arc<Document>),
    /// It is past a size limit, or in no known encoding.
    Refused(anyhow::Error),
}

impl<'a> ChangedFile<'a> {
    pub(super) fn new(
        index: usize,
        file: &'a File,
        shared: &Arc<Shared<'a>>,
        notes: &Arc<Notes>,
    ) -> Self {
        Self {
            index,
            path: file.path.to_str_lossy().into_owned(),
            repo_path: &file.path,
            has_old: file.has_old,
            has_new: file.has_new,
            excluded: shared.policy.exclude.matches(&file.path),
            notes: Arc::clone(notes),
            shared: Arc::clone(shared),
            kept: Default::default(),
            compared: AtomicBool::new(false),
        }
    }

    /// The file before the change. An error names the file and the way out.
    pub(crate) fn before(&self) -> Result<Option<Arc<Document>>> {
        self.document(Side::Old)
    }

    /// The file after the change.
    pub(crate) fn after(&self) -> Result<Option<Arc<Document>>> {
        self.compared.store(true, Ordering::Relaxed);
        self.document(Side::New)
    }

    /// Whether a rule that compares whole changes asked for it.
    pub(crate) fn was_compared(&self) -> bool {
        self.compared.load(Ordering::Relaxed)
    }

    pub(crate) fn size(&self, side: Side) -> Result<u64> {
        self.shared
            .source
            .size(self.index, side)
            .with_context(|| format!("cannot read {}", self.repo_path))
    }

    pub(crate) fn bytes(&self, side: Side) -> Result<Vec<u8>> {
        self.shared
            .source
            .read(self.index, side)
            .with_context(|| format!("cannot read {}", self.repo_path))
    }

    pub(crate) fn document(&self, side: Side) -> Result<Option<Arc<Document>>> {
        self.accept(side, self.open(side)?)
    }

    /// An old side that cannot be read counts as absent, so that the file can be deleted, shrunk or saved anew. All that
    /// the new side holds is then new. A new side that cannot be read is an error, unless the file only moved.
    pub(super) fn accept(&self, side: Side, opened: Opened) -> Result<Option<Arc<Document>>> {
        let error = match opened {
            Opened::Absent => return Ok(None),
            Opened::Read(document) => return Ok(Some(document)),
            Opened::Encrypted => {
                let reason = "git-crypt has encrypted it";
                self.notes.skip(Skipped::new(self.repo_path, reason));
                return Ok(None);
            }
            Opened::Refused(error) => error,
        };
        let what = match side {
            Side::Old => "the old version was not compared",
            Side::New if self.is_renamed_unchanged()? => "renamed without a change, and not read",
            Side::New => return Err(error),
        };
        let reason = format!("{what}: {}", error.root_cause());
        self.notes.skip(Skipped::new(self.repo_path, reason));
        Ok(None)
    }

    pub(super) fn open(&self, side: Side) -> Result<Opened> {
        let (exists, slot) = match side {
            Side::Old => (self.has_old, &self.kept[0]),
            Side::New => (self.has_new, &self.kept[1]),
        };
        if !exists {
            return Ok(Opened::Absent);
        }
        if let Some(kept) = slot.get() {
            return Ok(Opened::Read(Arc::clone(kept)));
        }
        let limits = &self.shared.policy.limits;
        let allowance = if extension(&self.path) == "ipynb" {
            NOTEBOOK_ALLOWANCE
        } else {
            1
        };
        let size = self.size(side)?;
        if size > limits.file_bytes.saturating_mul(allowance) {
            let what = format!("has {size} bytes");
            let error = over_limit(&self.path, &what, "file_bytes", limits.file_bytes);
            return Ok(Opened::Refused(error));
        }
        let bytes = self.bytes(side)?;
        if bytes.starts_with(GIT_CRYPT_HEADER) {
            return Ok(Opened::Encrypted);
        }
        let text = source_text(&self.path, &bytes);
        if let Err(error) = refuse_unmarked_utf16(&text) {
            let error = error.context(format!("{} was not scanned", self.path));
            return Ok(Opened::Refused(error));
        }
        let document = Document::new(&self.path, &text, Arc::clone(&self.shared.options));
        if document.language().is_some()
            && let Err(error) = check_lines(&self.path, &text, limits)
            && self.is_rid_of_long_line(side)?
        {
            return Ok(Opened::Refused(error));
        }
        let document = Arc::new(document);
        if self.shared.files.len() <= KEPT_FILES && document.text.len() <= KEPT_BYTES {
            return Ok(Opened::Read(Arc::clone(slot.get_or_init(|| document))));
        }
        Ok(Opened::Read(document))
    }

    /// Whether the change only removes or moves a side's overlong line. If not, the line is an error once it must be parsed.
    fn is_rid_of_long_line(&self, side: Side) -> Result<bool> {
        if side == Side::New {
            return self.is_renamed_unchanged();
        }
        let limits = &self.shared.policy.limits;
        Ok(match self.open(Side::New)? {
            Opened::Read(new) => check_lines(&self.path, &new.text, limits).is_ok(),
            Opened::Absent | Opened::Encrypted | Opened::Refused(_) => true,
        })
    }

    /// Whether the change deletes a file with the same bytes, to which the same rules applied.
    fn is_renamed_unchanged(&self) -> Result<bool> {
        if self.has_old {
            return Ok(false);
        }
        let Shared { files, source, .. } = *self.shared;
        let size = self.size(Side::New)?;
        for (index, other) in files.iter().enumerate() {
            if other.has_old
                && !other.has_new
                && self.is_judged_like(&other.path)
                && source.size(index, Side::Old)? == size
                && source.read(index, Side::Old)? == self.bytes(Side::New)?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn is_judged_like(&self, other: &RepoPath) -> bool {
        let Policy { exclude, rules, .. } = self.shared.policy;
        let path = other.to_str_lossy();
        !exclude.matches(other)
            && extension(&path) == extension(&self.path)
            && is_test_path(&path) == is_test_path(&self.path)
            && scan_rule_ids()
                .all(|rule| rules.level(rule, other) >= rules.level(rule, self.repo_path))
    }
}

/// A file's text as its language reads it. A shell and PHP know no UTF-16, and run the code after such a mark.
pub fn source_text<'a>(path: &str, bytes: &'a [u8]) -> Cow<'a, str> {
    match bytes {
        [0xFF, 0xFE, rest @ ..] | [0xFE, 0xFF, rest @ ..]
            if language::by_path(path)
                .is_some_and(|language| matches!(language.id, "shell" | "php")) =>
        {
            String::from_utf8_lossy(rest).replace('\0', "").into()
        }
        _ => decode_unchecked(bytes),
    }
}
