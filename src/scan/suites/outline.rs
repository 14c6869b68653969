//! A source file as nested statements, each a flat list of tokens, so that one analysis serves every grammar.

use tree_sitter::{Node, Tree};

use super::tokens::unquoted;
use crate::syntax::tree::{is_block, is_comment, is_string, text_of};

/// Stands for a nested block among a statement's tokens.
pub(super) const BLOCK: &str = "{}";

/// Nodes whose children are statements, beside those that `is_block` knows.
const HOLDERS: &[&str] = &[
    "class_body",
    "declaration_list",
    "enum_class_body",
    "lambda_literal",
    "do",
    "do_group",
    "else",
    "begin",
    "preproc_if",
    "preproc_ifdef",
    "preproc_else",
    "preproc_elif",
    "field_declaration_list",
];

pub(super) struct Statement<'t> {
    /// Without comments, semicolons and nested blocks. A string is one token.
    pub(super) tokens: Vec<&'t str>,
    /// An earlier statement.
    pub(super) parent: Option<usize>,
    /// Which of the parent's blocks holds it, from 0.
    pub(super) branch: usize,
    /// The name, if it defines a function.
    pub(super) function: Option<&'t str>,
    pub(super) offset: usize,
    /// Whether it stands under `#if`.
    pub(super) optional: bool,
    blocks: usize,
}

/// Where the children of the node being visited belong.
#[derive(Clone, Copy)]
struct Place {
    statement: Option<usize>,
    holds_statements: bool,
    optional: bool,
}

struct Builder<'t> {
    text: &'t str,
    is_shell: bool,
    statements: Vec<Statement<'t>>,
    /// The last statement may go on: it is an attribute, or a macro call that a block follows.
    unfinished: bool,
    /// How many `#if` are open since `#if 0`.
    disabled: usize,
    documented_as_test: bool,
}

/// The statements in source order.
pub(super) fn outline<'t>(tree: &Tree, text: &'t str, is_shell: bool) -> Vec<Statement<'t>> {
    let mut builder = Builder {
        text,
        is_shell,
        statements: Vec::new(),
        unfinished: false,
        disabled: 0,
        documented_as_test: false,
    };
    let mut cursor = tree.walk();
    let mut places = vec![Place {
        statement: None,
        holds_statements: true,
        optional: false,
    }];
    let mut more = cursor.goto_first_child();
    while let Some(place) = places.last().copied().filter(|_| more) {
        if let Some(inner) = builder
            .enter(cursor.node(), place)
            .filter(|_| cursor.goto_first_child())
        {
            places.push(inner);
            continue;
        }
        while more && !cursor.goto_next_sibling() {
            more = cursor.goto_parent();
            places.pop();
        }
    }
    if is_shell {
        nest_bats_tests(&mut builder.statements);
    }
    builder.statements.iter_mut().for_each(undo_subscript);
    builder.statements
}

/// `it["skip"]` is `it.skip`.
fn undo_subscript(statement: &mut Statement<'_>) {
    if let ["it" | "test" | "describe", "[", name, "]", "(", ..] = statement.tokens[..] {
        statement.tokens.splice(1..4, [".", unquoted(name)]);
    }
}

impl<'t> Builder<'t> {
    /// Gives the place of the node's children, or `None` to pass them over.
    fn enter(&mut self, node: Node<'_>, place: Place) -> Option<Place> {
        let kind = node.kind();
        if is_comment(node) {
            self.documented_as_test |= kind == "comment"
                && text_of(node, self.text)
                    .split_whitespace()
                    .any(|word| word == "@test");
            return None;
        }
        if self.is_disabled(node) {
            return Some(place);
        }
        if is_block(node)
            || node.is_named()
                && (HOLDERS.contains(&kind) || kind == "ERROR" && place.holds_statements)
        {
            return Some(self.open_block(kind, place));
        }
        if place.holds_statements && !node.is_named() {
            return None;
        }
        let index = if place.holds_statements {
            self.start(node, place)
        } else {
            place.statement?
        };
        let is_leaf = node.child_count() == 0 || is_string(node) || kind == "variable_name";
        let (token, function) = (
            is_leaf.then(|| text_of(node, self.text).trim()),
            function_name(node).map(|name| text_of(name, self.text)),
        );
        let statement = self.statements.get_mut(index)?;
        statement.function = statement.function.or(function);
        statement
            .tokens
            .extend(token.filter(|token| !matches!(*token, "" | ";")));
        // The shell's grammar has no node for the body of an `if`.
        let opens_body = self.is_shell && kind == "if_statement";
        if opens_body {
            statement.tokens.extend(["if", BLOCK]);
        }
        (!is_leaf).then_some(Place {
            statement: Some(index),
            holds_statements: opens_body,
            ..place
        })
    }

