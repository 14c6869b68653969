//! Acts that are a person's to take: waiving a finding, approving a spec.

use std::io::{BufRead, IsTerminal, Write};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::error::fault;
use crate::git::Repo;
use crate::policy::{Policy, Waivers};
use crate::text::printable_block;

/// How a person confirmed, as a record states it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Confirmed {
    Terminal,
    /// With `--yes`.
    Flag,
}

impl Confirmed {
    pub fn is_allowed_by(self, policy: &Policy) -> bool {
        self == Self::Terminal || policy.waivers == Waivers::Anywhere
    }
}

/// Shows `question` at the terminal and waits for the answer; `None` if it is no. `yes` is the `--yes` flag.
pub fn confirm(policy: &Policy, yes: bool, question: &str) -> Result<Option<Confirmed>> {
    if yes && Confirmed::Flag.is_allowed_by(policy) {
        return Ok(Some(Confirmed::Flag));
    }
    if !std::io::stdin().is_terminal() {
        let cause = if yes {
            "`--yes` needs `waivers = \"anywhere\"` in the policy, and there is no terminal"
        } else {
            "there is no terminal"
        };
        return Err(fault(
            format!("a person must confirm this, but {cause}"),
            "ask a person to run this command at a terminal",
        ));
    }
    Ok(agrees(question)?.then_some(Confirmed::Terminal))
}

/// Asks a question whose answer is no unless the person says yes.
pub fn agrees(question: &str) -> Result<bool> {
    let answer = ask(&format!("{question} [y/N]"))?.unwrap_or_default();
    Ok(matches!(answer.to_lowercase().as_str(), "y" | "yes"))
}

/// Shows `question` and reads one line, which is trimmed. `None` at the end of the input.
pub fn ask(question: &str) -> Result<Option<String>> {
    write!(std::io::stderr(), "{} ", printable_block(question))
        .context("cannot ask the question")?;
    let mut answer = String::new();
    let length = std::io::stdin()
        .lock()
        .read_line(&mut answer)
        .context("cannot read the answer")?;
    Ok((length > 0).then(|| answer.trim().to_owned()))
}

/// The name that a record gives for the person. It is a claim; only a signature proves it.
pub fn name(repo: &Repo) -> Result<String> {
    Ok(repo
        .config("user.name")?
        .unwrap_or_else(|| "unknown".to_owned()))
}
