//! Settings in files that are programs, and so are read line by line: Gradle, CMake, and limits held in variables.

use anyhow::Result;

use super::comparison::{Comparison, Origin, Weight};
use super::config_files::{ConfigFiles, is_sample};
use super::flags::RETRIES;
use super::patterns;
use super::setting::{Setting, ToolSettings};
use crate::project::ci_service;
use crate::scan::recognise::loss::parts;
use crate::scan::source::Side;
use crate::syntax::words::{leading_word, says, words};
use crate::text::file_name;

type Reader = fn(&str) -> Vec<Setting>;

pub(super) fn compare(files: &ConfigFiles<'_>, comparison: &mut Comparison<'_>) -> Result<()> {
    let edited = files
        .view
        .files()
        .iter()
        .filter(|file| file.has_old && file.has_new && !file.excluded);
    for file in edited.filter(|file| !is_sample(&file.path)) {
        let Some((tool, read)) = reader_of(&file.path) else {
            continue;
        };
        let side = |side| -> Result<ToolSettings> {
            let mut settings = ToolSettings::default();
            settings.path.clone_from(&file.path);
            for setting in read(&files.text(side, &file.path)?.unwrap_or_default()) {
                settings.put(setting);
            }
            Ok(settings)
        };
        let origin = Origin {
            tool: tool.to_owned(),
            folder: Some(patterns::parent(&file.path).to_owned()),
            path: file.path.clone(),
            line: None,
            weight: Weight::Blocks,
        };
        comparison.add(&origin, &side(Side::Old)?, &side(Side::New)?);
    }
    Ok(())
}

fn reader_of(path: &str) -> Option<(&'static str, Reader)> {
    let name = file_name(path);
    if name.ends_with(".gradle") || name.ends_with(".gradle.kts") {
        Some(("Gradle", gradle))
    } else if name == "CMakeLists.txt" || name.ends_with(".cmake") {
        Some(("CMake", cmake))
    } else {
        let is_script = name.ends_with(".sh")
            || name.ends_with(".mk")
            || ["Makefile", "justfile", "Justfile"].contains(&name);
        (is_script || ci_service(path).is_some()).then_some(("a limit", variables))
    }
}

fn numbered<'t>(text: &'t str, comment: &'t str) -> impl Iterator<Item = (usize, &'t str)> {
    (1..)
        .zip(text.lines().map(str::trim))
        .filter(move |(_, line)| !line.starts_with(comment))
}

/// The first number in a text, as in `0.8.toBigDecimal()` or `"80"`.
fn number_in(text: &str) -> Option<f64> {
    let digits = text.trim_start_matches(|letter: char| !letter.is_ascii_digit());
    let end = digits
        .find(|letter: char| !letter.is_ascii_digit() && letter != '.')
        .unwrap_or(digits.len());
    digits.get(..end)?.trim_end_matches('.').parse().ok()
}

/// Looser: `exclude("**/RefundTest*")` in a test task. Not so: the same in `tasks.jar`.
fn gradle(text: &str) -> Vec<Setting> {
    let (mut found, mut open_blocks) = (Vec::new(), Vec::<&str>::new());
    for (line, code) in numbered(text, "//") {
        let is_check = |text: &&str| {
            parts(text).iter().any(|part| {
                ["test", "check", "checkstyle", "detekt", "pmd", "spotbugs"]
                    .contains(&part.as_str())
            })
        };
        // `testImplementation("a") { exclude(..) }` leaves out a library, not a test.
        let in_check = !open_blocks
            .iter()
            .any(|block| says(block, &["dependencies", "configurations"]))
            && open_blocks
                .iter()
                .chain([&code.split(['(', '=']).next().unwrap_or_default()])
                .any(is_check);
        let has = |names: &[&str]| words(code).any(|word| names.contains(&word));
        let squeezed: String = code.split_whitespace().collect();
        if has(&["ignoreFailures", "isIgnoreFailures"]) && has(&["true"])
            || has(&["abortOnError"]) && has(&["false"])
            || in_check && has(&["enabled", "isEnabled", "onlyIf"]) && has(&["false"])
            || in_check
                && has(&[
                    "exclude",
                    "excludeTestsMatching",
                    "excludeTest",
                    "excludeTags",
                    "excludeCategories",
                ])
        {
            found.push(
                Setting::exempt("line", &squeezed.replace('\'', "\""), line).shown(code.to_owned()),
            );
        } else if code.contains("-Werror")
            || has(&["allWarningsAsErrors", "warningsAsErrors"]) && has(&["true"])
        {
            found.push(Setting::required("warnings as errors", "", line));
        } else if let Some(value) = number_in(code) {
            match leading_word(code) {
                "minimum" => {
                    found.push(Setting::new("minimum", "", value, line).shown(code.to_owned()))
                }
                "maxRetries" => {
                    found.push(Setting::new(RETRIES, "", -value, line).shown(code.to_owned()))
                }
                _ => {}
            }
        }
        open_blocks.extend(std::iter::repeat_n(code, code.matches('{').count().min(8)));
        open_blocks.truncate(
            open_blocks
                .len()
                .saturating_sub(code.matches('}').count())
                .min(64),
        );
    }
    found
}

