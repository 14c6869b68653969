//! Go.

mod branches;
mod discards;
mod names;
mod reads;
mod wrapping;

use crate::scan::fastpath::lexer::{Enclosure, Form, Lexis};
use crate::scan::fastpath::outline;
use crate::scan::fastpath::probe::Probe;
use crate::scan::recognise::construct::Construct;
use crate::scan::recognise::placeholder::placeholder;
use crate::scan::recognise::profile::{Example, LanguageProfile};
use crate::scan::recognise::site::Site;
use crate::scan::recognise::zones;
use crate::syntax::language;

pub(super) static GO: LanguageProfile = LanguageProfile {
    language: &language::GO,
    lexis: Lexis {
        enclosures: &[
            Enclosure::BLOCK_COMMENT,
            Enclosure::DOUBLE,
            Enclosure::CHARACTER,
            Enclosure::string("`", Form::ManyLines).raw(),
        ],
        ..Lexis::C_LIKE
    },
    scopes: &[
        "function_declaration",
        "method_declaration",
        "type_spec",
        "method_elem",
    ],
    recognisers: &[
        ("if_statement", branches::error_branch),
        ("call_expression", branches::dropped_panic),
        ("call_expression", wrapping::new_error),
        ("assignment_statement", discards::blank),
        ("short_var_declaration", discards::blank),
        ("var_spec", discards::blank_variable),
        ("expression_statement", discards::bare_call),
        ("function_declaration", function),
        ("method_declaration", function),
    ],
    probes: &[
        Probe {
            needle: "!=",
            zone: branches::zone,
        },
        Probe {
            needle: "==",
            zone: branches::else_zone,
        },
        Probe {
            needle: "recover",
            zone: zones::here,
        },
        Probe {
            needle: "errorf",
            zone: wrapping::zone,
        },
        Probe {
            needle: "errors.new",
            zone: wrapping::zone,
        },
        Probe {
            needle: "_",
            zone: discards::zone,
        },
        Probe {
            needle: "os.",
            zone: discards::bare_call_zone,
        },
        Probe {
            needle: "io.copy",
            zone: discards::bare_call_zone,
        },
        zones::IMPLEMENT,
        zones::TODO,
        zones::FIXME,
    ],
    rescue: None,
    outliner: Some(outline::braces),
    examples: EXAMPLES,
};

fn function(site: &Site<'_>) -> Option<Construct> {
    placeholder(site, site.field("body")?)
}

const EXAMPLES: &[Example] = &[
    Example {
        rule: "suppression",
        fix: "remove the directive and fix what the linter reports",
        bad: "func purge(dir string) {\n\tos.RemoveAll(dir) //nolint:errcheck\n}",
        good: "func purge(dir string) error {\n\treturn os.RemoveAll(dir)\n}",
    },
    Example {
        rule: "swallowed-error",
        fix: "return it, as in `return fmt.Errorf(\"what failed: %w\", err)`, or test for the one you expect with `errors.Is`",
        bad: "func save() error {\n\tif err := write(); err != nil {\n\t\treturn nil\n\t}\n\treturn flush()\n}",
        good: "func save() error {\n\tif err := write(); err != nil {\n\t\treturn fmt.Errorf(\"save: %w\", err)\n\t}\n\treturn flush()\n}",
    },
    Example {
        rule: "discarded-error",
        fix: "bind the error and check it: `if err != nil { return err }`",
        bad: "func keep(path string, data []byte) {\n\t_ = os.WriteFile(path, data, 0o600)\n}",
        good: "func keep(path string, data []byte) error {\n\treturn os.WriteFile(path, data, 0o600)\n}",
    },
    Example {
        rule: "unwrapped-error",
        fix: "wrap the error with `%w`: `fmt.Errorf(\"what failed: %w\", err)`",
        bad: "func describe(err error) error {\n\treturn fmt.Errorf(\"load: %v\", err)\n}",
        good: "func describe(err error) error {\n\treturn fmt.Errorf(\"load: %w\", err)\n}",
    },
    Example {
        rule: "stub",
        fix: "write the body, or leave the function out until it is needed",
        bad: "func area(w, h int) int {\n\tpanic(\"not implemented\")\n}",
        good: "func area(w, h int) int {\n\treturn w * h\n}",
    },
];
