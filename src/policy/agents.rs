//! `[agents.NAME]` and `[roles]`: the agents that may be started, and who plays which role.

use std::collections::BTreeMap;
use std::num::NonZero;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use schemars::JsonSchema;
use serde::Deserialize;

use super::Loosening;

const MOST_RETRIES: u32 = 10;
const LONGEST_TIMEOUT: u64 = 24 * 60 * 60;

pub type Agents = BTreeMap<String, AgentConfig>;

/// An agent tool that has an adapter. Its name works as an agent's name with no table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Tool {
    Claude,
    Codex,
    Gemini,
    Opencode,
}

impl Tool {
    pub const ALL: [Self; 4] = [Self::Claude, Self::Codex, Self::Gemini, Self::Opencode];

    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
            Self::Opencode => "opencode",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|tool| tool.name() == name)
    }
}

/// One agent: a `command`, a `tool` or a `url`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct AgentConfig {
    /// A program that reads the prompt on stdin and prints its reply. With `tool`: how to start that tool.
    pub command: Vec<String>,
    pub tool: Option<Tool>,
    /// An OpenAI-compatible endpoint, such as `http://localhost:11434/v1`.
    pub url: Option<String>,
    pub model: Option<String>,
    /// The environment variable that holds the endpoint's key.
    pub api_key_env: Option<String>,
    /// More arguments for the program, after the adapter's own.
    pub args: Vec<String>,
    /// Seconds for one attempt; 1200 by default.
    pub timeout: Option<NonZero<u64>>,
    /// Further attempts after one that failed; 2 by default.
    pub retries: Option<u32>,
    /// How many questions the agent may be asked at once; 1 by default.
    pub parallel: Option<NonZero<usize>>,
    /// The model's context size. A prompt that would not fit is refused.
    pub context_tokens: Option<u64>,
    /// The longest reply to ask of an endpoint.
    pub max_tokens: Option<u64>,
}

impl AgentConfig {
    pub fn timeout(&self) -> Duration {
        Duration::from_secs(self.timeout.map_or(1200, NonZero::get))
    }

    pub fn retries(&self) -> u32 {
        self.retries.unwrap_or(2)
    }

    pub fn parallel(&self) -> usize {
        self.parallel.map_or(1, NonZero::get)
    }

    /// A table named after a tool, with no `command` or `url`, holds that tool's settings.
    pub fn tool(&self, name: &str) -> Option<Tool> {
        let by_name = Tool::named(name).filter(|_| self.command.is_empty() && self.url.is_none());
        self.tool.or(by_name)
    }

    fn validate(&self, name: &str) -> Result<()> {
        crate::files::check_name(name)?;
        let is_program = !self.command.is_empty() || self.tool(name).is_some();
        ensure!(
            is_program || self.url.is_some(),
            "give it a `command`, a `tool` or a `url`"
        );
        ensure!(
            self.command
                .first()
                .is_none_or(|program| !program.is_empty()),
            "`command` names no program"
        );
        ensure!(
            self.retries() <= MOST_RETRIES,
            "`retries` is at most {MOST_RETRIES}"
        );
        ensure!(
            self.timeout().as_secs() <= LONGEST_TIMEOUT,
            "`timeout` is at most {LONGEST_TIMEOUT} seconds"
        );
        let Some(url) = &self.url else {
            ensure!(
                self.api_key_env.is_none() && self.max_tokens.is_none(),
                "`api_key_env` and `max_tokens` need a `url`"
            );
            return Ok(());
        };
        ensure!(
            !is_program && self.args.is_empty(),
            "`url` cannot go with `command`, `tool` or `args`"
        );
        ensure!(
            url.starts_with("http://") || url.starts_with("https://"),
            "`url` must start with http:// or https://"
        );
        let is_name = |name: &String| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        ensure!(
            self.api_key_env.iter().all(is_name),
            "`api_key_env` is the name of a variable, never the key itself"
        );
        Ok(())
    }

    /// Who answers, apart from how long and how often it is asked.
    fn identity(&self, name: &str) -> String {
        let mut parts: Vec<&str> = self.tool(name).map(Tool::name).into_iter().collect();
        let texts = self
            .command
            .iter()
            .chain(&self.args)
            .chain(&self.url)
            .chain(&self.model)
            .chain(&self.api_key_env);
        parts.extend(texts.map(String::as_str));
        format!("{parts:?}")
    }
}

/// The agent for each role, by name. `default` plays every role that has none of its own.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Roles {
    pub default: Option<String>,
    pub extreme_adversary: Option<String>,
    pub measured_adversary: Option<String>,
    pub developer: Option<String>,
    pub security_qa: Option<String>,
    pub refiner: Option<String>,
    pub test_writer: Option<String>,
    pub implementer: Option<String>,
    pub verifier: Option<String>,
}

