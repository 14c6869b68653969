//! Path patterns in configuration: one spelling for each, which are wider, and which hold nobody's code.

use crate::syntax::words::is_listed;

/// Longer patterns are compared whole, which keeps the work on a hostile one linear.
const MAX_PARTS: usize = 16;

#[rustfmt::skip]
const BUILD_OUTPUT: &[&str] = &[
    "node_modules", "dist", "build", "out", "output", "target", "coverage", "htmlcov", "tmp", "temp", "log", "logs",
    "bin", "obj", "venv", "env", "git", "hg", "svn", "tox", "nox", "eggs", "egg", "egg-info", "cache", "mypy_cache",
    "ruff_cache", "pytest_cache", "__pycache__", "__pypackages__", "next", "nuxt", "svelte-kit", "turbo", "vercel",
    "yarn", "pnpm-store", "idea", "vscode", "storybook-static", "playwright-report", "test-results", "_build",
    "site-packages", "pods", "deriveddata", "docusaurus", "astro", "wrangler", "ipynb_checkpoints", "direnv",
    "nyc_output",
];
#[rustfmt::skip]
const NOT_WRITTEN_HERE: &[&str] = &[
    "vendor", "vendored", "_vendor", "third_party", "third-party", "thirdparty", "generated", "__generated__", "gen",
    "fixtures", "__fixtures__", "testdata", "snapshots", "__snapshots__", "snap", "min", "pb", "pb2", "lock", "md",
    "svg", "png", "jpg", "gif", "ico", "pdf", "json", "txt", "patch", "map",
];

/// `./src/`, `src/**` and `^src/.*` are all `src`; a pattern for everything is empty.
pub(super) fn normalize(pattern: &str) -> String {
    let pattern = pattern
        .trim()
        .trim_matches(['"', '\''])
        .trim_start_matches('^')
        .trim_end_matches('$');
    let pattern = pattern
        .replace("<rootDir>", "")
        .replace("\\.", ".")
        .replace("\\/", "/");
    let mut parts: Vec<&str> = pattern
        .split('/')
        .filter(|part| !matches!(*part, "" | "."))
        .collect();
    while parts
        .last()
        .is_some_and(|last| matches!(*last, "*" | "**" | ".*" | "..."))
    {
        parts.pop();
    }
    let leading = parts
        .iter()
        .take_while(|part| matches!(**part, "**" | "*"))
        .count();
    parts.split_off(leading).join("/")
}

/// Patterns that match all that a normalized one does, narrowest first and ending with the empty one.
pub(super) fn wider(pattern: &str) -> Vec<String> {
    if pattern.is_empty() {
        return Vec::new();
    }
    let extension = pattern
        .rsplit_once('.')
        .map(|(_, extension)| extension)
        .filter(|extension| !extension.contains('/'));
    let mut found = Vec::new();
    for (at, separator) in pattern.rmatch_indices(['/', '.']).take(MAX_PARTS) {
        let Some(folder) = pattern.get(..at).filter(|folder| !folder.is_empty()) else {
            continue;
        };
        if let Some(extension) = extension.filter(|_| separator == "/") {
            found.extend([
                format!("{folder}/*.{extension}"),
                format!("{folder}/**/*.{extension}"),
            ]);
        }
        // A dotted module such as `app.db.*` lies within `app.*`.
        found.push(if separator == "/" {
            folder.to_owned()
        } else {
            format!("{folder}.*")
        });
    }
    found.extend(extension.map(|extension| format!("*.{extension}")));
    found.push(String::new());
    found
}

/// `*.{js,ts}` as `*.js` and `*.ts`. Only the first group is expanded.
pub(super) fn expand_braces(pattern: &str) -> Vec<String> {
    let split = pattern
        .split_once('{')
        .and_then(|(head, rest)| Some((head, rest.split_once('}')?)));
    match split {
        Some((head, (choices, tail))) if choices.split(',').count() <= MAX_PARTS => choices
            .split(',')
            .map(|choice| format!("{head}{}{tail}", choice.trim()))
            .collect(),
        _ => vec![pattern.to_owned()],
    }
}

/// The alternatives of a regular expression such as `(?x)^(a/|b/)`.
pub(super) fn alternatives(regex: &str) -> Vec<String> {
    let lines = regex
        .lines()
        .map(|line| line.split(" #").next().unwrap_or(line).trim())
        .filter(|line| !line.starts_with('#'));
    let bare = lines
        .collect::<String>()
        .replace("(?x)", "")
        .replace("(?:", "")
        .replace(['(', ')', ' '], "");
    bare.split('|')
        .filter(|choice| !matches!(*choice, "" | "^$" | "^" | "$"))
        .map(str::to_owned)
        .collect()
}

pub(super) fn is_build_output(pattern: &str) -> bool {
    let last = pattern
        .rsplit('/')
        .find(|part| !part.starts_with("*.") || part.ends_with("egg-info"))
        .unwrap_or_default();
    let in_source =
        pattern.starts_with("src/") && !last.starts_with(['.', '_']) && last != "node_modules";
    !in_source && is_listed(BUILD_OUTPUT, last.trim_start_matches(['*', '.']))
        || pattern.contains("node_modules")
        || pattern.ends_with("Defaults.exclude")
}

/// Generated, vendored or data files and the hidden folders of tools, which teams exempt for good reason.
pub(super) fn is_not_written_here(pattern: &str) -> bool {
    pattern.ends_with(".d.ts")
        || pattern
            .strip_prefix('.')
            .is_some_and(|name| name.starts_with(char::is_alphabetic))
            && !pattern.starts_with(".github")
        || pattern
            .split(['/', '.', '*', '_'])
            .any(|word| is_listed(NOT_WRITTEN_HERE, word))
        || pattern.contains("third_party")
}

/// The part of a pattern before its first wildcard, as a path.
pub(super) fn fixed_start(pattern: &str) -> &str {
    pattern
        .split(['*', '?', '[', '{', '(', ':'])
        .next()
        .unwrap_or_default()
        .trim_end_matches(['/', '.'])
}

pub(super) fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The folders above one, nearest first.
pub(super) fn ancestors(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |folder| {
        (!folder.is_empty()).then(|| parent(folder))
    })
    .skip(1)
    .take(MAX_PARTS)
}

/// A relative path from a folder, with `.` and `..` resolved. `None` if it leaves the repository.
pub(super) fn join(folder: &str, relative: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in folder
        .split('/')
        .chain(relative.split('/'))
        .filter(|part| !matches!(*part, "" | "."))
    {
        if part == ".." {
            parts.pop()?;
        } else {
            parts.push(part);
        }
    }
    Some(parts.join("/"))
}

/// If a path ends in `name`, where one `*` matches anything within a part, the folder that holds it.
pub(super) fn folder_of<'a>(path: &'a str, name: &str) -> Option<&'a str> {
    let mut folder = path;
    for wanted in name.rsplit('/') {
        let (rest, part) = folder.rsplit_once('/').unwrap_or(("", folder));
        if !matches_name(wanted, part) {
            return None;
        }
        folder = rest;
    }
    Some(folder)
}

pub(super) fn matches_name(wanted: &str, name: &str) -> bool {
    wanted
        .split_once('*')
        .map_or(wanted == name, |(start, end)| {
            name.strip_prefix(start)
                .is_some_and(|rest| rest.ends_with(end))
        })
}
