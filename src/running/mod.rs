//! Running a project's code: a place that holds exactly some content, test runners, and their results.

mod location;
pub mod parts;
pub mod paths;
mod place;
mod results;
pub mod runners;
mod selection;
mod sides;
mod single_file;
mod suite;
pub mod test_files;
mod tree;

pub use location::Location;
pub use place::Place;
pub use results::{Outcome, SuiteRun, TestResult};
pub use runners::{run_suite, run_typed, settings_with_runner};
pub use selection::Selection;
pub use sides::{Sides, test_text};
pub use single_file::{FileOutcome, run_test_file};
pub use suite::Suite;
pub use tree::Tree;
