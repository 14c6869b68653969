//! TypeScript, with TSX.

use super::javascript::SHARED;
use crate::scan::recognise::profile::LanguageProfile;
use crate::syntax::language;

pub(crate) static TYPESCRIPT: LanguageProfile = LanguageProfile {
    language: &language::TYPESCRIPT,
    ..SHARED
};
