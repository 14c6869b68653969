use std::collections::BTreeMap;

use anyhow::Result;

use super::*;
use crate::git::history::lines::hunks;
use crate::git::{Entry, FileChange, Mode, ObjectId, RepoPath};
use crate::review::passes::Size;
use crate::review::rounds::{ReviewerReport, Turn};
use crate::review::{Finding, Role};

/// Each version of a file edits the line of its first digit: 31 and 32 are two edits of line 3.
struct Versions;

impl Contents for Versions {
    fn size(&self, edges: &[FileChange]) -> Result<Size> {
        Ok(Size {
            files: edges.len(),
            lines: 1,
        })
    }

    fn footprint(&self, edges: &[FileChange]) -> Result<Footprint> {
        let old: String = (0..10).map(|line| format!("the line {line}\n")).collect();
        let mut footprint = Footprint::default();
        for edge in edges {
            let version = edge
                .new
                .as_ref()
                .unwrap()
                .id
                .as_str()
                .trim_start_matches('0');
            let new = old.replace(
                &format!("line {}", &version[..1]),
                &format!("edit {version}"),
            );
            footprint.add_hunks(&edge.path, &hunks(&old, &new, 1)?);
        }
        Ok(footprint)
    }
}

fn look_at(session: &mut Session, versions: &[(&str, u32)]) {
    let entry = |version: u32| {
        Some(Entry {
            mode: Mode::File,
            id: ObjectId::parse(format!("{version:040}")).unwrap(),
        })
    };
    let file = |(path, version): &(&str, u32)| FileChange {
        path: RepoPath::from(*path),
        old: entry(1),
        new: entry(*version),
    };
    let changed: Vec<FileChange> = versions.iter().map(file).collect();
    let change = CurrentChange {
        location: Location::default(),
        selection: String::new(),
        changed: &changed,
        wanted: BTreeMap::from_iter(
            changed
                .iter()
                .map(|file| (file.path.clone(), vec![file.clone()])),
        ),
        budget: Size {
            files: 2,
            lines: 100,
        },
        contents: &Versions,
    };
    follow(session, change).unwrap();
}

fn checked() -> Facts {
    Facts {
        checks: Some(Vec::new()),
        ..Facts::default()
    }
}

fn attacked(versions: &[(&str, u32)]) -> Session {
    let mut session = Session::default();
    look_at(&mut session, versions);
    let pass = &mut session.passes[0];
    let findings = vec![Finding::in_file(
        &pass.files[0],
        "F1".into(),
        1,
        "wrong".into(),
    )];
    record_attack(
        pass,
        ReviewerReport {
            findings,
            ..ReviewerReport::default()
        },
        &checked(),
        &[],
    );
    session
}

#[test]
fn checks_come_before_any_reviewer_and_a_failure_goes_to_the_developer() {
    let mut session = Session::default();
    look_at(&mut session, &[("a", 31)]);
    let failed = CheckResult {
        errors: vec![Remark::general("broken".into())],
        ..CheckResult::default()
    };
    let turn = |checks| {
        session.turns(&Facts {
            checks,
            ..Facts::default()
        })[0]
            .1
    };
    assert_eq!(turn(None), Turn::RunChecks);
    assert_eq!(turn(Some(vec![failed])), Turn::Ask(Role::Developer));
    assert_eq!(turn(Some(Vec::new())), Turn::Ask(Role::ExtremeAdversary));
}

#[test]
fn an_edit_of_the_reviewed_lines_voids_the_round_and_still_counts_it() {
    let mut session = attacked(&[("a", 31)]);
    look_at(&mut session, &[("a", 32)]);
    assert!(session.passes[0].rounds[0].voided);
    assert_eq!(session.passes[0].round_number(Role::ExtremeAdversary), 2);
}

#[test]
fn other_work_in_the_same_file_starts_afresh_and_the_old_review_waits() {
    let mut session = attacked(&[("a", 31)]);
    look_at(&mut session, &[("a", 81)]);
    assert!(session.passes[0].rounds.is_empty());
    look_at(&mut session, &[("a", 31)]);
    assert_eq!(
        session.turns(&checked()),
        [(0, Turn::Ask(Role::MeasuredAdversary))]
    );
}

#[test]
fn a_small_change_stays_one_pass_until_it_outgrows_the_budget() {
    let mut session = attacked(&[("a", 31)]);
    look_at(&mut session, &[("a", 31), ("b", 31)]);
    assert_eq!(session.passes.len(), 1);
    look_at(&mut session, &[("a", 31), ("b", 31), ("c", 31)]);
    assert_eq!(session.passes.len(), 2);
}

#[test]
fn the_limit_on_calls_is_shared_by_all_passes() {
    let mut session = Session::default();
    look_at(&mut session, &[("a", 31), ("b", 31), ("c", 31)]);
    let mut facts = checked();
    facts.policy.review.max_calls = Some(3);
    session.passes[0].usage.calls = 3;
    assert_eq!(
        session.turns(&facts),
        [(0, Turn::NeedsPerson), (1, Turn::NeedsPerson)]
    );
}
