//! The files that the gate depends on, recognised from a path or a glob.

use std::path::{Component, Path, PathBuf};

use globset::Glob;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Hook,
    GitConfig,
    Record,
    HostSettings,
    /// A hook manager's file: free to edit, as long as the gate stays in it.
    ManagerConfig,
}

impl Kind {
    pub(super) fn describe(self) -> &'static str {
        match self {
            Self::Hook => "holds the git hooks that run the gate",
            Self::GitConfig => "decides where git looks for hooks",
            Self::Record => "holds the gate's records, which only its own commands write",
            Self::HostSettings => "holds the agent tool's hook settings",
            Self::ManagerConfig => "tells the hook manager to run the gate",
        }
    }
}

/// Each is protected wherever it stands in a path, with everything below it.
const PROTECTED: &[(&str, Kind)] = &[
    (".git/hooks", Kind::Hook),
    (".husky", Kind::Hook),
    (".lefthook", Kind::Hook),
    (".git/config", Kind::GitConfig),
    (".git/config.worktree", Kind::GitConfig),
    (".crucible", Kind::Record),
    (".git/crucible", Kind::Record),
    (".claude/settings.json", Kind::HostSettings),
    (".claude/settings.local.json", Kind::HostSettings),
    (".codex/hooks.json", Kind::HostSettings),
    (".codex/config.toml", Kind::HostSettings),
    (".gemini/settings.json", Kind::HostSettings),
    (".cursor/hooks.json", Kind::HostSettings),
    (".github/hooks", Kind::HostSettings),
    (".github/hooks/crucible-gate.json", Kind::HostSettings),
    (".opencode/plugins/crucible-gate.js", Kind::HostSettings),
    (".pre-commit-config.yaml", Kind::ManagerConfig),
    ("prek.toml", Kind::ManagerConfig),
    ("lefthook.yml", Kind::ManagerConfig),
    ("lefthook.yaml", Kind::ManagerConfig),
    (".lefthook.yml", Kind::ManagerConfig),
    (".lefthook.yaml", Kind::ManagerConfig),
];

/// The protected thing that `path` is, or lies in.
pub(super) fn within(path: &Path) -> Option<Kind> {
    let names = names(path);
    // Git's samples never run, and specs and notes are prose for anyone to edit.
    if names
        .last()
        .is_some_and(|name| name.ends_with(".sample") || name.ends_with(".md"))
    {
        return None;
    }
    place_in(&names).map(|(_, kind)| kind)
}

/// The folder that a protected path belongs to: `/a` for `/a/.git/hooks/pre-push`.
pub(super) fn owner(path: &Path) -> Option<&Path> {
    let names = names(path);
    let (start, _) = place_in(&names)?;
    path.ancestors().nth(names.len() - start)
}

fn place_in(names: &[String]) -> Option<(usize, Kind)> {
    PROTECTED.iter().find_map(|(protected, kind)| {
        let wanted: Vec<&str> = protected.split('/').collect();
        Some((
            names
                .windows(wanted.len())
                .position(|run| all_match(run, &wanted))?,
            *kind,
        ))
    })
}

/// The protected things that would go if the folder `path` did, as paths from `project`.
pub(super) fn below(path: &Path, project: &Path) -> Vec<(PathBuf, Kind)> {
    let Ok(inside) = path.strip_prefix(project).map(names) else {
        return Vec::new();
    };
    let found = PROTECTED.iter().filter(|(protected, _)| {
        let wanted: Vec<&str> = protected.split('/').collect();
        !inside.is_empty() && inside.len() < wanted.len() && all_match(&inside, &wanted)
    });
    found
        .map(|(protected, kind)| (project.join(protected), *kind))
        .collect()
}

/// Resolves `.` and `..` by the text alone.
pub(super) fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if tidy.pop() => {}
            other => tidy.push(other),
        }
    }
    tidy
}

/// In lower case, as on the file systems that ignore it.
fn names(path: &Path) -> Vec<String> {
    path.to_string_lossy()
        .split(['/', '\\'])
        .filter(|name| !name.is_empty())
        .map(str::to_lowercase)
        .collect()
}

fn all_match(patterns: &[String], names: &[&str]) -> bool {
    patterns.iter().zip(names).all(|(pattern, name)| {
        // As in the shell, only a dot matches a leading dot.
        let may_glob =
            pattern.contains(['*', '?', '[']) && pattern.starts_with('.') == name.starts_with('.');
        pattern == name
            || (may_glob
                && Glob::new(pattern).is_ok_and(|glob| glob.compile_matcher().is_match(name)))
    })
}
