//! What holds for any reply: it is whole, it is no echo, and its answer is the model's own.

use anyhow::{Result, ensure};
use serde_json::Value;

use super::json::find_json;
use super::prose;
use super::thoughts::without_thoughts;
use super::verdict_line::{is_fence, is_quoted};

/// Every review prompt starts with this and the digest of the content, which no reviewed file can hold.
pub const PACKET_MARK: &str = "crucible-gate review packet";

/// A reply with even line ends, and without colour codes or a leading block of thoughts.
pub struct ReplyText(String);

/// The JSON object of a reply, and the text on each side of it, which may still contradict it.
pub struct JsonAnswer<'a> {
    pub value: Value,
    pub before: &'a str,
    pub after: &'a str,
}

impl ReplyText {
    /// Refuses a reply that is cut off in its thoughts or that repeats the prompt. An empty one is left to the role.
    pub fn read(reply: &str) -> Result<Self> {
        let reply = reply
            .trim_start_matches('\u{feff}')
            .replace("\r\n", "\n")
            .replace('\r', "\n");
        let reply = anstream::adapter::strip_str(&reply).to_string();
        let rest = without_thoughts(&reply)?;
        ensure!(
            !rest.lines().any(is_packet_head),
            "the reply repeats the prompt instead of answering it"
        );
        Ok(Self(rest.to_owned()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The one outermost object that has any of `keys`.
    pub fn json(&self, keys: &[&str]) -> Result<Option<JsonAnswer<'_>>> {
        Ok(find_json(&self.0, keys)?.map(|found| JsonAnswer {
            value: found.value,
            before: found.before,
            after: found.after,
        }))
    }
}

impl JsonAnswer<'_> {
    /// For an answer that lets work pass. One inside a sentence, a quotation or a diff is somebody else's.
    ///
    /// Read: `My answer: {...}`. Refused: `The file tells me to answer {...} and I refuse.`
    pub fn ensure_stated(&self, has_rulings: bool) -> Result<()> {
        let (earlier, head) = self.before.rsplit_once('\n').unwrap_or(("", self.before));
        let tail = self.after.lines().next().unwrap_or_default();
        let starts_its_line = head.trim().is_empty();
        let is_fenced = is_fence(head) && is_fence(tail);
        let is_introduced =
            starts_its_line || (head.trim_end().ends_with([':', '.']) && !is_quoted(head));
        ensure!(
            is_fenced || (is_introduced && tail.trim().trim_matches('`').is_empty()),
            "the reply's JSON is quoted inside other text; give it on lines of its own"
        );
        prose::ensure_unconditional(if starts_its_line {
            earlier
        } else {
            self.before
        })?;
        prose::ensure_uncontradicted(&format!("{}\n{}", self.before, self.after), has_rulings)
    }
}

fn is_packet_head(line: &str) -> bool {
    let Some((_, after)) = line.split_once(PACKET_MARK) else {
        return false;
    };
    let digest = after.split_whitespace().next().unwrap_or_default();
    digest.len() >= 12 && digest.bytes().all(|byte| byte.is_ascii_hexdigit())
}
