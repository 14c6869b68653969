//! Opens the files that some rule can read, and lists the others with the reason.

use std::sync::Arc;

use anyhow::Result;

use super::change::ChangeView;
use super::changed_file::{ChangedFile, Opened};
use super::document::Document;
use super::embedded::{has_inline_script, notebook_cells};
use super::file_kind::FileKind;
use super::files::Side;
use crate::project::{is_code, is_prose_or_data};
use crate::report::Skipped;
use crate::text::{decode_unchecked, extension};

pub(crate) const NO_RULE_READS: &str = "no rule reads this kind of file";
/// A file of unknown type is opened for its shebang up to this size.
const LARGEST_PEEK: u64 = 256 << 20;

/// One side of a file that some rule can read. A new side that is not read, or not parsed, is listed with the reason.
pub(crate) fn load(
    view: &ChangeView<'_>,
    file: &ChangedFile<'_>,
    side: Side,
) -> Result<Option<Arc<Document>>> {
    let (document, note) = open(view, file, side)?;
    if side == Side::New
        && let Some(note) = note
    {
        file.notes.skip(note);
    }
    Ok(document)
}

fn open(
    view: &ChangeView<'_>,
    file: &ChangedFile<'_>,
    side: Side,
) -> Result<(Option<Arc<Document>>, Option<Skipped>)> {
    let mut kind = FileKind::of(&file.path, "");
    let mut has_shebang = false;
    let is_large = || Ok::<_, anyhow::Error>(file.size(side)? > view.policy.limits.file_bytes);
    let needs_a_look = match kind {
        FileKind::Unknown => true,
        FileKind::Comments(_) => is_large()?,
        _ => false,
    };
    if needs_a_look && file.size(side)? <= LARGEST_PEEK {
        let bytes = file.bytes(side)?;
        let start = decode_unchecked(bytes.get(..256).unwrap_or(&bytes));
        (kind, has_shebang) = (FileKind::of(&file.path, &start), start.starts_with("#!"));
    }
    match kind {
        FileKind::Unbuilt(language) => {
            let reason = format!("this build has no grammar for {}", language.name);
            return Ok((None, Some(not_parsed(file, &reason))));
        }
        FileKind::Unknown if has_shebang || is_code(&file.path) => {
            return Ok((
                None,
                Some(not_parsed(file, "there is no grammar for this code")),
            ));
        }
        FileKind::Data | FileKind::Unknown => return Ok((None, Some(unread(file, NO_RULE_READS)))),
        _ => {}
    }
    let document = match file.open(side)? {
        Opened::Refused(error) if may_go_unread(kind, &file.path) => {
            let reason = error.root_cause().to_string();
            return Ok((None, Some(Skipped::new(file.repo_path, reason))));
        }
        opened => file.accept(side, opened)?,
    };
    Ok(match document {
        Some(document) => with_unparsed_code(file, document),
        None => (None, None),
    })
}

/// Prose, settings and database dumps are only searched for directives, and may have any size.
fn may_go_unread(kind: FileKind, path: &str) -> bool {
    matches!(kind, FileKind::Comments(_)) && (!is_code(path) || extension(path) == "sql")
}

/// The document if any rule can use it, and a note if it holds code that none will parse.
fn with_unparsed_code(
    file: &ChangedFile<'_>,
    document: Arc<Document>,
) -> (Option<Arc<Document>>, Option<Skipped>) {
    match document.kind {
        FileKind::Notebook => match notebook_cells(&document.text) {
            Ok(_) => (Some(document), None),
            Err(error) => (None, Some(not_parsed(file, &format!("{error:#}")))),
        },
        FileKind::Comments(_) => {
            let is_page = matches!(extension(&file.path).as_str(), "html" | "htm");
            if is_code(&file.path) || is_page && has_inline_script(&document.text) {
                let note = not_parsed(file, "only its comments were searched");
                return (Some(document), Some(note));
            }
            (Some(document), None)
        }
        _ => (Some(document), None),
    }
}

fn not_parsed(file: &ChangedFile<'_>, reason: &str) -> Skipped {
    Skipped::new(file.repo_path, format!("not parsed: {reason}"))
}

/// The note for a file that is passed over on purpose.
pub(crate) fn unread(file: &ChangedFile<'_>, reason: &str) -> Skipped {
    Skipped {
        is_routine: is_prose_or_data(&file.path),
        ..Skipped::new(file.repo_path, reason)
    }
}
