//! The review: an attacker, a judge, a developer and QA take turns until a verdict is earned.
//!
//! `rounds`, `session`, `coverage`, `passes` and `reply` decide, free of I/O. `desk` applies them to a
//! repository, `run` starts agents, and `gate` checks a change against the verdicts.

mod attach;
mod desk;
pub mod diff;
mod dossier;
mod gate;
pub mod locate;
mod missing;
mod open;
mod packet;
mod passes;
pub mod qa;
pub mod reply;
mod role;
mod rounds;
mod run;
mod selection;
mod session;
mod summary;
mod testimony;
mod verdict;

pub use attach::{Attached, attach};
pub use desk::{Asking, Choice, Desk, Submitted};
pub use gate::check;
pub use reply::{FindingsReply, FixReply, JudgeReply};
pub use role::Role;
pub use run::{Plan, RunOptions, RunReport, plan, run};
pub use selection::{Frame, Selection, Source};
pub use summary::{State, Summary};
pub use verdict::Verdict;

/// The kinds of record that this gate reads.
pub const RECORDS: &[crate::evidence::Kind] = &[crate::evidence::Kind::of::<Verdict>()];
