//! The directives of each tool.

use super::codes::{
    after_colon, bracketed, commas, covered_less, declared_names, linters, mypy_settings, noqa,
    numbered, pyright_settings, required, rules_turned_off, run_on, shellcheck_keys, spaced,
    spaced_brackets, uncovered,
};
use super::spelling::Place::{
    AfterHash, Anywhere, AnywhereOnTheLine, FirstAfterSlashes, FirstInBlock, FirstOnLastLine,
    FirstOnLine, InLineComment, Opener,
};
use super::spelling::Target::{Command, Expected, File, Line, LineOrTop, Next, RegionOrLine, Top};
use super::spelling::{Spelling, spelled};

pub(super) const SPELLINGS: &[&[Spelling]] = &[
    PYTHON,
    GO,
    JAVASCRIPT,
    JVM_AND_DOTNET,
    RUBY_AND_PHP,
    NATIVE,
    ANY_LANGUAGE,
    NO_GRAMMAR,
];

const ALL: &[&str] = &[];
const PY: &[&str] = &["python"];
const JS: &[&str] = &["javascript", "typescript"];
const C: &[&str] = &["c", "cpp"];
const JVM: &[&str] = &["java", "kotlin"];
/// Matches no language's id, so these count only where there is no grammar.
const OTHER: &[&str] = &["other"];

#[rustfmt::skip]
const PYTHON: &[Spelling] = &[
    spelled("noqa", PY, "noqa", "noqa").any_case().at(AfterHash).on(Line).listing(|rest| if run_on(rest).is_some() { None } else { noqa(rest) }),
    spelled("noqa", PY, "noqa", "# noqa").any_case().at(Anywhere).on(Line).listing(run_on),
    spelled("noqa", PY, "noqa", "ruff~:~noqa$").any_case().own_line().at(AfterHash).on(File).listing(noqa),
    spelled("noqa", PY, "noqa", "flake8~:~noqa").any_case().own_line().at(AfterHash).on(File).listing(noqa),
    spelled("noqa", PY, "noqa", "flake8=~noqa").any_case().own_line().at(AfterHash).on(File).listing(noqa),
    spelled("isort", PY, "isort", "isort:~skip_file$").at(Anywhere).on(File),
    spelled("isort", PY, "isort", "isort:~off$").own_line().at(Anywhere).until("isort:~on"),
    spelled("pylint", PY, "pylint", "pylint~:~disable-msg~=").at(Anywhere).on(RegionOrLine).listing(required).until("pylint~:~enable"),
    spelled("noqa", PY, "ruff", "ruff~:~disable$").own_line().listing(spaced_brackets).until("ruff~:~enable"),
    spelled("noqa", PY, "ruff", "ruff~:~ignore$").at(AfterHash).listing(spaced_brackets),
    spelled("noqa", PY, "ruff", "ruff~:~file-ignore$").own_line().on(File).listing(spaced_brackets),
    spelled("type: ignore", PY, "ignore", "type:~ignore$").at(AfterHash).on(LineOrTop).listing(spaced_brackets),
    spelled("type: ignore", PY, "mypy:", "# mypy:").at(Opener).own_line().on(File).listing(mypy_settings),
    spelled("pyright", PY, "pyright:", "pyright:~ignore$").at(AfterHash).listing(spaced_brackets),
    spelled("pyright", PY, "pyright:", "pyright:").own_line().on(File).listing(pyright_settings),
    spelled("ty", PY, "ignore", "ty:~ignore$").at(AfterHash).listing(spaced_brackets),
    spelled("pyrefly", PY, "ignore", "pyrefly:~ignore").at(AfterHash).listing(spaced_brackets),
    spelled("pyre", PY, "ignore", "pyre-ignore").listing(bracketed),
    spelled("pyre", PY, "pyre-fixme", "pyre-fixme$").listing(bracketed),
    spelled("pytype", PY, "pytype:", "pytype:~disable~=").at(AfterHash).on(RegionOrLine).listing(required).until("pytype:~enable"),
    spelled("pylint", PY, "pylint", "pylint~:~disable~=").at(Anywhere).on(RegionOrLine).listing(required).until("pylint~:~enable"),
    spelled("pylint", PY, "pylint", "pylint~:~disable-next~=").at(Anywhere).on(Next).listing(required),
    spelled("pylint", PY, "pylint", "pylint~:~skip-file$").at(Anywhere).on(File),
    spelled("pylint", PY, "pylint", "pylint~:~disable-all$").at(Anywhere).on(File),
    spelled("nosec", PY, "nosec", "nosec").at(AfterHash).on(Line).listing(numbered),
    spelled("no cover", PY, "pragma", "pragma").at(AfterHash).listing(uncovered),
    spelled("no cover", PY, "pragma", "PRAGMA").at(AfterHash).listing(uncovered),
];

