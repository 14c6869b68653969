//! Files that list the findings which a tool is to forget, and ignore files that hide tracked code from one.

use std::collections::HashSet;

use anyhow::Result;

use super::config_files::{ConfigFiles, is_sample};
use super::loosening::Loosening;
use super::patterns;
use crate::scan::source::{ChangedFile, Side};
use crate::syntax::words::words;
use crate::text::file_name;

#[rustfmt::skip]
const BASELINES: &[&str] = &[
    "eslint-suppressions.json", "stylelint-suppressions.json", "mypy-baseline.txt", ".mypy-baseline.txt",
    ".basedpyright/baseline.json", ".tsc-baseline.json", ".betterer.results", "phpstan-baseline.neon",
    "phpstan-baseline.php", "psalm-baseline.xml", "detekt-baseline.xml", "lint-baseline.xml", ".secrets.baseline",
];
/// How many new lines of an ignore file are looked up.
const MOST_ENTRIES: usize = 50;

pub(super) fn grown(files: &ConfigFiles<'_>) -> Result<Vec<Loosening>> {
    let mut found = Vec::new();
    for file in files
        .view
        .files()
        .iter()
        .filter(|file| file.has_new && !file.excluded && !is_sample(&file.path))
    {
        if BASELINES.iter().any(|name| file.path.ends_with(name)) {
            found.extend(baseline(files, file)?);
        } else if matches!(file_name(&file.path), ".gitignore" | ".ignore") {
            found.extend(hidden_from_ruff(files, file)?);
        }
    }
    Ok(found)
}

/// A first baseline comes with its tool, or with stricter rules, so it only warns.
fn baseline(files: &ConfigFiles<'_>, file: &ChangedFile<'_>) -> Result<Option<Loosening>> {
    let size = |side| {
        files
            .text(side, &file.path)
            .map(|text| size(&text.unwrap_or_default()))
    };
    let (before, after) = (size(Side::Old)?, size(Side::New)?);
    Ok((after > before).then(|| Loosening {
        path: file.path.clone(),
        line: None,
        blocks: file.has_old,
        message: "this baseline grew, so its tool forgets more findings".to_owned(),
    }))
}

/// The sum of the counts where the entries have them, and else the lines that hold a word.
fn size(text: &str) -> usize {
    let all: Vec<&str> = words(text).collect();
    let counts = all
        .windows(2)
        .filter(|pair| pair[0] == "count")
        .filter_map(|pair| pair[1].parse::<usize>().ok());
    match counts.fold(0, usize::saturating_add) {
        0 => text
            .lines()
            .filter(|line| words(line).next().is_some())
            .count(),
        total => total,
    }
}

/// ruff passes over what an ignore file names, even if git tracks it.
fn hidden_from_ruff(files: &ConfigFiles<'_>, file: &ChangedFile<'_>) -> Result<Vec<Loosening>> {
    let text = |side, path| files.text(side, path).map(Option::unwrap_or_default);
    let uses_ruff = text(Side::Old, "pyproject.toml")?.contains("ruff")
        || files
            .text(Side::Old, "ruff.toml")?
            .or(files.text(Side::Old, ".ruff.toml")?)
            .is_some();
    if !uses_ruff {
        return Ok(Vec::new());
    }
    let (before, after) = (text(Side::Old, &file.path)?, text(Side::New, &file.path)?);
    let known: HashSet<&str> = before.lines().map(str::trim).collect();
    let is_new_path = |(_, entry): &(usize, &str)| {
        !known.contains(entry) && !entry.contains(['#', '!', '*', '?', '['])
    };
    let mut found = Vec::new();
    for (line, entry) in (1..)
        .zip(after.lines().map(str::trim))
        .filter(is_new_path)
        .take(MOST_ENTRIES)
    {
        let Some(path) =
            patterns::join(patterns::parent(&file.path), entry).filter(|_| !entry.is_empty())
        else {
            continue;
        };
        if files.holds_files(&path, &["py"])? == Some(true) {
            let message = format!("`{entry}` is tracked Python code, which ruff now passes over");
            found.push(Loosening {
                path: file.path.clone(),
                line: Some(line),
                blocks: true,
                message,
            });
        }
    }
    Ok(found)
}
