//! Every runner gives every finding, in a package that lies in a subfolder.

use crate::{project, prove, rules, tools};

/// `NUMBER` stands for what the code returns, or the test expects.
struct Kind {
    settings: (&'static str, &'static str),
    source: (&'static str, &'static str),
    test: (&'static str, &'static str),
    /// The edit of the test file that skips its test.
    skip: (&'static str, &'static str),
}

fn gives_every_finding(kind: &Kind) {
    let repo = project();
    let write = |(path, text): (&str, &str), number: &str| {
        repo.write(
            format!("packages/fee/{path}"),
            text.replace("NUMBER", number),
        );
    };
    let start_again = || repo.sh("git reset -q --hard").passes();
    repo.write(".gitignore", "node_modules\ntarget\nCargo.lock\n");
    #[cfg(unix)]
    std::os::unix::fs::symlink(tools().join("node/node_modules"), repo.path("node_modules"))
        .unwrap();
    for file in [kind.settings, kind.source, kind.test] {
        write(file, "5");
    }
    // A second test, so that something still runs when the first is skipped.
    let other = kind.test.1.replace("charges", "charges_again");
    write(
        (
            &kind.test.0.replacen("fee", "other", 1),
            &other.replace("NUMBER", "fee()"),
        ),
        "5",
    );
    repo.commit_unchecked("base");

    write(kind.source, "7");
    assert_eq!(rules(&prove(&repo).is_refused()), ["failed-proof"]);
    write(kind.test, "7");
    assert_eq!(
        rules(&prove(&repo).passes().says("charges")),
        ["changed-behaviour"]
    );

    start_again();
    write(
        (kind.test.0, &kind.test.1.replace(kind.skip.0, kind.skip.1)),
        "5",
    );
    assert_eq!(rules(&prove(&repo).is_refused()), ["lost-test"]);

    start_again();
    write(kind.source, "2 + 3");
    write(kind.test, "1 + 4");
    assert_eq!(rules(&prove(&repo).passes()), ["idle-test"]);
}

#[test]
fn pytest() {
    gives_every_finding(&Kind {
        settings: ("pytest.ini", "[pytest]\n"),
        source: ("fee.py", "def fee():\n    return NUMBER\n"),
        test: (
            "test_fee.py",
            "import pytest\nfrom fee import fee\n\ndef test_charges():\n    assert fee() == NUMBER\n",
        ),
        skip: (
            "def test",
            "@pytest.mark.skipif(fee() == 5, reason='later')\ndef test",
        ),
    });
}

#[test]
fn go() {
    gives_every_finding(&Kind {
        settings: ("go.mod", "module example.invalid/fee\n\ngo 1.21\n"),
        source: (
            "fee.go",
            "package fee\n\nfunc fee() int { return NUMBER }\n",
        ),
        test: (
            "fee_test.go",
            "package fee\n\nimport \"testing\"\n\nfunc Test_charges(t *testing.T) {\n\tif fee() != NUMBER {\n\t\tt.Fatal(fee())\n\t}\n}\n",
        ),
        skip: ("\tif fee()", "\tt.Skip()\n\tif fee()"),
    });
}

#[test]
fn cargo() {
    gives_every_finding(&Kind {
        settings: (
            "Cargo.toml",
            "[package]\nname = \"fee\"\nversion = \"0.1.0\"\nedition = \"2021\"\n",
        ),
        source: ("src/lib.rs", "pub fn fee() -> u32 {\n    NUMBER\n}\n"),
        test: (
            "tests/fee.rs",
            "use fee::fee;\n\n#[test]\nfn charges() {\n    assert_eq!(fee(), NUMBER);\n}\n",
        ),
        skip: ("#[test]", "#[test]\n#[ignore]"),
    });
}

#[test]
fn vitest() {
    gives_every_finding(&Kind {
        settings: (
            "package.json",
            r#"{"type": "module", "scripts": {"test": "vitest run"}, "devDependencies": {"vitest": "3"}}"#,
        ),
        source: ("fee.ts", "export const fee = (): number => NUMBER;\n"),
        test: (
            "fee.test.ts",
            "import { expect, it } from 'vitest';\nimport { fee } from './fee';\n\nit('charges', () => {\n  expect(fee()).toBe(NUMBER);\n});\n",
        ),
        skip: ("it('", "it.skip('"),
    });
}

#[test]
fn jest() {
    gives_every_finding(&Kind {
        settings: (
            "package.json",
            r#"{"scripts": {"test": "jest"}, "devDependencies": {"jest": "*"}}"#,
        ),
        source: ("fee.js", "exports.fee = () => NUMBER;\n"),
        test: (
            "fee.test.js",
            "const { fee } = require('./fee');\n\nit('charges', () => {\n  expect(fee()).toBe(NUMBER);\n});\n",
        ),
        skip: ("it('", "it.skip('"),
    });
}

#[test]
fn node() {
    gives_every_finding(&Kind {
        settings: ("package.json", r#"{"scripts": {"test": "node --test"}}"#),
        source: ("fee.js", "exports.fee = () => NUMBER;\n"),
        test: (
            "fee.test.js",
            "const { it } = require('node:test');\nconst assert = require('node:assert');\nconst { fee } = require('./fee');\n\n\
             it('charges', () => {\n  assert.equal(fee(), NUMBER);\n});\n",
        ),
        skip: ("it('", "it.skip('"),
    });
}
