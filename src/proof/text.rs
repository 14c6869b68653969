//! The result of a `proof` command, for a terminal.

use super::assess::{Assessment, Verification};
use super::comparison::{Comparison, Side};
use super::plot::{duration, plot};
use super::stats::Standing;
use crate::report::render_findings;
use crate::text::{count, printable};

impl Verification {
    pub fn to_text(&self) -> String {
        let mut proofs: Vec<String> = self.proofs.iter().map(Assessment::to_text).collect();
        proofs.extend(self.tests.iter().map(|tested| tested.to_text() + "\n"));
        if self.has_test_records && self.tests.is_empty() {
            proofs.push(
                "proof tests: its records were read, and the tests were not run again\n".to_owned(),
            );
        }
        let findings = Some(render_findings(&self.findings)).filter(|text| !text.is_empty());
        proofs
            .into_iter()
            .chain(findings)
            .collect::<Vec<_>>()
            .join("\n")
            .trim_end()
            .to_owned()
    }
}

impl Assessment {
    fn to_text(&self) -> String {
        let outcome = match self.status {
            "pass" => "passed".to_owned(),
            "superseded" => {
                return format!(
                    "proof {}: an earlier record is superseded\n",
                    printable(&self.name)
                );
            }
            rule => format!("refused ({rule})"),
        };
        let again = if self.method == Some("rerun") {
            ", measured again"
        } else {
            ""
        };
        let mut lines = Vec::new();
        if let Some(proof) = &self.proof {
            lines.extend(
                proof
                    .ran
                    .iter()
                    .map(|(key, spelling)| format!("{key}: {}", spelling.text)),
            );
            lines.extend(
                proof
                    .evidence
                    .timed()
                    .and_then(|timed| timed.tool.as_ref())
                    .map(|tool| format!("imported from: {tool}")),
            );
        }
        lines.extend(self.run.as_ref().map(|run| match run.exit_status {
            Some(status) => format!("exit status {status} after {}", duration(run.duration_ms)),
            None => format!("timed out after {}", duration(run.duration_ms)),
        }));
        lines.extend(
            self.benchmarks
                .iter()
                .flat_map(|comparison| comparison.lines(self.limit)),
        );
        lines.extend(self.record.as_ref().map(|path| format!("record: {path}")));
        lines.extend(self.notes.iter().map(|note| format!("note: {note}")));
        let body: String = lines
            .iter()
            .map(|line| format!("  {}\n", printable(line)))
            .collect();
        format!("proof {}{again}: {outcome}\n{body}", printable(&self.name))
    }
}

impl Comparison {
    fn lines(&self, limit: Option<f64>) -> Vec<String> {
        let label = if self.name.is_empty() {
            String::new()
        } else {
            format!("{}: ", self.name)
        };
        let standing = limit
            .zip(self.standing)
            .map(|(limit, standing)| match standing {
                Standing::Within => format!(", within the limit {limit}"),
                Standing::Inconclusive => format!(", inconclusive against the limit {limit}"),
                Standing::Over => format!(", over the limit {limit}"),
            });
        let mut lines = vec![format!(
            "{label}ratio {}{}",
            self.figures(limit),
            standing.unwrap_or_default()
        )];
        let row = |name: &str, side: &Side| {
            format!(
                "  {name:<9}  median {:>8}  {:>9}",
                duration(side.median_ms),
                count(side.runs, "run")
            )
        };
        let rows = [
            row("baseline", &self.baseline),
            row("candidate", &self.candidate),
        ];
        if self.interval.is_none() {
            lines.extend(rows);
            return lines;
        }
        let (drawn, width) = (
            plot(&self.baseline.sorted, &self.candidate.sorted),
            rows[0].chars().count(),
        );
        lines.extend([
            format!("{}  {}", rows[0], drawn.baseline),
            format!("{}  {}", rows[1], drawn.candidate),
            format!("{:width$}  {}", "", drawn.axis),
        ]);
        if let Some((old, new)) = self
            .baseline
            .warmup_ms
            .first()
            .zip(self.candidate.warmup_ms.first())
        {
            let runs = count(self.baseline.warmup_ms.len(), "run");
            lines.push(format!(
                "  warm-up, left out: {runs} a side; the first took {} and {}",
                duration(*old),
                duration(*new)
            ));
        }
        lines
    }
}
