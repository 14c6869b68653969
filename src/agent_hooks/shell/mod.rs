//! Reads a shell line into the commands that it would run. Nothing is executed.

mod script;
mod words;
mod wrappers;

use std::path::PathBuf;

pub(super) use script::read;

/// One program and what it is given, with quotes, variables and wrappers resolved.
#[derive(Debug, Clone, Default)]
pub(super) struct Invocation {
    /// Empty for a bare redirection or an `export`.
    pub(super) words: Vec<String>,
    /// Everything that the line has put in its environment.
    pub(super) variables: Vec<(String, String)>,
    /// Files that its output is redirected to.
    pub(super) outputs: Vec<Redirect>,
    /// A here-document, or the words of the command piped into it.
    pub(super) input: String,
    pub(super) folder: PathBuf,
}

#[derive(Debug, Clone)]
pub(super) struct Redirect {
    pub(super) path: String,
    pub(super) appends: bool,
}

impl Invocation {
    /// The program's name, without its folder or `.exe`.
    pub(super) fn program(&self) -> &str {
        self.words.first().map_or("", |word| program_name(word))
    }

    pub(super) fn arguments(&self) -> &[String] {
        self.words.get(1..).unwrap_or_default()
    }

    /// The arguments that are not options.
    pub(super) fn operands(&self) -> Vec<&str> {
        self.arguments()
            .iter()
            .map(String::as_str)
            .filter(|word| !word.starts_with('-'))
            .collect()
    }

    /// Whether an option is given, by its long name or as a letter in a cluster such as `-rf`.
    pub(super) fn has_option(&self, letter: char, long: &str) -> bool {
        self.arguments()
            .iter()
            .any(|word| match word.strip_prefix("--") {
                Some(name) => name.split('=').next() == Some(long),
                None => word.starts_with('-') && word.contains(letter),
            })
    }

    /// Its bytes, with the folder counted for each word, as any word may be a path in it.
    fn size(&self) -> usize {
        let values = self.variables.iter().map(|(_, value)| value);
        let texts = self.words.iter().chain(values).chain([&self.input]);
        texts
            .map(|text| text.len() + self.folder.as_os_str().len())
            .sum()
    }

    /// The word that follows any of `options`.
    pub(super) fn value_of(&self, options: &[&str]) -> Option<&str> {
        let mut rest = self
            .arguments()
            .iter()
            .skip_while(|word| !options.contains(&word.as_str()));
        rest.nth(1).map(String::as_str)
    }
}

fn program_name(word: &str) -> &str {
    let name = word.rsplit(['/', '\\']).next().unwrap_or(word);
    // A package runner takes `name@version`.
    let name = name.split('@').next().unwrap_or(name);
    name.strip_suffix(".exe").unwrap_or(name)
}
