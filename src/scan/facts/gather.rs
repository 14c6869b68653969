//! One walk over a document, which gathers all that the rules ask about it.

use anyhow::{Context, Result};
use tree_sitter::Node;

use super::excerpt::{self, Excerpt, covers, overlap};
use super::macros::macro_bodies;
use super::skimmed::Skimmed;
use crate::scan::directives::{self, Commented};
use crate::scan::fastpath::lexer::{Lexeme, Lexer};
use crate::scan::fastpath::probe::Match;
use crate::scan::languages::profile_of;
use crate::scan::recognise::construct::{Construct, ConstructKind};
use crate::scan::recognise::loss::Loss;
use crate::scan::recognise::profile::LanguageProfile;
use crate::scan::recognise::profile::Recogniser;
use crate::scan::recognise::site::{Declarations, Site};
use crate::scan::recognise::{admission, gaming, loss};
use crate::scan::source::embedded::{self, Piece};
use crate::scan::source::{Document, FileKind, notation};
use crate::syntax::Span;
use crate::syntax::language::Language;
use crate::syntax::parse::over_limit;
use crate::syntax::tree::{is_comment, is_string, path_to, text_of};
use crate::syntax::words::{before, slice, trailing_word};
use crate::text::extension;

/// How many handlers of one file are parsed on their own because of syntax errors, and how long each may be.
const MOST_RESCUES: usize = 200;
const LONGEST_RESCUE: usize = 4_000;

#[derive(Default)]
pub(crate) struct Facts {
    pub(crate) constructs: Vec<Construct>,
    /// In order.
    pub(crate) comments: Vec<Span>,
    /// Functions and types with their names, in the order of their starts.
    scopes: Vec<(Span, String)>,
}

impl Facts {
    /// The name of the innermost function or type at a byte, or nothing.
    pub(crate) fn scope_at(&self, at: usize) -> &str {
        let started = self.scopes.partition_point(|(span, _)| span.start <= at);
        self.scopes
            .iter()
            .take(started)
            .rfind(|(span, _)| at < span.end)
            .map_or("", |(_, name)| name)
    }

    pub(crate) fn comments_within(&self, span: &Span) -> impl Iterator<Item = &Span> {
        let first = self
            .comments
            .partition_point(|comment| comment.start < span.start);
        self.comments
            .iter()
            .skip(first)
            .take_while(|comment| comment.start < span.end)
    }

    fn add_piece(&mut self, piece: &Piece, facts: Self) {
        self.constructs.extend(
            facts
                .constructs
                .into_iter()
                .map(|construct| moved(construct, piece)),
        );
        self.comments
            .extend(facts.comments.iter().map(|comment| piece.in_host(comment)));
        self.scopes.extend(
            facts
                .scopes
                .into_iter()
                .map(|(span, name)| (piece.in_host(&span), name)),
        );
    }
}

fn moved(mut construct: Construct, piece: &Piece) -> Construct {
    construct.span = piece.in_host(&construct.span);
    construct.subject = piece.in_host(&construct.subject);
    if let ConstructKind::Handler(handler) = &mut construct.kind {
        handler.extent = piece.in_host(&handler.extent);
    }
    construct
}

/// Leaves out the constructs in the `shared` units.
pub(super) fn gather(document: &Skimmed, shared: &[Span]) -> Result<Facts> {
    let mut facts = match document.kind {
        FileKind::Code(language) => match of_excerpt(document, shared, profile(language)?)? {
            Some(facts) => facts,
            None => of_code(document, profile(language)?)?,
        },
        FileKind::Component => {
            let pieces = embedded::component_code(&document.text, &extension(&document.path));
            let markup = without_pieces(&document.text, &pieces);
            of_host(document, notation::MARKUP.comments(&markup), pieces)?
        }
        FileKind::Notebook => of_host(
            document,
            Vec::new(),
            embedded::notebook_cells(&document.text)?,
        )?,
        FileKind::Pipeline => {
            let comments = notation::YAML.comments(&document.text);
            of_host(document, comments, embedded::pipeline_steps(&document.text))?
        }
        FileKind::Comments(notation) => {
            of_host(document, notation.comments(&document.text), Vec::new())?
        }
        FileKind::Unbuilt(_) | FileKind::Data | FileKind::Unknown => Facts::default(),
    };
    facts
        .constructs
        .retain(|construct| !covers(shared, construct.span.start));
    facts
        .constructs
        .sort_by_key(|construct| construct.span.start);
    facts.constructs.dedup_by(|a, b| {
        a.span == b.span
            && std::mem::discriminant(&a.kind) == std::mem::discriminant(&b.kind)
            && !matches!(a.kind, ConstructKind::Directive(_))
    });
    facts.comments.sort_by_key(|comment| comment.start);
    Ok(facts)
}

