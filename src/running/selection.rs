//! Which tests a change needs run: those that it touches, and all that a changed helper or setting governs.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::paths::{child, folders_above, name_of, parent};
use super::sides::Sides;
use super::suite::Suite;
use super::test_files::{
    Language, declares_tests, is_data, is_named_as_test, language_of, may_hold_tests,
    runner_section, settings_language,
};
use super::tree::{Tree, text_of};
use crate::git::{FileChange, RepoPath};
use crate::policy::tests::{Runner, Tests};
use crate::project::is_code;

#[derive(Debug, Default)]
pub struct Selection {
    /// The files and folders to run in each suite.
    pub suites: BTreeMap<Suite, BTreeSet<RepoPath>>,
    /// Changed code for which no runner, or no test, was found.
    pub unrun: Vec<RepoPath>,
    /// The change touches no test, so the whole suites around its source are run.
    pub is_for_source_alone: bool,
}

struct Selector<'a> {
    base: &'a Tree<'a>,
    target: &'a Tree<'a>,
    settings: &'a Tests,
    selection: Selection,
    /// The suites that have tests in a folder, for each folder and language that was asked about.
    known: BTreeMap<(RepoPath, Option<Language>), BTreeSet<Suite>>,
}

impl Selection {
    pub fn of<'a>(
        base: &'a Tree<'a>,
        target: &'a Tree<'a>,
        settings: &'a Tests,
        sides: &Sides,
    ) -> Result<Self> {
        let mut selector = Selector {
            base,
            target,
            settings,
            selection: Self::default(),
            known: BTreeMap::new(),
        };
        for file in sides.tests.iter().chain(&sides.inline_tests) {
            selector.add_test(file)?;
        }
        for file in &sides.source {
            selector.add_manifest(file)?;
        }
        if selector.selection.suites.is_empty() && selector.selection.unrun.is_empty() {
            selector.selection.is_for_source_alone = true;
            for file in &sides.source {
                selector.add_source(&file.path)?;
            }
        }
        tracing::debug!("selected {:?}", selector.selection);
        Ok(selector.selection)
    }
}

