//! The commit that adopts the gate needs no verdict for the policy, nor for what `init` wrote.

use anyhow::Result;
use tracing::debug;

use crate::evidence::Subject;
use crate::git::{FileChange, Mode, POLICY_FILE, Repo};
use crate::integration::written_by_init;

/// `init` writes no larger file, so larger ones need not be read to find out.
const MAX_INIT_FILE_BYTES: u64 = 1 << 20;

pub fn adopting_files(subject: &Subject) -> Result<Vec<FileChange>> {
    let mut files = Vec::new();
    if !subject.adopts_the_gate() {
        return Ok(files);
    }
    for file in &subject.files {
        if is_from_init(subject.repo, file)? {
            debug!(path = %file.path, "needs no verdict, because it only adopts the gate");
            files.push(file.clone());
        }
    }
    Ok(files)
}

fn is_from_init(repo: &Repo, file: &FileChange) -> Result<bool> {
    let Some(new) = &file.new else {
        return Ok(false);
    };
    if file.path == POLICY_FILE.into() {
        return Ok(true);
    }
    // A hook that is no longer executable is switched off.
    if let Some(old) = &file.old
        && old.mode == Mode::Executable
        && new.mode != old.mode
    {
        return Ok(false);
    }
    for entry in file.old.iter().chain([new]) {
        if !entry.mode.is_file() || repo.blob_size(&entry.id)? > MAX_INIT_FILE_BYTES {
            return Ok(false);
        }
    }
    let old = file
        .old
        .as_ref()
        .map(|old| repo.blob(&old.id))
        .transpose()?;
    Ok(written_by_init(
        &file.path,
        old.as_deref(),
        &repo.blob(&new.id)?,
    ))
}
