//! A person's approval.

use anyhow::Result;

use super::lint::lint;
use super::records::{Approval, Verification};
use super::stage::Stage;
use super::work::Work;
use crate::evidence::{self, person};
use crate::text::{count, printable};
use crate::workflow::Ruling;

impl Work<'_> {
    /// With `later`, the work does not start, so the spec binds no change yet.
    pub fn approve(&mut self, yes: bool, later: bool) -> Result<Ruling> {
        let (name, path) = (self.name().to_owned(), self.spec.pin.path.clone());
        let remarks = lint(&self.spec.document);
        if remarks.iter().any(|remark| remark.blocks) {
            let listed: String = remarks
                .iter()
                .filter(|remark| remark.blocks)
                .map(|remark| format!("\n  {}", remark.message))
                .collect();
            return Ok(Ruling::refused(
                format!("{path} cannot be approved yet:{listed}"),
                format!("see `crucible-gate spec lint {name}`"),
            ));
        }
        if self.is_approved() && self.note.flag.is_none() {
            return Ok(Ruling::passed(format!("{path} is approved as it stands")));
        }
        let Some(confirmed) = person::confirm(&self.subject.policy, yes, &self.question())? else {
            return Ok(Ruling::refused(
                "nothing was approved",
                format!("edit {path}, then run this again"),
            ));
        };
        let repo = self.subject.repo;
        let was_built = self
            .subject
            .all::<Verification>()?
            .iter()
            .any(|stored| stored.record.spec.name == name);
        let approval = Approval {
            spec: self.spec.pin.clone(),
            by: person::name(repo)?,
            confirmed,
        };
        evidence::save(repo, &self.subject.policy, &approval)?;
        repo.stage(std::slice::from_ref(&path))?;
        self.note.flag = None;
        if !later && !was_built {
            self.begin()?;
        }
        self.sync()?;
        Ok(Ruling::passed(format!(
            "approved {path}; it is staged with its record"
        )))
    }

    fn question(&self) -> String {
        let document = &self.spec.document;
        let mut lines: Vec<_> = document
            .items()
            .map(|item| format!("  {}: {}", item.id, item.text))
            .collect();
        lines.extend(
            lint(document)
                .iter()
                .map(|remark| format!("warning: {}", remark.message)),
        );
        lines.extend(
            self.note
                .flag
                .iter()
                .map(|reason| format!("It was flagged as wrong: {reason}")),
        );
        let again = if self.approval.is_some() {
            " again"
        } else {
            ""
        };
        lines.push(format!(
            "Approve {}{again}, with these {}?",
            self.spec.pin.path,
            count(document.items().count(), "item")
        ));
        lines
            .iter()
            .map(|line| printable(line))
            .collect::<Vec<_>>()
            .join("\n")
    }

    /// The refusal for a role that needs the spec to be approved as it stands.
    pub(super) fn unless_approved(&self) -> Result<Option<Ruling>> {
        let path = &self.spec.pin.path;
        let cause = match self.stage()? {
            Stage::Draft | Stage::OpenQuestions | Stage::Unapproved => {
                format!("{path} is not approved")
            }
            Stage::Changed => format!("spec-changed: {path} was edited after its approval"),
            Stage::Flagged => format!(
                "{path} was flagged as wrong: {}",
                self.flag().unwrap_or_default()
            ),
            _ => return Ok(None),
        };
        Ok(Some(Ruling::refused(cause, self.next_step()?)))
    }
}
