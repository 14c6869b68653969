//! `--verbose`: says on stderr what was decided, and why.

use std::fmt::{self, Debug};

use tracing::Level;
use tracing::field::Field;
use tracing_subscriber::field::MakeExt;
use tracing_subscriber::fmt::format::{Writer, debug_fn};

use crate::text::printable;

/// Until this is called nothing listens, and a log statement costs one comparison.
pub fn start() {
    tracing_subscriber::fmt()
        .with_max_level(Level::DEBUG)
        .with_writer(std::io::stderr)
        .without_time()
        .with_target(false)
        .fmt_fields(debug_fn(write_field).delimited(" "))
        .init();
}

/// Log lines hold paths and source, which must not act on the terminal.
fn write_field(writer: &mut Writer<'_>, field: &Field, value: &dyn Debug) -> fmt::Result {
    let text = format!("{value:?}");
    match field.name() {
        "message" => write!(writer, "{}", printable(&text)),
        name => write!(writer, "{name}={}", printable(&text)),
    }
}
