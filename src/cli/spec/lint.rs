//! `crucible-gate spec lint`

use std::path::Path;

use anyhow::Result;
use serde_json::json;

use crate::cli::output::{Exit, Output};
use crate::cli::workflow::work_tree;
use crate::error::fault;
use crate::files::read_input;
use crate::git::Repo;
use crate::report::{Severity, Status};
use crate::text::{count, decode, printable};
use crate::workflow::spec::{Document, Remark, SpecState, file, find, lint};

pub fn run(typed: &[String], output: Output) -> Result<Exit> {
    let specs = if typed.is_empty() {
        every_spec()?
    } else {
        typed
            .iter()
            .map(|typed| one_spec(typed))
            .collect::<Result<_>>()?
    };
    let remarks: Vec<_> = specs
        .iter()
        .flat_map(|(path, document)| lint(document).into_iter().map(move |remark| (path, remark)))
        .collect();
    let errors = remarks.iter().filter(|(_, remark)| remark.blocks).count();
    let finding = |(path, remark): &(&String, Remark)| {
        let severity = if remark.blocks {
            Severity::Error
        } else {
            Severity::Warning
        };
        json!({ "rule": remark.rule, "severity": severity, "path": path, "line": remark.line, "message": remark.message, "help": remark.help })
    };
    let summary = |(path, document): &(String, Document)| json!({ "path": path, "kind": document.kind(), "phase": document.phase(), "criteria": document.criteria, "corner_cases": document.corner_cases });
    let result = json!({
        "status": if errors == 0 { Status::Pass } else { Status::Fail },
        "findings": remarks.iter().map(finding).collect::<Vec<_>>(),
        "specs": specs.iter().map(summary).collect::<Vec<_>>(),
    });
    output.emit(&result, || {
        let listed: String = remarks
            .iter()
            .map(|(path, remark)| shown(path, remark))
            .collect();
        format!(
            "{listed}{}: {}, {}",
            count(specs.len(), "spec"),
            count(errors, "error"),
            count(remarks.len() - errors, "warning")
        )
    })?;
    Ok(Exit::passed_if(errors == 0))
}

fn shown(path: &str, remark: &Remark) -> String {
    let severity = if remark.blocks { "error" } else { "warning" };
    let line = remark
        .line
        .map(|line| format!(":{line}"))
        .unwrap_or_default();
    format!(
        "{}{line}: {severity}[{}]: {}\n  help: {}\n",
        printable(path),
        remark.rule,
        printable(&remark.message),
        remark.help
    )
}

/// A file needs no repository.
fn one_spec(typed: &str) -> Result<(String, Document)> {
    if typed == "-" || (Path::new(typed).is_file() && typed.contains(['.', '/'])) {
        return Ok((
            typed.to_owned(),
            Document::parse(&decode(&read_input(Path::new(typed), file::MAX_BYTES)?)?),
        ));
    }
    let repo = Repo::discover()?;
    let spec = find(work_tree(&repo)?, Some(typed))?.spec;
    Ok((spec.pin.path.to_string(), spec.document))
}

fn every_spec() -> Result<Vec<(String, Document)>> {
    let repo = Repo::discover()?;
    let all = SpecState::all(&work_tree(&repo)?)?;
    if all.is_empty() {
        return Err(fault(
            "there is no spec",
            "name a file, or start one with `crucible-gate spec new NAME`",
        ));
    }
    Ok(all
        .into_iter()
        .map(|work| (work.spec.pin.path.to_string(), work.spec.document))
        .collect())
}
