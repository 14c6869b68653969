//! `crucible-gate spec status`

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;
use serde_json::json;

use crate::cli::output::{Exit, Output};
use crate::evidence::Subject;
use crate::text::printable;
use crate::workflow::spec::{self, SpecKind, SpecState, Stage, describe, stage};

#[derive(Serialize)]
pub struct SpecStatus {
    name: String,
    path: String,
    kind: Option<SpecKind>,
    phase: Option<String>,
    stage: Stage,
    met: usize,
    total: usize,
    flag: Option<String>,
    pub next: String,
}

#[derive(Serialize)]
struct Phase<'a> {
    phase: Option<&'a str>,
    verified: usize,
    total: usize,
    #[serde(skip)]
    specs: Vec<&'a SpecStatus>,
}

impl SpecStatus {
    pub fn of(work: &SpecState) -> Result<Self> {
        let document = &work.spec.document;
        Ok(Self {
            name: work.name().to_owned(),
            path: work.spec.pin.path.to_string(),
            kind: document.kind(),
            phase: document.phase().map(str::to_owned),
            stage: stage::of(work)?,
            met: work.met(),
            total: document.items().count(),
            flag: work.flag().map(str::to_owned),
            next: stage::next_step(work)?,
        })
    }

    fn lines(&self) -> String {
        let kind = self
            .kind
            .map(|kind| format!(" ({})", kind.name()))
            .unwrap_or_default();
        let mut lines = vec![format!(
            "  {}{kind}: {}, {} of {} items met",
            self.name,
            self.stage.name(),
            self.met,
            self.total
        )];
        lines.extend(
            self.flag
                .iter()
                .map(|reason| format!("    flagged: {reason}")),
        );
        if self.stage != Stage::Verified {
            lines.push(format!("    next: {}", self.next));
        }
        lines
            .iter()
            .map(|line| format!("{}\n", printable(line)))
            .collect()
    }
}

pub fn run(subject: Subject, name: Option<&str>, output: Output) -> Result<Exit> {
    let works = if name.is_some() {
        vec![spec::find(subject, name)?]
    } else {
        SpecState::all(&subject)?
    };
    let statuses = works
        .iter()
        .map(SpecStatus::of)
        .collect::<Result<Vec<_>>>()?;
    let phases = by_phase(&statuses);
    let report = match name {
        Some(_) => works.first().and_then(SpecState::report),
        None => None,
    };
    output.emit(
        &json!({ "phases": phases, "specs": statuses, "report": report }),
        || {
            if phases.is_empty() {
                return "there is no spec; `crucible-gate spec new NAME` starts one".to_owned();
            }
            phases
                .iter()
                .map(Phase::lines)
                .chain(report.map(describe))
                .collect()
        },
    )?;
    Ok(Exit::Passed)
}

/// Phase 2 comes before phase 10, and specs without a phase come last.
fn by_phase(statuses: &[SpecStatus]) -> Vec<Phase<'_>> {
    let mut groups: BTreeMap<_, Vec<&SpecStatus>> = BTreeMap::new();
    for status in statuses {
        let phase = status.phase.as_deref();
        let number = phase.and_then(|phase| {
            phase
                .split(|c: char| !c.is_ascii_digit())
                .find(|digits| !digits.is_empty())
        });
        groups
            .entry((
                phase.is_none(),
                number.map(|digits| (digits.len(), digits)),
                phase,
            ))
            .or_default()
            .push(status);
    }
    let phase = |((.., phase), specs): ((_, _, _), Vec<_>)| {
        let verified = specs
            .iter()
            .filter(|status: &&&SpecStatus| status.stage == Stage::Verified)
            .count();
        Phase {
            phase,
            verified,
            total: specs.len(),
            specs,
        }
    };
    groups.into_iter().map(phase).collect()
}

impl Phase<'_> {
    fn lines(&self) -> String {
        let title = self.phase.map_or("no phase".to_owned(), |phase| {
            format!("phase {}", printable(phase))
        });
        format!(
            "{title}: {} of {} verified\n{}",
            self.verified,
            self.total,
            self.specs
                .iter()
                .map(|status| status.lines())
                .collect::<String>()
        )
    }
}
