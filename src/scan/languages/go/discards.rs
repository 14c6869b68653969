//! Go's errors that are assigned to `_`.

use tree_sitter::Node;

use super::FUNCTIONS;
use super::branches::tested_error;
use crate::scan::fastpath::probe::Match;
use crate::scan::recognise::construct::{Certainty, Construct};
use crate::scan::recognise::discard::{CLEAN_UP, UNKNOWN_TYPE, cleans_up, discard};
use crate::scan::recognise::site::Site;
use crate::scan::recognise::zones;
use crate::syntax::Span;
use crate::syntax::tokens::{leading_path, texts};
use crate::syntax::tree::children;
use crate::syntax::words::{line_at, names_an_error, trailing_word, words};

/// Packages, and the starts of the names of their functions whose last result is an error.
const FALLIBLE: &[(&str, &[&str])] = &[
    (
        "os",
        &[
            "Ch",
            "Create",
            "Open",
            "Read",
            "Write",
            "Mkdir",
            "Remove",
            "Rename",
            "Stat",
            "Lstat",
            "Symlink",
            "Link",
            "Truncate",
            "Setenv",
            "Unsetenv",
            "Getwd",
            "Hostname",
            "Executable",
            "User",
            "Pipe",
        ],
    ),
    ("io", &["Copy", "ReadAll", "ReadFull", "ReadAtLeast"]),
    ("ioutil", &["Read", "Write", "Temp"]),
    ("strconv", &["Atoi", "Parse", "Unquote"]),
    ("json", ENCODING),
    ("xml", ENCODING),
    ("yaml", ENCODING),
    ("toml", ENCODING),
    ("gob", ENCODING),
    ("proto", ENCODING),
    ("base64", &["Decode"]),
    ("hex", &["Decode"]),
    ("binary", &["Read", "Write"]),
    ("time", &["Parse", "LoadLocation"]),
    (
        "url",
        &["Parse", "QueryUnescape", "PathUnescape", "JoinPath"],
    ),
    (
        "http",
        &[
            "Get",
            "Post",
            "Head",
            "NewRequest",
            "ListenAndServe",
            "Serve",
        ],
    ),
    (
        "net",
        &[
            "Dial",
            "Listen",
            "Lookup",
            "Resolve",
            "SplitHostPort",
            "ParseCIDR",
        ],
    ),
    (
        "filepath",
        &["Abs", "Rel", "Glob", "Walk", "EvalSymlinks", "Match"],
    ),
    ("regexp", &["Compile", "Match"]),
    (
        "exec",
        &["LookPath", "Run", "Start", "Output", "CombinedOutput"],
    ),
    ("sql", &["Open"]),
    ("fmt", &["Sscan", "Errorf"]),
];
const ENCODING: &[&str] = &["Marshal", "Unmarshal", "Encode", "Decode"];
/// Packages and functions whose last result is not an error.
const INFALLIBLE: &[&str] = &[
    "strings",
    "bytes",
    "utf8",
    "slices",
    "maps",
    "math",
    "bits",
    "sort",
    "runtime",
    "context",
    "reflect",
    "recover",
    "len",
    "copy",
    "append",
    "make",
    "new",
    "LookupEnv",
    "Split",
    "Sprintf",
    "Sprint",
    "Cut",
    "Caller",
];

pub(super) fn blank(site: &Site<'_>) -> Option<Construct> {
    assigned(site, &children(site.field("left")?), site.field("right")?)
}

/// Outside a function or with a type, `var _ = x` registers something or checks an interface.
pub(super) fn blank_variable(site: &Site<'_>) -> Option<Construct> {
    site.enclosing(FUNCTIONS)?;
    let parts = children(site.node);
    let (values, names) = parts.split_last()?;
    (site.field("type").is_none()).then(|| assigned(site, names, *values))?
}

