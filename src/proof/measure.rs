//! Runs a proof's commands, and times two of them in turn.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::comparison::Comparison;
use super::problem::Rule;
use super::record::{Benchmark, Run};
use super::stats::Standing;
use crate::error::Advise;
use crate::git::{ObjectId, Repo, Snapshot};
use crate::policy::Globs;
use crate::policy::proof::{Command, Proof as Demand};
use crate::process::{Ending, Finished, Job, NotStarted, Output};
use crate::running::{Location, Place};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(3600);
const DEFAULT_BUDGET: Duration = Duration::from_secs(30);
const DEFAULT_WARMUP: usize = 3;
/// The default warm-up ends early when it has used this share of the budget.
const WARMUP_SHARE: u32 = 10;
/// Taken whatever the budget says.
const FEWEST_RUNS: usize = 5;
const FIRST_LOOK: usize = 10;
const MOST_RUNS: usize = 2000;
/// Once the limit is settled, sampling goes on until the interval is this narrow, but only for so long.
const NARROW_ENOUGH: f64 = 1.04;
const POLISHING_TIME: Duration = Duration::from_secs(3);
const TAIL_LINES: usize = 10;

/// What `proof perf` runs.
#[derive(Clone, Debug)]
pub struct Workload {
    pub baseline: Command,
    pub candidate: Command,
    pub prepare: Option<Command>,
    pub build: Option<Command>,
    pub baseline_commit: Option<ObjectId>,
    /// Ignored files that the baseline's copy needs.
    pub borrow: Globs,
}

/// How long to measure. What is `None` is chosen as the samples come in.
#[derive(Clone, Copy, Debug, Default)]
pub struct Effort {
    pub runs: Option<usize>,
    pub warmup: Option<usize>,
    pub budget: Option<Duration>,
    pub timeout: Option<Duration>,
}

/// Told the stage, and how many runs a side are done of those planned so far.
pub type Progress<'a> = &'a dyn Fn(&'static str, usize, usize);

impl Effort {
    pub(super) fn under(self, demand: Option<&Demand>) -> Self {
        let pinned = demand
            .and_then(|demand| demand.timeout)
            .map(|seconds| Duration::from_secs(seconds.into()));
        Self {
            timeout: self.timeout.or(pinned),
            ..self
        }
    }

    fn job(self, job: Job, folder: &Location) -> Job {
        folder
            .prepare(job)
            .timeout(self.timeout.unwrap_or(DEFAULT_TIMEOUT))
    }
}

fn as_written(command: &Command) -> Job {
    match command {
        Command::Line(line) => Job::shell(line),
        Command::Words(words) => Job::argv(words),
    }
}

fn milliseconds(elapsed: Duration) -> f64 {
    elapsed.as_nanos() as f64 / 1e6
}

/// Runs a plain check, with its output passed on.
pub fn run_once(command: &Command, folder: &Location, effort: Effort) -> Result<Run> {
    let finished = effort
        .job(as_written(command), folder)
        .output(Output::Show)
        .run()
        .advise("check the command's spelling, and PATH")?;
    let exit_status = match finished.ending {
        Ending::Exited(status) => Some(status),
        Ending::Signalled(signal) => Some(128 + signal),
        Ending::TimedOut => None,
    };
    Ok(Run {
        exit_status,
        duration_ms: milliseconds(finished.elapsed),
    })
}

fn succeeded(what: &str, command: &Command, finished: &Finished) -> Result<()> {
    if finished.succeeded() {
        return Ok(());
    }
    let cause = format!(
        "the {what} `{command}` failed: it {}\n{}",
        finished.ending,
        finished.tail(TAIL_LINES)
    );
    let help = match finished.ending {
        Ending::TimedOut => "make it faster, or raise `--timeout`",
        _ => "fix the command and measure again; a failure is never a fast run",
    };
    Err(Rule::Failed.because(cause.trim_end(), help).into())
}

struct Bench<'a> {
    workload: &'a Workload,
    /// The baseline's, then the candidate's.
    folders: [Location; 2],
    effort: Effort,
    /// A shell's start-up time would dilute the ratio, so it is left out unless either side needs one.
    without_shell: bool,
}

