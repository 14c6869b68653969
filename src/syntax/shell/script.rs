//! Walks a script's syntax tree in order, keeping track of variables and the current folder.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use tree_sitter::Node;

use super::failure::{Failure, Script};
use super::invocation::{Invocation, Redirect};
use super::words::{Variables, children};
use super::wrappers::{self, Inner};
use crate::policy::scan::Limits;
use crate::syntax::language::SHELL;
use crate::syntax::parse::{Input, parse};
use crate::syntax::tree::text_of;

const LONGEST_SCRIPT: usize = 1 << 20;
const DEEPEST_NESTING: usize = 16;
/// Hosts let a command through when its hook times out, so the work on one is bounded.
const MOST_WORDS: usize = 20_000;
const MOST_BYTES: usize = 4 << 20;
const MOST_EXPORTS: usize = 200;

/// The commands of `script`, as run in the folder and with the variables of `caller`.
pub(crate) fn read(script: &str, caller: &Invocation) -> Result<Vec<Invocation>> {
    let mut reader = ScriptReader {
        found: Vec::new(),
        budget: LONGEST_SCRIPT,
        words: 0,
        bytes: 0,
    };
    reader.script(script, Shell::started_by(caller, Variables::default()), 0)?;
    Ok(reader.found)
}

struct ScriptReader {
    found: Vec<Invocation>,
    /// How many more bytes may be parsed, over all nested scripts.
    budget: usize,
    /// The size of `found`.
    words: usize,
    bytes: usize,
}

/// The state of one shell as it runs.
struct Shell {
    variables: Variables,
    exported: Vec<(String, String)>,
    folder: PathBuf,
    previous_folder: PathBuf,
    /// The line of the command at hand, and what becomes of its failure.
    line: usize,
    failure: Failure,
}

impl Shell {
    fn started_by(caller: &Invocation, mut variables: Variables) -> Self {
        for (name, value) in &caller.variables {
            variables.set(name, value);
        }
        Self {
            variables,
            exported: caller.variables.clone(),
            folder: caller.folder.clone(),
            previous_folder: caller.folder.clone(),
            line: caller.line,
            failure: caller.failure,
        }
    }

    fn invocation(&self) -> Invocation {
        Invocation {
            variables: self.exported.clone(),
            folder: self.folder.clone(),
            line: self.line,
            failure: self.failure,
            ..Invocation::default()
        }
    }

    fn assignment(&self, node: Node, source: &str) -> (String, String) {
        let field = |name| {
            node.child_by_field_name(name)
                .map(|part| self.variables.word(part, source))
        };
        (
            field("name").unwrap_or_default(),
            field("value").unwrap_or_default(),
        )
    }

    fn export(&mut self, declaration: Node, source: &str) {
        for part in children(declaration).into_iter().filter(Node::is_named) {
            let word = self.variables.word(part, source);
            let (name, value) = match word.split_once('=') {
                _ if part.kind() == "variable_assignment" => self.assignment(part, source),
                Some((name, value)) => (name.to_owned(), value.to_owned()),
                None => (
                    word.clone(),
                    self.variables.get(&word).unwrap_or_default().to_owned(),
                ),
            };
            self.variables.set(&name, &value);
            self.exported.retain(|(other, _)| *other != name);
            self.exported.push((name, value));
        }
    }

    /// Adds the parts of a command, or of the redirections that follow it, to `invocation`.
    fn gather(&self, parts: Vec<Node>, source: &str, invocation: &mut Invocation) {
        for part in parts.into_iter().filter(Node::is_named) {
            match part.kind() {
                "variable_assignment" => invocation.variables.push(self.assignment(part, source)),
                "command_name" | "heredoc_redirect" => {
                    self.gather(children(part), source, invocation)
                }
                "file_redirect" => self.redirect(part, source, invocation),
                "heredoc_body" => invocation.input = text_of(part, source).to_owned(),
                "herestring_redirect" => {
                    let word = children(part)
                        .pop()
                        .map(|word| self.variables.word(word, source));
                    invocation.input = word.unwrap_or_default();
                }
                "word"
                | "number"
                | "string"
                | "raw_string"
                | "ansi_c_string"
                | "translated_string"
                | "concatenation"
                | "simple_expansion"
                | "expansion"
                | "command_substitution" => {
                    invocation.words.extend(self.variables.words(part, source));
                }
                _ => {}
            }
        }
    }

