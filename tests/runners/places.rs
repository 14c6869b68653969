//! A place runs its own content, however the project is installed, and leaves the user's files alone.

use crate::support::Sandbox;
use crate::{project, prove, rules};

const LISTING: &str = "find . -path ./.git -prune -o -path ./.crucible -prune -o -type f -print | sort | xargs cksum | cksum";

/// The staged source is wrong and the work tree's is right, so a run that leads back to the work tree passes.
fn runs_the_staged_source(repo: &Sandbox, source: &str) {
    repo.commit_unchecked("base");
    let right = repo.read(source);
    repo.write(source, right.replace('5', "7"))
        .stage_all()
        .write(source, &right);
    let files = repo.sh(LISTING).text();
    let outcome = repo
        .gate(&["proof", "tests", "--staged", "--format", "json"])
        .is_refused();
    assert_eq!(rules(&outcome), ["failed-proof"]);
    assert_eq!(repo.sh(LISTING).text(), files);

    repo.write(source, right.replace('5', "2 + 3"));
    assert_eq!(rules(&prove(repo).passes()), [""; 0]);
}

fn python_project(backend: &str, folder: &str, settings: &str, install: &str) {
    let (repo, source) = (project(), format!("{folder}/__init__.py"));
    let requirement = backend
        .split('.')
        .next()
        .unwrap()
        .replace("poetry", "poetry-core");
    let manifest = format!(
        "[build-system]\nrequires = ['{requirement}']\nbuild-backend = '{backend}'\n[project]\nname = 'fee'\nversion = '1'\n{settings}"
    );
    repo.write("pyproject.toml", manifest)
        .write(".gitignore", ".venv\n*.egg-info\n__pycache__\nbuild\n")
        .write(&source, "def fee():\n    return 5\n")
        .write(
            "tests/test_fee.py",
            "from fee import fee\n\ndef test_charges():\n    assert fee() == 5\n",
        );
    repo.sh(install).passes();
    runs_the_staged_source(&repo, &source);
}

const UV: &str = "uv venv -q && uv pip install -q pytest -e .";

#[test]
fn an_editable_install_by_pip_with_a_pth_file() {
    let install = "python3 -m venv .venv && .venv/bin/pip install -q pytest -e .";
    python_project("setuptools.build_meta", "src/fee", "", install);
}

#[test]
fn an_editable_install_with_a_finder() {
    let settings = "[tool.setuptools]\npackages = ['fee']\npackage-dir = { fee = 'lib' }\n";
    python_project("setuptools.build_meta", "lib", settings, UV);
}

#[test]
fn an_editable_install_by_uv_and_hatch() {
    python_project("hatchling.build", "src/fee", "", UV);
}

#[test]
fn an_editable_install_by_poetry() {
    let settings = "[tool.poetry]\npackages = [{ include = 'fee', from = 'src' }]\n";
    python_project("poetry.core.masonry.api", "src/fee", settings, UV);
}

#[test]
fn a_copy_that_was_installed_is_never_taken_for_the_place_s_source() {
    let repo = project();
    repo.write("pyproject.toml", "[project]\nname = 'fee'\nversion = '1'\n")
        .write(".gitignore", ".venv\n*.egg-info\nbuild\n")
        .write("src/fee/__init__.py", "FEE = 5\n")
        .write(
            "tests/test_fee.py",
            "from fee import FEE\n\ndef test_charges():\n    assert FEE == 5\n",
        )
        .sh("uv venv -q && uv pip install -q pytest .")
        .passes();
    repo.commit_unchecked("base")
        .write("src/fee/__init__.py", "FEE = 7\n");
    let outcome = prove(&repo);
    assert_ne!(outcome.code, 0, "{}", outcome.text());
}

fn workspace(dependency: &str, install: &str) {
    let repo = project();
    let app = format!(
        r#"{{"name": "app", "scripts": {{"test": "node --test"}}, "dependencies": {{"fee": "{dependency}"}}}}"#
    );
    let test = "const { it } = require('node:test');\nit('charges', () => require('node:assert').equal(require('fee'), 5));\n";
    repo.write(
        "package.json",
        r#"{"private": true, "workspaces": ["packages/*"]}"#,
    )
    .write("pnpm-workspace.yaml", "packages: ['packages/*']\n")
    .write(".gitignore", "node_modules\n")
    .write(
        "packages/fee/package.json",
        r#"{"name": "fee", "version": "1.0.0"}"#,
    )
    .write("packages/fee/index.js", "module.exports = 5;\n")
    .write("packages/app/package.json", app)
    .write("packages/app/fee.test.js", test)
    .sh(install)
    .passes();
    runs_the_staged_source(&repo, "packages/fee/index.js");
}

#[test]
fn an_npm_workspace() {
    workspace("1.0.0", "npm install --offline --no-audit --silent");
}

#[test]
fn a_pnpm_workspace() {
    workspace("workspace:*", "pnpm install --offline --silent");
}
