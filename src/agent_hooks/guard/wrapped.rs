//! Finds a command of git or the gate among any program's words, since wrappers have no end.

use crate::syntax::shell::{Invocation, program_name};

/// These only print, search or look up their words.
const TEXT_TOOLS: [&str; 18] = [
    "ack", "ag", "apropos", "cat", "echo", "egrep", "fgrep", "grep", "help", "info", "man",
    "printf", "rg", "sed", "tldr", "type", "whatis", "which",
];
const WATCHED: [&str; 4] = ["git", "crucible-gate", "gt", "but"];
/// After one of these, a single word may be a whole script.
const BEFORE_A_SCRIPT: [&str; 6] = ["-c", "--command", "--run", "run", "exec", "--"];
const MOST: usize = 8;

pub(super) enum Wrapped {
    Command(Invocation),
    Script(String),
}

/// `direnv exec . git push` holds a command, and `nix-shell --run 'git push'` a script. `echo git push` holds neither.
pub(super) fn within(outer: &Invocation) -> Vec<Wrapped> {
    let program = outer.program();
    if outer.is_wrapper || TEXT_TOOLS.contains(&program) || WATCHED.contains(&program) {
        return Vec::new();
    }
    let is_watched = |word: &str| WATCHED.contains(&program_name(word));
    let found = (1..outer.words.len()).filter_map(|at| {
        let word = &outer.words[at];
        if word.contains(' ') && BEFORE_A_SCRIPT.contains(&outer.words[at - 1].as_str()) {
            return word
                .split_whitespace()
                .any(is_watched)
                .then(|| Wrapped::Script(word.clone()));
        }
        is_watched(word).then(|| {
            let mut inner = Invocation {
                words: outer.words[at..].to_vec(),
                outputs: Vec::new(),
                ..outer.clone()
            };
            let settings = outer.words[..at]
                .iter()
                .filter_map(|word| word.split_once('='));
            inner
                .variables
                .extend(settings.map(|(name, value)| (name.to_owned(), value.to_owned())));
            Wrapped::Command(inner)
        })
    });
    found.take(MOST).collect()
}
