//! Shell scripts, read with the grammar of Bash.

use tree_sitter::Node;

use crate::project::checks::runs_a_check;
use crate::scan::fastpath::lexer::Lexis;
use crate::scan::fastpath::probe::Probe;
use crate::scan::recognise::construct::{
    Body, Caught, Certainty, Construct, ConstructKind, PRINTED,
};
use crate::scan::recognise::discard::discard;
use crate::scan::recognise::handler::handler;
use crate::scan::recognise::loss::{self, Loss};
use crate::scan::recognise::placeholder::placeholder;
use crate::scan::recognise::profile::{Example, LanguageProfile};
use crate::scan::recognise::site::Site;
use crate::scan::recognise::zones;
use crate::syntax::language;
use crate::syntax::tokens::texts;
use crate::syntax::tree::{child, children};
use crate::syntax::words::{after, has_word, leading_word, says, slice};

pub(crate) static SHELL: LanguageProfile = LanguageProfile {
    language: &language::SHELL,
    lexis: Lexis {
        opaque: true,
        ..Lexis::HASH
    },
    scopes: &["function_definition"],
    recognisers: &[
        ("list", or_true),
        ("heredoc_redirect", or_true),
        ("ERROR", or_true),
        ("if_statement", empty_failure_branch),
        ("command", ignored_trap),
        ("command", errors_off),
        ("function_definition", |site| {
            placeholder(site, site.field("body")?)
        }),
    ],
    probes: &[
        Probe {
            needle: "||",
            zone: zones::whole_file,
        },
        Probe {
            needle: "! ",
            zone: zones::whole_file,
        },
        Probe {
            needle: "trap",
            zone: zones::whole_file,
        },
        Probe {
            needle: "+",
            zone: |found| {
                found
                    .after()
                    .starts_with(char::is_alphabetic)
                    .then_some(0..found.text.len())
            },
        },
        zones::IMPLEMENT,
        zones::TODO,
        zones::FIXME,
    ],
    rescue: None,
    outliner: None,
    examples: EXAMPLES,
};

/// Commands whose failing status is an answer: nothing matched, the files differ, the value is zero.
const ANSWERING: &[&str] = &[
    "grep", "egrep", "fgrep", "rg", "diff", "cmp", "read", "let", "((", "expr", "which", "command",
    "type", "pgrep", "pkill", "shift",
];
/// How far the end of a `set +e` is looked for.
const MOST_COMMANDS: usize = 400;
const TESTS: &[&str] = &["[", "[[", "test"];

fn does_nothing(site: &Site<'_>, command: Node<'_>) -> bool {
    let tokens = site.tokens(command);
    let words: Vec<&str> = texts(&tokens)
        .into_iter()
        .filter(|word| !matches!(*word, "{" | "}" | "(" | ")"))
        .collect();
    let is_simple =
        matches!(command.kind(), "command" | "redirected_statement") || words.len() == 1;
    is_simple
        && matches!(
            words.first().copied(),
            Some("true" | ":" | "/bin/true" | "/usr/bin/true")
        )
}

