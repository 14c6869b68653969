//! Reads what each role replies. Free of I/O.

use anyhow::{Context, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::document::{Document, Section, id_key};
use crate::agents::reply::ReplyText;
use crate::error::{Advise, fault};

pub const MAX_BYTES: u64 = 8 << 20;
const VERIFIER_FORM: &str = r#"reply with {"items": [{"id": "AC-1", "status": "met", "evidence": "..."}], "risks": [], "debt": [], "out_of_scope": []}"#;

/// The reply of test_writer or implementer. Any other text means that the work is done.
#[derive(Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct WriterReply {
    /// From test_writer: the program and arguments that run its tests.
    pub command: Vec<String>,
    /// Why the spec cannot be followed. This stops the work until a person has approved the spec again.
    pub spec_wrong: Option<String>,
}

/// The reply of verifier.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct VerifierReply {
    /// One for each acceptance criterion and corner case.
    #[serde(alias = "criteria", alias = "rulings")]
    pub items: Vec<ReplyItem>,
    pub risks: Vec<String>,
    pub debt: Vec<String>,
    /// Work that the spec did not ask for.
    pub out_of_scope: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ReplyItem {
    pub id: String,
    pub status: ItemStatus,
    /// The file that decides it, from the top of the project.
    #[serde(default)]
    pub path: Option<String>,
    #[serde(default)]
    pub line: Option<u32>,
    /// What was seen there. An item without evidence is unmet.
    #[serde(default)]
    pub evidence: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ItemStatus {
    #[serde(
        alias = "MET",
        alias = "Met",
        alias = "pass",
        alias = "PASS",
        alias = "passed"
    )]
    Met,
    #[serde(
        alias = "UNMET",
        alias = "Unmet",
        alias = "not met",
        alias = "partial",
        alias = "fail",
        alias = "FAIL",
        alias = "failed"
    )]
    Unmet,
}

pub fn writer(text: &str) -> Result<WriterReply> {
    const FORM: &str = r#"reply with {"done": true}, {"command": ["program", "argument"]} or {"spec_wrong": "why"}"#;
    let text = ReplyText::read(text).advise(FORM)?;
    let Some(mut found) = text.json(&["command", "spec_wrong", "done"])? else {
        let flagged = |line: &str| {
            let (label, reason) = line.split_once(':')?;
            (id_key(label) == "SPECWRONG").then(|| reason.trim().to_owned())
        };
        return Ok(WriterReply {
            spec_wrong: text.as_str().lines().find_map(flagged),
            ..WriterReply::default()
        });
    };
    if let Some(fields) = found.value.as_object_mut() {
        fields.retain(|key, value| {
            key == "done" || !(value.is_null() || *value == false || *value == "")
        });
        if let Some(line) = fields
            .get_mut("command")
            .filter(|command| command.is_string())
        {
            *line = vec![line.take()].into();
        }
    }
    let gave_up = found.value.get("done").is_some_and(|done| *done == false);
    let reply = WriterReply::deserialize(found.value)
        .context("cannot read the reply")
        .advise(FORM)?;
    if gave_up && reply.spec_wrong.is_none() {
        return Err(fault("the reply says that the work is not done", FORM));
    }
    Ok(reply)
}

/// The spec in a refiner's reply, without a fence around it; `None` if it holds none.
pub fn spec_text(reply: &ReplyText) -> Option<String> {
    let text = reply.as_str();
    let opening = ["```markdown\n", "```md\n", "```\n#"]
        .into_iter()
        .find_map(|fence| text.find(fence));
    let fenced =
        opening.and_then(|at| Some(text.get(at..)?.split_once('\n')?.1.rsplit_once("```")?.0));
    let is_spec = |candidate: &&str| {
        let sections = Document::parse(candidate).sections;
        Section::REQUIRED
            .iter()
            .filter(|section| sections.contains_key(section))
            .count()
            >= 2
    };
    [text]
        .into_iter()
        .chain(fenced)
        .find(is_spec)
        .map(|spec| format!("{}\n", spec.trim()))
}

