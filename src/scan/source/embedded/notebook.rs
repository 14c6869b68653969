//! The code cells of a Jupyter notebook.

use anyhow::{Context, Result, ensure};

use super::piece::Piece;
use crate::syntax::data::{Format, Node};
use crate::syntax::language::{Language, PYTHON, SHELL};
use crate::syntax::words::indentation;

/// An error says why the file is no notebook in Python.
pub(crate) fn notebook_cells(text: &str) -> Result<Vec<Piece>> {
    let notebook = Format::Json.read(text)?;
    let cells = notebook.get("cells").context("it has no `cells`")?;
    let paths = [
        "metadata.kernelspec.language",
        "metadata.language_info.name",
    ];
    let declared = notebook.select_all(&paths).into_iter().find_map(Node::text);
    let language = declared.unwrap_or("python");
    ensure!(
        language.to_ascii_lowercase().starts_with("python"),
        "its language is {language}"
    );
    let mut pieces = Vec::new();
    for cell in cells.items() {
        if cell.text_of("cell_type") == Some("code")
            && let Some(source) = cell.get("source")
        {
            let language = language_of(&source.texts("").concat());
            let mut piece = Piece::empty(language);
            for string in source.flattened() {
                let code = without_magics(string.text().unwrap_or_default());
                piece.push_quoted(&code, text, string.span.start + 1..string.span.end);
            }
            pieces.push(piece);
        }
    }
    Ok(pieces)
}

fn language_of(cell: &str) -> &'static Language {
    match cell.split_whitespace().next() {
        Some("%%bash" | "%%sh") => &SHELL,
        _ => &PYTHON,
    }
}

/// `!pip install x` and `%time f()` are IPython's own. Each becomes a statement that does something unknown.
fn without_magics(code: &str) -> String {
    let mut plain = String::new();
    for line in code.split_inclusive('\n') {
        let (indent, statement) = line.split_at(indentation(line));
        let command = statement.trim_start_matches(['!', '%']);
        if command.len() < statement.len() && command.starts_with(char::is_alphabetic) {
            plain.extend([indent, "magic()\n"]);
        } else {
            plain += line;
        }
    }
    plain
}
