//! Finds a reviewer's quote in a file, forgiving the ways in which models copy code. Free of I/O.

use std::sync::LazyLock;

use regex::Regex;

/// The line number and sign that our diffs put before each line.
static MARGIN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^\s*(?:\d+\s*[:|]?\s?)?[+-]?").expect("the pattern is valid"));

/// The line on which `quote` starts; of several, the one nearest to `claimed`.
pub fn line_of(quote: &str, text: &str, claimed: Option<usize>) -> Option<usize> {
    let file = Squeezed::of(text);
    readings(quote)
        .iter()
        .find_map(|pieces| file.find(pieces, claimed.unwrap_or(1)))
}

/// The quote as it is, then without Markdown and margins, then cut at each ellipsis.
fn readings(quote: &str) -> [Vec<String>; 4] {
    let unfenced: Vec<&str> = quote
        .lines()
        .filter(|line| !line.trim_start().starts_with("```"))
        .collect();
    let bare = unfenced.join("\n").trim().trim_matches('`').to_owned();
    let unmargined: String = bare.lines().map(|line| MARGIN.replace(line, "")).collect();
    let elided = bare
        .replace('…', "...")
        .split("...")
        .map(squeeze)
        .filter(|piece| !piece.is_empty())
        .collect();
    [
        vec![squeeze(quote)],
        vec![squeeze(&bare)],
        vec![squeeze(&unmargined)],
        elided,
    ]
}

fn squeeze(text: &str) -> String {
    text.split_whitespace().collect()
}

/// A file without its white space, and where each line starts in that.
struct Squeezed {
    text: String,
    line_starts: Vec<usize>,
}

impl Squeezed {
    fn of(text: &str) -> Self {
        let mut file = Squeezed {
            text: String::new(),
            line_starts: Vec::new(),
        };
        for line in text.lines() {
            file.line_starts.push(file.text.len());
            file.text.extend(line.split_whitespace());
        }
        file
    }

    fn find(&self, pieces: &[String], near: usize) -> Option<usize> {
        let (first, rest) = pieces
            .split_first()
            .filter(|(first, _)| !first.is_empty())?;
        // The latest place from which the later pieces still follow in order.
        let limit = rest.iter().rev().try_fold(self.text.len(), |end, piece| {
            self.text.get(..end)?.rfind(piece)
        })?;
        self.text
            .get(..limit)?
            .match_indices(first)
            .map(|(start, _)| {
                self.line_starts
                    .partition_point(|line_start| *line_start <= start)
            })
            .min_by_key(|line| line.abs_diff(near))
    }
}

#[cfg(test)]
mod tests {
    use super::line_of;

    const FILE: &str =
        "def add(a, b):\n\n    total = a - b\n    return total\n\ndef neg(a):\n    return total\n";

    #[test]
    fn a_quote_is_found_however_it_was_copied() {
        for quote in [
            "total = a - b",
            "total=a-b",
            "`total = a - b`",
            "```py\ntotal = a - b\n```",
            "+    total = a - b\n+    return total",
            "    3 +    total = a - b",
            "total = a ... return total",
        ] {
            assert_eq!(line_of(quote, FILE, Some(1)), Some(3), "{quote}");
        }
    }

    #[test]
    fn the_nearest_of_two_places_is_taken() {
        assert_eq!(line_of("return total", FILE, Some(9)), Some(7));
    }

    #[test]
    fn an_invented_or_empty_quote_is_not_found() {
        for quote in [
            "total = a + b",
            "",
            "...",
            "``",
            "12",
            "return total ... def add",
        ] {
            assert_eq!(line_of(quote, FILE, Some(3)), None, "{quote}");
        }
    }
}
