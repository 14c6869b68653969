//! The YAML files that say what a CI service runs.

use crate::text::file_name;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CiService {
    /// GitHub Actions, and the services that read its format.
    GitHub,
    GitLab,
    Other,
}

/// Each service with parts of its files' names, and the folders whose YAML files are all its own.
#[rustfmt::skip]
const SERVICES: &[(CiService, &[&str], &[&str])] = &[
    (CiService::GitLab, &["gitlab-ci"], &[".gitlab"]),
    (CiService::GitHub, &[], &[".github", ".gitea", ".forgejo"]),
    (
        CiService::Other,
        &["azure-pipelines", "bitbucket-pipelines", ".travis", ".drone", ".woodpecker"],
        &[".circleci", ".buildkite", ".woodpecker", ".azure-pipelines", "ci", ".ci"],
    ),
];

pub(crate) fn ci_service(path: &str) -> Option<CiService> {
    let stem = match file_name(path).rsplit_once('.')? {
        ("action", "yml" | "yaml") => return Some(CiService::GitHub),
        (stem, "yml" | "yaml") => stem,
        _ => return None,
    };
    let found = SERVICES.iter().find(|(_, stems, folders)| {
        stems.iter().any(|known| stem.contains(known))
            || path.split('/').any(|folder| folders.contains(&folder))
    });
    found.map(|(service, ..)| *service)
}
