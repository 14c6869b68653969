//! `weakened-config`: a lint, type, coverage, hook or CI setting that is looser than before.

use std::collections::HashMap;

use anyhow::Result;

use crate::report::Severity;
use crate::scan::baseline::hit::Hit;
use crate::scan::rules::rule::{Rule, Sample};
use crate::scan::settings::{self, Loosening};
use crate::scan::source::{ChangeView, ChangedFile};
use crate::syntax::words::{indentation, slice};

pub(super) static RULE: Rule = Rule {
    id: "weakened-config",
    summary: "A lint, type, coverage, hook or CI setting is loosened",
    why: "One line of configuration can silence a whole class of faults, for this change and for every later one. \
          Both versions of the file are parsed, so only the direction of a change counts, and not its spelling.",
    errors: &[
        "a rule, linter or strict option switched off, lowered or removed",
        "a code or a path added to an ignore list",
        "a coverage floor lowered, or a limit or a count of retries raised, in a variable too",
        "a pattern, filter or list that lets a runner or a checker find fewer files",
        "a baseline of findings that grows",
        "a test, lint or gate step dropped from CI, a hook or a package script",
        "`continue-on-error`, `allow_failure`, `if: false` or `--exit-zero` on such a step",
        "a `#![deny]` or `#![forbid]` lowered or removed, or a script's `set -e` removed",
        "a configuration file that can no longer be read",
    ],
    warnings: &[
        "generated or vendored code excluded, or a folder with no file that the tool reads",
        "a first baseline",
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
    search: None,
    compare: Some(compare),
};

fn compare(view: &ChangeView<'_>) -> Result<Vec<Hit>> {
    let mut hits = Vec::new();
    let mut by_path = HashMap::new();
    for loosening in settings::loosenings(view)? {
        if by_path.is_empty() {
            by_path.extend(view.files().iter().map(|file| (file.path.as_str(), file)));
        }
        if let Some(file) = by_path.get(loosening.path.as_str()) {
            hits.push(hit(file, loosening)?);
        }
    }
    Ok(hits)
}

fn hit(file: &ChangedFile<'_>, loosening: Loosening) -> Result<Hit> {
    let mut place = None;
    if let Some(line) = loosening.line
        && let Some(new) = file.after()?
    {
        let line = new.line(line);
        let indent = indentation(slice(&new.text, line.clone()));
        place = Some(new.place(&(line.start + indent..line.end)));
    }
    Ok(Hit {
        codes: Vec::new(),
        file: file.index,
        place,
        severity: if loosening.blocks {
            Severity::Error
        } else {
            Severity::Warning
        },
        identity: loosening.message.clone(),
        message: loosening.message,
        help: RULE.fix.to_owned(),
    })
}
