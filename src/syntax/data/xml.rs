//! XML as a data tree. The root is a map with one entry, the document's element.
//!
//! `<A>1</A>` is the text `1`. `<A b="2"><C/><C/></A>` is a map of `@b` to `2`, and of `C` to a list of two.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use roxmltree::{Document, ParsingOptions};

use super::node::{Node, OWN_TEXT, Value, check_depth};
use crate::syntax::lines::Lines;

pub(super) fn read(text: &str) -> Result<Node> {
    let options = ParsingOptions {
        allow_dtd: true,
        ..ParsingOptions::default()
    };
    let document = Document::parse_with_options(text, options).context("not valid XML")?;
    element(document.root(), &Lines::new(text), 0)
}

fn element(xml: roxmltree::Node<'_, '_>, lines: &Lines, depth: usize) -> Result<Node> {
    check_depth(depth)?;
    let line = lines.number_at(xml.range().start);
    let mut text = String::new();
    let mut children: BTreeMap<&str, Vec<Node>> = BTreeMap::new();
    for child in xml.children() {
        if child.is_element() {
            let namesakes = children.entry(child.tag_name().name()).or_default();
            namesakes.push(element(child, lines, depth + 1)?);
        } else if child.is_text() {
            text += child.text().unwrap_or_default();
        }
    }
    let text = Node::scalar(line, text.trim());
    if children.is_empty() && xml.attributes().len() == 0 {
        return Ok(text);
    }
    let mut entries = Vec::new();
    if text.text() != Some("") {
        entries.push((OWN_TEXT.to_owned(), text));
    }
    for attribute in xml.attributes() {
        let line = lines.number_at(attribute.range().start);
        let value = Node::scalar(line, attribute.value());
        entries.push((format!("@{}", attribute.name()), value));
    }
    for (name, namesakes) in children {
        entries.push((name.to_owned(), Node::one_or_list(line, namesakes)));
    }
    Ok(Node::new(line, Value::Map(entries)))
}

#[cfg(test)]
mod tests {
    use super::read;

    #[test]
    fn text_is_read_through_comments_entities_and_attributes() {
        let tree =
            read("<P><G><A><!-- x -->1&amp;2</A></G>\n<G><A if='y'><![CDATA[3]]></A></G></P>");
        let tree = tree.unwrap();
        assert_eq!(tree.texts("P.G.A"), ["1&2", "3"]);
        assert_eq!(tree.texts("**.@if"), ["y"]);
        assert_eq!(tree.select("**.A")[1].line, 2);
    }

    #[test]
    fn deep_nesting_is_a_named_error() {
        let deep = format!("{}{}", "<a>".repeat(100_000), "</a>".repeat(100_000));
        assert!(read(&deep).unwrap_err().to_string().contains("nest"));
    }
}
