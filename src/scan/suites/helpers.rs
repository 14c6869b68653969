//! The helpers of one side of a change, so that a test is worth what it asserts through them.

use std::collections::HashMap;

use super::check::Check;
use super::declarations::Role;
use super::pairing::Placed;
use super::suite::Unit;

/// How many calls or assertions of one unit are followed.
pub(super) const MOST: usize = 200;

pub(super) struct Helpers<'a>(HashMap<&'a str, &'a Unit>);

impl<'a> Helpers<'a> {
    pub(super) fn new(units: &[Placed<'a>]) -> Self {
        let mut helpers: Vec<&Unit> = units
            .iter()
            .map(|placed| placed.unit)
            .filter(|unit| unit.role == Role::Helper)
            .collect();
        helpers.sort_by_key(|unit| unit.checks.len());
        Self(
            helpers
                .into_iter()
                .map(|unit| (unit.name.as_str(), unit))
                .collect(),
        )
    }

    /// What a helper asserts, itself and through the helpers that it calls. `None` for one that was not read.
    pub(super) fn checks(&self, name: &str) -> Option<Vec<&'a Check>> {
        let helper = *self.0.get(name)?;
        let inner = helper
            .calls
            .iter()
            .take(MOST)
            .filter_map(|call| self.0.get(call.name.as_str()).copied());
        let checks = std::iter::once(helper)
            .chain(inner)
            .flat_map(|unit| &unit.checks);
        Some(checks.take(MOST).collect())
    }

    pub(super) fn asserts(&self, name: &str) -> bool {
        self.checks(name)
            .is_some_and(|checks| checks.iter().any(|check| check.can_fail()))
    }

    /// A helper that is named like an assertion is worth what it asserts, unless it hands on to something unread.
    pub(super) fn behind(&self, check: &'a Check) -> Vec<&'a Check> {
        let is_leaf = self
            .0
            .get(check.caller.as_str())
            .is_some_and(|helper| helper.calls.is_empty());
        let inner = self
            .checks(&check.caller)
            .filter(|inner| check.can_fail() && (is_leaf || !inner.is_empty()));
        inner.unwrap_or_else(|| vec![check])
    }
}
