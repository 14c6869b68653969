//! One committed file that calls the gate, of any kind.

use anyhow::Result;

use super::document::Syntax;
use super::pipeline::Service;
use super::{attributes, framework, husky, lefthook, pipeline, script, simple_git_hooks};
use crate::git::hooks::Event;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum IntegrationKind {
    Script(Event),
    HuskyPostCheckout,
    SimpleGitHooks,
    Framework,
    Lefthook,
    Pipeline(Service),
    ReviewJob,
    Attributes,
}

pub struct Integration {
    /// Relative to the top of the work tree.
    pub path: String,
    pub kind: IntegrationKind,
}

impl Integration {
    pub fn new(path: impl Into<String>, kind: IntegrationKind) -> Self {
        Self {
            path: path.into(),
            kind,
        }
    }

    /// The file with the gate in it. Adding twice changes nothing.
    pub fn add(&self, old: Option<&str>) -> Result<String> {
        let text = old.unwrap_or_default();
        match self.kind {
            IntegrationKind::Script(event) => script::add(old, event),
            IntegrationKind::HuskyPostCheckout => script::add_to_post_checkout(old),
            IntegrationKind::SimpleGitHooks => simple_git_hooks::add(&self.path, text),
            IntegrationKind::Framework => framework::add(&self.path, text),
            IntegrationKind::Lefthook => lefthook::add(Syntax::of(&self.path), text),
            IntegrationKind::Pipeline(service) => service.add(old),
            IntegrationKind::ReviewJob => pipeline::add_review_job(old),
            IntegrationKind::Attributes => Ok(attributes::add(old)),
        }
    }

    /// The file without what `add` put there, or `None` when nothing else is in it.
    pub fn remove(&self, old: &str) -> Result<Option<String>> {
        if !old.contains("crucible-gate") {
            return Ok(Some(old.to_owned()));
        }
        match self.kind {
            IntegrationKind::Script(_) | IntegrationKind::HuskyPostCheckout => script::remove(old),
            IntegrationKind::SimpleGitHooks => simple_git_hooks::remove(&self.path, old).map(Some),
            IntegrationKind::Framework => framework::remove(&self.path, old).map(Some),
            IntegrationKind::Lefthook => lefthook::remove(Syntax::of(&self.path), old).map(Some),
            IntegrationKind::Pipeline(service) => service.remove(old),
            IntegrationKind::ReviewJob => Ok(pipeline::remove_review_job(old)),
            // The records stay, so their mark does too.
            IntegrationKind::Attributes => Ok(Some(old.to_owned())),
        }
    }
}

/// Whether `new` is what `init` makes of `old`.
pub fn is_as_init_writes(path: &str, old: Option<&[u8]>, new: &[u8]) -> bool {
    let (Ok(old), Ok(new)) = (old.map(str::from_utf8).transpose(), str::from_utf8(new)) else {
        return false;
    };

    let makes_new = |kind| {
        let file = Integration::new(path, kind);
        // Replacing what looks like the gate's own lines could drop anything that stood among them.
        let only_adds = old.is_none_or(|old| {
            file.remove(old)
                .is_ok_and(|rest| rest.as_deref() == Some(old))
        });
        let is_workflow = matches!(
            kind,
            IntegrationKind::ReviewJob | IntegrationKind::Pipeline(Service::Github)
        );
        let is_made = |made: String| {
            made == new || (is_workflow && old.is_none() && made == pipeline::unfilled(new))
        };
        only_adds && file.add(old).is_ok_and(is_made)
    };
    kinds_at(path, old.is_some()).into_iter().any(makes_new)
}

/// The kinds of file that `init` may write at this path. It makes no manager's configuration.
fn kinds_at(path: &str, existed: bool) -> Vec<IntegrationKind> {
    let ends_in = |tail: &str| path.ends_with(&format!("/{tail}"));
    let mut kinds = Vec::new();
    for event in Event::LOCAL {
        if ends_in(event.name()) || ends_in(&lefthook::script_in_folder(event)) {
            kinds.push(IntegrationKind::Script(event));
        }
    }
    if ends_in(husky::POST_CHECKOUT) {
        kinds.push(IntegrationKind::HuskyPostCheckout);
    }
    for service in Service::ALL {
        if service.path() == path {
            kinds.push(IntegrationKind::Pipeline(service));
        }
    }
    if path == pipeline::REVIEW_PATH {
        kinds.push(IntegrationKind::ReviewJob);
    }
    if path == attributes::PATH {
        kinds.push(IntegrationKind::Attributes);
    }
    if existed && framework::CONFIGS.contains(&path) {
        kinds.push(IntegrationKind::Framework);
    }
    if existed && lefthook::configs("lefthook").any(|name| name == path) {
        kinds.push(IntegrationKind::Lefthook);
    }
    if existed && simple_git_hooks::can_edit(path) {
        kinds.push(IntegrationKind::SimpleGitHooks);
    }
    kinds
}