impl Roles {
    /// Every role, with the agent that plays it.
    pub fn cast(&self) -> [(&'static str, Option<&str>); 8] {
        let own = [
            ("extreme_adversary", &self.extreme_adversary),
            ("measured_adversary", &self.measured_adversary),
            ("developer", &self.developer),
            ("security_qa", &self.security_qa),
            ("refiner", &self.refiner),
            ("test_writer", &self.test_writer),
            ("implementer", &self.implementer),
            ("verifier", &self.verifier),
        ];
        own.map(|(role, agent)| (role, agent.as_deref().or(self.default.as_deref())))
    }

    pub fn agent_for(&self, role: &str) -> Option<&str> {
        self.cast().into_iter().find(|(name, _)| *name == role)?.1
    }
}

pub fn validate_agents(agents: &Agents) -> Result<()> {
    agents.iter().try_for_each(|(name, agent)| {
        agent
            .validate(name)
            .with_context(|| format!("[agents.{name}]"))
    })
}

/// Nobody can rank two reviewers, so any swap counts. A new agent, or a role's first, does not.
pub(super) fn swapped(old: &Agents, new: &Agents, old_roles: &Roles) -> Vec<Loosening> {
    let is_cast = |name: &str| {
        old_roles
            .cast()
            .iter()
            .any(|(_, agent)| *agent == Some(name))
    };
    let identity = |agents: &Agents, name: &str| match agents.get(name) {
        Some(agent) => Some(agent.identity(name)),
        None => Tool::named(name).map(|_| AgentConfig::default().identity(name)),
    };
    let takes_a_tools_name = |name: &str, agent: &AgentConfig| {
        let is_the_tool = agent.command.is_empty()
            && agent.args.is_empty()
            && agent.tool(name) == Tool::named(name);
        Tool::named(name).is_some() && !is_the_tool
    };
    let added = new
        .iter()
        .filter(|(name, _)| !old.contains_key(*name))
        .filter(|(name, agent)| is_cast(name) || takes_a_tools_name(name, agent))
        .map(|(name, _)| name);
    let swapped = old
        .keys()
        .chain(added)
        .filter(|name| identity(old, name) != identity(new, name));
    let agents = swapped.map(|name| {
        let what = identity(new, name).map_or("is removed".to_owned(), |identity| {
            format!("becomes {identity}")
        });
        Loosening::new(format!("agents.{name}"), what)
    });
    agents.collect()
}

impl Roles {
    pub(super) fn loosenings(&self, new: &Self) -> Vec<Loosening> {
        let recast = self.cast().into_iter().filter_map(|(role, agent)| {
            let (before, after) = (agent?, new.agent_for(role));
            let what = format!(
                "goes from `{before}` to {}",
                after.map_or("nobody".to_owned(), |name| format!("`{name}`"))
            );
            (after != Some(before)).then(|| Loosening::new(format!("roles.{role}"), what))
        });
        recast.collect()
    }
}

#[cfg(test)]
mod tests {
    use crate::policy::Policy;

    fn loosened(old: &str, new: &str) -> Vec<String> {
        let [old, new] = [old, new].map(|text| Policy::parse(text.as_bytes()).unwrap());
        old.loosenings(&new)
            .into_iter()
            .map(|found| found.key)
            .collect()
    }

    #[test]
    fn a_swapped_reviewer_is_a_loosening() {
        assert_eq!(
            loosened("agents.a.command = ['x']", "agents.a.command = ['y']"),
            ["agents.a"]
        );
        assert_eq!(loosened("agents.a.command = ['x']", ""), ["agents.a"]);
        assert_eq!(
            loosened("", "agents.codex.command = ['echo']"),
            ["agents.codex"]
        );
        let cast = "roles.default = 'claude'\n";
        assert_eq!(
            loosened(cast, &format!("{cast}agents.claude.command = ['y']")),
            ["agents.claude"]
        );
        assert_eq!(
            loosened(cast, &format!("{cast}roles.verifier = 'codex'")),
            ["roles.verifier"]
        );
    }

    #[test]
    fn a_new_agent_or_a_longer_wait_is_not() {
        assert!(loosened("", "agents.codex.model = 'large'").is_empty());
        assert!(loosened("", "agents.a.command = ['x']\nroles.default = 'a'").is_empty());
        assert!(
            loosened(
                "roles.default = 'claude'",
                "roles.default = 'claude'\nagents.claude.timeout = 9"
            )
            .is_empty()
        );
    }

    #[test]
    fn an_agent_is_exactly_one_kind_of_thing() {
        for table in [
            "{}",
            "{url = 'h'}",
            "{url = 'http://h', tool = 'codex'}",
            "{command = ['x'], timeout = 0}",
        ] {
            assert!(
                Policy::parse(format!("agents.a = {table}").as_bytes()).is_err(),
                "{table}"
            );
        }
    }
}