impl Selector<'_> {
    fn add_test(&mut self, file: &FileChange) -> Result<()> {
        let path = &file.path;
        let tree = if file.new.is_some() {
            self.target
        } else {
            self.base
        };
        let language = if is_data(path) {
            None
        } else {
            language_of(path).or(settings_language(path))
        };
        let is_test_code = is_code(&path.to_str_lossy()) && !is_data(path);
        let own_suite = Suite::of(tree, self.settings, path, language)?;
        if let Some(suite) = &own_suite
            && self.runs_by_itself(file, suite.runner)?
        {
            self.select(suite, path);
            return Ok(());
        }
        if let Some(test) = self.owner_of_snapshot(path)?
            && let Some(suite) = Suite::of(self.target, self.settings, &test, language_of(&test))?
        {
            self.select(&suite, &test);
            return Ok(());
        }
        if own_suite.is_none()
            && is_test_code
            && (language.is_some() || crate::project::is_test_name(&name_of(path)))
        {
            self.selection.unrun.push(path.clone());
            return Ok(());
        }
        // A set-up file is named in the runner's settings, and serves tests in any folder.
        let serves_all = language == Some(Language::JavaScript)
            && name_of(path).to_lowercase().contains("setup");
        if self.select_around(path, language, serves_all)? {
            return Ok(());
        }
        match own_suite {
            Some(suite) => self.select(&suite, &suite.folder),
            None if is_test_code => self.selection.unrun.push(path.clone()),
            None => tracing::debug!("no test was found that {path} could serve"),
        }
        Ok(())
    }

    fn runs_by_itself(&self, file: &FileChange, runner: Runner) -> Result<bool> {
        let path = &file.path;
        let is_candidate = match runner {
            Runner::Junit | Runner::Cargo => return Ok(true),
            Runner::Go => return Ok(is_named_as_test(path)),
            _ => may_hold_tests(path),
        };
        Ok(is_candidate
            && (declares_tests(&self.target.text(path)?) || declares_tests(&self.base.text(path)?)))
    }

    /// `src/__snapshots__/card.test.js.snap` belongs to `src/card.test.js`.
    fn owner_of_snapshot(&self, path: &RepoPath) -> Result<Option<RepoPath>> {
        let name = name_of(path);
        let (Some(test), Some(folder)) = (name.strip_suffix(".snap"), folders_above(path).nth(1))
        else {
            return Ok(None);
        };
        let test = child(&folder, test);
        if is_named_as_test(&test) && self.target.has(&test)? {
            return Ok(Some(test));
        }
        Ok(None)
    }

    fn add_manifest(&mut self, file: &FileChange) -> Result<()> {
        let repo = self.target.repo;
        // Asked first with no text, so that only manifests are read.
        if runner_section(&file.path, "").is_none() {
            return Ok(());
        }
        let old = runner_section(&file.path, &text_of(repo, file.old.as_ref())?);
        let new = runner_section(&file.path, &text_of(repo, file.new.as_ref())?);
        if old != new {
            let folder = parent(&file.path).unwrap_or_default();
            for suite in self.suites_with_tests_in(&folder, new.map(|(language, _)| language))? {
                self.select(&suite, &folder);
            }
        }
        Ok(())
    }

    fn add_source(&mut self, path: &RepoPath) -> Result<()> {
        if !is_code(&path.to_str_lossy()) && !self.settings.require.matches(path) {
            return Ok(());
        }
        if !self.select_around(path, language_of(path), true)?
            && !self.select_around(path, None, true)?
        {
            self.selection.unrun.push(path.clone());
        }
        Ok(())
    }

    /// Selects the nearest folder above `path` that has tests, or the whole of their suites.
    fn select_around(
        &mut self,
        path: &RepoPath,
        language: Option<Language>,
        whole: bool,
    ) -> Result<bool> {
        for folder in folders_above(path) {
            let mut suites = self.suites_with_tests_in(&folder, language)?;
            // A file's own package comes before others that lie beside it.
            if whole && suites.iter().any(|suite| path.is_under(&suite.folder)) {
                suites.retain(|suite| path.is_under(&suite.folder));
            }
            for suite in &suites {
                self.select(suite, if whole { &suite.folder } else { &folder });
            }
            if !suites.is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// With no language, those of any.
    fn suites_with_tests_in(
        &mut self,
        folder: &RepoPath,
        language: Option<Language>,
    ) -> Result<BTreeSet<Suite>> {
        let key = (folder.clone(), language);
        if let Some(suites) = self.known.get(&key) {
            return Ok(suites.clone());
        }
        let (mut suites, mut asked) = (BTreeSet::new(), BTreeSet::new());
        if self.settings.runner == Some(Runner::Junit) {
            suites.extend(Suite::of(self.target, self.settings, folder, None)?);
        }
        for path in self.target.files_under(folder)? {
            if !may_hold_tests(path) {
                continue;
            }
            // The one such file in no language is a `Cargo.toml`.
            let own = language_of(path).unwrap_or(Language::Rust);
            if language.is_none_or(|wanted| wanted == own) && asked.insert((parent(path), own)) {
                suites.extend(Suite::of(self.target, self.settings, path, Some(own))?);
            }
        }
        self.known.insert(key, suites.clone());
        Ok(suites)
    }

    fn select(&mut self, suite: &Suite, path: &RepoPath) {
        let is_part = path.is_under(&suite.folder) && suite.runner != Runner::Junit;
        let path = if is_part { path } else { &suite.folder };
        let paths = self.selection.suites.entry(suite.clone()).or_default();
        if !paths.iter().any(|folder| path.is_under(folder)) {
            paths.retain(|inner| !inner.is_under(path));
            paths.insert(path.clone());
        }
    }
}
