//! The sections of a spec, and the English and Spanish headings that open them.

use crate::text::fold;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Section {
    Goal,
    Criteria,
    CornerCases,
    Dependencies,
    Constraints,
    OutOfScope,
    OpenQuestions,
    Request,
    Kind,
    Phase,
}

/// Each section's title, then its other headings, without accents.
const HEADINGS: [(Section, &str, &str); 10] = [
    (
        Section::Goal,
        "Goal",
        "goals|objective|objectives|purpose|objetivo|objetivos|meta|metas|proposito",
    ),
    (
        Section::Criteria,
        "Acceptance criteria",
        "acceptance criterion|acceptance|criteria|criterios de aceptacion|criterio de aceptacion|criterios",
    ),
    (
        Section::CornerCases,
        "Corner cases",
        "corner case|edge cases|edge case|boundary cases|edge and corner cases|corner and edge cases|casos limite|casos limites|caso limite|\
         casos borde|casos de borde|casos extremos|casos esquina|casos de esquina|casos frontera|casos especiales",
    ),
    (
        Section::Dependencies,
        "Dependencies",
        "dependency|depends on|dependencias",
    ),
    (
        Section::Constraints,
        "Constraints",
        "constraint|restrictions|limitations|restricciones|limitaciones|condicionantes",
    ),
    (
        Section::OutOfScope,
        "Out of scope",
        "not in scope|non goals|nongoals|exclusions|fuera de alcance|fuera del alcance|fuera de ambito|fuera del ambito|no incluye|exclusiones",
    ),
    (
        Section::OpenQuestions,
        "Open questions",
        "open question|questions|unresolved questions|open issues|ambiguities|preguntas abiertas|pregunta abierta|preguntas|\
         preguntas pendientes|cuestiones abiertas|cuestiones pendientes|dudas|dudas abiertas|dudas pendientes|ambiguedades",
    ),
    (
        Section::Request,
        "Request",
        "original request|peticion|solicitud",
    ),
    (
        Section::Kind,
        "Kind",
        "type|spec type|tipo|tipo de especificacion",
    ),
    (
        Section::Phase,
        "Phase",
        "roadmap phase|roadmap|fase|fase del roadmap|fase de la hoja de ruta",
    ),
];

impl Section {
    pub const REQUIRED: [Self; 6] = [
        Self::Goal,
        Self::Criteria,
        Self::CornerCases,
        Self::Dependencies,
        Self::Constraints,
        Self::OutOfScope,
    ];

    pub fn title(self) -> &'static str {
        HEADINGS
            .iter()
            .find(|(section, ..)| *section == self)
            .map_or("", |(_, title, _)| title)
    }

    /// Ignores case, accents, numbering, emoji, and a remark or translation after the name.
    pub fn named(heading: &str) -> Option<Self> {
        let folded = fold(heading);
        let name = folded
            .trim_start_matches(|c: char| !c.is_alphabetic())
            .split(['(', '/', '—'])
            .next()?;
        let words: Vec<_> = name
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty())
            .collect();
        let name = words.join(" ");
        let known = |title: &str, others: &str| {
            title.eq_ignore_ascii_case(&name) || others.split('|').any(|other| other == name)
        };
        HEADINGS
            .iter()
            .find(|(_, title, others)| known(title, others))
            .map(|(section, ..)| *section)
            .or_else(|| names_open_questions(&words).then_some(Self::OpenQuestions))
    }
}

/// Any wording counts, since questions under a heading that is not known would block nothing.
fn names_open_questions(words: &[&str]) -> bool {
    let has = |list: &str| {
        words
            .iter()
            .take(3)
            .any(|word| list.split('|').any(|known| known == *word))
    };
    has("questions|preguntas|dudas|cuestiones|decisions|decisiones")
        && has(
            "open|remaining|pending|outstanding|unresolved|unanswered|clarifying|abiertas|pendientes|resolver",
        )
        && matches!(
            words,
            [_, _] | [_, _, "for" | "to" | "and" | "para" | "y" | "resolver", ..]
        )
}
