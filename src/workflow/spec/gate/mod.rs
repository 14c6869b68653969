//! The spec half of the `workflow` gate.

mod changed;
mod unmet;

use anyhow::Result;

use crate::evidence::Subject;
use crate::report::GateOutcome;
pub use changed::approvals;

pub fn check(subject: &Subject) -> Result<GateOutcome> {
    Ok(changed::check(subject)?.and(unmet::check(subject)?))
}
