//! Whether a command's failure reaches whoever runs the script.

use std::collections::HashMap;

use tree_sitter::Node;

use crate::syntax::tree::{children, text_of};

/// A longer fallback is taken to deal with the failure.
const LONGEST_FALLBACK: usize = 32;
/// Programs that pass their input on and succeed, whatever became of the command before them in a pipe.
const FILTERS: &[&str] = &["tee", "cat", "head", "tail"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Failure {
    #[default]
    Counts,
    /// It counts only if the shell was started with `pipefail`.
    Piped,
    /// The named construct turns it into success.
    Ignored(&'static str),
    /// Because of the named construct, the command never runs.
    Unreached(&'static str),
}

/// What must be known of a whole script to judge one of its commands.
pub(super) struct Script<'a> {
    source: &'a str,
    /// How often each name stands in it.
    mentions: HashMap<&'a str, usize>,
    /// `wait $pid` gives a background job's status; a bare `wait` succeeds.
    waits_for_a_job: bool,
}

impl<'a> Script<'a> {
    pub(super) fn new(source: &'a str) -> Self {
        let mut mentions = HashMap::new();
        for name in source.split(|c: char| !c.is_alphanumeric() && !"_-:.".contains(c)) {
            *mentions.entry(name).or_default() += 1;
        }
        let mut after_waits = source.split("wait ").skip(1);
        Self {
            source,
            mentions,
            waits_for_a_job: after_waits.any(|rest| rest.starts_with(['$', '"', '%', '-'])),
        }
    }

    /// What `parent` itself does to the failure of each of its `parts`, which are all its children.
    pub(super) fn failures_in(&self, parent: Node, parts: &[Node]) -> Vec<Failure> {
        let mut failures = vec![Failure::Counts; parts.len()];
        match (parent.kind(), parts) {
            ("list", [left, operator, .., right]) => {
                failures[0] = self.before_operator(operator.kind(), *right);
                failures[parts.len() - 1] = self.after_operator(*left, operator.kind());
            }
            ("pipeline", [.., last]) if self.only_filters(*last) => {
                failures[..parts.len() - 1].fill(Failure::Piped);
            }
            ("if_statement", _) => self.mark_if(parts, &mut failures),
            ("function_definition", _) if self.is_never_called(parent) => {
                failures.fill(Failure::Unreached("a function that nothing calls"));
            }
            // `out=$(pytest)` fails with the command; `echo $(pytest)` and `local out=$(pytest)` do not.
            ("declaration_command", _) => failures.fill(Failure::Ignored("$(…)")),
            ("command", [name, ..]) if matches!(self.text(*name), "echo" | "printf") => {
                failures.fill(Failure::Ignored("$(…)"));
            }
            ("program" | "compound_statement" | "subshell" | "do_group", _) => {
                self.mark_sequence(parts, &mut failures);
            }
            _ => return failures,
        }
        failures
    }

    fn text(&self, node: Node) -> &'a str {
        text_of(node, self.source)
    }

    fn is_never_called(&self, function: Node) -> bool {
        let name = function.child_by_field_name("name");
        name.is_some_and(|name| self.mentions.get(self.text(name)) == Some(&1))
    }

    /// `pytest || echo failed` hides the failure; `pytest || { echo failed; exit 1; }` does not.
    fn before_operator(&self, operator: &str, right: Node) -> Failure {
        if operator != "||" || !self.always_succeeds(right) {
            Failure::Counts
        } else if self.text(right).starts_with("echo") {
            Failure::Ignored("|| echo")
        } else {
            Failure::Ignored("|| true")
        }
    }

    fn after_operator(&self, left: Node, operator: &str) -> Failure {
        match (self.text(left), operator) {
            ("true" | ":" | "exit 0", "||") => Failure::Unreached("true ||"),
            ("false", "&&") => Failure::Unreached("false &&"),
            ("exit 0", "&&") => Failure::Unreached("exit 0"),
            _ => Failure::Counts,
        }
    }

    fn only_filters(&self, stage: Node) -> bool {
        let program = self.text(stage).split_whitespace().next();
        FILTERS.contains(&program.unwrap_or_default())
            && !self.mentions.contains_key("pipefail")
            && !self.mentions.contains_key("PIPESTATUS")
    }

    /// `if ! pytest; then echo failed; fi` hides the failure; with `exit 1` in a branch it counts.
    fn mark_if(&self, parts: &[Node], failures: &mut [Failure]) {
        let Some(then) = parts.iter().position(|part| part.kind() == "then") else {
            return;
        };
        let (condition, branches) = parts.split_at(then);
        let mut statements = branches.iter().filter(|part| is_statement(**part));
        if statements.all(|statement| self.always_succeeds(*statement)) {
            failures[..then].fill(Failure::Ignored("if"));
        }
        if condition
            .get(1)
            .is_some_and(|test| self.text(*test) == "false")
        {
            let own = branches
                .iter()
                .take_while(|part| !part.kind().ends_with("_clause"));
            failures[then..then + own.count()].fill(Failure::Unreached("if false"));
        }
    }

    fn mark_sequence(&self, parts: &[Node], failures: &mut [Failure]) {
        for (at, part) in parts.iter().enumerate() {
            let separator = parts.get(at + 1).map_or("", Node::kind);
            let next = parts.get(at + 2).map_or("", |next| self.text(*next));
            if separator == "&" && !self.waits_for_a_job {
                failures[at] = Failure::Ignored("&");
            } else if separator == ";" && matches!(next, "true" | "exit 0") {
                failures[at] = Failure::Ignored("; true");
            } else if self.text(*part) == "exit 0" {
                failures[at + 1..].fill(Failure::Unreached("exit 0"));
                return;
            }
        }
    }

    fn always_succeeds(&self, statement: Node) -> bool {
        let mut pending = vec![statement];
        for _ in 0..LONGEST_FALLBACK {
            let Some(node) = pending.pop() else {
                return true;
            };
            let text = self.text(node);
            let program = text.split_whitespace().next().unwrap_or_default();
            let is_idle = matches!(program, "true" | ":" | "echo" | "printf" | "/bin/true");
            match node.kind() {
                "list" | "subshell" | "compound_statement" | "else_clause" => {
                    pending.extend(children(node));
                }
                "command" if is_idle || text == "exit 0" => continue,
                // Text that goes to a file may be how the failure is passed on.
                "redirected_statement" if is_idle && text.ends_with(">&2") => continue,
                _ => return false,
            }
        }
        false
    }
}

fn is_statement(node: Node) -> bool {
    node.is_named() && node.kind() != "comment"
}
