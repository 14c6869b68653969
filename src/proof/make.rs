//! Makes a proof: notes the content, measures, checks that the content stood still, and saves the record.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::assess::{Assessment, Verification};
use super::comparison::Comparison;
use super::content::{Covered, Tree};
use super::measure::{self, Effort, Progress, Workload};
use super::pins;
use super::problem::{Problem, Rule};
use super::record::{Benchmark, Content, Evidence, Proof, Spelling, Timed, publishable};
use super::scripts::paths_with_scripts;
use super::timings::{self, Hints};
use super::verify::records_in;
use super::watch::Watch;
use crate::error::fault;
use crate::evidence;
use crate::files::check_name;
use crate::git::{Repo, RepoPath, Snapshot};
use crate::policy::proof::{Command, Proof as Demand};
use crate::policy::{Globs, InForce, Policy};
use crate::running::Location;
use crate::text::name_some;

/// What the command line says. The policy's entry fills in the rest.
#[derive(Debug, Default)]
pub struct Options {
    pub paths: Vec<String>,
    pub max_ratio: Option<f64>,
    pub baseline: Option<Command>,
    pub candidate: Option<Command>,
    pub prepare: Option<Command>,
    pub build: Option<Command>,
    pub baseline_ref: Option<String>,
    pub effort: Effort,
}

pub struct Maker<'a> {
    repo: &'a Repo,
    name: &'a str,
    options: Options,
    policy: Policy,
    demand: Option<Demand>,
    paths: Globs,
    /// Where commands run: the top of the repository if the policy pins any, else the current folder.
    folder: RepoPath,
    before: Covered,
    /// Uncommitted proofs of this name, which the new one replaces.
    replaced: Vec<RepoPath>,
    /// Imported files that lie untracked among the content.
    imported: Vec<RepoPath>,
    notes: Vec<String>,
}

impl<'a> Maker<'a> {
    pub fn new(repo: &'a Repo, name: &'a str, mut options: Options) -> Result<Self> {
        check_name(name)?;
        let policy = InForce::at_head(repo)?.policy;
        let demand = match policy.proof_named(name) {
            Some(demand) => Some(demand.clone()),
            None => InForce::in_folder(repo.root()?)?
                .policy
                .proof_named(name)
                .cloned(),
        };
        options.effort = options.effort.under(demand.as_ref());
        let chosen = match &demand {
            Some(demand) if options.paths.is_empty() => demand.paths.clone(),
            _ => Globs::new(&options.paths)?,
        };
        let is_pinned = demand
            .as_ref()
            .is_some_and(|demand| demand.pins().iter().any(|(_, pinned)| pinned.is_some()));
        let folder = if is_pinned {
            RepoPath::default()
        } else {
            repo.path_from_argument(Path::new("."))?
        };
        let mut tree = Tree::work_tree(repo)?;
        if !options.paths.is_empty() && tree.covered(&chosen)?.is_empty() {
            return Err(fault(
                "`--paths` matches no file",
                "write it as in .gitignore, from the top of the repository",
            ));
        }
        let paths = match &demand {
            Some(demand) => paths_with_scripts(repo, &chosen, demand)?,
            None => chosen,
        };
        let before = tree.covered(&paths)?;
        let mut replaced = Vec::new();
        for (path, proof) in records_in(repo, &tree.snapshot)?
            .into_iter()
            .chain(records_in(repo, &repo.snapshot_index())?)
        {
            if proof.name == name && repo.entry(&Snapshot::from(repo.head()), &path)?.is_none() {
                replaced.push(path);
            }
        }
        Ok(Self {
            repo,
            name,
            options,
            policy,
            demand,
            paths,
            folder,
            before,
            replaced,
            imported: Vec::new(),
            notes: Vec::new(),
        })
    }

    pub fn run(self, command: Option<Command>) -> Result<Verification> {
        let command = self
            .or_pinned(command.as_ref(), |demand| &demand.command)
            .ok_or_else(|| self.nothing_pinned("command"))?;
        let folder = Location::plain(self.repo.root()?).below(&self.folder.to_path_buf());
        let run = self.watching(|| measure::run_once(&command, &folder, self.options.effort));
        self.finish(
            run.map(Evidence::Run),
            vec![("command", Some(command.canonical()))],
        )
    }

