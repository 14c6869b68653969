//! The lists of findings in a packet. They are fenced, since a reviewer's words are no instruction to the next one.

use serde_json::{Value, json};

use crate::agents::fence;
use crate::review::Finding;
use crate::review::rounds::Round;
use crate::review::session::{Facts, Pass};

const MOST_REMARKS: usize = 100;

pub struct Lists<'a> {
    pub pass: &'a Pass,
    pub facts: &'a Facts,
}

impl Lists<'_> {
    /// Warnings, waivers and the results of runs.
    pub fn remarks(&self) -> String {
        let all = self
            .facts
            .check_results()
            .iter()
            .flat_map(|result| &result.remarks);
        let own: Vec<&str> = all
            .filter(|remark| self.pass.is_concerned_by(remark))
            .map(|remark| remark.text.as_str())
            .collect();
        if own.is_empty() {
            return String::new();
        }
        let shown: String = own
            .iter()
            .take(MOST_REMARKS)
            .map(|text| format!("{text}\n"))
            .collect();
        let mut text = format!(
            "The gate has checked this content itself. A warning is a place to look, and not yet a fault.\n\n{}",
            fence("results", &shown)
        );
        if own.len() > MOST_REMARKS {
            text += &format!("And {} more.", own.len() - MOST_REMARKS);
        }
        text
    }

    /// What was refuted, kept as a note, or waived.
    pub fn settled(&self) -> String {
        let mut entries = Vec::new();
        for (finding, ruling) in self.pass.rounds.iter().flat_map(|round| round.ruled(false)) {
            let mut entry = described(finding, "refuted_because", &ruling.reason);
            entry["file_changed_since"] = (!finding.is_against_any(&self.pass.files)).into();
            entries.push(entry);
        }
        entries.extend(self.accepted_entries());
        listed("settled findings", entries)
    }

    /// Confirmed findings that need no fix.
    pub fn accepted(&self) -> String {
        listed("accepted findings", self.accepted_entries())
    }

    fn accepted_entries(&self) -> Vec<Value> {
        let mut entries = Vec::new();
        for finding in self.pass.rounds.iter().flat_map(Round::confirmed) {
            if self.facts.rules().is_note(finding) {
                entries.push(described(
                    finding,
                    "settled_because",
                    "it is kept as a minor note",
                ));
            } else if self.facts.waived.contains(&finding.fingerprint)
                && finding.is_against_any(&self.pass.files)
            {
                entries.push(described(finding, "settled_because", "a person waived it"));
            }
        }
        entries
    }

    pub fn attack(&self) -> String {
        let Some(round) = self.pass.rounds.last() else {
            return String::new();
        };
        if !round.attack.findings.is_empty() {
            let list = listed(
                "findings",
                round.attack.findings.iter().map(to_rule_on).collect(),
            );
            format!("The gate has found each quote in its file.\n\n{list}")
        } else if round.light {
            "There was no attacker: you are the only reviewer of this change.".to_owned()
        } else {
            "The attacker reported nothing.".to_owned()
        }
    }

    pub fn referred(&self) -> String {
        let referred = self
            .pass
            .rounds
            .last()
            .into_iter()
            .flat_map(|round| &round.referred);
        let list = listed("referred findings", referred.map(to_rule_on).collect());
        if list.is_empty() {
            return list;
        }
        format!(
            "Rule on these too. Changed behaviour means that a test of the base fails on the new source, and that the \
             change edited or removed that test. Refute it if the change evidently means the new behaviour, and confirm \
             it if the test was bent to hide a fault. Refute a disputed witness only if it asks for the wrong thing and \
             the fault is gone.\n\n{list}"
        )
    }

    pub fn widening(&self) -> String {
        let Some(widening) = &self.pass.widening else {
            return String::new();
        };
        let paths: Vec<String> = widening.paths.iter().map(ToString::to_string).collect();
        format!(
            "A fix added these files or left the folders of the findings. That is justified only if no proper fix \
             was possible otherwise. You must rule on it.\n\n{}",
            listed(
                "last resort",
                vec![json!({"files": paths, "declared_reason": widening.reason})]
            )
        )
    }

    pub fn faults(&self) -> String {
        let mut entries = Vec::new();
        for open in self.pass.own(&self.facts.open) {
            let mut entry = described(&open.finding, "confirmed_because", &open.reason);
            entry["detail"] = open.finding.detail.as_str().into();
            add_witness(&mut entry, &open.finding);
            entries.push(entry);
        }
        let mut text = listed("confirmed findings", entries);
        for failure in self.pass.failures(self.facts) {
            text.push_str(&fence("failed check", &failure));
        }
        let strays: Vec<Value> = self
            .pass
            .strays()
            .iter()
            .map(|path| path.to_string().into())
            .collect();
        if !strays.is_empty() {
            text.push_str("\nThese files were added, or are outside the findings' folders. Undo that, or declare a last resort.\n");
            text.push_str(&listed("paths", strays));
        }
        text
    }

    /// The faults that the latest fix was made for.
    pub fn repaired(&self) -> String {
        let mut entries = Vec::new();
        if let Some(round) = self
            .pass
            .rounds
            .iter()
            .rfind(|round| round.fixes().next().is_some())
        {
            for finding in round
                .confirmed()
                .filter(|finding| !self.facts.rules().is_note(finding))
            {
                if !finding.is_against_any(&self.pass.files) {
                    entries.push(json!({"path": finding.path, "title": finding.title, "detail": finding.detail}));
                }
            }
        }
        listed("earlier findings", entries)
    }
}

fn to_rule_on(finding: &Finding) -> Value {
    let mut entry = json!({
        "id": finding.id, "path": finding.path, "line": finding.line,
        "quote": finding.quote, "title": finding.title, "detail": finding.detail,
    });
    add_witness(&mut entry, finding);
    entry
}

fn add_witness(entry: &mut Value, finding: &Finding) {
    if let Some(witness) = &finding.witness {
        entry["witness"] = json!(witness);
    }
}

fn described(finding: &Finding, key: &str, reason: &str) -> Value {
    let mut entry = json!({"path": finding.path, "line": finding.line, "quote": finding.quote, "title": finding.title});
    if !reason.is_empty() {
        entry[key] = reason.into();
    }
    entry
}

/// One JSON object a line.
fn listed(label: &str, entries: Vec<Value>) -> String {
    if entries.is_empty() {
        return String::new();
    }
    fence(
        label,
        &entries
            .iter()
            .map(|entry| format!("{entry}\n"))
            .collect::<String>(),
    )
}
