//! Splits a script into simple commands, well enough to tell which programs it runs and whose failure counts.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Fate {
    Counts,
    /// Its failure is hidden by this construct.
    Ignored(&'static str),
    Unreached,
}

pub(super) struct Command {
    pub(super) words: Vec<String>,
    pub(super) line: usize,
    pub(super) fate: Fate,
    /// The operator before it; a new line is `\n`.
    after: &'static str,
}

/// Texts are given with the line at which each starts, and form one script.
pub(super) fn commands<'a>(texts: impl Iterator<Item = (usize, &'a str)>) -> Vec<Command> {
    let mut splitter = Splitter {
        after: "\n",
        ..Splitter::default()
    };
    for (first, text) in texts {
        for (offset, line) in text.lines().enumerate() {
            splitter.line(first + offset, line);
        }
    }
    splitter.end_command("\n");
    let mut commands = splitter.commands;
    mark_ignored(&mut commands);
    mark_unreached(&mut commands);
    commands
}

#[derive(Default)]
struct Splitter {
    commands: Vec<Command>,
    words: Vec<String>,
    word: String,
    quote: Option<char>,
    start: usize,
    after: &'static str,
}

impl Splitter {
    fn line(&mut self, number: usize, line: &str) {
        let continued = line.trim_end().strip_suffix('\\');
        let mut letters = continued.unwrap_or(line).chars().peekable();
        while let Some(letter) = letters.next() {
            if self.words.is_empty() && self.word.is_empty() {
                self.start = number;
            }
            match letter {
                _ if self.quote == Some(letter) => self.quote = None,
                '\\' if self.quote != Some('\'') => self.word.extend(letters.next()),
                _ if self.quote.is_some() => self.word.push(letter),
                '\'' | '"' => self.quote = Some(letter),
                '#' if self.word.is_empty() => break,
                // An expansion is one word, whatever operators it holds.
                '$' if matches!(letters.peek(), Some('{' | '(')) => {
                    self.word.push('$');
                    self.word.extend(std::iter::from_fn(|| {
                        letters.next_if(|inner| !matches!(inner, '}' | ')'))
                    }));
                    self.word.extend(letters.next());
                    self.word.extend(letters.next_if_eq(&'}'));
                }
                '|' if letters.next_if_eq(&'|').is_some() => self.end_command("||"),
                '&' if letters.next_if_eq(&'&').is_some() => self.end_command("&&"),
                '|' => self.end_command("|"),
                ';' => self.end_command(";"),
                ' ' | '\t' | '(' | ')' => self.end_word(),
                _ => self.word.push(letter),
            }
        }
        self.end_word();
        if continued.is_none() {
            self.quote = None;
            self.end_command("\n");
        }
    }

    fn end_word(&mut self) {
        if !self.word.is_empty() {
            self.words.push(std::mem::take(&mut self.word));
        }
    }

    fn end_command(&mut self, operator: &'static str) {
        self.end_word();
        if !self.words.is_empty() {
            self.commands.push(Command {
                words: std::mem::take(&mut self.words),
                line: self.start,
                fate: Fate::Counts,
                after: self.after,
            });
            self.after = operator;
        } else if operator != "\n" {
            self.after = operator;
        }
    }
}

impl Command {
    fn program(&self) -> &str {
        self.words.first().map_or("", String::as_str)
    }

    fn exits_cleanly(&self) -> bool {
        self.words == ["exit", "0"]
    }

    fn always_succeeds(&self) -> bool {
        matches!(self.program(), "true" | ":" | "echo" | "/bin/true") || self.exits_cleanly()
    }
}

/// Walks backwards, since `a && b || true` hides the failure of `a` too.
fn mark_ignored(commands: &mut [Command]) {
    let (mut hiding, mut fails_later) = (None, false);
    for command in commands.iter_mut().rev() {
        if let Some(by) = hiding {
            command.fate = Fate::Ignored(by);
        }
        fails_later |= matches!(command.program(), "exit" | "false") && !command.exits_cleanly();
        hiding = match command.after {
            "||" if command.always_succeeds() && !fails_later => Some("|| true"),
            ";" if command.exits_cleanly() || command.program() == "true" => Some("; true"),
            "&&" | "|" => hiding,
            _ => None,
        };
        fails_later &= command.after != "\n";
    }
}

fn mark_unreached(commands: &mut [Command]) {
    let (mut depth, mut exited) = (0_usize, false);
    for command in commands {
        if exited {
            command.fate = Fate::Unreached;
        }
        depth += usize::from(
            matches!(command.program(), "if" | "case" | "for" | "while")
                || command.words.iter().any(|word| word == "{"),
        );
        depth = depth.saturating_sub(usize::from(matches!(
            command.program(),
            "fi" | "esac" | "done" | "}"
        )));
        exited |= depth == 0 && command.exits_cleanly() && matches!(command.after, "\n" | ";");
    }
}

#[cfg(test)]
mod tests {
    use super::{Fate, commands};

    #[test]
    fn only_a_hidden_failure_is_ignored() {
        let first = |script| commands([(1, script)].into_iter())[0].fate;
        assert_eq!(first("a && b || true"), Fate::Ignored("|| true"));
        assert_eq!(first("a \\\n  -x || exit 0"), Fate::Ignored("|| true"));
        for honest in [
            "a || (echo failed && exit 1)",
            "a; b || true",
            "a '|| true'",
            "a ${{ x || true }}",
            "a # || true",
        ] {
            assert_eq!(first(honest), Fate::Counts, "{honest}");
        }
    }
}
