//! What the scan would have said of past commits, under the policy of today.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use rayon::prelude::*;
use serde::Serialize;

use crate::evidence::{Subject, has_record_path};
use crate::gate;
use crate::git::{ObjectId, POLICY_FILE, Repo};
use crate::policy::{InForce, Origin};
use crate::report::{Finding, GateOutcome};

/// Folders with these names usually hold code that nobody here wrote.
const GENERATED: [&str; 13] = [
    "__generated__",
    "_vendor",
    "autogen",
    "codegen",
    "dist",
    "external",
    "gen",
    "generated",
    "node_modules",
    "third-party",
    "third_party",
    "vendor",
    "vendored",
];
const MOST_CODES: usize = 5;

#[derive(Default, Serialize)]
pub struct Replay {
    pub commits: usize,
    /// How many of them have a blocking finding.
    pub blocked: usize,
    pub rules: BTreeMap<&'static str, RuleCount>,
    /// The blocking findings, newest commit first.
    pub findings: Vec<Blocked>,
    /// The commits that the scan could not decide on, each with the cause.
    pub undecided: Vec<String>,
    pub suggestions: Suggestions,
}

#[derive(Default, Serialize)]
pub struct RuleCount {
    /// The commits that it blocks.
    pub commits: usize,
    pub errors: usize,
    pub warnings: usize,
}

#[derive(Serialize)]
pub struct Blocked {
    pub commit: ObjectId,
    #[serde(flatten)]
    pub finding: Finding,
}

/// Values for the policy, each with the number of blocking findings that it concerns.
#[derive(Default, Serialize)]
pub struct Suggestions {
    pub exclude: BTreeMap<String, usize>,
    pub allow: BTreeMap<String, usize>,
}

/// `steps` are commits with their parents. `progress` is called after each.
pub fn run(
    repo: &Repo,
    steps: &[(ObjectId, ObjectId)],
    progress: &(dyn Fn() + Sync),
) -> Result<Replay> {
    // The work tree's policy comes first, so that an edit can be tried before it is committed.
    let InForce { policy, .. } = match repo
        .root()
        .ok()
        .filter(|root| root.join(POLICY_FILE).exists())
    {
        Some(root) => InForce::in_folder(root)?,
        None => InForce::at_head(repo)?,
    };
    let scan = |(commit, parent): &(ObjectId, ObjectId)| {
        let change = repo.step_change(parent, commit)?;
        let mut files = change.files.clone();
        files.retain(|file| !has_record_path(&file.path));
        let subject = Subject {
            repo,
            change,
            policy: policy.clone(),
            policy_origin: Origin::Adopted,
            files,
            added_records: Vec::new(),
            broken_records: Vec::new(),
            adopting_files: Vec::new(),
        };
        let outcome = gate::scan_files(&subject, &subject.files);
        progress();
        outcome
    };
    let outcomes: Vec<Result<GateOutcome>> = steps.par_iter().map(scan).collect();
    let mut replay = Replay::default();
    for ((commit, _), outcome) in steps.iter().zip(outcomes) {
        replay.add(
            commit,
            outcome.unwrap_or_else(|error| GateOutcome::undecided(&error)),
        );
    }
    replay.suggestions = suggest(&replay.findings);
    Ok(replay)
}

impl Replay {
    fn add(&mut self, commit: &ObjectId, outcome: GateOutcome) {
        self.commits += 1;
        if let Some(error) = outcome.errors.first() {
            self.undecided
                .push(format!("{}: {}", commit.short(), error.message));
        }
        let mut blocking_rules = BTreeSet::new();
        for finding in outcome.findings {
            let count = self.rules.entry(finding.rule).or_default();
            if !finding.blocks() {
                count.warnings += 1;
                continue;
            }
            count.errors += 1;
            count.commits += usize::from(blocking_rules.insert(finding.rule));
            self.findings.push(Blocked {
                commit: commit.clone(),
                finding,
            });
        }
        self.blocked += usize::from(!blocking_rules.is_empty());
    }
}

fn suggest(findings: &[Blocked]) -> Suggestions {
    let mut suggestions = Suggestions::default();
    let mut codes: BTreeMap<&str, usize> = BTreeMap::new();
    for Blocked { finding, .. } in findings {
        let path = finding
            .path
            .as_ref()
            .map(ToString::to_string)
            .unwrap_or_default();
        if let Some(pattern) = generated_pattern(&path) {
            *suggestions.exclude.entry(pattern).or_default() += 1;
        } else if finding.rule == "suppression" {
            for code in &finding.codes {
                *codes.entry(code).or_default() += 1;
            }
        }
    }
    let mut repeated: Vec<(&str, usize)> =
        codes.into_iter().filter(|(_, uses)| *uses > 1).collect();
    repeated.sort_by_key(|(_, uses)| std::cmp::Reverse(*uses));
    suggestions.allow = repeated
        .into_iter()
        .take(MOST_CODES)
        .map(|(code, uses)| (code.to_owned(), uses))
        .collect();
    suggestions
}

/// `api/gen/client.go` gives `api/gen/**`, and `api/user.pb.go` gives `*.pb.go`.
fn generated_pattern(path: &str) -> Option<String> {
    let parts: Vec<&str> = path.split('/').collect();
    let (name, folders) = parts.split_last()?;
    if let Some(depth) = folders
        .iter()
        .position(|folder| GENERATED.contains(&folder.to_lowercase().as_str()))
    {
        return Some(format!(
            "{}/**",
            globset::escape(&folders[..=depth].join("/"))
        ));
    }
    let marks = [
        ".pb.",
        "_pb2.",
        "_pb2_grpc.",
        ".gen.",
        "_gen.",
        ".generated.",
        "_generated.",
        ".min.",
    ];
    let start = marks.iter().find_map(|mark| name.rfind(mark))?;
    Some(format!("*{}", globset::escape(&name[start..])))
}
