//! `weakened-config`: a lint, type, coverage, hook or CI setting that is looser than before.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;
use tree_sitter::Tree;

use crate::report::Severity;
use crate::scan::baseline::hit::Hit;
use crate::scan::rules::rule::{Check, Rule, Sample};
use crate::scan::settings::switches;
use crate::scan::settings::{self, Changed, Files, Loosening};
use crate::scan::source::Document;
use crate::scan::source::{ChangeView, ChangedFile, Side};
use crate::text::decode;

pub(super) static RULE: Rule = Rule {
    id: "weakened-config",
    summary: "A lint, type, coverage, hook or CI setting is loosened",
    why: "One line of configuration can silence a whole class of faults, for this change and for every later one. \
          Both versions of the file are parsed, so only the direction of a change counts, and not its spelling.",
    errors: &[
        "a rule, linter or strict option switched off, lowered or removed",
        "a code or a path added to an ignore list",
        "a coverage floor lowered, or a limit raised",
        "a test, lint or gate step dropped from CI, a hook or a package script",
        "`continue-on-error`, `allow_failure`, `if: false` or `--exit-zero` on such a step",
        "a `#![deny]` or `#![forbid]` lowered or removed, or a script's `set -e` removed",
        "a configuration file that can no longer be read",
    ],
    warnings: &[
        "generated or vendored code excluded",
        "a setting removed that an unread preset may still supply",
        "a rule traded for one with a similar name, as when its tool renames it",
        "a step replaced by a script whose purpose is unknown",
    ],
    passes: &[
        "a setting tightened, reordered, or moved to another file",
        "a step renamed, moved, or replaced by another of its kind",
        "build output excluded",
        "a tool's first configuration",
    ],
    fix: "restore the setting, and fix what the tool reports",
    samples: &[
        Sample {
            language: "json",
            bad: "{ \"compilerOptions\": { \"strict\": false } }\n",
            good: "{ \"compilerOptions\": { \"strict\": true } }\n",
        },
        Sample {
            language: "yaml",
            bad: "- run: npm test\n  continue-on-error: true\n",
            good: "- run: npm test\n",
        },
    ],
    check: Check::Change(compare),
};

struct Sides<'a> {
    view: &'a ChangeView<'a>,
    by_path: OnceCell<HashMap<&'a str, &'a ChangedFile<'a>>>,
}

impl<'a> Sides<'a> {
    fn file(&self, path: &str) -> Option<&'a ChangedFile<'a>> {
        let index = || {
            self.view
                .files()
                .iter()
                .map(|file| (file.path.as_str(), file))
                .collect()
        };
        self.by_path.get_or_init(index).get(path).copied()
    }

    fn hit(&self, loosening: Loosening) -> Result<Option<Hit>> {
        let Some(file) = self.file(&loosening.path) else {
            return Ok(None);
        };
        let new = if loosening.line.is_some() {
            file.after()?
        } else {
            None
        };
        Ok(Some(Hit {
            file: file.index,
            place: new
                .zip(loosening.line)
                .map(|(new, line)| new.place(&indented(&new, line))),
            severity: if loosening.blocks {
                Severity::Error
            } else {
                Severity::Warning
            },
            identity: loosening.message.clone(),
            message: loosening.message,
            help: RULE.fix.to_owned(),
        }))
    }
}

/// A line without its indentation.
fn indented(document: &Document, line: usize) -> std::ops::Range<usize> {
    let span = document.line(line);
    span.end
        - document
            .text
            .get(span.clone())
            .unwrap_or_default()
            .trim_start()
            .len()..span.end
}

impl Files for Sides<'_> {
    fn text(&self, side: Side, path: &str) -> Result<Option<String>> {
        let document = match (self.file(path), side) {
            (Some(file), Side::Old) => file.before()?,
            (Some(file), Side::New) => file.after()?,
            (None, _) => {
                return Ok(self
                    .view
                    .source
                    .read_base(path)?
                    .map(|bytes| decode(&bytes).to_string()));
            }
        };
        Ok(document.map(|document| document.text.clone()))
    }

    fn parse_script(&self, path: &str, text: &str) -> Result<Tree> {
        Document::new(path, text, Arc::default()).tree().cloned()
    }

    fn has_folder(&self, side: Side, folder: &str) -> Result<bool> {
        self.view.source.has_folder(side, folder)
    }
}

fn compare(view: &ChangeView<'_>) -> Result<Vec<Hit>> {
    let included = view.files().iter().filter(|file| !file.excluded);
    let changed: Vec<_> = included
        .map(|file| Changed {
            path: &file.path,
            has_old: file.has_old,
            has_new: file.has_new,
        })
        .collect();
    let sides = Sides {
        view,
        by_path: OnceCell::new(),
    };
    let judgement = settings::judge(&sides, &changed)?;
    for (path, reason) in judgement.unread {
        sides
            .file(&path)
            .into_iter()
            .for_each(|file| view.skip(file, &reason));
    }
    judgement
        .loosenings
        .into_iter()
        .chain(switches::lowered(view))
        .filter_map(|loosening| sides.hit(loosening).transpose())
        .collect()
}
