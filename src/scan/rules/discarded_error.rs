//! The `discarded-error` rule.

use std::cell::OnceCell;
use std::collections::HashSet;

use anyhow::Result;

use crate::report::Severity;
use crate::scan::baseline::former::{FormerUse, Removed};
use crate::scan::baseline::hit::Hit;
use crate::scan::baseline::occurrence::{Occurrence, SecondLook, among_constructs};
use crate::scan::facts::ScannedDocument;
use crate::scan::recognise::construct::{Certainty, ConstructKind, PRINTED};
use crate::scan::rules::rule::{Rule, on_constructs};
use crate::scan::source::{ChangeView, Place};
use crate::syntax::hunks::hunks;
use crate::syntax::words::{indentation, is_word_char, slice, trailing_word};

pub(super) static RULE: Rule = Rule {
    id: "discarded-error",
    summary: "An error or exit status that is thrown away unread",
    why: "The compiler, the linter or `set -e` would have made someone look at this failure. These forms exist to stop \
          that, so the step can fail for months without anyone knowing.",
    errors: &[
        "`_ = err`, and a write, a send, a command or an unknown call whose error goes to `_`",
        "a call whose error was checked before the change, and now goes to `_` or is not looked at",
        "Go's `value, _ := read()` where `return value, nil` follows",
        "a Go statement that is only `os.WriteFile(..)` or its like",
        "`.ok();` as a statement, an unused `try?` or `runCatching`, and PHP's `@call()`, over such calls",
        "`|| true` and `|| :` after such commands, and `|| true` or `|| echo` put on any command that could fail before",
        "`|| exit 0` after a test, a linter or a build, or at the end of a script",
        "`set +e` over commands whose status nothing reads",
    ],
    warnings: &[
        "a call or a command that only reads, parses or cleans up, or runs while another error is on its way out",
        "`name=$(step || true)` where the value is tested next",
        "`|| echo` after a new command",
        "a Go call of unknown type in a test, and a Rust channel's `send`",
        "any other `|| exit 0`, which may be a guard",
        "`set +e` that is never undone, although a status is read",
    ],
    passes: &[
        "a result that is bound, tested or returned",
        "a call that cannot fail, and `_` for a value that is unlikely to be an error",
        "`value, _ := read()` in a test that fails on the empty value",
        "`_ =` put before a call whose result was ignored already",
    ],
    fix: "check the result, and pass the failure on or handle it",
    samples: &[],
    search: on_constructs(find),
    compare: Some(lost_checks),
};

fn find(document: &ScannedDocument) -> Result<Vec<Occurrence>> {
    let returns_errors = document
        .language()
        .is_some_and(|language| matches!(language.id, "go" | "rust" | "c" | "cpp"));
    among_constructs(document, |construct| {
        let ConstructKind::Discard(how) = construct.kind else {
            return None;
        };
        let mut found = Occurrence::of(construct, "discard", how);
        if returns_errors {
            found.second_look = Some(SecondLook::FormerUse);
        } else if construct.certainty == Certainty::Doubtful(PRINTED) {
            found.second_look = Some(SecondLook::CodeIsOld);
        }
        Some(found.weighed_by_loss(construct))
    })
}

/// Go's calls that lost their check and stand alone now. Nothing in the new text marks them, so the diff must.
fn lost_checks(view: &ChangeView<'_>) -> Result<Vec<Hit>> {
    let (mut suspects, mut redeclared) = (Vec::new(), HashSet::new());
    for file in view.files().iter().filter(|file| {
        file.path.ends_with(".go") && !file.path.ends_with("_test.go") && !file.excluded
    }) {
        let (Some(before), Some(after)) = (file.before()?, file.after()?) else {
            continue;
        };
        let removed = OnceCell::new();
        for hunk in hunks(&before.text, &after.text) {
            let mut start = hunk.new.start;
            for line in slice(&after.text, hunk.new).split_inclusive('\n') {
                let (code, at) = (line.trim(), start + indentation(line));
                start += line.len();
                if code.starts_with("func ") {
                    redeclared.extend(code.split('(').map(|part| trailing_word(part).to_owned()));
                } else if let Some(name) = called_alone(code)
                    && removed
                        .get_or_init(|| Removed::between(&before.text, &after.text))
                        .use_of(code)
                        == Some(FormerUse::Checked)
                {
                    suspects.push((
                        name.to_owned(),
                        lost_check(file.index, after.place(&(at..at + code.len())), code),
                    ));
                }
            }
        }
    }
    // A function whose heading changed may have no error to return any more.
    Ok(suspects
        .into_iter()
        .filter(|(name, _)| !redeclared.contains(name))
        .map(|(_, hit)| hit)
        .collect())
}

/// `store.Save(row)` gives `Save`. `rand.Read` cannot fail.
fn called_alone(line: &str) -> Option<&str> {
    let (callee, _) = line.split_once('(').filter(|_| !line.ends_with(','))?;
    let is_path = callee
        .chars()
        .all(|letter| is_word_char(letter) || letter == '.');
    (is_path && !callee.is_empty() && callee != "rand.Read").then(|| trailing_word(callee))
}

fn lost_check(file: usize, place: Place, call: &str) -> Hit {
    Hit {
        codes: Vec::new(),
        file,
        place: Some(place),
        severity: Severity::Error,
        message: "the call's error was checked before, and is now dropped".to_owned(),
        help: "put the check back: `if err != nil { return err }`".to_owned(),
        identity: format!("lost check\n{call}"),
    }
}
