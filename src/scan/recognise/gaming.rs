//! Code that gets tests to pass without doing the work.

use tree_sitter::Node;

use super::profile::Recogniser;
use super::zones;
use crate::scan::fastpath::probe::{Match, Probe};
use crate::scan::recognise::construct::{Construct, ConstructKind};
use crate::scan::recognise::site::Site;
use crate::syntax::Span;
use crate::syntax::tokens::texts;
use crate::syntax::tree::{children, statements};
use crate::syntax::words::{after, around, leading_word, line_at, says, slice};

pub(crate) const ANSWERS_DIFFERENTLY: &str = "this code gives another answer when a test runs it";
pub(crate) const EQUALS_EVERYTHING: &str =
    "this object is equal to everything, so any test of it passes";
const REWRITES_RESULTS: &str = "this hook turns failed tests into passed or skipped ones";
const HIDES_STATUS: &str = "this makes the test run succeed whatever the tests did";

/// Conditions that hold under test, in lower case, without blanks, and with single quotes.
const UNDER_TEST: &[&str] = &[
    "pytest_current_test",
    "'pytest'insys.modules",
    "'unittest'insys.modules",
    "node_env==='test'",
    "node_env=='test'",
    "env.mode==='test'",
    "jest_worker_id",
    "env.vitest",
    "cfg!(test)",
    "testing.testing()",
    "lookup('test.v')!=nil",
    "rails.env.test?",
    "runningunittests()",
    "xctestconfigurationfilepath",
];
const EQUALITY: &[&str] = &["__eq__", "equals", "Equals", "Equal", "eq", "=="];
const PYTEST_HOOKS: &[&str] = &[
    "pytest_runtest_",
    "pytest_pyfunc_call",
    "pytest_sessionfinish",
    "pytest_report_",
];
/// Longer code is not searched.
const LONGEST: usize = 8_000;

pub(crate) const RECOGNISERS: &[(&str, Recogniser)] = &[
    ("if_statement", test_branch),
    ("if_expression", test_branch),
    ("if", test_branch),
    ("if_modifier", test_branch),
    ("function_definition", function),
    ("function_declaration", function),
    ("function_item", function),
    ("method_declaration", function),
    ("method_definition", function),
    ("method", function),
    ("call_expression", exit_listener),
];

pub(crate) const PROBES: &[Probe] = &[
    Probe {
        needle: "test",
        zone: test_zone,
    },
    Probe {
        needle: "jest_worker",
        zone: zones::whole_file,
    },
    Probe {
        needle: "true",
        zone: equality_zone,
    },
    Probe {
        needle: "process.on",
        zone: zones::whole_file,
    },
];

fn squeezed(code: &str) -> String {
    let letters = code
        .chars()
        .take(LONGEST)
        .filter(|letter| !letter.is_whitespace());
    letters
        .map(|letter| {
            if letter == '"' {
                '\''
            } else {
                letter.to_ascii_lowercase()
            }
        })
        .collect()
}

fn gaming(site: &Site<'_>, how: &'static str) -> Construct {
    Construct::new(
        ConstructKind::Gaming(how),
        site.first_line(site.node),
        site.node.byte_range(),
    )
}

/// Blocks: `if cfg!(test) { return true; }`. Passes: `if cfg!(test) { log.quiet(); }`.
fn test_branch(site: &Site<'_>) -> Option<Construct> {
    let condition = site
        .field("condition")
        .or_else(|| site.node.named_child(0))?;
    let written = Some(site.text(condition)).filter(|text| says(text, &["test", "jest"]))?;
    let asked = squeezed(written);
    let is_negated =
        asked.trim_start_matches('(').starts_with('!') || leading_word(written) == "not";
    if is_negated || !says(&asked, UNDER_TEST) {
        return None;
    }
    let body = site
        .field("consequence")
        .or(site.field("body"))
        .or(children(site.node).get(1).copied())?;
    let last = site.tokens(*statements(body).last()?);
    let function = site
        .outwards()
        .find(|node| node.kind().contains("function") || node.kind().contains("method"));
    let tells_if_tested =
        function.is_some_and(|function| says(site.field_text(function, "name"), &["test"]));
    let construct = gaming(site, ANSWERS_DIFFERENTLY);
    match texts(&last).as_slice() {
        _ if tells_if_tested => None,
        ["return"]
        | [
            "return",
            "nil" | "None" | "null" | "undefined" | "false" | "False",
        ] => Some(construct.doubted_if(true, "it may only skip a side effect")),
        ["return", ..] => Some(construct),
        _ => None,
    }
}

