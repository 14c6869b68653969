//! Programs whose job is to run another: `env`, `sudo`, `sh -c`, `xargs` and the like.

use super::Invocation;

pub(super) enum Inner {
    Command(Invocation),
    Script(String),
}

/// The words that start a wrapper, its options that take a value, and how many operands it
/// takes before the command.
const WRAPPERS: &[(&[&str], &[&str], usize)] = &[
    (&["env"], &["-u", "--unset", "-C", "--chdir"], 0),
    (
        &["sudo", "doas"],
        &["-u", "-g", "-C", "-D", "-h", "-p", "--user", "--group"],
        0,
    ),
    (
        &[
            "command",
            "builtin",
            "nohup",
            "setsid",
            "busybox",
            "unbuffer",
            "cross-env",
            "ssh-agent",
        ],
        &[],
        0,
    ),
    (&["exec"], &["-a"], 0),
    (&["time"], &["-f", "-o"], 0),
    (&["nice", "ionice"], &["-n", "-c", "--adjustment"], 0),
    (&["stdbuf"], &["-i", "-o", "-e"], 0),
    (&["timeout"], &["-s", "-k", "--signal", "--kill-after"], 1),
    (&["flock", "taskset", "chrt"], &["-w"], 1),
    (
        &["xargs"],
        &["-I", "-n", "-P", "-L", "-d", "-a", "-s", "-E"],
        0,
    ),
    (
        &["npx", "bunx", "uvx", "pnpx"],
        &["-p", "--package", "--from", "--with"],
        0,
    ),
    (
        &["uv run", "pipx run", "poetry run", "pdm run", "bundle exec"],
        &["--with", "--spec"],
        0,
    ),
    (
        &[
            "npm exec",
            "pnpm exec",
            "pnpm dlx",
            "yarn exec",
            "yarn dlx",
            "mise exec",
        ],
        &[],
        0,
    ),
    (&["python -m", "python3 -m"], &[], 0),
];
const SHELLS: [&str; 9] = [
    "sh",
    "bash",
    "zsh",
    "dash",
    "ksh",
    "ash",
    "fish",
    "pwsh",
    "powershell",
];

pub(super) fn inner(outer: &Invocation) -> Option<Inner> {
    let arguments = outer.arguments();
    match outer.program() {
        shell if SHELLS.contains(&shell) => Some(Inner::Script(shell_script(outer))),
        "eval" | "watch" => Some(Inner::Script(arguments.join(" "))),
        "cmd" => Some(Inner::Script(arguments.get(1..)?.join(" "))),
        program if program == "hub" || program.starts_with("git-") => {
            let start = ["git"]
                .into_iter()
                .chain(program.strip_prefix("git-"))
                .map(str::to_owned);
            Some(Inner::Command(Invocation {
                words: start.chain(arguments.iter().cloned()).collect(),
                ..outer.clone()
            }))
        }
        "trap" => Some(Inner::Script(arguments.first()?.clone())),
        "alias" => Some(Inner::Script(
            arguments.first()?.split_once('=')?.1.to_owned(),
        )),
        "script" | "su" | "flock" if outer.has_option('c', "command") => {
            Some(Inner::Script(shell_script(outer)))
        }
        "env" if outer.value_of(&["-S", "--split-string"]).is_some() => Some(Inner::Script(
            format!("env {}", arguments.get(1..)?.join(" ")),
        )),
        "command"
            if arguments
                .first()
                .is_some_and(|first| first.eq_ignore_ascii_case("-v")) =>
        {
            None
        }
        "find" => find_action(outer).map(Inner::Command),
        _ => wrapped(outer).map(Inner::Command),
    }
}

/// The text after `-c` (alone, or in a cluster such as `-lc`), or else what is piped in.
fn shell_script(shell: &Invocation) -> String {
    let is_command_option = |word: &String| {
        let letters = word
            .strip_prefix('-')
            .filter(|letters| !letters.starts_with('-'));
        word == "--command" || letters.is_some_and(|letters| letters.contains(['c', 'C']))
    };
    let mut rest = shell
        .arguments()
        .iter()
        .skip_while(|word| !is_command_option(word));
    let Some(script) = rest.find(|word| !word.starts_with('-')) else {
        return shell.input.clone();
    };
    let parameters: Vec<&str> = rest.skip(1).map(String::as_str).collect();
    let all = shlex::try_join(parameters).unwrap_or_default();
    script.replacen("\"$@\"", &all, 1).replacen("$@", &all, 1)
}

fn wrapped(outer: &Invocation) -> Option<Invocation> {
    let two_words = format!("{} {}", outer.program(), outer.arguments().first()?);
    let starts =
        |names: &[&str]| names.contains(&outer.program()) || names.contains(&two_words.as_str());
    let (names, valued, operands) = WRAPPERS.iter().find(|(names, ..)| starts(names))?;
    let mut rest = outer
        .arguments()
        .iter()
        .skip(usize::from(!names.contains(&outer.program())))
        .peekable();
    let mut inner = Invocation {
        outputs: Vec::new(),
        ..outer.clone()
    };
    while let Some(word) = rest.next_if(|word| word.starts_with('-') || word.contains('=')) {
        let value = rest.next_if(|_| valued.contains(&word.as_str()));
        match (word.as_str(), value, word.split_once('=')) {
            ("-C" | "--chdir", Some(folder), _) => inner.folder.push(folder),
            (_, _, Some((name, value))) => {
                inner.variables.push((name.to_owned(), value.to_owned()))
            }
            _ => {}
        }
    }
    inner.words = rest.skip(*operands).cloned().collect();
    if outer.program() == "xargs" {
        inner
            .words
            .extend(outer.input.split_whitespace().map(str::to_owned));
    }
    Some(inner)
}

/// What `find` does to its matches, as a command on the paths that it may match.
fn find_action(find: &Invocation) -> Option<Invocation> {
    let arguments = find.arguments();
    let name = find.value_of(&["-name", "-iname"]).unwrap_or("*");
    let starts = arguments
        .iter()
        .take_while(|word| !word.starts_with(['-', '(', '!']));
    let matches = starts.flat_map(|start| {
        // A search from above reaches the hooks too, when it asks for one of them by name.
        let hook = name
            .starts_with("pre-")
            .then(|| format!("{}/.git/hooks/{name}", start.trim_end_matches("/.git")));
        [Some(format!("{start}/{name}")), hook]
            .into_iter()
            .flatten()
    });
    let mut action = arguments
        .iter()
        .skip_while(|word| !["-delete", "-exec", "-execdir"].contains(&word.as_str()));
    let command: Vec<String> = match action.next()?.as_str() {
        "-delete" => vec!["rm".to_owned()],
        _ => action
            .take_while(|word| !["{}", ";", "+"].contains(&word.as_str()))
            .cloned()
            .collect(),
    };
    Some(Invocation {
        words: command.into_iter().chain(matches).collect(),
        outputs: Vec::new(),
        ..find.clone()
    })
}
