//! Command-line options that make a check stricter or looser.

use crate::scan::settings::patterns::{self, listed};
use crate::scan::settings::rows::exempt_path;
use crate::scan::settings::setting::{Setting, Sheet};
use crate::syntax::data::Node;

/// One name for the floor, so that it may move between a command line and a file.
pub(in crate::scan::settings) const COVERAGE_FLOOR: &str = "coverage floor";

#[derive(Clone, Copy)]
enum Effect {
    Strict,
    Lax,
    Floor,
    Ceiling,
    RequiresValue,
    /// All that the value does not list is left out.
    OnlyValue,
    ExemptsValue,
    ExemptsPath,
}

/// Programs (any, if empty), spellings, the setting's name, and the effect.
const OPTIONS: &[(&str, &str, &str, Effect)] = &[
    (
        "",
        "--cov-fail-under --fail-under --fail-under-lines --min-coverage",
        COVERAGE_FLOOR,
        Effect::Floor,
    ),
    ("", "--lines", "lines", Effect::Floor),
    ("", "--branches", "branches", Effect::Floor),
    ("", "--functions", "functions", Effect::Floor),
    ("", "--statements", "statements", Effect::Floor),
    ("phpstan", "--level -l", "level", Effect::Floor),
    ("", "--max-warnings", "max-warnings", Effect::Ceiling),
    ("", "--max-complexity", "max-complexity", Effect::Ceiling),
    ("", "--strict", "strict", Effect::Strict),
    ("", "--strict-markers", "strict-markers", Effect::Strict),
    ("", "--strict-config", "strict-config", Effect::Strict),
    (
        "",
        "--disallow-untyped-defs",
        "disallow_untyped_defs",
        Effect::Strict,
    ),
    ("", "--check-coverage", "check-coverage", Effect::Strict),
    (
        "",
        "--error-on-warnings --deny-warnings -warnaserror --warnaserror",
        "warnings as errors",
        Effect::Strict,
    ),
    ("test", "-race", "race", Effect::Strict),
    (
        "",
        "--passWithNoTests --pass-with-no-tests",
        "passWithNoTests",
        Effect::Lax,
    ),
    ("", "--no-cov", "no-cov", Effect::Lax),
    (
        "",
        "--ignore-missing-imports",
        "ignore_missing_imports",
        Effect::Lax,
    ),
    ("", "--no-strict-optional", "strict_optional", Effect::Lax),
    ("", "--skipLibCheck", "skipLibCheck", Effect::Lax),
    ("eslint", "--quiet", "quiet", Effect::Lax),
    (
        "clippy",
        "-D --deny -F --forbid",
        "deny",
        Effect::RequiresValue,
    ),
    ("clippy", "-A --allow", "allow", Effect::ExemptsValue),
    (
        "ruff flake8",
        "--ignore --extend-ignore",
        "code",
        Effect::ExemptsValue,
    ),
    (
        "pylint golangci-lint",
        "--disable",
        "disable",
        Effect::ExemptsValue,
    ),
    (
        "mypy",
        "--disable-error-code",
        "disable_error_code",
        Effect::ExemptsValue,
    ),
    (
        "shellcheck",
        "-e --exclude",
        "disable",
        Effect::ExemptsValue,
    ),
    ("bandit", "-s --skip", "skips", Effect::ExemptsValue),
    ("rubocop", "--except", "except", Effect::ExemptsValue),
    ("crucible-gate", "--only", "only", Effect::OnlyValue),
    ("test nextest", "--skip -skip", "skip", Effect::ExemptsValue),
    (
        "test jest vitest mocha",
        "-run --testNamePattern --grep",
        "filter",
        Effect::ExemptsValue,
    ),
    ("pytest", "--deselect", "deselect", Effect::ExemptsValue),
    (
        "pytest mocha",
        "--ignore --ignore-glob",
        "exclude",
        Effect::ExemptsPath,
    ),
    (
        "ruff flake8 mypy vitest mocha",
        "--exclude --extend-exclude",
        "exclude",
        Effect::ExemptsPath,
    ),
    (
        "",
        "--ignore-pattern --testPathIgnorePatterns --exclude-pattern",
        "ignore",
        Effect::ExemptsPath,
    ),
];

