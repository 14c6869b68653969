//! Finds the comments that a tool obeys, spelled as that tool demands.

mod codes;
mod spelling;
mod table;

use tree_sitter::Node;

use crate::scan::fastpath::probe::Match;
use crate::scan::recognise::annotation::directive;
use crate::scan::recognise::construct::{Construct, Reach};
use crate::syntax::Span;
use crate::syntax::tree::statement_at;
use crate::syntax::words::{after, line_at, lines_above, lines_below, slice};
use spelling::{Place, Spelling, Target};
use table::SPELLINGS;

/// A longer statement is no better a subject than the line itself.
const LONGEST_STATEMENT: usize = 600;

/// A text with the places of its comments.
pub(crate) struct Commented<'a> {
    pub(crate) text: &'a str,
    /// In order.
    pub(crate) comments: &'a [Span],
    /// `None` for a language with no grammar, where every tool's directive counts.
    pub(crate) language: Option<&'a str>,
    pub(crate) root: Option<Node<'a>>,
}

fn spellings(language: Option<&str>) -> impl Iterator<Item = &'static Spelling> {
    let applies = move |spelling: &&Spelling| {
        language.is_none_or(|id| spelling.languages.is_empty() || spelling.languages.contains(&id))
    };
    SPELLINGS.iter().copied().flatten().filter(applies)
}

/// Lower-case words, one of which every directive of the language holds.
pub(crate) fn needles(language: Option<&str>) -> Vec<&'static str> {
    let mut needles: Vec<&str> = spellings(language)
        .map(|spelling| spelling.needle)
        .collect();
    needles.sort_unstable();
    needles.dedup();
    needles
}

/// Lower-case words, one of which is in every line that ends a silenced region.
pub(crate) fn closers(language: &str) -> impl Iterator<Item = &'static str> {
    let pragmas = matches!(language, "c" | "cpp" | "csharp").then_some("pragma");
    spellings(Some(language))
        .filter(|spelling| spelling.closer.is_some())
        .map(|spelling| spelling.needle)
        .chain(pragmas)
}

/// The zone of one of the `needles`, if its line spells a directive. Words such as `ignore` are common in code.
pub(crate) fn spelled_zone(found: &Match<'_>) -> Option<Span> {
    let needle = slice(found.text, found.start..found.end);
    let line = slice(found.text, line_at(found.text, found.start));
    let is_spelled = |spelling: &Spelling| {
        // A space in a pattern can match a line end.
        let mut patterns = spelling.closer.into_iter().chain([spelling.pattern]);
        spelling.needle.eq_ignore_ascii_case(needle)
            && patterns.any(|pattern| {
                pattern.contains(' ') && may_open_comment(spelling, found)
                    || !pattern.contains(' ')
                        && spelling::starts(pattern, line, spelling.any_case)
                            .next()
                            .is_some()
            })
    };
    (line.len() > LONGEST_STATEMENT || spellings(None).any(is_spelled)).then(|| zone(found))?
}

/// `global` is a common word, but a directive only as the first word of a block comment.
fn may_open_comment(spelling: &Spelling, found: &Match<'_>) -> bool {
    spelling.place != Place::FirstInBlock || found.before().trim_end().ends_with(['*', '-'])
}

/// The text that decides what a needle is: its block comment if it may be in one, and the comments around it.
pub(crate) fn zone(found: &Match<'_>) -> Option<Span> {
    let text = found.text;
    let is_code = |line: &Span| {
        !matches!(
            slice(text, line.clone()).trim_start().chars().next(),
            None | Some('/' | '*' | '#')
        )
    };
    let start = lines_above(text, found.start)
        .take(200)
        .find(is_code)
        .map_or(0, |line| line.start);
    let end = lines_below(text, found.start)
        .take(200)
        .find(is_code)
        .map_or(text.len(), |line| line.end);
    let last = |mark: &[u8]| memchr::memmem::rfind(found.before().as_bytes(), mark);
    let has_blocks = found
        .lexis
        .enclosures
        .iter()
        .any(|enclosure| enclosure.open == "/*");
    match has_blocks
        .then(|| last(b"/*"))
        .flatten()
        .filter(|opened| Some(*opened) > last(b"*/"))
    {
        Some(open) => Some(
            start.min(open)
                ..found
                    .after()
                    .find("*/")
                    .map_or(end, |length| end.max(found.end + length)),
        ),
        None => Some(start..end),
    }
}

