//! A spec as data: its sections, its criteria and corner cases, and the hash that an approval pins.

mod blocks;
mod items;
mod section;

use std::collections::BTreeMap;

use serde::Serialize;

use crate::text::{fold, sha256_hex};
pub use blocks::{Block, Shape};
pub use section::Section;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum SpecKind {
    Technical,
    Functional,
    Business,
}

impl SpecKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Technical => "technical",
            Self::Functional => "functional",
            Self::Business => "business",
        }
    }
}

/// A criterion, a corner case or an open question.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Item {
    /// Empty for a criterion whose author gave it none.
    pub id: String,
    pub text: String,
    pub line: usize,
}

#[derive(Debug, Default)]
pub struct Body {
    pub line: usize,
    pub blocks: Vec<Block>,
}

#[derive(Debug, Default)]
pub struct Document {
    pub sections: BTreeMap<Section, Body>,
    pub criteria: Vec<Item>,
    pub corner_cases: Vec<Item>,
    pub questions: Vec<Item>,
}

/// Line ends do not count, so that a checkout on Windows is no edit.
pub fn content_hash(markdown: &str) -> String {
    sha256_hex(unix_lines(markdown).as_bytes())
}

/// What tells two ids apart: `AC-1`, `ac1` and `AC 1` are the same.
pub fn id_key(id: &str) -> String {
    id.trim()
        .chars()
        .filter(|c| c.is_alphanumeric() || *c == '.')
        .flat_map(char::to_uppercase)
        .collect()
}

fn unix_lines(markdown: &str) -> String {
    markdown.replace("\r\n", "\n").replace('\r', "\n")
}

impl Document {
    pub fn parse(markdown: &str) -> Self {
        let source = unix_lines(markdown).replace('\u{a0}', " ");
        let mut document = Self {
            sections: split_sections(blocks::read(&source)),
            ..Self::default()
        };
        let item = |draft: items::Draft, id: String| Item {
            id: draft.id.unwrap_or(id),
            text: draft.text,
            line: draft.line,
        };
        for draft in items::gather(document.blocks(Section::Criteria)) {
            let id = draft
                .number
                .map(|number| format!("AC-{number}"))
                .unwrap_or_default();
            document.criteria.push(item(draft, id));
        }
        let corner_cases = items::gather(document.blocks(Section::CornerCases));
        let given = corner_cases
            .iter()
            .filter_map(|draft| draft.id.as_deref())
            .chain(document.criteria.iter().map(|item| item.id.as_str()));
        let taken: std::collections::HashSet<_> = given.map(id_key).collect();
        let mut free = (1..)
            .map(|number: usize| format!("CC-{number}"))
            .filter(|id| !taken.contains(&id_key(id)));
        for draft in corner_cases {
            let id = if draft.id.is_none() {
                free.next()
            } else {
                None
            };
            document
                .corner_cases
                .push(item(draft, id.unwrap_or_default()));
        }
        let open = items::gather(document.blocks(Section::OpenQuestions))
            .into_iter()
            .filter(|draft| !draft.ticked);
        document.questions = open.map(|draft| item(draft, String::new())).collect();
        document
    }

    /// Everything that the verifier must rule on.
    pub fn items(&self) -> impl Iterator<Item = &Item> {
        self.criteria.iter().chain(&self.corner_cases)
    }

    pub fn blocks(&self, section: Section) -> &[Block] {
        self.sections.get(&section).map_or(&[], |body| &body.blocks)
    }

    pub fn kind(&self) -> Option<SpecKind> {
        let said = fold(&self.blocks(Section::Kind).first()?.text);
        said.split(|c: char| !c.is_alphabetic())
            .find_map(|word| match word {
                "technical" | "tecnica" | "tecnico" => Some(SpecKind::Technical),
                "functional" | "funcional" => Some(SpecKind::Functional),
                "business" | "negocio" | "negocios" => Some(SpecKind::Business),
                _ => None,
            })
    }

    pub fn phase(&self) -> Option<&str> {
        self.blocks(Section::Phase)
            .first()
            .map(|block| block.text.as_str())
    }
}

fn split_sections(blocks: Vec<Block>) -> BTreeMap<Section, Body> {
    let mut sections: BTreeMap<Section, Body> = BTreeMap::new();
    let mut open: Option<(Section, usize)> = None;
    for block in blocks {
        if let Shape::Heading { level } = block.shape {
            let (name, value) = block.text.split_once(':').unwrap_or((&block.text, ""));
            // "### Type" or "**Request**" inside a criterion is that criterion's detail.
            let is_detail = |section: &Section| {
                *section > Section::OpenQuestions && open.is_some_and(|(_, outer)| level > outer)
            };
            if let Some(section) = Section::named(name).filter(|section| !is_detail(section)) {
                add(&mut sections, section, value, block.line);
                open = Some((section, level));
                continue;
            }
            open = open.filter(|(_, outer)| level > *outer || level == blocks::BOLD_LEVEL);
        }
        if let Some(question) = opens_questions(&block) {
            add(&mut sections, Section::OpenQuestions, question, block.line);
            open = Some((Section::OpenQuestions, blocks::BOLD_LEVEL));
            continue;
        }
        match open {
            Some((section, _)) => sections.entry(section).or_default().blocks.push(block),
            None => read_labels(&mut sections, &block),
        }
    }
    sections
}

/// What follows `Open questions:` in a line that is no heading.
fn opens_questions(block: &Block) -> Option<&str> {
    let (label, rest) = block.text.split_once(':')?;
    let is_label = matches!(block.shape, Shape::Line { .. })
        && label.contains(' ')
        && Section::named(label) == Some(Section::OpenQuestions);
    is_label.then_some(rest)
}

/// `Kind: technical` and `Phase: 2`, in front matter or outside the sections.
fn read_labels(sections: &mut BTreeMap<Section, Body>, block: &Block) {
    for (label, value) in block.text.lines().filter_map(|line| line.split_once(':')) {
        if let Some(section @ (Section::Kind | Section::Phase)) = Section::named(label) {
            add(sections, section, value, block.line);
        }
    }
}

fn add(sections: &mut BTreeMap<Section, Body>, section: Section, value: &str, line: usize) {
    let body = sections.entry(section).or_insert(Body {
        line,
        blocks: Vec::new(),
    });
    let text = value.trim_matches([' ', '"', '\'', ':']).to_owned();
    if !text.is_empty() {
        body.blocks.push(Block {
            shape: Shape::Line { first: true },
            text,
            line,
        });
    }
}

#[cfg(test)]
mod tests;
