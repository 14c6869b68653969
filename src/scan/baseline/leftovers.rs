//! The steps by which old occurrences account for new ones.

use anyhow::Result;

use super::hit::{Hit, RuleInFile};
use super::marks::{self, Marked};
use super::matcher::{FileDiff, Matcher};
use super::occurrence::Occurrence;
use super::{fit, other_side, second_look, stretch};
use crate::report::Severity;
use crate::scan::facts::ScannedDocument;
use crate::scan::source::Side;

/// The occurrences of one rule in one file that its other side does not account for.
pub(in crate::scan) struct Leftovers {
    old: Vec<Marked>,
    new: Vec<Marked>,
    /// Hits that no move from elsewhere can excuse.
    settled: Vec<Hit>,
    /// The file, while its other side is still to be searched for these. That is costly, and matters
    /// only if something may have moved.
    pub(in crate::scan) unweighed: Option<usize>,
}

impl Leftovers {
    pub(in crate::scan) fn has_new(&self) -> bool {
        self.new.iter().any(Marked::is_reported)
    }

    pub(in crate::scan) fn has_old(&self) -> bool {
        !self.old.is_empty()
    }

    pub(in crate::scan) fn weigh(&mut self, before: &ScannedDocument, after: &ScannedDocument) {
        other_side::compare((before, &mut self.old), (after, &mut self.new));
    }
}

type OneSide<'a> = (Option<&'a ScannedDocument>, Vec<Occurrence>);

pub(in crate::scan) fn within_file(
    rule: RuleInFile,
    (before, old): OneSide<'_>,
    (after, new): OneSide<'_>,
) -> Result<Leftovers> {
    let old = marks::mark(rule, before, old)?;
    let mut new = marks::mark(rule, after, new)?;
    if let Some(after) = after {
        marks::add_hits(rule, after, &mut new);
    }
    let mut matcher = Matcher::new(old, new);
    let (mut settled, mut unweighed) = (Vec::new(), None);
    if let (Some(before), Some(after)) = (before, after) {
        pair_unedited(&mut matcher);
        let needs_a_look = matcher
            .new
            .iter()
            .any(|new| new.found.second_look.is_some());
        if needs_a_look || !matcher.old.is_empty() && !matcher.new.is_empty() {
            other_side::compare((before, &mut matcher.old), (after, &mut matcher.new));
            settled = pair_edited(&mut matcher, rule.file, before, after);
            second_look::take(&mut matcher.new, before, after);
        } else if !matcher.old.is_empty() || !matcher.new.is_empty() {
            unweighed = Some(rule.file);
        }
        settled.extend(stretched(&mut matcher, [&before.text, &after.text]));
    }
    Ok(Leftovers {
        old: matcher.old,
        new: matcher.new,
        settled,
        unweighed,
    })
}

/// Equal forms go first, so that a stronger old one is not spent on a weaker new one.
fn pair_unedited(matcher: &mut Matcher<Marked>) {
    let form = |mark: &Marked| {
        let found = &mark.found;
        (
            found.kind.clone(),
            found.codes.clone(),
            found.rank,
            mark.subject.clone(),
            mark.scope.clone(),
        )
    };
    matcher.by_key(
        "form and surroundings",
        |mark| Some((form(mark), mark.window)),
        fit::covers,
    );
    matcher.by_key("form", |mark| Some(form(mark)), fit::covers);
    marks::merge_lists(&mut matcher.old);
    marks::merge_lists(&mut matcher.new);
    matcher.by_key(
        "subject and scope",
        |mark| Some((mark.subject.clone(), mark.scope.clone())),
        fit::covers,
    );
    matcher.by_key("subject", subject, fit::covers);
    // A formatter that joins lines, as in `def f(): ...`, changes the subject of a comment at their end.
    matcher.by_key("words before them", |mark| mark.lead, fit::covers);
}

fn subject(mark: &Marked) -> Option<String> {
    Some(mark.subject.clone()).filter(|subject| !subject.is_empty())
}

