//! `install.sh`, in everything but the build itself, which `packages.sh` covers.

use crate::support::{BINARY, Sandbox};

/// A folder with `dist/gate.tar.gz` and its checksum. The program in it hands over to the one under test.
fn with_archive() -> Sandbox {
    let here = Sandbox::plain().with_env("TOP", env!("CARGO_MANIFEST_DIR"));
    here.script("crucible-gate", &format!("exec '{BINARY}' \"$@\""));
    here.sh(
        r#"sh "$TOP/.github/scripts/archive.sh" ./crucible-gate test dist; cd dist
        mv ./*.gz gate.tar.gz; mv ./*.sha256 gate.tar.gz.sha256"#,
    )
    .passes();
    here
}

#[test]
fn an_archive_is_verified_and_installed() {
    let here = with_archive();
    here.sh(r#"sh "$TOP/install.sh" --archive dist/gate.tar.gz --prefix 'my tools'"#)
        .passes()
        .says("not on PATH");
    here.sh(
        "'my tools/bin/crucible-gate' --version; [ -s 'my tools/share/man/man1/crucible-gate.1' ]",
    )
    .passes();
    let by_hand = r#"tar -xzf dist/gate.tar.gz; PATH=~/.local/bin:$PATH sh crucible-gate-*/install.sh; [ -x ~/.local/bin/crucible-gate ]"#;
    here.sh(by_hand).passes().never_says("not on PATH");
}

#[test]
fn an_archive_that_cannot_be_verified_installs_nothing() {
    for (damage, cause) in [
        ("echo x >> dist/gate.tar.gz", "wrong checksum"),
        (": > dist/gate.tar.gz.sha256", "wrong checksum"),
        ("rm dist/gate.tar.gz.sha256", "--sha256"),
    ] {
        let here = with_archive();
        here.sh(&format!(
            r#"{damage}; sh "$TOP/install.sh" --archive=dist/gate.tar.gz"#
        ))
        .is_undecided()
        .says(cause);
        assert!(!here.outside("home/.local/bin/crucible-gate").exists());
    }
}

#[test]
fn everything_missing_is_named_at_once() {
    let here = Sandbox::plain().with_env("TOP", env!("CARGO_MANIFEST_DIR"));
    here.sh(r#"PATH=/nowhere /bin/sh "$TOP/install.sh""#)
        .is_undecided()
        .says("cargo")
        .says("C compiler")
        .says("git");
    here.sh(r#"sh "$TOP/install.sh" --prefx x"#)
        .is_undecided()
        .says("--prefx");
    here.sh(r#"sh "$TOP/install.sh" --prefix"#)
        .is_undecided()
        .says("needs a value");
}

#[test]
fn a_failed_build_keeps_the_installed_program() {
    let here = with_archive().with_env("CC", "sh");
    here.sh(r#"sh "$TOP/install.sh" --archive dist/gate.tar.gz"#)
        .passes();
    here.script("../bin/cargo", "echo no space left; exit 101");
    here.sh(r#"sh "$TOP/install.sh""#)
        .is_undecided()
        .says("no space left")
        .says("the build failed");
    here.sh("~/.local/bin/crucible-gate --version").passes();
}

#[test]
fn man_pages_replace_only_their_own_kind() {
    let folder = crate::support::Sandbox::plain();
    folder
        .sh("crucible-gate man --dir man; crucible-gate man --dir man")
        .passes();
    folder
        .write("man/crucible-gate-init.1", "my notes")
        .gate(&["man", "--dir", "man"])
        .is_undecided()
        .says("crucible-gate-init.1");
    assert_eq!(folder.read("man/crucible-gate-init.1"), "my notes");
}