#[rustfmt::skip]
const GO: &[Spelling] = &[
    spelled("nolint", &["go"], "nolint", "nolint").at(FirstAfterSlashes).listing(linters),
    spelled("nosec", &["go"], "nosec", "#nosec$").at(FirstOnLine).listing(numbered),
    spelled("nosec", &["go"], "gosec:", "gosec:disable$").listing(numbered),
    spelled("staticcheck", &["go"], "lint:", "//lint:ignore ").at(Opener).listing(required),
    spelled("staticcheck", &["go"], "lint:", "//lint:file-ignore ").at(Opener).on(File).listing(required),
    spelled("revive", &["go"], "revive:", "revive:disable$").listing(after_colon).until("revive:enable"),
    spelled("revive", &["go"], "revive:", "revive:disable-line$").listing(after_colon),
    spelled("revive", &["go"], "revive:", "revive:disable-next-line$").listing(after_colon),
    spelled("coverage-ignore", &["go"], "coverage-ignore", "coverage-ignore$"),
];

#[rustfmt::skip]
const JAVASCRIPT: &[Spelling] = &[
    spelled("eslint", JS, "eslint", "eslint-disable-next-line$").on(Next).listing(commas),
    spelled("eslint", JS, "eslint", "eslint-disable-line$").on(Line).listing(commas),
    spelled("eslint", JS, "eslint", "eslint-disable$").at(FirstInBlock).listing(commas).until("eslint-enable"),
    spelled("eslint", JS, "eslint", "eslint ").at(FirstInBlock).on(File).listing(rules_turned_off),
    spelled("eslint global", JS, "global", "global ").at(FirstInBlock).on(File).listing(declared_names),
    spelled("eslint global", JS, "global", "globals ").at(FirstInBlock).on(File).listing(declared_names),
    spelled("eslint exported", JS, "exported", "exported ").at(FirstInBlock).on(File).listing(declared_names),
    spelled("vue", OTHER, "@vue-", "@vue-ignore$").on(Next),
    spelled("vue", OTHER, "@vue-", "@vue-expect-error$").on(Expected),
    spelled("vue", OTHER, "@vue-", "@vue-skip$").on(Next),
    spelled("eslint", JS, "oxlint", "oxlint-disable-next-line$").on(Next).listing(commas),
    spelled("eslint", JS, "oxlint", "oxlint-disable-line$").on(Line).listing(commas),
    spelled("eslint", JS, "oxlint", "oxlint-disable$").listing(commas).until("oxlint-enable"),
    spelled("tsc", JS, "@ts-", "@ts-ignore").at(FirstOnLastLine).on(Next),
    spelled("tsc", JS, "@ts-", "@ts-expect-error").at(FirstOnLastLine).on(Expected),
    spelled("tsc", JS, "@ts-", "@ts-nocheck$").any_case().at(FirstAfterSlashes).on(Top),
    spelled("biome", JS, "biome-", "biome-ignore ").at(FirstOnLine).on(Next).listing(|rest| spaced(rest).filter(|_| !rest.starts_with("format"))),
    spelled("biome", JS, "biome-", "biome-ignore-all ").at(FirstOnLine).on(File).listing(|rest| spaced(rest).filter(|_| !rest.starts_with("format"))),
    spelled("biome", JS, "biome-", "biome-ignore-start ").at(FirstOnLine).listing(spaced).until("biome-ignore-end"),
    spelled("deno", JS, "deno-", "deno-lint-ignore$").on(Next).listing(spaced),
    spelled("deno", JS, "deno-", "deno-lint-ignore-file$").on(File).listing(spaced),
    spelled("tslint", JS, "tslint:", "tslint:disable$").listing(spaced).until("tslint:enable"),
    spelled("tslint", JS, "tslint:", "tslint:disable-next-line$").on(Next).listing(spaced),
    spelled("tslint", JS, "tslint:", "tslint:disable-line$").on(Line).listing(spaced),
    spelled("flow", JS, "flowfixme", "FlowFixMe").at(Anywhere).listing(bracketed),
    spelled("svelte", JS, "svelte-ignore", "svelte-ignore ").on(Next).listing(spaced),
    spelled("coverage", JS, "istanbul", "istanbul ignore ").listing(covered_less),
    spelled("coverage", JS, "8 ignore", "c8 ignore ").listing(covered_less),
    spelled("coverage", JS, "8 ignore", "v8 ignore ").listing(covered_less),
    spelled("coverage", JS, "node:coverage", "node:coverage ").listing(|rest| covered_less(rest.trim_start_matches("ignore "))),
];

