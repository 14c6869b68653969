//! Configuration files: reading them, and judging whether a change loosens them.
//!
//! A file becomes a data tree, a tool's table turns that into ranked settings, and the two sides are compared.

mod baselines;
mod by_line;
mod commands;
mod comparison;
mod config_files;
mod flags;
mod groups;
mod loosening;
mod patterns;
mod rows;
mod setting;
mod switches;
mod tools;

use anyhow::Result;

use crate::scan::source::ChangeView;
use comparison::Comparison;
use config_files::ConfigFiles;
pub(crate) use loosening::Loosening;

/// All that the change loosens. Files that cannot be compared are noted in `view`.
pub(crate) fn loosenings(view: &ChangeView<'_>) -> Result<Vec<Loosening>> {
    let files = ConfigFiles::new(view);
    let mut comparison = Comparison::new(&files);
    groups::compare(&files, &mut comparison)?;
    commands::compare_files(&files, &mut comparison)?;
    by_line::compare(&files, &mut comparison)?;
    let mut found = comparison.finish()?;
    found.extend(baselines::grown(&files)?);
    found.extend(files.report_broken()?);
    found.extend(switches::lowered(view));
    Ok(found)
}
