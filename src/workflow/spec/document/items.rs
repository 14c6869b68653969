//! Gathers a section's blocks into items, and reads the id that an item begins with.

use super::blocks::{Block, Shape};
use crate::text::fold;

/// These make an id even with nothing but a space after it. "UTF-8 input" and "S3 uploads" have no id.
const USUAL_PREFIXES: [&str; 12] = [
    "AC", "CA", "CC", "EC", "CB", "CE", "CL", "C", "FR", "RF", "REQ", "R",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Draft {
    pub id: Option<String>,
    /// Its number in an ordered list.
    pub number: Option<u64>,
    pub ticked: bool,
    pub text: String,
    pub line: usize,
}

/// List items, table rows, and whatever begins with an id. A section of prose alone has one item a paragraph.
pub fn gather(blocks: &[Block]) -> Vec<Draft> {
    let is_entry = |block: &Block| {
        matches!(block.shape, Shape::Item { .. } | Shape::Row) || split_id(&block.text).is_some()
    };
    let prose_only = !blocks.iter().any(is_entry);
    let mut drafts: Vec<Draft> = Vec::new();
    // Under "### AC-1" the lists and paragraphs are that item's detail.
    let mut under_heading = false;
    for block in blocks {
        let labelled = split_id(&block.text).filter(|_| !matches!(block.shape, Shape::Code { .. }));
        if matches!(block.shape, Shape::Heading { .. }) {
            under_heading = labelled.is_some();
        }
        let opens = match block.shape {
            Shape::Item { nested, .. } => !nested && !under_heading,
            Shape::Row => !under_heading,
            Shape::Line { first } => first && prose_only,
            Shape::Heading { .. } => prose_only && block.text.ends_with('?'),
            Shape::Code { .. } => prose_only && drafts.is_empty(),
        };
        if opens || labelled.is_some() {
            drafts.push(draft(block, labelled));
        } else if let Some(last) = drafts
            .last_mut()
            .filter(|_| !matches!(block.shape, Shape::Heading { .. }))
        {
            last.text = format!("{} {}", last.text, block.text).trim().to_owned();
        }
    }
    drafts.retain(|draft| draft.id.is_some() || !means_none(&draft.text));
    drafts
}

fn draft(block: &Block, labelled: Option<(String, &str)>) -> Draft {
    let (number, ticked) = match block.shape {
        Shape::Item { number, ticked, .. } => (number, ticked),
        _ => (None, false),
    };
    let (id, text) = labelled.map_or((None, block.text.as_str()), |(id, text)| (Some(id), text));
    Draft {
        id,
        number,
        ticked,
        text: text.trim_end_matches([':', ' ']).to_owned(),
        line: block.line,
    }
}

/// `AC-1: text`, `[AC1] text`, `CA 2. text`, `AC-1.2 text`.
fn split_id(text: &str) -> Option<(String, &str)> {
    let bare = text.trim_start_matches(['[', '(']);
    let after_letters = bare.trim_start_matches(|c: char| c.is_ascii_alphabetic());
    let letters = bare.strip_suffix(after_letters)?;
    let usual = USUAL_PREFIXES
        .iter()
        .any(|prefix| prefix.eq_ignore_ascii_case(letters));
    let digits = after_letters
        .strip_prefix(|c| matches!(c, '-' | '_' | '.' | '‑' | '–') || (c == ' ' && usual))
        .unwrap_or(after_letters);
    if !(1..=8).contains(&letters.len()) || !digits.starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let number = digits
        .split(|c: char| !c.is_ascii_alphanumeric() && c != '.')
        .next()?
        .trim_end_matches('.');
    let rest = digits.strip_prefix(number)?;
    let marks = [':', '.', ')', ']', '-', '–', '—'];
    let marked = rest.is_empty() || rest.trim_start().starts_with(marks);
    let id = bare.strip_suffix(rest)?.replace([' ', '‑', '–'], "-");
    let body = rest.trim_start().trim_start_matches(marks).trim_start();
    (usual || marked).then_some((id, body))
}

fn means_none(text: &str) -> bool {
    const NONE: &str = "|none|n a|na|no|nothing|nil|none known|none yet|none so far|none identified|none remaining|none at this time|\
        not applicable|no open questions|no questions|there are none|all resolved|ninguno|ninguna|nada|no hay|no aplica|\
        ninguna por ahora|sin preguntas|sin preguntas abiertas|no hay preguntas abiertas";
    let folded = fold(text);
    let words: Vec<_> = folded
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    let said = words.join(" ");
    NONE.split('|').any(|none| none == said)
}
