//! One line of `doctor`'s answer.

use serde::Serialize;

use crate::error::Problem;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Health {
    Ok,
    /// Something optional is missing.
    Advice,
    Problem,
}

#[derive(Debug, Serialize)]
pub struct Check {
    pub name: String,
    pub status: Health,
    pub message: String,
    /// The cure, unless all is well.
    pub help: Option<String>,
}

impl Check {
    pub(super) fn ok(name: &str, message: impl Into<String>) -> Self {
        Self {
            name: name.to_owned(),
            status: Health::Ok,
            message: message.into(),
            help: None,
        }
    }

    pub(super) fn advice(name: &str, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self {
            status: Health::Advice,
            help: Some(help.into()),
            ..Self::ok(name, message)
        }
    }

    pub(super) fn problem(name: &str, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self {
            status: Health::Problem,
            ..Self::advice(name, message, help)
        }
    }

    /// One broken file must not hide the other answers.
    pub(super) fn failed(name: &str, error: &anyhow::Error) -> Self {
        let Problem { message, help } = error.into();
        Self::problem(name, message, help)
    }
}
