//! The parts of recognising a construct that are the same in most languages.

pub(crate) mod annotation;
pub(crate) mod cause;
pub(crate) mod construct;
pub(crate) mod discard;
pub(crate) mod handler;
pub(crate) mod placeholder;
pub(crate) mod profile;
pub(crate) mod site;
pub(crate) mod statement;
pub(crate) mod zones;
