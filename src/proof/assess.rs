//! Recomputes what a proof shows from its raw samples. No I/O.

use serde::Serialize;

use super::comparison::Comparison;
use super::plot::duration;
use super::problem::{Problem, Rule};
use super::record::{Benchmark, Evidence, Proof, Run, Timed};
use super::stats::Standing;
use super::tests::Tested;
use crate::git::RepoPath;
use crate::policy::proof::Proof as Demand;
use crate::report::{Finding, Gate, Status};

/// What one proof shows, and what is wrong with it.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Assessment {
    pub name: String,
    /// `pass`, `superseded`, or the rule of its first blocking finding.
    pub status: &'static str,
    /// `run`, `perf`, `import`, `rerun`, or `plain` for a file that is no record.
    pub method: Option<&'static str>,
    /// The record's path.
    pub record: Option<String>,
    /// The highest of its benchmarks'.
    pub ratio: Option<f64>,
    pub limit: Option<f64>,
    #[serde(flatten)]
    pub run: Option<Run>,
    pub benchmarks: Vec<Comparison>,
    pub notes: Vec<String>,
    #[serde(skip)]
    pub findings: Vec<Finding>,
    #[serde(skip)]
    pub proof: Option<Proof>,
    #[serde(skip)]
    path: Option<RepoPath>,
    /// What a waiver of its findings is bound to.
    #[serde(skip)]
    pub identity: String,
}

/// The result of a `proof` command.
#[derive(Debug, Serialize)]
pub struct Verification {
    pub status: Status,
    pub proofs: Vec<Assessment>,
    pub findings: Vec<Finding>,
    /// The runs of `proof tests` that were repeated.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tests: Vec<Tested>,
    /// Whether a record of `proof tests` was added or is required.
    #[serde(skip)]
    pub has_test_records: bool,
}

impl Verification {
    pub fn with_proofs(mut self, proofs: Vec<Assessment>) -> Self {
        for proof in &proofs {
            self.findings.extend(proof.findings.clone());
        }
        self.proofs.extend(proofs);
        if self.findings.iter().any(Finding::blocks) {
            self.status = Status::Fail;
        }
        self
    }
}

impl From<Vec<Assessment>> for Verification {
    fn from(proofs: Vec<Assessment>) -> Self {
        let empty = Self {
            status: Status::Pass,
            proofs: Vec::new(),
            findings: Vec::new(),
            tests: Vec::new(),
            has_test_records: false,
        };
        empty.with_proofs(proofs)
    }
}

impl Assessment {
    pub fn named(name: &str, identity: &str) -> Self {
        Self {
            name: name.to_owned(),
            status: "pass",
            identity: identity.to_owned(),
            ..Self::default()
        }
    }

    /// Everything but freshness. The policy's limit outranks the record's.
    pub fn of(
        proof: &Proof,
        path: &RepoPath,
        demand: Option<&Demand>,
        fallback_limit: Option<f64>,
    ) -> Self {
        let mut assessment = Self {
            method: Some(proof.evidence.method()),
            record: Some(path.to_string()),
            path: Some(path.clone()),
            proof: Some(proof.clone()),
            ..Self::named(&proof.name, &path.to_string())
        };
        match &proof.evidence {
            Evidence::Run(run) => assessment.add_run(run),
            Evidence::Perf(timed) | Evidence::Import(timed) => {
                assessment.add_timings(
                    timed,
                    demand
                        .and_then(|demand| demand.max_ratio)
                        .or(fallback_limit),
                );
                assessment.refuse_single_timings();
            }
        }
        assessment
    }

    pub fn passes(&self) -> bool {
        !self.findings.iter().any(Finding::blocks)
    }

    fn finding(&self, problem: Problem) -> Finding {
        let message = format!("proof `{}`: {}", self.name, problem.message);
        // These two are worded by scope, and a waiver given at commit must still match at push.
        let detail = if matches!(problem.rule, Rule::Stale | Rule::Missing) {
            &self.name
        } else {
            &message
        };
        let identity = [self.identity.as_bytes(), detail.as_bytes()];
        Finding {
            path: self.path.clone(),
            ..Finding::error(
                Gate::Proof,
                problem.rule.id(),
                &identity,
                &message,
                problem.help,
            )
        }
    }

