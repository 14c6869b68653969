//! Three-way merges and patches of one file in memory, within a budget.

use std::collections::HashMap;
use std::rc::Rc;

use anyhow::Result;

use crate::evidence::edge::Content;
use crate::evidence::patch;
use crate::git::Mode;
use crate::git::history::lines::merge_lines;
use crate::text::sha256_hex;

/// Bytes merged for one file before the search gives up, which asks for a review and so is safe.
const BUDGET: usize = 256 << 20;
const COST_OF_A_MERGE: usize = 8 << 10;

pub trait Blobs {
    /// The bytes that `content` names, or `None` where this clone lacks them.
    fn bytes(&self, content: &Content) -> Result<Option<Vec<u8>>>;
}

#[derive(Clone)]
pub struct Version {
    mode: Mode,
    bytes: Rc<Vec<u8>>,
}

impl Version {
    pub fn is(&self, content: &Content) -> bool {
        self.find_among([content]).is_some()
    }

    pub fn find_among<'c>(
        &self,
        contents: impl IntoIterator<Item = &'c Content>,
    ) -> Option<&'c Content> {
        let sha256 = sha256_hex(&self.bytes);
        contents
            .into_iter()
            .find(|content| content.mode == self.mode && content.sha256 == sha256)
    }
}

pub struct Merger<'a> {
    blobs: &'a dyn Blobs,
    read: HashMap<Content, Option<Version>>,
    spent: usize,
}

impl<'a> Merger<'a> {
    pub fn new(blobs: &'a dyn Blobs) -> Self {
        Merger {
            blobs,
            read: HashMap::new(),
            spent: 0,
        }
    }

    pub fn merge_contents(
        &mut self,
        ancestor: &Content,
        ours: &Content,
        theirs: &Content,
    ) -> Result<Option<Version>> {
        match self.version(theirs)? {
            Some(theirs) => self.merge(ancestor, ours, &theirs),
            None => Ok(None),
        }
    }

    /// `None` for a conflict, and for content that is missing or is no plain file.
    pub fn merge(
        &mut self,
        ancestor: &Content,
        ours: &Content,
        theirs: &Version,
    ) -> Result<Option<Version>> {
        if self.is_out_of_budget() {
            return Ok(None);
        }
        let (Some(ancestor), Some(ours)) = (self.version(ancestor)?, self.version(ours)?) else {
            return Ok(None);
        };
        self.spent +=
            COST_OF_A_MERGE + ancestor.bytes.len() + ours.bytes.len() + theirs.bytes.len();
        let Some(mode) = one_sided(&ancestor.mode, &ours.mode, &theirs.mode) else {
            return Ok(None);
        };
        let bytes = match one_sided(&ancestor.bytes, &ours.bytes, &theirs.bytes) {
            Some(bytes) => Some(Rc::clone(bytes)),
            None => merge_lines([&ancestor.bytes, &ours.bytes, &theirs.bytes])?.map(Rc::new),
        };
        Ok(bytes.map(|bytes| Version { mode: *mode, bytes }))
    }

    pub fn is_out_of_budget(&self) -> bool {
        self.spent > BUDGET
    }

    pub fn lacks(&mut self, content: &Content) -> Result<bool> {
        Ok(self.version(content)?.is_none())
    }

    pub fn patch(&mut self, old: &Content, new: &Content) -> Result<Option<String>> {
        let (Some(old), Some(new)) = (self.version(old)?, self.version(new)?) else {
            return Ok(None);
        };
        self.spent += COST_OF_A_MERGE + old.bytes.len() + new.bytes.len();
        if self.is_out_of_budget() {
            return Ok(None);
        }
        patch::digest((old.mode, &old.bytes), (new.mode, &new.bytes))
    }

    fn version(&mut self, content: &Content) -> Result<Option<Version>> {
        if let Some(known) = self.read.get(content) {
            return Ok(known.clone());
        }
        let bytes = if content.mode.is_file() {
            self.blobs.bytes(content)?
        } else {
            None
        };
        let version = bytes
            .map(|bytes| Version {
                mode: content.mode,
                bytes: Rc::new(bytes),
            })
            .filter(|version| version.is(content));
        self.read.insert(content.clone(), version.clone());
        Ok(version)
    }
}

/// The merge, where at most one side changed or both changed alike.
fn one_sided<'a, T: PartialEq>(ancestor: &T, ours: &'a T, theirs: &'a T) -> Option<&'a T> {
    if ours == ancestor {
        Some(theirs)
    } else {
        (theirs == ancestor || theirs == ours).then_some(ours)
    }
}
