//! Command-line options that make a check stricter or looser.

use super::patterns;
use super::rows::exempt_path;
use super::setting::{Setting, ToolSettings};
use crate::syntax::data::Node;
use crate::syntax::words::is_listed;

/// One name for the floor, so that it may move between a command line and a file.
pub(super) const COVERAGE_FLOOR: &str = "coverage floor";
/// Likewise for how often a failing test is run again.
pub(super) const RETRIES: &str = "retries";

#[derive(Clone, Copy)]
enum Effect {
    Strict,
    Lax,
    Floor,
    Ceiling,
    /// A ceiling that is 0 without the option.
    Retries,
    RequiresValue,
    /// All that the value does not list is left out.
    OnlyValue,
    ExemptsValue,
    ExemptsPath,
}

/// Programs (any, if empty), spellings, the setting's name, and the effect.
#[rustfmt::skip]
const OPTIONS: &[(&[&str], &[&str], &str, Effect)] = &[
    (&[], &["--cov-fail-under", "--fail-under", "--fail-under-lines", "--min-coverage"], COVERAGE_FLOOR, Effect::Floor),
    (&[], &["--lines"], "lines", Effect::Floor),
    (&[], &["--branches"], "branches", Effect::Floor),
    (&[], &["--functions"], "functions", Effect::Floor),
    (&[], &["--statements"], "statements", Effect::Floor),
    (&["phpstan"], &["--level", "-l"], "level", Effect::Floor),
    (&[], &["--max-warnings"], "max-warnings", Effect::Ceiling),
    (&[], &["--max-complexity"], "max-complexity", Effect::Ceiling),
    (&[], &["--strict"], "strict", Effect::Strict),
    (&[], &["--strict-markers"], "strict-markers", Effect::Strict),
    (&[], &["--strict-config"], "strict-config", Effect::Strict),
    (&[], &["--disallow-untyped-defs"], "disallow_untyped_defs", Effect::Strict),
    (&[], &["--check-coverage"], "check-coverage", Effect::Strict),
    (
        &[],
        &[
            "--error-on-warnings", "--deny-warnings", "-warnaserror", "--warnaserror",
        ],
        "warnings as errors", Effect::Strict,
    ),
    (&["test"], &["-race"], "race", Effect::Strict),
    (&[], &["--passWithNoTests", "--pass-with-no-tests"], "passWithNoTests", Effect::Lax),
    (&[], &["--no-cov"], "no-cov", Effect::Lax),
    (&[], &["--ignore-missing-imports"], "ignore_missing_imports", Effect::Lax),
    (&[], &["--no-strict-optional"], "strict_optional", Effect::Lax),
    (&[], &["--skipLibCheck"], "skipLibCheck", Effect::Lax),
    (&["eslint"], &["--quiet"], "quiet", Effect::Lax),
    (&["clippy"], &["-D", "--deny", "-F", "--forbid"], "deny", Effect::RequiresValue),
    (&["clippy"], &["-A", "--allow"], "allow", Effect::ExemptsValue),
    (&["ruff", "flake8"], &["--ignore", "--extend-ignore"], "code", Effect::ExemptsValue),
    (&["pylint", "golangci-lint"], &["--disable"], "disable", Effect::ExemptsValue),
    (&["mypy"], &["--disable-error-code"], "disable_error_code", Effect::ExemptsValue),
    (&["shellcheck"], &["-e", "--exclude"], "disable", Effect::ExemptsValue),
    (&["bandit"], &["-s", "--skip"], "skips", Effect::ExemptsValue),
    (&["rubocop"], &["--except"], "except", Effect::ExemptsValue),
    (&["crucible-gate"], &["--only"], "only", Effect::OnlyValue),
    (&["test", "nextest"], &["--skip", "-skip"], "skip", Effect::ExemptsValue),
    (&["test", "jest", "vitest", "mocha"], &["-run", "--testNamePattern", "--grep"], "filter", Effect::ExemptsValue),
    (&["pytest"], &["--deselect"], "deselect", Effect::ExemptsValue),
    (&["pytest", "mocha"], &["--ignore", "--ignore-glob"], "exclude", Effect::ExemptsPath),
    (
        &["ruff", "flake8", "mypy", "vitest", "mocha"],
        &[
            "--exclude", "--extend-exclude",
        ],
        "exclude", Effect::ExemptsPath,
    ),
    (&[], &["--ignore-pattern", "--testPathIgnorePatterns", "--exclude-pattern"], "ignore", Effect::ExemptsPath),
    (
        &[],
        &[
            "--reruns", "--retries", "--retry", "--rerun-fails", "--flaky-test-attempts", "--flake-attempts",
            "-Dsurefire.rerunFailingTestsCount",
        ],
        RETRIES, Effect::Retries,
    ),
    (&["ctest"], &["--repeat"], RETRIES, Effect::Retries),
    (&["pytest"], &["--lf", "--last-failed"], "last-failed", Effect::Lax),
    (&["jest", "vitest"], &["--onlyChanged", "--onlyFailures", "--changed"], "onlyChanged", Effect::Lax),
    (&["jest", "vitest"], &["-t"], "filter", Effect::ExemptsValue),
    (&["jest"], &["--testPathPattern", "--testPathPatterns"], "paths", Effect::OnlyValue),
    (&["playwright", "test"], &["--grep-invert"], "skip", Effect::ExemptsValue),
    (&[], &["-Dtest"], "test", Effect::OnlyValue),
    (&["ctest"], &["-E", "--exclude-regex", "-LE", "--label-exclude"], "skip", Effect::ExemptsValue),
    (&["ctest"], &["-R", "--tests-regex"], "filter", Effect::OnlyValue),
    (&["ty"], &["--ignore", "--warn"], "rule", Effect::ExemptsValue),
    (&["ty"], &["--exclude"], "exclude", Effect::ExemptsPath),
    (&["ty"], &["--error-on-warning"], "error-on-warning", Effect::Strict),
];

