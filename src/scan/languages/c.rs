//! C, and what C++ takes from it.

use tree_sitter::Node;

use crate::scan::fastpath::lexer::Lexis;
use crate::scan::fastpath::probe::{Match, Probe};
use crate::scan::recognise::annotation::{directive, pragma_region};
use crate::scan::recognise::construct::{Certainty, Construct};
use crate::scan::recognise::discard::discard;
use crate::scan::recognise::placeholder::placeholder;
use crate::scan::recognise::profile::{Example, LanguageProfile};
use crate::scan::recognise::site::Site;
use crate::scan::recognise::zones;
use crate::syntax::Span;
use crate::syntax::language;
use crate::syntax::words::{has_word, trailing_word};

pub(super) static C: LanguageProfile = LanguageProfile {
    language: &language::C,
    lexis: Lexis {
        ambiguous: &["#if", "#el", "#endif"],
        ..Lexis::C_LIKE
    },
    scopes: &["function_definition"],
    recognisers: &[
        ("preproc_call", pragma),
        ("preproc_arg", pragma_operator),
        ("string_literal", pragma_operator),
        ("cast_expression", cast_to_void),
        ("function_definition", function),
    ],
    probes: &[PRAGMA, VOID, zones::IMPLEMENT, zones::TODO, zones::FIXME],
    rescue: None,
    outliner: None,
    examples: EXAMPLES,
};

pub(super) const PRAGMA: Probe = Probe {
    needle: "pragma",
    zone: |found| (!found.after().trim_start().starts_with("once")).then(|| zones::here(found))?,
};
pub(super) const VOID: Probe = Probe {
    needle: "void",
    zone: cast_zone,
};

/// Library calls that report failure in their result.
const FALLIBLE: &[&str] = &[
    "write",
    "read",
    "fwrite",
    "fread",
    "pwrite",
    "pread",
    "send",
    "recv",
    "fsync",
    "fdatasync",
    "ftruncate",
    "rename",
    "mkdir",
    "chdir",
    "chmod",
    "chown",
    "fchown",
    "setuid",
    "setgid",
    "seteuid",
    "setegid",
    "system",
    "pipe",
    "dup2",
    "link",
    "symlink",
    "unlink",
    "remove",
    "scanf",
    "fscanf",
    "fgets",
    "fseek",
];

pub(super) fn pragma(site: &Site<'_>) -> Option<Construct> {
    let is_pragma = trailing_word(site.field_text(site.node, "directive")) == "pragma";
    is_pragma.then(|| silencing(site, site.field_text(site.node, "argument")))?
}

/// `_Pragma("...")`, in code or in the body of a macro.
pub(super) fn pragma_operator(site: &Site<'_>) -> Option<Construct> {
    let text = site.text(site.node);
    if site.node.kind() == "preproc_arg" {
        return text
            .split("_Pragma")
            .skip(1)
            .find_map(|operand| silencing(site, operand));
    }
    let lead = site
        .source
        .get(..site.node.start_byte())?
        .trim_end()
        .strip_suffix('(')?;
    (trailing_word(lead.trim_end()) == "_Pragma").then(|| silencing(site, text))?
}

fn silencing(site: &Site<'_>, pragma: &str) -> Option<Construct> {
    let code = pragma.split("//").next()?.split("/*").next()?;
    let words: Vec<&str> = code
        .split(|c: char| c.is_whitespace() || "\"\\():,".contains(c))
        .filter(|word| !word.is_empty())
        .collect();
    let codes = match words.as_slice() {
        ["GCC" | "clang", "diagnostic", "ignored", warning, ..] => std::slice::from_ref(warning),
        ["GCC" | "clang", "system_header", ..] => &[],
        ["warning", "disable" | "suppress", codes @ ..]
        | ["diag_suppress" | "nv_diag_suppress", codes @ ..] => codes,
        _ => return None,
    };
    let (reach, subject) = pragma_region(site, "ragma", &["pop", "default"]);
    Some(directive(
        "pragma",
        codes.iter().map(|code| (*code).to_owned()).collect(),
        reach,
        site.first_line(site.node),
        subject,
    ))
}

pub(super) fn cast_to_void(site: &Site<'_>) -> Option<Construct> {
    let value = site
        .field("value")
        .filter(|_| site.field_text(site.node, "type") == "void")?;
    let call = if value.kind() == "unary_expression" {
        value.child_by_field_name("argument")?
    } else {
        value
    };
    dropped_result(site, call, "the call's result is cast to `void`")
}

pub(super) fn dropped_result(
    site: &Site<'_>,
    call: Node<'_>,
    how: &'static str,
) -> Option<Construct> {
    let name = call.child_by_field_name("function").map(|callee| {
        site.text(callee)
            .trim_start_matches("std")
            .trim_start_matches("::")
    })?;
    let certainty = if FALLIBLE.contains(&name) {
        Certainty::Sure
    } else {
        Certainty::Doubtful("the result may not be a status")
    };
    Some(discard(how, site.node, call).with(certainty))
}

/// `(void)` before a value, and not as a list of parameters.
fn cast_zone(found: &Match<'_>) -> Option<Span> {
    let value = found.after().trim_start().strip_prefix(')')?.trim_start();
    (found.before().trim_end().ends_with('(') && !value.starts_with([';', '{', ')', ',']))
        .then(|| zones::statement(found))
}

pub(super) fn function(site: &Site<'_>) -> Option<Construct> {
    let construct = placeholder(site, site.field("body")?)?;
    Some(construct.doubted_if(
        has_word(site.head(site.node), "virtual"),
        "it may be meant to be overridden",
    ))
}

pub(super) const SUPPRESSION: Example = Example {
    rule: "suppression",
    fix: "remove it and fix what the compiler or the linter reports",
    bad: "#pragma GCC diagnostic ignored \"-Wconversion\"\nint narrow(long wide) { return wide; }",
    good: "long keep(long wide) { return wide; }",
};

pub(super) const DISCARD: Example = Example {
    rule: "discarded-error",
    fix: "check the result, and return the failure to the caller",
    bad: "void save(int fd) {\n    (void)fsync(fd);\n}",
    good: "int save(int fd) {\n    return fsync(fd);\n}",
};

pub(super) const STUB: Example = Example {
    rule: "stub",
    fix: "write the body, or leave the function out until it is needed",
    bad: "int area(int width, int height) {\n    /* TODO: implement */\n    return 0;\n}",
    good: "int area(int width, int height) {\n    return width * height;\n}",
};

const EXAMPLES: &[Example] = &[SUPPRESSION, DISCARD, STUB];