/// Options with which a check cannot fail, or does not run.
const DISABLING: &str = "--exit-zero --issues-exit-code=0 --exit-code=0 --no-fail --noCheck --collect-only --no-run \
    -DskipTests -DskipTests=true -Dmaven.test.skip -Dmaven.test.skip=true -Dmaven.test.failure.ignore=true \
    -DtestFailureIgnore=true --ignore-exit-code";

pub(super) fn disabling(program: &str, arguments: &[String]) -> Option<String> {
    let joined = arguments.windows(2).map(|pair| pair.join("="));
    let skips_tests = |option: &str| {
        program != "pytest" && listed("-x=test -x=check --exclude-task=test", option)
    };
    arguments
        .iter()
        .cloned()
        .chain(joined)
        .find(|option| listed(DISABLING, option) || skips_tests(option))
}

/// Options kept in a configuration file, as one string or as a list.
pub(in crate::scan::settings) fn read_options(program: &str, options: &Node, sheet: &mut Sheet) {
    let mut words = Vec::new();
    for node in options.flattened() {
        let text = node.text().unwrap_or_default();
        let is_one_value = !options.items().is_empty() && !text.starts_with('-');
        let split = shlex::split(text)
            .filter(|_| !is_one_value)
            .unwrap_or_else(|| vec![text.to_owned()]);
        words.extend(split.into_iter().map(|word| (word, node.line)));
    }
    read(program, &words, sheet);
    if let Some(option) = disabling(
        program,
        &words.into_iter().map(|(word, _)| word).collect::<Vec<_>>(),
    ) {
        sheet.put(Setting::exempt("option", &option, options.line));
    }
}

pub(super) fn read(program: &str, words: &[(String, usize)], sheet: &mut Sheet) {
    for (at, (word, line)) in words
        .iter()
        .enumerate()
        .filter(|(_, (word, _))| word.starts_with('-'))
    {
        let (option, attached) = split_option(program, word);
        let value = attached
            .or_else(|| Some(&words.get(at + 1)?.0))
            .unwrap_or_default();
        let applies = |programs: &str, spellings: &str| {
            (programs.is_empty() || listed(programs, program))
                && spellings.split(' ').any(|known| known == option)
        };
        if let Some((_, _, name, effect)) = OPTIONS
            .iter()
            .find(|(programs, spellings, ..)| applies(programs, spellings))
        {
            for setting in settings(name, *effect, value, *line) {
                let takes_value = !matches!(effect, Effect::Strict | Effect::Lax);
                sheet.put(setting.shown(if takes_value {
                    format!("{option} {value}")
                } else {
                    option.to_owned()
                }));
            }
        } else if program == "pytest" {
            pytest_filter(option, value, *line, sheet);
        }
    }
}

fn split_option<'a>(program: &str, word: &'a str) -> (&'a str, Option<&'a str>) {
    let glued = word.split_at_checked(2).filter(|(option, rest)| {
        listed("clippy pytest", program)
            && matches!(*option, "-D" | "-A" | "-W")
            && !rest.is_empty()
    });
    glued
        .or_else(|| word.split_once('='))
        .map_or((word, None), |(option, value)| (option, Some(value)))
}

