//! The only code that runs git or uses git2.
//!
//! Git's plumbing lists what changed, because git2 misreads several kinds of index and ref store.
//! git2 reads objects in process, and `git cat-file` reads what it cannot.

mod change;
pub mod checkout;
pub mod ci;
mod command;
mod contents;
mod folders;
pub mod history;
pub mod hooks;
mod listing;
mod lookup;
mod merge;
mod object;
mod path;
mod push;
mod readers;
mod repo;
mod revisions;
mod snapshot;
mod staging;
mod upstream;
pub mod workspace;
mod worktree;

pub use change::{Change, Request, ScopeKind};
pub use command::{Git, nul_fields};
pub use merge::{Merge, Side, keep_side};
pub use object::{Entry, FileChange, Mode, ObjectId};
pub use path::RepoPath;
pub use push::{Push, RefUpdate};
pub use repo::Repo;
pub use revisions::Walk;
pub use snapshot::{IndexFile, Snapshot};
pub use upstream::Upstream;

/// The policy's path in a tree. A first push is judged from the commit that added it.
pub const POLICY_FILE: &str = "crucible.toml";
