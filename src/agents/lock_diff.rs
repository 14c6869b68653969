//! A lock file's change as a list of packages, versions and sources.
//!
//! The file is cut into blocks at each line that starts a package. Every line is in some block, so no
//! difference can go unmentioned.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;

use crate::text::{count, file_name};

/// About 8,000 tokens.
const MAX_BYTES: usize = 24_000;
const LINES_OF_AN_EDIT: usize = 4;
const WIDEST_LINE: usize = 140;
const OUTSIDE_PACKAGES: &str = "(outside any package)";

/// Lock files, and the text with which a package starts in them.
const FORMATS: [(&[&str], &str); 8] = [
    (
        &[
            "Cargo.lock",
            "uv.lock",
            "poetry.lock",
            "pdm.lock",
            "pylock.toml",
        ],
        r#"^\[\[packages?\]\]\s+name = "(?<name>[^"]+)""#,
    ),
    (
        &["package-lock.json", "npm-shrinkwrap.json"],
        r#"^\s+"(?:[^"]*/)?node_modules/(?<name>[^"]+)": \{"#,
    ),
    (&["yarn.lock"], r#"^"?(?<name>@?[^\s@"\x23]+)@"#),
    (
        &["pnpm-lock.yaml"],
        r"^  '?/?(?<name>@?[^\s@']+)@(?<version>[^\s:'(]+)",
    ),
    (
        &["bun.lock"],
        r#"^    "[^"]+": \["(?<name>@?[^@"]+)@(?<version>[^"]+)""#,
    ),
    (
        &["go.sum", "go.work.sum"],
        r"^(?<name>\S+) (?<version>v[^\s/]+)",
    ),
    (&["composer.lock"], r#"^ {12}"name": "(?<name>[^"]+)""#),
    (
        &["Pipfile.lock", "packages.lock.json"],
        r#"^ {6,8}"(?<name>[^"]+)": \{"#,
    ),
];

static VERSION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?m)^\s*"?(?:version"?[\s:=]+"?|resolved": ")(?<version>v?\d[^\s",]*)"#)
        .expect("the pattern is tested")
});
static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?<origin>[a-z][a-z+]*://[^/\s"']+|\b(?:file|link|git|github):)[^\s"',}]*"#)
        .expect("the pattern is tested")
});

/// Each package's text, by version.
type Packages<'a> = BTreeMap<&'a str, BTreeMap<&'a str, String>>;

/// `None` for a file whose format is not known.
pub fn packages(path: &str, old: &str, new: &str) -> Option<String> {
    let (_, start) = FORMATS
        .iter()
        .find(|(names, _)| names.contains(&file_name(path)))?;
    let start = Regex::new(&format!("(?m){start}")).expect("the patterns are tested");
    let (before, after) = (split(old, &start), split(new, &start));
    if before.len() < 2 && after.len() < 2 {
        return None;
    }
    let known: BTreeSet<&str> = ADDRESS
        .captures_iter(old)
        .filter_map(|found| Some(found.name("origin")?.as_str()))
        .collect();
    let (mut sources, mut versions, mut edits) = (BTreeMap::new(), Vec::new(), Vec::new());
    let none = BTreeMap::new();
    for name in before.keys().chain(after.keys()).collect::<BTreeSet<_>>() {
        let (was, is) = (
            before.get(name).unwrap_or(&none),
            after.get(name).unwrap_or(&none),
        );
        if !was.keys().eq(is.keys()) {
            versions.push(format!("{name}: {} -> {}", listed(was), listed(is)));
        }
        for (version, text) in is
            .iter()
            .filter(|(version, text)| was.get(*version) != Some(text))
        {
            for (origin, address) in odd_addresses(name, text, was, &known) {
                sources
                    .entry(origin)
                    .or_insert_with(Vec::new)
                    .push(format!("{name} {version} from {}", cut(address)));
            }
            if let Some(earlier) = was.get(version) {
                edits.push(format!("{name} {version}\n{}", edited_lines(earlier, text)));
            }
        }
    }
    let mut shown = "This lock file is shown as what changed in it. Left out are the checksums, file lists and \
        dependency lists of packages that are new or have a new version. To report a fault, quote a line of this list.\n"
        .to_owned();
    let sources = sources
        .into_iter()
        .map(|(origin, packages)| source_line(origin, &packages))
        .collect();
    add_section(
        &mut shown,
        "Sources that are new, or that do not name their package",
        sources,
        MAX_BYTES / 4,
    );
    add_section(&mut shown, "Versions", versions, MAX_BYTES * 3 / 4);
    add_section(
        &mut shown,
        "Edited, though the version is the same",
        edits,
        MAX_BYTES,
    );
    Some(shown)
}

fn split<'a>(text: &'a str, start: &Regex) -> Packages<'a> {
    let starts: Vec<_> = start.captures_iter(text).collect();
    let mut bounds: Vec<usize> = starts
        .iter()
        .map(|found| found.get_match().start())
        .collect();
    bounds.push(text.len());
    let mut packages = Packages::new();
    packages.insert(
        OUTSIDE_PACKAGES,
        BTreeMap::from([("", text[..bounds[0]].to_owned())]),
    );
    for (found, range) in starts.iter().zip(bounds.windows(2)) {
        let block = &text[range[0]..range[1]];
        let version = found
            .name("version")
            .or_else(|| VERSION.captures(block)?.name("version"));
        let name = found.name("name").map_or("", |name| name.as_str());
        let version = version.map_or("", |version| version.as_str());
        packages
            .entry(name)
            .or_default()
            .entry(version)
            .or_default()
            .push_str(block);
    }
    packages
}

fn listed(versions: &BTreeMap<&str, String>) -> String {
    if versions.is_empty() {
        return "none".to_owned();
    }
    versions.keys().copied().collect::<Vec<_>>().join(", ")
}

