//! Bounds on work that a hostile file could make endless.

/// The first `most` items. `--verbose` says so if there are more, naming them as `what`.
pub(crate) fn capped<I: IntoIterator>(
    items: I,
    most: usize,
    what: &'static str,
) -> impl Iterator<Item = I::Item> {
    items
        .into_iter()
        .enumerate()
        .map_while(move |(index, item)| {
            if index == most {
                tracing::debug!("cap reached: only the first {most} {what} are used");
                return None;
            }
            Some(item)
        })
}
