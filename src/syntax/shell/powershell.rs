//! Rewrites PowerShell as the `sh` that does the same to files, variables and programs, so that one reader serves both.

use std::iter::Peekable;
use std::str::Chars;
use std::sync::LazyLock;

use regex::Regex;

static SIGNS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)\$env:|\b[a-z]+-(item|content|file|location|expression|process)\b|\]::|\.(git|husky|crucible)\\")
        .expect("the pattern is valid")
});

/// Yes: `Remove-Item a` and `$env:A=1`. No: `rm a`, and anything with a here-document.
pub(crate) fn looks_like_powershell(script: &str) -> bool {
    script.contains(['$', '-', ']', '\\']) && !script.contains("<<") && SIGNS.is_match(script)
}

enum Token {
    Word { text: String, is_quoted: bool },
    Redirect(&'static str),
    End(&'static str),
}

#[derive(Default)]
struct Statement {
    words: Vec<String>,
    ends_in_quotes: bool,
    redirects: String,
    is_piped_into: bool,
}

/// `$env:A = 0; del .git\hooks\x` becomes `export A=0; rm .git/hooks/x`.
pub(crate) fn as_sh(script: &str) -> String {
    let mut tokens = tokens(script).into_iter().chain([Token::End("\n")]);
    let (mut sh, mut statement) = (String::new(), Statement::default());
    while let Some(token) = tokens.next() {
        match token {
            Token::Word { text, is_quoted } => {
                statement.words.push(text);
                statement.ends_in_quotes = is_quoted;
            }
            Token::Redirect(sign) => {
                if let Some(Token::Word { text, .. }) = tokens.next() {
                    statement.redirects += &format!(" {sign} {}", quote(&text));
                }
            }
            Token::End(_) if statement.words.is_empty() && statement.redirects.is_empty() => {}
            Token::End(sign) => {
                sh += &format!("{}{} {sign} ", statement.command(), statement.redirects);
                statement = Statement {
                    is_piped_into: sign == "|",
                    ..Statement::default()
                };
            }
        }
    }
    sh + "true"
}

fn tokens(script: &str) -> Vec<Token> {
    let (mut tokens, mut letters) = (Vec::new(), script.chars().peekable());
    while let Some(letter) = letters.next() {
        let is_after_method =
            matches!(tokens.last(), Some(Token::Word { text, .. }) if text.contains("]::"));
        match letter {
            '#' => while letters.next_if(|next| *next != '\n').is_some() {},
            '`' if letters.peek().is_some_and(|next| next.is_whitespace()) => {
                while letters.next_if(|next| next.is_whitespace()).is_some() {}
            }
            '(' if is_after_method => {}
            '|' | '&' if letters.next_if_eq(&letter).is_some() => tokens.push(Token::End("\n")),
            '|' => tokens.push(Token::End("|")),
            ';' | '\n' | '(' | ')' | '{' | '}' => tokens.push(Token::End("\n")),
            '>' if letters.next_if_eq(&'&').is_some() => {}
            '>' if letters.next_if_eq(&'>').is_some() => tokens.push(Token::Redirect(">>")),
            '>' => tokens.push(Token::Redirect(">")),
            '&' | ',' => {}
            '=' => tokens.push(Token::Word {
                text: "=".to_owned(),
                is_quoted: false,
            }),
            _ if letter.is_whitespace() => {}
            _ => tokens.push(word(letter, &mut letters)),
        }
    }
    tokens
}

fn word(first: char, letters: &mut Peekable<Chars>) -> Token {
    let (mut text, mut is_quoted, mut next) = (String::new(), false, Some(first));
    while let Some(letter) = next {
        match letter {
            '@' if text.is_empty() && matches!(letters.peek(), Some('\'' | '"')) => {
                text = here_string(letters);
                is_quoted = true;
            }
            '\'' | '"' => {
                text += &quoted(letter, letters);
                is_quoted = true;
            }
            '`' => text.extend(letters.next()),
            _ => text.push(letter),
        }
        // `$a=1` is an assignment, and `--a=1` is one word.
        let ends = |next: &char| {
            next.is_whitespace() || ";|&(){}>,".contains(*next) || (*next == '=' && first == '$')
        };
        next = letters.next_if(|next| !ends(next));
    }
    Token::Word {
        text: text.replace('\\', "/"),
        is_quoted,
    }
}

fn quoted(mark: char, letters: &mut Peekable<Chars>) -> String {
    let mut text = String::new();
    while let Some(letter) = letters.next() {
        match letter {
            '`' if mark == '"' => text.extend(letters.next()),
            _ if letter == mark && letters.next_if_eq(&mark).is_none() => break,
            _ => text.push(letter),
        }
    }
    text
}

/// From `@'` to a line that starts with `'@`.
fn here_string(letters: &mut Peekable<Chars>) -> String {
    let end = format!("\n{}@", letters.next().unwrap_or_default());
    let mut text = String::new();
    for letter in letters {
        text.push(letter);
        if let Some(body) = text.strip_suffix(&end) {
            return body.to_owned();
        }
    }
    text
}

impl Statement {
    fn command(&self) -> String {
        match &self.words[..] {
            [name, equals, value @ ..] if equals == "=" && name.starts_with('$') => {
                assignment(name, value)
            }
            [only] if self.ends_in_quotes => format!("echo {}", quote(only)),
            [name, arguments @ ..] => self.call(name, &Arguments::of(arguments)),
            [] => "true".to_owned(),
        }
    }

    fn call(&self, name: &str, arguments: &Arguments) -> String {
        let name = name.to_lowercase();
        let Arguments { paths, rest, .. } = arguments;
        let all = join(paths.iter().chain(rest));
        let mut operands = paths.iter().chain(rest);
        let (first, others) = (
            operands.next().map_or("", |first| first.as_str()),
            join(operands),
        );
        let variable = first
            .to_lowercase()
            .starts_with("env:")
            .then(|| format!("${}", first.replace(":/", ":")));
        match (name.rsplit("::").next().unwrap_or_default(), variable) {
            ("set-item" | "si" | "new-item" | "ni" | "set-content", Some(variable)) => {
                format!("{}{others}", assignment(&variable, &[]))
            }
            ("setenvironmentvariable", _) => {
                format!("{}{others}", assignment(&format!("$env:{first}"), &[]))
            }
            ("remove-item" | "ri" | "rm" | "del" | "erase" | "rd" | "rmdir" | "delete", _)
                if self.is_piped_into =>
            {
                format!("xargs rm {all}")
            }
            ("remove-item" | "ri" | "rm" | "del" | "erase" | "rd" | "rmdir" | "delete", _) => {
                format!("rm {all}")
            }
            ("add-content" | "ac" | "appendalltext", _) => {
                format!("echo {others} >> {}", quote(first))
            }
            ("out-file" | "tee-object", _) if arguments.appends => {
                format!("tee -a {}", quote(first))
            }
            (
                "set-content" | "clear-content" | "clc" | "out-file" | "tee-object" | "new-item"
                | "ni" | "writealltext",
                _,
            ) => format!("tee {}", quote(first)),
            ("move-item" | "mi" | "move" | "rename-item" | "rni" | "ren", _) => format!("mv {all}"),
            ("copy-item" | "cpi" | "copy", _) => format!("cp {all}"),
            ("set-location" | "sl" | "chdir" | "push-location", _) => format!("cd {all}"),
            ("get-childitem" | "gci" | "dir" | "get-item" | "gi", _) => format!("ls {all}"),
            ("write-output" | "write-host", _) => format!("echo {all}"),
            ("invoke-expression" | "iex", _) => format!("pwsh -Command {}", join(&self.words[1..])),
            ("start-process" | "saps" | "start", _) => format!(
                "eval {}",
                join(self.words[1..].iter().filter(|word| !is_parameter(word)))
            ),
            _ => join(&self.words),
        }
    }
}

/// A cmdlet's operands, with those that `-Path` and its like name apart, since they may come in any order.
#[derive(Default)]
struct Arguments {
    paths: Vec<String>,
    rest: Vec<String>,
    appends: bool,
}

impl Arguments {
    fn of(words: &[String]) -> Self {
        let (mut arguments, mut words) = (Self::default(), words.iter());
        let mut values = Vec::new();
        while let Some(word) = words.next() {
            match word.to_lowercase().as_str() {
                "-path" | "-literalpath" | "-filepath" => {
                    arguments.paths.extend(words.next().cloned())
                }
                "-value" | "-destination" | "-newname" | "-inputobject" => {
                    values.extend(words.next().cloned())
                }
                "-encoding" | "-itemtype" | "-erroraction" | "-ea" => {
                    words.next();
                }
                "-append" => arguments.appends = true,
                _ if word.starts_with('-') => {}
                _ => arguments.rest.push(word.clone()),
            }
        }
        arguments.rest.extend(values);
        arguments
    }
}

/// `-Wait` is PowerShell's, and `-n` is the started program's.
fn is_parameter(word: &str) -> bool {
    [
        "-filepath",
        "-argumentlist",
        "-args",
        "-wait",
        "-nonewwindow",
        "-passthru",
    ]
    .contains(&word.to_lowercase().as_str())
}

fn assignment(name: &str, value: &[String]) -> String {
    let name = name.trim_start_matches('$').to_uppercase();
    let start = match name.strip_prefix("ENV:") {
        Some(exported) => format!("export {}=", quote(exported)),
        None => format!(
            "{}=",
            name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_")
        ),
    };
    match value {
        [_] | [] => start + &join(value),

        // `$out = git commit` runs the command.
        command => join(command),
    }
}

fn join<'a>(words: impl IntoIterator<Item = &'a String>) -> String {
    words
        .into_iter()
        .map(|word| quote(word))
        .collect::<Vec<_>>()
        .join(" ")
}

/// A word that starts with a variable keeps it. PowerShell's names have no case.
fn quote(word: &str) -> String {
    let literal = |text: &str| format!("'{}'", text.replace('\'', r"'\''"));
    let Some(named) = word.strip_prefix('$') else {
        let is_plain = !word.is_empty()
            && word
                .chars()
                .all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
        return if is_plain {
            word.to_owned()
        } else {
            literal(word)
        };
    };
    let (name, rest) = named.split_at(
        named
            .find(|letter: char| !letter.is_ascii_alphanumeric())
            .unwrap_or(named.len()),
    );
    match name {
        "" => literal(word),
        _ => format!("\"${{{}}}\"{}", name.to_uppercase(), literal(rest)),
    }
}
