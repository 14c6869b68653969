//! `crucible-gate spec status`

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;
use serde_json::json;

use crate::cli::output::{Exit, Output};
use crate::evidence::Subject;
use crate::text::printable;
use crate::workflow::spec::{Kind, Stage, Work, describe};

#[derive(Serialize)]
pub struct Standing {
    name: String,
    path: String,
    kind: Option<Kind>,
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
    specs: Vec<&'a Standing>,
}

impl Standing {
    pub fn of(work: &Work) -> Result<Self> {
        let document = &work.spec.document;
        Ok(Self {
            name: work.name().to_owned(),
            path: work.spec.pin.path.to_string(),
            kind: document.kind(),
            phase: document.phase().map(str::to_owned),
            stage: work.stage()?,
            met: work.met(),
            total: document.items().count(),
            flag: work.flag().map(str::to_owned),
            next: work.next_step()?,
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
        lines.extend((self.stage != Stage::Verified).then(|| format!("    next: {}", self.next)));
        lines
            .iter()
            .map(|line| format!("{}\n", printable(line)))
            .collect()
    }
}

pub fn run(subject: Subject, name: Option<&str>, output: Output) -> Result<Exit> {
    let works = if name.is_some() {
        vec![Work::find(subject, name)?]
    } else {
        Work::all(&subject)?
    };
    let standings = works.iter().map(Standing::of).collect::<Result<Vec<_>>>()?;
    let phases = by_phase(&standings);
    let report = works
        .first()
        .filter(|_| name.is_some())
        .and_then(Work::report);
    output.emit(
        &json!({ "phases": phases, "specs": standings, "report": report }),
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
fn by_phase(standings: &[Standing]) -> Vec<Phase<'_>> {
    let mut groups: BTreeMap<_, Vec<&Standing>> = BTreeMap::new();
    for standing in standings {
        let phase = standing.phase.as_deref();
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
            .push(standing);
    }
    let phase = |((.., phase), specs): ((_, _, _), Vec<_>)| {
        let verified = specs
            .iter()
            .filter(|standing: &&&Standing| standing.stage == Stage::Verified)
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
                .map(|standing| standing.lines())
                .collect::<String>()
        )
    }
}
