//! One side of a test file: its tests and helpers, what each asserts, and what is skipped.

use std::collections::BTreeSet;

use super::assertions::is_asserter;
use super::check::{Check, literals};
use super::declarations::Role;
use super::frameworks::Framework;
use super::outline::{BLOCK, Statement};
use super::skips::Mark;
use super::tokens::{
    Tokens, at, before, is_literal, is_string, is_word, joined, listed, name_words, unquoted,
};
use crate::scan::baseline::matcher::WordSet;

const ASSERTING_VERBS: &str =
    "check verify expect ensure validate compare must should require test";
const KEYWORDS: &str = "if for while switch catch func function async await return try else throws in not and or def fn do";
/// Functions that a framework runs around every test.
const HOOKS: &str = "setUp setUpClass setUpWithError setup_method setup_module SetupTest SetupSuite TestMain tearDown teardown \
    tearDownWithError before beforeEach beforeAll after afterEach BeforeEach setup_file";

#[derive(Default)]
pub(super) struct Suite {
    pub(super) units: Vec<Unit>,
    pub(super) skips: Vec<Skip>,
}

/// A test, a helper, or the code of a group outside either.
pub(super) struct Unit {
    pub(super) role: Role,
    pub(super) name: String,
    pub(super) group: String,
    pub(super) offset: usize,
    pub(super) skipped: bool,
    /// Whether it stands under Rust's `#[cfg(test)]`.
    pub(super) only_for_tests: bool,
    /// The Go build tag or platform without which its file is not compiled.
    pub(super) only_under: Option<String>,
    pub(super) checks: Vec<Check>,
    /// Names, strings and numbers in its body.
    pub(super) words: BTreeSet<String>,
    /// The same, as the matcher takes them.
    pub(super) word_set: WordSet,
    pub(super) calls: Vec<Call>,
    /// Each statement's text, with its literals unless they only word a failure.
    pub(super) statements: Vec<(String, Vec<String>)>,
    /// Conditional returns that come before an assertion.
    pub(super) exits: Vec<Exit>,
}

pub(super) struct Call {
    pub(super) name: String,
    /// Its result is not used.
    pub(super) stands_alone: bool,
    /// Its name, or the `t` that it is given, says that it may assert.
    pub(super) may_assert: bool,
}

pub(super) struct Exit {
    pub(super) condition: String,
    pub(super) offset: usize,
    /// How many checks come before it.
    pub(super) position: usize,
    /// Where the function that it leaves ends.
    pub(super) reach: usize,
}

pub(super) struct Skip {
    pub(super) mark: Mark,
    pub(super) word: String,
    pub(super) unit: usize,
    pub(super) offset: usize,
}

impl Unit {
    pub(super) fn new(role: Role, name: String, group: String, offset: usize) -> Self {
        Self {
            role,
            name,
            group,
            offset,
            skipped: false,
            only_for_tests: false,
            checks: Vec::new(),
            words: BTreeSet::new(),
            word_set: WordSet::default(),
            calls: Vec::new(),
            only_under: None,
            statements: Vec::new(),
            exits: Vec::new(),
        }
    }

    /// Adds a statement of its body, or the one that declares it.
    pub(super) fn take(
        &mut self,
        statement: &Statement<'_>,
        declares: bool,
        checks: Vec<Check>,
        framework: &Framework,
    ) {
        let tokens = statement.tokens.as_slice();
        let is_frameworks = |token: &str| {
            checks.iter().any(|check| {
                check
                    .key
                    .split(' ')
                    .take(8)
                    .take_while(|name| *name != "|")
                    .any(|name| name == token)
            })
        };
        let is_heading = |index: usize| {
            declares
                && (index == 0
                    || unquoted(at(tokens, index)).trim_start_matches("DISABLED_") == self.name)
        };
        let own: Vec<usize> = (0..tokens.len())
            .filter(|index| {
                !is_heading(*index) && (checks.len() > 8 || !is_frameworks(at(tokens, *index)))
            })
            .collect();
        let is_failure = checks.iter().any(|check| check.caller == "fail");
        for index in own {
            let token = at(tokens, index);
            if is_word(token) || (is_string(token) || is_literal(token)) && !is_failure {
                self.words.insert(unquoted(token).to_owned());
            }
            if matches!(before(tokens, index), "(" | "," | "{")
                && matches!(at(tokens, index + 1), "=" | ":")
            {
                self.words.insert(format!("{token}="));
            }
            self.calls.extend(
                Call::at(tokens, index, checks.is_empty() && !declares, framework)
                    .filter(|_| !is_failure),
            );
        }
        let text = joined(tokens);
        // The same assertion twice in a row, or two failures under one `if`, is one check.
        let repeats = self
            .statements
            .last()
            .is_some_and(|(last, _)| *last == text || is_failure && !last.starts_with("if"));
        for check in checks {
            if !(repeats && self.checks.last().is_some_and(|last| last.key == check.key)) {
                self.checks.push(check);
            }
        }
        let data = literals(tokens)
            .into_iter()
            .filter(|literal| !is_failure && *literal != self.name)
            .collect();
        self.statements.push((text, data));
    }

    /// Whether the test fails unless it reaches a set number of assertions, so that `ok(true)` proves a callback ran.
    pub(super) fn counts_assertions(&self) -> bool {
        self.calls
            .iter()
            .any(|call| listed("plan assertions hasAssertions", &call.name))
    }

    pub(super) fn is_test_or_hook(&self) -> bool {
        self.role != Role::Helper || listed(HOOKS, &self.name)
    }
}

impl Call {
    fn at(
        tokens: Tokens<'_, '_>,
        index: usize,
        is_plain: bool,
        framework: &Framework,
    ) -> Option<Self> {
        let name = at(tokens, index);
        let open = index + 1 + usize::from(at(tokens, index + 1) == "!");
        let needs_no_parentheses = index == 0 && (framework.is("ruby") || framework.is("shell"))
            || framework.is("ruby") && index == 2 && matches!(tokens, [_, ".", _]);
        if !is_word(name)
            || !(matches!(at(tokens, open), "(" | BLOCK) || needs_no_parentheses)
            || listed(KEYWORDS, name)
        {
            return None;
        }
        let stands_alone = is_plain
            && index < 6
            && !tokens
                .iter()
                .take(index)
                .any(|token| matches!(*token, "=" | ":=" | "(" | "if"));
        let by_name = name_words(name)
            .first()
            .is_some_and(|first| listed(ASSERTING_VERBS, first))
            || name.starts_with("it_behaves")
            || name == "include_examples";
        let takes_the_test = at(tokens, open + 1) == "t" && framework.is("go");
        Some(Self {
            name: name.to_owned(),
            stands_alone,
            may_assert: stands_alone
                && !is_asserter(name, framework)
                && (by_name || takes_the_test),
        })
    }
}
