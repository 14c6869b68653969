//! Gives one text to the reader of each runner, as its output and its report, for the fuzzer.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;

use super::adapter::Launch;
use super::{adapter_of, conclude, junit};
use crate::git::RepoPath;
use crate::policy::tests::Runner;
use crate::process::{Captured, Ending, Finished};
use crate::running::{Location, SuiteRun};

const RUNNERS: [Runner; 6] = [
    Runner::Pytest,
    Runner::Go,
    Runner::Cargo,
    Runner::Jest,
    Runner::Node,
    Runner::Junit,
];

pub fn count_results(text: &str) -> Result<usize> {
    let top = RepoPath::default();
    let launch = Launch::new(&Location::plain(Path::new("/p")), &top, Duration::ZERO)?;
    launch.provide("report", text)?;
    let printed = Captured {
        bytes: text.into(),
        dropped: 0,
    };
    let finished = Finished {
        ending: Ending::Exited(1),
        elapsed: Duration::ZERO,
        stdout: printed.clone(),
        stderr: printed,
    };
    let mut count = 0;
    for runner in RUNNERS {
        let read = match adapter_of(runner) {
            Some(adapter) => adapter.read(&launch, &finished, &top),
            None => junit::parse(&launch, text).map(Some),
        };
        match read.map(|results| conclude(&launch, runner, &finished, results, &top)) {
            Ok(SuiteRun::Reported(results)) => count += results.len(),
            other => tracing::debug!("no results: {other:?}"),
        }
    }
    Ok(count)
}
