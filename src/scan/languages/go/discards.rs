//! Go's errors that are assigned to `_`.

use tree_sitter::Node;

use super::names::{FUNCTIONS, is_in_test};
use super::reads;
use crate::scan::fastpath::probe::Match;
use crate::scan::recognise::construct::{Certainty, Construct};
use crate::scan::recognise::discard::discard;
use crate::scan::recognise::dummy::{self, dummy_use};
use crate::scan::recognise::loss::{self, Loss};
use crate::scan::recognise::site::Site;
use crate::scan::recognise::zones;
use crate::syntax::Span;
use crate::syntax::tokens::leading_path;
use crate::syntax::tree::children;
use crate::syntax::words::{line_at, names_an_error, says, slice, trailing_word, words};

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
const WRITERS: &[&str] = &[
    "os.WriteFile",
    "os.Mkdir",
    "os.MkdirAll",
    "os.Rename",
    "os.Remove",
    "os.RemoveAll",
    "os.Chmod",
    "os.Chown",
    "os.Symlink",
    "os.Link",
    "os.Truncate",
    "io.Copy",
];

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
        return Some(
            discard("the error is assigned to `_`", site.node, site.node).losing(Loss::Unknown),
        );
    }
    let ([call], Some(last)) = (values.as_slice(), targets.last()) else {
        return None;
    };
    if !is_blank(last) {
        return None;
    }
    if call.kind() != "call_expression" {
        return dummy_use(site, *call);
    }
    let lost = loss::of_call(site, *call);
    let construct = discard("the call's error is assigned to `_`", site.node, *call).losing(lost);
    let value = targets.first().filter(|first| !is_blank(first));
    Some(match (certainty(site, *call)?, value) {
        (Certainty::Sure, Some(value)) if lost != Loss::Effect => {
            reads::weigh(site, site.text(*value), construct)
        }
        (Certainty::Unlikely, Some(_))
            if is_in_test(site) || !site.text(*call).contains("Exec") =>
        {
            construct.with(Certainty::Harmless)
        }
        // Nothing but a linter's complaint about an error makes anyone write `_ = call()`.
        (Certainty::Unlikely, None) if lost != Loss::Value => {
            construct.doubted_if(is_in_test(site), "the test may fail anyway")
        }
        (certainty, _) => construct.with(certainty),
    })
}

/// A statement that is only a call of the standard library that writes: `os.WriteFile(path, data, 0o600)`.
pub(super) fn bare_call(site: &Site<'_>) -> Option<Construct> {
    let call = site
        .node
        .named_child(0)
        .filter(|call| call.kind() == "call_expression")?;
    // With a directive it is that rule's finding, and one is enough.
    let is_silenced = says(
        slice(
            site.source,
            call.end_byte()..line_at(site.source, call.end_byte()).end,
        ),
        &["nolint", "nosec"],
    );
    (WRITERS.contains(&site.field_text(call, "function")) && !is_silenced).then(|| {
        discard("the call's error is not looked at", call, call).losing(loss::of_call(site, call))
    })
}

pub(super) fn bare_call_zone(found: &Match<'_>) -> Option<Span> {
    let line = slice(found.text, found.start..dummy::zone(found)?.end);
    WRITERS
        .iter()
        .any(|name| line.starts_with(name))
        .then(|| zones::statement(found))
}

fn certainty(site: &Site<'_>, call: Node<'_>) -> Option<Certainty> {
    let function = call.child_by_field_name("function")?;
    let (tokens, name) = (site.tokens(function), trailing_word(site.text(function)));
    let path = leading_path(&tokens);
    let root = *path.first()?;
    let is_known = |(package, starts): &(&str, &[&str])| {
        *package == root && path.len() > 1 && starts.iter().any(|start| name.starts_with(start))
    };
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
        _ => Certainty::Unlikely,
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

/// A `_` among the targets of an assignment.
pub(super) fn zone(found: &Match<'_>) -> Option<Span> {
    let rest = found.after().trim_start();
    let is_last = rest.starts_with(":=") || rest.starts_with('=');
    let line = slice(found.text, found.end..line_at(found.text, found.end).end);
    let among_errors = || {
        rest.starts_with(',')
            && line
                .split_once('=')
                .is_none_or(|(_, values)| words(values).any(names_an_error))
    };
    // What the following lines do with the other value decides the level.
    let with_block = || {
        Some(
            found.start
                ..zones::statement(found)
                    .end
                    .max(zones::indented_block(found)?.end),
        )
    };
    (found.is_keyword() && (is_last || among_errors())).then(with_block)?
}
