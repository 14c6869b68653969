//! Notices files that are written while a command runs, even if their content is put back.

use std::collections::{BTreeMap, HashSet};
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use tracing::debug;

use crate::git::RepoPath;

pub struct Watch {
    root: PathBuf,
    /// `None` for a file that is not on the disk, as in a sparse checkout.
    stamps: BTreeMap<RepoPath, Option<Stamp>>,
    /// The kernel's events tell a write from a `touch` or a new hard link, which stamps cannot.
    events: Result<events::Listener>,
}

#[derive(PartialEq, Eq)]
struct Stamp {
    modified: Option<SystemTime>,
    /// The inode and its change time, which a program cannot set back.
    #[cfg(unix)]
    inode: (u64, i64, i64),
}

impl Stamp {
    fn of(metadata: &Metadata) -> Self {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;
        Self {
            modified: metadata.modified().ok(),
            #[cfg(unix)]
            inode: (metadata.ino(), metadata.ctime(), metadata.ctime_nsec()),
        }
    }

    /// A folder here is a submodule, which counts by its commit alone.
    fn at(root: &Path, file: &RepoPath) -> Option<Self> {
        match root.join(file.to_path_buf()).symlink_metadata() {
            Ok(metadata) if !metadata.is_dir() => Some(Self::of(&metadata)),
            _ => None,
        }
    }
}

impl Watch {
    pub fn start<'a>(root: &Path, files: impl Iterator<Item = &'a RepoPath>) -> Self {
        let mut stamps = BTreeMap::new();
        let mut folders = HashSet::new();
        for file in files {
            let stamp = Stamp::at(root, file);
            if stamp.is_some() {
                folders.extend(file.to_path_buf().ancestors().skip(1).map(Path::to_owned));
            }
            stamps.insert(file.clone(), stamp);
        }
        Self {
            root: root.to_owned(),
            stamps,
            events: events::Listener::start(root, folders).context("cannot listen for writes"),
        }
    }

    /// The files that were written, replaced, moved or deleted since the start.
    pub fn written(self) -> Vec<RepoPath> {
        let mut files = self.stamps;
        match self.events.and_then(events::Listener::finish) {
            Ok(written) => files.retain(|file, _| {
                let path = file.to_path_buf();
                path.ancestors().any(|part| written.contains(part))
            }),
            Err(cause) => {
                debug!("{cause:#}, so a file whose times changed counts as written");
                files.retain(|file, stamp| Stamp::at(&self.root, file) != *stamp);
            }
        }
        files.into_keys().collect()
    }
}

#[cfg(target_os = "linux")]
mod events {
    use std::collections::{HashMap, HashSet};
    use std::ffi::OsStr;
    use std::mem::MaybeUninit;
    use std::os::fd::OwnedFd;
    use std::os::unix::ffi::OsStrExt;
    use std::path::{Path, PathBuf};

    use anyhow::{Result, ensure};
    use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
    use rustix::io::Errno;

    pub struct Listener {
        queue: OwnedFd,
        /// By the kernel's number for each watch.
        folders: HashMap<i32, PathBuf>,
    }

    impl Listener {
        pub fn start(root: &Path, folders: HashSet<PathBuf>) -> Result<Self> {
            let writes = WatchFlags::MODIFY | WatchFlags::MOVE | WatchFlags::DELETE;
            let mut listener = Self {
                queue: inotify::init(CreateFlags::NONBLOCK | CreateFlags::CLOEXEC)?,
                folders: HashMap::new(),
            };
            for folder in folders {
                let number = inotify::add_watch(&listener.queue, root.join(&folder), writes)?;
                listener.folders.insert(number, folder);
            }
            Ok(listener)
        }

        /// The written files and folders, relative to the root.
        pub fn finish(self) -> Result<HashSet<PathBuf>> {
            let mut buffer = [MaybeUninit::uninit(); 4096];
            let mut reader = inotify::Reader::new(&self.queue, &mut buffer);
            let mut written = HashSet::new();
            loop {
                let event = match reader.next() {
                    Err(Errno::WOULDBLOCK) => return Ok(written),
                    event => event?,
                };
                ensure!(
                    !event.events().contains(ReadFlags::QUEUE_OVERFLOW),
                    "there were more writes than the kernel keeps"
                );
                if let Some(folder) = self.folders.get(&event.wd())
                    && let Some(name) = event.file_name()
                {
                    written.insert(folder.join(OsStr::from_bytes(name.to_bytes())));
                }
            }
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod events {
    use std::collections::HashSet;
    use std::path::{Path, PathBuf};

    use anyhow::{Result, bail};

    pub enum Listener {}

    impl Listener {
        pub fn start(_root: &Path, _folders: HashSet<PathBuf>) -> Result<Self> {
            bail!("only Linux reports them")
        }

        pub fn finish(self) -> Result<HashSet<PathBuf>> {
            match self {}
        }
    }
}
