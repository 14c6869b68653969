//! Reads the word lists in `vocabulary/`, and the phrases that the policy adds.

use std::collections::HashMap;
use std::rc::Rc;

use anyhow::{Context, Result, bail};

use super::pattern::{Classes, Pattern, WordSet};
use super::routes::Route;
use super::words::{self, Language, Word};
use crate::policy::route::Route as RoutePolicy;

const SOURCES: [(Language, &str); 2] = [
    (Language::English, include_str!("vocabulary/en.txt")),
    (Language::Spanish, include_str!("vocabulary/es.txt")),
];

/// What a phrase counts for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    Route(Route),
    /// A request that no route serves, such as "explain ...".
    Other,
    /// Counts for nothing and hides the cues inside it: "error handling" reports no error.
    Neutral,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    /// Only supports other evidence.
    Hints,
    /// Decides in a sentence about software, when nothing speaks against it.
    Suggests,
    /// Describes the situation.
    Says,
    /// Asks for the step, and so outranks a description: "review the code that crashes".
    Asks,
}

pub struct Cue {
    pub pattern: Pattern,
    pub meaning: Meaning,
    pub strength: Strength,
}

#[derive(Default)]
pub struct Vocabulary {
    pub cues: Vec<Cue>,
    /// Courtesies that may stand before a request: "could you please".
    pub openers: Vec<Pattern>,
    /// What a mistyped word stands for.
    pub spellings: HashMap<String, &'static str>,
    classes: Vec<(Language, Classes)>,
}

impl Vocabulary {
    pub fn load(policy: &RoutePolicy) -> Result<Self> {
        let mut vocabulary = Self::default();
        for (language, source) in SOURCES {
            vocabulary.read(language, source)?;
            vocabulary.extend(language, policy);
        }
        Ok(vocabulary)
    }

    /// Whether the word is in the class of this name, in any language.
    pub fn is(&self, class: &str, word: &Word) -> bool {
        self.classes
            .iter()
            .any(|(language, _)| self.is_in(*language, class, word))
    }

    pub fn is_in(&self, language: Language, class: &str, word: &Word) -> bool {
        let classes = self.classes.iter().filter(|(own, _)| *own == language);
        classes
            .filter_map(|(_, classes)| classes.get(class))
            .any(|set| set.holds(word, Some(language)))
    }

    fn read(&mut self, language: Language, source: &'static str) -> Result<()> {
        let mut classes = Classes::new();
        for section in source.split("\n[").skip(1) {
            let (heading, body) = section
                .split_once(']')
                .context("a vocabulary heading has no `]`")?;
            let lines = body.lines().filter(|line| !line.starts_with('#'));
            if let Some(name) = heading.strip_prefix('@') {
                let set =
                    WordSet::parse(lines.flat_map(str::split_whitespace), language, &classes)?;
                classes.insert(name.to_owned(), Rc::new(set));
                continue;
            }
            if heading == "spelling" {
                for word in lines.flat_map(str::split_whitespace) {
                    self.spellings.extend(slips(word).map(|slip| (slip, word)));
                }
                continue;
            }
            for phrase in lines
                .flat_map(|line| line.split(';'))
                .filter(|phrase| !phrase.trim().is_empty())
            {
                let pattern = Pattern::parse(phrase, language, &classes)?;
                if heading == "openers" {
                    self.openers.push(pattern);
                } else {
                    let (meaning, strength) = parse_heading(heading)?;
                    self.cues.push(Cue {
                        pattern,
                        meaning,
                        strength,
                    });
                }
            }
        }
        self.classes.push((language, classes));
        Ok(())
    }

    fn extend(&mut self, language: Language, policy: &RoutePolicy) {
        let lists = [
            (Meaning::Route(Route::Reproduce), &policy.reproduce),
            (Meaning::Route(Route::Proof), &policy.proof),
            (Meaning::Route(Route::Relay), &policy.relay),
            (Meaning::Route(Route::Spec), &policy.spec),
            (Meaning::Route(Route::Review), &policy.review),
            (Meaning::Neutral, &policy.ignore),
        ];
        for (meaning, phrases) in lists {
            let cue = |phrase: &String| Cue {
                pattern: Pattern::plain(&words::split(phrase, &self.spellings), language),
                meaning,
                strength: Strength::Asks,
            };
            self.cues.extend(phrases.iter().map(cue));
        }
    }
}

/// A word with two letters swapped or one left out. Its opening is spared, where a slip often spells another word.
fn slips(word: &str) -> impl Iterator<Item = String> {
    let letters: Vec<char> = word.chars().collect();
    (2..letters.len()).flat_map(move |at| {
        let (mut swapped, mut shorter) = (letters.clone(), letters.clone());
        swapped.swap(at - 1, at);
        shorter.remove(at);
        let shorter = (at + 1 < letters.len()).then_some(shorter);
        [Some(swapped), shorter]
            .into_iter()
            .flatten()
            .map(String::from_iter)
    })
}

fn parse_heading(heading: &str) -> Result<(Meaning, Strength)> {
    let (name, strength) = heading.split_once(' ').unwrap_or((heading, "asks"));
    let meaning = match (
        name,
        Route::ALL.into_iter().find(|route| route.name() == name),
    ) {
        (_, Some(route)) => Meaning::Route(route),
        ("other", None) => Meaning::Other,
        ("neutral", None) => Meaning::Neutral,
        _ => bail!("the vocabulary heading [{heading}] names no route"),
    };
    let strength = match strength {
        "asks" => Strength::Asks,
        "says" => Strength::Says,
        "suggests" => Strength::Suggests,
        "hints" => Strength::Hints,
        _ => bail!("the vocabulary heading [{heading}] names no strength"),
    };
    Ok((meaning, strength))
}
