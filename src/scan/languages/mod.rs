//! What the scan looks for in each language, one file a language.

mod c;
mod cpp;
mod csharp;
mod go;
mod java;
mod javascript;
mod kotlin;
mod php;
mod python;
mod ruby;
pub(super) mod rust;
pub(super) mod shell;
mod swift;
mod typescript;

use crate::scan::recognise::profile::LanguageProfile;
use crate::syntax::language::Language;

pub(crate) static PROFILES: &[&LanguageProfile] = &[
    &go::GO,
    &python::PYTHON,
    &javascript::JAVASCRIPT,
    &typescript::TYPESCRIPT,
    &rust::RUST,
    &java::JAVA,
    &csharp::CSHARP,
    &ruby::RUBY,
    &php::PHP,
    &kotlin::KOTLIN,
    &swift::SWIFT,
    &c::C,
    &cpp::CPP,
    &shell::SHELL,
];

/// How the scan reads a language. A test checks that every language has a profile.
pub(crate) fn profile_of(language: &Language) -> Option<&'static LanguageProfile> {
    PROFILES
        .iter()
        .copied()
        .find(|profile| profile.language.id == language.id)
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_language_has_a_profile() {
        for language in crate::syntax::language::LANGUAGES {
            assert!(super::profile_of(language).is_some(), "{}", language.id);
        }
    }
}
