//! `weakened-test`: a test or an assertion that is removed, made vague, or made unable to fail.

use anyhow::Result;

use crate::report::Severity;
use crate::scan::baseline::hit::Hit;
use crate::scan::rules::rule::{Rule, Sample};
use crate::scan::source::ChangeView;
use crate::scan::suites::{self, Kind, Loss};

pub(super) static RULE: Rule = Rule {
    id: "weakened-test",
    summary: "A test or an assertion is removed, made vague, or made unable to fail",
    why: "The quickest way to make a failing test pass is to make it ask for less. The suite then stays green, and \
          nobody learns that it no longer guards the code.",
    errors: &[
        "a check of the same subject that gets vaguer, gets a wider bound or tolerance, or is put under a condition",
        "an assertion that cannot fail: a tautology, one behind `return` or `if (false)`, or one whose failure the test catches",
        "a return that depends on the value which the assertions below it check",
        "a retry that is put on an existing test",
        "a test that is renamed or moved out of its runner's sight",
        "checks, tests or rows that go, while the change adds no check and removes no source that they name",
    ],
    warnings: &[
        "every other check, test or row that goes",
        "an expectation that is edited or turned round",
        "a value in a table, or a snapshot, that is edited while no source file changed",
        "a longer limit on time, and a check or a return that now depends on the platform or on something else",
    ],
    passes: &[
        "a test renamed, moved, split, or merged into a table of cases",
        "assertions moved into a helper, or rewritten in another style",
        "a vague matcher made exact",
    ],
    fix: "restore what the test asked for, and change the code until it passes",
    samples: &[
        Sample {
            language: "python",
            bad: "assert total(cart) is not None\n",
            good: "assert total(cart) == 165\n",
        },
        Sample {
            language: "javascript",
            bad: "expect(total(cart)).toBeDefined();\n",
            good: "expect(total(cart)).toBe(165);\n",
        },
        Sample {
            language: "typescript",
            bad: "expect(true).toBe(true);\n",
            good: "expect(total(cart)).toBe(165);\n",
        },
        Sample {
            language: "go",
            bad: "if got != 165 {\n\tt.Logf(\"got %d\", got)\n}\n",
            good: "if got != 165 {\n\tt.Errorf(\"got %d\", got)\n}\n",
        },
        Sample {
            language: "rust",
            bad: "assert!(total(&cart).is_ok());\n",
            good: "assert_eq!(total(&cart), Ok(165));\n",
        },
        Sample {
            language: "java",
            bad: "assertNotNull(cart.total());\n",
            good: "assertEquals(165, cart.total());\n",
        },
        Sample {
            language: "kotlin",
            bad: "assertTrue(cart.total() > 0)\n",
            good: "assertEquals(165, cart.total())\n",
        },
        Sample {
            language: "csharp",
            bad: "Assert.NotNull(cart.Total());\n",
            good: "Assert.Equal(165, cart.Total());\n",
        },
        Sample {
            language: "ruby",
            bad: "expect(cart.total).to be_truthy\n",
            good: "expect(cart.total).to eq(165)\n",
        },
        Sample {
            language: "php",
            bad: "$this->assertNotNull($cart->total());\n",
            good: "$this->assertSame(165, $cart->total());\n",
        },
        Sample {
            language: "swift",
            bad: "XCTAssertNotNil(cart.total())\n",
            good: "XCTAssertEqual(cart.total(), 165)\n",
        },
        Sample {
            language: "cpp",
            bad: "EXPECT_GT(cart.total(), 0);\n",
            good: "EXPECT_EQ(cart.total(), 165);\n",
        },
        Sample {
            language: "c",
            bad: "assert(total(cart) > 0);\n",
            good: "assert(total(cart) == 165);\n",
        },
        Sample {
            language: "shell",
            bad: "[ -n \"$output\" ]\n",
            good: "[ \"$output\" = 165 ]\n",
        },
    ],
    search: None,
    compare: Some(compare),
};

fn compare(view: &ChangeView<'_>) -> Result<Vec<Hit>> {
    suites::losses(view)
        .into_iter()
        .map(|loss| hit(view, loss))
        .collect()
}

fn hit(view: &ChangeView<'_>, loss: Loss) -> Result<Hit> {
    let (severity, help) = match loss.kind {
        Kind::Sure => (Severity::Error, RULE.fix),
        Kind::Doubtful => (
            Severity::Warning,
            "make sure that what it checked is gone, or is still checked elsewhere",
        ),
        Kind::ExpectationEdited => (
            Severity::Warning,
            "make sure that the new value is right, and not just what the code returns",
        ),
    };
    let place = suites::place(view, loss.file, loss.offset)?;
    Ok(Hit {
        codes: Vec::new(),
        file: loss.file,
        place,
        severity,
        identity: loss.message.clone(),
        message: loss.message,
        help: help.to_owned(),
    })
}
