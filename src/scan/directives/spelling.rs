//! How one directive must be written for its tool to obey it.

use memchr::memmem;

use super::codes::{self, Codes};
use crate::syntax::Span;
use crate::syntax::words::{after, is_word_char, slice};

pub(super) struct Spelling {
    /// The same for spellings that can stand in for each other.
    pub(super) family: &'static str,
    /// Ids of the languages in which it is obeyed; none means all.
    pub(super) languages: &'static [&'static str],
    /// A lower-case part of both the pattern and the closer.
    pub(super) needle: &'static str,
    /// Literal text, in which `~` is any run of blanks, a space is at least one, and `$` is the end of a word.
    pub(super) pattern: &'static str,
    pub(super) any_case: bool,
    pub(super) own_line: bool,
    pub(super) place: Place,
    pub(super) target: Target,
    pub(super) codes: Codes,
    /// The pattern that ends its region.
    pub(super) closer: Option<&'static str>,
}

/// Where in a comment the pattern must start.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    /// At its very start, for a pattern that holds the opener.
    Opener,
    /// Anywhere in a `//` comment.
    InLineComment,
    /// First in any comment.
    First,
    /// First in a `//` comment, after any more slashes.
    FirstAfterSlashes,
    /// First in a `/* */` comment.
    FirstInBlock,
    /// First on any line of a comment, but not in a `/** */` of one line.
    FirstOnLine,
    /// First in a `//` comment or on the last line of a block.
    FirstOnLastLine,
    /// After any `#` in the comment.
    AfterHash,
    Anywhere,
    /// Even outside a comment.
    AnywhereOnTheLine,
}

/// What a directive silences.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Target {
    Line,
    Next,
    /// Its line, or the next when it has a line to itself.
    Nearest,
    /// Like `Nearest`, and the tool complains when there is nothing to silence.
    Expected,
    /// The next command, of which there must be one.
    Command,
    /// Its line, or the file when it comes before all code.
    LineOrTop,
    /// Up to its closer, or the rest of the file.
    Region,
    /// A region when it has a line to itself.
    RegionOrLine,
    File,
    /// The file, but only from before all code.
    Top,
}

/// A directive that comes first in a comment, for the nearest line, with no list of codes.
pub(super) const fn spelled(
    family: &'static str,
    languages: &'static [&'static str],
    needle: &'static str,
    pattern: &'static str,
) -> Spelling {
    Spelling {
        family,
        languages,
        needle,
        pattern,
        any_case: false,
        own_line: false,
        place: Place::First,
        target: Target::Nearest,
        codes: codes::none,
        closer: None,
    }
}

impl Spelling {
    pub(super) const fn any_case(self) -> Self {
        Self {
            any_case: true,
            ..self
        }
    }

    pub(super) const fn own_line(self) -> Self {
        Self {
            own_line: true,
            ..self
        }
    }

    pub(super) const fn at(self, place: Place) -> Self {
        Self { place, ..self }
    }

    pub(super) const fn on(self, target: Target) -> Self {
        Self { target, ..self }
    }

    pub(super) const fn listing(self, codes: Codes) -> Self {
        Self { codes, ..self }
    }

    pub(super) const fn until(self, closer: &'static str) -> Self {
        let target = if matches!(self.target, Target::RegionOrLine) {
            self.target
        } else {
            Target::Region
        };
        Self {
            closer: Some(closer),
            target,
            ..self
        }
    }

    /// Where the pattern ends, if it stands at `start` in a place where the tool looks.
    pub(super) fn accepts(&self, text: &str, comment: &Span, start: usize) -> Option<usize> {
        let end = start + matched(self.pattern, slice(text, start..comment.end), self.any_case)?;
        let (lead, rest) = (
            slice(text, comment.start..start),
            slice(text, end..comment.end),
        );
        let is_block = lead.starts_with("/*") || lead.starts_with("<!--");
        let first_on_line = || {
            lead.rsplit('\n').next().is_some_and(|line| {
                line.chars()
                    .all(|c| c.is_whitespace() || "/*#@".contains(c))
            })
        };
        let accepted = match self.place {
            Place::Opener => lead.is_empty(),
            Place::InLineComment => !is_block,
            Place::First => OPENERS.contains(&lead.trim_end()),
            Place::FirstAfterSlashes => {
                lead.starts_with("//") && lead.chars().all(|c| c == '/' || c == ' ')
            }
            Place::FirstInBlock => is_block && OPENERS.contains(&lead.trim_end()),
            Place::FirstOnLine => {
                first_on_line()
                    && (!lead.starts_with("/**") || lead.contains('\n') || rest.contains('\n'))
            }
            Place::FirstOnLastLine => first_on_line() && (!is_block || !rest.contains('\n')),
            Place::AfterHash => {
                lead.trim_end().ends_with('#') || OPENERS.contains(&lead.trim_end())
            }
            Place::Anywhere | Place::AnywhereOnTheLine => true,
        };
        accepted.then_some(end)
    }
}

const OPENERS: &[&str] = &[
    "#", "//", "/*", "--", "---", "<!--", ";", "%", "{-", "{#", "(*",
];

/// Every place in `text` where `pattern` matches.
pub(super) fn starts<'a>(
    pattern: &'a str,
    text: &'a str,
    any_case: bool,
) -> impl Iterator<Item = usize> {
    let head = pattern.split(['~', ' ', '$']).next().unwrap_or(pattern);
    let candidates: Vec<usize> = if any_case {
        memmem::find_iter(
            text.to_ascii_lowercase().as_bytes(),
            &head.to_ascii_lowercase(),
        )
        .collect()
    } else {
        memmem::find_iter(text.as_bytes(), head).collect()
    };
    candidates
        .into_iter()
        .filter(move |start| matched(pattern, after(text, *start), any_case).is_some())
}

/// The length of the match of `pattern` at the start of `text`.
fn matched(pattern: &str, text: &str, any_case: bool) -> Option<usize> {
    let mut rest = text;
    for wanted in pattern.chars() {
        rest = match wanted {
            '~' => rest.trim_start_matches([' ', '\t']),
            ' ' => rest.strip_prefix(char::is_whitespace)?.trim_start(),
            '$' => Some(rest)
                .filter(|rest| !rest.starts_with(is_word_char) && !continues_with_hyphen(rest))?,
            _ => rest.strip_prefix(|c: char| {
                c == wanted || any_case && c.eq_ignore_ascii_case(&wanted)
            })?,
        };
    }
    Some(text.len() - rest.len())
}

fn continues_with_hyphen(rest: &str) -> bool {
    rest.strip_prefix('-')
        .is_some_and(|rest| rest.starts_with(char::is_alphabetic))
}
