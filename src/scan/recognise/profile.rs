//! The record that says how the scan reads one language.

use super::construct::Construct;
use super::site::Site;
use crate::scan::fastpath::lexer::Lexis;
use crate::scan::fastpath::outline::Outliner;
use crate::scan::fastpath::probe::Probe;
use crate::syntax::language::Language;

/// Turns a syntax node into a construct for the rules, or passes it over.
pub(crate) type Recogniser = fn(&Site<'_>) -> Option<Construct>;

pub(crate) struct LanguageProfile {
    pub(crate) language: &'static Language,
    pub(crate) lexis: Lexis,
    /// Kinds of node whose name tells one place in a file from another: functions and types.
    pub(crate) scopes: &'static [&'static str],
    /// Which recogniser looks at which kind of node.
    pub(crate) recognisers: &'static [(&'static str, Recogniser)],
    /// Every construct that a recogniser can return must lie in the zone of one of these.
    pub(crate) probes: &'static [Probe],
    pub(crate) rescue: Option<Rescue>,
    /// Without one, a file that needs a parse is parsed whole.
    pub(crate) outliner: Option<Outliner>,
    pub(crate) examples: &'static [Example],
}

/// How to parse a handler on its own, when a syntax error nearby has broken its `try`.
pub(crate) struct Rescue {
    pub(crate) keyword: &'static str,
    /// The kind of node that the keyword starts in a sound tree.
    pub(crate) clause: &'static str,
    pub(crate) before: &'static str,
    pub(crate) after: &'static str,
}

/// A rule shown in one language. Tests check that `bad` is found and `good` is not.
pub(crate) struct Example {
    pub(crate) rule: &'static str,
    /// The proper fix in a sentence, used as the help of findings in this language.
    pub(crate) fix: &'static str,
    pub(crate) bad: &'static str,
    pub(crate) good: &'static str,
}
