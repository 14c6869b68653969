//! Python.

mod outline;

use tree_sitter::Node;

use crate::scan::fastpath::lexer::{Enclosure, Form, Lexeme, Lexer, Lexis};
use crate::scan::fastpath::probe::{Match, Probe};
use crate::scan::recognise::annotation::directive;
use crate::scan::recognise::cause::{NO_CAUSE, enclosing_clause};
use crate::scan::recognise::construct::Reach;
use crate::scan::recognise::construct::{Body, Caught, Certainty, Construct, ConstructKind};
use crate::scan::recognise::handler::{Clause, caught, handler, swallowing};
use crate::scan::recognise::placeholder::{is_base_class, placeholder};
use crate::scan::recognise::profile::{Example, LanguageProfile, Rescue};
use crate::scan::recognise::site::Site;
use crate::scan::recognise::statement::names_made_up_data;
use crate::scan::recognise::zones;
use crate::scan::recognise::{dummy, escape};
use crate::syntax::Span;
use crate::syntax::language;
use crate::syntax::tree::{child, children};
use crate::syntax::words::lines_below;
use crate::syntax::words::{
    has_word, indentation, leading_word, line_at, lines_above, says, slice, trailing_word, words,
};

pub(super) static PYTHON: LanguageProfile = LanguageProfile {
    language: &language::PYTHON,
    lexis: Lexis {
        enclosures: &[
            Enclosure::TRIPLE,
            Enclosure::string("'''", Form::ManyLines),
            Enclosure::DOUBLE,
            Enclosure::SINGLE,
        ],
        may_run_on: outline::ends_in_a_field,
        ..Lexis::HASH
    },
    scopes: &["function_definition", "class_definition"],
    recognisers: &[
        ("except_clause", |site| swallowing(site, clause)),
        ("with_item", suppressing),
        ("raise_statement", raise_without_cause),
        ("function_definition", function),
        ("call", escape::python_cast),
        ("type", escape::python_annotation),
        ("assignment", |site| {
            dummy::dummy_use(
                site,
                site.field("right")
                    .filter(|_| site.field_text(site.node, "left") == "_")?,
            )
        }),
        ("decorator", unchecked_function),
    ],
    probes: &[
        Probe {
            needle: "any",
            zone: |found| {
                escape::zone(found).filter(|zone| slice(found.text, zone.clone()) == "Any")
            },
        },
        Probe {
            needle: "_ = ",
            zone: dummy::zone,
        },
        Probe {
            needle: "no_type_check",
            zone: zones::here,
        },
        Probe {
            needle: "except",
            zone: except_zone,
        },
        Probe {
            needle: "suppress",
            zone: |found| {
                if found.after().starts_with(" as ") {
                    zones::whole_file(found)
                } else {
                    // The block under it is what it guards.
                    let call =
                        zones::with_arguments(found).filter(|_| found.after().starts_with('('))?;
                    Some(call.start..end_of_block(found))
                }
            },
        },
        Probe {
            needle: "...",
            zone: ellipsis_zone,
        },
        Probe {
            needle: "implement",
            zone: |found| up_to_the_margin(found, (zones::IMPLEMENT.zone)(found)?),
        },
        Probe {
            needle: "todo",
            zone: stub_zone,
        },
        Probe {
            needle: "fixme",
            zone: stub_zone,
        },
    ],
    rescue: Some(Rescue {
        keyword: "except",
        clause: "except_clause",
        before: "try: pass\n",
        after: "",
    }),
    outliner: Some(outline::units),
    examples: EXAMPLES,
};

fn clause<'t>(site: &Site<'t>, node: Node<'t>) -> Option<Clause<'t>> {
    if node.kind() != "except_clause" {
        return None;
    }
    let mut types: Vec<Node<'_>> = children(node)
        .into_iter()
        .filter(|part| part.kind() != "block")
        .collect();
    let variable = types
        .last()
        .and_then(|named| named.child_by_field_name("alias"))
        .map(|alias| site.text(alias));
    for wrapper in ["as_pattern", "parenthesized_expression", "tuple"] {
        let unwrapped = |part: Node<'t>| {
            if part.kind() == wrapper {
                children(part)
            } else {
                vec![part]
            }
        };
        types = types
            .into_iter()
            .flat_map(unwrapped)
            .filter(|part| part.kind() != "as_pattern_target")
            .collect();
    }
    Some(Clause {
        caught: caught(types.iter().map(|name| site.text(*name))),
        variable,
        body: child(node, "block"),
    })
}

fn suppressing(site: &Site<'_>) -> Option<Construct> {
    let call = site.field("value").and_then(|value| {
        if value.kind() == "call" {
            Some(value)
        } else {
            child(value, "call")
        }
    })?;
    let types = children(call.child_by_field_name("arguments")?);
    let everything = !types.is_empty()
        && caught(types.iter().map(|name| site.text(*name))) == Caught::Everything;
    let body = site
        .enclosing(&["with_statement"])?
        .child_by_field_name("body")?;
    let name = trailing_word(site.field_text(call, "function"));
    let suppresses =
        everything && (name == "suppress" || site.source.contains(&format!("suppress as {name}")));
    suppresses.then(|| {
        handler(
            Caught::Everything,
            Body::Nothing,
            call.byte_range(),
            call.byte_range(),
            body.byte_range(),
        )
    })
}