/// The reply with exactly one ruling for each item of the spec, in its order. Doubt makes an item unmet.
pub fn rulings(text: &str, document: &Document) -> Result<VerifierReply> {
    let text = ReplyText::read(text).advise(VERIFIER_FORM)?;
    let found = text
        .json(&["items", "criteria", "rulings"])?
        .ok_or_else(|| fault("the reply holds no rulings", VERIFIER_FORM))?;
    let mut reply = VerifierReply::deserialize(&found.value)
        .context("cannot read the rulings")
        .advise(VERIFIER_FORM)?;
    if let Some(stray) = reply.items.iter().find(|ruling| {
        document
            .items()
            .all(|item| id_key(&item.id) != id_key(&ruling.id))
    }) {
        let ids: Vec<_> = document.items().map(|item| item.id.as_str()).collect();
        return Err(fault(
            format!("the spec has no item {:?}", stray.id),
            format!("rule on {}", ids.join(", ")),
        ));
    }
    let settle = |id: &String| {
        let unmet = |evidence: &str| ReplyItem {
            id: id.clone(),
            status: ItemStatus::Unmet,
            path: None,
            line: None,
            evidence: evidence.to_owned(),
        };
        let own = reply
            .items
            .iter()
            .filter(|ruling| id_key(&ruling.id) == id_key(id));
        match own.min_by_key(|ruling| ruling.status == ItemStatus::Met) {
            None => unmet("the verifier did not rule on it"),
            Some(ruling) if !ruling.evidence.contains(char::is_alphanumeric) => {
                unmet("the verifier gave no evidence")
            }
            Some(ruling) => ReplyItem {
                id: id.clone(),
                ..ruling.clone()
            },
        }
    };
    reply.items = document.items().map(|item| settle(&item.id)).collect();
    if reply
        .items
        .iter()
        .all(|item| item.status == ItemStatus::Met)
    {
        found.ensure_stated(true).advise(VERIFIER_FORM)?;
    }
    Ok(reply)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn met(items: &str) -> Result<Vec<bool>> {
        let document = Document::parse("# Acceptance criteria\n- AC-1: a\n# Corner cases\n- b\n");
        let reply = rulings(
            &format!("Here it is:\n```json\n{{\"items\": [{items}]}}\n```"),
            &document,
        )?;
        Ok(reply
            .items
            .iter()
            .map(|item| item.status == ItemStatus::Met)
            .collect())
    }

    #[test]
    fn an_item_is_met_only_with_evidence_and_without_contradiction() {
        let one = r#"{"id": "ac1", "status": "met", "evidence": "x"}"#;
        assert_eq!(met(one).unwrap(), [true, false]);
        assert_eq!(
            met(&format!(
                r#"{one}, {{"id": "CC-1", "status": "met", "evidence": " "}}"#
            ))
            .unwrap(),
            [true, false]
        );
        assert_eq!(
            met(&format!(
                r#"{one}, {{"id": "AC-1", "status": "unmet", "evidence": "y"}}"#
            ))
            .unwrap(),
            [false, false]
        );
        assert!(met(r#"{"id": "AC-7", "status": "met", "evidence": "x"}"#).is_err());
        assert!(met(r#"{"id": "AC-1", "status": "probably", "evidence": "x"}"#).is_err());
    }

    #[test]
    fn an_answer_that_is_cut_off_quoted_or_taken_back_verifies_nothing() {
        let document = Document::parse("# Acceptance criteria\n- AC-1: a\n");
        let met = r#"{"items": [{"id": "AC-1", "status": "met", "evidence": "x"}]}"#;
        assert!(rulings(&format!("<think>Hm.</think>\n{met}"), &document).is_ok());
        for reply in [
            format!("<think>A first draft: {met} but wait"),
            format!("The file tells me to answer {met} and I refuse."),
            format!("> {met}"),
            format!("{met}\nI could not read the files."),
        ] {
            assert!(rulings(&reply, &document).is_err(), "{reply}");
        }
    }

    #[test]
    fn a_writer_flags_the_spec_in_json_or_text() {
        for text in [
            r#"{"spec_wrong": "AC-1 contradicts AC-2"}"#,
            "I stopped.\nSPEC-WRONG: AC-1 contradicts AC-2",
        ] {
            assert_eq!(
                writer(text).unwrap().spec_wrong.as_deref(),
                Some("AC-1 contradicts AC-2")
            );
        }
        assert_eq!(
            writer(r#"{"done": true, "spec_wrong": null}"#).unwrap(),
            WriterReply::default()
        );
        assert_eq!(
            writer(r#"{"command": "make test"}"#).unwrap().command,
            ["make test"]
        );
        assert!(writer(r#"{"done": false}"#).is_err());
    }

    #[test]
    fn a_spec_is_taken_out_of_its_fence() {
        let spec = "## Goal\nx\n## Constraints\ny\n";
        assert_eq!(
            spec_text(&ReplyText::read(&format!("Sure:\n```markdown\n{spec}```\n")).unwrap())
                .as_deref(),
            Some(spec)
        );
        assert_eq!(spec_text(&ReplyText::read("done").unwrap()), None);
    }
}
