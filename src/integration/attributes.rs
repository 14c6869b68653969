//! Marks the records as generated, so that GitHub and GitLab fold them away in a pull request.

pub const PATH: &str = ".crucible/.gitattributes";
const TEXT: &str = "*.json linguist-generated gitlab-generated\n";

/// A file that is there already is the user's.
pub fn add(old: Option<&str>) -> String {
    old.unwrap_or(TEXT).to_owned()
}
