//! The table of rules, each in a file of its own.

mod discarded_error;
mod gamed_test;
mod skipped_test;
mod stub;
mod suppression;
mod swallowed_error;
mod type_escape;
mod unwrapped_error;
mod weakened_config;
mod weakened_test;

pub(crate) mod rule;

use rule::Rule;

pub(super) static RULES: &[&Rule] = &[
    &suppression::RULE,
    &swallowed_error::RULE,
    &discarded_error::RULE,
    &unwrapped_error::RULE,
    &skipped_test::RULE,
    &weakened_test::RULE,
    &weakened_config::RULE,
    &stub::RULE,
    &type_escape::RULE,
    &gamed_test::RULE,
];
