//! What Windows lacks for starting the commands that people write on other systems.

use std::io::Read;
use std::path::{Path, PathBuf};

/// Git's installer puts `git` on PATH, and not the `sh` that comes with it.
pub(super) fn sh() -> PathBuf {
    let beside_git = || {
        let git = which::which("git").ok()?;
        git.ancestors()
            .map(|folder| folder.join("bin/sh.exe"))
            .find(|sh| sh.is_file())
    };
    which::which("sh")
        .ok()
        .or_else(beside_git)
        .unwrap_or_else(|| "sh".into())
}

/// Whether a file starts with `#!`, which Windows does not obey.
pub(super) fn is_script(program: &Path) -> bool {
    let mut start = [0; 2];
    let read = std::fs::File::open(program).and_then(|mut file| file.read_exact(&mut start));
    read.is_ok() && start == *b"#!"
}