fn profile(language: &Language) -> Result<&'static LanguageProfile> {
    profile_of(language).with_context(|| format!("the scan has no profile for {}", language.name))
}

/// The text with blanks for the pieces, so that a `/*` in a script's string opens no comment in the markup.
fn without_pieces(text: &str, pieces: &[Piece]) -> String {
    let mut markup = text.to_owned();
    for piece in pieces {
        let span = piece.in_host(&(0..piece.text.len()));
        markup.replace_range(span.clone(), &" ".repeat(span.len()));
    }
    markup
}

fn of_host(document: &Document, mut comments: Vec<Span>, pieces: Vec<Piece>) -> Result<Facts> {
    let spans: Vec<Span> = pieces
        .iter()
        .map(|piece| piece.in_host(&(0..piece.text.len())))
        .collect();
    comments.retain(|comment| !covers(&spans, comment.start));
    let commented = Commented {
        text: &document.text,
        comments: &comments,
        language: None,
        root: None,
    };
    let mut facts = Facts {
        constructs: directives::find(&commented, &document.options.directives),
        comments,
        scopes: Vec::new(),
    };
    for piece in pieces {
        facts.add_piece(
            &piece,
            of_code(&document.part(&piece), profile(piece.language)?)?,
        );
    }
    Ok(facts)
}

/// `None` where the whole file has to be parsed, as with a syntax error.
fn of_excerpt(
    document: &Skimmed,
    shared: &[Span],
    profile: &LanguageProfile,
) -> Result<Option<Facts>> {
    let suspects: Vec<Span> = document
        .suspects()
        .iter()
        .filter(|suspect| !covers(shared, suspect.start))
        .cloned()
        .collect();
    let Some((tree, Excerpt { holes, hollowed })) = excerpt::parse(document, &suspects)? else {
        return Ok(None);
    };
    let mut facts = of_tree(document, profile, tree.root_node())?;
    facts
        .constructs
        .retain(|construct| !covers(&hollowed, construct.span.start));
    // A subject is known by its words outside comments.
    let is_in_a_subject = |hole: &&Span| {
        facts
            .constructs
            .iter()
            .any(|construct| overlap(&construct.subject, hole))
    };
    for hole in holes.iter().filter(is_in_a_subject) {
        let lexemes = Lexer::new(before(&document.text, hole.end), hole.start, &profile.lexis);
        facts.comments.extend(
            lexemes
                .filter(|(lexeme, _)| *lexeme == Lexeme::Comment)
                .map(|(_, span)| span),
        );
    }
    Ok(Some(facts))
}

fn of_code(document: &Document, profile: &LanguageProfile) -> Result<Facts> {
    of_tree(document, profile, document.tree()?.root_node())
}

fn of_tree(document: &Document, profile: &LanguageProfile, root: Node<'_>) -> Result<Facts> {
    let mut facts = walk(document, profile, root)?;
    if root.has_error() {
        for piece in broken_handlers(document, profile, root) {
            let part = document.part(&piece);
            let rescued = walk(&part, profile, part.tree()?.root_node())?
                .constructs
                .into_iter();
            facts.constructs.extend(
                rescued
                    .filter(|found| {
                        matches!(
                            found.kind,
                            ConstructKind::Handler(_) | ConstructKind::LostCause(_)
                        )
                    })
                    // What it guards was not parsed.
                    .map(|found| moved(found.losing(Loss::Unknown), &piece)),
            );
        }
    }
    for (piece, part) in macro_bodies(document, profile, root)? {
        let mut inside = walk(&part, profile, part.tree()?.root_node())?.constructs;
        // An attribute is recognised among plain tokens too, so the walk above has those.
        inside.retain(|found| !matches!(found.kind, ConstructKind::Directive(_)));
        facts
            .constructs
            .extend(inside.into_iter().map(|found| moved(found, &piece)));
    }
    let commented = Commented {
        text: &document.text,
        comments: &facts.comments,
        language: Some(profile.language.id),
        root: Some(root),
    };
    let directives = directives::find(&commented, &document.options.directives);
    facts.constructs.extend(directives);
    Ok(facts)
}

/// What to do with one kind of node; worked out when the walk first meets the kind.
struct Interest {
    is_comment: bool,
    is_scope: bool,
    recognisers: Vec<Recogniser>,
}

