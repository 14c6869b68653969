//! One side of one file: its text, and the tree that is made from it on first use.

use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result};
use tree_sitter::Tree;

use super::embedded::Piece;
use super::file_kind::FileKind;
use crate::policy::scan::Limits;
use crate::syntax::language::Language;
use crate::syntax::lines::Lines;
use crate::syntax::words::slice;
use crate::syntax::{Span, hunks, parse};

/// A longer line is not quoted in a report.
const LONGEST_QUOTE: usize = 2_000;

/// What the policy says about reading files.
#[derive(Default)]
pub(crate) struct ReadOptions {
    pub(crate) limits: Limits,
    pub(crate) directives: Vec<String>,
    pub(crate) allowed_codes: Vec<String>,
    /// Whether text may decide what need not be parsed. Only tests turn it off, to compare the answers.
    pub(crate) prefilter: bool,
}

pub(crate) struct Document {
    pub(crate) path: String,
    /// Decoded, with a space for each NUL, a line feed for each lone carriage return, and a final line feed.
    pub(crate) text: String,
    pub(crate) kind: FileKind,
    pub(crate) options: Arc<ReadOptions>,
    tree: OnceLock<Tree>,
    lines: OnceLock<Lines>,
}

/// Lines and columns count from 1, columns in code points.
#[derive(Clone, Debug)]
pub(crate) struct Place {
    pub(crate) line: usize,
    pub(crate) column: usize,
    pub(crate) end_column: Option<usize>,
    pub(crate) source_line: Option<String>,
}

impl Document {
    pub(crate) fn new(path: &str, text: &str, options: Arc<ReadOptions>) -> Self {
        Self::read_as(FileKind::of(path, text), path, tidied(text), options)
    }

    fn read_as(kind: FileKind, path: &str, text: String, options: Arc<ReadOptions>) -> Self {
        Self {
            path: path.to_owned(),
            text,
            kind,
            options,
            tree: OnceLock::new(),
            lines: OnceLock::new(),
        }
    }

    /// A copy without a tree.
    pub(crate) fn unparsed(&self) -> Self {
        Self::read_as(
            self.kind,
            &self.path,
            self.text.clone(),
            Arc::clone(&self.options),
        )
    }

    /// Code from inside this file, as a document of its own.
    pub(crate) fn part(&self, piece: &Piece) -> Self {
        let path = match piece.extension {
            Some(extension) => format!("{}, as .{extension}", self.path),
            None => self.path.clone(),
        };
        Self::read_as(
            FileKind::Code(piece.language),
            &path,
            tidied(&piece.text),
            Arc::clone(&self.options),
        )
    }

    /// `None` for a file that is not all in one language with a grammar.
    pub(crate) fn language(&self) -> Option<&'static Language> {
        match self.kind {
            FileKind::Code(language) => Some(language),
            _ => None,
        }
    }

    /// The syntax tree, within the policy's limits. An error names the file and the way out.
    pub(crate) fn tree(&self) -> Result<&Tree> {
        if let Some(tree) = self.tree.get() {
            return Ok(tree);
        }
        let tree = self.parse(&[], None)?;
        Ok(self.tree.get_or_init(|| tree))
    }

    /// The whole tree, if something has asked for it already.
    pub(crate) fn known_tree(&self) -> Option<&Tree> {
        self.tree.get()
    }

    /// A tree that leaves out `holes`, which must be in order.
    pub(crate) fn tree_without(&self, holes: &[Span]) -> Result<Tree> {
        self.parse(holes, None)
    }

    /// Parses by reusing the tree of the file's other side, where that has one and the result is as good.
    pub(crate) fn parse_like(&self, other: &Self) -> Result<()> {
        let Some(similar) = other.known_tree() else {
            return Ok(());
        };
        if self.known_tree().is_some()
            || !self.has_language_of(other)
            || similar.root_node().has_error()
        {
            return Ok(());
        }
        let tree = self.parse(&[], Some(&hunks::edited(similar, &other.text, &self.text)))?;
        if !tree.root_node().has_error() {
            self.tree.get_or_init(|| tree);
        }
        Ok(())
    }

    /// Whether both are wholly in the same language.
    pub(crate) fn has_language_of(&self, other: &Self) -> bool {
        matches!((self.language(), other.language()), (Some(own), Some(other)) if own.id == other.id)
    }

    fn parse(&self, holes: &[Span], similar: Option<&Tree>) -> Result<Tree> {
        let language = self
            .language()
            .with_context(|| format!("{} is not in a language that can be parsed", self.path))?;
        let left_out: usize = holes.iter().map(Span::len).sum();
        tracing::debug!(
            "{}: parsing {} of {} bytes",
            self.path,
            self.text.len() - left_out,
            self.text.len()
        );
        let input = parse::Input {
            path: &self.path,
            text: &self.text,
            limits: &self.options.limits,
        };
        parse::parse(input, language, holes, similar)
    }

    /// Where a span starts, and how far it runs on that line.
    pub(crate) fn place(&self, span: &Span) -> Place {
        let line = self.lines().number_at(span.start);
        let whole = self.line(line);
        let columns = |end: usize| {
            1 + slice(&self.text, whole.start..end.min(whole.end))
                .chars()
                .count()
        };
        let quoted = whole.len() <= LONGEST_QUOTE;
        let source_line = quoted.then(|| slice(&self.text, whole.clone()).to_owned());
        Place {
            line,
            column: columns(span.start),
            end_column: quoted.then(|| columns(span.end)),
            source_line,
        }
    }

    /// The span of a line, counted from 1, without its line end.
    pub(crate) fn line(&self, line: usize) -> Span {
        let whole = self.lines().span_of(line);
        let content = slice(&self.text, whole.clone()).trim_end_matches(['\r', '\n']);
        whole.start..whole.start + content.len()
    }

    fn lines(&self) -> &Lines {
        self.lines.get_or_init(|| Lines::new(&self.text))
    }
}

/// Grammars stop at a NUL, and Kotlin's can hang on a file with no final line feed.
fn tidied(text: &str) -> String {
    let is_odd = |at: usize| !text.as_bytes().split_at(at).1.starts_with(b"\r\n");
    let mut tidy = String::with_capacity(text.len() + 1);
    let mut copied = 0;
    for at in memchr::memchr2_iter(0, b'\r', text.as_bytes()).filter(|at| is_odd(*at)) {
        tidy.push_str(slice(text, copied..at));
        tidy.push(if text.as_bytes().get(at) == Some(&0) {
            ' '
        } else {
            '\n'
        });
        copied = at + 1;
    }
    tidy.push_str(slice(text, copied..text.len()));
    if !tidy.ends_with('\n') {
        tidy.push('\n');
    }
    tidy
}
