//! The names whose definitions a change removes from the code under test.

use std::collections::{BTreeSet, HashMap, HashSet};

use anyhow::Result;
use tree_sitter::Node;

use crate::project::is_test_path;
use crate::scan::source::{ChangeView, ChangedFile, in_parallel};
use crate::scan::source::{Document, FileKind};
use crate::syntax::tree::{text_of, visit};
use crate::syntax::words::words;

/// Parts of the kinds of node that define a name.
const DEFINERS: &[&str] = &[
    "declar",
    "defin",
    "_item",
    "_spec",
    "_def",
    "method",
    "class",
    "module",
    "variant",
    "enum",
    "signature",
    "const_element",
    "property",
];
const FUNCTIONS: &[&str] = &[
    "function",
    "method",
    "lambda",
    "func_literal",
    "constructor",
];

/// Those of `wanted` that have fewer definitions after the change. A parameter or a key is `name=`, and a deleted file its stem.
pub(super) fn removed(view: &ChangeView<'_>, wanted: &BTreeSet<&str>) -> HashSet<String> {
    let sources: Vec<&ChangedFile<'_>> = view
        .files()
        .iter()
        .filter(|file| !is_test_path(&file.path) && !file.excluded)
        .collect();
    let mut balance: HashMap<String, isize> = HashMap::new();
    for counts in in_parallel(&sources, |file| {
        view.or_undecided(count(file, wanted)).unwrap_or_default()
    }) {
        for (name, change) in counts {
            *balance.entry(name).or_default() += change;
        }
    }
    balance
        .into_iter()
        .filter(|(_, change)| *change < 0)
        .map(|(name, _)| name)
        .collect()
}

/// What tests call a file: its name, or for `index.js` and the like its folder's.
pub(super) fn stem(path: &str) -> &str {
    let mut parts = path
        .rsplit('/')
        .map(|part| part.split('.').next().unwrap_or(part));
    parts
        .find(|part| !matches!(*part, "index" | "mod" | "__init__" | "main" | "lib" | "src"))
        .unwrap_or_default()
}

fn count(file: &ChangedFile<'_>, wanted: &BTreeSet<&str>) -> Result<Vec<(String, isize)>> {
    let reading = FileKind::of(&file.path, "");
    let mut counts = Vec::new();
    if file.has_old != file.has_new && reading.scripts().is_some() {
        counts.push((
            stem(&file.path).to_owned(),
            if file.has_new { 1 } else { -1 },
        ));
    }
    if matches!(reading, FileKind::Code(language) if language.grammar.is_some()) {
        let is_wanted =
            |name: &str| wanted.contains(name) || wanted.contains(format!("{name}=").as_str());
        for (document, change) in [(file.before()?, -1), (file.after()?, 1)] {
            if let Some(document) = document.filter(|document| words(&document.text).any(is_wanted))
            {
                counts.extend(
                    defined(&document)?
                        .into_iter()
                        .filter(|name| wanted.contains(name.as_str()))
                        .map(|name| (name, change)),
                );
            }
        }
    }
    Ok(counts)
}

fn defined(document: &Document) -> Result<Vec<String>> {
    let mut names = Vec::new();
    let mut function_end = 0;
    visit(document.tree()?.root_node(), |node| {
        let (kind, text) = (node.kind(), |node| text_of(node, &document.text));
        let is_local = node.start_byte() < function_end;
        if kind == "mod_item"
            && node
                .child_by_field_name("name")
                .is_some_and(|name| text(name).starts_with("test"))
        {
            return false;
        }
        let name = name_of(node)
            .map(text)
            .and_then(|name| words(name).next_back());
        let is_member = matches!(kind, "assignment" | "assignment_expression")
            && node
                .child_by_field_name("left")
                .is_some_and(|left| !is_local || is_own_field(text(left)));
        match name {
            Some(name) if kind.contains("parameter") => names.push(format!("{name}=")),
            Some(name)
                if is_member
                    || kind == "pair"
                    || !is_local && DEFINERS.iter().any(|part| kind.contains(part)) =>
            {
                names.extend([name.to_owned(), format!("{name}=")])
            }
            _ if kind == "simple_symbol" && !is_local => {
                names.push(text(node).to_owned().split_off(1))
            }
            _ => {}
        }
        if !is_local
            && FUNCTIONS.iter().any(|part| kind.contains(part))
            && node.child_by_field_name("body").is_some()
        {
            function_end = node.end_byte();
        }
        true
    });
    Ok(names)
}

fn is_own_field(target: &str) -> bool {
    ["self.", "this.", "@", "exports.", "module.exports."]
        .iter()
        .any(|start| target.starts_with(start))
}

fn name_of(node: Node<'_>) -> Option<Node<'_>> {
    let by_field = ["name", "declarator", "key", "left", "pattern"]
        .iter()
        .find_map(|field| node.child_by_field_name(field));
    let is_plain = |name: &Node<'_>| !name.kind().contains("declarator");
    by_field
        .or_else(|| {
            node.named_child(0)
                .filter(|first| first.kind().ends_with("identifier") || first.kind() == "name")
        })
        .filter(is_plain)
}