fn assigned(site: &Site<'_>, targets: &[Node<'_>], values: Node<'_>) -> Option<Construct> {
    let values = children(values);
    let is_blank = |target: &Node<'_>| site.text(*target) == "_";
    let is_named_error = |(target, value): (&Node<'_>, &Node<'_>)| {
        is_blank(target) && value.kind() == "identifier" && names_an_error(site.text(*value))
    };
    if targets.len() == values.len() && targets.iter().zip(&values).any(is_named_error) {
        return Some(discard(
            "the error is assigned to `_`",
            site.node,
            site.node,
        ));
    }
    let ([call], Some(last)) = (values.as_slice(), targets.last()) else {
        return None;
    };
    let certainty =
        (is_blank(last) && call.kind() == "call_expression").then(|| certainty(site, *call))??;
    Some(discard("the call's error is assigned to `_`", site.node, *call).with(certainty))
}

fn certainty(site: &Site<'_>, call: Node<'_>) -> Option<Certainty> {
    let function = call.child_by_field_name("function")?;
    let (tokens, name) = (site.tokens(function), trailing_word(site.text(function)));
    let path = leading_path(&tokens);
    let root = *path.first()?;
    let is_known = |(package, starts): &(&str, &[&str])| {
        *package == root && path.len() > 1 && starts.iter().any(|start| name.starts_with(start))
    };
    if cleans_up(site, name, call, is_leaving(site))
        || texts(&site.tokens(call)).contains(&"Discard")
    {
        return Some(CLEAN_UP);
    }
    if FALLIBLE.iter().any(is_known) && !matches!(path.as_slice(), ["os", "Stdout" | "Stderr", ..])
    {
        return Some(Certainty::Sure);
    }
    if INFALLIBLE.contains(&root) || INFALLIBLE.contains(&name) {
        return None;
    }
    let on_own_type = || {
        site.enclosing(&["method_declaration"])
            .and_then(|method| words(site.field_text(method, "receiver")).next())
            == Some(root)
    };
    let declared = site.declarations.named(name).iter().filter(|declaration| {
        match declaration.kind.as_str() {
            "function_declaration" => tokens.len() == 1,
            "method_declaration" | "method_elem" => {
                tokens.len() > 1
                    && !FALLIBLE.iter().any(|(package, _)| *package == root)
                    && (on_own_type() || !COMMON_METHODS.contains(&name))
            }
            _ => false,
        }
    });
    let results: Vec<bool> = declared
        .take(50)
        .map(|declaration| words(&declaration.result).next_back() == Some("error"))
        .collect();
    Some(match (results.contains(&true), results.contains(&false)) {
        (true, false) => Certainty::Sure,
        (false, true) => Certainty::Harmless,
        _ => UNKNOWN_TYPE,
    })
}

/// So many types have these that one declared in the file says nothing about a call.
const COMMON_METHODS: &[&str] = &[
    "Write",
    "WriteString",
    "Read",
    "Get",
    "Set",
    "Load",
    "Value",
    "Next",
];

/// Whether the site runs on the way out: deferred, in a test's clean-up, or after another error.
fn is_leaving(site: &Site<'_>) -> bool {
    site.outwards().any(|node| match node.kind() {
        "defer_statement" => true,
        "call_expression" => site.field_text(node, "function").ends_with("Cleanup"),
        "if_statement" => tested_error(site, node).is_some(),
        _ => false,
    })
}

/// A `_` among the targets of an assignment.
pub(super) fn zone(found: &Match<'_>) -> Option<Span> {
    let rest = found.after().trim_start();
    let is_last = rest.starts_with(":=") || rest.starts_with('=');
    let line =
        crate::syntax::words::slice(found.text, found.end..line_at(found.text, found.end).end);
    let among_errors = || {
        rest.starts_with(',')
            && line
                .split_once('=')
                .is_none_or(|(_, values)| words(values).any(names_an_error))
    };
    (found.is_keyword() && (is_last || among_errors())).then(|| zones::statement(found))
}
