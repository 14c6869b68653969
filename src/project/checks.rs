//! Which programs are checks, and of what kind.

use crate::syntax::shell::{past_wrappers, program_name};
use crate::syntax::words::is_listed;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum CheckKind {
    Gate,
    Test,
    Types,
    Lint,
    Audit,
    /// A hook of no known kind.
    Other,
    /// Runs several kinds, such as `make check` or `tox`.
    Several,
    Build,
    Unknown,
    /// Does nothing that could fail.
    Idle,
}

const GATE: &str = "crucible-gate";
const MOST_TASKS: usize = 64;

/// Programs that are a check whatever their arguments.
#[rustfmt::skip]
const PROGRAMS: &[(CheckKind, &[&str])] = &[
    (CheckKind::Test, &[
        "pytest", "py.test", "unittest", "nose2", "jest", "vitest", "mocha", "ava", "tap", "jasmine", "karma", "uvu",
        "rspec", "phpunit", "pest", "paratest", "ctest", "gotestsum", "ginkgo", "bats", "nextest", "behave",
        "cucumber",
    ]),
    (CheckKind::Types, &[
        "tsc", "vue-tsc", "tsgo", "svelte-check", "mypy", "pyright", "basedpyright", "pyrefly", "ty", "phpstan",
        "psalm", "srb", "steep", "tsd",
    ]),
    (CheckKind::Lint, &[
        "eslint", "oxlint", "biome", "stylelint", "xo", "standard", "ruff", "flake8", "pylint", "pycodestyle",
        "golangci-lint", "staticcheck", "revive", "rubocop", "standardrb", "phpcs", "swiftlint", "ktlint", "detekt",
        "shellcheck", "hadolint", "yamllint", "actionlint", "clang-tidy", "cppcheck", "markdownlint", "commitlint",
        "knip",
    ]),
    (CheckKind::Audit, &[
        "bandit", "gosec", "govulncheck", "semgrep", "gitleaks", "trivy", "brakeman", "pip-audit", "bundler-audit",
        "zizmor",
    ]),
    (CheckKind::Several, &["pre-commit", "prek", "lefthook", "lint-staged", "tox", "nox"]),
    (CheckKind::Idle, &["echo", "true", ":", "exit", "printf"]),
];
/// Formatters, which are a check only when told not to write.
#[rustfmt::skip]
const FORMATTERS: &[&str] = &[
    "prettier", "black", "isort", "gofmt", "rustfmt", "fmt", "format", "clang-format", "php-cs-fixer", "shfmt",
    "dprint",
];
#[rustfmt::skip]
const CHECK_ONLY: &[&str] = &[
    "--check", "--check-only", "--dry-run", "--verify-no-changes", "--list-different", "-l", "check",
];
/// Programs that run a script or a program which is named somewhere in their arguments.
#[rustfmt::skip]
const INTERPRETERS: &[&str] = &[
    "python", "python3", "py", "node", "php", "bash", "sh", "nyc", "c8", "coverage", "docker", "uv", "poetry",
    "pipenv", "pipx", "bundle", "conda", "pixi",
];
/// Task runners that also start installed programs, as in `yarn jest`.
const PACKAGE_MANAGERS: &[&str] = &["npm", "yarn", "pnpm", "bun", "hatch", "pdm", "composer"];
/// Programs whose arguments name tasks.
#[rustfmt::skip]
const RUNNERS: &[&str] = &[
    "npm", "yarn", "pnpm", "bun", "make", "$make", "just", "task", "rake", "composer", "gradle", "gradlew", "mvn",
    "mvnw", "turbo", "nx", "lerna", "hatch", "pdm", "poe", "deno", "cargo", "cross", "go", "dotnet", "swift",
    "xcodebuild", "bazel", "mix", "sbt", "run-s", "run-p", "npm-run-all", "concurrently", "ng", "next", "rails",
    "artisan", "manage.py", "playwright", "react-scripts", "meson", "mise", "flutter", "dart",
];
/// Tasks and sub-commands that check nothing, whatever follows them.
#[rustfmt::skip]
const CHORES: &[&str] = &[
    "install", "i", "add", "remove", "rm", "uninstall", "prune", "ls", "ci", "sync", "update", "upgrade",
    "autoupdate", "publish", "pack", "version", "--version", "--help", "init", "get", "download", "mod", "pip",
    "tool", "clean", "restore", "config", "cache", "dlx", "create", "link", "venv", "export", "generate", "new",
];
#[rustfmt::skip]
const HOUSEKEEPING: &[&str] = &[
    "cd", "mkdir", "rm", "cp", "mv", "ls", "cat", "export", "set", "source", ".", "git", "curl", "wget", "apt",
    "apt-get", "brew", "pip", "pip3", "gem", "rustup", "chmod", "tar", "unzip", "sed", "grep", "touch", "test",
    "sleep", "tee", "find", "which", "command", "corepack", "choco", "rimraf", "gh", "pwd", "date", "uname",
    "dirname", "basename", "nproc", "head", "tail", "cut", "tr", "wc", "sort", "awk", "jq", "wait",
];
/// Words in a task's name, and the kind that they show.
#[rustfmt::skip]
const NAMES: &[(CheckKind, &[&str])] = &[
    (CheckKind::Types, &[
        "typecheck", "typechecks", "types", "tsc", "typing", "mypy", "pyright", "phpstan", "psalm",
    ]),
    (CheckKind::Lint, &[
        "lint", "linter", "linters", "linting", "clippy", "vet", "eslint", "rubocop", "ruff", "flake8", "stylelint",
        "checkstyle", "detekt", "ktlint", "shellcheck", "golangci",
    ]),
    (CheckKind::Test, &[
        "test", "tests", "spec", "specs", "rspec", "e2e", "pytest", "jest", "vitest", "unittest", "unittests",
        "nextest", "phpunit", "coverage", "cov", "tarpaulin",
    ]),
    (CheckKind::Audit, &["audit", "deny", "codeql", "semgrep", "gitleaks", "trivy"]),
    (CheckKind::Several, &["check", "checks", "verify", "validate", "ci", "qa", "precommit"]),
    (CheckKind::Build, &["build", "compile", "package", "assemble"]),
];
/// Words that make a task something other than a check, as in `lint:fix`.
#[rustfmt::skip]
const NOT_A_CHECK: &[&str] = &[
    "fix", "watch", "write", "update", "ui", "debug", "open", "report", "install", "setup", "clean", "upload",
    "serve", "dev", "generate", "gen", "notify", "publish", "deploy", "prepare", "download", "comment", "results",
    "build",
];

