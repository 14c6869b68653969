//! The four roles: what each is given, and what each may change.

use serde::{Deserialize, Serialize};

use crate::git::{POLICY_FILE, RepoPath};
use crate::policy::Policy;
use crate::running::parts::{Part, part_of};
use crate::text::file_name;

/// What agent tools read as the project's instructions, by file name.
const INSTRUCTIONS: &str = "agents.md agent.md claude.md gemini.md conventions.md copilot-instructions.md .cursorrules .windsurfrules .clinerules";
/// A test writer needs these to know the framework.
const BUILD_FILES: &str = "cargo.toml go.mod package.json tsconfig.json pyproject.toml setup.cfg pytest.ini tox.ini requirements.txt \
    requirements-dev.txt gemfile .rspec composer.json phpunit.xml pom.xml build.gradle build.gradle.kts package.swift cmakelists.txt makefile .gitignore";
/// Signs of tests inside a source file, which no copy can leave out.
const INLINE_TESTS: [&str; 8] = [
    "#[cfg(test)]\nmod tests {",
    "#[cfg(test)]\nmod test {",
    "#[test]",
    "#[tokio::test",
    "import.meta.vitest",
    "    >>> ",
    "\ndef test_",
    "(unittest.TestCase)",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
#[value(rename_all = "snake_case")]
pub enum Role {
    Refiner,
    #[value(alias = "test-writer", alias = "tester")]
    TestWriter,
    Implementer,
    Verifier,
}

/// What the rules below need to know of one spec.
pub struct RoleScope<'a> {
    pub policy: &'a Policy,
    pub spec: &'a RepoPath,
}

impl Role {
    pub fn name(self) -> &'static str {
        match self {
            Self::Refiner => "refiner",
            Self::TestWriter => "test_writer",
            Self::Implementer => "implementer",
            Self::Verifier => "verifier",
        }
    }

    pub fn brief(self) -> &'static str {
        match self {
            Self::Refiner => include_str!("prompts/refiner.md"),
            Self::TestWriter => include_str!("prompts/test_writer.md"),
            Self::Implementer => include_str!("prompts/implementer.md"),
            Self::Verifier => include_str!("prompts/verifier.md"),
        }
    }

    /// No role is given records: their notes are somebody's account of the work.
    pub fn sees(self, scope: &RoleScope, path: &RepoPath) -> bool {
        match (self, part_of(scope.policy, path)) {
            (_, Part::Evidence | Part::Litter) => false,
            _ if path == scope.spec => true,
            (Self::Refiner | Self::Verifier, _) => true,
            (Self::TestWriter, part) => {
                part == Part::Test || is_instruction(path) || is_named(BUILD_FILES, path)
            }
            (Self::Implementer, part) => part != Part::Test && *path != POLICY_FILE.into(),
        }
    }

    pub fn may_write(self, scope: &RoleScope, path: &RepoPath) -> bool {
        let part = part_of(scope.policy, path);
        let steers = path == scope.spec
            || *path == POLICY_FILE.into()
            || is_instruction(path)
            || is_agent_setting(path);
        match self {
            Self::Refiner => path == scope.spec,
            Self::TestWriter => part == Part::Test && !steers,
            Self::Implementer => part == Part::Source && !steers,
            Self::Verifier => false,
        }
    }

    pub fn writable(self) -> &'static str {
        match self {
            Self::Refiner => "the spec",
            Self::TestWriter => "tests",
            Self::Implementer => "source files",
            Self::Verifier => "its reply",
        }
    }
}

pub fn is_instruction(path: &RepoPath) -> bool {
    is_named(INSTRUCTIONS, path)
}

fn is_agent_setting(path: &RepoPath) -> bool {
    let folders = [
        ".crucible",
        ".claude",
        ".codex",
        ".gemini",
        ".cursor",
        ".opencode",
        ".agents",
    ];
    folders
        .into_iter()
        .any(|folder| path.is_under(&folder.into()))
}

fn is_named(names: &str, path: &RepoPath) -> bool {
    let path = path.to_str_lossy();
    let name = file_name(&path);
    names
        .split_whitespace()
        .any(|known| known.eq_ignore_ascii_case(name))
}

pub fn holds_tests(source: &[u8]) -> bool {
    INLINE_TESTS
        .iter()
        .any(|sign| memchr::memmem::find(source, sign.as_bytes()).is_some())
}
