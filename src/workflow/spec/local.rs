//! What the work on a spec keeps on this machine, between one command and the next.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::reply::VerifierReply;
use super::role::Role;
use crate::git::{ObjectId, RepoPath};
use crate::workflow::command::TestCommand;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SpecNote {
    /// Work on the spec has begun and is not verified, so it binds changes here.
    pub open: bool,
    /// HEAD when that work began.
    pub began: Option<Began>,
    pub command: Option<TestCommand>,
    /// The version of the spec for which a writing role last finished.
    pub finished: Option<(Role, String)>,
    /// What the gate itself wrote to the work tree, and so may replace: path and SHA-256.
    pub written: Vec<(RepoPath, String)>,
    /// Why a role found the spec wrong.
    pub flag: Option<String>,
    pub turn: Option<Turn>,
    /// The verifier's last reply in full. It may quote source, so no record holds it.
    pub report: Option<VerifierReply>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Began {
    pub at: Option<ObjectId>,
}

/// A packet that was handed out and waits for its reply.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Turn {
    pub packet: Packet,
    pub spec_sha256: String,
    /// For a writer: each file that it was given, with its SHA-256.
    pub given: Vec<(RepoPath, String)>,
    pub examined: Option<VerifierInput>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Packet {
    pub role: Role,
    pub prompt: String,
    pub folder: PathBuf,
    /// Where the role can see what it should not.
    pub warnings: Vec<String>,
}

/// What the verifier was shown.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct VerifierInput {
    pub base: Option<ObjectId>,
    pub audit: Option<Vec<RepoPath>>,
    /// Of the files that the verifier is shown.
    pub digest: String,
}
