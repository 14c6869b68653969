//! How this repository runs its hooks: where they are, and which manager has a say.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;
use tracing::debug;

use super::hook_file::{KEPT, LEGACY, SHIM_MARK, is_executable, read_hook, with_suffix};
use super::npm::NpmManagers;
use super::step::{Action, Step};
use crate::error::{Advise, fault};
use crate::files::{Lock, read_if_present};
use crate::git::hooks::Event;
use crate::git::{Repo, RepoPath};
use crate::integration::document::Syntax;
use crate::integration::{
    Integration, IntegrationKind, framework, husky, lefthook, script, simple_git_hooks,
};
use crate::text::shell_quote;

const MAX_CONFIG_BYTES: u64 = 4 << 20;

/// The git setting through which committed scripts find the program when it is not on PATH.
pub const PROGRAM_SETTING: &str = "crucible.program";

/// Where the hooks folder lies.
#[derive(Debug, PartialEq, Eq)]
pub enum Folder {
    /// In the git directory.
    Private,
    /// In the work tree, at this path.
    Committed(String),
    /// Husky's generated folder, whose stubs run the scripts at this path.
    Husky(String),
    /// Somewhere that other repositories may use.
    Shared,
}

/// Who wrote a hook file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Author {
    Nobody,
    Gate,
    Framework,
    Lefthook,
    Husky,
    Other,
}

pub struct Site<'a> {
    pub repo: &'a Repo,
    /// `None` in a bare repository.
    pub root: Option<PathBuf>,
    pub hooks: PathBuf,
    pub folder: Folder,
    npm: OnceCell<NpmManagers>,
}

impl<'a> Site<'a> {
    pub fn survey(repo: &'a Repo) -> Result<Self> {
        let is_bare = repo.root().is_err() && repo.config_is_true("core.bare")?;
        let root = if is_bare {
            None
        } else {
            Some(repo.root()?.to_path_buf())
        };
        let hooks = repo.hooks_folder()?;
        let inside = root.as_ref().and_then(|root| hooks.strip_prefix(root).ok());
        let folder = match inside.map(|path| RepoPath::from_relative(path).to_string()) {
            _ if repo.has_global_hooks()? => Folder::Shared,
            _ if hooks.starts_with(repo.common_dir()) => Folder::Private,
            Some(path) => match path.strip_suffix("/_") {
                Some(scripts) => Folder::Husky(scripts.to_owned()),
                None => Folder::Committed(path),
            },
            None => Folder::Shared,
        };
        debug!(hooks = %hooks.display(), ?folder, "found git's hooks folder");
        Ok(Self {
            repo,
            root,
            hooks,
            folder,
            npm: OnceCell::new(),
        })
    }

    /// The same repository as if `core.hooksPath` were not set.
    pub fn in_git_directory(&self) -> Self {
        Self {
            repo: self.repo,
            root: self.root.clone(),
            hooks: self.repo.common_dir().join("hooks"),
            folder: Folder::Private,
            npm: OnceCell::new(),
        }
    }

    pub fn npm(&self) -> Result<&NpmManagers> {
        if let Some(known) = self.npm.get() {
            return Ok(known);
        }
        let found = match &self.root {
            Some(root) => NpmManagers::find(self.repo, root)?,
            None => NpmManagers::default(),
        };
        Ok(self.npm.get_or_init(|| found))
    }

    /// The folder of husky's scripts, now or once husky is installed.
    fn husky_scripts(&self) -> Result<Option<&str>> {
        Ok(match &self.folder {
            Folder::Husky(scripts) => Some(scripts),
            Folder::Committed(_) => None,
            Folder::Private | Folder::Shared => self.npm()?.husky.as_deref(),
        })
    }

    /// The text of each script that runs at `event`, but for a hook manager's own.
    pub fn scripts_at(&self, event: Event) -> Result<Vec<String>> {
        let hook = self.hook(event);
        let mut texts = Vec::new();
        for path in [with_suffix(&hook, KEPT), with_suffix(&hook, LEGACY), hook] {
            if is_executable(&path)
                && !matches!(self.author(&path)?, Author::Framework | Author::Lefthook)
            {
                texts.extend(read_hook(&path)?);
            }
        }
        if let Folder::Husky(scripts) = &self.folder {
            texts.extend(self.read(&format!("{scripts}/{}", event.name()))?);
        }
        Ok(texts)
    }

    pub fn lock(&self) -> Result<Lock> {
        Lock::acquire(&self.repo.state_dir("install").join("lock"))
    }

