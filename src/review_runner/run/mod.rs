//! `review run`: the gate starts an agent for each turn, until there is a verdict or somebody else must act.

mod fix;
mod options;
mod plan;
mod reviewers;
mod turns;
mod underway;

pub use options::RunOptions;
pub use plan::{Plan, plan};
pub use turns::{RunReport, run, run_in};