    fn redirect(&self, node: Node, source: &str, invocation: &mut Invocation) {
        let (words, signs): (Vec<Node>, Vec<Node>) =
            children(node).into_iter().partition(Node::is_named);
        let operator = signs.first().map_or("", |sign| sign.kind());
        let words = words
            .into_iter()
            .filter(|word| word.kind() != "file_descriptor");
        let mut words = words.flat_map(|word| self.variables.words(word, source));
        let target = if operator.ends_with('-') {
            None
        } else {
            words.next()
        };
        if let Some(path) =
            target.filter(|path| operator.contains('>') && path.parse::<u8>().is_err())
        {
            invocation.outputs.push(Redirect {
                path,
                appends: operator.contains(">>"),
            });
        }
        // The grammar reads the arguments that follow a redirection as more of its targets.
        invocation.words.extend(words);
    }
}

impl ScriptReader {
    fn script(&mut self, source: &str, mut shell: Shell, depth: usize) -> Result<()> {
        ensure!(
            depth <= DEEPEST_NESTING,
            "it nests shells more than {DEEPEST_NESTING} deep"
        );
        self.budget = self
            .budget
            .checked_sub(source.len())
            .context("it is longer than 1 MiB")?;
        let (source, joints) = &for_the_grammar(source);
        let input = Input {
            path: "the command",
            text: source,
            limits: &Limits::default(),
        };
        let tree = parse(input, &SHELL, &[], None)?;
        let script = Script::new(source);
        let mut redirections: HashMap<usize, Vec<Node>> = HashMap::new();
        let mut pending = vec![(tree.root_node(), shell.failure)];
        // Where each open subshell ends, and the folder to return to there.
        let mut subshells: Vec<(usize, PathBuf)> = Vec::new();
        while let Some((node, failure)) = pending.pop() {
            shell.failure = failure;
            if depth == 0 {
                let joined = joints.partition_point(|joint| *joint <= node.start_byte());
                shell.line = node.start_position().row + joined;
            }
            while let Some((_, folder)) = subshells.pop_if(|(end, _)| *end <= node.start_byte()) {
                shell.folder = folder;
            }
            let inside = children(node);
            match node.kind() {
                "redirected_statement" => {
                    let own = inside
                        .iter()
                        .copied()
                        .filter(|part| part.kind().ends_with("_redirect"));
                    match last_command(node) {
                        Some(command) => redirections.entry(command.id()).or_default().extend(own),
                        None => self.command(own.collect(), source, &mut shell, depth)?,
                    }
                }
                "subshell" | "command_substitution" => {
                    subshells.push((node.end_byte(), shell.folder.clone()))
                }
                "command" => {
                    let mut parts = inside.clone();
                    parts.extend(redirections.remove(&node.id()).unwrap_or_default());
                    self.command(parts, source, &mut shell, depth)?;
                }
                _ => self.statement(node, source, &mut shell)?,
            }
            let failures = script.failures_in(node, &inside);
            for (part, own) in inside.into_iter().zip(failures).rev() {
                let failure = match (failure, own) {
                    (outer, Failure::Counts) => outer,
                    (Failure::Counts | Failure::Piped, own) => own,
                    (outer, _) => outer,
                };
                // An assignment in front of a command lasts for that command alone, so only its value is entered.
                if node.kind() == "command" && part.kind() == "variable_assignment" {
                    pending.extend(children(part).into_iter().map(|inner| (inner, failure)));
                } else {
                    pending.push((part, failure));
                }
            }
        }
        Ok(())
    }

    /// The statements that only set variables.
    fn statement(&mut self, node: Node, source: &str, shell: &mut Shell) -> Result<()> {
        match node.kind() {
            "variable_assignment" => {
                let (name, value) = shell.assignment(node, source);
                shell.variables.set(&name, &value);
            }
            "declaration_command" if exports(text_of(node, source)) => {
                shell.export(node, source);
                ensure!(
                    shell.exported.len() <= MOST_EXPORTS,
                    "it exports more than {MOST_EXPORTS} variables"
                );
                self.found.push(shell.invocation());
            }
            "for_statement" => {
                let name = node
                    .child_by_field_name("variable")
                    .map_or("", |name| text_of(name, source));
                let mut cursor = node.walk();
                let values = node.children_by_field_name("value", &mut cursor);
                let values: Vec<String> = values
                    .map(|value| shell.variables.word(value, source))
                    .collect();
                shell.variables.set(name, &values.join(" "));
            }
            _ => {}
        }
        Ok(())
    }

