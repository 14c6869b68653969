//! The verdicts and waivers that bear on a change, read only as far as is needed.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;
use tracing::debug;

use crate::evidence::covered::{Reviewed, Span, edge_if_present, fork_and_tip};
use crate::evidence::edge::{Edge, digest};
use crate::evidence::recent::{MAX_RECORDS, Recent};
use crate::evidence::spent::Source;
use crate::evidence::{History, Record, Stored, Subject, Waiver, folder_of};
use crate::git::{FileChange, ObjectId, RepoPath};
use crate::policy::Waivers;
use crate::report::fingerprint;
use crate::review::Verdict;

pub const MISSING: &str = "missing-verdict";

pub struct VerdictIndex<'a> {
    subject: &'a Subject<'a>,
    verdicts: BTreeMap<RepoPath, Stored<Verdict>>,
    /// Verdicts that do not count, and why.
    refused: Vec<(Stored<Verdict>, anyhow::Error)>,
    /// The edges of the verdicts, and the steps that a person let through without a review.
    reviewed: Reviewed,
    /// Records that are staged, while the change is one of commits.
    staged: Vec<FileChange>,
}

impl<'a> VerdictIndex<'a> {
    pub fn of(subject: &'a Subject<'a>) -> Self {
        Self {
            subject,
            verdicts: BTreeMap::new(),
            refused: Vec::new(),
            reviewed: Reviewed::default(),
            staged: Vec::new(),
        }
    }

    /// A verdict for commits is staged first, and must not be asked for again before it is committed.
    pub fn with_staged_records(subject: &'a Subject<'a>) -> Result<Self> {
        let mut index = Self::of(subject);
        if subject.change.is_committed() {
            index.staged = subject.repo.staged_change()?.files;
        }
        Ok(index)
    }

    /// The change's own verdicts are tried first, so that the usual commit reads no other record.
    pub fn uncovered(&mut self, files: Vec<FileChange>) -> Result<Vec<FileChange>> {
        let Subject { repo, change, .. } = self.subject;
        self.add_own(self.subject.added(), &files)?;
        self.add_own(self.staged_records()?, &files)?;
        let missing = self.uncovered_by_known(files)?;
        if missing.is_empty() {
            return Ok(missing);
        }
        self.add_own(self.subject.pruned()?, &missing)?;
        self.add_waived_steps(&missing)?;
        let Some(base) = &change.scope.base_commit else {
            return self
                .reviewed
                .uncovered(repo, Span::of_commits(repo, change), missing);
        };
        self.add_waiting(base, &missing)?;
        let missing = self
            .reviewed
            .uncovered(repo, Span::of_commits(repo, change), missing)?;
        self.uncovered_in_branch(base, missing)
    }

    /// Reads no further record.
    pub fn uncovered_by_known(&mut self, files: Vec<FileChange>) -> Result<Vec<FileChange>> {
        let span = Span::of_ends(&self.subject.change);
        self.reviewed.uncovered(self.subject.repo, span, files)
    }

    /// A branch that was reviewed whole also covers its last part.
    fn uncovered_in_branch(
        &mut self,
        base: &ObjectId,
        mut files: Vec<FileChange>,
    ) -> Result<Vec<FileChange>> {
        let Subject { repo, change, .. } = self.subject;
        let mut awaited = Vec::new();
        for file in &files {
            if self.reviewed.awaits(repo, base, file)? {
                awaited.push(file.clone());
            }
        }
        if !awaited.is_empty()
            && let Some([fork, tip]) = fork_and_tip(repo, change)?
        {
            let covered = self.covered_from_fork([&fork, &tip], awaited)?;
            files.retain(|file| {
                covered
                    .binary_search_by(|other| other.path.cmp(&file.path))
                    .is_err()
            });
        }
        Ok(files)
    }