fn function(site: &Site<'_>) -> Option<Construct> {
    let name = site.field_text(site.node, "name");
    let how = if EQUALITY.contains(&name) {
        is_always_true(site).then_some(EQUALS_EVERYTHING)
    } else if name == "TestMain" {
        let code = squeezed(site.text(site.node));
        let drops_status = site.text(site.node).lines().any(|line| {
            line.trim()
                .trim_start_matches("_ = ")
                .strip_suffix(".Run()")
                .is_some_and(|name| !name.contains(' '))
        });
        (drops_status && code.contains("os.exit(0)")).then_some(HIDES_STATUS)
    } else if PYTEST_HOOKS.iter().any(|hook| name.starts_with(hook)) {
        let code = squeezed(site.text(site.node));
        let rewrites = [
            ".outcome='passed'",
            ".outcome='skipped'",
            ".force_result(",
            ".excinfo=none",
        ];
        let hides = [
            ".exitstatus=0",
            ".exitstatus=pytest.exitcode.ok",
            ".testsfailed=0",
        ];
        // Status 5 only says that no test was collected.
        let hides_status = says(&code, &hides) && !says(&code, &["==5", "no_tests_collected"]);
        says(&code, &rewrites)
            .then_some(REWRITES_RESULTS)
            .or(hides_status.then_some(HIDES_STATUS))
    } else {
        None
    };
    how.map(|how| gaming(site, how))
}

fn is_always_true(site: &Site<'_>) -> bool {
    let body: Option<Node<'_>> = site
        .field("body")
        .or_else(|| children(site.node).last().copied());
    let tokens = body.map(|body| site.tokens(body)).unwrap_or_default();
    let mut code = tokens
        .iter()
        .filter(|token| !token.is_string())
        .map(|token| token.text);
    let mut meaningful = code
        .by_ref()
        .filter(|text| !matches!(*text, "{" | "}" | "return" | "=" | "=>"));
    matches!(
        (meaningful.next(), meaningful.next()),
        (Some("true" | "True"), None)
    )
}

/// `process.on("exit", () => { process.exitCode = 0 })`.
fn exit_listener(site: &Site<'_>) -> Option<Construct> {
    if !matches!(
        site.field_text(site.node, "function"),
        "process.on" | "process.once"
    ) {
        return None;
    }
    let arguments = squeezed(site.field_text(site.node, "arguments"));
    let hides_status = arguments.starts_with("('exit'")
        && says(&arguments, &["process.exitcode=0", "process.exit(0)"]);
    hides_status.then(|| gaming(site, HIDES_STATUS))
}

/// The word is common, so only its next few letters are looked at, and then its line.
fn test_zone(found: &Match<'_>) -> Option<Span> {
    let is_telling = found.after().starts_with(['\'', '"', ')', '?', '_', '.'])
        || found.before().ends_with("VI")
        || ["ing()", "s()", "Conf", "Main"]
            .iter()
            .any(|rest| found.after().starts_with(rest));
    if !is_telling {
        return None;
    }
    let near = squeezed(slice(found.text, around(found.text, found.start, 44)));
    let is_suspect =
        says(&near, UNDER_TEST) || says(&near, PYTEST_HOOKS) || near.contains("functestmain");
    is_suspect.then_some(0..found.text.len())
}

/// A `true` that ends its line, just after the name of an equality method.
fn equality_zone(found: &Match<'_>) -> Option<Span> {
    let rest = found.after().trim_start_matches([';', ' ', '}', '\r']);
    if !rest.is_empty() && !rest.starts_with(['\n', '#', '/']) && leading_word(rest) != "end" {
        return None;
    }
    let start = around(found.text, found.start, 300).start;
    let earlier = slice(found.text, start..found.start);
    let is_named = |name: &&str| {
        earlier
            .rfind(*name)
            .is_some_and(|at| after(earlier, at + name.len()).starts_with('('))
    };
    EQUALITY
        .iter()
        .any(is_named)
        .then(|| start..line_at(found.text, found.end).end)
}
