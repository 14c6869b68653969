//! One assertion of a test, and how it compares with another.

use std::fmt;
use std::sync::LazyLock;

use super::assertions::{Assertion, PRELUDES};
use super::conditions::head;
use super::outline::Statement;
use super::slack::slack;
use super::strength::{Claim, Form, Strength};
use super::tokens::{
    Tokens, is_literal, is_string, is_word, joined, listed, name_words, spelled, unquoted,
};
use crate::scan::baseline::matcher::{DiffPosition, Item, WordSet};
use crate::syntax::tables::names;
use crate::syntax::words::{has_word, words};

#[derive(Clone)]
pub(super) struct Check {
    /// The same for the same assertion, whatever its message and layout.
    pub(super) key: String,
    pub(super) shown: String,
    /// The first name in it, which may be a helper of the project's.
    pub(super) caller: String,
    pub(super) strength: Strength,
    pub(super) form: Form,
    /// The operands that are not literals.
    pub(super) subjects: Vec<String>,
    pub(super) literals: Vec<String>,
    /// Its bounds and tolerances, each signed so that more lets more through.
    pub(super) slack: Vec<f64>,
    is_negated: bool,
    /// The condition of an `if` without an `else` that it stands under.
    pub(super) condition: Option<String>,
    pub(super) offset: usize,
}

impl Check {
    pub(super) fn new(assertion: &Assertion<'_, '_>, statement: &Statement<'_>) -> Self {
        let Claim {
            strength,
            operands,
            form,
        } = &assertion.claim;
        let texts: Vec<String> = operands.iter().map(|operand| joined(operand)).collect();
        let is_subject = |operand: &Tokens<'_, '_>| {
            operand
                .iter()
                .any(|token| (is_word(token) || is_string(token)) && !is_literal(token))
        };
        let written = head(assertion.guard.unwrap_or(&statement.tokens));
        let slack = slack(written, &assertion.matcher, assertion.guard.is_some());
        let matcher = assertion.matcher.join(" ");
        let subjects = operands
            .iter()
            .zip(&texts)
            .filter(|(operand, _)| is_subject(operand));
        let is_negated = is_negated(written) != assertion.guard.is_some();
        Self {
            key: format!(
                "{matcher} | {strength:?} {form:?} {is_negated} {slack:?} {}",
                texts.join("\0")
            ),
            shown: spelled(written),
            caller: assertion
                .matcher
                .first()
                .copied()
                .unwrap_or_default()
                .to_owned(),
            strength: *strength,
            form: *form,
            subjects: subjects.map(|(_, text)| text.clone()).collect(),
            literals: operands
                .iter()
                .flat_map(|operand| literals(operand))
                .collect(),
            slack,
            is_negated,
            condition: None,
            offset: statement.offset,
        }
    }

    pub(super) fn can_fail(&self) -> bool {
        self.strength != Strength::CannotFail
    }

    /// Whether both look at the same thing, or one at a part of what the other looks at.
    pub(super) fn has_subject_of(&self, other: &Self) -> bool {
        let overlaps = |own: &String| {
            other
                .subjects
                .iter()
                .any(|subject| holds(own, subject) || holds(subject, own))
        };
        self.form == Form::Throws && other.form == Form::Throws
            || self.subjects.iter().any(overlaps)
    }

    /// Yes: `total` after `total`, `cart` after `cart.total`, `len(rows)` after `rows`. No: `cart.is_open` after `cart`.
    pub(super) fn looks_at_all_of(&self, old: &Self) -> bool {
        let measures = |own: &str| {
            words(own).any(|word| listed("len length size count type typeof str bool n", word))
        };
        let covers = |own: &String| {
            old.subjects
                .iter()
                .any(|was| holds(was, own) || holds(own, was) && measures(own))
        };
        self.form == Form::Throws || self.subjects.iter().any(covers)
    }

    /// Whether a condition names the variable that it looks at.
    pub(super) fn is_about(&self, condition: &str) -> bool {
        let is_root = |word: &&str| !matches!(*word, "self" | "this" | "len" | "await");
        let mut roots = self
            .subjects
            .iter()
            .filter_map(|subject| words(subject).find(is_root));
        roots.any(|root| has_word(condition, root))
    }

