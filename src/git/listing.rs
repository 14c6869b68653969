//! Asks git for a list of changed files, and reads it.

use anyhow::{Context, Result, bail};
use bstr::ByteSlice;

use super::{Entry, FileChange, Mode, ObjectId, RepoPath, nul_fields};
use crate::error::fault;

/// Nothing in the change's own attributes or the user's settings may hide a file from the listing.
pub(super) const RAW_LISTING: [&str; 6] = [
    "--raw",
    "-z",
    "--no-renames",
    "--no-relative",
    "--no-abbrev",
    "--ignore-submodules=none",
];

pub(super) fn list_index_args(base: &str) -> Vec<&str> {
    [
        &["diff-index", "--cached", "--ita-invisible-in-index"][..],
        &RAW_LISTING,
        &[base],
    ]
    .concat()
}

pub(super) fn parse_raw_listing(output: &[u8]) -> Result<Vec<FileChange>> {
    let entry = |mode: &[u8], id: &[u8]| -> Result<Option<Entry>> {
        ObjectId::parse_or_zero(id)?
            .map(|id| {
                Ok(Entry {
                    mode: Mode::parse(mode)?,
                    id,
                })
            })
            .transpose()
    };
    let mut fields = nul_fields(output);
    let mut files = Vec::new();
    while let Some(header) = fields.next() {
        let path = RepoPath::new(
            fields
                .next()
                .context("git's list of changes was cut short")?,
        );
        let words: Vec<&[u8]> = header
            .trim_start_with(|c| c == ':')
            .split_str(" ")
            .collect();
        match words[..] {
            [.., b"U"] => {
                return Err(fault(
                    format!("{path} has an unresolved conflict"),
                    "resolve it, then `git add` the file",
                ));
            }
            [old_mode, new_mode, old_id, new_id, _status] => {
                files.push(FileChange {
                    path,
                    old: entry(old_mode, old_id)?,
                    new: entry(new_mode, new_id)?,
                });
            }
            _ => bail!(
                "cannot read {:?} in git's list of changes",
                header.as_bstr()
            ),
        }
    }
    files.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(files)
}
