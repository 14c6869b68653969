//! How a file is read, decided by its name and its first line.

use super::notation::Notation;
use crate::syntax::language::Language;
use crate::syntax::language::{self, JAVASCRIPT, SHELL};
use crate::text::{extension, file_name};

/// Files that are never opened to look for a shebang.
const DATA: &[&str] = &[
    "png", "jpg", "jpeg", "gif", "webp", "avif", "ico", "svg", "pdf", "woff", "woff2", "ttf",
    "otf", "mp3", "mp4", "mov", "wav", "zip", "gz", "xz", "tgz", "zst", "jar", "whl", "wasm", "so",
    "a", "o", "dll", "exe", "class", "pyc", "json", "jsonl", "csv", "tsv", "parquet", "sqlite",
    "lock", "sum", "snap", "map", "po", "mo",
];

#[derive(Clone, Copy)]
pub(crate) enum FileKind {
    Code(&'static Language),
    /// A Vue or Svelte file: markup around script blocks.
    Component,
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
            "vue" | "svelte" => return Self::Component,
            "yml" | "yaml" if is_pipeline(path, name) => return Self::Pipeline,
            data if DATA.contains(&data) => return Self::Data,
            _ => {}
        }
        let language = language::by_name(name, &extension).or_else(|| language::by_shebang(text));
        let is_husky_hook = !name.contains('.') && path.rsplit('/').nth(1) == Some(".husky");
        language
            .or(is_husky_hook.then_some(&SHELL))
            .map(|language| {
                if language.grammar.is_some() {
                    Self::Code(language)
                } else {
                    Self::Unbuilt(language)
                }
            })
            .or_else(|| Notation::of(name, &extension).map(Self::Comments))
            .unwrap_or(Self::Unknown)
    }

    /// The language of the file's code, wherever in it that is.
    pub(crate) fn scripts(self) -> Option<&'static Language> {
        match self {
            Self::Code(language) => Some(language),
            Self::Component => Some(&JAVASCRIPT),
            Self::Pipeline => Some(&SHELL),
            _ => None,
        }
    }
}

fn is_pipeline(path: &str, name: &str) -> bool {
    let folders = [
        ".github",
        ".gitlab",
        ".gitea",
        ".forgejo",
        ".circleci",
        ".buildkite",
        ".woodpecker",
        ".azure-pipelines",
        "ci",
        ".ci",
    ];
    let stems = [
        "gitlab-ci",
        "azure-pipelines",
        "bitbucket-pipelines",
        ".travis",
        ".drone",
        ".woodpecker",
    ];
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    stem == "action"
        || stems.iter().any(|known| stem.contains(known))
        || path.split('/').any(|folder| folders.contains(&folder))
}