/// `@no_type_check`.
fn unchecked_function(site: &Site<'_>) -> Option<Construct> {
    let subject = site
        .parent()?
        .child_by_field_name("definition")?
        .byte_range();
    (trailing_word(site.text(site.node).trim_end()) == "no_type_check").then(|| {
        directive(
            "no_type_check",
            Vec::new(),
            Reach::Local,
            site.node.byte_range(),
            subject,
        )
    })
}

/// The end of the lines that are indented further than the one with the match.
fn end_of_block(found: &Match<'_>) -> usize {
    let depth = indentation(slice(found.text, line_at(found.text, found.start)));
    let ends_block = |line: &Span| {
        let line = slice(found.text, line.clone());
        !matches!(line.trim_start().chars().next(), None | Some('#' | ')'))
            && indentation(line) <= depth
    };
    lines_below(found.text, found.start)
        .find(ends_block)
        .map_or(found.text.len(), |line| line.start)
}

fn raise_without_cause(site: &Site<'_>) -> Option<Construct> {
    let clause = enclosing_clause(site, clause, &["function_definition"])?;
    let raised = site.text(*children(site.node).first()?);
    let is_new = Some(leading_word(raised)) != clause.variable
        && (raised.contains('(') || trailing_word(raised).starts_with(char::is_uppercase));
    let construct = Construct::new(
        ConstructKind::LostCause(NO_CAUSE),
        site.first_line(site.node),
        site.node.byte_range(),
    );
    (is_new && site.field("cause").is_none())
        .then(|| construct.with(Certainty::Doubtful("Python still shows it as context")))
}

fn function(site: &Site<'_>) -> Option<Construct> {
    let written = placeholder(site, site.field("body")?);
    let is_elided = written.is_none();
    let construct = written.or_else(|| elided_function(site))?;
    let decorated = site
        .parent()
        .filter(|parent| parent.kind() == "decorated_definition");
    let decorators = decorated.map_or("", |parent| {
        slice(site.source, parent.start_byte()..site.node.start_byte())
    });
    let class = site
        .enclosing(&["class_definition", "function_definition"])
        .filter(|outer| outer.kind() == "class_definition");
    let (name, bases) = class.map_or(("", ""), |class| {
        (
            site.field_text(class, "name"),
            site.field_text(class, "superclasses"),
        )
    });
    let declares_only = |word: &str| {
        word.starts_with("abstract") || word == "overload" || word.starts_with("singledispatch")
    };
    if words(decorators).any(declares_only) || has_word(bases, "Protocol") {
        return None;
    }
    let is_base = class.is_some()
        && (is_base_class(name)
            || has_word(bases, "ABC")
            || has_word(bases, "ABCMeta")
            || is_inherited(site.source, name)
            || class.is_some_and(|class| invites_subclasses(site, class)));
    if is_elided && is_base {
        return None;
    }
    let is_conditional =
        class.is_none() && site.enclosing(&["except_clause", "else_clause"]).is_some();
    let construct = construct.doubted_if(is_base, "it may be meant to be overridden");
    Some(construct.doubted_if(
        is_conditional,
        "it may stand in for something that is not installed",
    ))
}

/// `...` as the body of a function that may return a value. One under an `if` or in a function only declares.
fn elided_function(site: &Site<'_>) -> Option<Construct> {
    let body = children(site.field("body")?);
    let (last, earlier) = body.split_last()?;
    let is_doc = |statement: &Node<'_>| {
        statement
            .named_child(0)
            .is_some_and(|value| value.kind() == "string")
    };
    let result = site.field_text(site.node, "return_type");
    let is_elided = site.text(*last) == "..."
        && earlier.iter().all(is_doc)
        && result != "None"
        && site
            .enclosing(&["if_statement", "function_definition"])
            .is_none();
    let may_declare = result.is_empty() || site.parent()?.kind() != "module";
    let construct = Construct::new(
        ConstructKind::Placeholder,
        last.byte_range(),
        site.node.byte_range(),
    );
    is_elided.then(|| construct.doubted_if(may_declare, "it may be meant to do nothing"))
}

/// The definition around a `...` that is a statement.
fn ellipsis_zone(found: &Match<'_>) -> Option<Span> {
    let line = line_at(found.text, found.start);
    let lead = slice(found.text, line.start..found.start).trim();
    let is_statement = (lead.is_empty() || lead.ends_with(':'))
        && matches!(
            slice(found.text, found.end..line.end)
                .trim_start()
                .chars()
                .next(),
            None | Some('#')
        );
    if is_statement { stub_zone(found) } else { None }
}

