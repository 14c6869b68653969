//! A work tree's review in progress: its passes, and how they follow the content.

mod facts;
mod follow;
mod footprint;
mod pass;
mod passes;
mod recording;
#[cfg(test)]
mod tests;

pub use facts::{CheckResult, Facts, Remark};
pub use follow::{Contents, CurrentChange, follow};
pub use footprint::Footprint;
pub use pass::{Location, Pass, Usage};
pub use passes::Session;
pub use recording::{record_attack, record_audit, record_judgement, start_light_round};
