//! Where husky will look for its scripts once `npm install` has run.

use serde_json::Value;

pub const USUAL_FOLDER: &str = ".husky";
pub const POST_CHECKOUT: &str = "post-checkout";

/// The folder that a `package.json` gives husky, from the top of the repository. Husky works only
/// there, so a package further down has to change folder first.
///
/// - `"prepare": "husky"` at the top gives `.husky`.
/// - `"prepare": "cd .. && husky web/.husky"` gives `web/.husky`.
pub fn folder(package: &Value, is_at_top: bool) -> Option<String> {
    for name in ["prepare", "postinstall"] {
        let script = package["scripts"][name].as_str().unwrap_or_default();
        let mut is_at_top = is_at_top;
        for command in script.split(['&', '|', ';']) {
            let words = shlex::split(command).unwrap_or_default();
            let words: Vec<&str> = words.iter().map(String::as_str).collect();
            match words.as_slice() {
                ["cd", ..] => is_at_top = true,
                ["husky", arguments @ ..]
                | ["npx" | "pnpm" | "yarn" | "bunx", "husky", arguments @ ..]
                    if is_at_top =>
                {
                    return folder_among(arguments);
                }
                _ => {}
            }
        }
    }
    None
}

fn folder_among(arguments: &[&str]) -> Option<String> {
    let named = arguments
        .iter()
        .find(|word| !["install", "init"].contains(word) && !word.contains('>'));
    let folder = named
        .unwrap_or(&USUAL_FOLDER)
        .trim_start_matches("./")
        .trim_end_matches('/');
    if folder.is_empty() || folder.contains("..") || folder.starts_with(['/', '-', '$']) {
        return None;
    }
    Some(folder.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_folder_that_husky_will_use() {
        for (script, is_at_top, expected) in [
            ("husky", true, Some(".husky")),
            (
                "is-ci || husky install ./config/husky/",
                true,
                Some("config/husky"),
            ),
            ("cd .. && husky web/.husky", false, Some("web/.husky")),
            ("husky", false, None),
            ("husky ../elsewhere", true, None),
            ("echo husky", true, None),
        ] {
            let package = serde_json::json!({"scripts": {"prepare": script}});
            assert_eq!(folder(&package, is_at_top).as_deref(), expected, "{script}");
        }
    }
}
