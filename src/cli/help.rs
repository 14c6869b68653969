//! The top page of `--help`, which lists the commands by what they are for.

use clap::Command;

const GROUPS: &[(&str, &[&str])] = &[
    (
        "Try it and set it up",
        &["replay", "init", "doctor", "uninstall"],
    ),
    (
        "Get a change through",
        &["check", "review", "explain", "waive", "status"],
    ),
    (
        "Prove work and hand it over",
        &["proof", "reproduce", "spec", "relay", "route"],
    ),
    ("Keep the records", &["journal", "prune"]),
    ("Look things up", &["rules", "schema", "man", "help"]),
    ("For other programs", &["agent-hook", "completions"]),
];

/// Clap adds this command only when it parses.
const ABOUT_HELP: &str = "Print this page, or that of a command";

pub fn with_groups(command: Command) -> Command {
    let (heading, literal) = (
        command.get_styles().get_header(),
        command.get_styles().get_literal(),
    );
    let mut template = String::from("{about-with-newline}\n{usage-heading} {usage}\n");
    for (purpose, names) in GROUPS {
        template += &format!("\n{heading}{purpose}:{heading:#}\n");
        for name in *names {
            let about = command.find_subcommand(name).and_then(Command::get_about);
            let about = about.map_or(ABOUT_HELP.to_owned(), ToString::to_string);
            template += &format!("  {literal}{name:<13}{literal:#}{about}\n");
        }
    }
    template += &format!("\n{heading}Options:{heading:#}\n{{options}}{{after-help}}");
    command.help_template(template)
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::GROUPS;

    #[test]
    fn each_command_is_in_one_group() {
        let mut program = crate::cli::Cli::command();
        program.build();
        let shown = program
            .get_subcommands()
            .filter(|command| !command.is_hide_set());
        let mut shown: Vec<&str> = shown.map(clap::Command::get_name).collect();
        let mut grouped: Vec<&str> = GROUPS
            .iter()
            .flat_map(|(_, names)| names.to_vec())
            .collect();
        shown.sort_unstable();
        grouped.sort_unstable();
        assert_eq!(grouped, shown);
    }
}
