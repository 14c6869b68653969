//! Readers of what follows a directive. `None` means that it silences nothing; an empty list, everything.

use crate::syntax::words::leading_word;

pub(super) type Codes = fn(&str) -> Option<Vec<String>>;

fn is_code_char(c: char) -> bool {
    c.is_alphanumeric() || "_-/.@:*".contains(c)
}

/// The text without the comment's closer and without a reason after ` --`.
fn before_reason(rest: &str) -> &str {
    ["*/", "-->", " --", "\n--"]
        .iter()
        .fold(rest, |rest, end| rest.split(end).next().unwrap_or(rest))
}

fn owned<'a>(codes: impl Iterator<Item = &'a str>) -> Vec<String> {
    codes
        .map(|code| code.trim_end_matches([':', '.']).to_owned())
        .filter(|code| !code.is_empty())
        .collect()
}

pub(super) fn none(_: &str) -> Option<Vec<String>> {
    Some(Vec::new())
}

/// `a, b`, perhaps after `:` or `=`, up to the first gap that has no comma.
pub(super) fn commas(rest: &str) -> Option<Vec<String>> {
    let (mut codes, list) = (
        Vec::new(),
        before_reason(rest)
            .trim_start()
            .trim_start_matches([':', '=']),
    );
    for item in list.split(',') {
        let item = item.trim_start().trim_start_matches(['*', ' ', '"', '\'']);
        let (code, remainder) =
            item.split_at(item.find(|c| !is_code_char(c)).unwrap_or(item.len()));
        let code = code.split("//").next().unwrap_or(code);
        codes.push(code);
        if !remainder
            .trim_matches(|c: char| c.is_whitespace() || c == '"' || c == '\'')
            .is_empty()
        {
            break;
        }
    }
    Some(owned(codes.into_iter()))
}

/// A list that the tool demands.
pub(super) fn required(rest: &str) -> Option<Vec<String>> {
    commas(rest).filter(|codes| !codes.is_empty())
}

/// A list only if a colon comes straight away; other words are a remark.
pub(super) fn after_colon(rest: &str) -> Option<Vec<String>> {
    if rest.starts_with(':') {
        commas(rest)
    } else {
        none(rest)
    }
}

/// golangci-lint wants a colon, a space or nothing after `nolint`.
pub(super) fn linters(rest: &str) -> Option<Vec<String>> {
    (rest.trim().is_empty() || rest.starts_with([':', ' '])).then(|| after_colon(rest))?
}

/// `[a, b]` or `(a, b)`, straight away.
pub(super) fn bracketed(rest: &str) -> Option<Vec<String>> {
    let inner = rest
        .strip_prefix(['[', '('])
        .and_then(|rest| rest.split([']', ')']).next());
    inner
        .filter(|inner| inner.trim() != "*")
        .map_or(none(rest), commas)
}

pub(super) fn spaced_brackets(rest: &str) -> Option<Vec<String>> {
    if rest.trim_start().starts_with('[') {
        bracketed(rest.trim_start())
    } else {
        none(rest)
    }
}

/// Words with spaces or commas between them, up to a reason.
pub(super) fn spaced(rest: &str) -> Option<Vec<String>> {
    let list = [" - ", ": ", "\n", "//", " #"]
        .iter()
        .fold(before_reason(rest), |rest, end| {
            rest.split(end).next().unwrap_or(rest)
        });
    Some(owned(list.split([' ', '\t', ',', '\r', ':', '='])))
}

/// Codes such as `E501` or `G104`, up to the first other word.
pub(super) fn numbered(rest: &str) -> Option<Vec<String>> {
    let is_code = |word: &&str| {
        word.starts_with(char::is_alphabetic) && word.ends_with(|c: char| c.is_ascii_digit())
    };
    let words = before_reason(rest)
        .split([' ', '\t', ',', ':', '\r', '\n', '#', ';'])
        .filter(|word| !word.is_empty());
    Some(
        words
            .take_while(is_code)
            .map(str::to_ascii_uppercase)
            .collect(),
    )
}

/// After `noqa`: codes only behind a colon. Other than flake8, tools want the word to end there.
pub(super) fn noqa(rest: &str) -> Option<Vec<String>> {
    if rest.trim_start().starts_with(':') {
        numbered(rest)
    } else {
        none(rest)
    }
}

/// What flake8 obeys and ruff does not, such as `noqab`.
pub(super) fn run_on(rest: &str) -> Option<Vec<String>> {
    rest.starts_with(|c: char| c.is_alphanumeric() || c == '_')
        .then(Vec::new)
}

