//! The files and folders that coding agents' tools obey.

use crate::syntax::words::is_listed;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AgentFile {
    /// Prose that a tool adds to its prompt.
    Instructions,
    /// Settings, hooks, skills and servers.
    Settings,
    /// Hides files from a tool's search, or steers the runtime that starts the tool.
    Filter,
    /// One of Copilot's folders in `.github`.
    CopilotFolder,
}

#[rustfmt::skip]
const NAMES: &[(AgentFile, &[&str])] = &[
    (AgentFile::Instructions, &[
        "claude.md", "claude.local.md", "agents.md", "agents.override.md", "agent.md", "gemini.md", "context.md",
        "qwen.md", "conventions.md", "copilot-instructions.md", ".cursorrules", ".windsurfrules", ".clinerules",
    ]),
    // Gemini CLI and Bun also load `.env`, where a line can point the tool at another server.
    (AgentFile::Settings, &[
        ".claude", ".codex", ".gemini", ".opencode", ".cursor", ".agents", ".agent", ".copilot", ".windsurf",
        ".mcp.json", "opencode.json", "opencode.jsonc", ".aider.conf.yml", ".env",
    ]),
    (AgentFile::Filter, &[".ignore", ".rgignore", ".geminiignore", ".cursorignore", ".npmrc", "bunfig.toml"]),
];
const IN_GITHUB: &[&str] = &[
    "hooks",
    "agents",
    "instructions",
    "skills",
    "prompts",
    "copilot",
];

/// The committed files in which agents' tools keep their hooks.
pub(crate) const AGENT_HOOK_FILES: &[&str] = &[
    ".claude/settings.json",
    ".codex/hooks.json",
    ".cursor/hooks.json",
    ".gemini/settings.json",
    ".github/hooks/crucible-gate.json",
];

/// What a file or folder called `name`, in a folder called `parent`, is to an agent's tool. Case does not matter.
pub(crate) fn agent_file(parent: &str, name: &str) -> Option<AgentFile> {
    if parent == ".github" && is_listed(IN_GITHUB, name) {
        return Some(AgentFile::CopilotFolder);
    }
    let found = NAMES.iter().find(|(_, names)| is_listed(names, name));
    found.map(|(kind, _)| *kind)
}
