//! Runs a grammar over text that may have been written to hurt it.

use std::cell::RefCell;
use std::collections::HashSet;
use std::fmt::Display;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use tree_sitter::{ParseOptions, ParseState, Parser, Point, Range, Tree};

use super::watchdog;
use crate::error::fault;
use crate::policy::scan::Limits;
use crate::syntax::Span;
use crate::syntax::language::Language;
use crate::syntax::lines::Lines;
use crate::text::extension;

/// Python's grammar aborts the process from about 380 levels of indentation, so this cannot be raised.
const MOST_INDENTATIONS: usize = 300;

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new(Parser::new());
}

/// A text to parse. The path picks among a language's grammars, and is named in errors.
#[derive(Clone, Copy)]
pub(crate) struct Input<'a> {
    pub(crate) path: &'a str,
    pub(crate) text: &'a str,
    pub(crate) limits: &'a Limits,
}

/// The error for a file that is past one of the policy's limits.
pub(crate) fn over_limit(path: &str, what: &str, key: &str, limit: impl Display) -> anyhow::Error {
    let cause = format!("it {what}, and limits.{key} is {limit}");
    let next_step = format!(
        "in a change of its own, add the file to `exclude` in crucible.toml, or raise `{key}` under [limits]; \
         or have a person run `crucible-gate waive --change --reason TEXT`"
    );
    fault(cause, next_step).context(format!("{path} was not scanned"))
}

/// `holes` are left out, and must be in order.
pub(crate) fn parse(
    input: Input<'_>,
    language: &Language,
    holes: &[Span],
    similar: Option<&Tree>,
) -> Result<Tree> {
    let Input { path, text, .. } = input;
    let grammar = language.grammar.ok_or_else(|| {
        let cause = format!(
            "{path} was not scanned: this build has no grammar for {}",
            language.name
        );
        fault(
            cause,
            format!(
                "install crucible-gate with the `{}` feature, or add the file to `exclude`",
                language.id
            ),
        )
    })?;
    check_shape(input, language)?;
    let seconds = input.limits.parse_seconds;
    let name = path.to_owned();
    let too_slow = move || over_limit(&name, "takes too long to parse", "parse_seconds", seconds);
    let deadline = Instant::now() + Duration::from_secs(seconds);
    let _watched = watchdog::watch(deadline, Box::new(too_slow.clone()))?;
    PARSER.with_borrow_mut(|parser| {
        // Setting the language also resets a parser that was cancelled.
        parser
            .set_language(&grammar(&extension(path)))
            .with_context(|| format!("cannot load the grammar of {}", language.name))?;
        parser
            .set_included_ranges(&around(input, holes))
            .with_context(|| format!("cannot parse a part of {path}"))?;
        let mut on_progress = |_: &ParseState| {
            if Instant::now() < deadline {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        };
        let options = ParseOptions::new().progress_callback(&mut on_progress);
        let tree = parser.parse_with_options(
            &mut |at, _| text.as_bytes().get(at..).unwrap_or_default(),
            similar,
            Some(options),
        );
        parser.reset();
        tree.ok_or_else(too_slow)
    })
}

/// No ranges mean the whole text.
fn around(input: Input<'_>, holes: &[Span]) -> Vec<Range> {
    if holes.is_empty() {
        return Vec::new();
    }
    let lines = Lines::new(input.text);
    let point = |at: usize| {
        let line = lines.number_at(at);
        Point::new(line - 1, at - lines.span_of(line).start)
    };
    let starts = std::iter::once(0).chain(holes.iter().map(|hole| hole.end));
    let ends = holes
        .iter()
        .map(|hole| hole.start)
        .chain([input.text.len()]);
    let range = |(start_byte, end_byte)| Range {
        start_byte,
        end_byte,
        start_point: point(start_byte),
        end_point: point(end_byte),
    };
    starts
        .zip(ends)
        .filter(|(start, end)| start < end)
        .map(range)
        .collect()
}

/// An error if a line is longer than the limit.
pub(crate) fn check_lines(path: &str, text: &str, limits: &Limits) -> Result<()> {
    let limit = limits.line_bytes;
    if text.len() > limit
        && let Some(line) = text.lines().find(|line| line.len() > limit)
    {
        let what = format!("has a line of {} bytes", line.len());
        return Err(over_limit(path, &what, "line_bytes", limit));
    }
    Ok(())
}

fn check_shape(input: Input<'_>, language: &Language) -> Result<()> {
    let Input { path, text, limits } = input;
    check_lines(path, text, limits)?;
    if language.id == "python"
        && text.len() > MOST_INDENTATIONS * MOST_INDENTATIONS / 16
        && indentations(text) > MOST_INDENTATIONS
    {
        let cause = format!(
            "{path} was not scanned: it has more than {MOST_INDENTATIONS} levels of indentation"
        );
        return Err(fault(
            cause,
            "flatten the code or, in a change of its own, add the file to `exclude` in crucible.toml",
        ));
    }
    Ok(())
}

/// The number of different widths, which no nesting can exceed.
fn indentations(text: &str) -> usize {
    let bytes = text.as_bytes();
    let width = |line_end: usize| {
        let blanks = bytes
            .iter()
            .skip(line_end + 1)
            .map_while(|byte| match byte {
                b' ' => Some(1),
                b'\t' => Some(8),
                _ => None,
            });
        blanks.sum()
    };
    memchr::memchr2_iter(b'\n', b'\x0c', bytes)
        .map(width)
        .filter(|width| *width > 100)
        .collect::<HashSet<usize>>()
        .len()
        + 100
}