fn or_true(site: &Site<'_>) -> Option<Construct> {
    let operator = child(site.node, "||")?;
    let parts = children(site.node);
    let fallback = *parts
        .iter()
        .find(|part| part.start_byte() >= operator.end_byte())?;
    let leaves = matches!(
        texts(&site.tokens(fallback)).as_slice(),
        ["exit" | "return", "0"]
    );
    let prints =
        matches!(leading_word(site.text(fallback)), "echo" | "printf") && fallback.kind() != "list";
    if !leaves && !prints && !does_nothing(site, fallback) {
        return None;
    }
    let whole = if site.node.kind() == "heredoc_redirect" {
        site.parent()?
    } else {
        site.node
    };
    let tried = whole.start_byte()..operator.start_byte();
    // `step 2>/dev/null` is known again as the `step` that it was.
    let silenced = slice(site.source, tried.clone()).trim_end();
    let command_end = silenced
        .find(" 2>")
        .or(silenced.find(" >/dev/null"))
        .or(silenced.find(" &>"));
    let subject = tried.start
        ..command_end
            .filter(|_| prints)
            .map_or(tried.end, |length| tried.start + length);
    let construct = Construct::new(
        ConstructKind::Discard("the command's failure is turned into success"),
        operator.start_byte()..fallback.end_byte(),
        subject,
    );
    let command = slice(site.source, tried).rsplit("&&").next()?;
    let stages: Vec<&str> = command.split('|').filter_map(program).collect();
    let may_guard = || {
        !after(site.source, fallback.end_byte())
            .trim_start()
            .is_empty()
            && !runs_a_check(command)
    };
    if prints && is_a_default_or_a_report(site, &stages) && !runs_a_check(command) {
        return None;
    }
    let certainty = match stages.as_slice() {
        [only] if TESTS.contains(only) || leaves && ANSWERING.contains(only) => return None,
        _ if leaves && may_guard() => {
            Certainty::Doubtful("it may be a guard that ends the script early")
        }
        _ if stages.iter().any(|stage| ANSWERING.contains(stage)) => {
            Certainty::Doubtful("this command's status may be an answer")
        }
        _ if prints && !runs_a_check(command) => Certainty::Doubtful(PRINTED),
        _ => Certainty::Sure,
    };
    let lost = match captured_value_is_tested(site) {
        Some(true) if !runs_a_check(command) => Loss::Value,
        Some(_) => Loss::Unknown,
        None => loss::of_code(site, &construct.subject),
    };
    Some(construct.with(certainty).losing(lost))
}

/// `name=$(read || echo none)`, and `check && echo yes || echo no`.
fn is_a_default_or_a_report(site: &Site<'_>, stages: &[&str]) -> bool {
    site.enclosing(&["command_substitution"]).is_some()
        || stages
            .iter()
            .any(|stage| matches!(*stage, "echo" | "printf") || ANSWERING.contains(stage))
        || site
            .parent()
            .is_some_and(|parent| matches!(parent.kind(), "list" | "if_statement"))
}

/// For `name=$(step || true)`, whether the next use of `name` is a test or has a default. `None` for other code.
fn captured_value_is_tested(site: &Site<'_>) -> Option<bool> {
    let assignment = site.enclosing(&["variable_assignment"])?;
    let name = site.field_text(assignment, "name");
    let mut later = after(site.source, assignment.end_byte())
        .lines()
        .take(MOST_COMMANDS);
    let next_use = later.find(|line| has_word(line, name)).unwrap_or_default();
    let tests = ["if", "elif", "case", "while", "for", "test"]
        .contains(&leading_word(next_use.trim_start()));
    Some(tests || says(next_use, &["[ ", ":-", ":?", "grep"]))
}

/// Whether a command turns an option such as `errexit` on (with `-`) or off (with `+`).
pub(crate) fn sets(command: &str, sign: char, option: &str) -> bool {
    let mut words = command
        .split_whitespace()
        .skip_while(|word| matches!(*word, "then" | "else" | "do" | "{" | "("));
    let mut is_named = false;
    words
        .next()
        .is_some_and(|first| first == "set" || first.starts_with("#!"))
        && words
            .take_while(|word| !matches!(*word, "--" | "#"))
            .any(|word| {
                let letters = word.strip_prefix(sign).unwrap_or_default();
                std::mem::replace(&mut is_named, letters.ends_with('o')) && word == option
                    || option == "errexit" && letters.contains('e')
            })
}