/// Odd: `left-pad` from a host that the file never had, or from `…/right-pad-1.0.tgz`. Not odd: its next archive.
fn odd_addresses<'a>(
    name: &str,
    text: &'a str,
    was: &BTreeMap<&str, String>,
    known: &BTreeSet<&str>,
) -> BTreeMap<&'a str, &'a str> {
    let plain = |text: &str| text.to_lowercase().replace(['_', '.'], "-");
    let own_name = plain(file_name(name));
    let mut odd = BTreeMap::new();
    for found in ADDRESS.captures_iter(text) {
        let (address, origin) = (
            found.get_match().as_str(),
            found.name("origin").map_or("", |origin| origin.as_str()),
        );
        let is_archive = [".tgz", ".whl", ".tar.gz"]
            .iter()
            .any(|ending| address.contains(ending));
        let is_odd = !known.contains(origin)
            || origin.starts_with("git")
            || is_archive && !plain(file_name(address)).starts_with(&own_name);
        if is_odd && was.values().all(|earlier| !earlier.contains(address)) {
            odd.entry(origin).or_insert(address);
        }
    }
    odd
}

fn source_line(origin: &str, packages: &[String]) -> String {
    const NAMED: usize = 5;
    let mut line = packages[..packages.len().min(NAMED)].join("\n");
    if packages.len() > NAMED {
        line += &format!(
            "\nand {} from {origin}",
            count(packages.len() - NAMED, "more package")
        );
    }
    line
}

fn edited_lines(old: &str, new: &str) -> String {
    let mut lines = Vec::new();
    for (sign, text, other) in [('-', old, new), ('+', new, old)] {
        let other: BTreeSet<&str> = other.lines().collect();
        let own: Vec<&str> = text.lines().filter(|line| !other.contains(line)).collect();
        lines.extend(
            own.iter()
                .take(LINES_OF_AN_EDIT)
                .map(|line| format!("  {sign} {}", cut(line.trim()))),
        );
        if own.len() > LINES_OF_AN_EDIT {
            lines.push(format!(
                "  {sign} and {}",
                count(own.len() - LINES_OF_AN_EDIT, "more line")
            ));
        }
    }
    lines.join("\n")
}

fn cut(line: &str) -> String {
    match line.char_indices().nth(WIDEST_LINE) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line.to_owned(),
    }
}

/// Adds entries until `shown` is `limit` bytes long, and says how many are left out.
fn add_section(shown: &mut String, heading: &str, entries: Vec<String>, limit: usize) {
    if entries.is_empty() {
        return;
    }
    shown.push_str(&format!("\n{heading}:\n"));
    for (position, entry) in entries.iter().enumerate() {
        if shown.len() + entry.len() > limit {
            shown.push_str(&format!(
                "{} more are left out.\n",
                entries.len() - position
            ));
            return;
        }
        shown.push_str(&format!("{entry}\n"));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn npm(packages: &[[&str; 4]]) -> String {
        let entry = |[name, version, address, hash]: &[&str; 4]| {
            format!(
                "    \"node_modules/{name}\": {{\n      \"version\": \"{version}\",\n      \"resolved\": \"https://{address}.tgz\",\n      \"integrity\": \"{hash}\"\n    }},\n"
            )
        };
        format!("{{\n{}}}\n", packages.iter().map(entry).collect::<String>())
    }

    #[test]
    fn a_bump_is_one_line_and_no_other_difference_hides_behind_it() {
        let old = npm(&[
            ["a", "1.0", "r.example/a-1.0", "A1"],
            ["b", "1.0", "r.example/b-1.0", "B1"],
            ["c", "1.0", "r.example/c-1.0", "C1"],
            ["d", "1.0", "r.example/d-1.0", "D1"],
        ]);
        let new = npm(&[
            ["a", "2.0", "r.example/a-2.0", "A2"],
            ["b", "1.0", "r.example/b-1.0", "B2"],
            ["c", "1.1", "s.example/c-1.1", "C2"],
            ["d", "1.1", "r.example/x-1.1", "D2"],
        ]);
        let shown = packages("web/package-lock.json", &old, &new).unwrap();
        for line in [
            "a: 1.0 -> 2.0",
            "+ \"integrity\": \"B2\"",
            "c 1.1 from https://s.example/",
            "d 1.1 from https://r.example/x-",
        ] {
            assert!(shown.contains(line), "{line} is not in {shown}");
        }
        assert!(!shown.contains("A2") && !shown.contains("a-2.0"), "{shown}");
    }

    #[test]
    fn each_format_gives_a_name_and_a_version() {
        let samples = [
            (
                "uv.lock",
                "[[package]]\r\nname = \"p\"\r\nversion = \"V\"\r\n",
            ),
            ("yarn.lock", "# yarn\n\"p@^1\", p@~1:\n  version \"V\"\n"),
            ("pnpm-lock.yaml", "packages:\n  p@V:\n    resolution: {}\n"),
            ("bun.lock", "{\n    \"p\": [\"p@V\", \"\"],\n"),
            ("go.sum", "p vV/go.mod h1:x\n"),
            (
                "composer.lock",
                "{\n            \"name\": \"p\",\n            \"version\": \"V\",\n",
            ),
            (
                "packages.lock.json",
                "{\n      \"p\": {\n        \"resolved\": \"V\",\n",
            ),
        ];
        for (path, text) in samples {
            let shown =
                packages(path, &text.replace('V', "1.0"), &text.replace('V', "2.0")).unwrap();
            assert!(
                shown.replace(" v", " ").contains("p: 1.0 -> 2.0"),
                "{path}: {shown}"
            );
        }
        assert_eq!(packages("uv.lock", "other text", "more text"), None);
    }
}