#[rustfmt::skip]
const JVM_AND_DOTNET: &[Spelling] = &[
    spelled("pmd", &["java"], "nopmd", "NOPMD").at(Anywhere).on(Line),
    spelled("checkstyle", &["java"], "checkstyle", "CHECKSTYLE~:~OFF$").at(Anywhere).until("CHECKSTYLE~:~ON"),
    spelled("checkstyle", &["java"], "checkstyle", "CHECKSTYLE.OFF").at(Anywhere).listing(after_colon).until("CHECKSTYLE.ON"),
    spelled("checkstyle", &["java"], "checkstyle", "SUPPRESS CHECKSTYLE$").at(Anywhere),
    spelled("noinspection", JVM, "noinspection", "noinspection ").on(Next).listing(commas),
    spelled("ktlint", &["kotlin"], "ktlint-", "ktlint-disable$").on(RegionOrLine).listing(spaced).until("ktlint-enable"),
    spelled("resharper", &["csharp"], "resharper", "ReSharper disable once ").on(Next).listing(commas),
    spelled("resharper", &["csharp"], "resharper", "ReSharper disable ").listing(|rest| commas(rest).filter(|_| !rest.starts_with("once "))).until("ReSharper restore"),
];

#[rustfmt::skip]
const RUBY_AND_PHP: &[Spelling] = &[
    spelled("rubocop", &["ruby"], "rubocop", "rubocop~:~disable$").at(AfterHash).on(RegionOrLine).listing(required).until("rubocop~:~enable"),
    spelled("rubocop", &["ruby"], "rubocop", "rubocop~:~todo$").at(AfterHash).on(RegionOrLine).listing(required).until("rubocop~:~enable"),
    spelled("rubocop", &["ruby"], "standard", "standard~:~disable$").at(AfterHash).on(RegionOrLine).listing(required).until("standard~:~enable"),
    spelled("simplecov", &["ruby"], ":nocov:", ":nocov:").own_line().until(":nocov:"),
    spelled("steep", &["ruby"], "steep:", "steep:ignore$").listing(|rest| (!rest.starts_with(":end")).then(Vec::new)),
    spelled("sorbet", &["ruby"], "typed:", "typed:~ignore$").on(Top),
    spelled("phpcs", &["php"], "phpcs:", "phpcs:ignore$").any_case().at(FirstOnLine).listing(commas),
    spelled("phpcs", &["php"], "phpcs:", "phpcs:disable$").any_case().at(FirstOnLine).listing(commas).until("phpcs:enable"),
    spelled("phpcs", &["php"], "phpcs:", "phpcs:ignoreFile$").any_case().at(FirstOnLine).on(File),
    spelled("phpcs", &["php"], "@codingstandards", "@codingStandardsIgnoreLine").at(Anywhere),
    spelled("phpcs", &["php"], "@codingstandards", "@codingStandardsIgnoreFile").at(Anywhere).on(File),
    spelled("phpcs", &["php"], "@codingstandards", "@codingStandardsIgnoreStart").at(Anywhere).until("@codingStandardsIgnoreEnd"),
    spelled("phpstan", &["php"], "@phpstan-ignore", "@phpstan-ignore$").at(Anywhere).listing(commas),
    spelled("phpstan", &["php"], "@phpstan-ignore", "@phpstan-ignore-line$").at(Anywhere).on(Line),
    spelled("phpstan", &["php"], "@phpstan-ignore", "@phpstan-ignore-next-line$").at(Anywhere).on(Next),
    spelled("psalm", &["php"], "suppress", "@psalm-suppress ").at(Anywhere).listing(required),
    spelled("phan", &["php"], "suppress", "@phan-suppress").at(Anywhere),
    spelled("phpmd", &["php"], "suppress", "@SuppressWarnings").at(Anywhere).listing(|rest| bracketed(rest).filter(|_| rest.contains("PHPMD"))),
    spelled("phpunit", &["php"], "@codecoverageignore", "@codeCoverageIgnore$").at(Anywhere),
    spelled("phpunit", &["php"], "@codecoverageignore", "@codeCoverageIgnoreStart").at(Anywhere).until("@codeCoverageIgnoreEnd"),
];

