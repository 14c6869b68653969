//! What every gate is given: a change, the policy that judges it, and its records.

use anyhow::Result;

use super::{Envelope, History, Record, Stored, folder_of, has_record_path, read};
use crate::git::{Change, Entry, FileChange, POLICY_FILE, Repo, RepoPath};
use crate::policy::{InForce, Origin, Policy};

pub struct Subject<'a> {
    pub repo: &'a Repo,
    pub change: Change,
    pub policy: Policy,
    pub policy_origin: Origin,
    /// The changed files, without well-formed records. Sorted by path.
    pub files: Vec<FileChange>,
    /// The well-formed records that the change adds.
    pub added_records: Vec<(RepoPath, Envelope)>,
    /// Changed files that are named as records and are not well formed, with the cause.
    pub broken_records: Vec<(RepoPath, anyhow::Error)>,
    /// Those of `files` that only adopt the gate, and so need no verdict. `gate::subject` fills this in.
    pub adopting_files: Vec<FileChange>,
}

impl<'a> Subject<'a> {
    pub fn load(repo: &'a Repo, change: Change) -> Result<Self> {
        let (mut files, mut added_records, mut broken_records) =
            (Vec::new(), Vec::new(), Vec::new());
        for file in &change.files {
            if !has_record_path(&file.path) {
                files.push(file.clone());
            } else if let Some(entry) = &file.new {
                match read(repo, &file.path, entry)? {
                    // One that is only reformatted is not added, so touching an old waiver does not renew it.
                    Ok(envelope) => added_records
                        .extend(file.old.is_none().then(|| (file.path.clone(), envelope))),
                    Err(cause) => {
                        broken_records.push((file.path.clone(), cause));
                        files.push(file.clone());
                    }
                }
            }
        }
        let only_policy_changed = matches!(&files[..], [only] if only.path == POLICY_FILE.into());
        let InForce {
            policy,
            origin: policy_origin,
        } = InForce::for_change(repo, &change, only_policy_changed)?;
        Ok(Self {
            repo,
            change,
            policy,
            policy_origin,
            files,
            added_records,
            broken_records,
            adopting_files: Vec::new(),
        })
    }

    /// The subject for another change in the same repository, such as this one after a fix.
    pub fn with_change(&self, change: Change) -> Result<Self> {
        let mut subject = Self::load(self.repo, change)?;
        if subject.adopts_the_gate() {
            subject.adopting_files.clone_from(&self.adopting_files);
        }
        Ok(subject)
    }

    /// Whether this change brings the first policy.
    pub fn adopts_the_gate(&self) -> bool {
        self.change
            .file(&POLICY_FILE.into())
            .is_some_and(|file| file.old.is_none())
    }

    /// `files`, without those that adopt the gate or repair its policy. The policy's `exempt` is not applied.
    pub fn files_to_review(&self) -> Result<Vec<FileChange>> {
        if self.policy_origin == Origin::Repaired {
            return Ok(Vec::new());
        }
        let mut files = self.files.clone();
        files.retain(|file| !self.adopting_files.contains(file));
        Ok(files)
    }

    /// The valid and trusted records of one kind that the change adds, oldest first. They are in memory
    /// already. The gate itself reports those that are left out.
    pub fn added<T: Record>(&self) -> Vec<Stored<T>> {
        oldest_first(
            self.added_records
                .iter()
                .filter_map(|(path, envelope)| self.accept(path, envelope))
                .collect(),
        )
    }

    /// Those that stand in the base, and that the change keeps. With none there, this starts no process.
    pub fn inherited<T: Record>(&self) -> Result<Vec<Stored<T>>> {
        let (base, folder) = (&self.change.base, folder_of(T::KIND));
        if !self.repo.has_folder(base, &folder)? {
            return Ok(Vec::new());
        }
        let mut files = self.repo.list(base, &[folder])?;
        files.retain(|(path, _)| self.change.file(path).is_none());
        self.load_records(files)
    }

    /// Those that the change's commits added and deleted again. This runs git.
    pub fn pruned<T: Record>(&self) -> Result<Vec<Stored<T>>> {
        let Some(target) = &self.change.scope.target_commit else {
            return Ok(Vec::new());
        };
        let base = self
            .change
            .scope
            .base_commit
            .iter()
            .map(|base| format!("^{base}"));
        let revisions: Vec<String> = base.chain([target.to_string()]).collect();
        let mut entries = Vec::new();
        for (path, entry) in History::of(self.repo, &revisions, &folder_of(T::KIND))?.0 {
            if self.change.file(&path).is_none()
                && self.repo.entry(&self.change.base, &path)?.is_none()
            {
                entries.push((path, entry));
            }
        }
        self.load_records(entries)
    }

    /// All those in the target, and the pruned ones. This runs git and reads each, so try `added` first.
    pub fn all<T: Record>(&self) -> Result<Vec<Stored<T>>> {
        let mut records =
            self.load_records(self.repo.list(&self.change.target, &[folder_of(T::KIND)])?)?;
        records.extend(self.pruned()?);
        Ok(oldest_first(records))
    }

    /// The valid and trusted records among these files, oldest first.
    pub fn load_records<T: Record>(
        &self,
        files: impl IntoIterator<Item = (RepoPath, Entry)>,
    ) -> Result<Vec<Stored<T>>> {
        let mut records = Vec::new();
        for (path, entry) in files.into_iter().filter(|(path, _)| has_record_path(path)) {
            records.extend(
                read(self.repo, &path, &entry)?
                    .ok()
                    .and_then(|envelope| self.accept(&path, &envelope)),
            );
        }
        Ok(oldest_first(records))
    }

    /// `None` if the record is of another kind, is not valid, or lacks a signature that the policy demands.
    pub fn accept<T: Record>(&self, path: &RepoPath, envelope: &Envelope) -> Option<Stored<T>> {
        let record = (envelope.kind == T::KIND).then(|| envelope.body().ok())??;
        let signer = envelope
            .trusted_signer(T::SIGNED_BY, &self.policy.trust)
            .ok()?;
        Some(Stored {
            path: path.clone(),
            created: envelope.created,
            signer,
            record,
        })
    }
}

fn oldest_first<T>(mut records: Vec<Stored<T>>) -> Vec<Stored<T>> {
    records.sort_by_key(|stored| stored.created);
    records
}
