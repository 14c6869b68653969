//! Reading text without a grammar. What is here may only save time: the findings are the same without it.

pub(crate) mod lexer;
pub(crate) mod outline;
pub(crate) mod probe;
