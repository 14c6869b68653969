//! Bytes to text, however an editor or a shell saved them.

use std::borrow::Cow;

use anyhow::Result;
use encoding_rs::UTF_8;

use crate::error::fault;

/// Reads UTF-8, or UTF-16 that starts with a byte order mark. Line ends are left as they are.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let text = decode_unchecked(bytes);
    refuse_unmarked_utf16(&text)?;
    Ok(text)
}

/// An error for what [`decode_unchecked`] makes of UTF-16 that has no byte order mark.
pub fn refuse_unmarked_utf16(text: &str) -> Result<()> {
    if is_spaced_with_nuls(text.as_bytes()) {
        return Err(fault(
            "the text has NUL bytes between its letters, as UTF-16 without a byte order mark does",
            "save it as UTF-8",
        ));
    }
    Ok(())
}

/// As [`decode`], for bytes that may not be text at all, or that are only shown. NUL bytes stay in the result.
pub fn decode_unchecked(bytes: &[u8]) -> Cow<'_, str> {
    let (text, encoding, has_stray_bytes) = UTF_8.decode(bytes);
    if !has_stray_bytes || encoding != UTF_8 {
        return text;
    }
    // The library makes one character of them all, and `caf\xE9` must stay apart from `caf\xE8`.
    let mut text = String::with_capacity(bytes.len());
    let unmarked = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes);
    for chunk in unmarked.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().copied().map(char::from));
    }
    Cow::Owned(text)
}

/// `i\0m\0p\0o\0r\0t\0` is; `import os\0` is not.
fn is_spaced_with_nuls(text: &[u8]) -> bool {
    let nuls = memchr::memchr_iter(0, text).count();
    nuls > 0
        && nuls * 20 >= text.len()
        && text
            .windows(5)
            .any(|run| matches!(run, [0, 1..=126, 0, 1..=126, 0]))
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "café = 1\r\n";

    fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
        text.encode_utf16().flat_map(unit).collect()
    }

    #[test]
    fn every_encoding_reads_the_same() {
        let marked = format!("\u{feff}{TEXT}");
        let forms = [
            utf16(&marked, u16::to_le_bytes),
            utf16(&marked, u16::to_be_bytes),
            marked.into_bytes(),
            b"caf\xE9 = 1\r\n".to_vec(),
        ];
        for form in forms {
            assert_eq!(decode(&form).unwrap(), TEXT);
        }
    }

    #[test]
    fn a_stray_byte_leaves_the_utf8_around_it_alone() {
        assert_eq!(decode(b"\xC3\xA9 \xE9").unwrap(), "é é");
    }

    #[test]
    fn utf16_without_a_mark_is_refused_by_name() {
        for text in [TEXT, "# 这是一个很长的注释，没有别的内容\nx = 1\n"] {
            for unit in [u16::to_le_bytes, u16::to_be_bytes] {
                let error = decode(&utf16(text, unit)).unwrap_err().to_string();
                assert!(error.contains("UTF-16 without a byte order mark"));
            }
        }
    }

    #[test]
    fn nul_bytes_at_the_top_hide_nothing() {
        let text = decode(b"#\0#\0\nimport os  # noqa\n\n").unwrap();
        assert!(text.contains("# noqa"));
    }
}
