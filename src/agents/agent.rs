//! Asks one agent a question: bounded retries, and the checks that every reply must pass.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::adapters::{Adapter, Call, Reply};
use super::failure::{Failure, Retry};
use super::fence::fence;
use super::question::{Answer, Question, Tokens};
use super::sandbox::Sandbox;
use crate::error::fault;
use crate::policy::agents::AgentConfig;
use crate::process;

/// Gemini CLI drops, without failing, whatever input passes 8 MiB.
const LARGEST_PROMPT: usize = 8_000_000;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(120);

#[derive(Debug, Clone)]
pub struct Agent {
    pub(super) name: String,
    pub(super) config: AgentConfig,
    pub(super) adapter: Adapter,
}

impl Agent {
    pub fn name(&self) -> &str {
        &self.name
    }

    /// How many questions it may be asked at once.
    pub fn parallel(&self) -> usize {
        self.config.parallel()
    }

    /// False for a bare model, which knows only what the prompt holds.
    pub fn sees_files(&self) -> bool {
        !matches!(self.adapter, Adapter::Endpoint(_))
    }

    /// A reply that `parse` refuses is asked for again, with the cause.
    pub fn ask_parsed<T>(
        &self,
        question: &Question,
        sandbox: &Sandbox,
        mut parse: impl FnMut(&str) -> Result<T>,
    ) -> Result<(T, Answer)> {
        let started = Instant::now();
        let mut prompt = question.prompt.to_owned();
        let mut tokens = None;
        let mut attempts = 0;
        loop {
            attempts += 1;
            let reply = self.attempt(
                &Question {
                    prompt: &prompt,
                    ..*question
                },
                sandbox,
            );
            let failure = match reply {
                Err(failure) => failure,
                Ok(Reply {
                    text,
                    tokens: spent,
                }) => {
                    tokens = Tokens::sum([tokens, spent]);
                    match parse(&text) {
                        Ok(parsed) => {
                            return Ok((
                                parsed,
                                Answer {
                                    text,
                                    tokens,
                                    elapsed: started.elapsed(),
                                    calls: attempts,
                                },
                            ));
                        }
                        Err(error) => {
                            prompt = with_refusal(question.prompt, &error);
                            Failure {
                                error,
                                retry: Retry::After(Duration::ZERO),
                            }
                        }
                    }
                }
            };
            match self.pause(failure.retry, attempts) {
                // A new attempt must not start from the half-done work of the last.
                Some(pause) if sandbox.touched()?.is_empty() => process::sleep(pause)?,
                _ => return Err(failure.error.context(self.gave_up(question.role, attempts))),
            }
        }
    }

    fn attempt(&self, question: &Question, sandbox: &Sandbox) -> Result<Reply, Failure> {
        self.check_fit(question.prompt)?;
        let reply = self.adapter.call(&Call {
            question,
            sandbox,
            config: &self.config,
        });
        process::stop_if_interrupted()?;
        sandbox.refuse_writes()?;
        let reply = reply?;
        if echoes(question.prompt, &reply.text) {
            let next = "the agent must print its reply and nothing of the prompt";
            return Err(Failure::lasting("the reply is an echo of the prompt", next));
        }
        // For a writing role the edits can be the whole answer.
        if reply.text.trim().is_empty() && sandbox.touched()?.is_empty() {
            return Err(Failure::passing("the reply is empty"));
        }
        Ok(reply)
    }

    fn check_fit(&self, prompt: &str) -> Result<()> {
        const BYTES_PER_TOKEN: u64 = 3;
        let estimate = prompt.len() as u64 / BYTES_PER_TOKEN;
        let limit = match self.config.context_tokens {
            Some(window) if estimate > window => format!("`context_tokens` is {window}"),
            _ if prompt.len() > LARGEST_PROMPT => format!("the limit is {LARGEST_PROMPT} bytes"),
            _ => return Ok(()),
        };
        let size = format!("{} bytes, about {estimate} tokens", prompt.len());
        let next = "give the agent less at once, or use a model with a larger context";
        Err(fault(
            format!("the prompt does not fit: it is {size}, and {limit}"),
            next,
        ))
    }

    fn pause(&self, retry: Retry, attempts: u32) -> Option<Duration> {
        match retry {
            _ if attempts > self.config.retries() => None,
            Retry::Never => None,
            Retry::Soon => Some((FIRST_PAUSE * 2_u32.pow(attempts - 1)).min(LONGEST_PAUSE)),
            Retry::After(asked) => (asked <= LONGEST_PAUSE).then_some(asked),
        }
    }

    fn gave_up(&self, role: &str, attempts: u32) -> String {
        let tries = if attempts > 1 {
            format!(" in {attempts} attempts")
        } else {
            String::new()
        };
        format!(
            "agent `{}` gave no usable reply as {role}{tries}",
            self.name
        )
    }
}

fn with_refusal(prompt: &str, error: &anyhow::Error) -> String {
    let cause = fence("cause", &format!("{error:#}"));
    format!("{prompt}\n\nAn earlier reply could not be read. Reply in the form asked for.\n{cause}")
}

/// Whether the reply repeats the prompt's opening or its ending, however it is spaced.
fn echoes(prompt: &str, reply: &str) -> bool {
    const WORDS: usize = 40;
    let reply = reply.split_whitespace().collect::<Vec<_>>().join(" ");
    let words: Vec<&str> = prompt.split_whitespace().collect();
    let ends = [words.chunks(WORDS).next(), words.rchunks(WORDS).next()];
    ends.into_iter()
        .flatten()
        .any(|end| reply.contains(&end.join(" ")))
}

#[cfg(test)]
mod tests {
    use super::echoes;

    #[test]
    fn either_end_of_the_prompt_is_an_echo_and_a_quote_is_not() {
        let words: Vec<String> = (0..200).map(|n| format!("w{n}")).collect();
        let prompt = words.join(" ");
        assert!(echoes(
            &prompt,
            &format!("> {}\nDone.", words[..50].join("\r\n"))
        ));
        assert!(echoes(&prompt, &words[150..].join(" ")));
        assert!(!echoes(&prompt, &words[20..180].join(" ")));
    }
}
