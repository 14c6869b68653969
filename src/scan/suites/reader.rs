//! Builds a suite from statements, following which of them run always, sometimes or never.

use std::collections::{HashMap, HashSet};

use super::assertions::{Assertion, assertions};
use super::check::Check;
use super::conditions::{
    after_initialiser, branch_condition, condition, function_end, head, is_lone_if, muffling_tries,
};
use super::declarations::{Role, attributes, declaration, has_test_attribute};
use super::frameworks::Framework;
use super::outline::{BLOCK, Statement};
use super::skips::{self, Mark};
use super::strength::{Claim, Form, Strength};
use super::suite::{Exit, Skip, Suite, Unit};
use super::tokens::{
    Tokens, at, before, constant_truth, find_outside, from, is_joiner, is_literal, listed, spelled,
    until_close,
};
use crate::scan::baseline::matcher::WordSet;
use crate::syntax::tables::names;

const BRANCHES: &str =
    "if unless elif else switch case when match guard select catch except rescue try while";

/// What holds for the statements inside one.
#[derive(Clone, Copy, Default)]
struct Context {
    unit: usize,
    in_function: bool,
    conditional: bool,
    unreachable: bool,
    /// Inside a `try` that would catch a failed assertion and only print it.
    muffled: bool,
    /// The nearest `if` with nothing but plain statements between.
    guard: Option<usize>,
    /// The nearest `if` without an `else`.
    lone_if: Option<usize>,
}

/// What the statements of one block have done so far.
#[derive(Clone, Copy, Default)]
struct Flow {
    returned: bool,
    may_have_returned: bool,
    has_failed: bool,
}

struct Reader<'a, 't> {
    statements: &'a [Statement<'t>],
    framework: &'a Framework,
    annotated: bool,
    muffling: HashSet<usize>,
    suite: Suite,
    contexts: Vec<Context>,
    flows: HashMap<(Option<usize>, usize), Flow>,
    /// For each `if`, the branches that hold a skip.
    skipping_branches: HashMap<usize, HashSet<usize>>,
    /// The two variables of the last statement, if it only set one to the other.
    alias: Option<[&'t str; 2]>,
}

