//! Reads objects: in process with git2 where it can, else through `git cat-file`.

use std::path::Path;
use std::sync::{Mutex, OnceLock, PoisonError};

use anyhow::{Context, Result};
use git2::{Odb, Oid};

use super::readers::CatFile;
use super::{Entry, Mode, ObjectId, Repo};
use crate::error::{Advise, fault};

const FETCH_ADVICE: &str = "run `git fetch`; if the object is still missing, run `git fsck`";

impl Repo {
    /// An object's content.
    pub fn blob(&self, id: &ObjectId) -> Result<Vec<u8>> {
        self.blob_if_present(id)?.ok_or_else(|| missing(id))
    }

    /// `None` if this clone does not have the object.
    pub fn blob_if_present(&self, id: &ObjectId) -> Result<Option<Vec<u8>>> {
        match self.in_process(id, |odb, oid| Ok(odb.read(oid)?.data().to_vec())) {
            Some(content) => Ok(Some(content)),
            None => self.ask_git(&self.readers.contents, "--batch", |git| git.content(id)),
        }
    }

    /// An object's size in bytes, without reading its content.
    pub fn blob_size(&self, id: &ObjectId) -> Result<u64> {
        match self.in_process(id, |odb, oid| odb.read_header(oid)) {
            Some((size, _kind)) => Ok(size as u64),
            None => self
                .ask_git(&self.readers.sizes, "--batch-check", |git| git.size(id))?
                .ok_or_else(|| missing(id)),
        }
    }

    /// A file's bytes, a link's target, or a submodule's commit id.
    pub fn content(&self, entry: &Entry) -> Result<Vec<u8>> {
        match entry.mode {
            Mode::Submodule => Ok(entry.id.as_str().into()),
            _ => self.blob(&entry.id),
        }
    }

    /// Any failure of git2 leaves the answer to git, which reports the cause if there is one.
    fn in_process<T>(
        &self,
        id: &ObjectId,
        read: impl Fn(&Odb, Oid) -> Result<T, git2::Error>,
    ) -> Option<T> {
        if self.is_sha256() {
            return None;
        }
        let oid = Oid::from_str(id.as_str()).ok()?;
        let from = |odb: &OnceLock<Option<Odb<'static>>>, folder: &Path| {
            read(odb.get_or_init(|| open_odb(folder)).as_ref()?, oid).ok()
        };
        let scratch = self
            .existing_scratch_dir()
            .and_then(|folder| from(&self.readers.scratch, folder));
        scratch.or_else(|| from(&self.readers.repository, self.object_dir()))
    }

    fn ask_git<T>(
        &self,
        slot: &Mutex<Option<CatFile>>,
        mode: &str,
        ask: impl FnOnce(&mut CatFile) -> Result<T>,
    ) -> Result<T> {
        let mut slot = slot.lock().unwrap_or_else(PoisonError::into_inner);
        let sees_scratch = self.existing_scratch_dir().is_some();
        let mut git = match slot.take() {
            Some(git) if git.sees_scratch == sees_scratch => git,
            _ => CatFile::new(self.git(["cat-file", mode]).start_server()?, sees_scratch)?,
        };
        let answer = ask(&mut git)
            .context("cannot read an object with `git cat-file`")
            .advise(FETCH_ADVICE)?;
        *slot = Some(git);
        Ok(answer)
    }
}

fn missing(id: &ObjectId) -> anyhow::Error {
    fault(
        format!("the git object {id} is missing or damaged"),
        FETCH_ADVICE,
    )
}

fn open_odb(folder: &Path) -> Option<Odb<'static>> {
    // Hashing each object again would double the cost of reading it.
    git2::opts::strict_hash_verification(false);
    git2::opts::enable_caching(false);
    let odb = Odb::new().ok()?;
    odb.add_disk_alternate(folder.to_str()?).ok()?;
    Some(odb)
}