    pub fn events(&self) -> &'static [Event] {
        if self.root.is_some() {
            &Event::LOCAL
        } else {
            &[Event::Receive]
        }
    }

    pub fn hook(&self, event: Event) -> PathBuf {
        self.hooks.join(event.name())
    }

    pub fn author(&self, hook: &Path) -> Result<Author> {
        let Some(text) = read_hook(hook)? else {
            return Ok(if hook.is_symlink() {
                Author::Other
            } else {
                Author::Nobody
            });
        };
        Ok(if text.contains(SHIM_MARK) {
            Author::Gate
        } else if ["generated by pre-commit", "generated by prek"]
            .iter()
            .any(|mark| text.contains(mark))
        {
            Author::Framework
        } else if text.contains("call_lefthook") {
            Author::Lefthook
        } else if matches!(self.folder, Folder::Husky(_)) {
            Author::Husky
        } else {
            Author::Other
        })
    }

    /// Why the gate's hooks cannot go into a shared folder, and what to do.
    pub fn shared_folder_fault(&self) -> anyhow::Error {
        let own = self.repo.common_dir().join("hooks");
        fault(
            format!(
                "git takes its hooks from {}, which other repositories may use too",
                self.hooks.display()
            ),
            format!(
                "give this repository its own with `git config --local core.hooksPath {}` (the shared hooks then \
                 stop running here), and run `crucible-gate init`",
                shell_quote(&own.to_string_lossy())
            ),
        )
    }

    /// A text file of the work tree.
    pub fn read(&self, path: &str) -> Result<Option<String>> {
        let Some(root) = &self.root else {
            return Ok(None);
        };
        let text = read_if_present(&root.join(path), MAX_CONFIG_BYTES)?
            .map(String::from_utf8)
            .transpose();
        text.with_context(|| format!("{path} is not UTF-8 text"))
            .advise("save it as UTF-8")
    }

    pub fn framework_config(&self) -> Result<Option<(String, String)>> {
        self.first_present(framework::CONFIGS.map(String::from), framework::is_config)
    }

    /// The shared lefthook configuration's path and data.
    pub fn lefthook_settings(&self) -> Result<Option<(String, Value)>> {
        self.lefthook_file("lefthook")
    }

    pub fn lefthook_file(&self, stem: &str) -> Result<Option<(String, Value)>> {
        let Some((path, text)) = self.first_present(lefthook::configs(stem), |_, _| true)? else {
            return Ok(None);
        };
        let data = about(&path, Syntax::of(&path).read(&text))?;
        Ok(Some((path, data)))
    }

    fn first_present(
        &self,
        paths: impl IntoIterator<Item = String>,
        counts: impl Fn(&str, &str) -> bool,
    ) -> Result<Option<(String, String)>> {
        for path in paths {
            if let Some(text) = self.read(&path)?.filter(|text| counts(&path, text)) {
                return Ok(Some((path, text)));
            }
        }
        Ok(None)
    }

    /// The committed files through which this repository's hook managers should call the gate.
    pub fn integrations(&self) -> Result<Vec<Integration>> {
        let mut found = Vec::new();
        found.extend(
            self.framework_config()?
                .map(|(path, _)| Integration::new(path, IntegrationKind::Framework)),
        );
        if let Some((path, data)) = self.lefthook_settings()? {
            let script = |event| {
                Some(Integration::new(
                    lefthook::script_path(&data, event)?,
                    IntegrationKind::Script(event),
                ))
            };
            found.extend(Event::LOCAL.into_iter().filter_map(script));
            found.push(Integration::new(path, IntegrationKind::Lefthook));
        }
        for event in Event::LOCAL {
            found.extend(
                self.script_for(event)?
                    .map(|path| Integration::new(path, IntegrationKind::Script(event))),
            );
        }
        if let Some(scripts) = self.husky_scripts()? {
            let path = format!("{scripts}/{}", husky::POST_CHECKOUT);
            found.push(Integration::new(path, IntegrationKind::HuskyPostCheckout));
        }
        if let Some(path) = &self.npm()?.simple_git_hooks
            && simple_git_hooks::can_edit(path)
        {
            found.push(Integration::new(path, IntegrationKind::SimpleGitHooks));
        }
        // A generated configuration is often a link into a store that is not ours to edit.
        found.retain(|file| {
            !self
                .root
                .as_ref()
                .is_some_and(|root| root.join(&file.path).is_symlink())
        });
        Ok(found)
    }

    /// The committed shell script that runs at `event`, or will once husky is installed.
    pub fn script_for(&self, event: Event) -> Result<Option<String>> {
        let Folder::Committed(folder) = &self.folder else {
            return Ok(self
                .husky_scripts()?
                .map(|scripts| format!("{scripts}/{}", event.name())));
        };
        let hook = self.hook(event);
        let is_shell =
            !hook.is_symlink() && read_hook(&hook)?.is_none_or(|text| script::is_shell(&text));
        if !is_shell || !matches!(self.author(&hook)?, Author::Nobody | Author::Other) {
            return Ok(None);
        }
        Ok(Some(
            format!("{folder}/{}", event.name())
                .trim_start_matches('/')
                .to_owned(),
        ))
    }

    /// A step on a file in the hooks folder.
    pub fn step(&self, action: Action, path: &Path) -> Step {
        Step {
            action,
            path: self.shown(path),
            in_work_tree: matches!(self.folder, Folder::Committed(_)),
        }
    }

    pub fn shown(&self, path: &Path) -> String {
        let top = self.root.as_deref().unwrap_or(self.repo.common_dir());
        path.strip_prefix(top).unwrap_or(path).display().to_string()
    }
}

/// The staged files that a job has just edited, and that lefthook will stage again once the gate has run.
pub fn late_fixes(repo: &Repo) -> Result<Vec<RepoPath>> {
    if std::env::var_os(lefthook::UNDER_LEFTHOOK).is_none() {
        return Ok(Vec::new());
    }
    // Lefthook has set the user's own unstaged edits aside, so any that show are a job's.
    match Site::survey(repo)?.lefthook_settings()? {
        Some((_, data)) if lefthook::stages_fixes(&data) => repo.edited_since_staged(),
        _ => Ok(Vec::new()),
    }
}

/// Names the file in an error about its content.
pub fn about<T>(path: &str, result: Result<T>) -> Result<T> {
    let named = result.with_context(|| format!("cannot use {path}"));
    named.advise("mend that file, or add the gate to it by hand as docs/reference/hooks.md shows")
}
