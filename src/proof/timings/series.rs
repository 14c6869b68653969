//! The samples that one file holds.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;

use super::cell::DecimalMark;
use super::format::Format;
use super::refusal::mixed;
use super::unit::Unit;

/// What the user says about a list or table that does not say it itself.
#[derive(Debug, Clone, Copy, Default)]
pub struct Hints {
    pub unit: Option<Unit>,
    pub decimal: Option<DecimalMark>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Baseline,
    Candidate,
}

impl Side {
    pub fn name(self) -> &'static str {
        match self {
            Self::Baseline => "baseline",
            Self::Candidate => "candidate",
        }
    }

    pub fn named(word: &str) -> Option<Self> {
        match word.to_lowercase().as_str() {
            "baseline" | "base" | "old" | "before" => Some(Self::Baseline),
            "candidate" | "new" | "after" => Some(Self::Candidate),
            _ => None,
        }
    }
}

/// The samples of one benchmark.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Series {
    /// Empty when the file gives none.
    pub name: String,
    pub samples: Vec<f64>,
    /// By column, the numbers beside the samples that are not understood. One may be the size of a
    /// batch, so the sides are compared only if they agree on all of them.
    pub unexplained: BTreeMap<String, Vec<String>>,
}

/// The contents of one file.
#[derive(Debug, Clone)]
pub struct Timings {
    pub format: Format,
    pub series: Vec<Series>,
    index_by_name: HashMap<String, usize>,
    /// What must be equal on both sides for a comparison to mean anything, such as the processor.
    pub conditions: Vec<(&'static str, String)>,
    /// The first unit that a list or table names.
    pub stated_unit: Option<Unit>,
    /// Whether some numbers were only taken for milliseconds.
    pub assumed_unit: bool,
    /// What is in the file and is not compared.
    pub notes: Vec<String>,
}

impl Timings {
    pub fn new(format: Format) -> Self {
        Self {
            format,
            series: Vec::new(),
            index_by_name: HashMap::new(),
            conditions: Vec::new(),
            stated_unit: None,
            assumed_unit: false,
            notes: Vec::new(),
        }
    }

    /// The benchmark of this name, which is added if it is new.
    pub fn named(&mut self, name: &str) -> &mut Series {
        let index = *self
            .index_by_name
            .entry(name.to_owned())
            .or_insert(self.series.len());
        if index == self.series.len() {
            self.series.push(Series {
                name: name.to_owned(),
                ..Series::default()
            });
        }
        &mut self.series[index]
    }

    pub fn has(&self, name: &str) -> bool {
        self.index_by_name.contains_key(name)
    }

    pub fn add_sample(&mut self, name: &str, milliseconds: f64) {
        self.named(name).samples.push(milliseconds);
    }

    pub fn add_series(&mut self, name: &str, samples: Vec<f64>) -> Result<()> {
        if samples.is_empty() {
            return Err(self
                .format
                .lacks_samples()
                .context(format!("cannot use `{name}`")));
        }
        if self.has(name) {
            return Err(mixed(
                format!("two benchmarks are named `{name}`"),
                "give each benchmark its own name",
            ));
        }
        self.named(name).samples = samples;
        Ok(())
    }

    pub fn choose_unit(&mut self, stated: Option<Unit>, hints: Hints) -> Unit {
        self.stated_unit = self.stated_unit.or(stated);
        self.assumed_unit |= stated.or(hints.unit).is_none();
        stated.or(hints.unit).unwrap_or(Unit::Milliseconds)
    }

    pub fn add_condition(&mut self, what: &'static str, value: &str) -> Result<()> {
        match self.conditions.iter().find(|(known, _)| *known == what) {
            Some((_, earlier)) if earlier != value => {
                return Err(mixed(
                    format!("the {what} is `{earlier}`, then `{value}`"),
                    "keep one run in a file",
                ));
            }
            None if !value.is_empty() => self.conditions.push((what, value.to_owned())),
            _ => {}
        }
        Ok(())
    }
}
