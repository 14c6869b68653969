//! One command of a script, as the shell would run it.

use std::path::PathBuf;

use super::failure::Failure;
use crate::syntax::words::is_listed;

/// One program and what it is given, with quotes, variables and wrappers resolved.
#[derive(Debug, Clone, Default)]
pub(crate) struct Invocation {
    /// Empty for a bare redirection or an `export`.
    pub(crate) words: Vec<String>,
    /// Everything that the line has put in its environment.
    pub(crate) variables: Vec<(String, String)>,
    /// Files that its output is redirected to.
    pub(crate) outputs: Vec<Redirect>,
    /// A here-document, or the words of the command piped into it.
    pub(crate) input: String,
    pub(crate) folder: PathBuf,
    /// Where it starts, counted from 0. A command in a nested script has the line of the command that runs that.
    pub(crate) line: usize,
    pub(crate) failure: Failure,
    /// Whether it only runs the commands that follow it in the list, as `sudo` and `sh -c` do.
    pub(crate) is_wrapper: bool,
    /// Whether its words are the rest of a wrapper's.
    pub(crate) is_wrapped: bool,
}

#[derive(Debug, Clone)]
pub(crate) struct Redirect {
    pub(crate) path: String,
    pub(crate) appends: bool,
}

impl Invocation {
    /// The program's name, without its folder or `.exe`.
    pub(crate) fn program(&self) -> &str {
        self.words.first().map_or("", |word| program_name(word))
    }

    pub(crate) fn arguments(&self) -> &[String] {
        self.words.get(1..).unwrap_or_default()
    }

    /// The arguments that are not options.
    pub(crate) fn operands(&self) -> Vec<&str> {
        self.arguments()
            .iter()
            .map(String::as_str)
            .filter(|word| !word.starts_with('-'))
            .collect()
    }

    /// Whether an option is given, by its long name or as a letter in a cluster such as `-rf`.
    pub(crate) fn has_option(&self, letter: char, long: &str) -> bool {
        self.arguments()
            .iter()
            .any(|word| match word.strip_prefix("--") {
                Some(name) => name.split('=').next() == Some(long),
                None => word.starts_with('-') && word.contains(letter),
            })
    }

    /// Its bytes, with the folder counted for each word, as any word may be a path in it.
    pub(super) fn size(&self) -> usize {
        let values = self.variables.iter().map(|(_, value)| value);
        let texts = self.words.iter().chain(values).chain([&self.input]);
        texts
            .map(|text| text.len() + self.folder.as_os_str().len())
            .sum()
    }

    /// The word that follows any of `options`.
    pub(crate) fn value_of(&self, options: &[&str]) -> Option<&str> {
        let mut rest = self
            .arguments()
            .iter()
            .skip_while(|word| !options.contains(&word.as_str()));
        rest.nth(1).map(String::as_str)
    }
}

/// `jest` for `node_modules/.bin/jest`, `jest@29` and `jest.exe`. Windows and macOS find `git` under any case.
pub(crate) fn program_name(word: &str) -> &str {
    let name = word.rsplit(['/', '\\']).next().unwrap_or(word);
    let name = name
        .split('@')
        .find(|part| !part.is_empty())
        .unwrap_or(name);
    let name = match name.rsplit_once('.') {
        Some((stem, extension)) if is_listed(&["exe", "bat", "cmd", "phar"], extension) => stem,
        _ => name,
    };
    if name.eq_ignore_ascii_case("git") {
        "git"
    } else {
        name
    }
}
