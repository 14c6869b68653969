//! Rust.

mod discards;
mod results;

use crate::scan::fastpath::lexer::{Enclosure, Form, Lexis};
use crate::scan::fastpath::outline;
use crate::scan::fastpath::probe::{Match, Probe};
use crate::scan::recognise::annotation::directive;
use crate::scan::recognise::construct::{Construct, Reach};
use crate::scan::recognise::placeholder::placeholder;
use crate::scan::recognise::profile::{Example, LanguageProfile};
use crate::scan::recognise::site::Site;
use crate::scan::recognise::zones;
use crate::syntax::Span;
use crate::syntax::language;
use crate::syntax::tokens::texts;
use crate::syntax::words::{before, line_at};

pub(crate) static RUST: LanguageProfile = LanguageProfile {
    language: &language::RUST,
    lexis: Lexis {
        enclosures: &[
            Enclosure::BLOCK_COMMENT,
            Enclosure::string("\"", Form::ManyLines),
            Enclosure::CHARACTER,
        ],
        ambiguous: &["r#\"", "r##", "r\"", "br#", "br\"", "cr#", "cr\""],
        ambiguous_ends: &[
            ("r#", "\"#"),
            ("r\"", "\\\""),
            ("!", "macro_rules"),
            ("quote", "quote"),
        ],
        ..Lexis::C_LIKE
    },
    scopes: &[
        "function_item",
        "function_signature_item",
        "struct_item",
        "enum_item",
        "mod_item",
        "trait_item",
    ],
    recognisers: &[
        ("attribute_item", attribute),
        ("inner_attribute_item", attribute),
        ("token_tree", attribute_in_macro),
        ("match_arm", results::idle_arm),
        ("match_arm", results::rebuilding_arm),
        ("if_expression", results::idle_branch),
        ("call_expression", results::mapped_error),
        ("expression_statement", discards::dropped_statement),
        ("let_declaration", |site| {
            discards::blank(site, "pattern", "value")
        }),
        ("assignment_expression", |site| {
            discards::blank(site, "left", "right")
        }),
        ("function_item", function),
    ],
    probes: &[
        Probe {
            needle: "allow",
            zone: attribute_zone,
        },
        Probe {
            needle: "expect",
            zone: attribute_zone,
        },
        Probe {
            needle: "coverage",
            zone: attribute_zone,
        },
        Probe {
            needle: "err",
            zone: results::zone,
        },
        Probe {
            needle: "ok",
            zone: discards::ok_zone,
        },
        Probe {
            needle: "unwrap_or",
            zone: discards::default_zone,
        },
        Probe {
            needle: "_",
            zone: discards::blank_zone,
        },
        Probe {
            needle: "drop(",
            zone: |found| found.starts_word().then(|| zones::statement(found)),
        },
        zones::IMPLEMENT,
        zones::TODO,
        zones::FIXME,
    ],
    rescue: None,
    outliner: Some(outline::braces),
    examples: EXAMPLES,
};

fn attribute(site: &Site<'_>) -> Option<Construct> {
    let tokens = site.tokens(site.node);
    let words = texts(&tokens);
    let inside = words.get(words.iter().position(|word| *word == "[")? + 1..)?;
    let is_silencer = |word: &&str| matches!(*word, "allow" | "expect" | "coverage");
    inside
        .first()
        .filter(|first| is_silencer(first) || **first == "cfg_attr")?;
    let (mut codes, mut reach) = (Vec::new(), Reach::Expected);
    for (index, name) in inside
        .iter()
        .enumerate()
        .filter(|(index, word)| is_silencer(word) && inside.get(index + 1) == Some(&"("))
    {
        let list: String = inside
            .iter()
            .skip(index + 2)
            .take_while(|word| !matches!(**word, ")" | "reason"))
            .copied()
            .collect();
        codes.extend(
            list.split(',')
                .filter(|code| !code.is_empty() && (*name != "coverage" || *code == "off"))
                .map(str::to_owned),
        );
        reach = reach.max(if *name == "expect" {
            Reach::Expected
        } else {
            Reach::Local
        });
    }
    let (reach, subject) = match site
        .parent()
        .filter(|_| site.node.kind() == "inner_attribute_item")
    {
        Some(parent) if site.ancestors.len() == 1 => (Reach::File, 0..parent.end_byte()),
        Some(parent) => (reach, site.node.end_byte()..parent.end_byte()),
        None => (reach, attributed(site)),
    };
    (!codes.is_empty()).then(|| directive("allow", codes, reach, site.node.byte_range(), subject))
}

