//! Results that are thrown away.

use tree_sitter::Node;

use crate::scan::recognise::construct::{Construct, ConstructKind};

pub(crate) fn discard(how: &'static str, span: Node<'_>, subject: Node<'_>) -> Construct {
    Construct::new(
        ConstructKind::Discard(how),
        span.byte_range(),
        subject.byte_range(),
    )
}
