//! The rounds of a review, and what follows from them.

mod approval;
mod judging;
mod round;
#[cfg(test)]
mod tests;
mod turn;

pub use approval::{Rules, ensure_approved};
pub use judging::{match_rulings, subject_of};
pub use round::{Checks, CommandRun, Fix, Judgement, Qa, ReviewerReport, Round, Ruling, Stage};
pub use turn::{Progress, Turn, rounds_used};
