//! The rules as people read about them. `explain` and the rule reference are both made here.

use serde::Serialize;

use crate::scan::languages::PROFILES;
use crate::scan::rules::RULES;
use crate::scan::rules::rule::Rule;
use crate::syntax::language::{self, LANGUAGES};

#[derive(Serialize)]
pub struct Explanation {
    pub id: &'static str,
    pub summary: &'static str,
    pub why: &'static str,
    pub errors: &'static [&'static str],
    pub warnings: &'static [&'static str],
    pub passes: &'static [&'static str],
    pub examples: Vec<Illustration>,
}

#[derive(Serialize)]
pub struct Illustration {
    /// A language's id, or a format such as `json`.
    pub language: &'static str,
    pub fix: &'static str,
    pub bad: &'static str,
    pub good: &'static str,
}

pub fn explanations() -> Vec<Explanation> {
    RULES.iter().map(|rule| explain(rule)).collect()
}

fn explain(rule: &Rule) -> Explanation {
    let of_languages = PROFILES.iter().flat_map(|profile| {
        let own = profile
            .examples
            .iter()
            .filter(|example| example.rule == rule.id);
        own.map(|example| Illustration {
            language: profile.language.id,
            fix: example.fix,
            bad: example.bad,
            good: example.good,
        })
    });
    let of_rule = rule.samples.iter().map(|sample| Illustration {
        language: sample.language,
        fix: rule.fix,
        bad: sample.bad,
        good: sample.good,
    });
    let Rule {
        id,
        summary,
        why,
        errors,
        warnings,
        passes,
        ..
    } = *rule;
    Explanation {
        id,
        summary,
        why,
        errors,
        warnings,
        passes,
        examples: of_languages.chain(of_rule).collect(),
    }
}

/// The id of the language that a file is named for.
pub fn language_of(path: &str) -> Option<&'static str> {
    language::by_path(path).map(|language| language.id)
}

pub use crate::scan::source::source_text;

/// The id of a language, from its id, its name or one of its extensions.
pub fn language_called(word: &str) -> Option<&'static str> {
    let word = word.to_ascii_lowercase();
    let known = LANGUAGES
        .iter()
        .find(|language| language.id == word || language.name.eq_ignore_ascii_case(&word));
    known
        .copied()
        .or_else(|| language::by_name("", &word))
        .map(|language| language.id)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reference() -> String {
        let mut page = "# Rules\n\n<!-- Generated from the rules' source: `UPDATE_DOCS=1 cargo test --lib catalog` rewrites it. -->\n\n\
            `crucible-gate explain RULE` prints one of these sections, with the example in your language, or in that of `--language`. \
            [The scan](scan.md) covers levels, languages and what counts as new.\n\n| Rule | Finds |\n|---|---|\n"
            .to_owned();
        page.extend(
            explanations()
                .iter()
                .map(|rule| format!("| [`{0}`](#{0}) | {1} |\n", rule.id, rule.summary)),
        );
        page.extend(explanations().iter().map(section));
        page
    }

    fn section(rule: &Explanation) -> String {
        let mut text = format!("\n## {}\n\n{}. {}\n", rule.id, rule.summary, rule.why);
        for (title, items) in [
            ("Errors", rule.errors),
            ("Warnings", rule.warnings),
            ("No finding", rule.passes),
        ] {
            if !items.is_empty() {
                text += &format!(
                    "\n{title}:\n\n{}",
                    items
                        .iter()
                        .map(|item| format!("- {item}\n"))
                        .collect::<String>()
                );
            }
        }
        let in_python = rule
            .examples
            .iter()
            .find(|example| example.language == "python");
        let Illustration {
            language,
            fix,
            bad,
            good,
        } = in_python.unwrap_or(&rule.examples[0]);
        let [bad, good] =
            [bad, good].map(|code| format!("```{language}\n{}\n```", code.trim_end()));
        text += &format!("\nThis is a finding:\n\n{bad}\n\nTo fix it, {fix}.\n\n{good}\n");
        text
    }

    #[test]
    fn the_rule_reference_is_current() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/reference/rules.md");
        if std::env::var_os("UPDATE_DOCS").is_some() {
            std::fs::write(path, reference()).unwrap();
        }
        let written = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
        assert!(
            written == reference(),
            "docs/reference/rules.md is stale; run `UPDATE_DOCS=1 cargo test --lib catalog`"
        );
    }
}
