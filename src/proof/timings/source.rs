//! Loads the two sides of an import from disk and pairs them.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::criterion;
use super::detect::parse;
use super::format::MAX_FILE_BYTES;
use super::pairing::{self, Paired};
use super::series::{Hints, Side, Timings};
use crate::files::read_input;

pub struct Imported {
    pub paired: Paired,
    /// The files that the samples came from.
    pub files: Vec<PathBuf>,
}

/// `FILE`, or `FILE#NAME` for one benchmark of a file or one saved run of a criterion folder.
struct Source {
    path: PathBuf,
    chosen: Option<String>,
}

impl Source {
    fn new(argument: &Path) -> Self {
        if !argument.exists()
            && let Some(text) = argument.to_str()
        {
            for (at, _) in text.match_indices('#') {
                let (path, name) = (Path::new(&text[..at]), &text[at + 1..]);
                if path.exists() {
                    return Self {
                        path: path.to_owned(),
                        chosen: Some(name.to_owned()),
                    };
                }
            }
        }
        Self {
            path: argument.to_owned(),
            chosen: None,
        }
    }

    fn load(&self, side: Side, same_file: bool, hints: Hints) -> Result<(Timings, Vec<PathBuf>)> {
        let chosen = self.chosen.as_deref();
        if self.path.is_dir()
            || (self.path.ends_with(criterion::SAMPLE_FILE)
                && self.path.with_file_name("benchmark.json").is_file())
        {
            return criterion::read_folder(&self.path, chosen, side, same_file);
        }
        let timings = parse(&read_input(&self.path, MAX_FILE_BYTES)?, hints)?;
        let timings = match chosen {
            Some(name) => pairing::choose(timings, name)?,
            None => pairing::take_side(timings, side, same_file),
        };
        Ok((timings, vec![self.path.clone()]))
    }
}

pub fn import(baseline: &Path, candidate: &Path, hints: Hints) -> Result<Imported> {
    let (old, new) = (Source::new(baseline), Source::new(candidate));
    let same_file = old.path.components().eq(new.path.components());
    let (old, mut files) = old
        .load(Side::Baseline, same_file, hints)
        .with_context(|| baseline.display().to_string())?;
    let (new, more) = new
        .load(Side::Candidate, same_file, hints)
        .with_context(|| candidate.display().to_string())?;
    files.extend(more);
    Ok(Imported {
        paired: pairing::pair(old, new)?,
        files,
    })
}