    pub fn refuse(&mut self, problem: Problem) {
        if self.passes() {
            self.status = problem.rule.id();
        }
        self.findings.push(self.finding(problem));
    }

    pub fn warn(&mut self, problem: Problem) {
        self.findings.push(self.finding(problem).into_warning());
    }

    /// A later proof stands in its place, so only forgery still counts against it.
    pub fn supersede(&mut self) {
        self.findings
            .retain(|finding| finding.rule == Rule::ForgedRatio.id());
        self.status = if self.passes() {
            "superseded"
        } else {
            Rule::ForgedRatio.id()
        };
    }

    /// `what to do`, and how to withdraw the proof if it is a record.
    pub fn advice(&self, what_to_do: &str) -> String {
        match &self.path {
            Some(path) => format!("{what_to_do}; to withdraw this proof, run `git rm -f {path}`"),
            None => what_to_do.to_owned(),
        }
    }

    pub fn add_run(&mut self, run: &Run) {
        self.run = Some(run.clone());
        let cause = match run.exit_status {
            Some(0) => return,
            Some(status) => format!("the command failed with exit status {status}"),
            None => format!("the command timed out after {}", duration(run.duration_ms)),
        };
        self.refuse(Rule::Failed.because(
            cause,
            self.advice("fix the failure, and make the proof again"),
        ));
    }

    pub fn add_timings(&mut self, timed: &Timed, outranking_limit: Option<f64>) {
        self.limit = outranking_limit.or(timed.max_ratio);
        match (self.limit, timed.max_ratio) {
            (None, _) => self.notes.push(
                "no limit is set, so any ratio passes; set one with `--max-ratio` or `max_ratio`"
                    .to_owned(),
            ),
            (Some(limit), Some(own)) if limit != own => self
                .notes
                .push(format!("the limit {limit} outranks the proof's own, {own}")),
            _ => {}
        }
        if timed.benchmarks.is_empty() {
            self.refuse(
                Rule::InvalidTimings
                    .because("its timings are missing", self.advice("measure again")),
            );
        }
        for benchmark in &timed.benchmarks {
            let label = if benchmark.name.is_empty() {
                String::new()
            } else {
                format!("benchmark `{}`: ", benchmark.name)
            };
            for (rule, cause, what_to_do) in self.compare(benchmark) {
                self.refuse(rule.because(format!("{label}{cause}"), self.advice(what_to_do)));
            }
        }
        self.ratio = self
            .benchmarks
            .iter()
            .map(|comparison| comparison.ratio)
            .reduce(f64::max);
    }

    /// Adds the comparison, and returns each objection with its cause and what to do.
    fn compare(&mut self, benchmark: &Benchmark) -> Vec<(Rule, String, &'static str)> {
        if benchmark.candidate_ms.is_empty() && !benchmark.name.is_empty() {
            let what_to_do = "run it on the candidate too, or take it out of the baseline if it was removed on purpose";
            return vec![(
                Rule::MissingBenchmark,
                "it is missing from the candidate".to_owned(),
                what_to_do,
            )];
        }
        let comparison = match Comparison::of(benchmark, self.limit) {
            Ok(comparison) => comparison,
            Err(cause) => {
                return vec![(
                    Rule::InvalidTimings,
                    cause,
                    "measure again: every timing must be a positive, finite number",
                )];
            }
        };
        let objections = comparison
            .forgery()
            .into_iter()
            .chain(self.limit.and_then(|limit| comparison.excess(limit)))
            .collect();
        self.benchmarks.push(comparison);
        objections
    }

    /// One timing says nothing of its own spread. Only a plain file, which binds nothing, is judged on one.
    fn refuse_single_timings(&mut self) {
        if self
            .benchmarks
            .iter()
            .any(|one| one.interval.is_none() && one.standing == Some(Standing::Within))
        {
            let help = self.advice(
                "take more samples: `--runs`, Go's `-count 10`, or `--benchmark_repetitions=10`",
            );
            self.refuse(
                Rule::Inconclusive
                    .because("inconclusive: one sample on a side gives no interval", help),
            );
        }
    }
}