fn settings(name: &str, effect: Effect, value: &str, line: usize) -> Vec<Setting> {
    let number = value.parse().unwrap_or(f64::NAN);
    let each = value.split(',').filter(|item| !item.is_empty());
    match effect {
        Effect::Strict => vec![Setting::required(name, "", line).under("strict", "")],
        Effect::Lax => vec![Setting::exempt(name, "", line)],
        Effect::Floor => vec![Setting::new(name, "", number, line)],
        Effect::Ceiling => vec![
            Setting::new(
                name,
                "",
                if number < 0.0 {
                    f64::NEG_INFINITY
                } else {
                    -number
                },
                line,
            )
            .by_default(f64::NEG_INFINITY),
        ],
        Effect::RequiresValue => each
            .map(|item| Setting::required(name, item, line).under(name, "warnings"))
            .collect(),
        Effect::OnlyValue => {
            let listed = each.map(|item| {
                Setting::required(name, item, line)
                    .by_default(1.0)
                    .under(name, "")
            });
            listed.chain([Setting::exempt(name, "", line)]).collect()
        }
        Effect::ExemptsValue => each.map(|item| Setting::exempt(name, item, line)).collect(),
        Effect::ExemptsPath => each
            .flat_map(patterns::alternatives)
            .filter_map(|path| exempt_path(name, &path, line))
            .collect(),
    }
}

/// `-k "not x"` and `-m "not x"` leave tests out; `-W error` makes warnings fail.
fn pytest_filter(option: &str, value: &str, line: usize, sheet: &mut Sheet) {
    if option == "-W" && value.starts_with("error") {
        sheet
            .put(Setting::required("filterwarnings", value, line).under("filterwarnings", "error"));
    } else if matches!(option, "-k" | "-m") {
        for left_out in value
            .split("not ")
            .skip(1)
            .filter_map(|rest| rest.split_whitespace().next())
        {
            sheet.put(
                Setting::exempt("deselect", left_out, line)
                    .shown(format!("{option} 'not {left_out}'")),
            );
        }
    }
}

/// Programs whose plain arguments are the paths to check.
const TAKES_PATHS: &str = "pytest eslint ruff mypy flake8 pylint golangci-lint rspec rubocop";
/// Folders that hold all there is to check in most projects.
const USUAL_ROOTS: &str = "src lib app test tests spec";

/// The paths that a check is run on, unless a variable or a task's own definition decides them.
pub(super) fn read_targets(program: &str, arguments: &[String], line: usize, sheet: &mut Sheet) {
    let is_go = listed("test vet", program) && arguments.iter().any(|word| word.ends_with("/..."));
    let follows_option = |at: usize| {
        at.checked_sub(1)
            .and_then(|before| arguments.get(before))
            .is_some_and(|word| word.starts_with('-') && !word.contains('='))
    };
    let is_path = |(at, word): &(usize, &String)| {
        !word.starts_with('-')
            && !listed("check run", word)
            && (!follows_option(*at) || word.ends_with("/...") || *word == ".")
    };
    let written: Vec<&String> = arguments
        .iter()
        .enumerate()
        .filter(is_path)
        .map(|(_, word)| word)
        .collect();
    if !is_go && !listed(TAKES_PATHS, program)
        || written.iter().any(|word| word.contains(['$', '{', '>']))
    {
        return sheet.put(Setting::new("path", "", f64::NAN, line));
    }
    let paths: Vec<String> = written
        .iter()
        .map(|word| patterns::normalize(word))
        .collect();
    let checks_all = paths.is_empty() || paths.iter().any(String::is_empty);
    let is_broad = checks_all
        || paths
            .iter()
            .any(|path| listed(USUAL_ROOTS, path) || !is_go && !path.contains(['/', '.']));
    let shown = if checks_all {
        "all paths".to_owned()
    } else {
        format!("only {}", paths.join(" "))
    };
    sheet.put(
        Setting::new("breadth", "", f64::from(is_broad), line)
            .by_default(f64::NAN)
            .shown(shown),
    );
    // A path after an option may be that option's value, or one more target: it can only excuse a removal.
    for word in arguments.iter().filter(|word| !word.starts_with('-')) {
        let path = patterns::normalize(word);
        let rank = if written.contains(&word) && !path.is_empty() {
            1.0
        } else {
            f64::NAN
        };
        sheet.put(Setting::new("path", &path, rank, line).under_items(patterns::wider(&path)));
    }
    if checks_all {
        sheet.put(Setting::new("path", "", f64::NAN, line));
    }
}