/// Options whose value may look like a program or a task.
#[rustfmt::skip]
const VALUED_OPTIONS: &[&str] = &[
    "--with", "--group", "--extra", "--filter", "--package", "--prefix", "--cwd", "--features", "--workspace",
    "--reporter", "-p", "-C", "-F", "-f", "-x", "-w", "-pl", "--project", "-scheme",
];

impl CheckKind {
    pub(crate) fn is_check(self) -> bool {
        self <= Self::Several
    }

    /// The kind that a task, script or step name suggests.
    pub(crate) fn named(name: &str) -> Option<Self> {
        let spaced = name
            .replace("Test", " test")
            .replace("Check", " check")
            .replace("type-check", "typecheck");
        let words: Vec<&str> = spaced
            .split(|letter: char| !letter.is_ascii_alphanumeric())
            .collect();
        let has = |table: &[&str]| words.iter().any(|word| is_listed(table, word));
        if has(FORMATTERS) && has(&["check"]) {
            return Some(Self::Lint);
        }
        NAMES
            .iter()
            .find(|(kind, table)| has(table) && (!kind.is_check() || !has(NOT_A_CHECK)))
            .map(|(kind, _)| *kind)
    }

    /// The kind of a hook or an action, which is known by its name alone.
    pub(crate) fn of_id(id: &str) -> Option<Self> {
        if id.contains(GATE) {
            return Some(Self::Gate);
        }
        let bare = id
            .trim_end_matches("-action")
            .trim_start_matches("action-")
            .trim_end_matches("-check");
        known(bare)
            .filter(|kind| kind.is_check())
            .or_else(|| Self::named(id))
    }
}

