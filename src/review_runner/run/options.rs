//! What `review run` was asked for, and the agent for each role.

use anyhow::Result;

use crate::agents::{Agent, Roster};
use crate::evidence::Subject;
use crate::review::{Role, Selection};

pub const REVIEWERS: [Role; 3] = [
    Role::ExtremeAdversary,
    Role::MeasuredAdversary,
    Role::SecurityQa,
];

#[derive(Default)]
pub struct RunOptions {
    pub selection: Selection,
    /// Each `--agent`: `NAME` or `ROLE=NAME`.
    pub agents: Vec<String>,
    pub fix: bool,
}

/// The agent for each role that the run needs.
pub struct RoleAgents(pub Vec<(Role, Agent)>);

impl RunOptions {
    pub(super) fn selection(&self) -> Selection {
        Selection {
            with_staged: self.fix,
            ..self.selection.clone()
        }
    }

    pub(super) fn roles(&self) -> impl Iterator<Item = Role> {
        REVIEWERS
            .into_iter()
            .chain(self.fix.then_some(Role::Developer))
    }

    pub(super) fn roster<'a>(&self, subject: &Subject<'a>) -> Result<Roster<'a>> {
        Roster::load(
            subject.repo,
            &subject.policy,
            &subject.change.scope.policy_commit.as_ref().into(),
            &self.agents,
        )
    }
}

impl RoleAgents {
    pub(super) fn get(&self, role: Role) -> Option<&Agent> {
        self.0
            .iter()
            .find(|(own, _)| *own == role)
            .map(|(_, agent)| agent)
    }

    /// Passes run side by side only as far as every reviewer allows.
    pub(super) fn parallel(&self) -> usize {
        REVIEWERS
            .iter()
            .filter_map(|role| self.get(*role))
            .map(Agent::parallel)
            .min()
            .unwrap_or(1)
    }
}
