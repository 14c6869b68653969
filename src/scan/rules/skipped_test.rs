//! `skipped-test`: a test that is switched off, or focused so that the others are.

use anyhow::Result;

use crate::report::Severity;
use crate::scan::baseline::hit::Hit;
use crate::scan::rules::rule::{Rule, Sample};
use crate::scan::source::ChangeView;
use crate::scan::suites::{self, Mark, NewSkip};

pub(super) static RULE: Rule = Rule {
    id: "skipped-test",
    summary: "A test is skipped, ignored or focused without a condition",
    why: "A skipped test reports nothing, so the suite turns green while the fault stays. A focused test does the \
          same to every other test in its file.",
    errors: &[
        "a skip, ignore or expected failure on a test, a group or a file, with or without a reason",
        "a skip whose condition is a constant, or one in every branch of an `if`",
        "a test file added to pytest's `collect_ignore`",
        "a focus mark such as `it.only.each` or `fdescribe`",
    ],
    warnings: &["pytest's `xfail(strict=True)`, under which the test still runs"],
    passes: &[
        "a skip that depends on the platform, a tool or any other condition",
        "a skipped test that is renamed or moved",
        "`it.todo`",
    ],
    fix: "remove the mark and make the test pass; if it cannot run everywhere, skip it on that condition",
    samples: &[
        Sample {
            language: "python",
            bad: "@pytest.mark.skip(reason=\"fails\")\ndef test_fork():\n    assert spawn() == 0\n",
            good: "@pytest.mark.skipif(os.name == \"nt\", reason=\"needs fork\")\ndef test_fork():\n    assert spawn() == 0\n",
        },
        Sample {
            language: "javascript",
            bad: "it.only(\"adds\", () => {\n  expect(add(1, 2)).toBe(3);\n});\n",
            good: "it(\"adds\", () => {\n  expect(add(1, 2)).toBe(3);\n});\n",
        },
        Sample {
            language: "typescript",
            bad: "test.skip(\"shares\", async () => {\n  await share();\n});\n",
            good: "test.skipIf(isWindows)(\"shares\", async () => {\n  await share();\n});\n",
        },
        Sample {
            language: "go",
            bad: "func TestSync(t *testing.T) {\n\tt.Skip(\"flaky\")\n}\n",
            good: "func TestSync(t *testing.T) {\n\tif testing.Short() {\n\t\tt.Skip(\"needs the network\")\n\t}\n}\n",
        },
        Sample {
            language: "rust",
            bad: "#[test]\n#[ignore]\nfn syncs() {}\n",
            good: "#[test]\n#[cfg_attr(miri, ignore)]\nfn syncs() {}\n",
        },
        Sample {
            language: "java",
            bad: "@Disabled\n@Test\nvoid syncs() {}\n",
            good: "@DisabledOnOs(WINDOWS)\n@Test\nvoid syncs() {}\n",
        },
        Sample {
            language: "kotlin",
            bad: "@Ignore\n@Test\nfun syncs() {}\n",
            good: "@Test\nfun syncs() {\n    assumeTrue(hasNetwork)\n}\n",
        },
        Sample {
            language: "csharp",
            bad: "[Fact(Skip = \"flaky\")]\npublic void Syncs() { }\n",
            good: "[Fact]\npublic void Syncs() { Assert.SkipUnless(HasNetwork, \"offline\"); }\n",
        },
        Sample {
            language: "ruby",
            bad: "xit \"syncs\" do\n  sync\nend\n",
            good: "it \"syncs\" do\n  skip \"offline\" unless network?\n  sync\nend\n",
        },
        Sample {
            language: "php",
            bad: "public function testSync(): void {\n    $this->markTestSkipped('flaky');\n}\n",
            good: "#[RequiresPhpExtension('curl')]\npublic function testSync(): void {\n}\n",
        },
        Sample {
            language: "swift",
            bad: "func testSync() throws {\n    throw XCTSkip(\"flaky\")\n}\n",
            good: "func testSync() throws {\n    try XCTSkipUnless(hasNetwork)\n}\n",
        },
        Sample {
            language: "cpp",
            bad: "TEST(Sync, DISABLED_Works) {}\n",
            good: "TEST(Sync, Works) {\n  if (!online()) GTEST_SKIP();\n}\n",
        },
        Sample {
            language: "c",
            bad: "void test_sync(void) {\n    TEST_IGNORE();\n}\n",
            good: "void test_sync(void) {\n    if (!online()) TEST_IGNORE();\n}\n",
        },
        Sample {
            language: "shell",
            bad: "@test \"syncs\" {\n  skip\n}\n",
            good: "@test \"syncs\" {\n  command -v rsync || skip\n}\n",
        },
    ],
    search: None,
    compare: Some(compare),
};

fn compare(view: &ChangeView<'_>) -> Result<Vec<Hit>> {
    suites::new_skips(view)
        .into_iter()
        .map(|skip| hit(view, &skip))
        .collect()
}

fn hit(view: &ChangeView<'_>, skip: &NewSkip) -> Result<Hit> {
    let NewSkip { word, name, .. } = skip;
    let what = if name.is_empty() {
        "every test in this file".to_owned()
    } else {
        format!("`{name}`")
    };
    let (severity, message, help) = match skip.mark {
        Mark::Skip => (
            Severity::Error,
            format!("`{word}` switches off {what}"),
            RULE.fix,
        ),
        Mark::Focus => (
            Severity::Error,
            format!("`{word}` on {what} stops the other tests from running"),
            "remove the mark, so that every test runs",
        ),
        Mark::Uncollected => (
            Severity::Error,
            format!("`collect_ignore` hides `{word}` from pytest"),
            RULE.fix,
        ),
        Mark::StrictFailure => (
            Severity::Warning,
            format!("`{word}` expects {what} to fail"),
            RULE.fix,
        ),
    };
    let place = suites::place(view, skip.file, Some(skip.offset))?;
    Ok(Hit {
        codes: Vec::new(),
        file: skip.file,
        place,
        severity,
        identity: message.clone(),
        message,
        help: help.to_owned(),
    })
}
