//! Chooses the agent for each role: by flag, then by the policy, then by the user's own file.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::Deserialize;

use super::adapters::{Adapter, Endpoint};
use super::agent::Agent;
use super::locate::Locator;
use crate::error::{Advise, fault};
use crate::files::read_if_present;
use crate::git::{Repo, Snapshot};
use crate::policy::agents::{AgentConfig, Agents, Roles, Tool, validate_agents};
use crate::policy::{Policy, parse_toml};
use crate::text::{decode, nearest};

const LARGEST_CONFIG: u64 = 1 << 20;

/// The agents and roles of one file.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Source {
    agents: Agents,
    roles: Roles,
}

pub struct Roster<'a> {
    /// Each `--agent`: the role, if it names one, and the agent.
    flags: Vec<(Option<String>, String)>,
    /// The policy, then the user's file.
    sources: [Source; 2],
    locator: Locator<'a>,
}

impl<'a> Roster<'a> {
    /// `trusted` is where the policy came from. Each flag is `NAME` or `ROLE=NAME`.
    pub fn load(
        repo: &'a Repo,
        policy: &Policy,
        trusted: &Snapshot,
        flags: &[String],
    ) -> Result<Self> {
        let own = Source {
            agents: policy.agents.clone(),
            roles: policy.roles.clone(),
        };
        let roster = Self {
            flags: flags
                .iter()
                .map(|flag| parse_flag(flag))
                .collect::<Result<_>>()?,
            sources: [own, read_user_config()?],
            locator: Locator::new(repo, trusted.clone()),
        };
        roster
            .flags
            .iter()
            .try_for_each(|(_, name)| roster.config(name).map(drop))?;
        Ok(roster)
    }

    pub fn has_agent_for(&self, role: &str) -> bool {
        self.name_for(role).is_some()
    }

    /// Nothing is picked for being installed: an agent starts only because the user named it.
    pub fn agent_for(&self, role: &str) -> Result<Agent> {
        let name = self.name_for(role).ok_or_else(|| {
            let next = format!(
                "pass `--agent NAME` ({}), or set `default` under [roles] in crucible.toml",
                self.choices()
            );
            fault(format!("no agent is named for the role {role}"), next)
        })?;
        self.agent(name)
    }

    /// Whether each agent that is defined or cast could be started. It starts none.
    pub fn health(&self) -> Vec<(String, Result<()>)> {
        let cast = self
            .sources
            .iter()
            .flat_map(|source| source.roles.cast())
            .filter_map(|(_, name)| name);
        let names: BTreeSet<&str> = self.defined().into_iter().chain(cast).collect();
        names
            .into_iter()
            .map(|name| (name.to_owned(), self.agent(name).map(drop)))
            .collect()
    }

    fn name_for(&self, role: &str) -> Option<&str> {
        let flagged = |role| {
            self.flags
                .iter()
                .rfind(|(own, _)| own.as_deref() == role)
                .map(|(_, name)| name.as_str())
        };
        let cast = || {
            self.sources
                .iter()
                .find_map(|source| source.roles.agent_for(role))
        };
        let only = || {
            Some(self.defined())
                .filter(|names| names.len() == 1)?
                .pop_first()
        };
        flagged(Some(role))
            .or_else(|| flagged(None))
            .or_else(cast)
            .or_else(only)
    }

    fn defined(&self) -> BTreeSet<&str> {
        self.sources
            .iter()
            .flat_map(|source| source.agents.keys())
            .map(String::as_str)
            .collect()
    }

    fn known(&self) -> BTreeSet<&str> {
        self.defined()
            .into_iter()
            .chain(Tool::ALL.map(Tool::name))
            .collect()
    }

    fn choices(&self) -> String {
        format!("one of {}", Vec::from_iter(self.known()).join(", "))
    }

    fn config(&self, name: &str) -> Result<AgentConfig> {
        let defined = self
            .sources
            .iter()
            .find_map(|source| source.agents.get(name))
            .cloned();
        defined.or_else(|| Tool::named(name).map(|_| AgentConfig::default())).ok_or_else(|| {
            let guess = nearest(name, self.known()).map(|near| format!("did you mean `{near}`? ")).unwrap_or_default();
            let next = format!("{guess}Name {}, or define it under [agents] in the committed crucible.toml or your own config.toml", self.choices());
            fault(format!("there is no agent `{name}`"), next)
        })
    }

    fn agent(&self, name: &str) -> Result<Agent> {
        let config = self.config(name)?;
        let adapter = self
            .adapter(name, &config)
            .with_context(|| format!("agent `{name}` cannot be started"))?;
        Ok(Agent {
            name: name.to_owned(),
            config,
            adapter,
        })
    }

    fn adapter(&self, name: &str, config: &AgentConfig) -> Result<Adapter> {
        let program = |command: &[String]| self.locator.program(command, &config.args);
        Ok(match (&config.url, config.tool(name)) {
            (Some(url), _) => Adapter::Endpoint(Endpoint::new(url, config)?),
            (None, Some(tool)) if config.command.is_empty() => {
                Adapter::Tool(tool, program(&[tool.name().to_owned()])?)
            }
            (None, Some(tool)) => Adapter::Tool(tool, program(&config.command)?),
            (None, None) => Adapter::Command(program(&config.command)?),
        })
    }
}

fn parse_flag(flag: &str) -> Result<(Option<String>, String)> {
    let Some((role, name)) = flag.split_once('=') else {
        return Ok((None, flag.to_owned()));
    };
    let role = role.replace('-', "_");
    let roles = Roles::default().cast().map(|(role, _)| role);
    if !roles.contains(&role.as_str()) {
        return Err(fault(
            format!("there is no role `{role}`"),
            format!("name one of {}", roles.join(", ")),
        ));
    }
    Ok((Some(role), name.to_owned()))
}

fn read_user_config() -> Result<Source> {
    let folder = |name| {
        std::env::var_os(name)
            .map(PathBuf::from)
            .filter(|path| path.is_absolute())
    };
    let home = || std::env::home_dir().map(|home| home.join(".config"));
    let Some(folder) = folder("XDG_CONFIG_HOME")
        .or_else(|| folder("APPDATA"))
        .or_else(home)
    else {
        return Ok(Source::default());
    };
    let path = folder.join("crucible-gate").join("config.toml");
    let name = path.display().to_string();
    let bytes = read_if_present(&path, LARGEST_CONFIG)?.unwrap_or_default();
    let source: Source = parse_toml(&decode(&bytes).context(name.clone())?, &name)?;
    validate_agents(&source.agents)
        .advise(format!("correct {name}"))
        .context(name)?;
    Ok(source)
}