    fn command(
        &mut self,
        parts: Vec<Node>,
        source: &str,
        shell: &mut Shell,
        depth: usize,
    ) -> Result<()> {
        let mut invocation = shell.invocation();
        let before = parts
            .first()
            .and_then(|first| source.get(..first.start_byte()))
            .unwrap_or_default()
            .trim_end();
        if before.ends_with('|')
            && !before.ends_with("||")
            && let Some(previous) = self.found.last()
        {
            invocation.input = piped_from(previous);
        }
        shell.gather(parts, source, &mut invocation);
        if matches!(invocation.program(), "cd" | "pushd" | "popd") {
            let operands = invocation.operands();
            let next = operands
                .first()
                .map_or(shell.previous_folder.clone(), |folder| {
                    shell.folder.join(folder)
                });
            shell.previous_folder = std::mem::replace(&mut shell.folder, next);
        }
        self.record(invocation, shell, depth)
    }

    /// Records a command, then whatever it runs in its turn.
    fn record(&mut self, invocation: Invocation, shell: &Shell, depth: usize) -> Result<()> {
        ensure!(
            depth <= DEEPEST_NESTING,
            "it nests commands more than {DEEPEST_NESTING} deep"
        );
        self.words += 1 + invocation.words.len() + invocation.outputs.len();
        self.bytes += invocation.size();
        let fits =
            self.words <= MOST_WORDS && self.bytes <= MOST_BYTES && !shell.variables.overflowed();
        ensure!(fits, "it is too large once it is expanded");
        let inner = wrappers::inner(&invocation);
        self.found.push(Invocation {
            is_wrapper: inner.is_some(),
            ..invocation.clone()
        });
        match inner {
            Some(Inner::Command(command)) => self.record(command, shell, depth + 1),
            Some(Inner::Script(script)) => self.script(
                &script,
                Shell::started_by(&invocation, shell.variables.clone()),
                depth + 1,
            ),
            None => Ok(()),
        }
    }
}

/// The text to parse, and the offsets in it where two lines were joined.
fn for_the_grammar(source: &str) -> (String, Vec<usize>) {
    // The grammar loses a lone dash in front of a here-document.
    let source = source.replace(" - <<", " \\- <<");
    // It joins a line that starts with a backslash, as `\git push` does, to the line above.
    let source = source.replace("\n\\", "\n \\");
    // It would also end a word at a line continuation, which the shell just removes.
    let (mut joined, mut joints) = (String::new(), Vec::new());
    for part in source.split("\\\n") {
        joined += part;
        joints.push(joined.len());
    }
    joints.pop();
    (joined, joints)
}

fn exports(declaration: &str) -> bool {
    let mut words = declaration.split_whitespace();
    words.next() == Some("export") || words.any(|word| word.starts_with('-') && word.contains('x'))
}

/// The command that a statement's redirections belong to; the grammar hangs them on a whole list.
fn last_command(statement: Node) -> Option<Node> {
    let mut node = statement.child_by_field_name("body")?;
    while matches!(node.kind(), "list" | "pipeline" | "negated_command") {
        node = children(node).pop()?;
    }
    (node.kind() == "command").then_some(node)
}

/// A guess at what a command writes into a pipe.
fn piped_from(previous: &Invocation) -> String {
    match previous.program() {
        "echo" | "printf" => {
            let is_format = |word: &&String| {
                ["-n", "-e", "--"].contains(&word.as_str()) || word.starts_with("%s")
            };
            let words: Vec<&str> = previous
                .arguments()
                .iter()
                .skip_while(is_format)
                .map(String::as_str)
                .collect();
            words.join(" ").replace("\\n", "\n")
        }
        "ls" | "find" => previous
            .operands()
            .first()
            .map(|folder| format!("{folder}/*"))
            .unwrap_or_default(),
        _ => previous.input.clone(),
    }
}