fn known(program: &str) -> Option<CheckKind> {
    PROGRAMS
        .iter()
        .find(|(_, names)| is_listed(names, program))
        .map(|(kind, _)| *kind)
}

/// Whether a shell command plainly runs tests, a linter or a build. `has_tests` is a function that only asks.
pub(crate) fn runs_a_check(command: &str) -> bool {
    let words = command
        .split_whitespace()
        .skip_while(|word| word.contains('='));
    let words: Vec<String> = words.map(str::to_owned).collect();
    let inner = past_wrappers(&words);
    classify(inner, inner.len() < words.len())
        .iter()
        .any(|(kind, program, _)| {
            (*kind <= CheckKind::Audit || *kind == CheckKind::Build)
                && (!program.contains('_') || command.contains('/'))
        })
}

/// A kind, a program or task, and its arguments.
type Classified = (CheckKind, String, Vec<String>);

/// The checks that one command runs. `make lint test` is two, `yarn jest --ci` is `jest`, and `npm install` is none.
///
/// The words that follow a wrapper may start with the value of an option that is not known here.
pub(crate) fn classify(words: &[String], is_wrapped: bool) -> Vec<Classified> {
    let Some((first, arguments)) = words.split_first() else {
        return Vec::new();
    };
    let program = program_name(first);
    let is_interpreter = is_listed(INTERPRETERS, program);
    let launches = is_interpreter
        || is_listed(PACKAGE_MANAGERS, program)
        || is_wrapped && !is_known_program(first);
    if is_listed(HOUSEKEEPING, first)
        || (launches || is_listed(RUNNERS, program)) && is_chore(program, arguments)
    {
        return Vec::new();
    }
    for (at, word) in arguments.iter().enumerate() {
        if launches && is_known_program(word) && !is_option_value(arguments, at) {
            return direct(program_name(word), &arguments[at + 1..]);
        }
    }
    if is_interpreter {
        vec![launched_script(program, arguments)]
    } else {
        direct(program, arguments)
    }
}

fn is_known_program(word: &str) -> bool {
    let name = program_name(word);
    name == GATE
        || known(name).is_some_and(CheckKind::is_check)
        || is_listed(RUNNERS, name)
        || is_listed(FORMATTERS, name)
}

fn is_option_value(arguments: &[String], at: usize) -> bool {
    at > 0 && is_listed(VALUED_OPTIONS, &arguments[at - 1])
}

/// `npm install` and `cargo update` check nothing; `mvn install` runs the tests.
fn is_chore(program: &str, arguments: &[String]) -> bool {
    let first = arguments
        .iter()
        .find(|word| !word.starts_with('-') || word.starts_with("--version"));
    let builds_too = is_listed(
        &[
            "make",
            "$make",
            "just",
            "task",
            "rake",
            "mvn",
            "mvnw",
            "gradle",
            "gradlew",
            "xcodebuild",
            "sbt",
        ],
        program,
    );
    !builds_too
        && first.is_some_and(|word| is_listed(CHORES, word) && (word != "ci" || program == "npm"))
}

/// `bash scripts/lint.sh` is a lint by its name, and `node --test` a test by its option.
fn launched_script(launcher: &str, arguments: &[String]) -> Classified {
    let has = |flag: &str| arguments.iter().any(|word| word.starts_with(flag));
    let script = arguments
        .iter()
        .enumerate()
        .find(|(at, word)| {
            !word.starts_with('-') && *word != "run" && !is_option_value(arguments, *at)
        })
        .map_or(launcher, |(_, word)| program_name(word));
    let kind = if has("--test") || has("--fail-under") || has("--check-coverage") {
        Some(CheckKind::Test)
    } else {
        CheckKind::named(script)
    };
    (
        kind.unwrap_or(CheckKind::Unknown),
        script.to_owned(),
        arguments.to_vec(),
    )
}