    fn is_disabled(&mut self, node: Node<'_>) -> bool {
        match (node.kind(), self.disabled) {
            ("preproc_if", 0) => {
                let condition = node
                    .child_by_field_name("condition")
                    .map(|condition| text_of(condition, self.text));
                self.disabled = usize::from(matches!(condition, Some("0" | "false")));
            }
            ("preproc_if" | "preproc_ifdef", 1..) => self.disabled += 1,
            ("#endif", 1..) | ("#else" | "#elif", 1) => self.disabled -= 1,
            _ => {}
        }
        self.disabled > 0
    }

    fn open_block(&mut self, kind: &str, place: Place) -> Place {
        let follows_macro =
            place.holds_statements && kind == "compound_statement" && self.unfinished;
        let owner = if follows_macro {
            self.statements.len().checked_sub(1)
        } else {
            place.statement
        };
        self.unfinished = false;
        if let Some(statement) = owner
            .and_then(|index| self.statements.get_mut(index))
            .filter(|_| follows_macro || !place.holds_statements)
        {
            statement.tokens.push(BLOCK);
            statement.blocks += 1;
        }
        Place {
            statement: owner,
            holds_statements: true,
            optional: place.optional || kind.starts_with("preproc"),
        }
    }

    fn start(&mut self, node: Node<'_>, place: Place) -> usize {
        let Place {
            statement: parent,
            optional,
            ..
        } = place;
        let continues = self.unfinished
            && self
                .statements
                .last()
                .is_some_and(|last| last.tokens.first() == Some(&"#"));
        self.unfinished = node.kind() == "attribute_item"
            || node.kind() == "expression_statement" && node.has_error();
        if !continues {
            let branch = parent
                .and_then(|index| self.statements.get(index))
                .map_or(0, |outer| outer.blocks.saturating_sub(1));
            let tokens = if self.documented_as_test && node.kind() == "method_declaration" {
                vec!["@", "Test"]
            } else {
                Vec::new()
            };
            self.statements.push(Statement {
                tokens,
                parent,
                branch,
                function: None,
                offset: node.start_byte(),
                optional,
                blocks: 0,
            });
        }
        self.documented_as_test = false;
        self.statements.len() - 1
    }
}

fn function_name(node: Node<'_>) -> Option<Node<'_>> {
    match node.kind() {
        "function_definition"
        | "function_declaration"
        | "function_item"
        | "method_declaration"
        | "method_definition"
        | "method"
        | "singleton_method"
        | "local_function_statement" => node.child_by_field_name("name").or_else(|| {
            let declarator = node.child_by_field_name("declarator")?;
            declarator.child_by_field_name("declarator")
        }),
        "variable_declarator" => {
            let value = node
                .child_by_field_name("value")
                .filter(|value| matches!(value.kind(), "arrow_function" | "function_expression"));
            value.and(node.child_by_field_name("name"))
        }
        _ => None,
    }
}

/// The grammar reads `@test "name" { ... }` as a run of commands.
fn nest_bats_tests(statements: &mut [Statement<'_>]) {
    let mut open = None;
    for (index, statement) in statements
        .iter_mut()
        .enumerate()
        .filter(|(_, statement)| statement.parent.is_none())
    {
        match statement.tokens.first().copied() {
            Some("@test") => open = Some(index),
            Some("}") => open = None,
            _ => statement.parent = open,
        }
    }
}
