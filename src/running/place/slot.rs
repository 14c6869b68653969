//! The folder that a place lives in.
//!
//! It is kept in the user's cache, so that the next run writes only the files that differ and finds its
//! build caches warm. It is never inside the work tree: tools look upwards for settings and packages.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use bstr::ByteSlice;
use tempfile::TempDir;

use crate::error::Advise;
use crate::files::Lock;
use crate::git::Repo;
use crate::text::sha256_hex;

/// How many commands of one work tree can each have a kept folder at the same time.
const KEPT_PER_WORK_TREE: usize = 4;
const KEPT_UNUSED: Duration = Duration::from_secs(14 * 24 * 3600);
/// Names the git directory that the folder serves. It is written at each use.
const OWNER_FILE: &str = "owner";

pub struct Slot {
    pub folder: PathBuf,
    _lock: Option<Lock>,
    _temporary: Option<TempDir>,
}

impl Slot {
    pub fn take(repo: &Repo) -> Result<Self> {
        Self::kept(repo).or_else(|cause| {
            tracing::debug!("the place is a temporary folder: {cause:#}");
            Self::temporary()
                .context("cannot make a temporary folder")
                .advise("check that TMPDIR names a writable folder with free space")
        })
    }

    fn kept(repo: &Repo) -> Result<Self> {
        let places = cache_folder()?.join("crucible-gate").join("places");
        ensure!(
            !repo.root().is_ok_and(|root| places.starts_with(root)),
            "the cache folder is inside the work tree"
        );
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&places)?;
        let places = places.canonicalize()?;
        let owner = repo.git_dir().as_os_str().as_encoded_bytes();
        let key = sha256_hex(owner);
        for number in 0..KEPT_PER_WORK_TREE {
            let folder = places.join(format!("{}-{number}", &key[..12]));
            let Some(lock) = Lock::try_acquire(&folder.join("lock"))? else {
                continue;
            };
            fs::write(folder.join(OWNER_FILE), owner)?;
            if let Err(cause) = remove_abandoned(&places) {
                tracing::warn!("an old place could not be removed: {cause:#}");
            }
            return Ok(Self {
                folder,
                _lock: Some(lock),
                _temporary: None,
            });
        }
        anyhow::bail!("all {KEPT_PER_WORK_TREE} kept folders are in use")
    }

    fn temporary() -> std::io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let temporary = builder.prefix("crucible-place-").tempdir()?;
        Ok(Self {
            folder: temporary.path().canonicalize()?,
            _lock: None,
            _temporary: Some(temporary),
        })
    }
}

fn cache_folder() -> Result<PathBuf> {
    let named = ["XDG_CACHE_HOME", "LOCALAPPDATA"]
        .iter()
        .filter_map(std::env::var_os)
        .map(PathBuf::from);
    let usual = std::env::var_os("HOME").map(|home| Path::new(&home).join(".cache"));
    named
        .chain(usual)
        .find(|folder| folder.is_absolute())
        .context("neither XDG_CACHE_HOME nor HOME is set")
}

/// Removes the folders whose repository is gone, or that were not used for two weeks.
fn remove_abandoned(places: &Path) -> Result<()> {
    for entry in fs::read_dir(places)? {
        let folder = entry?.path();
        let owner_file = folder.join(OWNER_FILE);
        if !owner_file.is_file() {
            continue;
        }
        let unused = fs::metadata(&owner_file)?.modified()?.elapsed();
        let is_abandoned = unused.is_ok_and(|unused| unused > KEPT_UNUSED)
            || !fs::read(&owner_file)?.to_path_lossy().exists();
        if is_abandoned && let Some(_lock) = Lock::try_acquire(&folder.join("lock"))? {
            tracing::debug!("removing the abandoned place {}", folder.display());
            fs::remove_dir_all(&folder)?;
        }
    }
    Ok(())
}
