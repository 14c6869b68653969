//! What a person sees of the agents' work: what waits, what history shows, and the answers to requests.

pub mod calls;
pub mod history;
pub mod pending;
pub mod replay;
pub mod settle;
pub mod waiting;
