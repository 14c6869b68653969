//! Any program: the prompt on stdin, the reply on stdout.

use super::call::{Call, Reply};
use super::program::Program;
use crate::agents::failure::Failure;

pub(super) fn call(program: &Program, call: &Call) -> Result<Reply, Failure> {
    let mut launch = program.launch(call)?;
    if let Some(schema) = call.question.schema {
        launch.env(
            "CRUCIBLE_SCHEMA",
            launch.file("schema.json", &schema.to_string())?,
        );
    }
    if let Some(model) = &call.config.model {
        launch.env("CRUCIBLE_MODEL", model);
    }
    Ok(Reply {
        text: launch.run()?,
        tokens: None,
    })
}
