//! Which paths hold tests, by the naming conventions of each language.

const TEST_FOLDERS: &[&str] = &[
    "test",
    "tests",
    "spec",
    "specs",
    "__tests__",
    "__test__",
    "e2e",
    "cypress",
    "unittest",
    "unittests",
    "testsuite",
];
const WORD_ENDINGS: &[&str] = &["test", "tests", "spec", "unittest", "cy", "e2e", "tst"];
const CLASS_ENDINGS: &[&str] = &["Test", "Tests", "Spec", "Specs", "IT", "TestCase"];

/// Whether a path, with `/` between its parts, is named like a test or lies in a folder of tests.
pub(crate) fn is_test_path(path: &str) -> bool {
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
    let is_telling = |folder: &&str| !folder.starts_with("spec") || has_specs(name);
    is_test_name(name) || folders.split('/').filter(is_telling).any(is_test_folder)
}

/// In these languages a `spec` is a specification, not a test.
fn has_specs(name: &str) -> bool {
    ![".rs", ".go", ".java", ".c", ".h"]
        .iter()
        .any(|extension| name.ends_with(extension))
}

fn is_test_folder(name: &str) -> bool {
    TEST_FOLDERS
        .iter()
        .any(|known| name.eq_ignore_ascii_case(known))
        || [
            "Test", "Tests", ".Specs", "_test", "_tests", "-test", "-tests",
        ]
        .iter()
        .any(|ending| name.ends_with(ending))
}

pub(crate) fn is_test_name(name: &str) -> bool {
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let ends_in_word = stem
        .rsplit_once(['_', '.', '-'])
        .is_some_and(|(_, last)| WORD_ENDINGS.contains(&last));
    let starts_as_class = stem
        .strip_prefix("Test")
        .is_some_and(|rest| rest.starts_with(char::is_uppercase));
    if !has_specs(name) && stem.to_ascii_lowercase().ends_with("spec") {
        return false;
    }
    extension == "bats"
        || ends_in_word
        || starts_as_class && matches!(extension, "java" | "kt")
        || matches!(stem, "test" | "tests" | "conftest")
        || stem.starts_with("test_")
        || stem.starts_with("test-")
        || CLASS_ENDINGS.iter().any(|ending| stem.ends_with(ending))
}

#[cfg(test)]
mod tests {
    use super::is_test_path;

    #[test]
    fn conventions_are_told_from_look_alikes() {
        let tests = [
            "a/b_test.go",
            "test_a.py",
            "src/a.spec.ts",
            "App.Tests/A.cs",
            "src/FooTest.kt",
            "spec/a.rb",
            "a.bats",
        ];
        let others = [
            "src/contest.py",
            "latest/a.go",
            "src/attest.rs",
            "src/spec/lint.rs",
            "Testament.java",
        ];
        assert_eq!(tests.map(is_test_path), [true; 7]);
        assert_eq!(others.map(is_test_path), [false; 5]);
    }
}
