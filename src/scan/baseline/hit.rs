//! What a rule hands back.

use crate::policy::scan::Level;
use crate::report::Severity;
use crate::scan::source::Place;

/// Something new that a rule objects to. The engine applies the policy's level.
#[derive(Clone, Debug)]
pub(crate) struct Hit {
    /// The `index` of the changed file.
    pub(crate) file: usize,
    /// `None` for a finding about a whole file, such as a deleted one.
    pub(crate) place: Option<Place>,
    pub(crate) severity: Severity,
    pub(crate) message: String,
    pub(crate) help: String,
    /// What a waiver is bound to: content, never a line number. The engine adds the path, and numbers
    /// equal identities in one file.
    pub(crate) identity: String,
    /// The codes that a directive silences.
    pub(crate) codes: Vec<String>,
}

/// The little that the comparison needs to know of a rule in one file.
#[derive(Clone, Copy)]
pub(crate) struct RuleInFile {
    pub(crate) id: &'static str,
    pub(crate) fix: &'static str,
    /// The `index` of the changed file.
    pub(crate) file: usize,
    pub(crate) level: Level,
    /// Whether the change both deletes and adds a file, and this is one of those.
    pub(crate) may_be_renamed: bool,
}
