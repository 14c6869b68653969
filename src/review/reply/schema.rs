//! The published shape of each role's JSON reply.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Serialize;
use serde_json::Value;

use crate::review::role::Role;

/// The reply of extreme_adversary or security_qa.
#[derive(Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FindingsReply {
    /// Empty when there is nothing to report.
    findings: Vec<ReplyFinding>,
}

/// The reply of measured_adversary.
#[derive(Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct JudgeReply {
    /// One for each of the attacker's findings.
    rulings: Vec<ReplyRuling>,
    /// Faults that the attacker missed. They count as confirmed.
    findings: Vec<ReplyFinding>,
    /// Null unless the prompt asks for a ruling on a last-resort reason.
    last_resort: Option<LastResortRuling>,
}

/// The reply of developer.
#[derive(Debug, Default, PartialEq, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FixReply {
    /// What was changed.
    pub summary: String,
    /// Why the fix had to add a file or leave the findings' folders; null if it did neither.
    pub last_resort: Option<String>,
    /// Why a witness that still fails after the fix asks for the wrong thing; otherwise null.
    pub dispute: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ReplyFinding {
    /// The file, from the repository's root.
    path: String,
    /// The line in the new file, or in the old one for removed code.
    line: i64,
    /// The code on that line, copied exactly.
    quote: String,
    /// The fault in one line.
    title: String,
    /// What goes wrong, and when.
    detail: String,
    /// Null means major.
    #[schemars(extend("enum" = ["major", "minor", null]))]
    weight: Option<String>,
    /// Null unless the prompt asks for witnesses.
    witness: Option<ReplyWitness>,
}

#[derive(Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ReplyWitness {
    /// A new file at a test path.
    path: String,
    /// A small test that fails because of the fault.
    content: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ReplyRuling {
    /// The finding's id, as given in the prompt.
    id: String,
    #[schemars(extend("enum" = ["confirmed", "refuted"]))]
    ruling: String,
    /// Of a confirmed finding. Null means major.
    #[schemars(extend("enum" = ["major", "minor", null]))]
    weight: Option<String>,
    reason: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct LastResortRuling {
    justified: bool,
    reason: String,
}

/// The schema in the form that model services enforce: draft 7, inlined, every key required.
pub fn schema_for(role: Role) -> Value {
    let generator = SchemaSettings::draft07()
        .for_serialize()
        .with(|settings| settings.inline_subschemas = true)
        .into_generator();
    match role {
        Role::ExtremeAdversary | Role::SecurityQa => {
            generator.into_root_schema_for::<FindingsReply>()
        }
        Role::MeasuredAdversary => generator.into_root_schema_for::<JudgeReply>(),
        Role::Developer => generator.into_root_schema_for::<FixReply>(),
    }
    .to_value()
}
