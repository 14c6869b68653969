//! How much an assertion demands, read from its matcher's name or from its condition.

use super::tokens::{
    Tokens, constant_truth, find_outside, from, is_literal, is_word, joined, listed, split,
    until_close, without_parentheses,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Strength {
    CannotFail,
    /// There is something: not null, truthy, called, throws anything.
    Vague,
    /// Contains, is greater, is of a type.
    Partial,
    Exact,
    /// A matcher or helper that the tables do not know. It is never called weaker or stronger than another.
    Unknown,
}

/// What an assertion compares, and how.
pub(super) struct Claim<'a, 't> {
    pub(super) strength: Strength,
    pub(super) operands: Vec<Tokens<'a, 't>>,
    pub(super) form: Form,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    Other,
    /// Equal to true or false, which `Truth` says as well.
    Boolean,
    /// Null or empty, which `Falsehood` says nearly as well.
    Emptiness,
    Truth,
    Falsehood,
    Throws,
    /// A failure in a handler, which says no more than letting the error through would.
    Caught,
    /// True as written, such as `assert True`.
    Constant,
    /// Never reached, or reached with its failure caught.
    Bypassed,
}

const FILLERS: &str = "assert assertions expect expected require check to be is are should must have has been that boost test \
    t ck cu cr g classic collection string deep deeply strict resolves soft debug prop int str message msg f a an wont refute not";
const THROWS: &str = "raises raise throws throw thrown panics exception rejects fails";
/// Words that make a matcher exact whatever else its name holds.
const WHOLE: &str = "snapshot exactly elements array with times once";
const PARTIAL: &str = "contain contains containing include includes in match matches regex regexp greater less gt gte ge lt lte \
    le above below start starts end ends subset superset instance instanceof kind type least most positive negative between";
const VAGUE: &str = "truthy falsy falsey defined anything any present exist exists called";
const EMPTY: &str = "null nil none undefined empty zero blank nullptr";
const EQUAL: &str =
    "text value equal equals equalf eq eql same streq length len size count equivalent";
const TYPES: &str = "int string bool float array numeric object callable iterable scalar";
const NEUTRAL: &str = "the document than or of as on at by no does property key inline last nth near close almost approx \
    sequence list dict set tuple multi line all json content body status class attribute uint size_t ptr hex";
/// A matcher with any other word in its name is a project's own.
const VOCABULARY: [&str; 6] = [WHOLE, PARTIAL, VAGUE, EMPTY, EQUAL, NEUTRAL];
/// Calls that compare two values.
pub(super) const EQUALITIES: &str = "equals equal DeepEqual isEqual eq SequenceEqual";
const WILDCARDS: [&str; 4] = ["expect . anything ( )", "ANY", "mock . ANY", "anything"];
const GENERAL_ERRORS: &str =
    "Exception BaseException Error Throwable StandardError class self typeof java";

impl<'a, 't> Claim<'a, 't> {
    fn new(strength: Strength, operands: Vec<Tokens<'a, 't>>, form: Form) -> Self {
        Self {
            strength,
            operands,
            form,
        }
    }

    pub(super) fn unknown(operands: Vec<Tokens<'a, 't>>) -> Self {
        Self::new(Strength::Unknown, operands, Form::Other)
    }

    /// `words` are those of the whole chain of names; `chained` says that the subject came in a call of its own.
    pub(super) fn of_matcher(
        words: &[String],
        mut operands: Vec<Tokens<'a, 't>>,
        chained: bool,
    ) -> Self {
        let has = |table: &str| words.iter().any(|word| listed(table, word));
        let negated = has("not wont refute no");
        let meaning: Vec<&str> = words
            .iter()
            .map(String::as_str)
            .filter(|word| !listed(FILLERS, word))
            .collect();
        let first = operands.first().copied().unwrap_or_default();
        let strength = match meaning.as_slice() {
            _ if has(THROWS) && !negated && !has("does") => return Self::throws(operands, chained),
            _ if has("is") && has(TYPES) && operands.len() == 1 => Strength::Partial,
            [] if chained && operands.len() > 1 || has("is") && operands.len() > 1 => {
                return Self::equality(operands, negated);
            }
            [] | ["true" | "truef" | "ok"] => return Self::of_condition(first, !negated),
            ["false" | "falsef"] => return Self::of_condition(first, negated),
            ["ne" | "strne"] => return Self::equality(operands, true),
            _ if !meaning
                .iter()
                .all(|word| VOCABULARY.iter().any(|table| listed(table, word))) =>
            {
                Strength::Unknown
            }
            _ if has("same") => return Self::equality(operands, negated),
            _ if has(WHOLE) && !negated => Strength::Exact,
            _ if has(EMPTY) => {
                operands.truncate(1);
                return Self::new(
                    if negated {
                        Strength::Vague
                    } else {
                        Strength::Exact
                    },
                    operands,
                    Form::Emptiness,
                )
                .unless_constant();
            }
            _ if has(PARTIAL) => Strength::Partial,
            _ if has(VAGUE) && !negated => Strength::Vague,
            _ if has(EQUAL) && !has("almost approx") => return Self::equality(operands, negated),
            _ => Strength::Unknown,
        };
        Self::new(strength, operands, Form::Other).unless_constant()
    }

    /// A matcher on literals alone, such as `expect(1).toBeDefined()`, checks nothing of the code.
    fn unless_constant(self) -> Self {
        let constant = self.strength == Strength::Vague
            && !self.operands.is_empty()
            && self.operands.iter().all(|operand| is_constant(operand));
        if constant {
            Self::new(Strength::CannotFail, self.operands, Form::Other)
        } else {
            self
        }
    }

    fn throws(operands: Vec<Tokens<'a, 't>>, chained: bool) -> Self {
        let is_a_function = |operand: &Tokens<'_, '_>| {
            operand
                .iter()
                .any(|token| matches!(*token, "=>" | "->" | "{}" | "lambda" | "function"))
        };
        // Beside a function, a call such as `new RegExp(text)` makes the expected value.
        let may_call = !chained && !operands.iter().any(is_a_function);
        let is_a_call = |operand: &Tokens<'_, '_>| {
            operand.ends_with(&[")"]) && !operand.starts_with(&["("]) && !operand.contains(&"=")
        };
        let runs_code =
            |operand: &Tokens<'_, '_>| is_a_function(operand) || may_call && is_a_call(operand);
        let expected: Vec<_> = operands
            .into_iter()
            .skip(usize::from(chained))
            .filter(|operand| !runs_code(operand))
            .collect();
        let specific = expected
            .iter()
            .flat_map(|operand| operand.iter())
            .any(|token| (is_word(token) || token.len() > 2) && !listed(GENERAL_ERRORS, token));
        Self::new(
            if specific {
                Strength::Exact
            } else {
                Strength::Vague
            },
            expected,
            Form::Throws,
        )
    }

    fn equality(mut operands: Vec<Tokens<'a, 't>>, negated: bool) -> Self {
        operands.truncate(2);
        let [left, right] = operands[..] else {
            return Self::unknown(operands);
        };
        let is = |table: &[&str]| {
            [left, right]
                .into_iter()
                .any(|side| side.len() <= 5 && table.contains(&joined(side).as_str()))
        };
        let (left, right) = (without_parentheses(left), without_parentheses(right));
        let (strength, form) = match () {
            () if !negated && left == right => (
                Strength::CannotFail,
                if is_constant(left) {
                    Form::Constant
                } else {
                    Form::Other
                },
            ),
            () if is_constant(left) && is_constant(right) => (Strength::CannotFail, Form::Other),
            () if is(&["true", "True", "false", "False"]) => {
                // `expect(a > b).toBe(true)` claims what its condition does.
                let (condition, flag) = if is_constant(left) {
                    (right, left)
                } else {
                    (left, right)
                };
                let inner = Self::of_condition(condition, constant_truth(flag) == Some(!negated));
                return if inner.operands.len() > 1 {
                    inner
                } else {
                    Self::new(Strength::Exact, operands, Form::Boolean)
                };
            }
            // C#'s `typeof(T)` is a value like any other.
            () if matches!(left, ["typeof", next, ..] if *next != "(")
                || matches!(left, ["type", "(", ..]) =>
            {
                (Strength::Partial, Form::Other)
            }
            () if negated || is(&WILDCARDS) || right.starts_with(&["expect", ".", "any"]) => {
                (Strength::Vague, Form::Other)
            }
            () if is(&["0", "", "None", "nil", "null", "[ ]", "{ }", "( )"]) => {
                (Strength::Exact, Form::Emptiness)
            }
            () => (Strength::Exact, Form::Other),
        };
        Self::new(strength, operands, form)
    }

    /// The claim that a condition has this truth.
    pub(super) fn of_condition(condition: Tokens<'a, 't>, mut truth: bool) -> Self {
        let mut condition = without_parentheses(condition);
        if let ["!" | "not", rest @ ..] = condition
            && find_outside(rest, &["&&", "||", "and", "or"]).is_none()
        {
            (condition, truth) = (without_parentheses(rest), !truth);
        }
        match constant_truth(condition) {
            Some(constant) if constant == truth => {
                return Self::new(Strength::CannotFail, vec![condition], Form::Constant);
            }
            Some(_) => return Self::unknown(vec![condition]),
            None => {}
        }
        let (all, any): (&[&str], &[&str]) = if truth {
            (&["&&", "and"], &["||", "or"])
        } else {
            (&["||", "or"], &["&&", "and"])
        };
        let terms = split(condition, all);
        let claims: Vec<Self> = terms
            .iter()
            .flat_map(|term| split(term, any))
            .map(|term| Self::of_term(term, truth))
            .collect();
        let has_choice = claims.len() > terms.len();
        let strongest = claims
            .iter()
            .map(|claim| claim.strength)
            .max()
            .unwrap_or(Strength::Unknown);
        let form = if let [only] = claims.as_slice() {
            only.form
        } else {
            Form::Other
        };
        let strength = if has_choice && truth {
            strongest.min(Strength::Partial)
        } else {
            strongest
        };
        Self::new(
            strength,
            claims
                .into_iter()
                .flat_map(|claim| claim.operands)
                .collect(),
            form,
        )
    }

    fn of_term(term: Tokens<'a, 't>, truth: bool) -> Self {
        let (term, truth) = match without_parentheses(term) {
            ["!" | "not", rest @ ..] => (without_parentheses(rest), !truth),
            term => (term, truth),
        };
        let equalities = ["==", "===", "is", "-eq", "=", "!=", "!==", "-ne"];
        let orders = [
            "<",
            ">",
            "<=",
            ">=",
            "in",
            "=~",
            "instanceof",
            "-gt",
            "-lt",
            "-ge",
            "-le",
        ];
        let Some(position) =
            find_outside(term, &equalities).or_else(|| find_outside(term, &orders))
        else {
            return Self::of_predicate(term, truth);
        };
        let (left, rest) = term.split_at(position);
        let (operator, right) = match rest {
            ["is", "not", right @ ..] => ("!=", right),
            [operator, right @ ..] => (*operator, right),
            [] => ("", rest),
        };
        if equalities.contains(&operator) {
            return Self::equality(
                vec![left, right],
                matches!(operator, "!=" | "!==" | "-ne") == truth,
            );
        }
        let is_a_size = left
            .iter()
            .any(|token| listed("len length size count", token));
        let always = is_a_size && right == ["0"] && operator == if truth { ">=" } else { "<" }
            || is_constant(left) && is_constant(right);
        Self::new(
            if always {
                Strength::CannotFail
            } else {
                Strength::Partial
            },
            vec![left, right],
            Form::Other,
        )
    }

    /// A bare value, or a call such as `a.equals(b)` or `isinstance(a, B)`.
    fn of_predicate(term: Tokens<'a, 't>, truth: bool) -> Self {
        let called = |table: &str| {
            term.windows(2)
                .rposition(|pair| matches!(pair, [name, "("] if listed(table, name)))
        };
        let sides = |name: usize| {
            let mut operands = split(until_close(from(term, name + 2)), &[","]);
            if operands.len() < 2 {
                operands.insert(0, term.get(..name.saturating_sub(1)).unwrap_or_default());
            }
            operands
        };
        if let Some(name) = called(EQUALITIES) {
            return Self::equality(sides(name), !truth);
        }
        if let Some(name) = called(
            "contains includes startswith starts_with endswith ends_with HasPrefix HasSuffix isinstance isArray",
        ) {
            return Self::new(Strength::Partial, sides(name), Form::Other);
        }
        if let [
            subject @ ..,
            ".",
            "is_ok" | "is_some" | "is_err" | "isPresent",
            "(",
            ")",
        ] = term
        {
            return Self::new(Strength::Vague, vec![subject], Form::Other);
        }
        if let Some(at) = term
            .iter()
            .rposition(|token| listed("isEmpty is_empty is_none empty? nil? empty", token))
        {
            let subject = term.get(..at.saturating_sub(1)).unwrap_or_default();
            return Self::new(
                if truth {
                    Strength::Exact
                } else {
                    Strength::Vague
                },
                vec![subject],
                Form::Emptiness,
            );
        }
        Self::new(
            Strength::Vague,
            vec![term],
            if truth { Form::Truth } else { Form::Falsehood },
        )
    }
}

fn is_constant(operand: Tokens<'_, '_>) -> bool {
    operand.iter().any(|token| is_literal(token))
        && operand.iter().all(|token| {
            is_literal(token) || token.bytes().all(|byte| b"+-*/()[],".contains(&byte))
        })
}
