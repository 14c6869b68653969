//! Git's tree objects, parsed and cached.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use bstr::ByteSlice;

use super::{Entry, Mode, ObjectId};
use crate::text::hex;

const MAX_KEPT_BYTES: usize = 8 << 20;

pub(super) enum Held {
    Folder(ObjectId),
    Entry(Entry),
}

/// The trees read so far. Without them, a lookup of each file in a large folder would inflate it as often.
#[derive(Default)]
pub(super) struct Folders(Mutex<Kept>);

#[derive(Default)]
struct Kept {
    by_id: HashMap<ObjectId, Arc<Folder>>,
    bytes: usize,
}

pub(super) struct Folder {
    listing: Vec<u8>,
    /// Sorted by name.
    items: Vec<Item>,
}

/// Places in a listing.
struct Item {
    mode: Range<usize>,
    name: Range<usize>,
    id: Range<usize>,
}

impl Folders {
    pub(super) fn get(&self, id: &ObjectId) -> Option<Arc<Folder>> {
        let kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        kept.by_id.get(id).cloned()
    }

    pub(super) fn keep(&self, id: &ObjectId, listing: Vec<u8>) -> Arc<Folder> {
        let folder = Arc::new(Folder::new(listing, id.as_str().len() / 2));
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if kept.bytes > MAX_KEPT_BYTES {
            *kept = Kept::default();
        }
        kept.bytes += folder.listing.len();
        kept.by_id.insert(id.clone(), Arc::clone(&folder));
        folder
    }
}

impl Folder {
    fn new(listing: Vec<u8>, id_length: usize) -> Self {
        let item_at = |start: usize| {
            let space = start + listing.get(start..)?.find_byte(b' ')?;
            let nul = space + listing.get(space..)?.find_byte(0)?;
            let end = nul + 1 + id_length;
            (end <= listing.len()).then_some(Item {
                mode: start..space,
                name: space + 1..nul,
                id: nul + 1..end,
            })
        };
        let mut items: Vec<Item> =
            std::iter::successors(item_at(0), |item| item_at(item.id.end)).collect();
        items.sort_by_key(|item| listing.get(item.name.clone()));
        Self { listing, items }
    }

    fn part(&self, place: &Range<usize>) -> &[u8] {
        self.listing.get(place.clone()).unwrap_or_default()
    }

    pub(super) fn find(&self, name: &[u8]) -> Result<Option<Held>> {
        let first = self
            .items
            .partition_point(|item| self.part(&item.name) < name);
        let found = self.items.get(first);
        let Some(item) = found.filter(|item| self.part(&item.name) == name) else {
            return Ok(None);
        };
        let id = ObjectId::parse(hex(self.part(&item.id)))?;
        Ok(Some(match self.part(&item.mode) {
            b"40000" | b"040000" => Held::Folder(id),
            mode => Held::Entry(Entry {
                mode: Mode::parse(mode)?,
                id,
            }),
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn item(mode: &str, name: &str) -> Vec<u8> {
        [format!("{mode} {name}\0").as_bytes(), &[b' '; 20]].concat()
    }

    #[test]
    fn a_folder_is_found_though_git_sorts_it_as_if_it_ended_in_a_slash() {
        let items = [
            item("100644", "a.b"),
            item("40000", "a"),
            item("100755", "a0"),
        ];
        let folder = Folder::new(items.concat(), 20);
        assert!(matches!(folder.find(b"a"), Ok(Some(Held::Folder(_)))));
        assert!(matches!(folder.find(b"a.b"), Ok(Some(Held::Entry(_)))));
        assert!(matches!(folder.find(b"a0"), Ok(Some(Held::Entry(_)))));
        assert!(matches!(folder.find(b"a."), Ok(None)));
    }

    #[test]
    fn an_item_that_is_cut_short_is_not_found() {
        let mut listing = item("100644", "a");
        listing.pop();
        assert!(matches!(Folder::new(listing, 20).find(b"a"), Ok(None)));
    }
}
