//! How a file is read, decided by its name and its first line.

use super::notation::Notation;
use crate::project::{ci_service, is_prose_or_data};
use crate::syntax::language::{self, JAVASCRIPT, Language, PYTHON, SHELL};
use crate::text::{extension, file_name};

/// Files that are never opened to look for a shebang.
#[rustfmt::skip]
const BINARIES: &[&str] = &[
    "zip", "gz", "xz", "tgz", "zst", "jar", "whl", "wasm", "so", "a", "o", "dll", "exe", "class", "pyc",
];

#[derive(Clone, Copy)]
pub(crate) enum FileKind {
    Code(&'static Language),
    /// A Vue, Svelte or Astro file: markup with code in it.
    Component,
    Notebook,
    /// YAML whose steps hold shell scripts.
    Pipeline,
    /// A language with no grammar here, of which only the comments are read.
    Comments(&'static Notation),
    /// A language whose grammar this build leaves out.
    Unbuilt(&'static Language),
    Data,
    Unknown,
}

impl FileKind {
    pub(crate) fn of(path: &str, text: &str) -> Self {
        let name = file_name(path);
        let extension = extension(name);
        match extension.as_str() {
            "vue" | "svelte" | "astro" => return Self::Component,
            "ipynb" => return Self::Notebook,
            _ if ci_service(path).is_some() => return Self::Pipeline,
            _ => {}
        }
        let is_husky_hook = !name.contains('.') && path.rsplit('/').nth(1) == Some(".husky");
        let language = language::by_name(name, &extension).or_else(|| language::by_shebang(text));
        match language {
            Some(language) if language.grammar.is_some() => return Self::Code(language),
            Some(language) => return Self::Unbuilt(language),
            None if is_husky_hook => return Self::Code(&SHELL),
            None => {}
        }
        // Any text file may start with a shebang, but an image does not.
        let may_be_a_script = extension == "txt" || !name.contains('.');
        match Notation::of(name, &extension) {
            Some(notation) => Self::Comments(notation),
            None if BINARIES.contains(&extension.as_str()) => Self::Data,
            None if is_prose_or_data(path) && !may_be_a_script => Self::Data,
            None => Self::Unknown,
        }
    }

    /// The language of the file's code, wherever in it that is.
    pub(crate) fn scripts(self) -> Option<&'static Language> {
        match self {
            Self::Code(language) => Some(language),
            Self::Component => Some(&JAVASCRIPT),
            Self::Notebook => Some(&PYTHON),
            Self::Pipeline => Some(&SHELL),
            _ => None,
        }
    }
}
