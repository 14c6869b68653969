//! What a place takes from the work tree beside its content: installed dependencies, and nothing that was built.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::redirect::{Redirect, copy_all, link, remove};
use super::{cargo, node, python};
use crate::git::{Repo, RepoPath};
use crate::policy::Globs;
use crate::project::is_lock_file;
use crate::running::location::Location;
use crate::running::paths::name_of;

/// Found at the top even if nobody had git ignore them.
const USUAL_FOLDERS: [&str; 3] = ["node_modules", ".venv", "venv"];
/// Ignored files that installing or setting up a project writes.
const SET_UP_FILES: [&str; 7] = [
    ".env",
    ".env.test",
    ".python-version",
    "_version.py",
    "version.py",
    "go.work",
    "go.work.sum",
];
/// Variables that list folders in which programs look for code.
const SEARCH_PATHS: [&str; 8] = [
    "PYTHONPATH",
    "NODE_PATH",
    "RUBYLIB",
    "PERL5LIB",
    "CLASSPATH",
    "LD_LIBRARY_PATH",
    "GOWORK",
    "UV_PROJECT_ENVIRONMENT",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Dependency {
    NodeModules,
    PythonEnvironment,
    CargoBuild,
    /// Composer's autoloader finds the project from its own real path.
    ComposerVendor,
    Linked,
    Copied,
}

pub struct Borrowed {
    redirect: Redirect,
    items: Vec<(RepoPath, Dependency)>,
    links_every_node_file: bool,
}

impl Borrowed {
    /// `also` names more ignored files to copy.
    pub fn find(repo: &Repo, redirect: Redirect, also: &Globs) -> Result<Self> {
        let mut paths = repo.ignored_paths()?;
        paths.extend(USUAL_FOLDERS.map(RepoPath::from));
        paths.sort();
        let mut items: Vec<(RepoPath, Dependency)> = Vec::new();
        for path in paths {
            if items.iter().any(|(folder, _)| path.is_under(folder)) {
                continue;
            }
            if let Some(kind) = dependency_at(&redirect.work_tree, &path, also) {
                tracing::debug!("the place borrows {path} as {kind:?}");
                items.push((path, kind));
            }
        }
        let node_folders: Vec<PathBuf> = items
            .iter()
            .filter(|(_, kind)| *kind == Dependency::NodeModules)
            .map(|(path, _)| redirect.work_tree.join(path.to_path_buf()))
            .collect();
        Ok(Self {
            links_every_node_file: node::installed_packages_lead_back(&redirect, &node_folders)?,
            redirect,
            items,
        })
    }

    /// Whether this is a borrowed folder, which can stay from one run to the next.
    pub fn is_installed_folder(&self, path: &RepoPath) -> bool {
        self.items
            .iter()
            .any(|(own, kind)| own == path && *kind != Dependency::Copied)
    }

    /// Puts in the place whatever is missing there, where the content has the folder that holds it.
    pub fn supply(&self) -> Result<()> {
        for (path, kind) in &self.items {
            let original = self.redirect.work_tree.join(path.to_path_buf());
            let copy = self.redirect.path(&original);
            // A link in the content could lead anywhere, so nothing is written through one.
            let folder = copy.parent().unwrap_or(&self.redirect.place);
            let has_its_folder = folder.canonicalize().is_ok_and(|real| real == folder);
            let is_taken = copy.is_symlink() || copy.exists() && *kind != Dependency::CargoBuild;
            if has_its_folder && !is_taken {
                self.supply_one(*kind, &original, &copy)
                    .with_context(|| format!("cannot borrow {path} from the work tree"))?;
            }
        }
        Ok(())
    }

    fn supply_one(&self, kind: Dependency, original: &Path, copy: &Path) -> Result<()> {
        let redirect = &self.redirect;
        match kind {
            Dependency::NodeModules => {
                let original = original.canonicalize()?;
                node::borrow(redirect, &original, copy, self.links_every_node_file)?;
            }
            Dependency::PythonEnvironment => python::borrow(redirect, original, copy)?,
            Dependency::ComposerVendor => redirect.link_every_file(original, copy)?,
            Dependency::Linked => link(original, copy)?,
            Dependency::Copied => copy_all(original, copy)?,
            Dependency::CargoBuild => {
                // It only saves time: Cargo builds whatever it does not find.
                if let Err(cause) = cargo::seed(original, copy) {
                    tracing::warn!("Cargo's built dependencies are not borrowed: {cause:#}");
                }
            }
        }
        Ok(())
    }

    /// The variables under which a command finds the place's code, and not the work tree's.
    /// `support` is a folder beside the place.
    pub fn location(&self, support: &Path) -> Result<Location> {
        let redirect = &self.redirect;
        let mut place = Location::plain(&redirect.place);
        for name in SEARCH_PATHS {
            let folders = place.list(name);
            if folders
                .iter()
                .any(|folder| folder.starts_with(&redirect.work_tree))
            {
                let folders: Vec<_> = folders.iter().map(|folder| redirect.path(folder)).collect();
                place.set_list(name, &folders)?;
            }
        }
        // A folder of tools that only the work tree has still serves, after the place's own.
        let mut programs = Vec::new();
        for folder in place.list("PATH") {
            programs.extend([redirect.path(&folder), folder]);
        }
        programs.dedup();
        place.set_list("PATH", &programs)?;

        if let Some(environment) = self.python_environment(support)? {
            place.put_first("PATH", &environment.join("bin"))?;
            place.set("VIRTUAL_ENV", environment);
        }
        python::redirect_at_start_up(redirect, &support.join("python"), &mut place)?;
        cargo::leave_the_shared_folder(&mut place);
        if redirect.work_tree.join("node_modules/.pnpm").is_dir() {
            // pnpm would see that the folder has moved, and install again.
            place.set("pnpm_config_verify_deps_before_run", "false");
        }
        Ok(place)
    }

    /// The place's copy of the virtual environment that is active in the work tree.
    fn python_environment(&self, support: &Path) -> Result<Option<PathBuf>> {
        let work_tree = Location::plain(&self.redirect.work_tree);
        let mut active = python::active_environment(&work_tree);
        if active.is_none() {
            active = python::poetry_environment(&work_tree)?;
        }
        let Some(active) = active else {
            return Ok(None);
        };
        for (path, _) in &self.items {
            if work_tree.root.join(path.to_path_buf()) == active {
                return Ok(Some(self.redirect.path(&active)));
            }
        }
        let copy = support.join("environment");
        remove(&copy)?;
        python::borrow(&self.redirect, &active, &copy)
            .with_context(|| format!("cannot borrow {}", active.display()))?;
        Ok(Some(copy))
    }

    /// The lock files that are not the work tree's, for which the borrowed packages were installed.
    pub fn other_lock_files(&self) -> Result<Vec<RepoPath>> {
        let mut folders = vec![self.redirect.place.clone()];
        for (path, _) in &self.items {
            let copy = self.redirect.place.join(path.to_path_buf());
            folders.extend(copy.parent().map(Path::to_owned));
        }
        folders.sort();
        folders.dedup();
        let mut differing = Vec::new();
        for folder in folders.iter().filter(|folder| folder.is_dir()) {
            for entry in fs::read_dir(folder)? {
                let file = entry?.path();
                let path = RepoPath::from_relative(file.strip_prefix(&self.redirect.place)?);
                if !file.is_file() || !pins_installed_packages(&name_of(&path)) {
                    continue;
                }
                let (own, installed) = (
                    fs::read(&file)?,
                    self.redirect.work_tree.join(path.to_path_buf()),
                );
                if !fs::read(installed).is_ok_and(|installed| installed == own) {
                    differing.push(path);
                }
            }
        }
        Ok(differing)
    }
}

/// Cargo and Go fetch what their lock files name, so those are always right.
fn pins_installed_packages(name: &str) -> bool {
    let is_requirements = name.starts_with("requirements") && name.ends_with(".txt");
    is_requirements || is_lock_file(name) && !name.starts_with("Cargo.") && !name.starts_with("go.")
}

fn dependency_at(work_tree: &Path, path: &RepoPath, also: &Globs) -> Option<Dependency> {
    let (name, found) = (name_of(path), work_tree.join(path.to_path_buf()));
    if !found.exists() {
        None
    } else if name == "node_modules" && found.is_dir() {
        Some(Dependency::NodeModules)
    } else if python::is_environment(&found) {
        Some(Dependency::PythonEnvironment)
    } else if cargo::is_build_folder(&found) {
        Some(Dependency::CargoBuild)
    } else if name == "vendor" && found.join("autoload.php").is_file() {
        Some(Dependency::ComposerVendor)
    } else if name == "vendor"
        || path.to_str_lossy().ends_with("vendor/bundle")
        || name == ".bundle"
    {
        Some(Dependency::Linked)
    } else if SET_UP_FILES.contains(&name.as_str())
        || name.ends_with(".egg-info")
        || is_lock_file(&name)
        || also.matches(path)
    {
        Some(Dependency::Copied)
    } else {
        None
    }
}
