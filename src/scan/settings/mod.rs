//! Configuration files: reading them, and judging whether a change loosens them.
//!
//! A file becomes a `document` tree, a tool's table turns that into ranked settings, and the two sides are compared.

mod commands;
mod comparison;
mod formats;
mod groups;
mod patterns;
mod project;
mod rows;
mod setting;
pub(crate) mod switches;
mod tools;

use anyhow::Result;

use commands::{Runs, Venue};
use comparison::Comparison;
pub(crate) use comparison::Loosening;

pub(crate) use project::{Changed, Files};
use project::{Project, Reading};

use crate::scan::source::Side;

pub(crate) struct Judgement {
    pub(crate) loosenings: Vec<Loosening>,
    /// Files that could not be compared, each with the reason.
    pub(crate) unread: Vec<(String, String)>,
}

pub(crate) fn judge(files: &dyn Files, changed: &[Changed<'_>]) -> Result<Judgement> {
    let project = Project::new(files, changed);
    let mut comparison = Comparison::new(&project);
    groups::compare(&project, &mut comparison)?;
    compare_commands(&project, &mut comparison)?;
    let mut loosenings = comparison.finish()?;
    let unread = project.unreadable(&mut loosenings)?;
    Ok(Judgement { loosenings, unread })
}

fn compare_commands(project: &Project<'_>, comparison: &mut Comparison<'_>) -> Result<()> {
    let mut venues: [(Runs, Runs); Venue::COUNT] = Default::default();
    for file in project.configs() {
        for (_, venue, read) in commands::FILES
            .iter()
            .filter(|(names, ..)| is_one_of(names, file.path))
        {
            let (old, new) = (
                project.read(Side::Old, file.path)?,
                project.read(Side::New, file.path)?,
            );
            let Some((old_runs, new_runs)) = venues.get_mut(*venue as usize) else {
                continue;
            };
            let package_is_gone = || {
                Ok::<_, anyhow::Error>(
                    *venue == Venue::Script
                        && project.folder_is_gone(patterns::parent(file.path))?,
                )
            };
            if old == new
                || matches!(old, Reading::Broken(_))
                || matches!(new, Reading::Broken(_))
                || !file.has_new && package_is_gone()?
            {
                continue;
            }
            for (reading, runs) in [(old, old_runs), (new, new_runs)] {
                if let Reading::Read(document) = reading {
                    runs.start_file(file.path);
                    read(&document, runs);
                }
            }
        }
    }
    commands::compare(&venues, comparison);
    for dropped in &mut comparison.found {
        if is_retired_service(project, &dropped.path)? && !dropped.message.contains("crucible-gate")
        {
            dropped.blocks = false;
        }
    }
    Ok(())
}

fn is_one_of(endings: &str, path: &str) -> bool {
    endings
        .split(' ')
        .any(|ending| patterns::folder_of(path, ending).is_some())
}

/// Whether this is the deleted file of another CI service, in a project that has GitHub workflows.
fn is_retired_service(project: &Project<'_>, path: &str) -> Result<bool> {
    Ok(is_one_of(commands::OTHER_SERVICES, path)
        && project.only_on(Side::Old, path)
        && project.files.has_folder(Side::New, ".github/workflows")?)
}
