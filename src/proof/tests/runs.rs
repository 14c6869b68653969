//! Makes the four runs, and repeats one whose result is a surprise.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Result;

use crate::error::fault;
use crate::git::RepoPath;
use crate::policy::tests::Tests;
use crate::running::{
    Outcome, Place, Selection, Sides, Suite, SuiteRun, TestResult, Tree, run_suite,
};

/// A test's path and name.
pub type TestKey = (RepoPath, String);

/// The results of one content.
#[derive(Clone, Default)]
pub struct Run(pub BTreeMap<TestKey, TestResult>);

pub struct FourRuns {
    pub before: Run,
    pub old_tests_new_source: Run,
    pub new_tests_old_source: Run,
    pub after: Run,
    pub notes: Vec<String>,
}

pub struct Plan<'a> {
    pub base: &'a Tree<'a>,
    pub target: &'a Tree<'a>,
    pub sides: &'a Sides,
    pub selection: &'a Selection,
    pub settings: &'a Tests,
    pub timeout: Duration,
    pub progress: &'a dyn Fn(&str) -> Result<()>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Before,
    OldTestsNewSource,
    NewTestsOldSource,
    After,
}

impl Stage {
    fn describe(self) -> &'static str {
        match self {
            Self::Before => "the base's tests on the base's source",
            Self::OldTestsNewSource => "the base's tests on the change's source",
            Self::NewTestsOldSource => "the change's tests on the base's source",
            Self::After => "the change's tests on the change's source",
        }
    }
}

impl Run {
    /// A test has the outcome of a file that did not build or was skipped whole. A file that has
    /// results, and no result of its own, has passed.
    pub fn outcome(&self, (path, name): &TestKey) -> Option<Outcome> {
        if let Some(result) = self.0.get(&(path.clone(), name.clone())) {
            return Some(result.outcome);
        }
        let mut folder = path.to_path_buf();
        loop {
            let whole = self
                .0
                .get(&(RepoPath::from_relative(&folder), String::new()));
            if let Some(whole) = whole
                && matches!(whole.outcome, Outcome::DidNotBuild | Outcome::Skipped)
            {
                return Some(whole.outcome);
            }
            if !folder.pop() {
                break;
            }
        }
        if name.is_empty() && self.0.keys().any(|(inner, _)| inner.is_under(path)) {
            return Some(Outcome::Passed);
        }
        None
    }

    fn add(&mut self, result: TestResult) {
        let key = (result.path.clone(), result.name.clone());
        if self
            .0
            .get(&key)
            .is_none_or(|known| known.outcome < result.outcome)
        {
            self.0.insert(key, result);
        }
    }

    /// Whether a test fails here and does not in `other`.
    fn fails_unlike(&self, other: &Self) -> bool {
        self.0.iter().any(|(key, result)| {
            result.outcome == Outcome::Failed && other.outcome(key) != Some(Outcome::Failed)
        })
    }

    fn skips_unlike(&self, other: &Self) -> bool {
        self.0.iter().any(|(key, result)| {
            result.outcome == Outcome::Skipped && other.outcome(key).is_some_and(Outcome::has_run)
        })
    }

    /// Marks what passed in only one of two runs of the same content.
    fn compare_with_repeat(&mut self, repeat: Self) {
        for (key, result) in &mut self.0 {
            let outcomes = [Some(result.outcome), repeat.outcome(key)];
            if outcomes[0] != outcomes[1]
                && outcomes.contains(&Some(Outcome::Passed))
                && outcomes[1].is_some()
            {
                result.outcome = Outcome::Flaky;
            }
        }
        // A crash in the first run may have kept these from starting.
        for (key, result) in repeat.0 {
            self.0.entry(key).or_insert(result);
        }
    }
}

struct Tester<'a> {
    plan: &'a Plan<'a>,
    place: Place<'a>,
    /// Whether the place is as it was made, with the change's content.
    is_untouched: bool,
    notes: Vec<String>,
}

