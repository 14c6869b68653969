//! Why a step is denied, and what to do in its place.

use anyhow::Result;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(in crate::agent_hooks) struct Denial {
    pub(in crate::agent_hooks) cause: String,
    pub(in crate::agent_hooks) instead: &'static str,
}

pub(super) const FIX_IT: &str = "Run `crucible-gate check`, fix what it reports, and let the hooks run. \
    If the gate is wrong, stop and ask a person.";
pub(super) const REQUEST_IT: &str = "Only a person may do this. Fix the finding, or ask for the waiver: \
    `crucible-gate waive FINGERPRINT --request --reason TEXT`.";
pub(super) const ASK_A_PERSON: &str =
    "Only a person may do this: stop, and tell the user what you need and why.";

pub(super) fn first_denial<T>(
    items: impl IntoIterator<Item = T>,
    check: impl Fn(T) -> Result<Option<Denial>>,
) -> Result<Option<Denial>> {
    items
        .into_iter()
        .find_map(|item| check(item).transpose())
        .transpose()
}
