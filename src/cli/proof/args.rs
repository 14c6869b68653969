//! The arguments of `crucible-gate proof`.

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::RangedU64ValueParser;

use crate::cli::output::Output;
use crate::cli::scope::ScopeArgs;
use crate::policy::proof::Command;
use crate::policy::tests::Runner;
use crate::proof::timings::{DecimalMark, Hints, Unit};
use crate::proof::{Effort, Options};

const MOST_RUNS: u64 = 100_000;
const LONGEST_WAIT_SECONDS: f64 = 1e7;

/// Record what ran on this content, and recompute what it shows
#[derive(clap::Args)]
#[command(after_help = "Examples:
  crucible-gate proof tests
  crucible-gate proof run tests -- cargo test
  crucible-gate proof perf checkout --baseline './bench old' --candidate './bench new' --max-ratio 1.15
  crucible-gate proof verify")]
pub struct Args {
    #[command(subcommand)]
    pub(super) action: Action,
    #[command(flatten)]
    pub(super) output: Output,
}

#[derive(clap::Subcommand)]
pub(super) enum Action {
    Tests(TestsArgs),
    Run(RunArgs),
    Perf(PerfArgs),
    Import(ImportArgs),
    Verify(VerifyArgs),
}

/// Run the old tests and the new ones, each on the old source and on the new
#[derive(clap::Args)]
#[command(after_help = "Examples:
  crucible-gate proof tests
  crucible-gate proof tests --range main..HEAD --runner pytest")]
pub(super) struct TestsArgs {
    #[command(flatten)]
    pub scope: ScopeArgs,
    /// The test runner [default: the policy's, or the one that is detected]
    #[arg(long, value_name = "NAME")]
    pub runner: Option<Runner>,
    /// Give up on a run after this long, such as 90s or 5m [default: 30m]
    #[arg(long, value_parser = duration, value_name = "TIME")]
    pub timeout: Option<Duration>,
}

/// Run a command, and record its exit status for this content
#[derive(clap::Args)]
#[command(after_help = "Examples:
  crucible-gate proof run tests -- cargo test
  crucible-gate proof run tests                 Run what the policy pins")]
pub(super) struct RunArgs {
    pub name: String,
    /// A program and its arguments, or one line for the shell [default: the policy's]
    #[arg(last = true)]
    command: Vec<String>,
    /// Count the command as failed after this long, such as 90s or 5m [default: 1h]
    #[arg(long, value_parser = duration, value_name = "TIME")]
    timeout: Option<Duration>,
    #[command(flatten)]
    binding: Binding,
}

/// Time a baseline and a candidate in turn, and record the samples
#[derive(clap::Args)]
#[command(after_help = "Examples:
  crucible-gate proof perf checkout --baseline './bench old' --candidate './bench new' --max-ratio 1.15
  crucible-gate proof perf checkout --baseline-ref main --build make --candidate ./bench --max-ratio 1.15
  crucible-gate proof perf checkout             Time what the policy pins")]
pub(super) struct PerfArgs {
    pub name: String,
    /// The command to compare with
    #[arg(long, value_parser = line, value_name = "CMD")]
    baseline: Option<Command>,
    /// The command under test
    #[arg(long, value_parser = line, value_name = "CMD")]
    candidate: Option<Command>,
    /// Run the baseline in a temporary checkout of this revision; one command then serves for both sides
    #[arg(long, value_name = "REV")]
    baseline_ref: Option<String>,
    /// Run once before any timing, in the work tree and in the baseline's checkout
    #[arg(long, alias = "setup", value_parser = line, value_name = "CMD")]
    build: Option<Command>,
    /// Run before every run, untimed, as to empty a cache
    #[arg(long, value_parser = line, value_name = "CMD")]
    prepare: Option<Command>,
    /// The highest candidate median over baseline median that passes; the policy's outranks it
    #[arg(long, value_parser = ratio, value_name = "R")]
    max_ratio: Option<f64>,
    #[command(flatten)]
    effort: EffortArgs,
    #[command(flatten)]
    binding: Binding,
}

/// Record the raw samples in a benchmark tool's files
#[derive(clap::Args)]
#[command(after_help = "\
Reads hyperfine, go test -bench, pytest-benchmark, criterion, Google Benchmark, vitest, lists and CSV.
FILE#NAME chooses one benchmark of a file, or one saved run of a criterion folder.

Examples:
  crucible-gate proof import sum --baseline old.txt --candidate new.txt --max-ratio 1.15
  crucible-gate proof import sum --baseline 'target/criterion#main' --candidate 'target/criterion#new'")]
pub(super) struct ImportArgs {
    pub name: String,
    /// The timings to compare with
    #[arg(long, value_name = "FILE")]
    pub baseline: PathBuf,
    /// The timings under test; the same file, if it holds both sides
    #[arg(long, value_name = "FILE")]
    pub candidate: PathBuf,
    /// The highest candidate median over baseline median that passes; the policy's outranks it
    #[arg(long, value_parser = ratio, value_name = "R")]
    max_ratio: Option<f64>,
    /// The unit of a list or table that names none [default: ms]
    #[arg(long, value_parser = unit, value_name = "ns|us|ms|s")]
    unit: Option<Unit>,
    /// The decimal mark of a list or table in which it is ambiguous
    #[arg(long, value_parser = decimal_mark, value_name = "point|comma")]
    decimal: Option<DecimalMark>,
    #[command(flatten)]
    binding: Binding,
}