/// The item after the attributes at the site.
fn attributed(site: &Site<'_>) -> Span {
    let item = site
        .parent()
        .filter(|parent| parent.kind() != "token_tree")
        .and_then(|parent| {
            let mut cursor = parent.walk();
            cursor.goto_first_child_for_byte(site.node.start_byte())?;
            let mut later =
                std::iter::from_fn(|| cursor.goto_next_sibling().then(|| cursor.node())).take(200);
            later
                .find(|node| node.is_named() && !node.is_extra() && node.kind() != "attribute_item")
        });
    item.map_or(
        site.node.end_byte()..line_at(site.source, site.node.end_byte() + 1).end,
        |item| item.byte_range(),
    )
}

/// Macros pass attributes through to the compiler, but for those that quote code for another crate.
fn attribute_in_macro(site: &Site<'_>) -> Option<Construct> {
    let follows_hash = || {
        before(site.source, site.node.start_byte())
            .trim_end()
            .trim_end_matches('!')
            .ends_with('#')
    };
    let is_quoted = || {
        site.enclosing(&["macro_invocation"]).is_some_and(|call| {
            ["quote", "stringify"]
                .iter()
                .any(|name| site.field_text(call, "macro").contains(name))
        })
    };
    (site.text(site.node).starts_with('[') && follows_hash() && !is_quoted())
        .then(|| attribute(site))?
}

fn attribute_zone(found: &Match<'_>) -> Option<Span> {
    let listed = found.is_keyword()
        && !found.before().trim_end().ends_with('.')
        && found.after().trim_start().starts_with(['(', '/']);
    let start = || found.before().rfind('#').unwrap_or(found.start);
    listed
        .then(|| zones::with_arguments(found))?
        .map(|zone| start()..zone.end)
}

fn function(site: &Site<'_>) -> Option<Construct> {
    let construct = placeholder(site, site.field("body")?)?;
    let is_default = site
        .enclosing(&["trait_item", "impl_item"])
        .is_some_and(|outer| outer.kind() == "trait_item");
    let construct = construct.doubted_if(is_only_for_tests(site), "it may belong to a test double");
    Some(construct.doubted_if(
        is_default && !site.text(site.node).contains("todo!"),
        "it may be meant to be overridden",
    ))
}

fn is_only_for_tests(site: &Site<'_>) -> bool {
    site.outwards().any(|outer| {
        let above = before(site.source, outer.start_byte()).trim_end();
        outer.kind() == "mod_item" && above.ends_with("#[cfg(test)]")
    })
}

const EXAMPLES: &[Example] = &[
    Example {
        rule: "suppression",
        fix: "remove the attribute and fix what the compiler or Clippy reports",
        bad: "#[allow(unused_must_use)]\nfn save(path: &Path) {\n    fs::write(path, \"x\");\n}",
        good: "fn save(path: &Path) -> io::Result<()> {\n    fs::write(path, \"x\")\n}",
    },
    Example {
        rule: "swallowed-error",
        fix: "pass it on with `?`, or match only the error you expect: `Err(e) if e.kind() == NotFound => {}`",
        bad: "fn clear(path: &Path) {\n    match fs::remove_file(path) {\n        Ok(()) => note(path),\n        Err(_) => {}\n    }\n}",
        good: "fn clear(path: &Path) -> io::Result<()> {\n    match fs::remove_file(path) {\n        Err(error) if error.kind() == NotFound => Ok(()),\n        other => other,\n    }\n}",
    },
    Example {
        rule: "discarded-error",
        fix: "pass the result on with `?`, or handle its error",
        bad: "fn save(file: &mut File) {\n    file.sync_all().ok();\n}",
        good: "fn save(file: &mut File) -> io::Result<()> {\n    file.sync_all()\n}",
    },
    Example {
        rule: "unwrapped-error",
        fix: "keep the error as the source: `.context(\"what failed\")`, or a variant that holds it",
        bad: "fn load(path: &Path) -> Result<Vec<u8>, LoadError> {\n    fs::read(path).map_err(|_| LoadError::Unreadable)\n}",
        good: "fn load(path: &Path) -> Result<Vec<u8>, LoadError> {\n    fs::read(path).map_err(|source| LoadError::Unreadable { source })\n}",
    },
    Example {
        rule: "stub",
        fix: "write the body, or leave the function out until it is needed",
        bad: "fn area(width: u32, height: u32) -> u32 {\n    todo!()\n}",
        good: "fn area(width: u32, height: u32) -> u32 {\n    width * height\n}",
    },
];
