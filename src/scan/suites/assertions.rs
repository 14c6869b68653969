//! Finds the assertions among a statement's tokens.

use super::frameworks::Framework;
use super::outline::BLOCK;
use super::strength::Claim;
use super::tokens::{
    Tokens, at, before, from, is_joiner, is_string, is_word, listed, name_words, split, until_close,
};
use crate::syntax::tables::names;

/// AVA's and tap's methods on `t`.
const ON_T: &str = "is not true false truthy falsy deepEqual notDeepEqual like equal same ok notOk match regex throws throwsAsync snapshot";
/// What starts an assertion anywhere in a Go statement.
const GO_FUNCTIONS: &str = "Require Expect Eventually Consistently So Assert*";
/// Words that hand on to a matcher without parentheses, as in `to eq 5`.
const HANDS_ON: &str = "to not_to to_not should should_not shouldNot be";
/// Links of a chain that only word its failure.
pub(super) const WORDING: &str =
    "assertWithMessage as describedAs withFailMessage overridingErrorMessage";
/// Links that say less than whatever follows them, as in `isNotNull().isEqualTo(5)`.
pub(super) const PRELUDES: &str =
    "isNotNull isNotEmpty isNotBlank isPresent NotBeNull NotBeEmpty And";
const NOT_ASSERTIONS: &str = "assertions hasAssertions extend New any anything objectContaining arrayContaining stringContaining \
    stringMatching addSnapshotSerializer Fail fail Pass Ignore Inconclusive Skip SkipWhen SkipUnless Multiple";

pub(super) struct Assertion<'a, 't> {
    pub(super) claim: Claim<'a, 't>,
    /// The names in its chain, such as `expect toBe`.
    pub(super) matcher: Vec<&'t str>,
    /// The condition of the `if` that leads to it, where it is a plain failure.
    pub(super) guard: Option<Tokens<'a, 't>>,
}

/// A chain of names, and the arguments of all its calls.
#[derive(Default)]
struct Chain<'a, 't> {
    names: Vec<&'t str>,
    operands: Vec<Tokens<'a, 't>>,
    /// How many calls gave operands or followed one that did.
    calls: usize,
    end: usize,
}

pub(super) fn assertions<'a, 't>(
    tokens: Tokens<'a, 't>,
    framework: &Framework,
    defined: Option<&str>,
) -> Vec<Assertion<'a, 't>> {
    let mut found = Vec::new();
    if matches!(
        at(tokens, 0),
        "import" | "from" | "use" | "using" | "require" | "#include" | "#define"
    ) && !framework.is("go")
    {
        return found;
    }
    let mut index = 0;
    while index < tokens.len() {
        let assertion = (defined != Some(at(tokens, index))
            && starts_assertion(tokens, index, framework))
        .then(|| read(tokens, index, framework));
        let (assertion, end) = assertion.unzip();
        found.extend(assertion.flatten());
        index = end.unwrap_or(0).max(index + 1);
    }
    found
}

pub(super) fn is_asserter(word: &str, framework: &Framework) -> bool {
    let starts = |start: &str| {
        word.get(..start.len())
            .is_some_and(|found| found.eq_ignore_ascii_case(start))
    };
    starts("assert") && (!starts("assertion") || word == "Assertions")
        || names(framework.asserters, word)
}

fn starts_assertion(tokens: Tokens<'_, '_>, index: usize, framework: &Framework) -> bool {
    let (previous, word, next) = (
        before(tokens, index),
        at(tokens, index),
        at(tokens, index + 1),
    );
    if word == "t" {
        return next == "." && framework.is("javascript") && names(ON_T, at(tokens, index + 2));
    }
    let is_called = matches!(next, "(" | "!" | "<" | "{" | BLOCK) || is_joiner(next);
    let is_command = || {
        (index == 0 || is_joiner(previous) || word.starts_with("should"))
            && !matches!(next, "=" | ":=" | "," | ":")
    };
    let may_start = is_called
        || index == 0
        || word.starts_with("should")
        || is_joiner(previous) && framework.is("ruby");
    if !may_start || !is_asserter(word, framework) {
        return false;
    }
    match word {
        "[" | "[[" => index == 0,
        // As a statement it is a suite's method; where its value is used, `a.Equal(b)` is a plain comparison.
        _ if framework.is("go")
            && word.starts_with(char::is_uppercase)
            && !names(GO_FUNCTIONS, word) =>
        {
            index == 2 && previous == "."
        }
        // `func check(assert *assert.Assertions)` only names a parameter and its type.
        _ if framework.is("go") && at(tokens, 0) == "func" => false,
        "should" if index == 0 => framework.is("ruby") && !is_string(next),
        // An `XCTestExpectation` often has this name.
        "expect" if framework.is("swift") => is_called && !is_joiner(next),
        "expect" if framework.is("ruby") || framework.is("javascript") => {
            !is_joiner(previous) || is_called && at(tokens, 0) == "chai"
        }
        _ => is_called || is_command(),
    }
}

