//! What a reviewer said, before the gate has checked any of it.

use anyhow::{Result, bail};

use crate::agents::reply::verdict_line::Stated;
use crate::review::finding::{Weight, Witness};

/// A finding as a reviewer wrote it, before the gate has looked for its quote.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ReplyFinding {
    pub id: Option<String>,
    pub path: String,
    pub line: Option<usize>,
    pub quote: String,
    pub title: String,
    pub detail: String,
    pub weight: Option<Weight>,
    pub witness: Option<Witness>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ReplyRuling {
    pub id: Option<String>,
    /// The finding, where the ruling spells it out.
    pub finding: Option<ReplyFinding>,
    pub confirmed: bool,
    pub weight: Option<Weight>,
    pub reason: String,
}

/// The judge's answer to a developer's last-resort reason.
#[derive(Clone, Debug, PartialEq)]
pub struct LastResortRuling {
    pub justified: bool,
    pub reason: String,
}

/// What a reviewer said. Only the judge has rulings.
#[derive(Debug, Default, PartialEq)]
pub struct Reply {
    pub findings: Vec<ReplyFinding>,
    pub rulings: Vec<ReplyRuling>,
    pub last_resort: Option<LastResortRuling>,
}

impl Reply {
    /// A finding that its author marked as confirmed reads like a ruling; this takes it as the finding that it is.
    pub fn keep_rulings_on(&mut self, is_known: impl Fn(&ReplyRuling) -> bool) {
        let is_own = |ruled: &mut ReplyRuling| {
            ruled.confirmed
                && ruled
                    .finding
                    .as_ref()
                    .is_some_and(|found| !found.quote.is_empty())
                && !is_known(ruled)
        };
        self.findings.extend(
            self.rulings
                .extract_if(.., is_own)
                .filter_map(|ruled| ruled.finding),
        );
    }

    pub fn objections(&self) -> usize {
        let confirmed = self
            .rulings
            .iter()
            .filter(|ruling| ruling.confirmed)
            .count();
        let unjustified = self
            .last_resort
            .as_ref()
            .is_some_and(|last_resort| !last_resort.justified);
        self.findings.len() + confirmed + usize::from(unjustified)
    }

    pub fn agrees_with(&self, stated: Stated) -> Result<()> {
        match (stated, self.objections()) {
            (Stated::Approve, 0) | (Stated::Reject, 1..) => Ok(()),
            (Stated::Approve, count) => {
                bail!("the reply approves, yet it reports or confirms {count} finding(s)")
            }
            (Stated::Reject, 0) => bail!(
                "the reply does not approve, yet it has no finding with a path, a line and a quote, and confirms none"
            ),
        }
    }
}

/// Whether the text gives a reason, and is not one of the ways to say that there is none.
pub fn is_a_reason(text: &str) -> bool {
    let bare = text
        .trim_matches(|c: char| !c.is_alphanumeric())
        .to_lowercase();
    let denials = [
        "no last resort",
        "none needed",
        "none declared",
        "none was",
        "not needed",
        "not applicable",
        "n/a",
    ];
    !["", "none", "no", "null", "false", "true", "yes"].contains(&bare.as_str())
        && !denials.iter().any(|denial| bare.starts_with(denial))
}
