//! Coverage over files of slots that can be edited apart, with a model that knows what was reviewed.

use std::cell::RefCell;
use std::collections::HashMap;

use anyhow::Result;
use proptest::prelude::*;

use super::*;
use crate::evidence::edge::{Content, Edge};
use crate::evidence::patch;
use crate::git::{Mode, ObjectId, RepoPath};
use crate::text::sha256_hex;

const SLOTS: usize = 4;
type File = [u8; SLOTS];

#[derive(Default)]
struct Objects(RefCell<HashMap<ObjectId, Vec<u8>>>);

impl Blobs for Objects {
    fn bytes(&self, content: &Content) -> Result<Option<Vec<u8>>> {
        Ok(self.0.borrow().get(&content.id).cloned())
    }
}

fn bytes(file: File) -> Vec<u8> {
    let slot = |(at, value): (usize, &u8)| {
        format!("open {at}\nbegin {at}\nslot {at} = {value}\nend {at}\nclose {at}\n")
    };
    file.iter()
        .enumerate()
        .map(slot)
        .collect::<String>()
        .into_bytes()
}

fn content(file: File) -> Content {
    let sha256 = sha256_hex(&bytes(file));
    Content {
        mode: Mode::File,
        id: ObjectId::parse(&sha256).unwrap(),
        sha256,
    }
}

fn edge(old: File, new: File) -> Edge {
    Edge {
        path: RepoPath::from("a"),
        old: Some(content(old)),
        new: Some(content(new)),
        patch: patch::digest((Mode::File, &bytes(old)), (Mode::File, &bytes(new))).unwrap(),
    }
}

/// The clone holds `history` and the old end of each edge, but no reviewed content that was rewritten.
fn leads(reviews: &[(File, File)], history: &[File]) -> bool {
    leads_in_clone(reviews, history, reviews.len())
}

/// The clone holds the old ends of the first `kept` edges only.
fn leads_in_clone(reviews: &[(File, File)], history: &[File], kept: usize) -> bool {
    let clone = Objects::default();
    for file in history
        .iter()
        .chain(reviews.iter().take(kept).map(|(old, _)| old))
    {
        clone.0.borrow_mut().insert(content(*file).id, bytes(*file));
    }
    let edges: Vec<Edge> = reviews.iter().map(|(old, new)| edge(*old, *new)).collect();
    let stops: Vec<Content> = history.iter().copied().map(content).collect();
    Graph::new(&edges)
        .chain(stops.first(), stops.last(), &stops, &clone)
        .unwrap()
        .is_some()
}

#[test]
fn a_chain_covers_its_ends_and_a_gap_does_not() {
    let (a, b, c, d) = ([0, 0, 0, 0], [1, 0, 0, 0], [1, 1, 0, 0], [1, 1, 1, 0]);
    assert!(leads(&[(a, b), (b, c), (c, d)], &[a, d]));
    assert!(!leads(&[(a, b), (c, d)], &[a, b, c, d]));
    assert!(!leads(&[(a, b)], &[b, a]));
}

#[test]
fn a_moved_base_is_covered_unless_its_work_is_dropped() {
    let review = [([0, 0, 0, 0], [1, 0, 0, 0])];
    assert!(leads(&review, &[[0, 0, 0, 7], [1, 0, 0, 7]]));
    assert!(!leads(&review, &[[0, 0, 0, 7], [1, 0, 0, 0]]));
    assert!(!leads(&review, &[[0, 0, 0, 7], [1, 2, 0, 7]]));
    assert!(!leads(&review, &[[5, 0, 0, 0], [1, 0, 0, 0]]));
}

#[test]
fn branches_from_one_base_are_covered_through_their_merges() {
    let base = [0, 0, 0, 0];
    let reviews = [
        (base, [1, 0, 0, 0]),
        (base, [0, 2, 0, 0]),
        (base, [0, 0, 3, 0]),
    ];
    assert!(leads(
        &reviews,
        &[base, [1, 0, 0, 0], [1, 2, 0, 0], [1, 2, 3, 0]]
    ));
}

#[test]
fn a_mode_is_part_of_the_content() {
    let edges = [edge([0; SLOTS], [1; SLOTS])];
    let (old, executable) = (
        content([0; SLOTS]),
        Content {
            mode: Mode::Executable,
            ..content([1; SLOTS])
        },
    );
    assert!(!Graph::new(&edges).chains(Some(&old), Some(&executable)));
}

fn file() -> impl Strategy<Value = File> {
    prop::array::uniform4(0u8..2)
}

/// Whether reviews, slot by slot, lead from one value to the other.
fn slot_was_reviewed(reviews: &[(File, File)], slot: usize, from: u8, to: u8) -> bool {
    from == to
        || reviews
            .iter()
            .any(|(old, new)| old[slot] == from && new[slot] == to)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 600,
        rng_seed: proptest::test_runner::RngSeed::Fixed(4),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn whatever_passes_had_every_edit_reviewed(
        reviews in prop::collection::vec((file(), file()), 0..5),
        history in prop::collection::vec(file(), 2..6),
        kept in 0usize..5,
    ) {
        if leads_in_clone(&reviews, &history, kept) {
            let (base, target) = (history[0], history[history.len() - 1]);
            for slot in 0..SLOTS {
                prop_assert!(slot_was_reviewed(&reviews, slot, base[slot], target[slot]));
            }
        }
    }

    #[test]
    fn a_review_survives_any_move_of_the_other_slots(old in file(), others in prop::array::uniform4(0u8..9), slot in 0..SLOTS) {
        let with = |mut file: File, value| { file[slot] = value; file };
        prop_assert!(leads(&[(old, with(old, 42))], &[with(others, old[slot]), with(others, 42)]));
    }
}
