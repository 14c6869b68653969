//! Runs the rules over a change and turns what is new into findings.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result};
use rayon::prelude::*;

use crate::policy::scan::Level;
use crate::report::GateOutcome;
use crate::scan::baseline::hit::{Hit, RuleInFile};
use crate::scan::baseline::occurrence::Occurrence;
use crate::scan::baseline::{self, Leftovers};
use crate::scan::facts::ScannedDocument;
use crate::scan::findings::to_findings;
use crate::scan::rules::RULES;
use crate::scan::rules::rule::{Rule, Search};
use crate::scan::source::{ChangeView, ChangedFile, Side, in_parallel};
use crate::scan::source::{NO_RULE_READS, load, unread};
use crate::syntax::parse::over_limit;

/// Trees take up to 200 times their text, so files above this size are examined one at a time.
const HEAVY_BYTES: usize = 512 << 10;

static HEAVY_FILE: Mutex<()> = Mutex::new(());

/// What is known of one rule in one file.
enum State {
    /// The rule is off, the file is not read, or both sides hold the same.
    Settled,
    /// The new side holds nothing; the old side may hold what moved elsewhere.
    OldSideOpen,
    Unparsed,
    Compared(Leftovers),
}

struct Engine<'a> {
    view: &'a ChangeView<'a>,
    searches: Vec<(&'static Rule, &'static Search)>,
    adds_and_deletes: bool,
}

/// The old side, if there is one, and the new.
type Sides = (Option<Arc<ScannedDocument>>, Arc<ScannedDocument>);

/// A file whose text has been looked at, with the state of each search.
struct Sifted<'a> {
    file: &'a ChangedFile<'a>,
    sides: Option<Sides>,
    states: Vec<State>,
}

pub(super) fn run(view: &ChangeView<'_>, progress: &(dyn Fn() + Sync)) -> GateOutcome {
    let searches = RULES
        .iter()
        .filter_map(|rule| Some((*rule, rule.search.as_ref()?)));
    let engine = Engine {
        view,
        searches: searches.collect(),
        adds_and_deletes: view.files().iter().any(|file| !file.has_old)
            && view.files().iter().any(|file| !file.has_new),
    };
    let mut findings = Vec::new();
    for (rule, hits) in engine.new_occurrences(progress) {
        findings.extend(to_findings(view, rule, hits));
    }
    for rule in RULES {
        if let Some(compare) = rule.compare
            && view.files().iter().any(|file| engine.applies(rule, file))
        {
            let mut found = to_findings(
                view,
                rule,
                view.or_undecided(compare(view)).unwrap_or_default(),
            );
            // A rule that has both ways of looking may see one line twice.
            let known: HashSet<_> = findings
                .iter()
                .filter(|known| known.rule == rule.id)
                .map(|known| (&known.path, known.line))
                .collect();
            found.retain(|new| !known.contains(&(&new.path, new.line)));
            findings.extend(found);
        }
    }
    findings.sort_by(|a, b| {
        (&a.path, a.line, a.column, a.rule).cmp(&(&b.path, b.line, b.column, b.rule))
    });
    let (mut skipped, errors) = view.take_notes();
    let compared: HashSet<String> = view
        .files()
        .iter()
        .filter(|file| file.was_compared())
        .map(|file| file.repo_path.to_string())
        .collect();

    skipped.retain(|skip| skip.reason != NO_RULE_READS || !compared.contains(&skip.path));
    GateOutcome {
        findings,
        skipped,
        errors,
        ..GateOutcome::default()
    }
}

impl<'a> Engine<'a> {
    fn applies(&self, rule: &Rule, file: &ChangedFile<'_>) -> bool {
        !file.excluded && self.view.policy.rules.level(rule.id, file.repo_path) != Level::Off
    }

    fn in_file(&self, rule: &Rule, file: &ChangedFile<'_>) -> RuleInFile {
        let level = self.view.policy.rules.level(rule.id, file.repo_path);
        RuleInFile {
            id: rule.id,
            fix: rule.fix,
            file: file.index,
            level: level.min(Level::Error),
            may_be_renamed: self.adds_and_deletes && file.has_old != file.has_new,
        }
    }