#[rustfmt::skip]
const NATIVE: &[Spelling] = &[
    spelled("swiftlint", &["swift"], "swiftlint:", "swiftlint:disable ").at(InLineComment).listing(spaced).until("swiftlint:enable"),
    spelled("swiftlint", &["swift"], "swiftlint:", "swiftlint:disable:next ").at(InLineComment).on(Next).listing(spaced),
    spelled("swiftlint", &["swift"], "swiftlint:", "swiftlint:disable:this ").at(InLineComment).on(Line).listing(spaced),
    spelled("swiftlint", &["swift"], "swiftlint:", "swiftlint:disable:previous ").at(InLineComment).listing(spaced),
    spelled("clang-tidy", C, "nolint", "NOLINT$").at(AnywhereOnTheLine).on(Line).listing(bracketed),
    spelled("clang-tidy", C, "nolint", "NOLINTNEXTLINE$").at(AnywhereOnTheLine).on(Next).listing(bracketed),
    spelled("clang-tidy", C, "nolint", "NOLINTBEGIN$").at(AnywhereOnTheLine).listing(bracketed).until("NOLINTEND"),
    spelled("cppcheck", C, "cppcheck-", "cppcheck-suppress$").listing(|rest| commas(rest.trim_start().trim_start_matches('['))),
    spelled("cppcheck", C, "cppcheck-", "cppcheck-suppress-file$").on(File).listing(commas),
    spelled("cppcheck", C, "cppcheck-", "cppcheck-suppress-begin$").listing(commas).until("cppcheck-suppress-end"),
    spelled("coverity", C, "coverity[", "coverity").listing(|rest| bracketed(rest).filter(|_| rest.starts_with('['))),
    spelled("flawfinder", C, "flawfinder", "flawfinder~:~ignore$").any_case(),
    spelled("shellcheck", &["shell"], "shellcheck", "shellcheck ").own_line().on(Command).listing(shellcheck_keys),
];

#[rustfmt::skip]
const ANY_LANGUAGE: &[Spelling] = &[
    spelled("sonar", ALL, "nosonar", "NOSONAR$").at(Anywhere).on(Line),
    spelled("semgrep", ALL, "nosem", "nosemgrep$").at(AfterHash).listing(after_colon),
    spelled("semgrep", ALL, "nosem", "nosem$").at(AfterHash).listing(after_colon),
    spelled("gitleaks", ALL, "gitleaks:allow", "gitleaks:allow").at(Anywhere).on(Line),
    spelled("trufflehog", ALL, "trufflehog:ignore", "trufflehog:ignore").at(Anywhere).on(Line),
    spelled("detect-secrets", ALL, "allowlist", "pragma:~allowlist ").at(AfterHash).listing(|rest| rest.contains("secret").then(Vec::new)),
    spelled("codeql", ALL, "codeql[", "codeql").listing(|rest| bracketed(rest).filter(|_| rest.starts_with('['))),
    spelled("lcov", ALL, "_excl_", "LCOV_EXCL_LINE").at(Anywhere).on(Line),
    spelled("lcov", ALL, "_excl_", "LCOV_EXCL_START").at(Anywhere).until("LCOV_EXCL_STOP"),
    spelled("lcov", ALL, "_excl_", "GCOVR_EXCL_LINE").at(Anywhere).on(Line),
    spelled("lcov", ALL, "_excl_", "GCOVR_EXCL_START").at(Anywhere).until("GCOVR_EXCL_STOP"),
];

