//! Which files hold code, and which plainly hold none.

use super::lock_files::is_lock_file;
use crate::syntax::language;
use crate::syntax::words::is_listed;
use crate::text::{extension, file_name};

/// Code besides the languages that have a grammar.
#[rustfmt::skip]
const OTHER_CODE: &[&str] = &[
    "vue", "svelte", "astro", "ipynb", "scala", "sc", "groovy", "gradle", "clj", "cljs", "dart", "m", "mm", "cu", "cuh",
    "pyx", "pxd", "ex", "exs", "erl", "pl", "pm", "r", "jl", "lua", "hs", "elm", "ml", "fs", "vb", "zig", "nim", "cr",
    "sol", "ps1", "psm1", "bat", "cmd", "fish", "coffee", "f90", "tcl", "sql", "tf", "nix", "bzl", "cmake", "mk",
];
const OTHER_CODE_NAMES: &[&str] = &[
    "Dockerfile",
    "Containerfile",
    "Jenkinsfile",
    "Makefile",
    "justfile",
];
#[rustfmt::skip]
const PROSE: &[&str] = &["md", "markdown", "mdc", "rst", "txt", "adoc", "asciidoc", "org", "tex", "rtf", "docx", "odt"];
#[rustfmt::skip]
const PROSE_NAMES: &[&str] = &[
    "readme", "license", "licence", "copying", "notice", "authors", "contributors", "changelog", "changes", "news",
    "codeowners", "version", ".gitignore", ".gitattributes", ".gitkeep", ".dockerignore", ".mailmap",
];
#[rustfmt::skip]
const MEDIA_AND_DATA: &[&str] = &[
    "png", "jpg", "jpeg", "gif", "webp", "avif", "bmp", "tiff", "ico", "icns", "psd", "svg", "pdf", "woff", "woff2",
    "ttf", "otf", "eot", "mp3", "mp4", "mov", "wav", "ogg", "webm", "json", "jsonl", "csv", "tsv", "parquet", "sqlite",
    "snap", "map", "po", "mo",
];

pub(crate) fn is_code(path: &str) -> bool {
    language::by_path(path).is_some()
        || OTHER_CODE.contains(&extension(path).as_str())
        || is_listed(OTHER_CODE_NAMES, file_name(path))
}

/// Prose, images and data: nobody expects the scan to find anything there.
pub(crate) fn is_prose_or_data(path: &str) -> bool {
    let extension = extension(path);
    PROSE.contains(&extension.as_str())
        || MEDIA_AND_DATA.contains(&extension.as_str())
        || is_listed(PROSE_NAMES, file_name(path))
        || is_lock_file(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_extension_of_a_language_is_code() {
        let paths = [
            "a.mts", "a.cts", "a.pyi", "Rakefile", "a.dart", "a.md", "a.log",
        ];
        assert_eq!(
            paths.map(is_code),
            [true, true, true, true, true, false, false]
        );
    }
}
