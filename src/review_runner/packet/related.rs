//! For a reviewer that cannot open files: the callers of what changed, and the definitions of what it calls.
//!
//! Names are matched as words, in any language. That can show too much, which the budget bounds.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

use crate::agents::{diff, fence};
use crate::git::history::lines::{Line, hunks};
use crate::git::{FileChange, Repo, RepoPath, Snapshot};
use crate::project::{is_code, is_test_path};
use crate::text::printable_block;

/// About 8,000 tokens.
const MAX_BYTES: usize = 24_000;
const MOST_NAMES: usize = 100;
const CALLERS_OF_A_NAME: usize = 8;
/// A name with more definitions than this, such as `new`, does not say which one is meant.
const DEFINITIONS_OF_A_NAME: usize = 2;
const LINES_ROUND_A_CALL: usize = 4;
const LINES_OF_A_DEFINITION: usize = 25;
const WIDEST_LINE: usize = 200;

/// `def total(`, `func (c *Cart) Total(`, `export const total =` and `public int total(` each define a name.
static DEFINITION: LazyLock<Regex> = LazyLock::new(|| {
    let by_keyword = r"\b(?:def|fn|func|fun|function|class|struct|interface|enum|trait|type)\s+(?:\([^)]*\)\s*)?(\w{3,})";
    let at_the_top = r"^(?:export |pub )?(?:const|static|let|var) (\w{3,})";
    let as_a_method = r"^\s*(?:public|private|protected|internal|static|async)\b[^=(]*\b(\w{3,})\(";
    Regex::new(&[by_keyword, at_the_top, as_a_method].join("|")).expect("the pattern is tested")
});
static CALL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\b(\w{3,})\(").expect("the pattern is tested"));

/// Lines of a file, from 1 and with both ends.
type Excerpt = (RepoPath, usize, usize);

pub fn related_code(repo: &Repo, target: &Snapshot, files: &[FileChange]) -> Result<String> {
    let (mut changed, mut called) = (BTreeSet::new(), BTreeSet::new());
    for file in files
        .iter()
        .filter(|file| is_code(&file.path.to_str_lossy()))
    {
        let [old, new] = diff::texts(repo, file)?;
        collect_names(&old, &new, &mut changed, &mut called)?;
    }
    let names: Vec<&str> = changed
        .iter()
        .chain(called.difference(&changed))
        .take(MOST_NAMES)
        .map(String::as_str)
        .collect();
    let mut hits = repo.lines_with_words(target, &names)?;
    hits.retain(|(path, ..)| {
        is_code(&path.to_str_lossy()) && files.iter().all(|file| file.path != *path)
    });
    hits.sort_by_key(|(path, ..)| is_test_path(&path.to_str_lossy()));
    let mut excerpts: Vec<Excerpt> = Vec::new();
    for name in names {
        let uses = hits
            .iter()
            .filter(|(_, _, line)| crate::syntax::words::has_word(line, name));
        let (definitions, callers): (Vec<_>, Vec<_>) =
            uses.partition(|(_, _, line)| defined_in(line) == Some(name));
        if changed.contains(name) {
            for (path, line, _) in callers.into_iter().take(CALLERS_OF_A_NAME) {
                excerpts.push((
                    path.clone(),
                    line.saturating_sub(LINES_ROUND_A_CALL),
                    line + LINES_ROUND_A_CALL,
                ));
            }
        } else if definitions.len() <= DEFINITIONS_OF_A_NAME {
            excerpts.extend(
                definitions
                    .into_iter()
                    .map(|(path, line, _)| (path.clone(), *line, line + LINES_OF_A_DEFINITION)),
            );
        }
    }
    render(repo, target, &excerpts)
}

/// A changed line changes the definition that it is, or else the nearest one above it.
fn collect_names(
    old: &str,
    new: &str,
    changed: &mut BTreeSet<String>,
    called: &mut BTreeSet<String>,
) -> Result<()> {
    let [above_in_old, above_in_new] = [old, new].map(|text| {
        let definitions = text
            .lines()
            .enumerate()
            .filter_map(|(index, line)| Some((index + 1, defined_in(line)?)));
        definitions.collect::<BTreeMap<usize, &str>>()
    });
    for line in hunks(old, new, 0)?.iter().flatten() {
        let Line::Text { sign, number, text } = line else {
            continue;
        };
        let definitions = if *sign == '-' {
            &above_in_old
        } else {
            &above_in_new
        };
        changed.extend(
            definitions
                .range(..=*number as usize)
                .next_back()
                .map(|(_, name)| (*name).to_owned()),
        );
        if *sign == '+' {
            called.extend(CALL.captures_iter(text).map(|found| found[1].to_owned()));
        }
    }
    Ok(())
}

fn defined_in(line: &str) -> Option<&str> {
    DEFINITION
        .captures(line)?
        .iter()
        .skip(1)
        .flatten()
        .next()
        .map(|name| name.as_str())
}

fn render(repo: &Repo, target: &Snapshot, excerpts: &[Excerpt]) -> Result<String> {
    let mut shown: BTreeMap<&RepoPath, BTreeMap<usize, String>> = BTreeMap::new();
    let (mut size, mut left_out) = (0, 0);
    for (path, first, last) in excerpts {
        let Some(entry) = repo.entry(target, path)?.filter(|_| size < MAX_BYTES) else {
            left_out += 1;
            continue;
        };
        let bytes = repo.content(&entry)?;
        let text = diff::as_text(path, &bytes).unwrap_or_default();
        for (number, line) in (1..)
            .zip(text.lines())
            .filter(|(number, _)| (*first..=*last).contains(number))
        {
            let line = format!(
                "{number:>5}  {}\n",
                line.chars().take(WIDEST_LINE).collect::<String>()
            );
            size += line.len();
            shown.entry(path).or_default().insert(number, line);
        }
    }
    let mut text = String::new();
    for (path, lines) in shown {
        text += &fence(
            &format!("{path}, in part"),
            &printable_block(&lines.into_values().collect::<String>()),
        );
    }
    if !text.is_empty() {
        text.insert_str(0, "These places in other files were found by name, so the list may have too much or too little.\n\n");
    }
    if left_out > 0 {
        text += &format!("{left_out} more places are left out.");
    }
    Ok(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn definitions_are_found_in_each_language_s_spelling() {
        let lines = [
            "    def total(self):",
            "func (c *Cart) total() int {",
            "export const total = () => 1",
            "  public int total(int a) {",
        ];
        assert_eq!(lines.map(defined_in), [Some("total"); 4]);
        assert_eq!(defined_in("    return total(cart)"), None);
    }
}
