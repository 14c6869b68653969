//! Takes the old occurrences from the new ones, first within each file and then across the change.

mod fit;
pub(crate) mod former;
pub(crate) mod hit;
mod leftovers;
mod marks;
pub(crate) mod matcher;
pub(crate) mod occurrence;
mod other_side;
mod second_look;
mod stretch;
mod wording;

pub(super) use leftovers::{Leftovers, across_files, within_file};
