//! Reproduce first: a fix counts once a test has failed without it.

mod bug;
mod gate;
mod pins;
mod record;
mod runs;

use crate::evidence::Kind;
use crate::workflow::start::Start;
pub use bug::{Bug, Standing};
pub use gate::{check, green_records};
pub use record::Reproduction;
pub use runs::Runs;

pub const RECORDS: &[Kind] = &[Kind::of::<Start>(), Kind::of::<Reproduction>()];