/// Recompute proofs from their raw samples
#[derive(clap::Args)]
#[command(after_help = "\
With no file and no scope: in CI, the proofs of the event's change; else those of the work tree.

Examples:
  crucible-gate proof verify
  crucible-gate proof verify timings.json
  crucible-gate proof verify --range origin/main..HEAD --rerun")]
pub(super) struct VerifyArgs {
    /// Records, or plain files with `baseline_ms` and `candidate_ms`
    #[arg(value_name = "FILE", conflicts_with = "scope")]
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    pub scope: ScopeArgs,
    /// Measure again, with the commands that the base policy pins and no others
    #[arg(long)]
    pub rerun: bool,
    /// A limit that outranks the file's own, but not the policy's
    #[arg(long, value_parser = ratio, value_name = "R")]
    pub max_ratio: Option<f64>,
    #[command(flatten)]
    pub effort: EffortArgs,
}

#[derive(clap::Args)]
struct Binding {
    /// Bind the proof to these paths; may be repeated [default: the policy's, else the whole tree]
    #[arg(long, alias = "path", value_name = "GLOB")]
    paths: Vec<String>,
}

#[derive(Clone, Copy, clap::Args)]
pub(super) struct EffortArgs {
    /// Time each side exactly this often [default: until the interval decides, within the budget]
    #[arg(long, value_parser = RangedU64ValueParser::<usize>::new().range(1..=MOST_RUNS), value_name = "N")]
    runs: Option<usize>,
    /// Runs a side that are recorded but left out [default: up to 3]
    #[arg(long, value_parser = RangedU64ValueParser::<usize>::new().range(0..=MOST_RUNS), value_name = "N")]
    warmup: Option<usize>,
    /// Stop taking samples after this long, such as 90s or 5m [default: 30s]
    #[arg(long, value_parser = duration, value_name = "TIME")]
    budget: Option<Duration>,
    /// Count one run as failed after this long [default: 1h]
    #[arg(long, value_parser = duration, value_name = "TIME")]
    timeout: Option<Duration>,
}

impl From<EffortArgs> for Effort {
    fn from(
        EffortArgs {
            runs,
            warmup,
            budget,
            timeout,
        }: EffortArgs,
    ) -> Self {
        Self {
            runs,
            warmup,
            budget,
            timeout,
        }
    }
}

impl RunArgs {
    pub fn options(&self) -> Options {
        Options {
            paths: self.binding.paths.clone(),
            effort: Effort {
                timeout: self.timeout,
                ..Effort::default()
            },
            ..Options::default()
        }
    }

    pub fn command(&self) -> Option<Command> {
        match self.command.as_slice() {
            [] => None,
            [line] if !line.trim().is_empty() && !std::path::Path::new(line).is_file() => {
                Some(Command::Line(line.clone()))
            }
            words => Some(Command::Words(words.to_vec())),
        }
    }
}

impl PerfArgs {
    pub fn options(&self) -> Options {
        Options {
            paths: self.binding.paths.clone(),
            max_ratio: self.max_ratio,
            baseline: self.baseline.clone(),
            candidate: self.candidate.clone(),
            prepare: self.prepare.clone(),
            build: self.build.clone(),
            baseline_ref: self.baseline_ref.clone(),
            effort: self.effort.into(),
        }
    }
}

impl ImportArgs {
    pub fn options(&self) -> Options {
        Options {
            paths: self.binding.paths.clone(),
            max_ratio: self.max_ratio,
            ..Options::default()
        }
    }

    pub fn hints(&self) -> Hints {
        Hints {
            unit: self.unit,
            decimal: self.decimal,
        }
    }
}

fn line(text: &str) -> Result<Command, &'static str> {
    if text.trim().is_empty() {
        Err("the command is empty")
    } else {
        Ok(Command::Line(text.to_owned()))
    }
}

fn ratio(text: &str) -> Result<f64, &'static str> {
    let ratio = text
        .parse()
        .ok()
        .filter(|ratio: &f64| ratio.is_finite() && *ratio > 0.0);
    ratio.ok_or("write a positive number, such as 1.15 for 15% slower")
}

fn unit(text: &str) -> Result<Unit, &'static str> {
    Unit::named(text).ok_or("write ns, us, ms or s")
}

fn decimal_mark(text: &str) -> Result<DecimalMark, &'static str> {
    match text {
        "point" | "." => Ok(DecimalMark::Point),
        "comma" | "," => Ok(DecimalMark::Comma),
        _ => Err("write point or comma"),
    }
}

pub fn duration(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().or_else(|| {
        text.parse::<jiff::SignedDuration>()
            .ok()
            .map(|span| span.as_secs_f64())
    });
    let seconds = seconds.filter(|seconds| *seconds > 0.0 && *seconds <= LONGEST_WAIT_SECONDS);
    seconds
        .map(Duration::from_secs_f64)
        .ok_or("write seconds, or a time such as 500ms, 90s or 5m")
}
