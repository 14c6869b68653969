//! Finds the test files of a change, and reads both sides of those that matter.

use std::collections::HashSet;

use anyhow::Result;
use tree_sitter::Tree;

use super::frameworks::Framework;
use super::outline::outline;
use super::prefilter::Edit;
use super::reader;
use super::runner::keep_what_runs;
use super::suite::Suite;
use crate::scan::facts::tree_around;
use crate::scan::fastpath::lexer::Lexis;
use crate::scan::languages::profile_of;
use crate::scan::recognise::profile::LanguageProfile;
use crate::scan::source::Side;
use crate::scan::source::{ChangeView, ChangedFile, in_parallel};
use crate::scan::source::{Document, FileKind};
use crate::syntax::Span;

pub(super) struct TestFile {
    pub(super) index: usize,
    old: Suite,
    new: Suite,
    /// The new side's code without blanks, if it has a syntax error.
    pub(super) garbled: Option<String>,
}

impl TestFile {
    pub(super) fn suite(&self, side: Side) -> &Suite {
        if side == Side::Old {
            &self.old
        } else {
            &self.new
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Candidate<'a> {
    file: &'a ChangedFile<'a>,
    profile: &'static LanguageProfile,
    framework: &'static Framework,
}

/// The changed files that may hold tests or their helpers, by name.
pub(super) fn candidates<'a>(view: &'a ChangeView<'a>) -> Vec<Candidate<'a>> {
    let candidate = |file: &'a ChangedFile<'a>| {
        let FileKind::Code(language) = FileKind::of(&file.path, "") else {
            return None;
        };
        let framework =
            Framework::of(language.id).filter(|_| language.grammar.is_some() && !file.excluded)?;
        (framework.by_path(&file.path) != Some(false) || is_support(&file.path)).then_some(
            Candidate {
                file,
                profile: profile_of(language)?,
                framework,
            },
        )
    };
    view.files().iter().filter_map(candidate).collect()
}

/// Such as `internal/testutil/`, where assertions may have moved.
fn is_support(path: &str) -> bool {
    [
        "testutil",
        "testing",
        "testhelp",
        "test_util",
        "test_help",
        "test-util",
        "testkit",
    ]
    .iter()
    .any(|word| path.contains(word))
}

/// Reads the candidates for which `matters` cannot rule a finding out.
pub(super) fn read_where(
    view: &ChangeView<'_>,
    candidates: &[Candidate<'_>],
    matters: impl Fn(&Candidate<'_>, &Edit<'_>) -> bool + Sync + Send,
) -> Vec<TestFile> {
    let sift =
        |candidate: &Candidate<'_>| view.or_undecided(candidate.sift(&matters)).unwrap_or(false);
    let loud: Vec<bool> = in_parallel(candidates, sift);
    let loud: Vec<&Candidate<'_>> = candidates
        .iter()
        .zip(loud)
        .filter_map(|(candidate, loud)| loud.then_some(candidate))
        .collect();
    in_parallel(&loud, |candidate| view.or_undecided(candidate.read()))
        .into_iter()
        .flatten()
        .collect()
}

/// As [`read_where`], with a wider `matters`. The files that are `known` are not read again.
pub(super) fn read_more(
    view: &ChangeView<'_>,
    candidates: &[Candidate<'_>],
    mut known: Vec<TestFile>,
    matters: impl Fn(&Candidate<'_>, &Edit<'_>) -> bool + Sync + Send,
) -> Vec<TestFile> {
    let read: HashSet<usize> = known.iter().map(|file| file.index).collect();
    let mut others = candidates.to_vec();
    others.retain(|candidate| !read.contains(&candidate.file.index));
    known.extend(read_where(view, &others, matters));
    known.sort_by_key(|file| file.index);
    known
}

/// Where no test file has an old side, nothing can have moved, and only the functions with a suspect matter.
pub(super) fn read_if_all_new(
    view: &ChangeView<'_>,
    candidates: &[Candidate<'_>],
    suspects: fn(&str, &Framework, &Lexis) -> Vec<Span>,
) -> Option<Vec<TestFile>> {
    let read = |candidate: &Candidate<'_>| -> Result<Option<TestFile>> {
        let Some(new) = candidate
            .file
            .after()?
            .filter(|new| candidate.holds_tests(new))
        else {
            return Ok(None);
        };
        let suspects = suspects(&new.text, candidate.framework, &candidate.profile.lexis);
        if suspects.is_empty() {
            return Ok(None);
        }
        let part = tree_around(&new, &suspects)?;
        let (suite, garbled) =
            candidate.suite_in(&new, part.as_ref().map_or_else(|| new.tree(), Ok)?);
        Ok(Some(TestFile {
            index: candidate.file.index,
            old: Suite::default(),
            new: suite,
            garbled,
        }))
    };
    (view.prefilter && candidates.iter().all(|candidate| !candidate.file.has_old)).then(|| {
        in_parallel(candidates, |candidate| {
            view.or_undecided(read(candidate))?
        })
        .into_iter()
        .flatten()
        .collect()
    })
}

impl Candidate<'_> {
    pub(super) fn may_weaken(&self, edit: &Edit<'_>) -> bool {
        edit.may_weaken(self.framework, &self.profile.lexis)
    }

    pub(super) fn may_skip(&self, edit: &Edit<'_>) -> bool {
        edit.may_skip(self.framework, &self.profile.lexis)
    }

    fn holds_tests(&self, document: &Document) -> bool {
        self.framework.holds_tests(&self.file.path, &document.text)
    }

    fn sift(&self, matters: impl Fn(&Self, &Edit<'_>) -> bool) -> Result<bool> {
        let (old, new) = (self.file.before()?, self.file.after()?);
        let text = |side: &Option<std::sync::Arc<Document>>| {
            side.as_deref()
                .is_some_and(|document| self.holds_tests(document))
        };
        let (old_text, new_text) = (
            old.as_deref().map_or("", |old| &old.text),
            new.as_deref().map_or("", |new| &new.text),
        );
        let edit = if text(&old) || text(&new) {
            Edit::new(old_text, new_text, self.framework)
        } else if is_support(&self.file.path) {
            Edit::new("", "", self.framework)
        } else {
            return Ok(false);
        };
        Ok(matters(self, &edit))
    }

    fn read(&self) -> Result<TestFile> {
        let (old, new) = (self.file.before()?, self.file.after()?);
        let (new_suite, garbled) = new
            .as_deref()
            .map(|new| self.suite(new))
            .transpose()?
            .unwrap_or_default();
        if let (Some(old), Some(new)) = (&old, &new) {
            old.parse_like(new)?;
        }
        let (old_suite, _) = old
            .as_deref()
            .filter(|old| self.holds_tests(old))
            .map(|old| self.suite(old))
            .transpose()?
            .unwrap_or_default();
        Ok(TestFile {
            index: self.file.index,
            old: old_suite,
            new: new_suite,
            garbled,
        })
    }

    fn suite(&self, document: &Document) -> Result<(Suite, Option<String>)> {
        Ok(self.suite_in(document, document.tree()?))
    }

    fn suite_in(&self, document: &Document, tree: &Tree) -> (Suite, Option<String>) {
        let statements = outline(tree, &document.text, self.framework.is("shell"));
        let mut suite = reader::read(&statements, self.framework);
        keep_what_runs(&mut suite, document, self.framework);
        let garbled = tree.root_node().has_error().then(|| {
            statements
                .iter()
                .flat_map(|statement| &statement.tokens)
                .map(|token| without_blanks(token))
                .collect()
        });
        (suite, garbled)
    }
}

pub(super) fn without_blanks(text: &str) -> String {
    text.split_whitespace().collect()
}
