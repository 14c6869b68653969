//! A JavaScript or TypeScript configuration, read as data without running it.
//!
//! Top-level variables are followed, a call is a list of its callee (`name()`) and its arguments, a function is
//! what it returns, and any other expression is its own source text.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use tree_sitter::Node as Syntax;

use super::node::{COST_OF_A_VALUE, MAX_COPIED, Node, Value, check_depth};
use crate::policy::scan::Limits;
use crate::syntax::language::Language;
use crate::syntax::parse::{Input, parse};
use crate::syntax::tree::children;

pub(super) fn read(language: &Language, text: &str) -> Result<Node> {
    let input = Input {
        path: "the script",
        text,
        limits: &Limits::default(),
    };
    let tree = parse(input, language, &[], None)?;
    ensure!(
        !tree.root_node().has_error(),
        "the script has a syntax error"
    );
    let mut evaluator = Evaluator {
        text,
        variables: HashMap::new(),
        budget: MAX_COPIED + text.len(),
    };
    let exported = evaluator
        .declare(tree.root_node())
        .context("the script exports nothing")?;
    evaluator.node(exported, 0)
}

struct Evaluator<'a> {
    text: &'a str,
    variables: HashMap<&'a str, Syntax<'a>>,
    budget: usize,
}

impl<'a> Evaluator<'a> {
    fn source(&self, syntax: Syntax<'_>) -> &'a str {
        self.text.get(syntax.byte_range()).unwrap_or_default()
    }

    /// Notes a block's variables, and gives the expression that it exports or returns.
    fn declare(&mut self, block: Syntax<'a>) -> Option<Syntax<'a>> {
        let mut result = None;
        for statement in children(block) {
            let statement = statement
                .child_by_field_name("declaration")
                .unwrap_or(statement);
            let first = children(statement).first().copied();
            match statement.kind() {
                "lexical_declaration" | "variable_declaration" => {
                    for declarator in children(statement) {
                        if let (Some(name), Some(value)) = (
                            declarator.child_by_field_name("name"),
                            declarator.child_by_field_name("value"),
                        ) {
                            self.variables.insert(self.source(name), value);
                        }
                    }
                }
                "export_statement" => {
                    result = statement.child_by_field_name("value").or(first).or(result)
                }
                "return_statement" => result = first,
                "expression_statement" if self.source(statement).starts_with("module.exports") => {
                    result = result.or_else(|| first?.child_by_field_name("right"));
                }
                _ => {}
            }
        }
        result
    }

    fn node(&mut self, syntax: Syntax<'a>, depth: usize) -> Result<Node> {
        check_depth(depth)?;
        self.spend(COST_OF_A_VALUE / 4)?;
        if let Some(inner) = self.stands_for(syntax)? {
            return self.node(inner, depth + 1);
        }
        let line = syntax.start_position().row + 1;
        let value = match syntax.kind() {
            "object" => self.object(syntax, depth)?,
            "array" => Value::List(self.nodes(children(syntax), depth)?),
            "call_expression" => self.call(syntax, line, depth)?,
            _ => Value::Text(self.literal(syntax)?),
        };
        Ok(Node::new(line, value))
    }

    fn spend(&mut self, cost: usize) -> Result<()> {
        self.budget = self
            .budget
            .checked_sub(cost)
            .with_context(|| format!("variables expand to more than {} MiB", MAX_COPIED >> 20))?;
        Ok(())
    }

    fn stands_for(&mut self, syntax: Syntax<'a>) -> Result<Option<Syntax<'a>>> {
        Ok(match syntax.kind() {
            "identifier" | "shorthand_property_identifier" => {
                let value = self.variables.get(self.source(syntax)).copied();
                value.filter(|value| !self.source(*value).starts_with("require("))
            }
            "parenthesized_expression"
            | "as_expression"
            | "satisfies_expression"
            | "await_expression"
            | "spread_element" => children(syntax).first().copied(),
            "arrow_function" | "function_expression" => syntax.child_by_field_name("body"),
            "statement_block" => {
                self.spend(syntax.byte_range().len())?;
                self.declare(syntax)
            }
            _ => None,
        })
    }

    fn nodes(&mut self, list: Vec<Syntax<'a>>, depth: usize) -> Result<Vec<Node>> {
        list.into_iter()
            .map(|item| self.node(item, depth + 1))
            .collect()
    }

    fn literal(&mut self, syntax: Syntax<'a>) -> Result<String> {
        let source = self.source(syntax);
        self.spend(source.len())?;
        Ok(source.trim_matches(['"', '\'', '`']).to_owned())
    }

    fn call(&mut self, syntax: Syntax<'a>, line: usize, depth: usize) -> Result<Value> {
        let mut items = Vec::new();
        if let Some(callee) = syntax.child_by_field_name("function") {
            // In `[...].map(f)` and `make(...).append(...)` the receiver is part of the configuration.
            let receiver = callee
                .child_by_field_name("object")
                .filter(|object| matches!(object.kind(), "array" | "call_expression"));
            items.push(match receiver {
                Some(receiver) => self.node(receiver, depth + 1)?,
                None => Node::scalar(line, self.literal(callee)? + "()"),
            });
        }
        items.extend(
            self.nodes(
                syntax
                    .child_by_field_name("arguments")
                    .map(children)
                    .unwrap_or_default(),
                depth,
            )?,
        );
        Ok(Value::List(items))
    }

    /// A spread of something unknown becomes the key `...` followed by its source.
    fn object(&mut self, syntax: Syntax<'a>, depth: usize) -> Result<Value> {
        let mut entries = Vec::new();
        for member in children(syntax) {
            let key = self.literal(member.child_by_field_name("key").unwrap_or(member))?;
            let node = self.node(
                member.child_by_field_name("value").unwrap_or(member),
                depth + 1,
            )?;
            match node.value {
                Value::Map(spread) if member.kind() == "spread_element" => entries.extend(spread),
                _ => entries.push((key, node)),
            }
        }
        Ok(Value::map(entries))
    }
}
