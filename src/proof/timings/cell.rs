//! One typed number: decimal commas, thousands marks, and a unit after it.

use anyhow::Result;

use super::unit::Unit;
use crate::error::fault;

const SPACERS: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '’'];
const MISSING: [&str; 9] = ["", "-", "–", "na", "n/a", "#n/a", "null", "none", "nil"];
const FAILURES: &[&str] = &[
    "fail",
    "failed",
    "failure",
    "error",
    "timeout",
    "timed out",
    "killed",
    "crash",
    "crashed",
    "aborted",
    "oom",
    "dnf",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DecimalMark {
    Point,
    Comma,
}

impl DecimalMark {
    fn symbols(self) -> (char, char) {
        match self {
            Self::Point => ('.', ','),
            Self::Comma => (',', '.'),
        }
    }
}

/// Digits whose value waits for the file's decimal mark.
#[derive(Debug, Clone)]
pub struct Numeral {
    digits: String,
    pub unit: Option<Unit>,
}

pub fn is_missing(cell: &str) -> bool {
    MISSING.iter().any(|word| cell.eq_ignore_ascii_case(word))
}

/// Whether a cell stands for a run that did not succeed.
pub fn is_failure(cell: &str) -> bool {
    FAILURES.iter().any(|word| cell.eq_ignore_ascii_case(word))
}

pub fn is_number(cell: &str) -> bool {
    Numeral::read(cell).is_some()
}

impl Numeral {
    pub fn read(cell: &str) -> Option<Self> {
        let cell = cell.trim_start_matches('\'').replace('−', "-");
        if cell.parse::<f64>().is_ok() {
            return Some(Self {
                digits: cell,
                unit: None,
            });
        }
        let (digits, suffix) =
            cell.split_at(cell.rfind(|symbol: char| symbol.is_ascii_digit())? + 1);
        let unit = if suffix.is_empty() {
            None
        } else {
            Some(Unit::named(suffix)?)
        };
        let numeral = Self {
            digits: digits.to_owned(),
            unit,
        };
        numeral
            .value(DecimalMark::Point)
            .or(numeral.value(DecimalMark::Comma))?;
        Some(numeral)
    }

    /// `None` when the digits make no number under this mark.
    pub fn value(&self, mark: DecimalMark) -> Option<f64> {
        let (decimal, thousands) = mark.symbols();
        let (whole, fraction) = match self.digits.split_once(decimal) {
            Some((whole, fraction)) => (whole, format!(".{fraction}")),
            None => (self.digits.as_str(), String::new()),
        };
        let groups: Vec<&str> = whole
            .split(|symbol| symbol == thousands || SPACERS.contains(&symbol))
            .collect();
        if let [first, rest @ ..] = groups.as_slice()
            && !rest.is_empty()
        {
            let first = first.trim_start_matches(['-', '+']);
            let is_group =
                |group: &&str| group.len() == 3 && group.bytes().all(|byte| byte.is_ascii_digit());
            if !(1..=3).contains(&first.len())
                || first.starts_with('0')
                || !rest.iter().all(is_group)
            {
                return None;
            }
        }
        (groups.concat() + &fraction).parse().ok()
    }

    /// The only mark under which this is a number, if there is just one.
    fn demands(&self) -> Option<DecimalMark> {
        match (
            self.value(DecimalMark::Point),
            self.value(DecimalMark::Comma),
        ) {
            (Some(_), None) => Some(DecimalMark::Point),
            (None, Some(_)) => Some(DecimalMark::Comma),
            _ => None,
        }
    }
}

/// Settles the decimal mark from all of a file's timings, given with their line numbers.
///
/// - `1,114` and `0,98` have a decimal comma, since the second can be nothing else.
/// - `1,114` and `987` are ambiguous.
pub fn decimal_mark(numerals: &[(usize, &Numeral)], semicolons: bool) -> Result<DecimalMark> {
    if let Some(mark) = numerals.iter().find_map(|(_, numeral)| numeral.demands()) {
        return Ok(mark);
    }
    let with = |symbol: char| {
        numerals
            .iter()
            .find(|(_, numeral)| numeral.digits.contains(symbol))
    };
    // Beside 987, a 1,023 is more likely a thousand than one.
    let has_hundreds = numerals
        .iter()
        .any(|(_, numeral)| numeral.digits.len() == 3 && !numeral.digits.contains(['.', ',']));
    let (line, doubtful) = match (with(','), with('.')) {
        (Some(_), None) if semicolons && !has_hundreds => return Ok(DecimalMark::Comma),
        (Some(found), _) => found,
        (None, Some(found)) if semicolons && has_hundreds => found,
        _ => return Ok(DecimalMark::Point),
    };
    Err(fault(
        format!(
            "line {line}: `{}` is ambiguous: the mark could start decimals or group thousands",
            doubtful.digits
        ),
        "say which mark starts the decimals, with `--decimal comma` or `--decimal point`",
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_a_number_read_alike() {
        for (typed, mark) in [
            ("1234.5", DecimalMark::Point),
            ("1,234.5", DecimalMark::Point),
            ("1'234.5 ms", DecimalMark::Point),
            ("1.2345E+03", DecimalMark::Point),
            ("1234,5", DecimalMark::Comma),
            ("1.234,5ms", DecimalMark::Comma),
            ("1\u{a0}234,5", DecimalMark::Comma),
            ("1,2345E+03", DecimalMark::Comma),
        ] {
            let numeral = Numeral::read(typed).unwrap();
            assert_eq!(
                (numeral.demands(), numeral.value(mark)),
                (Some(mark), Some(1234.5)),
                "{typed}"
            );
        }
    }

    #[test]
    fn what_only_resembles_a_number_is_none() {
        for typed in [
            "12x",
            "2026-12-25",
            "1.2.3",
            "12 5",
            "5%",
            "v2",
            "1,2,3",
            "é1",
        ] {
            assert!(Numeral::read(typed).is_none(), "{typed}");
        }
    }
}