    pub fn perf(mut self, progress: Progress) -> Result<Verification> {
        let options = &self.options;
        let revision = self.or_pinned(options.baseline_ref.as_ref(), |demand| &demand.baseline_ref);
        let baseline = self.or_pinned(options.baseline.as_ref(), |demand| &demand.baseline);
        let candidate = self.or_pinned(options.candidate.as_ref(), |demand| &demand.candidate);
        let (baseline, candidate) = match (baseline, candidate) {
            (Some(baseline), Some(candidate)) => (baseline, candidate),
            (Some(only), None) | (None, Some(only)) if revision.is_some() => (only.clone(), only),
            _ => return Err(self.nothing_pinned("baseline and candidate")),
        };
        if baseline == candidate && revision.is_none() {
            self.notes.push("both sides ran one command on the same content; `--baseline-ref` compares with a revision".to_owned());
        }
        let workload = Workload {
            baseline,
            candidate,
            prepare: self.or_pinned(options.prepare.as_ref(), |demand| &demand.prepare),
            build: self.or_pinned(options.build.as_ref(), |demand| &demand.build),
            baseline_commit: revision
                .as_deref()
                .map(|revision| self.repo.commit(revision))
                .transpose()?,
            borrow: self.policy.tests.borrow.clone(),
        };
        let place = (
            &Location::plain(self.repo.root()?),
            &*self.folder.to_path_buf(),
        );
        let timed = self
            .watching(|| {
                measure::time(
                    self.repo,
                    &workload,
                    place,
                    options.effort,
                    self.limit(),
                    progress,
                )
            })
            .map(|benchmark| Timed {
                baseline_commit: workload.baseline_commit.clone(),
                ..self.timed(vec![benchmark])
            });
        let ran = vec![
            ("baseline", Some(workload.baseline.canonical())),
            ("candidate", Some(workload.candidate.canonical())),
            ("prepare", workload.prepare.as_ref().map(Command::canonical)),
            ("build", workload.build.as_ref().map(Command::canonical)),
            ("baseline_ref", revision),
        ];
        self.finish(timed.map(Evidence::Perf), ran)
    }

    pub fn import(
        mut self,
        baseline: &Path,
        candidate: &Path,
        hints: Hints,
    ) -> Result<Verification> {
        self.folder = RepoPath::default();
        let timed = timings::import(baseline, candidate, hints).and_then(|imported| {
            self.imported = self.untracked_among_content(&imported.files)?;
            let paired = imported.paired;
            self.notes.extend(paired.notes);
            if paired.pairs.iter().all(|pair| pair.baseline == pair.candidate) {
                self.notes.push("both sides have the very same samples; check that you named two different runs".to_owned());
            }
            let benchmarks = paired.pairs.into_iter().map(|pair| Benchmark {
                name: publishable(&pair.name),
                baseline_ms: pair.baseline,
                candidate_ms: pair.candidate,
                ..Benchmark::default()
            });
            Ok(Timed { tool: Some(paired.format.name().to_owned()), ..self.timed(benchmarks.collect()) })
        });
        self.finish(timed.map(Evidence::Import), Vec::new())
    }

    /// Runs commands, and refuses their result if the content was written meanwhile. Equal hashes
    /// before and after would miss an edit that is undone.
    fn watching<T>(&self, run: impl FnOnce() -> Result<T>) -> Result<T> {
        let watch = Watch::start(self.repo.root()?, self.before.paths());
        let result = run()?;
        let written = watch.written();
        if !written.is_empty() {
            return Err(void(&name_some(&written)));
        }
        Ok(result)
    }

    fn or_pinned<T: Clone>(
        &self,
        given: Option<&T>,
        pinned: fn(&Demand) -> &Option<T>,
    ) -> Option<T> {
        given
            .or_else(|| pinned(self.demand.as_ref()?).as_ref())
            .cloned()
    }

