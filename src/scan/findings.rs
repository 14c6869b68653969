//! Turns what rules object to into the findings of a report.

use std::collections::HashMap;

use crate::policy::scan::Level;
use crate::report::{Finding, Gate, Severity};
use crate::scan::baseline::hit::Hit;
use crate::scan::rules::rule::Rule;
use crate::scan::source::ChangeView;

/// Applies the policy's levels, and gives each hit a fingerprint of its own.
pub(super) fn to_findings(
    view: &ChangeView<'_>,
    rule: &'static Rule,
    hits: Vec<Hit>,
) -> Vec<Finding> {
    let mut seen: HashMap<(usize, String), u64> = HashMap::new();
    let finding = |hit: Hit| {
        let file = view.files().get(hit.file).filter(|file| !file.excluded)?;
        let severity = match view.policy.rules.level(rule.id, file.repo_path) {
            Level::Off => return None,
            Level::Warn => Severity::Warning,
            Level::Error => hit.severity,
            Level::Strict => Severity::Error,
        };
        let repeats = seen.entry((hit.file, hit.identity.clone())).or_default();
        *repeats += 1;
        let identity = [
            file.repo_path.as_bytes(),
            hit.identity.as_bytes(),
            &repeats.to_le_bytes(),
        ];
        let mut finding = Finding::error(Gate::Scan, rule.id, &identity, hit.message, hit.help)
            .in_file(file.repo_path);
        (finding.severity, finding.codes) = (severity, hit.codes);
        if let Some(place) = hit.place {
            (finding.line, finding.column) = (Some(place.line), Some(place.column));
            (finding.end_column, finding.source_line) = (place.end_column, place.source_line);
        }
        Some(finding)
    };
    hits.into_iter().filter_map(finding).collect()
}
