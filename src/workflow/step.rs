//! How a step of a workflow ended.

use serde::Serialize;

#[derive(Debug, Default, Serialize)]
pub struct StepResult {
    #[serde(skip)]
    pub passed: bool,
    pub message: String,
    /// What to do about it, in place of the workflow's next step.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
    /// The end of what the test command printed.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub output: String,
    /// More fields for a reader of JSON.
    #[serde(flatten)]
    pub details: serde_json::Map<String, serde_json::Value>,
}

impl StepResult {
    pub fn passed(message: impl Into<String>) -> Self {
        Self {
            passed: true,
            message: message.into(),
            ..Self::default()
        }
    }

    pub fn refused(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            help: Some(help.into()),
            ..Self::default()
        }
    }

    pub fn with_output(self, output: String) -> Self {
        Self { output, ..self }
    }
}
