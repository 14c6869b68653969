//! The parts of recognising a construct that are the same in most languages.

pub(crate) mod admission;
pub(crate) mod annotation;
pub(crate) mod cause;
pub(crate) mod construct;
pub(crate) mod discard;
pub(crate) mod dummy;
pub(crate) mod escape;
pub(crate) mod gaming;
pub(crate) mod handler;
pub(crate) mod loss;
pub(crate) mod placeholder;
pub(crate) mod profile;
pub(crate) mod site;
pub(crate) mod statement;
pub(crate) mod zones;