/// Returns the warnings for directives that seem to follow a renamed lint.
fn pair_edited(
    matcher: &mut Matcher<Marked>,
    file: usize,
    before: &ScannedDocument,
    after: &ScannedDocument,
) -> Vec<Hit> {
    if matcher.old.is_empty() {
        return Vec::new();
    }
    let diff = FileDiff::new(file, &before.text, &after.text);
    for (marks, side) in [(&mut matcher.old, Side::Old), (&mut matcher.new, Side::New)] {
        for mark in marks {
            mark.position = Some(diff.position(side, &mark.found.whole));
        }
    }
    let wide: Vec<&Marked> = matcher
        .old
        .iter()
        .filter(|old| old.found.is_wide)
        .take(1_000)
        .collect();
    matcher
        .new
        .retain(|new| !wide.iter().any(|old| fit::is_narrowed(old, new)));
    matcher.by_place(|old, new| {
        fit::covers(old, new) && fit::is_as_bad(old, new) && fit::is_edited(old, new)
    });
    let sure_pairs = matcher.pairs.len();
    matcher.by_place(|old, new| fit::follows_renamed_lint(old, new) && fit::is_edited(old, new));
    second_look::name_added_codes(&matcher.old, &mut matcher.new, after);
    doubted(matcher, sure_pairs, "it may follow a renamed lint")
}

fn stretched(matcher: &mut Matcher<Marked>, texts: [&str; 2]) -> Vec<Hit> {
    let mut hits = Vec::new();
    for pair in matcher
        .pairs
        .iter_mut()
        .filter(|pair| pair.new.found.guards_code && pair.new.found.blocks())
    {
        if let Some(how) = stretch::how_stretched(&pair.old, &pair.new, texts) {
            pair.new
                .report_as(Severity::Error, |message| format!("{message}, and {how}"));
            hits.append(&mut pair.new.hits);
        }
    }
    hits
}

/// The pairs from `first` on rest on a guess, so each leaves a warning.
fn doubted(matcher: &mut Matcher<Marked>, first: usize, reason: &str) -> Vec<Hit> {
    let mut hits = Vec::new();
    for mut pair in matcher
        .pairs
        .drain(first..)
        .filter(|pair| pair.new.found.blocks())
    {
        pair.new
            .report_as(Severity::Warning, |message| format!("{message} ({reason})"));
        hits.append(&mut pair.new.hits);
    }
    hits
}

/// What is new once moves are accounted for.
pub(in crate::scan) fn across_files(files: Vec<Leftovers>) -> Vec<Hit> {
    let (mut matcher, mut hits) = (Matcher::new(Vec::new(), Vec::new()), Vec::new());
    for file in files {
        matcher.old.extend(
            file.old
                .into_iter()
                .filter(|old| !old.is_bare_on_other_side),
        );
        matcher.new.extend(file.new);
        hits.extend(file.settled);
    }
    let has_moved =
        |old: &Marked, new: &Marked| fit::covers(old, new) && fit::may_be_same_code(old, new);
    matcher.by_key(
        "subject and scope",
        |mark| subject(mark).zip(Some(mark.scope.clone())),
        has_moved,
    );
    matcher.by_key("subject", subject, |old, new| {
        fit::covers(old, new) && !new.is_bare_on_other_side
    });
    matcher.by_key(
        "place in a renamed file",
        |mark| mark.lone_file.is_some().then(|| mark.found.kind.clone()),
        |old, new| {
            has_moved(old, new) && fit::is_edited(old, new) && fit::is_in_renamed_file(old, new)
        },
    );
    let sure_pairs = matcher.pairs.len();
    matcher.by_likeness(|old, new| has_moved(old, new) && fit::is_as_bad(old, new));
    hits.extend(doubted(
        &mut matcher,
        sure_pairs,
        "it may have moved here with edited code",
    ));
    hits.extend(
        matcher
            .new
            .into_iter()
            .filter(Marked::is_reported)
            .flat_map(|new| new.hits),
    );
    hits
}