    fn new_occurrences(&self, progress: &(dyn Fn() + Sync)) -> Vec<(&'static Rule, Vec<Hit>)> {
        let mut states = self.examine_all(progress);
        let has_new = |search: usize| {
            states.iter().any(
                |file| matches!(file.get(search), Some(State::Compared(left)) if left.has_new()),
            )
        };
        let open: Vec<bool> = (0..self.searches.len()).map(has_new).collect();
        self.open_old_sides(&mut states, &open);
        let mut by_search: Vec<Vec<Leftovers>> = self.searches.iter().map(|_| Vec::new()).collect();
        for file in states {
            for (state, leftovers) in file.into_iter().zip(&mut by_search) {
                if let State::Compared(left) = state {
                    leftovers.push(left);
                }
            }
        }
        self.searches
            .iter()
            .zip(by_search)
            .map(|((rule, _), mut left)| {
                if left.iter().any(Leftovers::has_old) && left.iter().any(Leftovers::has_new) {
                    left.par_iter_mut().for_each(|left| self.weigh(left));
                }
                (*rule, baseline::across_files(left))
            })
            .collect()
    }

    fn weigh(&self, left: &mut Leftovers) {
        let file = left.unweighed.and_then(|file| self.view.files().get(file));
        let side = |side| {
            Some(ScannedDocument::new(
                self.view.or_undecided(file?.document(side))??,
            ))
        };
        if let Some((before, after)) = side(Side::Old).zip(side(Side::New)) {
            left.weigh(&before, &after);
        }
    }

    fn examine_all(&self, progress: &(dyn Fn() + Sync)) -> Vec<Vec<State>> {
        in_parallel(self.view.files(), |file| {
            let states = self.compare(&self.sift(file));
            progress();
            states
        })
    }

    fn sift<'f>(&self, file: &'f ChangedFile<'f>) -> Sifted<'f> {
        let applies = |(rule, _): &(&Rule, _)| {
            if self.applies(rule, file) {
                State::OldSideOpen
            } else {
                State::Settled
            }
        };
        let mut sifted = Sifted {
            file,
            sides: None,
            states: self.searches.iter().map(applies).collect(),
        };
        if file.excluded && file.has_new {
            file.notes.skip(unread(file, "excluded by the policy"));
        }
        if file.has_new
            && sifted
                .states
                .iter()
                .any(|state| matches!(state, State::OldSideOpen))
        {
            sifted.sides = self
                .view
                .or_undecided(self.sides_to_parse(file, &mut sifted.states))
                .flatten();
        }
        sifted
    }

    fn sides_to_parse(
        &self,
        file: &ChangedFile<'_>,
        states: &mut [State],
    ) -> Result<Option<Sides>> {
        let Some(new) = load(self.view, file, Side::New)? else {
            return Ok(None);
        };
        let new = Arc::new(ScannedDocument::new(new));
        let unfiltered = !self.view.prefilter;
        let mut old = None;
        for ((_, search), state) in self.searches.iter().zip(states.iter_mut()) {
            if matches!(state, State::OldSideOpen) && (unfiltered || (search.may_hold)(&new)) {
                if old.is_none() {
                    old = file
                        .document(Side::Old)
                        .context("cannot compare with the old version")?
                        .map(ScannedDocument::new)
                        .map(Arc::new);
                }
                let same = old
                    .as_ref()
                    .is_some_and(|old| !unfiltered && !(search.may_differ)(old, &new));
                *state = if same {
                    State::Settled
                } else {
                    State::Unparsed
                };
            }
        }
        Ok(states
            .iter()
            .any(|state| matches!(state, State::Unparsed))
            .then_some((old, new)))
    }

    fn compare(&self, sifted: &Sifted<'_>) -> Vec<State> {
        let heavy = sifted.sides.as_ref().is_some_and(|(old, new)| {
            old.iter()
                .chain([new])
                .any(|side| side.text.len() > HEAVY_BYTES)
        });
        let _alone = heavy.then(|| HEAVY_FILE.lock().unwrap_or_else(PoisonError::into_inner));
        let sides = sifted.sides.as_ref().map(|(old, new)| {
            if heavy {
                (old.as_deref().map(afresh), afresh(new))
            } else {
                (old.clone(), Arc::clone(new))
            }
        });
        let mut failed = false;
        let compare = |((rule, search), state): (&(&Rule, &Search), &State)| match (state, &sides) {
            (State::Unparsed, Some((old, new))) if !failed => {
                let left = self.view.or_undecided(self.leftovers(
                    rule,
                    search,
                    sifted.file,
                    old.as_deref(),
                    new,
                ));
                failed = left.is_none();
                left.flatten().map_or(State::OldSideOpen, State::Compared)
            }
            (State::OldSideOpen, _) => State::OldSideOpen,
            _ => State::Settled,
        };
        self.searches
            .iter()
            .zip(&sifted.states)
            .map(compare)
            .collect()
    }