fn some(codes: Vec<String>) -> Option<Vec<String>> {
    Some(codes).filter(|codes| !codes.is_empty())
}

/// The rules that an inline ESLint configuration turns off, or down to a warning.
pub(super) fn rules_turned_off(rest: &str) -> Option<Vec<String>> {
    let bare: String = before_reason(rest)
        .chars()
        .filter(|c| !c.is_whitespace() && !"\"'[]{}".contains(*c))
        .collect();
    let settings = bare
        .split(',')
        .filter_map(|setting| setting.rsplit_once(':'));
    some(owned(
        settings
            .filter(|(_, level)| matches!(*level, "off" | "0" | "warn" | "1"))
            .map(|(rule, _)| rule),
    ))
}

/// `a, b: writable`, as ESLint's `global` and `exported` take. Prose that starts with the same word has none.
pub(super) fn declared_names(rest: &str) -> Option<Vec<String>> {
    let list = rest.split("--").next()?.trim_end_matches("*/");
    let names = list
        .split(',')
        .map(|entry| entry.split(':').next().unwrap_or_default().trim());
    let names = owned(names);
    names
        .iter()
        .all(|name| !name.contains(' '))
        .then_some(names)
        .and_then(some)
}

/// The inline mypy settings that check less.
pub(super) fn mypy_settings(rest: &str) -> Option<Vec<String>> {
    let rest = rest.replace('_', "-");
    if let Some((_, codes)) = rest
        .split_once("disable-error-code")
        .filter(|_| !rest.contains("ignore-errors"))
    {
        return required(codes);
    }
    let loosens = |setting: &&str| {
        let (name, value) = setting.split_once('=').unwrap_or((setting, "true"));
        let lax = [
            "ignore-",
            "allow-",
            "no-warn",
            "no-check",
            "no-strict",
            "no-disallow",
            "implicit-",
        ]
        .iter()
        .any(|start| name.starts_with(start));
        let strict = ["disallow-", "warn-", "check-", "strict"]
            .iter()
            .any(|start| name.starts_with(start));
        if value.trim().eq_ignore_ascii_case("false") {
            strict
        } else {
            lax
        }
    };
    let settings = some(owned(rest.split(',').map(str::trim).filter(loosens)))?;
    Some(
        if settings
            .iter()
            .any(|setting| setting.starts_with("ignore-errors"))
        {
            Vec::new()
        } else {
            settings
        },
    )
}

/// The inline pyright settings that check less.
pub(super) fn pyright_settings(rest: &str) -> Option<Vec<String>> {
    let loosened = rest
        .split(',')
        .filter_map(|setting| match setting.split_once('=') {
            Some((name, level)) => ["false", "none", "warning", "information"]
                .contains(&level.trim())
                .then_some(name.trim()),
            None => (setting.trim() == "basic").then_some("basic"),
        });
    some(owned(loosened))
}

/// ShellCheck's `key=value` pairs, of which only `disable` silences. `SC2086` and `2086` are one code.
pub(super) fn shellcheck_keys(rest: &str) -> Option<Vec<String>> {
    let pairs = rest
        .split_whitespace()
        .map_while(|pair| pair.split_once('='));
    let lists = pairs
        .filter(|(key, _)| *key == "disable")
        .flat_map(|(_, list)| list.trim_matches(['"', '\'']).split(','));
    some(owned(lists.map(|code| code.trim_start_matches("SC"))))
}

/// coverage.py's `no cover` and `no branch`, each word all in one case.
pub(super) fn uncovered(rest: &str) -> Option<Vec<String>> {
    let rest = rest.strip_prefix(':').unwrap_or(rest).trim_start();
    let what = ["no", "NO"]
        .iter()
        .find_map(|no| rest.strip_prefix(no))?
        .trim_start();
    let is = |word: &str| what.starts_with(word) || what.starts_with(&word.to_uppercase());
    if is("cover") {
        none(rest)
    } else {
        is("branch").then(|| vec!["branch".to_owned()])
    }
}

/// What istanbul and c8 are told to ignore; `stop` and `enable` end a region instead.
pub(super) fn covered_less(rest: &str) -> Option<Vec<String>> {
    let word = leading_word(rest);
    ["next", "if", "else", "file", "start", "disable"]
        .contains(&word)
        .then(|| vec![word.to_owned()])
}