fn cmake(text: &str) -> Vec<Setting> {
    let (mut found, mut test) = (Vec::new(), "");
    for (line, code) in numbered(text, "#") {
        let arguments: Vec<&str> = code
            .split(['(', ')', ' ', '"', ';', '\t'])
            .filter(|word| !word.is_empty())
            .collect();
        match arguments.as_slice() {
            ["add_test", "NAME", name, ..] | ["add_test", name, _, ..] => {
                // A test that is renamed, or goes with its code, looks the same here.
                found.push(Setting::required("add_test", name, line).blocking(false));
            }
            ["enable_testing", ..] | ["include", "CTest"] => {
                found.push(Setting::required("testing", "", line))
            }
            ["set_tests_properties", name, ..] => test = name,
            _ => {}
        }
        for (index, word) in arguments.iter().enumerate() {
            let is_on = arguments
                .get(index + 1)
                .is_some_and(|next| says(next, &["true", "on", "1"]));
            match *word {
                "-Werror" | "/WX" => found.push(Setting::required("warnings as errors", "", line)),
                "CMAKE_COMPILE_WARNING_AS_ERROR" if is_on => {
                    found.push(Setting::required("warnings as errors", "", line))
                }
                "-Wall" | "-Wextra" => found.push(Setting::required("flag", word, line)),
                "DISABLED" | "WILL_FAIL" if is_on => found.push(Setting::exempt(word, test, line)),
                _ if *word == "-w" || word.starts_with("-Wno-") => {
                    found.push(Setting::exempt("flag", word, line))
                }
                _ => {}
            }
        }
    }
    found
}

/// `COVERAGE_FLOOR=80`, `MIN_COVERAGE ?= 80` and `MAX_WARNINGS: "10"`.
fn variables(text: &str) -> Vec<Setting> {
    let setting = |(line, code): (usize, &str)| {
        let (name, value) = code.trim_start_matches("export ").split_once(['=', ':'])?;
        let name = name.trim_end_matches([' ', '?']);
        let is_a_number = value
            .trim_start_matches(['=', ' ', '"', '\''])
            .starts_with(|first: char| first.is_ascii_digit())
            || value.contains(":-");
        let value = number_in(value).filter(|_| is_a_number && leading_word(name) == name)?;
        let parts = parts(name);
        let has = |names: &[&str]| parts.iter().any(|part| names.contains(&part.as_str()));
        let is_floor = has(&["coverage", "cov"])
            && has(&[
                "min",
                "minimum",
                "floor",
                "threshold",
                "target",
                "required",
                "under",
            ]);
        let is_ceiling = has(&["max", "allowed"])
            && has(&["warnings", "errors", "issues", "violations", "complexity"]);
        let rank = if is_floor { value } else { -value };
        (is_floor || is_ceiling).then(|| {
            Setting::new(name, "", rank, line)
                .by_default(f64::NAN)
                .shown(code.to_owned())
        })
    };
    numbered(text, "#").filter_map(setting).collect()
}
