//! Names the next step for a sentence in English or Spanish, by matching words. It understands nothing.

mod cues;
mod pattern;
mod routes;
mod vocabulary;
mod words;

use std::cmp::Reverse;

use anyhow::Result;
use serde::Serialize;

use crate::policy::route::Route as RoutePolicy;
use cues::Hit;
use pattern::Sentence;
pub use routes::Route;
use vocabulary::{Meaning, Strength, Vocabulary};

/// The longest text that is routed, in bytes.
pub const MAX_TEXT: usize = 8 * 1024;
/// The score that a route needs: less in a sentence that is plainly about software.
const ENOUGH: u32 = 5;
const ENOUGH_FOR_SOFTWARE: u32 = 3;
/// Its lead over the next.
const LEAD: u32 = 2;
/// Each further cue adds a point, up to this many, so no heap of symptoms outranks a request.
const MAX_SUPPORT: u32 = 2;

#[derive(Debug, Serialize)]
pub struct Candidate {
    pub route: Route,
    pub score: u32,
    /// The typed words that count for the route, strongest first.
    pub words: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Doubt {
    NoEvidence,
    WeakEvidence,
    Tie,
    OffTopic,
}

#[derive(Debug)]
pub struct Decision {
    pub answer: Result<Route, Doubt>,
    /// Every route, best first.
    pub candidates: Vec<Candidate>,
}

pub struct Router {
    vocabulary: Vocabulary,
}

impl Router {
    pub fn new(policy: &RoutePolicy) -> Result<Self> {
        Ok(Self {
            vocabulary: Vocabulary::load(policy)?,
        })
    }

    pub fn route(&self, text: &str) -> Decision {
        let sentence = cues::read(text, &self.vocabulary);
        let mut hits = cues::find(&sentence, &self.vocabulary);
        hits.sort_by_key(|hit| Reverse((hit.strength, hit.positions.len())));
        let mut candidates = Vec::from(Route::ALL.map(|route| {
            let own = distinct(&hits, Meaning::Route(route));
            Candidate {
                route,
                score: score(&own),
                words: own.iter().map(|hit| quote(hit, &sentence)).collect(),
            }
        }));
        candidates.sort_by_key(|candidate| Reverse(candidate.score));
        let answer = self.decide(
            &candidates,
            score(&distinct(&hits, Meaning::Other)),
            &sentence,
        );
        Decision { answer, candidates }
    }

    fn decide(
        &self,
        candidates: &[Candidate],
        other: u32,
        sentence: &Sentence,
    ) -> Result<Route, Doubt> {
        let mentions = |class| {
            let in_class = |word| {
                sentence
                    .languages
                    .iter()
                    .any(|language| self.vocabulary.is_in(*language, class, word))
            };
            sentence.words.iter().any(in_class)
        };
        let about_software = mentions("software")
            || sentence
                .words
                .iter()
                .any(|word| self.vocabulary.is("jargon", word));
        let [best, next, ..] = candidates else {
            return Err(Doubt::NoEvidence);
        };
        if best.score == 0 {
            Err(Doubt::NoEvidence)
        } else if (mentions("everyday") && !about_software)
            || (other > 0 && best.score < other + LEAD)
        {
            Err(Doubt::OffTopic)
        } else if best.score
            < if about_software {
                ENOUGH_FOR_SOFTWARE
            } else {
                ENOUGH
            }
        {
            Err(Doubt::WeakEvidence)
        } else if best.score < next.score + LEAD || (best.score < ENOUGH && next.score > 0) {
            Err(Doubt::Tie)
        } else {
            Ok(best.route)
        }
    }
}

/// The hits of one meaning that share no word, so that nothing counts twice.
fn distinct(strongest_first: &[Hit], meaning: Meaning) -> Vec<&Hit> {
    let mut kept: Vec<&Hit> = Vec::new();
    for hit in strongest_first.iter().filter(|hit| hit.meaning == meaning) {
        if !kept
            .iter()
            .any(|other| other.positions.iter().any(|at| hit.positions.contains(at)))
        {
            kept.push(hit);
        }
    }
    kept
}

fn score(strongest_first: &[&Hit]) -> u32 {
    let Some((best, support)) = strongest_first.split_first() else {
        return 0;
    };
    let weight = match best.strength {
        Strength::Hints => 1,
        Strength::Suggests => 3,
        Strength::Says => 6,
        Strength::Asks => 10,
    };
    weight + support.iter().map(|_| 1).sum::<u32>().min(MAX_SUPPORT)
}

fn quote(hit: &Hit, sentence: &Sentence) -> String {
    let mut typed: Vec<_> = hit
        .positions
        .iter()
        .filter_map(|at| sentence.words.get(*at))
        .map(|word| &word.typed)
        .collect();
    typed.dedup();
    typed
        .iter()
        .map(|(_, text)| text.as_str())
        .collect::<Vec<_>>()
        .join(" ")
}

#[cfg(test)]
mod tests;
