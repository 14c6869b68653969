//! An entry goes into every layout, and taking it out gives the same bytes back.

use serde_json::json;

use super::{Member, Syntax, count, lookup};

fn round_trip(syntax: Syntax, text: &str, path: &[&str], keep: usize) -> String {
    let entry =
        json!({"id": "gate", "hooks": [{"run": "sh -c 'a: b'", "stages": ["x"], "on": true}]});
    let added = syntax
        .append(text, path, &json!([entry]))
        .unwrap_or_else(|error| panic!("{text:?}: {error:#}"));
    let data = syntax.read(&added).unwrap();
    let last = count(lookup(&data, path)) - 1;
    assert_eq!(lookup(&data, path)[last], entry, "{added}");
    assert_eq!(
        syntax
            .remove(&added, path, Member::Index(last), keep)
            .unwrap(),
        text,
        "{added}"
    );
    added
}

#[test]
fn yaml_lists_in_every_layout() {
    for text in [
        "repos:\n- repo: a # why\n  rev: 1\n",
        "# héad ✓\nrepos:\n    -   repo: a\n        args: [é]\n\n# about ci\nci:\n  skip: []\n",
        "repos:\n  - repo: a\n    entry: |\n      echo é\n      # not a comment\nfail_fast: true\n",
        "repos: [] # none yet\nci: {}\n",
        "repos: [{repo: a}, {repo: b},]\n",
        "\u{feff}repos:\r\n  - repo: a\r\n",
        "repos:\n  - repo: a",
        "---\n'repos':\n  - &a\n    repo: a\n  - *a\n...\n",
        "{\n  \"repos\": [\n    {\"repo\": \"a\"}\n  ]\n}\n",
        "{\"repos\": []}",
    ] {
        round_trip(Syntax::Yaml, text, &["repos"], 1);
    }
}

#[test]
fn missing_parents_are_made_and_removed() {
    for text in [
        "",
        "# only a comment\n",
        "a: 1\n",
        "push:\n  parallel: true\nb: 2\n",
        "{\"a\": \"1\"}\n",
    ] {
        round_trip(Syntax::Yaml, text, &["push", "jobs"], 0);
    }
    for text in [
        "",
        "a = 1 # one\n",
        "[push]\nparallel = true\n\n[b]\nc = 2\n",
    ] {
        round_trip(Syntax::Toml, text, &["push", "jobs"], 0);
    }
}

#[test]
fn toml_lists_in_both_layouts() {
    for text in [
        "# top\n[[repos]]\nrepo = 'a' # why\n\n[ci]\nx = 1\n",
        "repos = [{ repo = 'a' }]\r\n",
        "repos = []\n",
    ] {
        round_trip(Syntax::Toml, text, &["repos"], 1);
    }
}

#[test]
fn a_comment_stays_with_the_key_below_it() {
    let added = round_trip(
        Syntax::Yaml,
        "repos:\n  - repo: a\n\n# about ci\nci: x\n",
        &["repos"],
        1,
    );
    assert!(
        added.ends_with("on: true\n\n# about ci\nci: x\n"),
        "{added}"
    );
}

#[test]
fn a_key_without_a_value_is_filled() {
    for text in [
        "jobs:\nb: 1\n",
        "jobs: ~\nb: 1\n",
        "jobs: # later\n\nb: 1\n",
        "b: 1\njobs:\n",
    ] {
        let added = Syntax::Yaml
            .append(text, &["jobs"], &json!([{"a": "b"}]))
            .unwrap();
        assert_eq!(
            Syntax::Yaml.read(&added).unwrap(),
            json!({"jobs": [{"a": "b"}], "b": "1"})
        );
    }
}

#[test]
fn what_cannot_be_edited_is_an_error() {
    let deep = format!("repos: {}{}", "[".repeat(200), "]".repeat(200));
    for text in [
        "repos: text\n",
        "x: &x []\nrepos: *x\n",
        "repos:\n  a: b\n",
        "repos: [\n",
        "- a\n",
        &deep,
    ] {
        assert!(
            Syntax::Yaml
                .append(text, &["repos"], &json!([{"a": "b"}]))
                .is_err(),
            "{text}"
        );
    }
}

#[test]
fn json_keeps_its_comments() {
    let text = "{\n  // why\n  \"jobs\": [\n    {\"a\": 1}, // one\n  ],\n}\n";
    round_trip(Syntax::of("lefthook.jsonc"), text, &["jobs"], 1);
}
