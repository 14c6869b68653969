//! Flattens Markdown into the blocks that a spec is made of, each with its plain text and line.

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

/// Below every real heading: a line in bold, which people use as one.
pub const BOLD_LEVEL: usize = 7;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape {
    Heading {
        level: usize,
    },
    /// One line of a paragraph; `first` opens the paragraph.
    Line {
        first: bool,
    },
    Item {
        nested: bool,
        number: Option<u64>,
        ticked: bool,
    },
    Row,
    Code {
        language: String,
    },
}

#[derive(Clone, Debug)]
pub struct Block {
    pub shape: Shape,
    pub text: String,
    pub line: usize,
}

#[derive(Default)]
struct Reader {
    blocks: Vec<Block>,
    /// The next number of each open list.
    lists: Vec<Option<u64>>,
    hidden: bool,
    strong: bool,
    has_plain_text: bool,
}

pub fn read(markdown: &str) -> Vec<Block> {
    let line_ends: Vec<usize> = markdown.match_indices('\n').map(|(at, _)| at).collect();
    let line_of = |offset: usize| line_ends.partition_point(|end| *end < offset) + 1;
    let mut reader = Reader::default();
    let front_matter = if markdown.starts_with("---") {
        Options::ENABLE_YAML_STYLE_METADATA_BLOCKS
    } else {
        Options::empty()
    };
    for (event, range) in Parser::new_ext(
        markdown,
        Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS | front_matter,
    )
    .into_offset_iter()
    {
        reader.take(event, line_of(range.start));
    }
    for block in &mut reader.blocks {
        block.text = block.text.trim().to_owned();
    }
    reader.blocks.retain(|block| !block.text.is_empty());
    reader.blocks
}

impl Reader {
    fn take(&mut self, event: Event<'_>, line: usize) {
        match event {
            Event::Start(tag) => self.start(tag, line),
            Event::End(TagEnd::List(_)) => drop(self.lists.pop()),
            Event::End(TagEnd::TableHead) => self.hidden = false,
            Event::End(TagEnd::Strong) => self.strong = false,
            Event::End(TagEnd::TableCell) => self.append(": "),
            Event::End(TagEnd::Paragraph) => self.end_line(),
            Event::Text(text) | Event::Code(text) if !self.hidden => {
                self.has_plain_text |= !self.strong && text.contains(char::is_alphanumeric);
                self.append(&text);
            }
            // `<name>` in a criterion is text to its author.
            Event::InlineHtml(html) if !html.starts_with("<!--") => self.append(&html),
            Event::SoftBreak | Event::HardBreak if self.lists.is_empty() => {
                self.end_line();
                self.open(Shape::Line { first: false }, line + 1);
            }
            Event::SoftBreak | Event::HardBreak => self.append(" "),
            Event::TaskListMarker(done) => {
                if let Some(Block {
                    shape: Shape::Item { ticked, .. },
                    ..
                }) = self.blocks.last_mut()
                {
                    *ticked = done;
                }
            }
            _ => {}
        }
    }

    fn start(&mut self, tag: Tag<'_>, line: usize) {
        match tag {
            Tag::Heading { level, .. } => self.open(
                Shape::Heading {
                    level: level as usize,
                },
                line,
            ),
            Tag::Paragraph | Tag::CodeBlock(_) if !self.lists.is_empty() => self.append(" "),
            Tag::Paragraph => self.open(Shape::Line { first: true }, line),
            Tag::CodeBlock(CodeBlockKind::Fenced(language)) => self.open(
                Shape::Code {
                    language: language.to_lowercase(),
                },
                line,
            ),
            Tag::CodeBlock(CodeBlockKind::Indented) | Tag::MetadataBlock(_) => self.open(
                Shape::Code {
                    language: String::new(),
                },
                line,
            ),
            Tag::List(first) => self.lists.push(first),
            Tag::Item => {
                let number = self
                    .lists
                    .last_mut()
                    .and_then(|next| std::mem::replace(next, next.map(|number| number + 1)));
                self.open(
                    Shape::Item {
                        nested: self.lists.len() > 1,
                        number,
                        ticked: false,
                    },
                    line,
                );
            }
            Tag::TableHead => {
                self.hidden = true;
                self.open(Shape::Row, line);
            }
            Tag::TableRow => self.open(Shape::Row, line),
            Tag::Strong => self.strong = true,
            _ => {}
        }
    }

    fn open(&mut self, shape: Shape, line: usize) {
        self.has_plain_text = false;
        self.blocks.push(Block {
            shape,
            text: String::new(),
            line,
        });
    }

    fn append(&mut self, text: &str) {
        if let Some(block) = self.blocks.last_mut().filter(|_| !self.hidden) {
            block.text.push_str(text);
        }
    }

    fn end_line(&mut self) {
        if let Some(block) = self
            .blocks
            .last_mut()
            .filter(|block| matches!(block.shape, Shape::Line { .. }) && !self.has_plain_text)
        {
            block.shape = Shape::Heading { level: BOLD_LEVEL };
        }
    }
}
