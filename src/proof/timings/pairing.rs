//! Pairs the benchmarks of two files by name, and refuses to compare what is not comparable.

use std::collections::{BTreeSet, HashMap, HashSet};

use anyhow::Result;

use super::format::Format;
use super::refusal::mixed;
use super::series::{Series, Side, Timings};
use super::unit::Unit;
use crate::error::fault;
use crate::text::name_some;

pub struct Pair {
    pub name: String,
    pub baseline: Vec<f64>,
    /// Empty when the candidate lacks this benchmark.
    pub candidate: Vec<f64>,
}

pub struct Paired {
    pub format: Format,
    pub pairs: Vec<Pair>,
    /// What was in the files and is not compared.
    pub notes: Vec<String>,
}

/// Puts the package or file before a name only where two of them use it.
pub fn distinct_names<'a>(
    entries: impl Iterator<Item = (&'a str, &'a str)> + Clone,
) -> Vec<String> {
    let mut homes = HashMap::<&str, HashSet<&str>>::new();
    for (home, name) in entries.clone() {
        homes.entry(name).or_default().insert(home);
    }
    let qualify = |(home, name): (&str, &str)| {
        if homes[name].len() > 1 {
            format!("{home} {name}")
        } else {
            name.to_owned()
        }
    };
    entries.map(qualify).collect()
}

/// Keeps the one benchmark that the user named, to be compared whatever the other side calls its own.
pub fn choose(mut timings: Timings, name: &str) -> Result<Timings> {
    let Some(chosen) = timings.series.iter().find(|series| series.name == name) else {
        return Err(fault(
            format!("it has no benchmark `{name}`"),
            format!("choose one of {}", names(&timings)),
        ));
    };
    timings.series = vec![Series {
        name: String::new(),
        ..chosen.clone()
    }];
    if timings.format == Format::Hyperfine {
        timings.conditions.clear();
    }
    Ok(timings)
}

/// Keeps one side of a file that holds both.
///
/// - `BenchmarkSum/old` is the baseline of `BenchmarkSum`, if the same file has `BenchmarkSum/new`.
/// - Of hyperfine's two commands, the first is the baseline.
pub fn take_side(mut timings: Timings, side: Side, same_file: bool) -> Timings {
    let split = |series: &Series| {
        let (rest, last) = series.name.rsplit_once('/').unwrap_or(("", &series.name));
        // Go appends the number of processors.
        let last = last.trim_end_matches(|c: char| {
            timings.format == Format::Go && (c == '-' || c.is_ascii_digit())
        });
        Side::named(last).map(|side| (side, rest.to_owned()))
    };
    let labels: Vec<Option<(Side, String)>> = timings.series.iter().map(split).collect();
    let has = |wanted: Side| labels.iter().flatten().any(|(side, _)| *side == wanted);
    let two_commands = timings.format == Format::Hyperfine && timings.series.len() == 2;
    let labels_mean_sides = two_commands
        || (timings.format == Format::Table && labels.iter().all(Option::is_some))
        || same_file;
    if labels_mean_sides && has(Side::Baseline) && has(Side::Candidate) {
        for (series, label) in std::mem::take(&mut timings.series).into_iter().zip(labels) {
            match label {
                Some((own, name)) if own == side => timings.series.push(Series { name, ..series }),
                Some(_) => {}
                None => timings.notes.push(format!(
                    "`{}` names no side, so it is not compared",
                    series.name
                )),
            }
        }
    } else if two_commands && same_file {
        timings.series.remove(usize::from(side == Side::Baseline));
    }
    timings
}

