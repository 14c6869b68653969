//! A hook's file: its name, its text, and whether git may run it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::files::read_if_present;

/// In every script from `hooks/`.
pub const SHIM_MARK: &str = "# Written by 'crucible-gate init'.";
/// Ends the name of a hook that was there before the gate's.
pub const KEPT: &str = ".before-crucible";
/// Where pre-commit and prek move a hook, and go on running it with git's own input.
pub const LEGACY: &str = ".legacy";
/// Large enough for a hook that is a compiled program.
const MAX_HOOK_BYTES: u64 = 256 << 20;

pub fn read_hook(path: &Path) -> Result<Option<String>> {
    Ok(read_if_present(path, MAX_HOOK_BYTES)?
        .map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
}

/// Whether this user may run the file, which is what git asks of a hook.
#[cfg(unix)]
pub fn is_executable(path: &Path) -> bool {
    path.is_file() && rustix::fs::access(path, rustix::fs::Access::EXEC_OK).is_ok()
}

#[cfg(not(unix))]
pub fn is_executable(path: &Path) -> bool {
    path.is_file()
}

pub fn make_executable(path: &Path) -> Result<()> {
    if is_executable(path) {
        return Ok(());
    }
    let cannot = || format!("cannot make {} executable", path.display());
    let permissions = std::fs::metadata(path).with_context(cannot)?.permissions();
    #[cfg(unix)]
    let permissions = {
        use std::os::unix::fs::PermissionsExt;
        std::fs::Permissions::from_mode(permissions.mode() | (permissions.mode() & 0o444) >> 2)
    };
    std::fs::set_permissions(path, permissions).with_context(cannot)
}

pub fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// True for a broken link too.
pub fn is_present(path: &Path) -> bool {
    path.is_symlink() || path.exists()
}
