//! What is known of one tool: its files, and how they are read.

use crate::scan::settings::rows::Row;
use crate::scan::settings::setting::ToolSettings;
use crate::syntax::data::Node;

pub(crate) struct Tool {
    pub(crate) name: &'static str,
    /// Tools with the same job in the same language; a project may trade one for another.
    pub(crate) family: &'static str,
    /// File names, each with an optional `#section`, in the order that the tool looks for them.
    /// One `*` matches anything, and makes each matching file stand alone.
    pub(crate) files: &'static [&'static str],
    pub(crate) lookup: Lookup,
    /// Words that show, in a project's other files, that it already runs the tool. With none, every project does.
    pub(crate) signs: &'static [&'static str],
    /// The key that names a configuration to build on.
    pub(crate) extends: Option<&'static str>,
    pub(in crate::scan::settings) rows: &'static [Row],
    /// Reads what rows cannot say.
    pub(in crate::scan::settings) reader: Option<fn(&Node, &mut ToolSettings)>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Lookup {
    /// The first file found hides the others.
    First,
    /// All of a folder's files count.
    Merged,
    /// All count, on top of those in the folders above.
    Cascading,
    /// Each file stands alone, on top of the nearest file of this name.
    Over(&'static str),
}

/// What a tool has unless it says otherwise.
pub(super) const TOOL: Tool = Tool {
    name: "",
    family: "",
    files: &[],
    lookup: Lookup::First,
    signs: &[],
    extends: None,
    rows: &[],
    reader: None,
};

impl Tool {
    /// Each file name with its section.
    pub(crate) fn sources(&self) -> impl Iterator<Item = (&'static str, &'static str)> + use<> {
        self.files
            .iter()
            .map(|source| source.split_once('#').unwrap_or((source, "")))
    }
}
