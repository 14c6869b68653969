//! The skills, and the read-only reviewers made from the runner's own prompts.

use super::host::Host;
use crate::review::Role;
use crate::workflow::spec;

/// In every file that is wholly ours. A user who deletes it keeps their version.
pub(super) const MARK: &str = "Managed by crucible-gate";

macro_rules! skills {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../../../skills/", $name, "/SKILL.md")))),*]
    };
}

const SKILLS: [(&str, &str); 6] = skills![
    "crucible-route",
    "crucible-reproduce",
    "crucible-proof",
    "crucible-relay",
    "crucible-spec",
    "crucible-review"
];

/// Each file's path and text.
pub(super) fn files(host: Host) -> Vec<(String, String)> {
    let folder = if host == Host::Claude {
        ".claude"
    } else {
        ".agents"
    };
    let skills = SKILLS.map(|(name, text)| {
        (
            format!("{folder}/skills/{name}/SKILL.md"),
            format!("{text}\n<!-- {MARK} -->\n"),
        )
    });
    let reviewers = [
        Role::ExtremeAdversary,
        Role::MeasuredAdversary,
        Role::SecurityQa,
    ];
    let reviewers =
        reviewers.map(|role| reviewer(host, "review", role.name(), role.instructions()));
    let verifier = reviewer(
        host,
        "spec",
        spec::Role::Verifier.name(),
        spec::Role::Verifier.brief(),
    );
    skills
        .into_iter()
        .chain(reviewers)
        .chain([verifier])
        .collect()
}

fn reviewer(host: Host, command: &str, role: &str, instructions: &str) -> (String, String) {
    let name = format!("crucible-{}", role.replace('_', "-"));
    let description = format!(
        "Plays {role} for crucible-gate, read-only. Use only with a packet from `crucible-gate {command} next`."
    );
    let body = format!(
        "{instructions}\nYour task is a packet from the gate. Reply in exactly the form that it asks for.\n"
    );
    let (path, limits) = match host {
        Host::Claude => (
            format!(".claude/agents/{name}.md"),
            "tools: Read, Grep, Glob",
        ),
        Host::Gemini => (
            format!(".gemini/agents/{name}.md"),
            "tools: [read_file, list_directory, glob, grep_search]",
        ),
        Host::Cursor => (format!(".cursor/agents/{name}.md"), "readonly: true"),
        Host::Copilot => (
            format!(".github/agents/{name}.agent.md"),
            "tools: [read, search]",
        ),
        Host::Opencode => (
            format!(".opencode/agents/{name}.md"),
            "mode: subagent\npermission:\n  \"*\": deny\n  read: allow\n  grep: allow\n  glob: allow",
        ),
        Host::Codex => {
            let fields = [
                ("name", name.as_str()),
                ("description", &description),
                ("sandbox_mode", "read-only"),
                ("developer_instructions", &body),
            ];
            let lines =
                fields.map(|(key, value)| format!("{key} = {}\n", toml::Value::from(value)));
            return (
                format!(".codex/agents/{name}.toml"),
                format!("# {MARK}\n{}", lines.concat()),
            );
        }
    };
    (
        path,
        format!(
            "---\nname: {name}\ndescription: {description}\n{limits}\n---\n\n{body}\n<!-- {MARK} -->\n"
        ),
    )
}
