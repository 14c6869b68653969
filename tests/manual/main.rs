//! The manual is true: its transcripts run, its links lead somewhere, and every command has examples.

#[path = "../support/mod.rs"]
pub mod support;

mod architecture;
mod help;
mod imports;
mod transcript;

use std::path::{Path, PathBuf};

use pulldown_cmark::{Event, Parser, Tag};

/// The README and every page under `docs/`, with their text.
fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let guides = std::fs::read_dir(root.join("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let pages = guides
        .chain([root.join("README.md")])
        .filter(|path| path.extension().is_some_and(|ending| ending == "md"));
    pages
        .map(|path| (path.clone(), std::fs::read_to_string(path).unwrap()))
        .collect()
}

#[test]
fn every_transcript_is_what_the_commands_print() {
    let faults: Vec<String> = pages()
        .iter()
        .filter_map(|(path, text)| {
            Some(format!(
                "{}: {}",
                path.display(),
                transcript::first_fault(text)?
            ))
        })
        .collect();
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

#[test]
fn every_link_leads_to_a_file() {
    for (path, text) in pages() {
        for event in Parser::new(&text) {
            if let Event::Start(Tag::Link { dest_url, .. }) = event
                && !dest_url.contains("://")
            {
                let file = dest_url.split('#').next().unwrap();
                assert!(
                    path.parent().unwrap().join(file).exists(),
                    "{} links to {dest_url}",
                    path.display()
                );
            }
        }
    }
}
