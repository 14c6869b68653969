//! A spec's file: finding it, reading it, and starting one.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, ensure};

use super::document::{Document, SpecKind, content_hash};
use super::records::{Approval, Pin};
use crate::error::fault;
use crate::evidence::Subject;
use crate::files::{check_name, read_if_present, safe_join, write_atomic_via};
use crate::git::{Entry, Repo, RepoPath};
use crate::running::parts::{Part, part_of};
use crate::text::{decode, name_some, nearest};
use crate::workflow::names::name_from;

pub const MAX_BYTES: u64 = 1 << 20;
const TEMPLATE: &str = include_str!("template.md");

pub struct Spec {
    pub pin: Pin,
    pub text: String,
    pub document: Document,
}

/// What a new spec starts from.
#[derive(Default)]
pub struct Seed {
    pub request: String,
    pub kind: Option<SpecKind>,
    pub phase: Option<String>,
}

impl Spec {
    pub fn read(repo: &Repo, path: &RepoPath) -> Result<Self> {
        let bytes = read_if_present(&safe_join(repo.root()?, &path.to_path_buf())?, MAX_BYTES)?;
        let missing = || {
            fault(
                format!("there is no spec at {path}"),
                "restore it, or start one with `crucible-gate spec new NAME`",
            )
        };
        let text = decode(&bytes.ok_or_else(missing)?)?.into_owned();
        let pin = Pin {
            name: name_of(path),
            path: path.clone(),
            sha256: content_hash(&text),
        };
        Ok(Self {
            pin,
            document: Document::parse(&text),
            text,
        })
    }
}

/// The text of a spec in git; `None` for what cannot be one.
pub fn text_of(repo: &Repo, entry: Option<Entry>) -> Result<Option<String>> {
    match entry {
        Some(entry) if entry.mode.is_file() && repo.blob_size(&entry.id)? <= MAX_BYTES => {
            Ok(Some(decode(&repo.blob(&entry.id)?)?.into_owned()))
        }
        _ => Ok(None),
    }
}

fn name_of(path: &RepoPath) -> String {
    let stem = path
        .to_path_buf()
        .file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned();
    stem.replace(' ', "-")
}

/// Every spec in the work tree: those in the policy's folder, and approved ones elsewhere.
pub fn all(subject: &Subject) -> Result<BTreeSet<RepoPath>> {
    let folder = subject.policy.workflow.specs.trim_end_matches('/').into();
    let mut paths: Vec<_> = subject
        .repo
        .list(&subject.change.target, &[folder])?
        .into_iter()
        .map(|(path, _)| path)
        .collect();
    paths.retain(|path| {
        part_of(&subject.policy, path) == Part::Spec
            && !name_of(path).eq_ignore_ascii_case("readme")
    });
    for stored in subject.all::<Approval>()? {
        if subject
            .change
            .target_entry(subject.repo, &stored.record.spec.path)?
            .is_some()
        {
            paths.push(stored.record.spec.path);
        }
    }
    Ok(paths.into_iter().collect())
}

pub fn is_markdown(name: &str) -> bool {
    name.to_lowercase().ends_with(".md")
}

pub fn is_file_name(typed: &str) -> bool {
    is_markdown(typed) || (typed.contains(['/', '\\']) && Path::new(typed).is_file())
}

/// The path for a name or a file that the user typed, whether or not the spec exists.
pub fn locate(subject: &Subject, typed: &str) -> Result<RepoPath> {
    let (name, file) = if is_file_name(typed) {
        let path = subject.repo.path_from_argument(Path::new(typed))?;
        (name_of(&path), Some(path))
    } else {
        (name_from(typed)?, None)
    };
    check_name(&name)?;
    // The gate looks for edited specs among Markdown files alone.
    if file.is_some() && !is_markdown(typed) {
        return Err(fault(
            format!("{typed} cannot be a spec, as its name does not end in `.md`"),
            "rename it",
        ));
    }
    let mut namesakes = all(subject)?;
    namesakes.retain(|path| name_of(path) == name);
    if Path::new(typed).exists() {
        namesakes.extend(file.clone());
    }
    if namesakes.len() > 1 {
        let listed = name_some(&Vec::from_iter(namesakes));
        return Err(fault(
            format!("more than one spec is called `{name}`: {listed}"),
            "rename all but one of them",
        ));
    }
    let folder = subject.policy.workflow.specs.trim_end_matches('/');
    let usual = RepoPath::new(format!("{folder}/{name}.md"));
    Ok(namesakes.pop_first().or(file).unwrap_or(usual))
}

pub fn exists(repo: &Repo, path: &RepoPath) -> Result<bool> {
    Ok(safe_join(repo.root()?, &path.to_path_buf())?.exists())
}

pub fn unknown(subject: &Subject, typed: &str) -> Result<anyhow::Error> {
    let known: Vec<_> = all(subject)?.iter().map(name_of).collect();
    let guess = nearest(typed, known.iter().map(String::as_str))
        .map(|near| format!("did you mean `{near}`? "))
        .unwrap_or_default();
    Ok(fault(
        format!("there is no spec `{typed}`"),
        format!("{guess}`crucible-gate spec new NAME` starts one"),
    ))
}

pub fn create(repo: &Repo, path: &RepoPath, seed: &Seed) -> Result<()> {
    if exists(repo, path)? {
        return Err(fault(
            format!("{path} exists already"),
            "edit it, or choose another name",
        ));
    }
    let mut text = format!("# {}\n\n", name_of(path));
    text.extend(seed.kind.map(|kind| format!("Kind: {}\n\n", kind.name())));
    text.extend(
        seed.phase
            .as_ref()
            .map(|phase| format!("Phase: {}\n\n", phase.replace(char::is_control, " "))),
    );
    if !seed.request.trim().is_empty() {
        text += &format!(
            "## Request\n\n{}\n",
            seed.request.trim().lines().map(quoted).collect::<String>()
        );
    }
    write(repo, path, &(text + TEMPLATE))
}

/// The backslash keeps a line of the request from becoming a heading of the spec.
fn quoted(line: &str) -> String {
    let line = line.trim();
    let escape = if line.starts_with(|c: char| c.is_ascii_punctuation()) {
        "\\"
    } else {
        ""
    };
    format!("> {escape}{line}\n")
}

pub fn write(repo: &Repo, path: &RepoPath, text: &str) -> Result<()> {
    ensure!(
        text.len() as u64 <= MAX_BYTES,
        "the spec would be larger than the limit of {MAX_BYTES} bytes"
    );
    write_atomic_via(
        &repo.state_dir("unfinished"),
        &safe_join(repo.root()?, &path.to_path_buf())?,
        text.as_bytes(),
    )
}
