//! `crucible.toml`: its types, its defaults, and what counts as looser.

pub mod agents;
mod globs;
mod load;
mod loosening;
mod parse;
pub mod proof;
pub mod review;
pub mod route;
pub mod scan;
pub mod tests;
mod trust;
pub mod workflow;

use schemars::JsonSchema;
use serde::Deserialize;

pub use globs::Globs;
pub use load::{InForce, Origin, read_entry};
pub use loosening::Loosening;
pub use parse::{line_of, parse_toml};
pub use trust::{Signer, Trust};

/// The gate's policy. Every key is optional.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Policy {
    /// The format of this file: 1.
    #[schemars(range(min = 1, max = 1))]
    pub version: Option<u32>,
    /// Paths that are not scanned. They are still reviewed.
    pub exclude: Globs,
    pub waivers: Waivers,
    pub requests: Requests,
    /// Branches whose pushes only warn.
    pub drafts: Globs,
    pub rules: scan::Rules,
    pub scan: scan::Scan,
    pub limits: scan::Limits,
    pub review: review::Review,
    pub qa: Vec<review::Qa>,
    pub proof: Vec<proof::Proof>,
    pub tests: tests::Tests,
    pub agents: agents::Agents,
    pub roles: agents::Roles,
    pub workflow: workflow::Workflow,
    pub route: route::Route,
    pub trust: Trust,
}

/// Where a person may waive a finding. Listed from strictest to loosest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Waivers {
    /// Nothing can be waived but a change of the policy.
    Off,
    /// Confirmed at a terminal.
    #[default]
    Terminal,
    /// `--yes` confirms too.
    Anywhere,
}

/// What a request for a waiver does until a person answers it. Listed from strictest to loosest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Requests {
    /// It is only listed.
    #[default]
    Hold,
    /// Its finding is a warning, except in a pull request, a range, a tag and the default branch.
    Defer,
}

impl Waivers {
    fn name(self) -> &'static str {
        match self {
            Self::Off => "off",
            Self::Terminal => "terminal",
            Self::Anywhere => "anywhere",
        }
    }
}

impl Policy {
    pub fn loosenings(&self, new: &Self) -> Vec<Loosening> {
        let excluded = new.exclude.added_since(&self.exclude);
        let mut found: Vec<_> = excluded
            .map(|glob| Loosening::new("exclude", format!("gains `{glob}`")))
            .collect();
        if new.waivers > self.waivers {
            found.push(Loosening::new(
                "waivers",
                format!(
                    "goes from {} to {}",
                    self.waivers.name(),
                    new.waivers.name()
                ),
            ));
        }
        if new.requests > self.requests {
            found.push(Loosening::new("requests", "goes from hold to defer"));
        }
        for glob in new.drafts.added_since(&self.drafts) {
            found.push(Loosening::new("drafts", format!("gains `{glob}`")));
        }
        found.extend(self.trust.loosenings(&new.trust));
        found.extend(self.rules.loosenings(&new.rules));
        found.extend(self.scan.loosenings(&new.scan));
        found.extend(self.review.loosenings(&new.review));
        found.extend(review::dropped_qa(&self.qa, &new.qa));
        found.extend(proof::loosenings(&self.proof, &new.proof));
        found.extend(self.tests.loosenings(&new.tests));
        found.extend(agents::swapped(&self.agents, &new.agents, &self.roles));
        found.extend(self.roles.loosenings(&new.roles));
        found.extend(self.workflow.loosenings(&new.workflow));
        found
    }

    pub fn proof_named(&self, name: &str) -> Option<&proof::Proof> {
        self.proof.iter().find(|proof| proof.name == name)
    }

    /// What the types alone cannot refuse.
    fn validate(&self) -> anyhow::Result<()> {
        scan::validate(&self.rules, &self.scan, &self.limits)?;
        review::validate(&self.review, &self.qa)?;
        proof::validate(&self.proof)?;
        self.tests.validate()?;
        agents::validate_agents(&self.agents)?;
        workflow::validate(&self.workflow)
    }
}
