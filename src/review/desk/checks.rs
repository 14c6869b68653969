//! The part of QA that the gate does itself: the scan and the policy's commands.

use anyhow::Result;

use super::Desk;
use crate::error::fault;
use crate::evidence::edge::digest;
use crate::report::Finding;
use crate::review::qa::{CommandResults, run_commands};
use crate::review::rounds::Checks;
use crate::text::hash_parts;

/// The results for the whole change, which all its passes share.
pub struct Checked {
    key: String,
    scan_errors: Vec<Finding>,
    commands: CommandResults,
}

impl Desk<'_> {
    /// A failed check may have been the machine's fault, or have been waived since.
    pub(in crate::review) fn retry_failed_checks(&mut self) {
        for pass in &mut self.session.passes {
            pass.forget_checks_if(|checks| !checks.passed());
        }
    }

    pub(super) fn run_checks(&mut self, position: usize) -> Result<()> {
        let key = self.checks_key()?;
        let checked = match self.checked.take().filter(|checked| checked.key == key) {
            Some(checked) => checked,
            None => Checked {
                scan_errors: self.scan_errors()?,
                commands: self.command_results(&key)?,
                key,
            },
        };
        let pass = &mut self.session.passes[position];
        let is_ours =
            |finding: &&Finding| finding.path.as_ref().is_some_and(|path| pass.holds(path));
        let mut failures: Vec<String> = checked
            .scan_errors
            .iter()
            .filter(is_ours)
            .map(scan_failure)
            .collect();
        let scan_errors = failures.len();
        failures.extend_from_slice(&checked.commands.failures);
        pass.record_checks(Checks {
            scan_errors,
            commands: checked.commands.runs.clone(),
            failures,
        });
        self.checked = Some(checked);
        self.settle();
        Ok(())
    }

    /// Names the whole tree that the commands see, and the commands.
    fn checks_key(&self) -> Result<String> {
        let subject = &self.subject;
        let tree = [
            subject.repo.write_tree(&subject.change.base)?.to_string(),
            digest(&subject.files),
        ];
        Ok(hash_parts(
            tree.into_iter()
                .chain(subject.policy.qa.iter().map(|qa| qa.digest())),
        ))
    }

    fn scan_errors(&self) -> Result<Vec<Finding>> {
        let scan = (self.frame.scan)(&self.subject)?;
        if let Some(problem) = scan.errors.first() {
            return Err(fault(
                format!("the scan could not decide: {}", problem.message),
                &problem.help,
            ));
        }
        Ok(scan.findings.into_iter().filter(Finding::blocks).collect())
    }

    /// Only a success is kept beyond this process, so that a later one tries a failure again.
    fn command_results(&mut self, key: &str) -> Result<CommandResults> {
        if let Some((_, runs)) = self
            .session
            .passed_commands
            .as_ref()
            .filter(|(known, _)| known == key)
        {
            return Ok(CommandResults {
                runs: runs.clone(),
                failures: Vec::new(),
            });
        }
        let subject = &self.subject;
        let results = run_commands(
            subject.repo,
            &subject.change.target,
            &subject.policy.qa,
            self.progress,
        )?;
        if results.failures.is_empty() {
            self.session.passed_commands = Some((key.to_owned(), results.runs.clone()));
        }
        Ok(results)
    }
}

fn scan_failure(finding: &Finding) -> String {
    let path = finding
        .path
        .as_ref()
        .map(ToString::to_string)
        .unwrap_or_default();
    let line = finding
        .line
        .map(|line| format!(":{line}"))
        .unwrap_or_default();
    format!(
        "The scan reports {} at {path}{line}: {}\n{}",
        finding.rule, finding.message, finding.help
    )
}
