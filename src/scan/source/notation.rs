//! The comments of languages that have no grammar here.

use crate::scan::fastpath::lexer::{Enclosure, Form, Lexeme, Lexer, Lexis};
use crate::syntax::Span;
use crate::syntax::words::{before, indentation, slice};

pub(crate) struct Notation {
    extensions: &'static [&'static str],
    /// Whole names, or their part before or after a dot.
    names: &'static [&'static str],
    pub(crate) lexis: Lexis,
    /// The parts of a text that only quote other text.
    quoted: fn(&str) -> Vec<Span>,
}

const fn notation(
    extensions: &'static [&'static str],
    line_comments: &'static [&'static str],
    enclosures: &'static [Enclosure],
) -> Notation {
    Notation {
        extensions,
        names: &[],
        lexis: Lexis {
            line_comments,
            enclosures,
            ..Lexis::C_LIKE
        },
        quoted: |_| Vec::new(),
    }
}

const QUOTES: &[Enclosure] = &[
    Enclosure::TRIPLE,
    Enclosure::string("'''", Form::ManyLines),
    Enclosure::DOUBLE,
    Enclosure::SINGLE,
];
const BLOCKS_AND_QUOTES: &[Enclosure] = &[
    Enclosure::BLOCK_COMMENT,
    Enclosure::TRIPLE,
    Enclosure::string("'''", Form::ManyLines),
    Enclosure::DOUBLE,
    Enclosure::SINGLE,
];
const HTML_COMMENT: Enclosure = Enclosure::comment("<!--", "-->");

pub(crate) static YAML: Notation = Notation {
    quoted: block_scalars,
    ..notation(
        &["yml", "yaml"],
        &["#"],
        &[Enclosure::DOUBLE, Enclosure::SINGLE.raw()],
    )
};
pub(crate) static MARKUP: Notation = notation(
    &["html", "htm", "xml"],
    &[],
    &[HTML_COMMENT, Enclosure::BLOCK_COMMENT],
);

static NOTATIONS: &[&Notation] = &[
    &YAML,
    &MARKUP,
    &Notation {
        quoted: fenced_code,
        ..notation(
            &["md", "markdown", "mdx"],
            &[],
            &[HTML_COMMENT, Enclosure::string("`", Form::OneLine).raw()],
        )
    },
    &Notation {
        names: &[
            "Dockerfile",
            "Containerfile",
            "Makefile",
            "GNUmakefile",
            "Justfile",
            "justfile",
            "BUILD",
        ],
        ..notation(
            &[
                "dockerfile",
                "mk",
                "toml",
                "cmake",
                "ex",
                "exs",
                "pl",
                "pm",
                "r",
                "jl",
                "ps1",
                "nix",
                "bzl",
                "pyx",
                "pxd",
                "graphql",
                "fish",
            ],
            &["#"],
            QUOTES,
        )
    },
    &notation(&["tf", "hcl", "tfvars"], &["#", "//"], BLOCKS_AND_QUOTES),
    &Notation {
        names: &["Jenkinsfile"],
        ..notation(
            &[
                "scala", "sc", "dart", "groovy", "gradle", "m", "mm", "proto", "sol", "zig", "cu",
                "fs", "scss", "less", "jsonc", "json5",
            ],
            &["//"],
            BLOCKS_AND_QUOTES,
        )
    },
    &notation(&["css"], &[], BLOCKS_AND_QUOTES),
    &notation(&["sql"], &["--"], BLOCKS_AND_QUOTES),
    &notation(
        &["lua", "hs", "elm"],
        &["--"],
        &[
            Enclosure {
                close: "]]",
                ..Enclosure::string("[[", Form::ManyLines).raw()
            },
            Enclosure::DOUBLE,
            Enclosure::SINGLE,
        ],
    ),
];

impl Notation {
    pub(crate) fn of(name: &str, extension: &str) -> Option<&'static Self> {
        let by_extension = NOTATIONS
            .iter()
            .find(|notation| notation.extensions.contains(&extension));
        by_extension
            .or_else(|| {
                NOTATIONS
                    .iter()
                    .find(|notation| name.split('.').any(|part| notation.names.contains(&part)))
            })
            .copied()
    }

    pub(crate) fn comments(&self, text: &str) -> Vec<Span> {
        let (mut found, mut from) = (Vec::new(), 0);
        for quoted in (self.quoted)(text)
            .into_iter()
            .chain(std::iter::once(text.len()..text.len()))
        {
            self.add_comments(before(text, quoted.start), from, &mut found);
            from = quoted.end;
        }
        found
    }

    fn add_comments(&self, text: &str, from: usize, found: &mut Vec<Span>) {
        let mut lexer = Lexer::new(text, from, &self.lexis);
        while let Some((lexeme, span)) = lexer.next() {
            let opens_comment = |enclosure: &Enclosure| {
                enclosure.form == Form::Comment
                    && slice(text, span.clone()).starts_with(enclosure.open)
            };
            match lexeme {
                Lexeme::Comment => found.push(span),
                Lexeme::Ambiguous if self.lexis.enclosures.iter().any(opens_comment) => {
                    found.push(span)
                }
                // A quote that its line does not close was an apostrophe.
                Lexeme::Ambiguous if span.len() < 2_000 => {
                    lexer = Lexer::new(text, span.start + 1, &self.lexis)
                }
                _ => {}
            }
        }
    }
}

fn lines(text: &str) -> impl Iterator<Item = (Span, &str)> {
    text.split_inclusive('\n').scan(0, |at, line| {
        *at += line.len();
        Some((*at - line.len()..*at, line))
    })
}

/// The lines under a YAML `|` or `>`.
fn block_scalars(text: &str) -> Vec<Span> {
    let (mut found, mut depth) = (Vec::new(), None);
    for (span, line) in lines(text) {
        if depth.is_some_and(|depth| line.trim().is_empty() || indentation(line) > depth) {
            found.push(span);
            continue;
        }
        let code = line
            .split(" #")
            .next()
            .unwrap_or(line)
            .trim_end()
            .trim_end_matches(['+', '-']);
        let key = line.len() - line.trim_start_matches([' ', '-']).len();
        depth = [": |", ": >"]
            .iter()
            .any(|end| code.ends_with(end))
            .then_some(key)
            .or((code.trim() == "- |").then(|| indentation(line)));
    }
    found
}

/// The lines of Markdown's code fences.
fn fenced_code(text: &str) -> Vec<Span> {
    let (mut found, mut fence) = (Vec::new(), None::<&str>);
    for (span, line) in lines(text) {
        let line = line.trim();
        let marks = before(line, line.len() - line.trim_start_matches(['`', '~']).len());
        let was_open = fence.is_some();
        fence = match fence {
            Some(open) => Some(open).filter(|open| marks != line || !marks.starts_with(open)),
            None => Some(marks).filter(|marks| marks.len() >= 3),
        };
        if was_open || fence.is_some() {
            found.push(span);
        }
    }
    found
}