pub fn pair(baseline: Timings, mut candidate: Timings) -> Result<Paired> {
    check_comparable(&baseline, &candidate)?;
    if let ([old], [new]) = (baseline.series.as_slice(), candidate.series.as_mut_slice()) {
        // hyperfine's names are command lines, which differ between the sides as a rule.
        let sides = Side::named(&old.name).is_some() || Side::named(&new.name).is_some();
        if baseline.format == Format::Hyperfine
            || old.name.is_empty()
            || new.name.is_empty()
            || sides
        {
            new.name.clone_from(&old.name);
        }
    }
    let unmatched = format!(
        "the baseline has {} and the candidate {}",
        names(&baseline),
        names(&candidate)
    );
    let mut waiting: HashMap<String, Series> = candidate
        .series
        .into_iter()
        .map(|series| (series.name.clone(), series))
        .collect();
    let mut pairs = Vec::new();
    for old in baseline.series {
        let mut candidate = Vec::new();
        if let Some(new) = waiting.remove(&old.name) {
            check_unexplained(&old, &new)?;
            candidate = new.samples;
        }
        pairs.push(Pair {
            name: old.name,
            baseline: old.samples,
            candidate,
        });
    }
    if pairs.iter().all(|pair| pair.candidate.is_empty()) {
        let next_step =
            "run the same benchmarks on both sides, or choose one of each with `FILE#NAME`";
        return Err(mixed(
            format!("no benchmark name is on both sides; {unmatched}"),
            next_step,
        ));
    }
    let mut notes: BTreeSet<String> = baseline.notes.into_iter().chain(candidate.notes).collect();
    for name in waiting.keys() {
        notes.insert(format!(
            "`{name}` is only in the candidate, so it is not compared"
        ));
    }
    if pairs.iter().all(|pair| pair.baseline == pair.candidate) {
        notes.insert("both sides hold the same samples, so this compares nothing; `FILE#NAME` chooses one benchmark of a file".to_owned());
    }
    Ok(Paired {
        format: baseline.format,
        pairs,
        notes: notes.into_iter().collect(),
    })
}

/// Numbers that are the same on both sides cannot hide a slowdown, whatever they mean.
///
/// - `threads` is 4 in every row of both files: the timings are compared.
/// - `iterations` is 4000 in one file and 1000 in the other: they are not.
fn check_unexplained(old: &Series, new: &Series) -> Result<()> {
    for heading in old.unexplained.keys().chain(new.unexplained.keys()) {
        let agree = match (old.unexplained.get(heading), new.unexplained.get(heading)) {
            (Some(old), Some(new)) => {
                old == new
                    || old
                        .iter()
                        .chain(new)
                        .all(|value| Some(value) == old.first())
            }
            _ => false,
        };
        if !agree {
            return Err(fault(
                format!(
                    "the column `{heading}` is not understood, and it differs between the sides"
                ),
                "take it out; or, if it counts operations, head the timings `total_ms` (it divides them) or `ms/op` (it does not), and it `iterations`",
            ));
        }
    }
    Ok(())
}

fn check_comparable(baseline: &Timings, candidate: &Timings) -> Result<()> {
    const SAME_WAY: &str = "measure both sides with one tool, on one machine, with the same input";
    if baseline.format != candidate.format {
        let (old, new) = (baseline.format.name(), candidate.format.name());
        return Err(mixed(
            format!("the baseline is from {old} and the candidate from {new}"),
            SAME_WAY,
        ));
    }
    for (what, old) in &baseline.conditions {
        if let Some((_, new)) = candidate
            .conditions
            .iter()
            .find(|(other, new)| other == what && new != old)
        {
            return Err(mixed(
                format!("the baseline's {what} is `{old}` and the candidate's `{new}`"),
                SAME_WAY,
            ));
        }
    }
    let sides = [baseline, candidate];
    let other_unit = sides.iter().any(|side| {
        side.stated_unit
            .is_some_and(|unit| unit != Unit::Milliseconds)
    });
    if other_unit && sides.iter().any(|side| side.assumed_unit) {
        return Err(fault(
            "the unit is ambiguous: some timings name one and others do not",
            "give the others' with `--unit`",
        ));
    }
    Ok(())
}

fn names(timings: &Timings) -> String {
    let quote = |series: &Series| {
        if series.name.is_empty() {
            "an unnamed list".to_owned()
        } else {
            format!("`{}`", series.name)
        }
    };
    name_some(&timings.series.iter().map(quote).collect::<Vec<_>>())
}