pub(crate) fn find(commented: &Commented<'_>, own: &[String]) -> Vec<Construct> {
    let text = commented.text;
    let comments = commented
        .comments
        .iter()
        .map(|comment| slice(text, comment.clone()));
    let folded = comments.collect::<String>().to_ascii_lowercase();
    let mut found = Vec::new();
    for spelling in spellings(commented.language).filter(|spelling| {
        spelling.place == Place::AnywhereOnTheLine || folded.contains(spelling.needle)
    }) {
        let mut closers: Vec<usize> = spelling
            .closer
            .iter()
            .flat_map(|closer| spelling::starts(closer, text, spelling.any_case))
            .collect();
        // Where one word both opens and closes a region, every second one closes.
        if spelling.closer == Some(spelling.pattern) {
            closers.retain(|start| commented.read(spelling, *start, &[]).is_some());
            closers = closers.into_iter().skip(1).step_by(2).collect();
        }
        let read = |start| {
            closers
                .binary_search(&start)
                .is_err()
                .then(|| commented.read(spelling, start, &closers))?
        };
        found.extend(spelling::starts(spelling.pattern, text, spelling.any_case).filter_map(read));
    }
    for (start, word) in own
        .iter()
        .flat_map(|word| text.match_indices(word.as_str()))
    {
        if let Some(comment) = commented.comment_at(start) {
            let codes =
                codes::bracketed(slice(text, start + word.len()..comment.end)).unwrap_or_default();
            found.push(directive(
                word,
                codes,
                Reach::Local,
                start..start + word.len(),
                commented.guarded(comment, Target::Nearest),
            ));
        }
    }
    found
}

impl Commented<'_> {
    fn comment_at(&self, at: usize) -> Option<&Span> {
        self.comments
            .get(self.comments.partition_point(|comment| comment.end <= at))
            .filter(|comment| comment.start <= at)
    }

    fn read(&self, spelling: &Spelling, start: usize, closers: &[usize]) -> Option<Construct> {
        let text = self.text;
        let anywhere = spelling.place == Place::AnywhereOnTheLine && self.language.is_some();
        let comment = &self
            .comment_at(start)
            .cloned()
            .or_else(|| anywhere.then(|| start..line_at(text, start).end))?;
        let own_line = self.is_on_own_line(comment);
        let end = spelling
            .accepts(text, comment, start)
            .filter(|_| own_line || !spelling.own_line)?;
        let codes = (spelling.codes)(slice(
            text,
            end..text.floor_char_boundary(comment.end.min(end + 4_000)),
        ))?;
        let at_top = || self.code_after(0).is_none_or(|code| code > start);
        let closer = closers.get(closers.partition_point(|closer| *closer <= start));
        let (reach, subject) = match spelling.target {
            Target::Top if !at_top() => return None,
            Target::Command if self.code_after(comment.end).is_none() => return None,
            Target::LineOrTop if own_line && at_top() => (Reach::File, 0..text.len()),
            Target::RegionOrLine if !own_line => {
                (Reach::Local, self.guarded(comment, Target::Line))
            }
            Target::Region | Target::RegionOrLine => match closer {
                Some(closer) => (
                    Reach::Region,
                    comment.end..line_at(text, *closer).start.max(comment.end),
                ),
                None => (
                    Reach::File,
                    if at_top() { 0 } else { comment.end }..text.len(),
                ),
            },
            Target::File | Target::Top => (Reach::File, 0..text.len()),
            Target::Expected => (Reach::Expected, self.guarded(comment, Target::Nearest)),
            target => (Reach::Local, self.guarded(comment, target)),
        };
        let from = if comment.start >= line_at(text, start).start && start - comment.start < 8 {
            comment.start
        } else {
            start
        };
        let shown = slice(text, from..comment.end)
            .lines()
            .next()
            .unwrap_or_default()
            .trim_end();
        Some(directive(
            spelling.family,
            codes,
            reach,
            from..from + shown.len(),
            subject,
        ))
    }

    /// A `{` may come first, as in JSX.
    fn is_on_own_line(&self, comment: &Span) -> bool {
        let earlier = self
            .text
            .get(..comment.start)
            .unwrap_or_default()
            .trim_end_matches([' ', '\t', '{']);
        earlier.is_empty() || earlier.ends_with('\n')
    }

    /// The first byte from `at` on that is neither blank nor in a comment.
    fn code_after(&self, mut at: usize) -> Option<usize> {
        loop {
            at += after(self.text, at).find(|c: char| !c.is_whitespace())?;
            match self.comment_at(at) {
                Some(comment) => at = comment.end,
                None if at == 0 && self.text.starts_with("#!") => at = line_at(self.text, 0).end,
                None => return Some(at),
            }
        }
    }

    /// The statement that a directive for one line is about.
    fn guarded(&self, comment: &Span, target: Target) -> Span {
        let text = self.text;
        let below =
            target == Target::Next || target == Target::Command || self.is_on_own_line(comment);
        let from = if below {
            line_at(text, comment.end.saturating_sub(1)).end
        } else {
            line_at(text, comment.start).start
        };
        let Some(code) = self.code_after(from) else {
            return comment.end..comment.end;
        };
        let statement = self
            .root
            .and_then(|root| statement_at(root, code))
            .filter(|span| span.len() <= LONGEST_STATEMENT);
        statement.unwrap_or(code..line_at(text, code).end)
    }
}
