//! Opens the files that some rule can read, and lists the others with the reason.

use std::sync::Arc;

use anyhow::Result;

use super::change::{ChangeView, ChangedFile, Side};
use super::document::Document;
use super::file_kind::FileKind;
use crate::text::decode;

pub(crate) const NO_RULE_READS: &str = "no rule reads this kind of file";
/// A file of unknown type and above the size limit is still opened for its shebang, up to this size.
const LARGEST_PEEK: u64 = 256 << 20;

/// One side of a file that some rule can read. An unread new side is listed with the reason.
pub(crate) fn load(
    view: &ChangeView<'_>,
    file: &ChangedFile<'_>,
    side: Side,
) -> Result<Option<Arc<Document>>> {
    let unread = |reason: &str| {
        if side == Side::New {
            view.skip(file, reason);
        }
        Ok(None)
    };
    let by_name = FileKind::of(&file.path, "");
    if let Some(reason) = why_unread(by_name).filter(|_| !matches!(by_name, FileKind::Unknown)) {
        return unread(&reason);
    }
    if matches!(by_name, FileKind::Unknown | FileKind::Comments(_)) {
        let size = file.size(side)?;
        let is_script = || Ok::<_, anyhow::Error>(starts_as_script(&file.path, &file.bytes(side)?));
        if size > view.policy.limits.file_bytes && (size > LARGEST_PEEK || !is_script()?) {
            return unread("larger than limits.file_bytes, and not in a language that is parsed");
        }
    }
    let document = file.document(side)?;
    match document
        .as_ref()
        .and_then(|document| why_unread(document.kind))
    {
        Some(reason) => unread(&reason),
        None => Ok(document),
    }
}

fn why_unread(kind: FileKind) -> Option<String> {
    match kind {
        FileKind::Data | FileKind::Unknown => Some(NO_RULE_READS.to_owned()),
        FileKind::Unbuilt(language) => Some(format!(
            "not parsed: this build has no grammar for {}",
            language.name
        )),
        _ => None,
    }
}

fn starts_as_script(path: &str, bytes: &[u8]) -> bool {
    matches!(
        FileKind::of(path, &decode(bytes.get(..256).unwrap_or(bytes))),
        FileKind::Code(_)
    )
}
