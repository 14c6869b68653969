//! Reproduce first: a fix counts once a test has failed without it.

mod bug;
mod gate;
mod green;
mod local;
mod pins;
mod record;
mod red;
mod runs;
mod status;

use crate::evidence::Kind;
use crate::workflow::start::Start;
pub use bug::Bug;
pub use gate::{check, green_records};
pub use green::green;
pub use record::Reproduction;
pub use red::red;
pub use runs::RunOptions;
pub use status::BugStatus;

pub const RECORDS: &[Kind] = &[Kind::of::<Start>(), Kind::of::<Reproduction>()];
