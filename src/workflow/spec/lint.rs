//! What keeps a spec from being approved, and what in it prescribes a solution.

use std::collections::HashSet;

use serde::Serialize;

use super::document::{Block, Document, Section, Shape, id_key};
use crate::text::fold;

/// Left in the text, these are open questions wherever they stand.
const UNDECIDED: [&str; 9] = [
    "tbd",
    "tbc",
    "needs clarification",
    "to be decided",
    "to be determined",
    "open question",
    "por definir",
    "por decidir",
    "pregunta abierta",
];

/// These mark a line that ends in a question mark as a question for a person.
const QUESTION_LABELS: [&str; 5] = [" OPEN:", " TODO", " QUESTION:", " Question:", " Duda:"];

/// Names of means, which belong under constraints or dependencies if they are truly given.
const MEANS: &str = "redis|memcached|postgres|postgresql|mysql|sqlite|mongodb|dynamodb|elasticsearch|kafka|rabbitmq|celery|django|flask|\
    fastapi|sqlalchemy|pandas|numpy|lodash|jquery|redux|tokio|serde|hashmap|hash map|hash table|btreemap|linked list|binary search|\
    bloom filter|mutex|semaphore|singleton|thread pool|for loop|while loop|recursion|subclass|a regex|stored procedure|\
    implemented with|implemented using|implemented as|implement it with|implement with|implement using|class called|class named|\
    helper function|private method|tabla hash|lista enlazada|busqueda binaria|bucle for|procedimiento almacenado|implementado con|\
    implementada con|implementar con|implementa con|implementado como|clase llamada";
const USING: [&str; 9] = [
    "use",
    "uses",
    "using",
    "usa",
    "usar",
    "usando",
    "utiliza",
    "utilizar",
    "utilizando",
];
const TOOLS: [&str; 12] = [
    "library",
    "crate",
    "framework",
    "package",
    "algorithm",
    "react",
    "regex",
    "dictionary",
    "libreria",
    "biblioteca",
    "algoritmo",
    "diccionario",
];
const CODE: [&str; 16] = [
    "python",
    "py",
    "rust",
    "go",
    "java",
    "js",
    "javascript",
    "ts",
    "typescript",
    "c",
    "cpp",
    "csharp",
    "ruby",
    "php",
    "kotlin",
    "sql",
];

#[derive(Debug, Serialize)]
pub struct Remark {
    pub rule: &'static str,
    pub blocks: bool,
    pub line: Option<usize>,
    pub message: String,
    pub help: &'static str,
}

pub fn lint(document: &Document) -> Vec<Remark> {
    let mut remarks = [
        sections(document),
        items(document),
        questions(document),
        choices(document),
    ]
    .into_iter()
    .flatten()
    .collect::<Vec<_>>();
    if let (Some(block), None) = (document.blocks(Section::Kind).first(), document.kind()) {
        let message = format!("`{}` is no kind of spec", block.text);
        remarks.push(Remark {
            blocks: false,
            ..error(
                "unknown-kind",
                Some(block.line),
                message,
                "write technical, functional or business",
            )
        });
    }
    remarks.sort_by_key(|remark| remark.line);
    remarks
}

fn error(rule: &'static str, line: Option<usize>, message: String, help: &'static str) -> Remark {
    Remark {
        rule,
        blocks: true,
        line,
        message,
        help,
    }
}

fn sections(document: &Document) -> Vec<Remark> {
    let check = |section: Section| {
        let title = section.title();
        let help = match section {
            Section::Goal => "say under that heading what is wanted, and why",
            Section::Criteria => {
                "list under that heading what must be true, such as `- AC-1: an empty cart costs 0`"
            }
            _ => "fill it in under that heading, or write `None`",
        };
        match document.sections.get(&section) {
            None => Some(error(
                "missing-section",
                None,
                format!("the section \"{title}\" is missing"),
                help,
            )),
            Some(body)
                if body.blocks.is_empty()
                    || (section == Section::Criteria && document.criteria.is_empty()) =>
            {
                Some(error(
                    "empty-section",
                    Some(body.line),
                    format!("the section \"{title}\" is empty"),
                    help,
                ))
            }
            Some(_) => None,
        }
    };
    Section::REQUIRED.into_iter().filter_map(check).collect()
}