    /// What the two sides of one file do not share; `None` when the new side holds nothing.
    fn leftovers(
        &self,
        rule: &Rule,
        search: &Search,
        file: &ChangedFile<'_>,
        old: Option<&ScannedDocument>,
        new: &ScannedDocument,
    ) -> Result<Option<Leftovers>> {
        let mut added = self.find(rule, search, new)?;
        if added.is_empty() {
            return Ok(None);
        }
        let before = match old.filter(|old| self.may_hold(search, old)) {
            Some(old) => {
                old.parse_like(new)?;
                (search.find)(old)?
            }
            None => Vec::new(),
        };
        if let Some(is_artefact) = old.map(|old| ScannedDocument::recovered_differently(old, new)) {
            for found in added
                .iter_mut()
                .filter(|found| is_artefact(found.span.start))
            {
                (found.severity, found.second_look) = (None, None);
            }
        }
        baseline::within_file(self.in_file(rule, file), (old, before), (Some(new), added)).map(Some)
    }

    fn may_hold(&self, search: &Search, document: &ScannedDocument) -> bool {
        !self.view.prefilter || (search.may_hold)(document)
    }

    fn find(
        &self,
        rule: &Rule,
        search: &Search,
        document: &ScannedDocument,
    ) -> Result<Vec<Occurrence>> {
        let (found, limit) = ((search.find)(document)?, self.view.policy.limits.findings);
        let reportable = found
            .iter()
            .filter(|occurrence| occurrence.severity.is_some())
            .count();
        if reportable > limit {
            return Err(over_limit(
                &document.path,
                &format!("has {reportable} findings of {}", rule.id),
                "findings",
                limit,
            ));
        }
        Ok(found)
    }

    /// Looks for what left each file, but only for rules that have something new to account for.
    fn open_old_sides(&self, states: &mut [Vec<State>], open: &[bool]) {
        let wanted = |file: &ChangedFile<'_>| -> Vec<usize> {
            let searches = states
                .get(file.index)
                .into_iter()
                .flatten()
                .zip(open)
                .enumerate();
            searches
                .filter(|(_, (state, open))| {
                    file.has_old && **open && matches!(state, State::OldSideOpen)
                })
                .map(|(index, _)| index)
                .collect()
        };
        let files: Vec<_> = self
            .view
            .files()
            .iter()
            .map(|file| (file, wanted(file)))
            .filter(|(_, wanted)| !wanted.is_empty())
            .collect();
        let opened = in_parallel(&files, |(file, wanted)| {
            self.departed(file, wanted).unwrap_or_else(|error| {
                self.view.skip(
                    file,
                    format!("the old version was not searched for moved code: {error:#}"),
                );
                Vec::new()
            })
        });
        for ((file, _), found) in files.iter().zip(opened) {
            for (search, left) in found {
                if let Some(state) = states
                    .get_mut(file.index)
                    .and_then(|states| states.get_mut(search))
                {
                    *state = State::Compared(left);
                }
            }
        }
    }

    fn departed(
        &self,
        file: &ChangedFile<'_>,
        wanted: &[usize],
    ) -> Result<Vec<(usize, Leftovers)>> {
        let Some(old) = load(self.view, file, Side::Old)? else {
            return Ok(Vec::new());
        };
        let old = ScannedDocument::new(old);
        let _alone = (old.text.len() > HEAVY_BYTES)
            .then(|| HEAVY_FILE.lock().unwrap_or_else(PoisonError::into_inner));
        let mut found = Vec::new();
        if self.view.prefilter && !old.may_hold_constructs() {
            return Ok(found);
        }
        let new = file.document(Side::New)?.map(ScannedDocument::new);
        // What the new side holds unchanged did not leave the file.
        if let Some(new) = &new
            && self.view.prefilter
            && !ScannedDocument::constructs_may_differ(&old, new)
        {
            return Ok(found);
        }
        for (index, (rule, search)) in self
            .searches
            .iter()
            .enumerate()
            .filter(|(index, _)| wanted.contains(index))
        {
            let before = if self.may_hold(search, &old) {
                (search.find)(&old)?
            } else {
                Vec::new()
            };
            if !before.is_empty() {
                found.push((
                    index,
                    baseline::within_file(
                        self.in_file(rule, file),
                        (Some(&old), before),
                        (new.as_ref(), Vec::new()),
                    )?,
                ));
            }
        }
        Ok(found)
    }
}

/// A copy without a tree, so that a heavy one is freed as soon as its file is done.
fn afresh(document: &ScannedDocument) -> Arc<ScannedDocument> {
    Arc::new(document.unparsed())
}
