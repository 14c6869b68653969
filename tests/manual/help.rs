//! Help texts, completions and the man page.

use crate::support::Sandbox;

/// The names in every section of a help page that lists commands.
fn sub_commands(help: &str) -> Vec<String> {
    let mut names = Vec::new();
    let lists = help.split("\n\n").filter(|section| {
        !["Usage:", "Arguments:", "Options:", "Examples:"]
            .iter()
            .any(|other| section.starts_with(other))
            && section
                .lines()
                .next()
                .is_some_and(|heading| heading.ends_with(':') && !heading.starts_with(' '))
    });
    for line in lists.flat_map(|list| list.lines().skip(1)) {
        if let Some(name) = line
            .strip_prefix("  ")
            .and_then(|rest| rest.split(' ').next())
            && !matches!(name, "" | "help")
        {
            names.push(name.to_owned());
        }
    }
    names
}

#[test]
fn every_help_has_examples() {
    let folder = Sandbox::plain();
    let (mut pending, mut seen) = (vec![String::new()], 0);
    while let Some(command) = pending.pop() {
        let help = folder
            .sh(&format!("crucible-gate {command} --help"))
            .passes()
            .says("Examples:")
            .stdout;
        pending.extend(
            sub_commands(&help)
                .iter()
                .map(|name| format!("{command} {name}")),
        );
        seen += 1;
    }
    assert!(seen > 40, "only {seen} commands were found");
}

#[test]
fn completions_load_and_the_man_pages_cover_sub_commands() {
    let folder = Sandbox::plain();
    folder.sh("crucible-gate completions bash > script; bash -c '. ./script; complete -p crucible-gate'").passes();
    folder.gate(&["man"]).passes().says(".TH crucible-gate 1");
    folder.gate(&["man", "--dir", "pages"]).passes();
    assert!(
        folder
            .read("pages/crucible-gate-review-run.1")
            .contains("fix")
    );
}
