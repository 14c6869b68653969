//! The manual is true: its transcripts run, its links lead somewhere, and every command has examples.
//!
//! `UPDATE_DOCS=1 cargo test --test manual` writes the real output into the pages.

#[path = "../support/mod.rs"]
pub mod support;

mod architecture;
mod help;
mod imports;
#[cfg(unix)]
mod picture;
mod transcript;

use std::path::{Path, PathBuf};

use pulldown_cmark::{Event, Parser, Tag};

use transcript::without_what_varies;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// The two pages at the top and every page under `docs/`, with their text.
fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(ROOT);
    let below = walkdir::WalkDir::new(root.join("docs")).into_iter();
    let pages = below
        .map(|entry| entry.unwrap().into_path())
        .chain([root.join("README.md"), root.join("CONTRIBUTING.md")])
        .filter(|path| path.extension().is_some_and(|ending| ending == "md"));
    pages.map(|path| (path.clone(), read(&path))).collect()
}

fn read(path: &Path) -> String {
    let text = std::fs::read_to_string(Path::new(ROOT).join(path)).unwrap();
    text.replace("\r\n", "\n")
}

/// The first line in which a file is not what it should be.
fn difference(path: &Path, real: &str) -> Option<String> {
    let (shown, wanted) = (without_what_varies(&read(path)), without_what_varies(real));
    if shown == wanted {
        return None;
    }
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(Path::new(ROOT).join(path), real).unwrap();
        return None;
    }
    let first = shown.lines().zip(wanted.lines()).find(|(a, b)| a != b);
    let (shown, wanted) = first.unwrap_or(("one ending", "another"));
    Some(format!(
        "{}\n shows: {shown}\n  real: {wanted}",
        path.display()
    ))
}

#[test]
fn every_transcript_is_what_the_commands_print() {
    let mut faults = Vec::new();
    for (path, text) in pages() {
        faults.extend(difference(&path, &transcript::with_real_output(&text)));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

/// As GitHub names them: "The `init` job" is `the-init-job`.
fn anchors(page: &str) -> Vec<String> {
    let headings = page.lines().filter(|line| line.starts_with('#'));
    let anchor = |heading: &str| {
        let mut words = heading.trim_start_matches(['#', ' ']).to_lowercase();
        words.retain(|letter| letter.is_alphanumeric() || " -_".contains(letter));
        words.replace(' ', "-")
    };
    headings.map(anchor).collect()
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let mut faults = Vec::new();
    for (path, text) in pages() {
        for event in Parser::new(&text) {
            if let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event
                && !dest_url.contains("://")
            {
                let (file, anchor) = dest_url.split_once('#').unwrap_or((&dest_url, ""));
                let target = match file {
                    "" => path.clone(),
                    _ => path.parent().unwrap().join(file),
                };
                let is_there = target.exists()
                    && (anchor.is_empty() || anchors(&read(&target)).contains(&anchor.to_owned()));
                if !is_there {
                    faults.push(format!("{} links to {dest_url}", path.display()));
                }
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