impl Interest {
    fn of(node: Node<'_>, profile: &LanguageProfile) -> Self {
        let kind = if node.is_named() { node.kind() } else { "" };
        let recognisers = profile
            .recognisers
            .iter()
            .chain(gaming::RECOGNISERS)
            .filter(|(wanted, _)| *wanted == kind)
            .map(|(_, recogniser)| *recogniser);
        Self {
            is_comment: is_comment(node),
            is_scope: profile.scopes.contains(&kind),
            recognisers: recognisers.collect(),
        }
    }
}

fn walk(document: &Document, profile: &LanguageProfile, root: Node<'_>) -> Result<Facts> {
    let (source, limit) = (document.text.as_str(), document.options.limits.nesting);
    let declarations = Declarations::new(root, source, profile.scopes);
    let mut interests: Vec<Option<Interest>> = std::iter::repeat_with(|| None)
        .take(root.language().node_kind_count())
        .collect();
    let (mut facts, mut cursor, mut ancestors) = (Facts::default(), root.walk(), Vec::new());
    loop {
        let node = cursor.node();
        if let Some(slot) = interests.get_mut(usize::from(node.kind_id())) {
            let interest = slot.get_or_insert_with(|| Interest::of(node, profile));
            let site = Site {
                node,
                ancestors: &ancestors,
                source,
                declarations: &declarations,
            };
            facts.constructs.extend(
                interest
                    .recognisers
                    .iter()
                    .filter_map(|recognise| recognise(&site))
                    .map(|found| with_loss(&site, found)),
            );
            if interest.is_comment {
                facts.comments.push(node.byte_range());
                facts
                    .constructs
                    .extend(admission::in_comment(source, &node.byte_range()));
            }
            if let Some(name) = interest.is_scope.then(|| name_of(&site)).flatten() {
                facts.scopes.push((node.byte_range(), name.to_owned()));
            }
        }
        if cursor.goto_first_child() {
            ancestors.push(node);
            if ancestors.len() > limit {
                return Err(over_limit(
                    &document.path,
                    "nests too deeply",
                    "nesting",
                    limit,
                ));
            }
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return Ok(facts);
            }
            ancestors.pop();
        }
    }
}

fn with_loss(site: &Site<'_>, mut construct: Construct) -> Construct {
    if matches!(
        construct.kind,
        ConstructKind::Handler(_) | ConstructKind::Discard(_)
    ) {
        construct
            .loss
            .get_or_insert_with(|| loss::of_code(site, &construct.subject));
        construct.is_on_error_path = loss::is_on_error_path(site);
    }
    construct
}

/// A function with no name of its own takes that of the variable or field that holds it.
fn name_of<'t>(site: &Site<'t>) -> Option<&'t str> {
    let declared = || {
        site.field("declarator").map(|declarator| {
            trailing_word(site.text(declarator).split('(').next().unwrap_or_default())
        })
    };
    let held = || {
        site.parent()
            .filter(|parent| parent.child_by_field_name("value") == Some(site.node))?
            .child_by_field_name("name")
    };
    site.field("name")
        .or_else(held)
        .map(|name| text_of(name, site.source))
        .or_else(declared)
}

/// Handlers whose keyword a syntax error has cut off from its clause, each inside a `try` of its own.
fn broken_handlers(document: &Document, profile: &LanguageProfile, root: Node<'_>) -> Vec<Piece> {
    let (Some(rescue), text) = (&profile.rescue, document.text.as_str()) else {
        return Vec::new();
    };
    let Some(probe) = profile
        .probes
        .iter()
        .find(|probe| probe.needle == rescue.keyword)
    else {
        return Vec::new();
    };
    let is_broken = |found: &Match<'_>| {
        let path = path_to(root, found.start);
        let is_whole = path
            .iter()
            .any(|node| node.kind() == rescue.clause && node.start_byte() == found.start);
        let is_text = path.iter().rev().take(2).any(|node| {
            is_comment(*node)
                || is_string(*node)
                || node.kind().contains("text")
                || node.kind().contains("regex")
        });
        !is_whole && !is_text && !before(text, found.start).trim_end().ends_with('.')
    };
    let matches = text
        .match_indices(rescue.keyword)
        .map(|(start, word)| Match {
            text,
            start,
            end: start + word.len(),
            lexis: &profile.lexis,
        });
    let zones = matches
        .filter(|found| found.is_keyword() && is_broken(found))
        .take(MOST_RESCUES)
        .filter_map(|found| Some(found.start..(probe.zone)(&found)?.end));
    let piece = |zone: Span| {
        let clause = slice(
            text,
            zone.start..text.floor_char_boundary(zone.end.min(zone.start + LONGEST_RESCUE)),
        );
        Piece::wrapped(
            profile.language,
            rescue.before,
            clause,
            rescue.after,
            zone.start,
        )
    };
    zones.map(piece).collect()
}