    fn covered_from_fork(
        &mut self,
        [fork, tip]: [&ObjectId; 2],
        mut files: Vec<FileChange>,
    ) -> Result<Vec<FileChange>> {
        let repo = self.subject.repo;
        let in_branch = History::of(
            repo,
            &[tip.to_string(), format!("^{fork}")],
            &folder_of(Verdict::KIND),
        )?
        .0;
        if in_branch.len() > MAX_RECORDS {
            debug!(
                "cap reached: the branch has more than {MAX_RECORDS} verdicts, so they are not read"
            );
        } else {
            self.add_own(self.subject.load_records(in_branch)?, &files)?;
        }
        let missing = self
            .reviewed
            .uncovered_from_fork(repo, [fork, tip], files.clone())?;
        files.retain(|file| {
            missing
                .binary_search_by(|other| other.path.cmp(&file.path))
                .is_err()
        });
        Ok(files)
    }

    /// The steps from the branch's fork to the old content of `files` that verdicts cover only across a moved base.
    pub fn carried_steps(&mut self, files: &[FileChange]) -> Result<Vec<Edge>> {
        let Subject { repo, change, .. } = self.subject;
        let Some([fork, tip]) = fork_and_tip(repo, change)? else {
            return Ok(Vec::new());
        };
        let mut steps = Vec::new();
        for file in files {
            let old = repo.entry_in_tree(&fork, &file.path)?;
            if old != file.old {
                steps.push(FileChange {
                    path: file.path.clone(),
                    old,
                    new: file.old.clone(),
                });
            }
        }
        if steps.is_empty() {
            return Ok(Vec::new());
        }
        let mut edges = Vec::new();
        for step in self.covered_from_fork([&fork, &tip], steps)? {
            edges.push(Edge::of(repo, &step)?);
        }
        edges.retain(|edge| !self.reviewed.chains(edge));
        Ok(edges)
    }

    /// Takes in verdicts that the change brings, or could bring.
    pub fn add_own(&mut self, verdicts: Vec<Stored<Verdict>>, files: &[FileChange]) -> Result<()> {
        self.add(verdicts, files, false)
    }

    /// Takes in the base's verdicts that may still wait for these files, as when a change is pushed file by file.
    fn add_waiting(&mut self, base: &ObjectId, files: &[FileChange]) -> Result<()> {
        let (repo, folder) = (self.subject.repo, folder_of(Verdict::KIND));
        if repo.folder_id(base, &folder)?.is_none() {
            return Ok(());
        }
        let waiting = Recent::load(repo, base, &folder, files)?.waiting(repo, files)?;
        self.add(self.subject.load_records(waiting)?, files, true)
    }

    /// Keeps those that are about one of `files` and that approve under the policy.
    fn add(
        &mut self,
        mut verdicts: Vec<Stored<Verdict>>,
        files: &[FileChange],
        is_inherited: bool,
    ) -> Result<()> {
        let paths: HashSet<&RepoPath> = files.iter().map(|file| &file.path).collect();
        verdicts.retain(|stored| {
            stored
                .record
                .files
                .iter()
                .any(|edge| paths.contains(&edge.path))
        });
        let mut waived = HashSet::new();
        if verdicts
            .iter()
            .any(|stored| stored.record.rests_on_waivers())
        {
            waived = self.waived_findings()?;
        }
        for stored in verdicts {
            if self.verdicts.contains_key(&stored.path) {
                continue;
            }
            if let Err(cause) = stored.record.ensure_approves(&self.subject.policy, &waived) {
                debug!("{} does not count: {cause:#}", stored.path);
                self.refused.push((stored, cause));
                continue;
            }
            let source = Source {
                kind: Verdict::KIND,
                record: stored.path.clone(),
                created: stored.created,
                is_inherited,
            };
            self.reviewed.add(stored.record.edges(), Some(&source));
            self.verdicts.insert(stored.path.clone(), stored);
        }
        Ok(())
    }

    /// The fingerprints that a person waived. A review's finding is bound to one content, so its waiver lasts.
    pub fn waived_findings(&self) -> Result<HashSet<String>> {
        let policy = &self.subject.policy;
        if policy.waivers == Waivers::Off {
            return Ok(HashSet::new());
        }
        let waivers = self
            .subject
            .all::<Waiver>()?
            .into_iter()
            .chain(self.staged_records()?);
        let waivers = waivers.filter(|stored| stored.record.confirmed.is_allowed_by(policy));
        Ok(waivers
            .flat_map(|stored| stored.record.findings)
            .map(|finding| finding.fingerprint)
            .collect())
    }

