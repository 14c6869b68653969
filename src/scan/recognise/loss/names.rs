//! Reads the name of a function or a command as words.

use crate::syntax::tables::names;
use crate::syntax::words::says;

/// `readHTTPBody`, `read_http_body` and `read-http-body` each give `read`, `http`, `body`.
pub(crate) fn parts(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.chars().collect();
    let mut spaced = String::new();
    for (index, letter) in letters.iter().enumerate() {
        let follows_lower = index > 0 && letters[index - 1].is_lowercase();
        let precedes_lower = letters
            .get(index + 1)
            .is_some_and(|next| next.is_lowercase());
        if letter.is_uppercase() && (follows_lower || precedes_lower) {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphanumeric() {
            letter.to_ascii_lowercase()
        } else {
            ' '
        });
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

/// Whether the code names something that only lives for a while: `tmpPath`, `app.pid`, `cache_dir`.
pub(super) fn names_leftovers(code: &str) -> bool {
    let leftovers = "tmp temp temporary tempdir tmpdir tempfile tmpfile cache lock lockfile pid pidfile sock socket \
        stale scratch staging partial";
    parts(code).iter().any(|part| names(leftovers, part))
}

/// Whether a function is named for cleaning up: `tearDown`, `cleanup_files`, `afterEach`.
pub(super) fn names_tidying(function: &str) -> bool {
    let starts = [
        "teardown",
        "tear_down",
        "deinit",
        "destruct",
        "aftereach",
        "afterall",
    ];
    says(function, &starts[..])
        || parts(function)
            .iter()
            .any(|part| names("clean cleanup close dispose drop shutdown", part))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_falls_into_the_same_words_in_any_style() {
        for name in [
            "readHTTPBody",
            "ReadHttpBody",
            "read_http_body",
            "_read-http-body",
        ] {
            assert_eq!(parts(name), ["read", "http", "body"]);
        }
    }
}
