//! Programs whose job is to run another: `env`, `sudo`, `sh -c`, `xargs` and the like.

use super::invocation::{Invocation, program_name};
use super::powershell;

pub(super) enum Inner {
    Command(Invocation),
    Script(String),
}

struct Wrapper {
    /// Its program, or its program and first argument.
    names: &'static [&'static str],
    /// Its options that take a value.
    valued: &'static [&'static str],
    /// How many operands it takes before the command.
    operands: usize,
}

const fn wrapper(
    names: &'static [&'static str],
    valued: &'static [&'static str],
    operands: usize,
) -> Wrapper {
    Wrapper {
        names,
        valued,
        operands,
    }
}

#[rustfmt::skip]
const WRAPPERS: &[Wrapper] = &[
    wrapper(&["env"], &["-u", "--unset", "-C", "--chdir"], 0),
    wrapper(&["sudo", "doas"], &["-u", "-g", "-C", "-D", "-h", "-p", "--user", "--group"], 0),
    wrapper(&["command", "builtin", "nohup", "setsid", "busybox", "unbuffer", "cross-env", "ssh-agent"], &[], 0),
    wrapper(&["exec"], &["-a"], 0),
    wrapper(&["time"], &["-f", "-o"], 0),
    wrapper(&["nice", "ionice"], &["-n", "-c", "--adjustment"], 0),
    wrapper(&["stdbuf"], &["-i", "-o", "-e"], 0),
    wrapper(&["timeout"], &["-s", "-k", "--signal", "--kill-after"], 1),
    wrapper(&["flock", "taskset", "chrt"], &["-w"], 1),
    wrapper(&["xargs"], &["-I", "-n", "-P", "-L", "-d", "-a", "-s", "-E"], 0),
    wrapper(&["xvfb-run"], &["-s", "-n", "-e", "--server-args"], 0),
    wrapper(&["dotenv run", "dotenv", "retry"], &["-e", "-f", "-v", "-t"], 0),
    wrapper(&["npx", "bunx", "uvx", "pnpx"], &["-p", "--package", "--from", "--with", "--python"], 0),
    wrapper(
        &["uv run", "pipx run", "poetry run", "pipenv run", "pdm run", "bundle exec"],
        &["--with", "--spec", "--group", "--extra", "--python", "-p", "--package", "--project", "--directory"],
        0,
    ),
    wrapper(&["conda run", "mamba run", "micromamba run"], &["-n", "--name", "-p", "--prefix"], 0),
    wrapper(&["npm exec", "pnpm exec", "pnpm dlx", "yarn exec", "yarn dlx", "mise exec"], &[], 0),
    wrapper(&["python -m", "python3 -m", "py -m"], &[], 0),
];
const SHELLS: [&str; 7] = ["sh", "bash", "zsh", "dash", "ksh", "ash", "fish"];

pub(super) fn inner(outer: &Invocation) -> Option<Inner> {
    let arguments = outer.arguments();
    match outer.program() {
        shell if SHELLS.contains(&shell) => {
            // With neither `-c` nor input, the shell runs a file, which is not read here.
            let script = shell_script(outer);
            (!script.is_empty()).then_some(Inner::Script(script))
        }
        "pwsh" | "powershell" => {
            let is_command_option =
                |word: &&String| word.len() > 1 && "-command".starts_with(&word.to_lowercase());
            let words: Vec<&str> = arguments
                .iter()
                .skip_while(|word| !is_command_option(word))
                .skip(1)
                .map(String::as_str)
                .collect();
            let script = if matches!(words[..], [] | ["-"]) {
                outer.input.clone()
            } else {
                words.join(" ")
            };
            (!script.is_empty()).then(|| Inner::Script(powershell::as_sh(&script)))
        }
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

/// The command that some words come down to: `rm x` for `sudo -u ci timeout 5 rm x`.
pub(crate) fn past_wrappers<Word: AsRef<str>>(mut words: &[Word]) -> &[Word] {
    while let Some((_, command)) = split_wrapper(words) {
        words = command;
    }
    words
}

/// The options of the wrapper that `words` start with, and the command that it runs.
fn split_wrapper<Word: AsRef<str>>(words: &[Word]) -> Option<(&[Word], &[Word])> {
    let program = program_name(words.first()?.as_ref());
    let second = words.get(1)?.as_ref();
    if program == "command" && second.eq_ignore_ascii_case("-v") {
        return None;
    }
    let both = format!("{program} {second}");
    let (wrapper, start) = WRAPPERS.iter().find_map(|wrapper| {
        if wrapper.names.contains(&both.as_str()) {
            Some((wrapper, 2))
        } else {
            wrapper.names.contains(&program).then_some((wrapper, 1))
        }
    })?;
    let mut end = start;
    while let Some(word) = words.get(end).map(Word::as_ref)
        && (word.starts_with('-') || word.contains('='))
    {
        end += 1 + usize::from(wrapper.valued.contains(&word));
    }
    let end = end.min(words.len());
    let command = words.get(end + wrapper.operands..).unwrap_or_default();
    Some((&words[start..end], command))
}

fn wrapped(outer: &Invocation) -> Option<Invocation> {
    let (options, command) = split_wrapper(&outer.words)?;
    let mut inner = Invocation {
        words: command.to_vec(),
        outputs: Vec::new(),
        is_wrapped: true,
        ..outer.clone()
    };
    for (at, word) in options.iter().enumerate() {
        if let Some((name, value)) = word.split_once('=') {
            inner.variables.push((name.to_owned(), value.to_owned()));
        } else if let ("-C" | "--chdir", Some(folder)) = (word.as_str(), options.get(at + 1)) {
            inner.folder.push(folder);
        }
    }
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
