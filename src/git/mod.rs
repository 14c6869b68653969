//! The only code that runs git or uses git2.
//!
//! Git's plumbing lists what changed, because git2 misreads several kinds of index and ref store.
//! git2 reads objects in process, and `git cat-file` reads what it cannot.

mod branch;
mod change;
pub mod checkout;
pub mod ci;
mod command;
mod committed;
mod contents;
mod export;
mod folders;
pub mod history;
pub mod hooks;
mod listing;
mod lookup;
mod merge;
mod object;
mod path;
mod push;
mod range;
mod readers;
mod refs;
mod repo;
mod request;
mod revisions;
mod search;
mod snapshot;
mod staging;
mod steps;
mod uncommitted;
mod upstream;
pub mod workspace;
mod worktree;

pub use change::{Change, Destination, ScopeKind, Selected};
pub use command::{Git, nul_fields};
pub use export::Export;
pub use merge::{Merge, Side, keep_side};
pub use object::{Entry, FileChange, Mode, ObjectId};
pub use path::{POLICY_FILE, RepoPath};
pub use refs::BranchTip;
pub use repo::Repo;
pub use request::{Push, RefUpdate, Request};
pub use revisions::Walk;
pub use snapshot::{IndexFile, Snapshot};
pub use upstream::Upstream;