pub(super) fn read(statements: &[Statement<'_>], framework: &Framework) -> Suite {
    let annotated = framework.is("java")
        && statements.iter().any(|statement| {
            has_test_attribute(&statement.tokens, framework)
                || statement
                    .tokens
                    .starts_with(&["import", "org", ".", "junit"])
        });
    let mut reader = Reader {
        statements,
        framework,
        annotated,
        muffling: muffling_tries(statements, framework),
        suite: Suite::default(),
        contexts: Vec::new(),
        flows: HashMap::new(),
        skipping_branches: HashMap::new(),
        alias: None,
    };
    reader
        .suite
        .units
        .push(Unit::new(Role::Group, String::new(), String::new(), 0));
    for (index, statement) in statements.iter().enumerate() {
        let context = reader.statement(index, statement);
        reader.contexts.push(context);
    }
    for unit in &mut reader.suite.units {
        unit.word_set = WordSet::of(&unit.words);
    }
    reader.suite
}

impl<'t> Reader<'_, 't> {
    fn statement(&mut self, index: usize, statement: &Statement<'t>) -> Context {
        let tokens = statement.tokens.as_slice();
        let mut context = self.surroundings(statement);
        let declared = declaration(
            statement,
            self.framework,
            context.in_function,
            self.annotated,
        )
        .filter(|found| !context.in_function || found.role == Role::Test);
        if let Some(declared) = &declared {
            let mark = skips::on_declaration(tokens, declared, self.framework);
            context = self.open_unit(declared.role, declared.name.clone(), statement, context);
            self.skip(mark, statement, context);
        } else if !context.unreachable {
            self.skip(
                skips::in_statement(tokens, self.framework)
                    .filter(|_| self.runs_with_test(statement, context)),
                statement,
                context,
            );
        }
        for word in skips::uncollected(tokens).filter(|_| !context.conditional) {
            self.suite.skips.push(Skip {
                mark: Mark::Uncollected,
                word: word.to_owned(),
                unit: 0,
                offset: statement.offset,
            });
        }
        let checks = self.checks(statement, context);
        self.follow_flow(statement, context, !checks.is_empty());
        self.alias = match tokens {
            [.., copy, "=" | ":=", original] if !is_literal(original) => Some([*copy, *original]),
            _ => None,
        };
        if let Some(unit) = self.suite.units.get_mut(context.unit) {
            unit.take(statement, declared.is_some(), checks, self.framework);
        }
        let branches = declared.is_none()
            && (names(BRANCHES, at(tokens, 0)) && at(tokens, 0) != "try"
                || find_outside(
                    tokens,
                    &["if", "unless", "match", "when", "switch", "catch", "except"],
                )
                .is_some());
        let always =
            condition(tokens).is_some_and(|(test, enters)| constant_truth(test) == Some(enters));
        Context {
            conditional: context.conditional || branches && !always || at(tokens, 0) == "rescue",
            guard: Some(index).filter(|_| condition(tokens).is_some() && at(tokens, 0) != "while"),
            lone_if: Some(index)
                .filter(|_| declared.is_none() && is_lone_if(tokens) && !always)
                .or(context.lone_if),
            in_function: context.in_function
                || declared.is_some_and(|found| found.role != Role::Group),
            ..context
        }
    }

    fn surroundings(&self, statement: &Statement<'t>) -> Context {
        let mut context = statement
            .parent
            .and_then(|parent| self.contexts.get(parent))
            .copied()
            .unwrap_or_default();
        let flow = self
            .flows
            .get(&(statement.parent, statement.branch))
            .copied()
            .unwrap_or_default();
        let parent = statement
            .parent
            .and_then(|parent| self.statements.get(parent));
        let fixed = parent
            .and_then(|parent| condition(head(&parent.tokens)))
            .and_then(|(test, enters)| Some(constant_truth(test)? == enters));
        let fails_in_it = || self.fails(&statement.tokens);
        context.unreachable |= flow.returned && statement.function.is_none()
            || fixed == Some(statement.branch > 0) && !fails_in_it();
        context.muffled |= statement.branch == 0
            && statement
                .parent
                .is_some_and(|parent| self.muffling.contains(&parent));
        let follows_a_loop =
            statement.branch > 0 && parent.is_some_and(|parent| at(&parent.tokens, 0) == "for");
        context.conditional |= flow.may_have_returned || statement.optional || follows_a_loop;
        context
    }

    fn open_unit(
        &mut self,
        role: Role,
        name: String,
        statement: &Statement<'t>,
        outer: Context,
    ) -> Context {
        let mut unit = Unit::new(role, name, String::new(), statement.offset);
        if let Some(group) = self.suite.units.get(outer.unit) {
            (unit.group, unit.skipped, unit.only_for_tests) =
                (group.name.clone(), group.skipped, group.only_for_tests);
        }
        unit.only_for_tests |= head(&statement.tokens)
            .windows(3)
            .any(|three| three == ["cfg", "(", "test"]);
        self.suite.units.push(unit);
        Context {
            unit: self.suite.units.len() - 1,
            guard: None,
            lone_if: None,
            ..outer
        }
    }

    /// A skip in a helper or a callback is for its caller to decide on.
    fn runs_with_test(&self, statement: &Statement<'t>, context: Context) -> bool {
        let parent = statement
            .parent
            .and_then(|parent| self.statements.get(parent))
            .map_or(&[][..], |parent| head(&parent.tokens));
        let assigns = parent.contains(&"=")
            || parent.contains(&":=")
            || parent.contains(&":") && !self.framework.is("python");
        let in_callback = assigns && at(parent, 0) != "if";
        let is_own = |unit: &Unit| unit.is_test_or_hook();
        self.suite.units.get(context.unit).is_some_and(|unit| {
            is_own(unit)
                && (!in_callback
                    || statement
                        .parent
                        .and_then(|parent| self.statements.get(parent))
                        .is_some_and(|parent| parent.offset == unit.offset))
        })
    }

    fn skip(&mut self, found: Option<(Mark, &str)>, statement: &Statement<'t>, context: Context) {
        let Some((mark, word)) = found.filter(|(mark, _)| {
            !context.conditional || *mark == Mark::Focus || self.skips_in_every_branch(statement)
        }) else {
            return;
        };
        self.suite.skips.push(Skip {
            mark,
            word: word.to_owned(),
            unit: context.unit,
            offset: statement.offset,
        });
        if let Some(unit) = self.suite.units.get_mut(context.unit) {
            unit.skipped |= mark == Mark::Skip;
        }
    }

    fn fails(&self, tokens: Tokens<'_, 't>) -> bool {
        let is_failer = |(index, token): (usize, &&str)| {
            let on_test = || {
                is_joiner(before(tokens, index))
                    && listed(
                        "t b f tb tt s suite ) c",
                        at(tokens, index.saturating_sub(2)),
                    )
            };
            matches!(at(tokens, index + 1), "(" | "!" | "") | self.framework.is("ruby")
                && names(self.framework.failers, token)
                && (!self.framework.is("go") || on_test() && index <= 6)
        };
        tokens.iter().take(64).enumerate().any(is_failer)
    }

    fn checks(&mut self, statement: &Statement<'t>, context: Context) -> Vec<Check> {
        let tokens = statement.tokens.as_slice();
        let mut found = assertions(tokens, self.framework, statement.function);
        if found.is_empty() && statement.function.is_none() && self.fails(tokens) {
            found.push(self.failure(statement, context));
        }
        if statement.function.is_some() {
            let expects_failure = |index: &usize| {
                names("should_panic ExpectedException", at(tokens, *index))
                    || at(tokens, index + 2) == "expected"
            };
            let expected = attributes(tokens)
                .filter(expects_failure)
                .map(|index| from(until_close(from(tokens, index + 2)), 2));
            found.extend(expected.map(|what| Assertion {
                claim: Claim::of_matcher(&["throws".to_owned()], vec![what], false),
                matcher: vec!["throws"],
                guard: None,
            }));
        }
        let never_runs = condition(tokens)
            .is_some_and(|(test, enters)| constant_truth(test) == Some(!enters))
            && !tokens.contains(&"else");
        let check = |assertion: Assertion<'_, 't>| {
            let mut check = Check::new(&assertion, statement);
            let compares_aliases = matches!(assertion.claim.operands[..], [[left], [right]] if self.alias.is_some_and(|names| names == [*left, *right] || names == [*right, *left]));
            if context.unreachable
                || context.muffled
                || never_runs
                || compares_aliases && check.strength == Strength::Exact
            {
                (check.strength, check.form) = (Strength::CannotFail, Form::Bypassed);
                check.key.insert_str(0, "never ");
            }
            check.condition = self
                .condition_over(statement, context, assertion.guard.is_some())
                .map(spelled);
            check
        };
        found.into_iter().map(check).collect()
    }

    /// The condition under which alone a check is made. The `if` that leads to a plain failure is part of the check.
    fn condition_over<'s>(
        &'s self,
        statement: &'s Statement<'t>,
        context: Context,
        is_failure: bool,
    ) -> Option<Tokens<'s, 't>> {
        if !is_failure && is_lone_if(&statement.tokens) {
            return condition(&statement.tokens).map(|(test, _)| test);
        }
        let outside = match context
            .guard
            .filter(|_| is_failure && condition(&statement.tokens).is_none())
        {
            Some(guard) => {
                self.contexts
                    .get(self.statements.get(guard)?.parent?)?
                    .lone_if
            }
            None => context.lone_if,
        };
        condition(&self.statements.get(outside?)?.tokens).map(|(test, _)| test)
    }

    /// Whether this skip is in the last branch of an `if` whose other branches all skip too.
    fn skips_in_every_branch(&mut self, statement: &Statement<'t>) -> bool {
        let Some((index, parent)) = statement
            .parent
            .and_then(|index| Some((index, self.statements.get(index)?)))
        else {
            return false;
        };
        let branches = self.skipping_branches.entry(index).or_default();
        branches.insert(statement.branch);
        let tokens = parent.tokens.as_slice();
        let is_unconditional = parent
            .parent
            .and_then(|outer| self.contexts.get(outer))
            .is_some_and(|outer| !outer.conditional);
        let ends_in_else = matches!(
            tokens,
            [.., "else", BLOCK] | [.., "else", ":", BLOCK] | [.., "else", BLOCK, "end"]
        );
        is_unconditional
            && ends_in_else
            && branches.len() == tokens.iter().filter(|token| **token == BLOCK).count()
    }

    /// `if got != want { t.Errorf(..) }` claims that the condition is false.
    fn failure<'a>(&self, statement: &'a Statement<'t>, context: Context) -> Assertion<'a, 't>
    where
        Self: 'a,
    {
        let guard = context
            .guard
            .and_then(|guard| self.statements.get(guard))
            .map(|guard| guard.tokens.as_slice());
        let own = condition(&statement.tokens);
        let guard = own.or_else(|| branch_condition(guard?, statement.branch));
        let claim = match guard {
            Some((test, enters)) => Claim::of_condition(after_initialiser(test), !enters),
            None if self.is_in_handler(statement) => Claim {
                form: Form::Caught,
                ..Claim::unknown(Vec::new())
            },
            None => Claim::unknown(Vec::new()),
        };
        Assertion {
            claim,
            matcher: vec!["fail"],
            guard: guard.map(|(test, _)| after_initialiser(test)),
        }
    }

    fn is_in_handler(&self, statement: &Statement<'t>) -> bool {
        let parent = statement
            .parent
            .and_then(|parent| self.statements.get(parent));
        let opener = parent.and_then(|parent| {
            head(&parent.tokens)
                .split(|token| *token == BLOCK)
                .nth(statement.branch)
        });
        opener.is_some_and(|opener| {
            opener
                .iter()
                .take(2)
                .any(|token| listed("catch except rescue", token))
        })
    }

    fn follow_flow(&mut self, statement: &Statement<'t>, context: Context, has_checks: bool) {
        let tokens = statement.tokens.as_slice();
        let own = condition(tokens);
        let leaves = |token: &str| {
            matches!(token, "return" | "continue")
                || token == "next" && self.framework.is("ruby")
                || token == "exit" && self.framework.is("shell")
        };
        let after_condition = own.map_or(0, |(test, _)| test.len() + 1);
        let exits =
            leaves(at(tokens, 0)) || at(tokens, 0) == "if" && leaves(at(tokens, after_condition));
        let flow = self
            .flows
            .entry((statement.parent, statement.branch))
            .or_default();
        flow.has_failed |= has_checks || tokens.iter().take(4).any(|token| token.contains("kip"));
        if !exits
            || !context.in_function && !self.framework.is("shell")
            || tokens.contains(&"||") && own.is_none()
        {
            return;
        }
        let (block, test) = match (
            own,
            context.guard.and_then(|guard| self.statements.get(guard)),
        ) {
            (None, Some(guard)) => {
                flow.returned = true;
                (
                    (guard.parent, guard.branch),
                    branch_condition(&guard.tokens, statement.branch).or(Some((&[BLOCK], true))),
                )
            }
            _ => ((statement.parent, statement.branch), own),
        };
        let silent = !flow.has_failed || own.is_some();
        let certain = test.map_or(Some(true), |(test, enters)| {
            constant_truth(test).map(|truth| truth == enters)
        });
        // In a `switch` without blocks, the next case is reached all the same.
        let in_cases = statement
            .parent
            .and_then(|parent| self.statements.get(parent))
            .is_some_and(|parent| at(&parent.tokens, 0) == "switch" && !self.framework.is("go"));
        let flow = self.flows.entry(block).or_default();
        flow.returned |= certain == Some(true) && !in_cases;
        flow.may_have_returned = true;
        if let (Some((test, _)), None, true, Some(unit)) = (
            test,
            certain,
            silent,
            self.suite.units.get_mut(context.unit),
        ) {
            unit.exits.push(Exit {
                condition: spelled(test),
                offset: statement.offset,
                position: unit.checks.len(),
                reach: function_end(self.statements, statement),
            });
        }
    }
}