/// The assertion that starts here, if it is one, and where it ends.
fn read<'a, 't>(
    tokens: Tokens<'a, 't>,
    start: usize,
    framework: &Framework,
) -> (Option<Assertion<'a, 't>>, usize) {
    let word = at(tokens, start);
    let is_keyword = word == "assert" && (framework.is("python") || framework.is("java"));
    if is_keyword || word.starts_with('[') {
        return (
            of_keyword(word, from(tokens, start + 1), framework),
            tokens.len(),
        );
    }
    let mut chain = chain(tokens, start);
    if chain
        .names
        .iter()
        .take(2)
        .any(|name| names(NOT_ASSERTIONS, name))
        && chain.calls <= 1
    {
        return (None, chain.end);
    }
    let subject = subject_before(tokens, start);
    let chained = subject.is_some() || chain.calls > 1;
    if framework.is("go")
        && chain
            .operands
            .first()
            .is_some_and(|first| matches!(first, ["t" | "b" | "tb"] | [_, ".", "T", "(", ")"]))
    {
        chain.operands.remove(0);
    }
    chain.operands.splice(0..0, subject);
    let mut words: Vec<String> = chain
        .names
        .iter()
        .flat_map(|name| name_words(name))
        .collect();
    if !chained {
        drop_leading_message(&words, &mut chain.operands, framework);
        take_matcher_argument(&mut words, &mut chain.operands);
    }
    take_named_by_string(&mut words, &mut chain.operands);
    let is_never_called = framework.is("javascript")
        && before(tokens, chain.end) != ")"
        && matches!(chain.names[..], ["expect", .., last] if last.strip_prefix("to").is_some_and(|rest| rest.starts_with(char::is_uppercase)));
    let is_unfinished = is_never_called
        || word == "expect" && chain.names.len() == 1 && !framework.is("swift")
        || word == "assertThat"
            && chain.names.len() == 1
            && chain.operands.len() == 1
            && words.len() == 2;
    let claim = Claim::of_matcher(&words, chain.operands, chained);
    (
        (!is_unfinished).then_some(Assertion {
            claim,
            matcher: chain.names,
            guard: None,
        }),
        chain.end,
    )
}

/// Python's and Java's `assert`, and the shell's `[`.
fn of_keyword<'a, 't>(
    word: &'t str,
    rest: Tokens<'a, 't>,
    framework: &Framework,
) -> Option<Assertion<'a, 't>> {
    let is_shell = framework.is("shell");
    let condition = split(rest, if framework.is("java") { &[":"] } else { &[","] })
        .first()
        .copied()?;
    let condition = if is_shell {
        condition.split_last()?.1
    } else {
        condition
    };
    // A tuple is always true.
    let is_tuple = matches!(condition, ["(", inner @ .., ")"] if until_close(inner).len() == inner.len() && split(inner, &[","]).len() > 1);
    let claim = Claim::of_condition(
        if is_tuple && !condition.contains(&"for") {
            &["True"]
        } else {
            condition
        },
        true,
    );
    Some(Assertion {
        claim,
        matcher: vec![word],
        guard: None,
    })
}

/// The value that `value.should.equal(..)`, `value shouldBe ..` or `mock.assert_called()` is about.
fn subject_before<'a, 't>(tokens: Tokens<'a, 't>, start: usize) -> Option<Tokens<'a, 't>> {
    let word = at(tokens, start);
    let postfix = [
        "should",
        "Should",
        "must_",
        "wont_",
        "assert_called",
        "assert_not_called",
        "assert_any_call",
        "assert_has_calls",
        "assert_awaited",
    ];
    let end = start - usize::from(is_joiner(before(tokens, start)));
    tokens.get(..end).filter(|subject| {
        !subject.is_empty()
            && subject.len() < 200
            && postfix.iter().any(|start| word.starts_with(start))
    })
}

fn chain<'a, 't>(tokens: Tokens<'a, 't>, start: usize) -> Chain<'a, 't> {
    let mut chain = Chain {
        end: start,
        ..Chain::default()
    };
    loop {
        let name = at(tokens, chain.end);
        chain.names.push(name);
        chain.end += 1 + usize::from(
            at(tokens, chain.end + 1) == "!"
                && matches!(at(tokens, chain.end + 2), "(" | "[" | "{"),
        );
        let known = chain.operands.len();
        let mut is_call = chain.take_arguments(tokens);
        if (names(WORDING, name) || names(PRELUDES, name)) && is_joiner(at(tokens, chain.end)) {
            chain.names.pop();
            chain.operands.truncate(known);
            is_call = false;
        }
        let next = at(tokens, chain.end);
        let link = at(tokens, chain.end + 1);
        if is_joiner(next) && is_word(link) && !matches!(link, "then" | "catch" | "finally") {
            chain.end += 1;
            chain.calls += usize::from(is_call);
        } else if is_call || !(names(HANDS_ON, name) && is_word(next) && name != "be") {
            chain.calls += 1;
            if !is_call {
                chain.take_bare_arguments(tokens);
            }
            return chain;
        }
    }
}

