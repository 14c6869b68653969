//! Any command that writes JUnit XML. It runs whole, since only it knows how to choose tests.

use std::path::PathBuf;

use anyhow::{Context, Result};
use roxmltree::{Document, Node};

use super::adapter::{Launch, MAX_REPORT_BYTES};
use crate::files::read_limited;
use crate::running::results::{Outcome, TestResult, first_lines};
use crate::text::decode_unchecked;

const PLACEHOLDER: &str = "{report}";

/// The command, with `{report}` and `$CRUCIBLE_REPORT` naming a file that it may write.
pub fn command(launch: &mut Launch, words: &[String]) -> Vec<String> {
    let file = format!("{}.xml", launch.report_file());
    launch.location.set("CRUCIBLE_REPORT", &file);
    words
        .iter()
        .map(|word| word.replace(PLACEHOLDER, &file))
        .collect()
}

/// Reads that file and every report among `written`, the files and folders that the run left in the place.
pub fn read(launch: &Launch, written: &[PathBuf]) -> Result<Option<Vec<TestResult>>> {
    let mut results = None;
    let scratch = launch.scratch_folder().to_owned();
    for top in written.iter().chain([&scratch]) {
        for entry in walkdir::WalkDir::new(top)
            .follow_root_links(false)
            .sort_by_file_name()
        {
            let entry = entry?;
            if !entry.file_type().is_file()
                || entry
                    .path()
                    .extension()
                    .is_none_or(|ending| ending != "xml")
            {
                continue;
            }
            let bytes = read_limited(entry.path(), MAX_REPORT_BYTES as u64)?;
            let text = decode_unchecked(&bytes);
            if text.contains("<testsuite") {
                let name = entry.file_name().to_string_lossy();
                let found = parse(launch, &text)
                    .with_context(|| format!("cannot read the report {name}"))?;
                results.get_or_insert_with(Vec::new).extend(found);
            }
        }
    }
    Ok(results)
}

pub fn parse(launch: &Launch, text: &str) -> Result<Vec<TestResult>> {
    let document = Document::parse(text)?;
    let cases = document
        .descendants()
        .filter(|node| node.has_tag_name("testcase"));
    Ok(cases.map(|case| test_result(launch, case)).collect())
}

fn test_result(launch: &Launch, case: Node) -> TestResult {
    let title = case.attribute("name").unwrap_or("unnamed");
    let name = match case.attribute("classname") {
        Some(class) if !class.is_empty() && class != title => format!("{class} > {title}"),
        _ => title.to_owned(),
    };
    let failure = case
        .children()
        .find(|child| child.has_tag_name("failure") || child.has_tag_name("error"));
    let is_skipped = case.children().any(|child| child.has_tag_name("skipped"))
        || matches!(
            case.attribute("status"),
            Some("skipped" | "disabled" | "notrun")
        );
    let outcome = if failure.is_some() {
        Outcome::Failed
    } else if is_skipped {
        Outcome::Skipped
    } else {
        Outcome::Passed
    };
    let detail = failure.and_then(|failure| failure.attribute("message").or(failure.text()));
    let file = case.ancestors().find_map(|node| node.attribute("file"));
    TestResult {
        path: launch.path_of(file.unwrap_or(".")),
        name,
        function: title
            .split(['(', '['])
            .next()
            .unwrap_or_default()
            .trim()
            .to_owned(),
        outcome,
        detail: first_lines(detail.unwrap_or_default()),
    }
}