/// Builds, warms up, and then runs the two sides in turn. Both run in `folder`, below `root` or the baseline's place.
pub fn time(
    repo: &Repo,
    workload: &Workload,
    (root, folder): (&Location, &Path),
    effort: Effort,
    limit: Option<f64>,
    progress: Progress,
) -> Result<Benchmark> {
    let place = workload
        .baseline_commit
        .as_ref()
        .map(|commit| Place::new(repo, &Snapshot::Tree(commit.clone()), &workload.borrow))
        .transpose()
        .context("cannot check out the baseline")?;
    let mut bench = Bench {
        workload,
        folders: [
            place.as_ref().map_or(root, Place::location).below(folder),
            root.below(folder),
        ],
        effort,
        without_shell: workload.baseline.words().is_some() && workload.candidate.words().is_some(),
    };
    bench.build()?;
    let mut benchmark = Benchmark::default();
    bench.warm_up(&mut benchmark, progress)?;
    bench.sample(&mut benchmark, limit, progress)?;
    Ok(benchmark)
}

impl Bench<'_> {
    fn budget(&self) -> Duration {
        self.effort.budget.unwrap_or(DEFAULT_BUDGET)
    }

    fn build(&self) -> Result<()> {
        let Some(build) = &self.workload.build else {
            return Ok(());
        };
        let [baseline, candidate] = &self.folders;
        let sides = [("baseline's build", baseline), ("build", candidate)];
        for (what, folder) in sides
            .into_iter()
            .skip(usize::from(baseline.root == candidate.root))
        {
            let job = folder
                .prepare(as_written(build))
                // A limit that suits one run is too short for most builds.
                .timeout(DEFAULT_TIMEOUT.max(self.effort.timeout.unwrap_or_default()))
                .output(Output::Show);
            succeeded(what, build, &job.run()?)?;
        }
        Ok(())
    }

    fn warm_up(&mut self, benchmark: &mut Benchmark, progress: Progress) -> Result<()> {
        let (started, planned) = (Instant::now(), self.effort.warmup.unwrap_or(DEFAULT_WARMUP));
        for done in 0..planned {
            if done > 0
                && self.effort.warmup.is_none()
                && started.elapsed() > self.budget() / WARMUP_SHARE
            {
                break;
            }
            progress("warming up", done, planned);
            benchmark
                .baseline_warmup_ms
                .push(self.once(0, Output::Capture)?);
            benchmark
                .candidate_warmup_ms
                .push(self.once(1, Output::Capture)?);
        }
        Ok(())
    }

    /// Looks at the samples only each time they have grown by half, since every look is a chance to err.
    fn sample(
        &mut self,
        benchmark: &mut Benchmark,
        limit: Option<f64>,
        progress: Progress,
    ) -> Result<()> {
        let (started, mut planned) = (Instant::now(), self.effort.runs.unwrap_or(FIRST_LOOK));
        loop {
            progress("timing", benchmark.baseline_ms.len(), planned);
            benchmark.baseline_ms.push(self.once(0, Output::Discard)?);
            benchmark.candidate_ms.push(self.once(1, Output::Discard)?);
            let done = benchmark.baseline_ms.len();
            let is_over = match self.effort.runs {
                Some(runs) => done >= runs,
                None if done >= MOST_RUNS
                    || (done >= FEWEST_RUNS && started.elapsed() >= self.budget()) =>
                {
                    true
                }
                None => done == planned && is_settled(benchmark, limit, started.elapsed()),
            };
            if is_over {
                return Ok(());
            }
            if done == planned {
                planned = (planned + planned / 2).min(MOST_RUNS);
            }
        }
    }

    fn once(&mut self, side: usize, output: Output) -> Result<f64> {
        let (what, command) = [
            ("baseline", &self.workload.baseline),
            ("candidate", &self.workload.candidate),
        ][side];
        let folder = &self.folders[side];
        if let Some(prepare) = &self.workload.prepare {
            succeeded(
                "preparation",
                prepare,
                &self.effort.job(as_written(prepare), folder).run()?,
            )?;
        }
        let run = |job: Job| self.effort.job(job, folder).output(output).run();
        let finished = match command
            .words()
            .filter(|_| self.without_shell)
            .map(|words| run(Job::argv(&words)))
        {
            Some(result) if !result.as_ref().is_err_and(anyhow::Error::is::<NotStarted>) => result?,
            // It may be a shell's own command, or a script with no `#!`.
            _ => {
                self.without_shell = false;
                run(Job::shell(&command.to_string()))?
            }
        };
        succeeded(what, command, &finished)?;
        Ok(milliseconds(finished.elapsed))
    }
}

fn is_settled(benchmark: &Benchmark, limit: Option<f64>, spent: Duration) -> bool {
    Comparison::of(benchmark, limit).is_ok_and(|comparison| {
        let is_narrow = comparison
            .interval
            .is_some_and(|[low, high]| high <= low * NARROW_ENOUGH);
        comparison.standing != Some(Standing::Inconclusive)
            && (is_narrow || spent >= POLISHING_TIME)
    })
}
