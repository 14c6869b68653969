//! Turns what leads into the work tree into what leads into the place, and the file steps around that.

use std::fs::{self, DirEntry};
use std::io;
use std::path::{Component, Path, PathBuf};

use bstr::ByteSlice;

#[derive(Clone)]
pub struct Redirect {
    pub work_tree: PathBuf,
    pub place: PathBuf,
}

impl Redirect {
    /// `/repo/src` becomes `PLACE/src`; `/usr/lib` stays.
    pub fn path(&self, path: &Path) -> PathBuf {
        match path.strip_prefix(&self.work_tree) {
            Ok(inside) => self.place.join(inside),
            Err(_outside) => path.to_owned(),
        }
    }

    /// `{'a': '/repo/src'}` becomes `{'a': 'PLACE/src'}`; `/repo2` and `/old/repo` stay.
    pub fn text(&self, text: &[u8]) -> Vec<u8> {
        let from = self.work_tree.as_os_str().as_encoded_bytes();
        let mut redirected = Vec::new();
        let mut copied = 0;
        for start in text.find_iter(from) {
            let end = start + from.len();
            if continues_a_name(text[..start].last()) || continues_a_name(text.get(end)) {
                continue;
            }
            redirected.extend(&text[copied..start]);
            redirected.extend(self.place.as_os_str().as_encoded_bytes());
            copied = end;
        }
        redirected.extend(&text[copied..]);
        redirected
    }

    /// Makes `copy` a link to what the link `original` names, or to its counterpart in the place.
    pub fn link_like(&self, original: &Path, copy: &Path) -> io::Result<()> {
        link(&self.path(&destination(original)?), copy)
    }

    /// Copies a small text file with its permissions, and redirects the paths in it.
    pub fn copy_text(&self, original: &Path, copy: &Path) -> io::Result<()> {
        fs::write(copy, self.text(&fs::read(original)?))?;
        fs::set_permissions(copy, fs::metadata(original)?.permissions())
    }

    /// Rebuilds a folder from hard links, for code that finds its neighbours by its own real path.
    pub fn link_every_file(&self, original: &Path, copy: &Path) -> io::Result<()> {
        fs::create_dir(copy)?;
        for entry in entries(original)? {
            let (from, to, kind) = (
                entry.path(),
                copy.join(entry.file_name()),
                entry.file_type()?,
            );
            if kind.is_symlink() {
                self.link_like(&from, &to)?;
            } else if kind.is_dir() {
                self.link_every_file(&from, &to)?;
            } else if kind.is_file() {
                // A hard link cannot cross file systems.
                fs::hard_link(&from, &to).or_else(|_| fs::copy(&from, &to).map(drop))?;
            }
        }
        Ok(())
    }
}

fn continues_a_name(byte: Option<&u8>) -> bool {
    byte.is_some_and(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(byte) || *byte > 127)
}

/// The absolute path that a link names, whether or not anything is there.
pub fn destination(link: &Path) -> io::Result<PathBuf> {
    let mut destination = PathBuf::new();
    for part in link
        .with_file_name("")
        .join(fs::read_link(link)?)
        .components()
    {
        if part == Component::ParentDir {
            destination.pop();
        } else {
            destination.push(part);
        }
    }
    Ok(destination)
}

pub fn entries(folder: &Path) -> io::Result<Vec<DirEntry>> {
    fs::read_dir(folder)?.collect()
}

#[cfg(unix)]
pub fn link(destination: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(destination, link)
}

#[cfg(windows)]
pub fn link(destination: &Path, link: &Path) -> io::Result<()> {
    if destination.is_file() {
        std::os::windows::fs::symlink_file(destination, link)
    } else {
        std::os::windows::fs::symlink_dir(destination, link)
    }
}

/// Removes a file, a link or a whole folder. It never follows a link.
pub fn remove(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        Err(error) => Err(error),
    }
}

/// Copies a file or a folder with its times, which build tools compare.
pub fn copy_all(original: &Path, copy: &Path) -> io::Result<()> {
    if original.is_symlink() {
        return link(&fs::read_link(original)?, copy);
    }
    if original.is_dir() {
        fs::create_dir_all(copy)?;
        for entry in entries(original)? {
            copy_all(&entry.path(), &copy.join(entry.file_name()))?;
        }
        return Ok(());
    }
    fs::copy(original, copy)?;
    fs::File::open(copy)?.set_modified(fs::metadata(original)?.modified()?)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn only_the_work_tree_s_own_path_is_redirected() {
        let redirect = Redirect {
            work_tree: "/repo".into(),
            place: "/place".into(),
        };
        assert_eq!(
            redirect
                .text(b"/repo\n'/repo/src' /repo2 /old/repo /repo.git")
                .as_bstr(),
            "/place\n'/place/src' /repo2 /old/repo /repo.git"
        );
    }
}