fn direct(program: &str, arguments: &[String]) -> Vec<Classified> {
    let has = |table: &[&str]| arguments.iter().any(|word| is_listed(table, word));
    let formats = is_listed(FORMATTERS, program)
        || arguments
            .first()
            .is_some_and(|word| is_listed(&["fmt", "format"], word));
    // As in `$CARGO test`.
    let is_variable_runner = program.starts_with('$')
        && arguments
            .first()
            .is_some_and(|word| is_listed(&["test", "clippy", "vet", "lint"], word));
    let kind = if program == GATE {
        if has(&["check", "hook", "agent-hook"]) {
            CheckKind::Gate
        } else {
            CheckKind::Unknown
        }
    } else if formats {
        if has(CHECK_ONLY) {
            CheckKind::Lint
        } else {
            CheckKind::Unknown
        }
    } else if is_listed(RUNNERS, program) || is_variable_runner {
        return tasks(program, arguments);
    } else if known(program) != Some(CheckKind::Idle)
        && has(&[
            "--version",
            "--help",
            "--watch",
            "--watchAll",
            "--ui",
            "install",
            "autoupdate",
            "--init",
            "--updateSnapshot",
        ])
        || is_listed(&["pre-commit", "prek", "lefthook"], program) && !has(&["run"])
    {
        CheckKind::Unknown
    } else if program == "cypress" && has(&["run"]) {
        CheckKind::Test
    } else {
        known(program)
            .or_else(|| CheckKind::named(program))
            .unwrap_or(CheckKind::Unknown)
    };
    // Without `--noEmit`, the compiler is there to build, and a bundler may take its place.
    let emits = program == "tsc" && has(&["--outDir", "--declaration", "--emitDeclarationOnly"]);
    vec![(
        if emits { CheckKind::Build } else { kind },
        program.to_owned(),
        arguments.to_vec(),
    )]
}

/// A task is known by its own name, so that `npm test` and `pnpm run test` are the same check.
fn tasks(runner: &str, arguments: &[String]) -> Vec<Classified> {
    let own = arguments
        .iter()
        .enumerate()
        .take_while(|(_, word)| *word != "--");
    let names = own.filter(|(at, word)| {
        !word.starts_with(['-', '+', '$'])
            && !word.contains(['=', '/'])
            && !is_option_value(arguments, *at)
    });
    let names = names
        .map(|(_, word)| word)
        .filter(|word| !is_listed(&["run", "run-script", "exec", "run-many", "affected"], word));
    let takes_one = is_listed(
        &[
            "npm",
            "yarn",
            "pnpm",
            "bun",
            "cargo",
            "cross",
            "go",
            "dotnet",
            "swift",
            "deno",
            "playwright",
        ],
        runner,
    ) && !arguments.iter().any(|word| word.starts_with("workspace"));
    let names: Vec<&String> = names.take(if takes_one { 1 } else { MOST_TASKS }).collect();
    if names.len() == MOST_TASKS {
        tracing::debug!("only the first {MOST_TASKS} tasks of `{runner}` are compared");
    }
    let rest: Vec<String> = arguments
        .iter()
        .filter(|word| !names.contains(word) && !is_listed(&["run", "run-script", "--"], word))
        .cloned()
        .collect();
    let found = names
        .iter()
        .filter_map(|name| Some((task_kind(runner, name)?, (*name).clone(), rest.clone())));
    let found: Vec<Classified> = found.collect();
    if found.is_empty() {
        vec![(CheckKind::Unknown, runner.to_owned(), arguments.to_vec())]
    } else {
        found
    }
}

fn task_kind(runner: &str, name: &str) -> Option<CheckKind> {
    match (runner, name) {
        ("cargo" | "cross", "check") => Some(CheckKind::Build),
        ("gradle" | "gradlew", "build") | ("mvn" | "mvnw", "install" | "package") => {
            Some(CheckKind::Several)
        }
        ("npm", "t") => Some(CheckKind::Test),
        _ => CheckKind::named(name),
    }
}

/// Whether a script's name says that it serves development rather than checking.
pub(crate) fn is_side_task(name: &str) -> bool {
    name.split(|letter: char| !letter.is_ascii_alphanumeric())
        .any(|word| {
            is_listed(NOT_A_CHECK, word) || is_listed(&["start", "format", "fmt", "release"], word)
        })
}