fn items(document: &Document) -> Vec<Remark> {
    let mut seen = HashSet::new();
    let mut remarks = Vec::new();
    for item in document.items() {
        let line = Some(item.line);
        if item.id.is_empty() {
            remarks.push(error(
                "missing-id",
                line,
                "this acceptance criterion has no id".into(),
                "begin it with one, such as `AC-1:`",
            ));
        } else if !seen.insert(id_key(&item.id)) {
            remarks.push(error(
                "duplicate-id",
                line,
                format!("the id {} is used twice", item.id),
                "give each item its own id",
            ));
        } else if !item.text.contains(char::is_alphanumeric) {
            remarks.push(error(
                "empty-item",
                line,
                format!("{} says nothing", item.id),
                "say what must be true, or delete it",
            ));
        }
    }
    remarks
}

fn questions(document: &Document) -> Vec<Remark> {
    let listed = document
        .questions
        .iter()
        .map(|question| (question.line, &question.text));
    let is_undecided = |block: &&Block| {
        let words = spaced_words(&block.text);
        let is_labelled = |label: &&str| format!(" {}", block.text).contains(label);
        let marked = block.text.starts_with("TODO:")
            || (block.text.ends_with('?') && QUESTION_LABELS.iter().any(is_labelled))
            || block.text.rsplit(": ").next() == Some("TODO")
            || block.text.contains(" ???");
        !matches!(block.shape, Shape::Code { .. })
            && (marked
                || UNDECIDED
                    .iter()
                    .any(|marker| words.contains(&format!(" {marker} "))))
    };
    let inline = Section::REQUIRED
        .into_iter()
        .flat_map(|section| document.blocks(section))
        .filter(is_undecided);
    let help = "a person decides it: write the answer into the spec and delete the question";
    listed
        .chain(inline.map(|block| (block.line, &block.text)))
        .map(|(line, text)| {
            error(
                "open-question",
                Some(line),
                format!("open question: {text}"),
                help,
            )
        })
        .collect()
}

fn choices(document: &Document) -> Vec<Remark> {
    let help =
        "say what must be observable; if the means is truly given, move it to the constraints";
    let warn = |block: &Block| {
        let message = format!("this is an implementation choice: {}", choice_in(block)?);
        Some(Remark {
            blocks: false,
            ..error("implementation-choice", Some(block.line), message, help)
        })
    };
    [Section::Goal, Section::Criteria, Section::CornerCases]
        .into_iter()
        .flat_map(|section| document.blocks(section))
        .filter_map(warn)
        .collect()
}

fn choice_in(block: &Block) -> Option<String> {
    if let Shape::Code { language } = &block.shape {
        return CODE
            .contains(&language.as_str())
            .then(|| format!("a block of {language} code"));
    }
    let spaced = spaced_words(&block.text);
    let words: Vec<_> = spaced.split_whitespace().collect();
    let tool_after_use = |(at, word): (usize, &&str)| {
        let mut following = words.iter().skip(at + 1).take(4);
        following
            .find(|next| USING.contains(word) && TOOLS.contains(next))
            .map(|tool| format!("{word} ... {tool}"))
    };
    let named = MEANS
        .split('|')
        .find(|means| spaced.contains(&format!(" {means} ")))
        .map(str::to_owned);
    named.or_else(|| words.iter().enumerate().find_map(tool_after_use))
}

fn spaced_words(text: &str) -> String {
    format!(
        " {} ",
        fold(text).replace(|c: char| !c.is_alphanumeric(), " ")
    )
}