/// Options with which a check cannot fail, or does not run.
#[rustfmt::skip]
const DISABLING: &[&str] = &[
    "--exit-zero", "--issues-exit-code=0", "--exit-code=0", "--no-fail", "--noCheck", "--collect-only", "--no-run",
    "-DskipTests", "-DskipTests=true", "-Dmaven.test.skip", "-Dmaven.test.skip=true",
    "-Dmaven.test.failure.ignore=true", "-DtestFailureIgnore=true", "--ignore-exit-code",
    "--co", "--fix-only", "--listTests", "--show-only", "--fail-never", "-DskipITs", "-DskipITs=true",
    "-Dcheckstyle.skip", "-Dcheckstyle.skip=true", "-Dpmd.skip", "-Dpmd.skip=true", "-Dspotbugs.skip",
    "-Dspotbugs.skip=true", "-Djacoco.skip", "-Djacoco.skip=true",
];

pub(super) fn disabling(program: &str, arguments: &[String]) -> Option<String> {
    let joined = arguments.windows(2).map(|pair| pair.join("="));
    let skips_tests = |option: &str| {
        program != "pytest" && is_listed(&["-x=test", "-x=check", "--exclude-task=test"], option)
    };
    arguments
        .iter()
        .cloned()
        .chain(joined)
        .find(|option| is_listed(DISABLING, option) || skips_tests(option))
}

/// Options kept in a configuration file, as one string or as a list.
pub(super) fn read_options(program: &str, options: &Node, settings: &mut ToolSettings) {
    let mut words = Vec::new();
    for node in options.flattened() {
        let text = node.text().unwrap_or_default();
        // In `["-k", "not slow"]` the second item is one word.
        let is_one_value = !options.items().is_empty() && !text.starts_with('-');
        match shlex::split(text) {
            Some(split) if !is_one_value => {
                words.extend(split.into_iter().map(|word| (word, node.line)))
            }
            _ => words.push((text.to_owned(), node.line)),
        }
    }
    read(program, &words, settings);
    let words: Vec<String> = words.into_iter().map(|(word, _)| word).collect();
    if let Some(option) = disabling(program, &words) {
        settings.put(Setting::exempt("option", &option, options.line));
    }
}

/// Each word comes with its line.
pub(super) fn read(program: &str, words: &[(String, usize)], settings: &mut ToolSettings) {
    for (at, (word, line)) in words.iter().enumerate() {
        if !word.starts_with('-') {
            continue;
        }
        let (option, attached) = split_option(program, word);
        let next = words.get(at + 1).map(|(next, _)| next.as_str());
        let value = attached.or(next).unwrap_or_default();
        let known = OPTIONS.iter().find(|(programs, spellings, ..)| {
            (programs.is_empty() || is_listed(programs, program)) && spellings.contains(&option)
        });
        if let Some((_, _, name, effect)) = known {
            let shown = match effect {
                Effect::Strict | Effect::Lax => option.to_owned(),
                _ => format!("{option} {value}"),
            };
            for setting in settings_of(name, *effect, value, *line) {
                settings.put(setting.shown(shown.clone()));
            }
        } else if program == "pytest" {
            pytest_filter(option, value, *line, settings);
        }
    }
}

/// `--max=3` and Clippy's `-Dwarnings` hold their values.
fn split_option<'a>(program: &str, word: &'a str) -> (&'a str, Option<&'a str>) {
    if matches!(program, "clippy" | "pytest")
        && let Some((option @ ("-D" | "-A" | "-W" | "-k"), value)) = word.split_at_checked(2)
        && !value.is_empty()
    {
        return (option, Some(value));
    }
    match word.split_once('=') {
        Some((option, value)) => (option, Some(value)),
        None => (word, None),
    }
}

