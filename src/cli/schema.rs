//! `crucible-gate schema`

use anyhow::Result;
use schemars::schema_for;

use super::output::{Exit, print_verbatim};
use crate::policy::Policy;
use crate::report::Report;
use crate::review;
use crate::text::json_text;
use crate::workflow::spec;

const EXAMPLES: &str = "\
Examples:
  crucible-gate schema policy > crucible.schema.json
  crucible-gate schema judge-reply";

/// Print a JSON Schema
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[arg(value_enum)]
    name: Name,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Name {
    /// crucible.toml
    Policy,
    /// What `check --format json` prints
    Report,
    /// The reply of extreme_adversary or security_qa
    #[value(alias = "reply")]
    FindingsReply,
    /// The reply of measured_adversary
    JudgeReply,
    /// The reply of developer
    FixReply,
    /// The reply of a spec's refiner, test writer or implementer
    WriterReply,
    /// The reply of a spec's verifier
    VerifierReply,
}

pub fn run(args: Args) -> Result<Exit> {
    let schema = match args.name {
        Name::Policy => schema_for!(Policy),
        Name::Report => schema_for!(Report),
        Name::FindingsReply => schema_for!(review::FindingsReply),
        Name::JudgeReply => schema_for!(review::JudgeReply),
        Name::FixReply => schema_for!(review::FixReply),
        Name::WriterReply => schema_for!(spec::reply::WriterReply),
        Name::VerifierReply => schema_for!(spec::reply::VerifierReply),
    };
    print_verbatim(&json_text(&schema)?)?;
    Ok(Exit::Passed)
}