impl<'a, 't> Chain<'a, 't> {
    fn take_arguments(&mut self, tokens: Tokens<'a, 't>) -> bool {
        let rest = from(tokens, self.end);
        let generic = (1..24).find(|close| {
            at(rest, 0) == "<"
                && matches!(at(rest, *close), ">" | ">>")
                && matches!(at(rest, close + 1), "(" | BLOCK)
        });
        if let Some(close) = generic {
            self.operands.extend(rest.get(1..close));
            self.end += close + 1;
        }
        match at(tokens, self.end) {
            "(" | "{" => {
                let inside = until_close(from(tokens, self.end + 1));
                self.operands.extend(split(inside, &[","]));
                self.end += inside.len() + 2;
            }
            BLOCK => {
                self.operands.extend(tokens.get(self.end..=self.end));
                self.end += 1;
            }
            "do" if from(tokens, self.end + 1).starts_with(&[BLOCK, "end"]) => {
                self.operands.extend(tokens.get(self.end + 1..self.end + 2));
                self.end += 3;
            }
            _ => return false,
        }
        true
    }

    /// Ruby, Kotlin's infix calls and the shell need no parentheses.
    fn take_bare_arguments(&mut self, tokens: Tokens<'a, 't>) {
        let mut rest = until_close(from(tokens, self.end));
        self.end += rest.len();
        rest = rest.strip_suffix(&["do", BLOCK, "end"]).unwrap_or(rest);
        if let [
            operator @ (">" | ">=" | "<" | "<=" | "==" | "=~"),
            value @ ..,
        ] = rest
        {
            self.names
                .push(if *operator == "==" { "eq" } else { "between" });
            rest = value;
        }
        let is_command_line = rest.len() > 1
            && rest.iter().all(|token| {
                is_string(token) || token.starts_with(|first: char| first.is_ascii_digit())
            });
        self.operands.extend(if is_command_line {
            rest.chunks(1).collect()
        } else {
            split(rest, &[","])
        });
    }
}

/// JUnit 4 puts the message first.
fn drop_leading_message(
    words: &[String],
    operands: &mut Vec<Tokens<'_, '_>>,
    framework: &Framework,
) {
    let needs = if words.iter().any(|word| listed("true false null", word)) {
        1
    } else {
        2
    };
    let is_text =
        |operand: Option<&Tokens<'_, '_>>| operand.is_some_and(|operand| is_string(at(operand, 0)));
    if framework.is("java")
        && operands.len() > needs
        && is_text(operands.first())
        && !is_text(operands.last())
    {
        operands.remove(0);
    }
}

/// In `assertThat(x, is(5))` and `Assert.That(x, Is.Not.Null)` the second argument names the matcher.
fn take_matcher_argument(words: &mut Vec<String>, operands: &mut Vec<Tokens<'_, '_>>) {
    let Some(matcher) = operands.get(1).copied().filter(|matcher| {
        words.last().is_some_and(|last| last == "that") && is_word(at(matcher, 0))
    }) else {
        return;
    };
    let is_name = |index: usize| {
        matches!(at(matcher, index + 1), "(" | "." | "::") && index < 5
            || at(matcher, index + 1).is_empty()
    };
    let length = (0..matcher.len())
        .step_by(2)
        .take_while(|index| is_word(at(matcher, *index)) && is_name(*index))
        .count();
    words.extend(
        matcher
            .iter()
            .step_by(2)
            .take(length)
            .flat_map(|name| name_words(name))
            .filter(|word| word != "value"),
    );
    operands.truncate(1);
    operands.extend(
        Some(until_close(from(matcher, length * 2))).filter(|expected| !expected.is_empty()),
    );
}

/// Cypress writes `should("have.text", "a")`, and Gomega and Nimble `To(Equal(5))`.
fn take_named_by_string(words: &mut Vec<String>, operands: &mut Vec<Tokens<'_, '_>>) {
    match (words.last().map(String::as_str), operands.get(1).copied()) {
        (Some("should"), Some([name])) if is_string(name) => {
            words.extend(name_words(name));
            operands.remove(1);
        }
        (Some("to" | "should" | "not"), Some([name, "(", expected @ .., ")"]))
            if is_word(name) && !words.iter().any(|word| word == "equal") =>
        {
            words.extend(name_words(name));
            operands.truncate(1);
            operands.extend(Some(expected).filter(|expected| !expected.is_empty()));
        }
        _ => {}
    }
}
