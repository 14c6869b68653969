//! Drives the real binary and real git in temporary repositories, with a sealed environment.

mod outcome;
mod sandbox;
#[cfg(unix)]
mod terminal;

pub use outcome::Outcome;
pub use sandbox::{BINARY, Sandbox};
#[cfg(unix)]
pub use terminal::Terminal;

pub const APPROVAL: &str = "VERDICT: APPROVE - 0 ISSUES FOUND\n";
/// A policy under which no verdict is needed.
pub const NO_REVIEW: &str = "version = 1\n[review]\nrequire = \"off\"\n";

/// A path under the project's `fixtures/`.
pub fn fixture(path: &str) -> std::path::PathBuf {
    std::path::Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("fixtures")
        .join(path)
}

/// Property tests run the same cases every time, and write no files.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}