    fn staged_records<T: Record>(&self) -> Result<Vec<Stored<T>>> {
        self.subject.load_records(
            self.staged
                .iter()
                .filter_map(|file| Some((file.path.clone(), file.new.clone()?))),
        )
    }

    /// A waived commit is a link in the chain, or the reviewed commits around it could never be pushed.
    fn add_waived_steps(&mut self, files: &[FileChange]) -> Result<()> {
        let (subject, scope) = (self.subject, &self.subject.change.scope);
        let Some(tip) = scope
            .target_commit
            .as_ref()
            .filter(|_| subject.policy.waivers != Waivers::Off)
        else {
            return Ok(());
        };
        let waivers = subject.waivers()?;
        if waivers.is_empty() {
            return Ok(());
        }
        let paths: Vec<RepoPath> = files.iter().map(|file| file.path.clone()).collect();
        let mut steps = subject
            .repo
            .changes_between(scope.base_commit.as_ref(), tip, &paths)?;
        steps.retain(|step| {
            waivers
                .iter()
                .any(|stored| stored.record.names(&missing_fingerprint(step)))
        });
        steps.extend(subject.waived_steps()?);
        // One that is the whole of a file's change stays a finding, which the report then lists as waived.
        let is_listed = |step: &FileChange| {
            files.contains(step)
                && waivers.iter().any(|stored| {
                    stored.record.change == subject.files
                        || stored.record.names(&missing_fingerprint(step))
                })
        };
        for step in steps
            .iter()
            .filter(|step| paths.contains(&step.path) && !is_listed(step))
        {
            self.reviewed
                .add(&edge_if_present(subject.repo, step)?, None);
        }
        Ok(())
    }

    /// The verdicts that the change brings or that end at its content, for the files that are covered.
    pub fn used(&self, files: &[FileChange], missing: &[FileChange]) -> Vec<&Stored<Verdict>> {
        let missing: HashSet<&RepoPath> = missing.iter().map(|file| &file.path).collect();
        let covered: BTreeMap<_, _> = files
            .iter()
            .filter(|file| !missing.contains(&file.path))
            .map(|file| (&file.path, &file.new))
            .collect();
        let is_used = |stored: &&Stored<Verdict>| {
            let is_own = self.subject.change.file(&stored.path).is_some();
            stored.record.files.iter().any(|edge| {
                covered
                    .get(&edge.path)
                    .is_some_and(|new| is_own || **new == edge.file().new)
            })
        };
        let mut used: Vec<_> = self.verdicts.values().filter(is_used).collect();
        used.sort_by_key(|stored| stored.created);
        used
    }

    /// Why a verdict for exactly this content does not count, if there is one.
    pub fn refusal(&self, file: &FileChange) -> Option<String> {
        if let Some((record, spent)) = self.reviewed.spent_record(&file.path) {
            return Some(format!(
                "the verdict {record} does not count: {}",
                spent.reason()
            ));
        }
        let ends_here = |edge: &Edge| edge.path == file.path && edge.file().new == file.new;
        let (stored, cause) = self
            .refused
            .iter()
            .rfind(|(stored, _)| stored.record.files.iter().any(ends_here))?;
        Some(format!(
            "the verdict {} does not count: {cause:#}",
            stored.path
        ))
    }

    /// Whether one of the change's own verdicts is about this path.
    pub fn has_own_verdict_for(&self, path: &RepoPath) -> bool {
        let mut own = self
            .verdicts
            .values()
            .filter(|stored| self.subject.change.file(&stored.path).is_some());
        own.any(|stored| stored.record.files.iter().any(|edge| edge.path == *path))
    }
}

pub fn missing_fingerprint(file: &FileChange) -> String {
    fingerprint(MISSING, &[digest([file]).as_bytes()])
}