impl Plan<'_> {
    /// Where two of the four contents are the same, one run serves for both.
    pub fn run(&self) -> Result<FourRuns> {
        let (repo, sides) = (self.target.repo, self.sides);
        let mut tester = Tester {
            plan: self,
            place: Place::new(repo, &self.target.snapshot(), &self.settings.borrow)?,
            is_untouched: true,
            notes: Vec::new(),
        };
        let mut after = tester.run(Stage::After, self.target, "")?;
        let mut before = tester.run(Stage::Before, self.base, "")?;
        if after.fails_unlike(&before) || after.skips_unlike(&before) {
            after.compare_with_repeat(tester.run(Stage::After, self.target, ", again")?);
        }
        let (old_tests_new_source, new_tests_old_source);
        if !sides.changes_tests() {
            (old_tests_new_source, new_tests_old_source) = (after.clone(), before.clone());
        } else if sides.source.is_empty() {
            if before.fails_unlike(&after) {
                before.compare_with_repeat(tester.run(Stage::Before, self.base, ", again")?);
            }
            (old_tests_new_source, new_tests_old_source) = (before.clone(), after.clone());
        } else {
            old_tests_new_source = tester.run_old_tests(&before, &after)?;
            let mixed = Tree::new(repo, &sides.new_tests_on(repo, &self.base.snapshot())?)?;
            new_tests_old_source = tester.run(Stage::NewTestsOldSource, &mixed, "")?;
        }
        Ok(FourRuns {
            before,
            old_tests_new_source,
            new_tests_old_source,
            after,
            notes: [tester.notes, tester.place.notes()].concat(),
        })
    }
}

impl Tester<'_> {
    fn run_old_tests(&mut self, before: &Run, after: &Run) -> Result<Run> {
        if before.0.is_empty() {
            return Ok(Run::default());
        }
        let Plan { target, sides, .. } = self.plan;
        let mixed = Tree::new(
            target.repo,
            &sides.old_tests_on(target.repo, &target.snapshot())?,
        )?;
        let mut run = self.run(Stage::OldTestsNewSource, &mixed, "")?;
        if run.fails_unlike(after) {
            run.compare_with_repeat(self.run(Stage::OldTestsNewSource, &mixed, ", again")?);
        }
        Ok(run)
    }

    fn run(&mut self, stage: Stage, content: &Tree, again: &str) -> Result<Run> {
        if !std::mem::take(&mut self.is_untouched) {
            self.place.hold(&content.snapshot())?;
        }
        let mut run = Run::default();
        for (suite, paths) in &self.plan.selection.suites {
            (self.plan.progress)(&format!("{suite}: {}{again}", stage.describe()))?;
            let paths: Vec<RepoPath> = paths.iter().cloned().collect();
            for result in self.run_suite(stage, suite, &paths)? {
                run.add(result);
            }
        }
        Ok(run)
    }

    fn run_suite(
        &mut self,
        stage: Stage,
        suite: &Suite,
        paths: &[RepoPath],
    ) -> Result<Vec<TestResult>> {
        let timeout = self.plan.timeout;
        match run_suite(&self.place, suite, paths, timeout)? {
            SuiteRun::Reported(results) => Ok(results),
            SuiteRun::TimedOut => Err(fault(
                format!(
                    "{suite} timed out after {timeout:?}, running {}",
                    stage.describe()
                ),
                "mend the test that hangs, or raise `--timeout`, or `timeout` under [tests]",
            )),
            SuiteRun::NoReport(cause) if stage == Stage::After => Err(fault(
                format!("{suite} gave no results: {cause}"),
                "install the runner and the project's dependencies in the work tree, or set `command` under [tests] in crucible.toml",
            )),
            // The runner has worked on the change, so the cause lies in this content.
            SuiteRun::NoReport(cause) => {
                let note = format!(
                    "{suite} gave no results for {}, which counts as not building",
                    stage.describe()
                );
                self.notes.push(note);
                Ok(vec![TestResult::of_all(
                    &suite.folder,
                    Outcome::DidNotBuild,
                    &cause,
                )])
            }
        }
    }
}
