//! One file for each kind of agent: how to start it, and how to read what it says.

mod call;
mod claude;
mod codex;
mod command;
mod completion;
mod endpoint;
mod file_reply;
mod gemini;
mod http;
mod opencode;
mod program;

pub(super) use self::call::{Call, Reply};
pub(super) use self::endpoint::Endpoint;
pub(super) use self::program::Program;
use super::failure::Failure;
use crate::policy::agents::Tool;

#[derive(Debug, Clone)]
pub(super) enum Adapter {
    Tool(Tool, Program),
    Command(Program),
    Endpoint(Endpoint),
}

impl Adapter {
    pub(super) fn call(&self, call: &Call) -> Result<Reply, Failure> {
        match self {
            Self::Tool(Tool::Claude, program) => claude::call(program, call),
            Self::Tool(Tool::Codex, program) => codex::call(program, call),
            Self::Tool(Tool::Gemini, program) => gemini::call(program, call),
            Self::Tool(Tool::Opencode, program) => opencode::call(program, call),
            Self::Command(program) => command::call(program, call),
            Self::Endpoint(endpoint) => endpoint.call(call),
        }
    }
}