    fn nothing_pinned(&self, what: &str) -> anyhow::Error {
        let (name, demand) = (self.name, self.demand.as_ref());
        let next_step = match demand {
            Some(_) => format!("run `{}`", pins::command_to_make(name, demand, None)),
            None if what == "command" => format!(
                "run `crucible-gate proof run {name} -- COMMAND`, or add a [[proof]] to crucible.toml"
            ),
            None => "give `--baseline CMD --candidate CMD`, or add a [[proof]] to crucible.toml"
                .to_owned(),
        };
        fault(
            format!("the policy pins no {what} for the proof `{name}`"),
            next_step,
        )
    }

    fn limit(&self) -> Option<f64> {
        self.demand
            .as_ref()
            .and_then(|demand| demand.max_ratio)
            .or(self.options.max_ratio)
    }

    fn timed(&self, mut benchmarks: Vec<Benchmark>) -> Timed {
        for benchmark in &mut benchmarks {
            benchmark.ratio = Comparison::of(benchmark, None)
                .ok()
                .map(|comparison| (comparison.ratio * 1e4).round() / 1e4);
        }
        Timed {
            max_ratio: self.options.max_ratio.or(self.limit()),
            benchmarks,
            ..Timed::default()
        }
    }

    fn untracked_among_content(&self, files: &[PathBuf]) -> Result<Vec<RepoPath>> {
        let head = Snapshot::from(self.repo.head());
        let mut untracked = Vec::new();
        for path in files
            .iter()
            .filter_map(|file| self.repo.path_from_argument(file).ok())
        {
            if self.before.has(&path) && self.repo.entry(&head, &path)?.is_none() {
                untracked.push(path);
            }
        }
        Ok(untracked)
    }

    /// A refusal on the way leaves no record.
    fn finish(
        self,
        evidence: Result<Evidence>,
        ran: Vec<(&str, Option<String>)>,
    ) -> Result<Verification> {
        let ran = ran
            .into_iter()
            .filter_map(|(key, text)| Some((key.to_owned(), Spelling::of(&text?))))
            .collect();
        let assessment = evidence
            .and_then(|evidence| self.save(evidence, ran))
            .or_else(|error| {
                let mut refused = Assessment::named(self.name, "");
                refused.refuse(Problem::from_error(error)?);
                refused.notes.push("nothing was recorded".to_owned());
                anyhow::Ok(refused)
            })?;
        Ok(vec![assessment].into())
    }

    fn save(&self, evidence: Evidence, ran: BTreeMap<String, Spelling>) -> Result<Assessment> {
        if let Some(paths) = Tree::work_tree(self.repo)?
            .covered(&self.paths)?
            .differences(&self.before)
        {
            return Err(void(&paths));
        }
        let essential = self.before.clone().without(&self.imported);
        let content = Content {
            paths: self.paths.clone(),
            hash: self.before.hash(),
            hash_without_imported: (!self.imported.is_empty()).then(|| essential.hash()),
        };
        let folder = Some(self.folder.clone()).filter(|folder| !folder.as_bytes().is_empty());
        let proof = Proof {
            name: self.name.to_owned(),
            content,
            ran,
            folder,
            evidence,
        };
        let unstaged = Tree::new(self.repo, self.repo.snapshot_index())
            .covered(&self.paths)?
            .without(&self.imported)
            .differences(&essential);

        let path = evidence::save(self.repo, &self.policy, &proof)?;
        if !self.replaced.is_empty() {
            evidence::remove(self.repo, &self.replaced)?;
        }
        let mut assessment = Assessment::of(&proof, &path, self.demand.as_ref(), None);
        assessment.check_pins(self.demand.as_ref(), false);
        assessment.notes.extend(self.notes.iter().cloned());
        assessment.notes.extend(unstaged.map(|paths| {
            format!(
                "it measured content that is not staged, and holds only together with it: {paths}"
            )
        }));
        Ok(assessment)
    }
}

fn void(paths: &str) -> anyhow::Error {
    let cause = format!("it is void, because content was written while it ran: {paths}");
    let help = "leave the files alone while it runs; have git ignore what the command writes, or leave that out of the proof's paths";
    Rule::Stale.because(cause, help).into()
}