    /// Yes: `x == 5` became `x is not None`. No: `x is None` became `x is not None`, which is turned round.
    pub(super) fn is_vaguer_than(&self, old: &Self) -> bool {
        let says_the_same = matches!(
            (old.form, self.form),
            (Form::Boolean, Form::Truth | Form::Falsehood) | (Form::Emptiness, Form::Falsehood)
        );
        // A predicate of its own, as in `assert same(a, b)`, may be as exact as anything.
        let is_new_call = |subject: &String| {
            subject.ends_with(')') && !old.subjects.iter().any(|known| holds(known, subject))
        };
        let is_predicate = matches!(self.form, Form::Truth | Form::Falsehood)
            && self.subjects.iter().any(is_new_call);
        let drops_a_detail = (old.form, self.form) == (Form::Throws, Form::Throws)
            && old.subjects.starts_with(&self.subjects)
            && self.literals.is_empty()
            && !old.literals.is_empty();
        let is_weaker = match old.strength {
            Strength::Unknown => {
                self.strength <= Strength::Vague
                    && (self.subjects.first() == old.subjects.first() || !self.can_fail())
            }
            known => self.strength < known,
        };
        drops_a_detail || is_weaker && !says_the_same && !is_predicate && !self.is_opposite_of(old)
    }

    /// Yes: `x > 0.9` became `x > 0.3`, or `abs=0.01` became `abs=5`.
    pub(super) fn is_looser_than(&self, old: &Self) -> bool {
        let pairs = || self.slack.iter().zip(&old.slack);
        self.slack.len() == old.slack.len()
            && self.is_negated == old.is_negated
            && pairs().all(|(now, was)| now >= was)
            && pairs().any(|(now, was)| now > was)
    }

    /// The same demand of the same thing, with other values.
    pub(super) fn expects_other_values_than(&self, old: &Self) -> bool {
        let matcher = |check: &Self| check.key.split('|').next().map(str::to_owned);
        matcher(self) == matcher(old)
            && self.subjects == old.subjects
            && self.strength == old.strength
            && self.literals != old.literals
    }

    pub(super) fn is_opposite_of(&self, old: &Self) -> bool {
        self.is_negated != old.is_negated
            && self.subjects == old.subjects
            && self.literals == old.literals
    }
}

impl fmt::Display for &Check {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "`{}`", self.shown)
    }
}

/// Assertions are paired by their keys and subjects only.
impl Item for &Check {
    fn position(&self) -> Option<&DiffPosition> {
        None
    }

    fn words(&self) -> &WordSet {
        static NONE: LazyLock<WordSet> = LazyLock::new(WordSet::default);
        &NONE
    }
}

pub(super) fn literals(tokens: Tokens<'_, '_>) -> Vec<String> {
    let literals = tokens.iter().filter(|token| is_literal(token));
    literals.map(|token| unquoted(token).to_owned()).collect()
}

fn is_negated(tokens: Tokens<'_, '_>) -> bool {
    let negates = |(index, token): &(usize, &&str)| match **token {
        "!=" | "!==" => true,
        // After a word it is a macro's.
        "!" => *index == 0 || !is_word(tokens[index - 1]),
        // `isNotNull().isEqualTo(5)` claims what its last link does.
        word if names(PRELUDES, word) && tokens.get(index + 3) == Some(&".") => false,
        word => {
            is_word(word)
                && name_words(word)
                    .iter()
                    .any(|part| listed("not ne refute wont", part))
        }
    };
    tokens.iter().enumerate().filter(negates).count() % 2 == 1
}

/// Whether the tokens of `part` occur in `text`.
fn holds(text: &str, part: &str) -> bool {
    text.match_indices(part).take(8).any(|(at, _)| {
        let (before, after) = (
            text.get(..at).unwrap_or_default(),
            text.get(at + part.len()..).unwrap_or_default(),
        );
        (before.is_empty() || before.ends_with(' ')) && (after.is_empty() || after.starts_with(' '))
    })
}
