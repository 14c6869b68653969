//! Benchmarks whose names may repeat within a file.

use anyhow::Result;

use crate::proof::timings::pairing::distinct_names;
use crate::proof::timings::series::Timings;

pub struct Found {
    /// What tells it from another of the same name: its file, job or mode.
    pub group: String,
    pub name: String,
    pub samples: Vec<f64>,
}

pub fn add_all(timings: &mut Timings, found: Vec<Found>) -> Result<()> {
    let names = distinct_names(
        found
            .iter()
            .map(|one| (one.group.as_str(), one.name.as_str())),
    );
    for (name, one) in names.iter().zip(found) {
        timings.add_series(name, one.samples)?;
    }
    Ok(())
}
