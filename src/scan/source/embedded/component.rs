//! The code of Vue, Svelte and Astro files: script blocks, front matter, and expressions in the markup.

use super::piece::Piece;
use crate::syntax::Span;
use crate::syntax::language::{JAVASCRIPT, TYPESCRIPT};
use crate::syntax::words::{after, slice};

/// An expression in the markup is parsed only if it has a comment, a handler or a cast.
const WORTH_PARSING: &[&str] = &["//", "/*", "catch", "then(", " as "];

pub(crate) fn component_code(text: &str, extension: &str) -> Vec<Piece> {
    let (mut pieces, mut at) = (Vec::new(), 0);
    let is_astro = extension == "astro";
    if is_astro && let Some(code) = front_matter(text) {
        at = code.end;
        pieces.push(piece(text, code, "ts"));
    }
    let is_vue = extension == "vue";
    while let Some(offset) = after(text, at).find(['<', '{', '=']) {
        let start = at + offset;
        let rest = after(text, start);
        at = start + 1;
        if rest.starts_with("<!--") {
            at = rest.find("-->").map_or(text.len(), |end| start + end);
        } else if let Some(content) = element_content(text, start, "style") {
            at = content.end;
        } else if let Some(content) = element_content(text, start, "script") {
            at = content.end;
            let dialect = dialect_of(slice(text, start..content.start), is_astro);
            pieces.push(piece(text, content, dialect));
        } else if let Some(code) = expression_at(text, start, is_vue) {
            at = code.end;
            let written = slice(text, code.clone());
            if WORTH_PARSING.iter().any(|sign| written.contains(sign)) {
                pieces.push(piece(text, code, "tsx"));
            }
        }
    }
    pieces
}

/// Whether a page has a `<script>` with code in it.
pub(crate) fn has_inline_script(text: &str) -> bool {
    let mut at = 0;
    while let Some(offset) = after(text, at).find("<script") {
        let content = element_content(text, at + offset, "script");
        at = content
            .as_ref()
            .map_or(at + offset + 1, |content| content.end);
        if content.is_some_and(|content| !slice(text, content).trim().is_empty()) {
            return true;
        }
    }
    false
}

fn piece(text: &str, code: Span, dialect: &'static str) -> Piece {
    let language = if dialect == "js" {
        &JAVASCRIPT
    } else {
        &TYPESCRIPT
    };
    let mut piece = Piece::wrapped(language, "", slice(text, code.clone()), "", code.start);
    if dialect == "tsx" {
        piece.extension = Some(dialect);
    }
    piece
}

/// What stands between the `---` lines that open an Astro file.
fn front_matter(text: &str) -> Option<Span> {
    let start = text.find("---")? + 3;
    // Only comments may come before it.
    let lead = slice(text, 0..start - 3).trim();
    if !lead.is_empty() && !lead.ends_with("-->") {
        return None;
    }
    let length = after(text, start).find("\n---");
    Some(start..length.map_or(text.len(), |length| start + length + 1))
}

fn dialect_of(tag: &str, is_astro: bool) -> &'static str {
    let tag = tag.replace(['"', '\'', ' '], "");
    if tag.contains("lang=tsx") {
        "tsx"
    } else if is_astro || tag.contains("lang=ts") || tag.contains("typescript") {
        "ts"
    } else {
        "js"
    }
}

/// The content of the element called `name` that opens at `open`.
fn element_content(text: &str, open: usize, name: &str) -> Option<Span> {
    let attributes = after(text, open).strip_prefix('<')?.strip_prefix(name)?;
    if !attributes.starts_with(|c: char| c == '>' || c.is_whitespace()) {
        return None;
    }
    let start = open + tag_length(after(text, open));
    if slice(text, open..start).ends_with("/>") {
        return Some(start..start);
    }
    let length = after(text, start).find(&format!("</{name}"));
    Some(start..length.map_or(text.len(), |length| start + length))
}

/// `{{ total }}` and `@click="save()"` in Vue; `{total}` in Svelte and Astro.
fn expression_at(text: &str, at: usize, is_vue: bool) -> Option<Span> {
    let rest = after(text, at);
    if rest.starts_with('{') && !is_vue {
        return Some(at + 1..at + closing_brace(rest));
    }
    let (opener, closer) = [("{{", "}}"), ("=\"", "\""), ("='", "'")]
        .into_iter()
        .find(|(opener, _)| is_vue && rest.starts_with(opener))?;
    if opener != "{{" && !is_vue_directive(slice(text, 0..at)) {
        return None;
    }
    let length = after(rest, 2).find(closer).unwrap_or(rest.len() - 2);
    Some(at + 2..at + 2 + length)
}

/// Whether the text ends in the name of an attribute whose value is code.
fn is_vue_directive(lead: &str) -> bool {
    let name = lead.rsplit([' ', '\t', '\n', '"', '\'']).next();
    name.is_some_and(|name| name.starts_with(['@', ':']) || name.starts_with("v-"))
}

/// The offset of the brace that closes the one that `text` starts with, or the end.
fn closing_brace(text: &str) -> usize {
    let mut depth = 0_usize;
    for (at, brace) in text.match_indices(['{', '}']) {
        depth = if brace == "{" { depth + 1 } else { depth - 1 };
        if depth == 0 {
            return at;
        }
    }
    text.len()
}

/// An attribute such as `generic="T extends A<B>"` may hold a `>`.
fn tag_length(tag: &str) -> usize {
    let mut quote = None;
    let end = tag.find(|c| {
        match quote {
            Some(open) if open == c => quote = None,
            None if c == '"' || c == '\'' => quote = Some(c),
            _ => {}
        }
        c == '>' && quote.is_none()
    });
    end.map_or(tag.len(), |end| end + 1)
}
