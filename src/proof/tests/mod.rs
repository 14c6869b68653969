//! `proof tests`: the base's tests and the change's tests, each on the base's source and on the change's.

mod definitions;
mod findings;
mod gate;
mod record;
mod rows;
mod run;
mod runs;
mod tested;

pub use findings::CHANGED_BEHAVIOUR;
pub use gate::{check, is_required};
pub use record::TestRun;
pub use run::{Options, run};
pub use tested::Tested;