/// `set +e`, unless the commands after it have their status read and `set -e` then returns.
fn errors_off(site: &Site<'_>) -> Option<Construct> {
    if !sets(site.text(site.node), '+', "errexit") {
        return None;
    }
    let end = site
        .enclosing(&["subshell", "command_substitution"])
        .map_or(site.source.len(), |scope| scope.end_byte());
    let commands = slice(site.source, site.node.end_byte()..end).split(['\n', ';']);
    let (mut is_read, mut is_tested, mut is_undone) = (false, false, end < site.source.len());
    for command in commands
        .take(MOST_COMMANDS)
        .filter(|command| !command.trim_start().starts_with('#'))
    {
        if sets(command, '-', "errexit") {
            is_undone = true;
            break;
        }
        is_read |= command.contains("$?") || command.contains("PIPESTATUS");
        is_tested |= command.contains("||")
            || program(command).is_some_and(|name| name == "if" || ANSWERING.contains(&name));
    }
    let certainty = match (is_read, is_undone) {
        (true, true) => return None,
        (true, false) => Certainty::Doubtful("a status is read, but `set -e` never returns"),
        _ if is_in_cleanup(site) => Certainty::Doubtful("this only cleans up"),
        _ if is_tested => Certainty::Doubtful("the script may test the commands itself"),
        _ => Certainty::Sure,
    };
    Some(
        discard(
            "the commands after this may fail unnoticed",
            site.node,
            site.node,
        )
        .with(certainty)
        .losing(Loss::Unknown),
    )
}

fn is_in_cleanup(site: &Site<'_>) -> bool {
    site.enclosing(&["function_definition"])
        .is_some_and(|function| {
            says(
                site.field_text(function, "name"),
                &["cleanup", "clean_up", "teardown"],
            )
        })
}

/// The program that a command runs, past `sudo` and the start of `name=$(`.
fn program(command: &str) -> Option<&str> {
    let command = command.trim_start();
    let substituted = command
        .split_whitespace()
        .next()
        .and_then(|first| first.find("$("))
        .map_or(command, |at| after(command, at + 2));
    let name = substituted
        .split_whitespace()
        .find(|word| !matches!(*word, "sudo" | "!" | "\\" | "git") && !word.contains('='));
    if command.starts_with("((") {
        Some("((")
    } else {
        name
    }
}

/// `if ! step; then :; fi`.
fn empty_failure_branch(site: &Site<'_>) -> Option<Construct> {
    let [condition, only] = children(site.node).try_into().ok()?;
    let span = site.first_line(site.node);
    (condition.kind() == "negated_command" && does_nothing(site, only)).then(|| {
        handler(
            Caught::Everything,
            Body::Nothing,
            span,
            site.node.byte_range(),
            condition.byte_range(),
        )
    })
}

fn ignored_trap(site: &Site<'_>) -> Option<Construct> {
    let tokens = (site.field_text(site.node, "name") == "trap").then(|| site.tokens(site.node))?;
    let ignores = matches!(texts(&tokens).as_slice(), [_, action, "ERR"] if matches!(action.trim_matches(['"', '\'']), "" | ":" | "true" | "exit 0"));
    let span = site.node.byte_range();
    ignores.then(|| {
        handler(
            Caught::Everything,
            Body::Nothing,
            span.clone(),
            span.clone(),
            span,
        )
        .losing(Loss::Unknown)
    })
}

const EXAMPLES: &[Example] = &[
    Example {
        rule: "suppression",
        fix: "remove the directive and fix what the tool reports",
        bad: "# shellcheck disable=SC2086\ncp $source $target",
        good: "cp \"$source\" \"$target\"",
    },
    Example {
        rule: "swallowed-error",
        fix: "report the failure and exit with a failing status",
        bad: "if ! ./migrate; then\n  :\nfi",
        good: "if ! ./migrate; then\n  echo \"migration failed\" >&2\n  exit 1\nfi",
    },
    Example {
        rule: "discarded-error",
        fix: "let the command fail, or test for the harmless case first (`rm -f`, `mkdir -p`, `if [ -e file ]`)",
        bad: "mkdir build || true",
        good: "mkdir -p build",
    },
    Example {
        rule: "stub",
        fix: "write the body, or leave the function out until it is needed",
        bad: "deploy() {\n  # TODO: implement\n  :\n}",
        good: "deploy() {\n  rsync -a build/ \"$target\"\n}",
    },
];
