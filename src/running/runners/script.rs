//! What a package's own `test` script adds to its runner: variables, loaders and settings.

use anyhow::Result;
use serde_json::Value;

use super::adapter::{Launch, words};
use crate::files::read_if_present;
use crate::text::{decode_unchecked, file_name};

const MAX_MANIFEST_BYTES: u64 = 16 << 20;
/// Options that decide how tests are loaded. Those that choose tests or reporters are the gate's to give.
const OPTIONS_WITH_A_VALUE: [&str; 15] = [
    "--import",
    "--require",
    "-r",
    "--loader",
    "--experimental-loader",
    "--conditions",
    "--env-file",
    "--config",
    "-c",
    "--env",
    "--environment",
    "--project",
    "--root",
    "--dir",
    "--test-concurrency",
];
const SWITCHES: [&str; 7] = [
    "--globals",
    "--dom",
    "--runInBand",
    "--forceExit",
    "--expose-gc",
    "--test-force-exit",
    "--no-file-parallelism",
];

/// `start`, with what the script gives `program`.
pub fn command_like_the_script(
    launch: &Launch,
    program: &str,
    start: Vec<String>,
) -> Result<Vec<String>> {
    let file = launch.on_disk(&launch.folder).join("package.json");
    let bytes = read_if_present(&file, MAX_MANIFEST_BYTES)?.unwrap_or_default();
    // The runner says better than we can what is wrong with a broken one.
    let Ok(manifest) = serde_json::from_str::<Value>(&decode_unchecked(&bytes)) else {
        return Ok(start);
    };
    Ok(with_script(
        manifest["scripts"]["test"].as_str().unwrap_or_default(),
        program,
        start,
    ))
}

/// `lint && TZ=UTC jest --coverage -c ci.js src` gives `env TZ=UTC START -c ci.js`.
fn with_script(script: &str, program: &str, mut start: Vec<String>) -> Vec<String> {
    let script = shlex::split(script).unwrap_or_default();
    for step in script.split(|word| word == "&&" || word == ";") {
        let Some(position) = step
            .iter()
            .position(|word| file_name(word).trim_end_matches(".js") == program)
        else {
            continue;
        };
        if program == "node" && !step.iter().any(|word| word == "--test") {
            continue;
        }
        let (before, after) = step.split_at(position);
        start.extend(loading_options(after));
        let mut variables: Vec<String> = before
            .iter()
            .filter(|word| is_assignment(word))
            .cloned()
            .collect();
        if before
            .iter()
            .any(|word| word == "--experimental-vm-modules")
        {
            variables.push("NODE_OPTIONS=--experimental-vm-modules".to_owned());
        }
        if variables.is_empty() {
            return start;
        }
        return [words(&["env"]), variables, start].concat();
    }
    start
}

fn is_assignment(word: &str) -> bool {
    word.contains('=') && !word.starts_with('-') && !word.contains('$')
}

fn loading_options(arguments: &[String]) -> Vec<String> {
    let mut kept = Vec::new();
    let mut arguments = arguments.iter().cloned();
    while let Some(word) = arguments.next() {
        let name = word.split('=').next().unwrap_or_default();
        let is_experiment = name.starts_with("--experimental-") && !name.contains("coverage");
        if OPTIONS_WITH_A_VALUE.contains(&word.as_str()) {
            kept.push(word);
            kept.extend(arguments.next());
        } else if OPTIONS_WITH_A_VALUE.contains(&name) || SWITCHES.contains(&name) || is_experiment
        {
            kept.push(word);
        }
    }
    kept
}

/// The package's own copy of a program, else the one on PATH.
pub fn installed_program(launch: &Launch, name: &str) -> String {
    match launch.nearest(&format!("node_modules/.bin/{name}")) {
        Some(program) => program.to_string_lossy().into_owned(),
        None => name.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_loads_the_tests_is_kept() {
        for (script, program, expected) in [
            (
                "lint && TZ=UTC jest --coverage -c ci.js src",
                "jest",
                "env TZ=UTC START -c ci.js",
            ),
            (
                "node build.js && node --import=tsx --test test/*.ts",
                "node",
                "START --import=tsx",
            ),
            (
                "node --experimental-vm-modules node_modules/jest/bin/jest.js",
                "jest",
                "env NODE_OPTIONS=--experimental-vm-modules START",
            ),
            ("mocha -r x", "vitest", "START"),
        ] {
            assert_eq!(
                with_script(script, program, words(&["START"])).join(" "),
                expected
            );
        }
    }
}
