//! Statements that only make a name look used, so that a linter or the compiler stays quiet.

use tree_sitter::Node;

use crate::scan::fastpath::probe::Match;
use crate::scan::recognise::construct::{Certainty, Construct, ConstructKind};
use crate::scan::recognise::site::Site;
use crate::syntax::Span;
use crate::syntax::words::{has_word, line_at, slice, words};

/// In a longer text the uses of a name are not counted.
const LONGEST_SCOPE: usize = 256 << 10;

/// The statement at the site, which uses `name` for nothing. An unused parameter is often dictated by a signature.
///
/// ```text
/// limit := min(q.Limit, 100)
/// _ = limit
/// ```
pub(crate) fn dummy_use(site: &Site<'_>, name: Node<'_>) -> Option<Construct> {
    let name = Some(name)
        .filter(|name| name.kind() == "identifier")
        .map(|name| site.text(name))?;
    let functions = site
        .outwards()
        .filter(|node| node.child_by_field_name("parameters").is_some());
    let functions: Vec<Node<'_>> = functions.collect();
    let is_parameter = functions
        .iter()
        .any(|function| has_word(site.head(*function), name));
    let uses = |scope: &str| words(scope).filter(|word| *word == name).take(3).count();
    let is_only_declared = |scope: &str| scope.len() <= LONGEST_SCOPE && uses(scope) == 2;
    let scope = functions
        .first()
        .map_or(site.source, |function| site.text(*function));
    let is_unused = is_only_declared(scope) || uses(scope) == 1 && is_only_declared(site.source);
    let span = site.node.byte_range();
    let construct = Construct::new(ConstructKind::DummyUse, span.clone(), span);
    Some(if is_unused && !is_parameter {
        construct
    } else {
        construct.with(Certainty::Harmless)
    })
}

/// The line of a match that starts its statement.
pub(crate) fn zone(found: &Match<'_>) -> Option<Span> {
    let lead = found.before().trim_end_matches([' ', '\t']);
    let line = || line_at(found.text, found.start);
    let starts_statement = lead.is_empty() || lead.ends_with(['\n', ';', '{']);
    (starts_statement && !slice(found.text, found.end..line().end).trim().is_empty()).then(line)
}
