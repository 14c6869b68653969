//! Decides from text alone that a file needs no parse.
//!
//! Probes mark the zones of the new text that could hold a construct. With no zone there is none. If no
//! hunk touches a zone, and no hunk can change how the text after it is read, the constructs are the old ones.

use memchr::memmem;

use super::skimmed::Skimmed;
use crate::scan::directives;
use crate::scan::fastpath::lexer::{Enclosure, Form, Lexeme, Lexer, Lexis};
use crate::scan::languages::profile_of;
use crate::syntax::Span;
use crate::syntax::hunks::{Hunk, merged_hunks};
use crate::syntax::words::{before, says, slice};

/// An occurrence with the same text this far on both sides of its start is the same occurrence.
pub(crate) const SURROUNDINGS: usize = 96;
/// Added around each zone: the surroundings, and room for the head of a construct whose probe is in its middle.
const MARGIN: usize = SURROUNDINGS + 64;
pub(super) fn may_differ(old: &Skimmed, new: &Skimmed) -> bool {
    let is_touched = |hunk: &Hunk| {
        new.zones().iter().any(|zone| is_near(&hunk.new, zone))
            || old.zones().iter().any(|zone| is_near(&hunk.old, zone))
    };
    old.text != new.text && local_hunks(old, new).is_none_or(|hunks| hunks.iter().any(is_touched))
}

/// Whether the text that decides the construct at `at` is the same on the old side, and is read alike there.
pub(super) fn untouched(old: &Skimmed, new: &Skimmed) -> impl Fn(usize) -> bool {
    let hunks = local_hunks(old, new);
    move |at| {
        let mut zones = new
            .zones()
            .iter()
            .filter(|zone| is_near(&(at..at), zone))
            .peekable();
        let is_clear = |hunks: &Vec<Hunk>| {
            zones.peek().is_some()
                && zones.all(|zone| !hunks.iter().any(|hunk| is_near(&hunk.new, zone)))
        };
        hunks.as_ref().is_some_and(is_clear)
    }
}

fn is_near(span: &Span, zone: &Span) -> bool {
    span.start <= zone.end + MARGIN && zone.start <= span.end + MARGIN
}

/// The hunks, if none of them can have an effect beyond its own lines.
fn local_hunks(old: &Skimmed, new: &Skimmed) -> Option<Vec<Hunk>> {
    let language = new.language()?;
    let lexis = &profile_of(language)?.lexis;
    if lexis.opaque || !new.has_language_of(old) {
        return None;
    }
    let closers: Vec<&str> = directives::closers(language.id).collect();
    let is_local = |hunk: &Hunk| {
        let sides = [
            slice(&old.text, hunk.old.clone()),
            slice(&new.text, hunk.new.clone()),
        ];
        let may_end_ambiguous = |(opener, ender): &(&str, &str)| {
            sides.iter().any(|side| side.contains(ender))
                && (old.text.contains(opener) || new.text.contains(opener))
        };
        !sides.iter().any(|side| says(side, &closers))
            && !lexis.ambiguous_ends.iter().any(may_end_ambiguous)
            && is_neutral(before(&new.text, hunk.new.start), sides, lexis)
    };
    let hunks = merged_hunks(&old.text, &new.text);
    hunks.iter().all(is_local).then_some(hunks)
}

/// Whether what follows a hunk is read alike on both sides, whichever comment or string the hunk starts in.
fn is_neutral(earlier: &str, [old, new]: [&str; 2], lexis: &'static Lexis) -> bool {
    let continues_line = earlier.trim_end_matches(['\r', '\n']).ends_with('\\');
    let inside = lexis
        .enclosures
        .iter()
        .filter(|enclosure| may_be_inside(enclosure, earlier));
    !continues_line
        && inside.map(Some).chain([None]).all(|start| {
            let (old, new) = (outcome(old, start, lexis), outcome(new, start, lexis));
            old.is_some() && old == new
        })
}

fn may_be_inside(enclosure: &Enclosure, earlier: &str) -> bool {
    let positions = |mark: &'static str| memmem::find_iter(earlier.as_bytes(), mark);
    match enclosure.form {
        Form::OneLine | Form::Character => false,
        Form::ManyLines => positions(enclosure.open).next().is_some(),
        // Comments nest in some languages, so all that were opened must have been closed.
        Form::Comment => {
            positions(enclosure.open)
                .last()
                .map(|open| open + enclosure.open.len())
                > positions(enclosure.close).last()
                || positions(enclosure.open).count() > positions(enclosure.close).count()
        }
    }
}

/// The enclosure that a text ends in and the brackets that it leaves unpaired; `None` when that is unsure.
fn outcome(
    text: &str,
    start: Option<&'static Enclosure>,
    lexis: &Lexis,
) -> Option<(Option<&'static Enclosure>, Vec<u8>)> {
    let mut lexer = Lexer::new(text, 0, lexis);
    lexer.inside = start;
    let mut unpaired = Vec::new();
    for (lexeme, span) in lexer.by_ref() {
        let mark = text.as_bytes().get(span.start).copied()?;
        match (lexeme, unpaired.last(), mark) {
            (Lexeme::Ambiguous, ..) => return None,
            (Lexeme::Close, Some(b'('), b')')
            | (Lexeme::Close, Some(b'['), b']')
            | (Lexeme::Close, Some(b'{'), b'}') => {
                unpaired.pop();
            }
            (Lexeme::Open | Lexeme::Close, ..) => unpaired.push(mark),
            _ => {}
        }
    }
    Some((lexer.inside, unpaired))
}
