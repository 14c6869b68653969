//! Applies the review's rules to a repository: reads the content, runs checks, asks agents, and writes verdicts.

mod attach;
mod by_hand;
mod checks;
mod fixes;
mod follow;
mod locate;
mod own_turns;
mod packet;
mod pull;
mod qa;
mod quotes;
mod replies;
mod run;
mod seal;
mod selected;
mod session_file;
mod state;
pub mod usage_log;
mod validate;
mod witnesses;

pub use attach::{Attached, attach};
pub use by_hand::{Asking, Submitted, abort, next, reopen, submit};
pub use packet::Reader;
pub use pull::{PullOptions, Pulled, pull};
pub use run::{Plan, RunOptions, RunReport, plan, run};
pub use session_file::SessionFile;
pub use state::{Choice, Review};
