//! INI as a map of sections. A value with continuation lines is a list of its lines; keys before any section are in `""`.

use super::node::{Node, Value};

#[derive(Default)]
struct Section {
    name: String,
    line: usize,
    /// Each key with the lines of its value.
    entries: Vec<(String, Vec<Node>)>,
}

pub(super) fn read(text: &str) -> Node {
    let mut sections = Vec::new();
    let mut section = Section {
        line: 1,
        ..Section::default()
    };
    let mut key_indent = usize::MAX;
    for (number, raw) in (1..).zip(text.lines()) {
        let line = without_comment(raw).trim();
        if line.is_empty() {
            continue;
        }
        let indent = raw.len() - raw.trim_start().len();
        let header = line
            .strip_prefix('[')
            .and_then(|rest| rest.strip_suffix(']'));
        if indent > key_indent
            && let Some((_, values)) = section.entries.last_mut()
        {
            values.push(Node::scalar(number, line));
        } else if let Some(name) = header {
            sections.push(std::mem::take(&mut section).finish());
            (section.name, section.line) = (name.trim().to_owned(), number);
        } else if let Some((key, value)) = line.split_once(['=', ':']) {
            let value = Node::scalar(number, value.trim());
            section.entries.push((key.trim().to_owned(), vec![value]));
            key_indent = indent;
        }
    }
    sections.push(section.finish());
    Node::new(1, Value::Map(sections))
}

impl Section {
    fn finish(self) -> (String, Node) {
        let mut entries = Vec::new();
        for (key, mut values) in self.entries {
            let line = values.first().map_or(self.line, |first| first.line);
            values.retain(|value| value.text() != Some(""));
            entries.push((key, Node::one_or_list(line, values)));
        }
        (self.name, Node::new(self.line, Value::Map(entries)))
    }
}

fn without_comment(line: &str) -> &str {
    if line.trim_start().starts_with(['#', ';']) {
        return "";
    }
    line.split(" #").next().unwrap_or(line)
}