#[rustfmt::skip]
const NO_GRAMMAR: &[Spelling] = &[
    spelled("hadolint", OTHER, "hadolint", "hadolint ignore~=").on(Next).listing(required),
    spelled("hadolint", OTHER, "hadolint", "hadolint global ignore~=").on(File).listing(required),
    spelled("yamllint", OTHER, "yamllint", "yamllint disable$").listing(spaced).until("yamllint enable"),
    spelled("yamllint", OTHER, "yamllint", "yamllint disable-line$").listing(spaced),
    spelled("yamllint", OTHER, "yamllint", "yamllint disable-file$").on(File),
    spelled("zizmor", OTHER, "zizmor:", "zizmor:~ignore").listing(bracketed),
    spelled("checkov", OTHER, "checkov:", "checkov:skip=").listing(spaced),
    spelled("trivy", OTHER, "tfsec:", "tfsec:ignore:").listing(commas),
    spelled("trivy", OTHER, "trivy:", "trivy:ignore:").listing(commas),
    spelled("tflint", OTHER, "tflint-", "tflint-ignore:").listing(commas),
    spelled("tflint", OTHER, "tflint-", "tflint-ignore-file:").on(File).listing(commas),
    spelled("stylelint", OTHER, "stylelint-", "stylelint-disable$").listing(commas).until("stylelint-enable"),
    spelled("stylelint", OTHER, "stylelint-", "stylelint-disable-line$").listing(commas),
    spelled("stylelint", OTHER, "stylelint-", "stylelint-disable-next-line$").listing(commas),
    spelled("markdownlint", OTHER, "markdownlint-", "markdownlint-disable$").listing(spaced).until("markdownlint-enable"),
    spelled("markdownlint", OTHER, "markdownlint-", "markdownlint-disable-line$").listing(spaced),
    spelled("markdownlint", OTHER, "markdownlint-", "markdownlint-disable-next-line$").listing(spaced),
    spelled("markdownlint", OTHER, "markdownlint-", "markdownlint-disable-file$").on(File).listing(spaced),
    spelled("luacheck", OTHER, "luacheck:", "luacheck:~ignore$").listing(spaced),
    spelled("lua", OTHER, "@diagnostic", "@diagnostic disable").listing(|rest| commas(rest.split_once(':').map_or("", |(_, codes)| codes))),
    spelled("dart", OTHER, "// ignore", "// ignore:").at(Anywhere).listing(|rest| required(rest).filter(|codes| codes.iter().all(|code| code.contains('_')))),
    spelled("dart", OTHER, "ignore_for_file", "ignore_for_file:").on(File).listing(required),
    spelled("scalastyle", OTHER, "scalastyle:", "scalastyle:off$").listing(spaced).until("scalastyle:on"),
    spelled("scalastyle", OTHER, "scalastyle:", "scalastyle:ignore$").listing(spaced),
    spelled("scalafix", OTHER, "scalafix:", "scalafix:off$").listing(commas).until("scalafix:on"),
    spelled("scalafix", OTHER, "scalafix:", "scalafix:ok$").listing(commas),
    spelled("credo", OTHER, "credo:", "credo:disable-for-").listing(spaced),
    spelled("perlcritic", OTHER, "no critic", "no critic$").at(AfterHash).listing(|rest| bracketed(rest.trim_start())),
    spelled("buf", OTHER, "buf:lint", "buf:lint:ignore ").listing(commas),
    spelled("solhint", OTHER, "solhint-", "solhint-disable").listing(spaced),
    spelled("lintr", OTHER, "nolint", "# nolint$").at(Anywhere).listing(|rest| after_colon(rest).filter(|_| !rest.starts_with(" end"))),
];
