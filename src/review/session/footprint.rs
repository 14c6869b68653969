//! Tells an edited change from another one in the same files.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::git::RepoPath;
use crate::git::history::lines::Line;
use crate::text::hash_parts;

/// A shorter line, such as `}` or `else:`, is in every change.
const SHORTEST_TELLING_LINE: usize = 8;

/// Hashes of what a change writes, and of where.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Footprint {
    added: BTreeSet<String>,
    /// The lines that it removes, and those next to what it changes.
    touched: BTreeSet<String>,
}

impl Footprint {
    /// For a file that is added, deleted, or has no lines.
    pub fn add_whole_file(&mut self, path: &RepoPath) {
        self.touched.insert(hash(path, ""));
    }

    /// `hunks` have one line of context.
    pub fn add_hunks(&mut self, path: &RepoPath, hunks: &[Vec<Line>]) {
        for line in hunks.iter().flatten() {
            let Line::Text { sign, number, text } = line else {
                continue;
            };
            let is_telling = text.trim().len() >= SHORTEST_TELLING_LINE;
            match sign {
                '+' if is_telling => self.added.insert(hash(path, text.trim())),
                '+' => continue,
                _ if is_telling => self.touched.insert(hash(path, text.trim())),
                _ => self.touched.insert(hash(path, &format!("{number} {text}"))),
            };
        }
    }

    /// Yes: a function is rewritten but for one of its new lines. No: another function is written in its place.
    pub fn shares_new_lines(&self, other: &Self) -> bool {
        !self.added.is_disjoint(&other.added)
    }

    /// Yes: both edit line 2. No: one edits line 2, and the other line 40.
    pub fn shares_a_place(&self, other: &Self) -> bool {
        // A session that an earlier release saved has no footprint.
        self.touched.is_empty() || !self.touched.is_disjoint(&other.touched)
    }
}

fn hash(path: &RepoPath, text: &str) -> String {
    let mut hash = hash_parts([path.as_bytes(), text.as_bytes()]);
    hash.truncate(12);
    hash
}
