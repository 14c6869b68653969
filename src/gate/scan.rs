//! The `scan` gate: hands a change's files to the scan.

use std::collections::HashSet;

use anyhow::{Context, Result};

use crate::evidence::Subject;
use crate::git::{self, Entry, FileChange, Merge, Mode, RepoPath};
use crate::report::{Finding, GateOutcome, Skipped};
use crate::scan::{self, Side};

/// The scan reads unchanged files only for the tool settings in them.
const MAX_SETTINGS_BYTES: u64 = 1 << 20;

pub fn check(subject: &Subject) -> Result<GateOutcome> {
    let mut outcome = check_files(subject, &subject.files)?;
    outcome
        .skipped
        .extend(subject.files.iter().filter_map(not_a_file));
    let nested = subject.change.target.unread().iter();
    outcome
        .skipped
        .extend(nested.map(|path| Skipped::new(path, "a nested repository with no commit")));
    Ok(outcome)
}

/// Scans these files as if they were the change.
pub fn check_files(subject: &Subject, files: &[FileChange]) -> Result<GateOutcome> {
    // Conflict markers do not parse, so the base is scanned once for each side. What any side had is not new.
    let merges = subject.change.conflicted_merges();
    let mut outcome = scan_against(subject, files, None)?;
    for merge in merges {
        let against_theirs = scan_against(subject, files, Some(merge))?;
        let new_to_them: HashSet<_> = against_theirs.findings.iter().map(place).collect();
        outcome
            .findings
            .retain(|finding| new_to_them.contains(&place(finding)));
        outcome.errors.extend(against_theirs.errors);
        outcome.errors.dedup();
    }
    Ok(outcome)
}

fn place(finding: &Finding) -> (&'static str, Option<RepoPath>, Option<usize>, Option<usize>) {
    (
        finding.rule,
        finding.path.clone(),
        finding.line,
        finding.column,
    )
}

fn not_a_file(file: &FileChange) -> Option<Skipped> {
    match file.new.as_ref()?.mode {
        Mode::Symlink => Some(Skipped::new(&file.path, "a symbolic link")),
        Mode::Submodule => Some(Skipped::new(&file.path, "a submodule")),
        Mode::File | Mode::Executable => None,
    }
}

fn scan_against(
    subject: &Subject,
    files: &[FileChange],
    theirs_in: Option<&Merge>,
) -> Result<GateOutcome> {
    let is_file = |entry: &Option<Entry>| entry.as_ref().is_some_and(|entry| entry.mode.is_file());
    let files: Vec<&FileChange> = files
        .iter()
        .filter(|file| is_file(&file.old) || is_file(&file.new))
        .collect();
    let listed = |file: &&FileChange| scan::File {
        path: file.path.clone(),
        has_old: is_file(&file.old),
        has_new: is_file(&file.new),
    };
    let listing: Vec<scan::File> = files.iter().map(listed).collect();
    scan::scan(
        &listing,
        &Blobs {
            subject,
            files,
            theirs_in,
        },
        &subject.policy,
        &|| (),
    )
}

struct Blobs<'a> {
    subject: &'a Subject<'a>,
    files: Vec<&'a FileChange>,
    /// The one merge whose conflicts are settled for their side. All others are settled for ours.
    theirs_in: Option<&'a Merge>,
}

impl Blobs<'_> {
    fn entry(&self, file: usize, side: Side) -> Result<&Entry> {
        let file = self.files[file];
        let entry = if side == Side::Old {
            &file.old
        } else {
            &file.new
        };
        entry
            .as_ref()
            .with_context(|| format!("{} has no such side", file.path))
    }
}

impl scan::Source for Blobs<'_> {
    fn size(&self, file: usize, side: Side) -> Result<u64> {
        self.subject.repo.blob_size(&self.entry(file, side)?.id)
    }

    fn read(&self, file: usize, side: Side) -> Result<Vec<u8>> {
        let mut content = self.subject.repo.blob(&self.entry(file, side)?.id)?;
        if side == Side::Old {
            // The last merge's markers stand round those of the earlier ones.
            for merge in self.subject.change.conflicted_merges().into_iter().rev() {
                let is_theirs = self
                    .theirs_in
                    .is_some_and(|chosen| chosen.theirs == merge.theirs);
                let kept = if is_theirs {
                    git::Side::Theirs
                } else {
                    git::Side::Ours
                };
                content = git::keep_side(merge, &content, kept);
            }
        }
        Ok(content)
    }

    fn read_base(&self, path: &str) -> Result<Option<Vec<u8>>> {
        let repo = self.subject.repo;
        match repo.entry(&self.subject.change.base, &path.into())? {
            Some(entry)
                if entry.mode.is_file() && repo.blob_size(&entry.id)? <= MAX_SETTINGS_BYTES =>
            {
                repo.blob(&entry.id).map(Some)
            }
            _ => Ok(None),
        }
    }

    fn files_below(&self, path: &str) -> Result<Option<Vec<git::RepoPath>>> {
        let target = &self.subject.change.target;
        let files = self.subject.repo.list(target, &[path.into()])?;
        Ok(Some(files.into_iter().map(|(path, _)| path).collect()))
    }

    fn has_folder(&self, side: Side, folder: &str) -> Result<bool> {
        let change = &self.subject.change;
        let snapshot = if side == Side::Old {
            &change.base
        } else {
            &change.target
        };
        self.subject.repo.has_folder(snapshot, &folder.into())
    }
}
