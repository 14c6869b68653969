//! Between byte offsets and line numbers. Lines count from 1.

use line_index::{LineIndex, TextSize};

use super::Span;

pub(crate) struct Lines(LineIndex);

impl Lines {
    pub(crate) fn new(text: &str) -> Self {
        Self(LineIndex::new(text))
    }

    /// The line that holds the byte `at`; the last line for a byte past the end.
    pub(crate) fn number_at(&self, at: usize) -> usize {
        let at = TextSize::try_from(at).map_or(self.0.len(), |at| at.min(self.0.len()));
        // A byte inside a character has no column, but the character's first byte is on the same line.
        let mut earlier = (0..=u32::from(at)).rev().map(TextSize::from);
        let place = earlier.find_map(|at| self.0.try_line_col(at));
        place.map_or(1, |place| place.line as usize + 1)
    }

    /// A line with its line end; an empty span at the end of the text if there is no such line.
    pub(crate) fn span_of(&self, number: usize) -> Span {
        let index = u32::try_from(number.saturating_sub(1)).unwrap_or(u32::MAX);
        let end = usize::from(self.0.len());
        self.0.line(index).map_or(end..end, Span::from)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_offset_and_any_line_has_an_answer() {
        let lines = Lines::new("a\né\n");
        let numbers = [0, 1, 2, 3, 5, 99].map(|at| lines.number_at(at));
        assert_eq!(numbers, [1, 1, 2, 2, 3, 3]);
        let spans = [1, 2, 3, 9].map(|number| lines.span_of(number));
        assert_eq!(spans, [0..2, 2..5, 5..5, 5..5]);
    }
}