fn stub_zone(found: &Match<'_>) -> Option<Span> {
    up_to_the_margin(found, zones::indented_block(found)?)
}

fn invites_subclasses(site: &Site<'_>, class: Node<'_>) -> bool {
    let first = class
        .child_by_field_name("body")
        .and_then(|body| body.named_child(0));
    let doc = first
        .filter(|first| first.kind() == "expression_statement")
        .map_or("", |doc| site.text(doc));
    says(
        doc,
        &[
            "subclass",
            "abstract",
            "interface",
            "base class",
            "overrid",
            "mixin",
        ],
    )
}

fn is_inherited(source: &str, name: &str) -> bool {
    source.match_indices(name).take(200).any(|(at, _)| {
        let line = slice(source, line_at(source, at)).trim_start();
        line.starts_with("class ")
            && line
                .split_once('(')
                .is_some_and(|(_, bases)| has_word(bases, name))
    })
}

/// Widens a zone back to the top-level line above it, since a class decides whether its methods are abstract.
fn up_to_the_margin(found: &Match<'_>, zone: Span) -> Option<Span> {
    // Only a function can be a stub.
    memchr::memmem::find(found.before().as_bytes(), b"def")?;
    let is_top = |line: &Span| {
        ["class ", "def ", "async ", "@"]
            .iter()
            .any(|start| slice(found.text, line.clone()).starts_with(start))
    };
    let top = lines_above(found.text, found.start)
        .take(2_000)
        .find(is_top);
    Some(zone.start.min(top.map_or(0, |line| line.start))..zone.end)
}

/// The clause, as far as its indentation goes, unless it plainly acts and raises nothing new.
fn except_zone(found: &Match<'_>) -> Option<Span> {
    let text = found.text;
    let lead = slice(text, line_at(text, found.start).start..found.start);
    if !found.is_keyword() || !lead.trim().is_empty() {
        return None;
    }
    let (mut depth, mut body, mut end, mut line_ended) = (0_usize, None, text.len(), false);
    let (mut statement, mut suspect) = (Vec::new(), false);
    for (lexeme, span) in Lexer::new(text, found.end, found.lexis)
        .take(4_000)
        .chain([(Lexeme::Ambiguous, 0..0)])
    {
        let word = slice(text, span.clone());
        match lexeme {
            Lexeme::Ambiguous => return Some(zones::start_of_try(found)..text.len()),
            Lexeme::Comment => {}
            Lexeme::LineEnd if depth > 0 => {}
            Lexeme::LineEnd => {
                suspect |= raises_anew(&std::mem::take(&mut statement));
                line_ended = true;
                if span.end == text.len() {
                    break;
                }
            }
            _ if std::mem::take(&mut line_ended)
                && indentation(slice(text, line_at(text, span.start))) <= lead.len() =>
            {
                end = span.start;
                break;
            }
            Lexeme::Mark if word == ":" && depth == 0 && body.is_none() => body = Some(span.end),
            _ => {
                depth = (depth + usize::from(lexeme == Lexeme::Open))
                    .saturating_sub(usize::from(lexeme == Lexeme::Close));
                statement.push(word);
            }
        }
    }
    let is_empty = |body| {
        slice(text, body..end)
            .lines()
            .all(|line| matches!(line.trim_start().chars().next(), None | Some('#')))
    };
    suspect |= names_made_up_data(slice(text, found.start..end));
    (suspect || body.is_none_or(|body| zones::may_be_idle(found, body) || is_empty(body)))
        .then(|| zones::start_of_try(found)..end)
}

fn raises_anew(statement: &[&str]) -> bool {
    statement.contains(&"raise")
        && statement.last() != Some(&"raise")
        && (!statement.contains(&"from") || statement.contains(&";"))
}

const EXAMPLES: &[Example] = &[
    Example {
        rule: "suppression",
        fix: "remove the directive and fix what the tool reports",
        bad: "def total(cents: int) -> str:\n    return cents / 100  # type: ignore",
        good: "def total(cents: int) -> str:\n    return f\"{cents / 100:.2f}\"",
    },
    Example {
        rule: "swallowed-error",
        fix: "let it propagate, or log it with `log.exception`; for one expected error, write `with contextlib.suppress(ThatError):`",
        bad: "try:\n    os.remove(path)\nexcept Exception:\n    pass",
        good: "with contextlib.suppress(FileNotFoundError):\n    os.remove(path)",
    },
    Example {
        rule: "unwrapped-error",
        fix: "name the cause: `raise NewError(...) from error`",
        bad: "try:\n    port = int(raw)\nexcept ValueError:\n    raise ConfigError(\"bad port\")",
        good: "try:\n    port = int(raw)\nexcept ValueError as error:\n    raise ConfigError(\"bad port\") from error",
    },
    Example {
        rule: "stub",
        fix: "write the body; if subclasses must, mark the method `@abstractmethod`",
        bad: "def area(width, height):\n    raise NotImplementedError",
        good: "def area(width, height):\n    return width * height",
    },
];
