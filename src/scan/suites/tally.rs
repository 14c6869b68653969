//! A multiset from which each member can be taken once.

use std::collections::HashMap;
use std::hash::Hash;

pub(super) struct Tally<K>(HashMap<K, usize>);

impl<K: Hash + Eq> Tally<K> {
    pub(super) fn of(members: impl IntoIterator<Item = K>) -> Self {
        let mut tally = Self(HashMap::new());
        members.into_iter().for_each(|member| tally.add(member, 1));
        tally
    }

    pub(super) fn add(&mut self, member: K, times: usize) {
        *self.0.entry(member).or_default() += times;
    }

    /// Whether one was left to take.
    pub(super) fn take(&mut self, member: &K) -> bool {
        self.0
            .get_mut(member)
            .filter(|count| **count > 0)
            .map(|count| *count -= 1)
            .is_some()
    }
}
