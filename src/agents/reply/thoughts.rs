//! Reasoning models put their drafts in front of the reply.

use anyhow::{Result, bail};

use super::verdict_line::is_fence;

/// The reply without its leading thoughts. A server's template may have swallowed the opening tag.
pub fn without_thoughts(reply: &str) -> Result<&str> {
    for tag in ["think", "thinking"] {
        let end = format!("</{tag}>");
        if reply.trim_start().starts_with(&format!("<{tag}>")) {
            let Some((_, answer)) = reply.split_once(&end) else {
                bail!("the reply is cut off inside its <{tag}> block");
            };
            return Ok(answer);
        }
        if let Some((thoughts, answer)) = reply.split_once(&end)
            && !thoughts.contains(&format!("<{tag}>"))
            && !ends_in_a_quotation(thoughts)
        {
            return Ok(answer);
        }
    }
    Ok(reply)
}

/// Reviewed code may hold the tag too, and the findings before such a quote must not be dropped.
fn ends_in_a_quotation(text: &str) -> bool {
    let line = text.rsplit('\n').next().unwrap_or_default();
    let has_findings = text.lines().any(|line| {
        line.trim_start_matches(['*', '-', ' '])
            .starts_with("QUOTE")
    });
    has_findings
        || line.contains(['"', '`', '>'])
        || text.lines().filter(|line| is_fence(line)).count() % 2 == 1
}

#[cfg(test)]
mod tests {
    use super::without_thoughts;

    #[test]
    fn a_closing_tag_ends_the_thoughts_unless_it_is_quoted() {
        assert_eq!(without_thoughts("hm\n</think>yes").unwrap(), "yes");
        for reply in [
            "{\"quote\": \"</think>\"}",
            "QUOTE: a\n</think>\nfine",
            "```\n</think>\n```",
            "see `</think>`",
        ] {
            assert_eq!(without_thoughts(reply).unwrap(), reply);
        }
    }
}