fn settings_of(name: &str, effect: Effect, value: &str, line: usize) -> Vec<Setting> {
    let number = value.parse().unwrap_or(f64::NAN);
    let each = value.split(',').filter(|item| !item.is_empty());
    match effect {
        Effect::Strict => vec![Setting::required(name, "", line).under("strict", "")],
        Effect::Lax => vec![Setting::exempt(name, "", line)],
        Effect::Floor => vec![Setting::new(name, "", number, line)],
        Effect::Ceiling => {
            // A negative limit is no limit.
            let rank = if number < 0.0 {
                f64::NEG_INFINITY
            } else {
                -number
            };
            vec![Setting::new(name, "", rank, line).by_default(f64::NEG_INFINITY)]
        }
        Effect::Retries if value.starts_with("until-fail") => Vec::new(),
        Effect::Retries => {
            let times: f64 = value
                .rsplit(':')
                .next()
                .unwrap_or(value)
                .parse()
                .unwrap_or(1.0);
            vec![Setting::new(name, "", -times, line)]
        }
        Effect::RequiresValue => each
            .map(|item| Setting::required(name, item, line).under(name, "warnings"))
            .collect(),
        Effect::OnlyValue => Setting::only(name, each, line),
        Effect::ExemptsValue => each.map(|item| Setting::exempt(name, item, line)).collect(),
        Effect::ExemptsPath => each
            .flat_map(patterns::alternatives)
            .filter_map(|path| exempt_path(name, &path, line))
            .collect(),
    }
}

/// `-k "not x"` leaves tests out, and so does `-k x`; `-W error` makes warnings fail.
fn pytest_filter(option: &str, value: &str, line: usize, settings: &mut ToolSettings) {
    if option == "-W" && value.starts_with("error") {
        settings
            .put(Setting::required("filterwarnings", value, line).under("filterwarnings", "error"));
    }
    if !matches!(option, "-k" | "-m") || value.is_empty() {
        return;
    }
    if !value.contains("not ") {
        for setting in Setting::only(option, value.split(" or "), line) {
            settings.put(setting.shown(format!("{option} '{value}'")));
        }
    }
    for negated in value.split("not ").skip(1) {
        let left_out = negated.split_whitespace().next().unwrap_or_default();
        let setting = Setting::exempt("deselect", left_out, line);
        settings.put(setting.shown(format!("{option} 'not {left_out}'")));
    }
}

/// Programs whose plain arguments are the paths to check.
#[rustfmt::skip]
const TAKES_PATHS: &[&str] = &[
    "pytest", "eslint", "ruff", "mypy", "flake8", "pylint", "golangci-lint", "rspec", "rubocop",
];
/// Folders that hold all there is to check in most projects.
const USUAL_ROOTS: &[&str] = &["src", "lib", "app", "test", "tests", "spec"];

/// The paths that a check is run on, unless a variable or a task's own definition decides them.
pub(super) fn read_targets(
    program: &str,
    arguments: &[String],
    line: usize,
    settings: &mut ToolSettings,
) {
    let is_go =
        is_listed(&["test", "vet"], program) && arguments.iter().any(|word| word.ends_with("/..."));
    let mut written = Vec::new();
    let mut follows_option = false;
    for word in arguments {
        let is_plainly_a_path = word.ends_with("/...") || word == ".";
        let is_operand = !word.starts_with('-') && !is_listed(&["check", "run"], word);
        if is_operand && (is_plainly_a_path || !follows_option) {
            written.push(word);
        }
        follows_option = word.starts_with('-') && !word.contains('=');
    }
    if !is_go && !is_listed(TAKES_PATHS, program)
        || written.iter().any(|word| word.contains(['$', '{', '>']))
    {
        return settings.put(Setting::new("path", "", f64::NAN, line));
    }
    let paths: Vec<String> = written
        .iter()
        .map(|word| patterns::normalize(word))
        .collect();
    let checks_all = paths.is_empty() || paths.iter().any(String::is_empty);
    let is_broad = checks_all
        || paths
            .iter()
            .any(|path| is_listed(USUAL_ROOTS, path) || !is_go && !path.contains(['/', '.']));
    let shown = if checks_all {
        "all paths".to_owned()
    } else {
        format!("only {}", paths.join(" "))
    };
    settings.put(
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
        settings.put(Setting::new("path", &path, rank, line).under_items(patterns::wider(&path)));
    }
    if checks_all {
        settings.put(Setting::new("path", "", f64::NAN, line));
    }
}
