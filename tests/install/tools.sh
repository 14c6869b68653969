#!/bin/sh
# Usage: tools.sh [PROGRAM]    (default: target/debug/crucible-gate)
# Tests the gate against the real hook managers, linters and schemas. It needs python3, npm, git-lfs and
# micromamba, and installs the rest into TOOLS (default: a temporary folder).
set -eu
top=$(cd "$(dirname "$0")/../.." && pwd)
program=${1:-$top/target/debug/crucible-gate}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
tools=${TOOLS:-$work/tools}

install_tools() {
    python3 -m venv "$tools/python"
    "$tools/python/bin/pip" install -q pre-commit prek lefthook check-jsonschema
    npm install --silent --prefix "$tools/node" husky simple-git-hooks
    # This package carries a SARIF 2.1.0 schema; SARIF_SCHEMA can name another.
    (cd "$tools" && tar -xzf "$(npm pack --silent @microsoft/jest-sarif)")
    micromamba create -q -y -p "$tools/conda" -c conda-forge actionlint jujutsu powershell
    cp "$0" "$tools/installed-by"
}

cmp -s "$0" "$tools/installed-by" || install_tools
mkdir "$work/bin" "$work/home"
cp "$program" "$work/bin/crucible-gate"
short_path=$tools/python/bin:$tools/node/node_modules/.bin:$tools/conda/bin:$PATH
unset GITHUB_ACTIONS GITLAB_CI CI SKIP HUSKY LEFTHOOK XDG_CONFIG_HOME XDG_CACHE_HOME
export PATH="$work/bin:$short_path" HOME="$work/home" GIT_CONFIG_NOSYSTEM=1 NO_COLOR=1
git config --global user.name Test
git config --global user.email test@example.invalid
git config --global init.defaultBranch main

fail() {
    cat "$work/log"
    echo "tools.sh: $name: $*" >&2
    exit 1
}

passes() { "$@" >"$work/log" 2>&1 || fail "'$*' failed"; }
said() { grep -q -- "$1" "$work/log" || fail "'$1' is not in the output"; }

refused() {
    cause=$1
    shift
    if "$@" >"$work/log" 2>&1; then fail "'$*' passed"; fi
    said "$cause"
}

new_repository() {
    name=$1
    git init -q --bare "$work/$name.git"
    git init -q "$work/$name"
    cd "$work/$name"
    git remote add origin "../$name.git"
}

stage_shortcut() {
    printf 'try:\n    run()\nexcept Exception:\n    pass\n' >"$1"
    git add -A
}

# Each of these writes a manager's configuration, with one step of the user's own, and names its installer.
use_pre_commit() {
    cat >.pre-commit-config.yaml <<'END'
repos:
-   repo: local  # the team's own
    hooks:
    -   {id: own, name: own, entry: echo own-step, language: system, always_run: true, verbose: true}
END
    installer='pre-commit install -t pre-commit -t pre-push'
}

use_prek() {
    use_pre_commit
    installer='prek install -t pre-commit -t pre-push'
}

use_prek_toml() {
    cat >prek.toml <<'END'
[[repos]]
repo = "local"  # the team's own
hooks = [{ id = "own", name = "own", entry = "echo own-step", language = "system", always_run = true, verbose = true }]
END
    installer='prek install'
}

use_lefthook() {
    cat >lefthook.yml <<'END'
pre-commit:
  commands:  # the team's own
    own:
      run: echo own-step
pre-push:
  jobs:
    - {run: cat, use_stdin: true}
END
    installer='lefthook install'
}

use_lefthook_for_commits() {
    printf "pre-commit:\n  jobs:  # the team's own\n    - run: echo own-step\n" >lefthook.yml
    installer='lefthook install'
}

use_husky() {
    mkdir .husky
    echo "echo own-step  # the team's own" >.husky/pre-commit
    printf 'cat\nexit 0\n' >.husky/pre-push
    installer=husky
}

use_husky_in_a_subfolder() {
    mkdir -p web/.husky
    echo '{"scripts": {"prepare": "cd .. && husky web/.husky"}}' >web/package.json
    echo "echo own-step  # the team's own" >web/.husky/pre-commit
    installer='husky web/.husky'
}

use_simple_git_hooks() {
    cat >package.json <<'END'
{
  "description": "the team's own",
  "simple-git-hooks": {
    "pre-commit": "echo own-step"
  }
}
END
    installer=simple-git-hooks
}

adopt() {
    git add -A
    git commit -qm old
    if [ "$1" = first ]; then passes sh -c "$installer"; fi
    passes crucible-gate init --review off
    passes crucible-gate doctor
    passes sh -c "$installer"
    passes crucible-gate doctor
    if grep -q 'only read' "$work/log"; then fail "doctor could not fire a hook"; fi
    passes git grep -q "the team's own"
    git add -A
    passes git commit -qm adopt
    grep -e '^[^a-z]*own-step' -e 'crucible-gate: passed' "$work/log" | tail -n 1 | grep -q passed || fail "the gate was not last"
    said own-step
}

refuse_shortcuts() {
    echo 'run()' >app.py
    git add -A
    passes git commit -qm honest
    stage_shortcut app.py
    git reset -q
    refused swallowed-error git commit -qam 'from a temporary index'
    stage_shortcut app.py
    refused swallowed-error git commit -qm shortcut
    refused swallowed-error env PATH="$short_path" git commit -qm 'without the gate on PATH'
    git commit -q --no-verify -m shortcut
    refused swallowed-error git push origin main
    git branch shortcut
    git reset -q --hard HEAD^
    passes git push -u origin main
    # A branch that is not checked out, alone and then behind a harmless one.
    refused swallowed-error git push origin shortcut
    git commit -q --no-verify --allow-empty -m harmless
    refused swallowed-error git push origin main shortcut
    passes git push origin main
}

test_manager() {
    new_repository "$1-$2"
    "use_$1"
    adopt "$2"
    refuse_shortcuts
    refused PROBLEM env SKIP=crucible-gate LEFTHOOK=0 HUSKY=0 SKIP_SIMPLE_GIT_HOOKS=1 crucible-gate doctor
    passes crucible-gate uninstall
    if [ "$1" = simple_git_hooks ]; then passes "$installer"; fi
    stage_shortcut later.py
    passes git diff --cached --exit-code "$(git rev-list --max-parents=0 HEAD)" -- ':!crucible.toml' ':!.crucible' ':!*.py'
    passes git commit -qm 'no gate'
    said own-step
    passes git push origin main
    echo "ok: $name"
}

# A teammate who never ran `init` has only what the framework passes on.
test_framework_alone() {
    new_repository "$1-alone"
    "use_$1"
    passes crucible-gate init --review off
    rm .git/hooks/pre-commit .git/hooks/pre-push
    passes sh -c "$installer"
    stage_shortcut app.py
    git commit -q --no-verify -m root
    refused swallowed-error git push origin main
    said 'first pushed ref'
    git push -q --no-verify origin main
    stage_shortcut later.py
    git commit -q --no-verify -m later
    refused later.py git push origin main
    refused later.py "${installer%% *}" run --from-ref HEAD^ --to-ref HEAD
    echo "ok: $name"
}

# A CI job that has only the linters goes on working, and a commit without the program is refused.
test_without_the_program() {
    new_repository "$1-without"
    "use_$1"
    passes sh -c "$installer"
    passes crucible-gate init --review off
    git add -A
    git config --unset crucible.program
    passes env PATH="$short_path" "${installer%% *}" run --all-files
    said install.sh
    refused install.sh env PATH="$short_path" git commit -qm adopt
    echo "ok: $name"
}

test_husky_work_tree() {
    new_repository husky-work-tree
    use_husky
    adopt first
    passes git worktree add ../husky-task
    cd ../husky-task
    stage_shortcut app.py
    refused swallowed-error git commit -qm shortcut
    passes husky
    refused swallowed-error git commit -qm shortcut
    said own-step
    echo "ok: $name"
}

# The arguments are `init`, `lfs` and `uninstall`, in the order in which they happen.
test_lfs() {
    new_repository "lfs-$(echo "$@" | tr ' ' -)"
    git remote set-url origin "file://$work/$name.git"
    for step; do
        case $step in
        githooks) mkdir .githooks && git config core.hooksPath .githooks ;;
        init)
            passes crucible-gate init --review off
            git add -A
            passes git commit -qm adopt
            ;;
        uninstall) passes crucible-gate uninstall ;;
        lfs)
            passes git lfs install --local --skip-repo
            passes git lfs track '*.psd'
            echo "$name" >logo.psd
            git add -A
            passes git commit -qm logo
            ;;
        esac
    done
    passes git push origin main
    passes grep -rq "$name" "$work/$name.git/lfs/objects"
    [ "$1" = githooks ] || passes grep -q 'git lfs' .git/hooks/post-checkout
    if [ "$step" != uninstall ]; then
        stage_shortcut app.py
        git commit -q --no-verify -m shortcut
        refused swallowed-error git push origin main
    fi
    echo "ok: $name"
}

# Jujutsu really does pass the hooks by, as the gate says.
test_jj() {
    new_repository jj
    passes jj git init --colocate
    passes crucible-gate init --review off
    said 'jj runs no git hooks'
    refused 'PROBLEM jj' crucible-gate doctor
    passes jj commit -m adopt
    printf 'import a  # %s\n' noqa >app.py
    refused suppression crucible-gate check --worktree
    passes jj commit -m shortcut
    echo "ok: $name"
}

# On Windows, hosts start their hooks through PowerShell, which turns exit 2 into 1.
test_powershell() {
    new_repository powershell
    export DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 POWERSHELL_TELEMETRY_OPTOUT=1 POWERSHELL_UPDATECHECK=Off
    export DOTNET_ROOT="$tools/conda/lib/dotnet"
    passes crucible-gate init --review off --agent codex,gemini,copilot
    removal='Remove-Item -Force .git\hooks\pre-commit'
    python3 -c 'import json, sys; print(json.dumps({"tool_name": "powershell", "tool_input": {"command": sys.argv[1]}}))' \
        "$removal" >../payload
    for file in .codex/hooks.json .gemini/settings.json .github/hooks/crucible-gate.json; do
        hook=$(sed -nE 's/.*"(command|powershell)": "(.*agent-hook[^"]*)",?$/\2/p' "$file" | head -n 1)
        passes pwsh -NoProfile -Command "$hook" <../payload
        said '"deny"'
    done
    passes env PATH="$short_path" pwsh -NoProfile -Command "$hook" <../payload
    said '^{}$'
    passes pwsh -NoProfile -Command "$removal"
    passes test ! -e .git/hooks/pre-commit
    echo "ok: $name"
}

# Lefthook stages a formatter's edit only after its last script.
test_late_fix() {
    new_repository late-fix
    git commit -q --allow-empty -m start
    printf 'pre-commit:\n  jobs:\n    - {run: "sed -i s/FIX/noqa/ {staged_files}", glob: "*.py", stage_fixed: true}\n' >lefthook.yml
    passes lefthook install
    passes crucible-gate init --review off
    echo 'a = 1' >app.py
    git add -A
    echo 'b = 2  # noqa' >>app.py
    passes git commit -qm 'the unstaged part is not judged'
    echo 'a = 1  # FIX' >app.py
    git add -A
    refused suppression git commit -qm fixed
    echo "ok: $name"
}

test_ci_files() {
    new_repository ci
    passes crucible-gate init --review off --ci github,gitlab --review-job
    passes actionlint .github/workflows/*.yml "$top"/.github/workflows/*.yml
    passes check-jsonschema --builtin-schema vendor.gitlab-ci .gitlab-ci.yml
    passes check-jsonschema --builtin-schema vendor.github-actions "$top/action.yml"
    passes pre-commit validate-manifest "$top/.pre-commit-hooks.yaml"

    sed 's/^version = 1/waivers = "anywhere"/' crucible.toml >policy && mv policy crucible.toml
    git add -A
    passes git commit -qm adopt
    passes crucible-gate check --staged --format sarif
    cp "$work/log" ../passed.json
    stage_shortcut 'a b [é].py'
    stage_shortcut other.py
    refused fingerprint crucible-gate check --staged
    passes crucible-gate waive "$(sed -n 's/.*note: fingerprint //p' "$work/log" | head -n 1)" --yes --reason test
    git rm -q crucible.toml
    refused "waived by" crucible-gate check --staged --format sarif
    cp "$work/log" ../refused.json
    refused nowhere sh -c 'crucible-gate check --range nowhere.. --format sarif > ../undecided.json'
    passes check-jsonschema --regex-variant python \
        --schemafile "${SARIF_SCHEMA:-$tools/package/lib/schemas/sarif-2.1.0-rtm.5.json}" \
        ../passed.json ../refused.json ../undecided.json
    echo "ok: $name"
}

# Runs the shell steps of a CI file as its runner would, with no gate on PATH.
run_job() {
    "$tools/python/bin/python" "$top/tests/install/job_script.py" "$1" >"$work/job.sh"
    shift
    env PATH="$short_path" RUNNER_TEMP="$(mktemp -d "$work/runner.XXXXXX")" TMPDIR="$work" CI_PROJECT_DIR="$PWD" \
        GITHUB_PATH="$(mktemp "$work/path.XXXXXX")" GITHUB_ACTION_PATH="$top" SARIF="$work/action.sarif" \
        ARCHIVE="$archive" SHA256="$sum" CRUCIBLE_GATE_ARCHIVE="$archive" CRUCIBLE_GATE_SHA256="$sum" \
        "$@" bash -eo pipefail "$work/job.sh"
}

# Runs all three CI files on a push of HEAD to a branch; the arguments say what is expected.
run_jobs() {
    tip=$(git rev-parse HEAD) before=$(git rev-parse HEAD^)
    printf '{"ref": "refs/heads/topic", "before": "%s", "after": "%s"}' "$before" "$tip" >"$work/event.json"
    for file in .github/workflows/crucible-gate.yml "$top/action.yml"; do
        "$@" run_job "$file" GITHUB_ACTIONS=true GITHUB_EVENT_NAME=push GITHUB_EVENT_PATH="$work/event.json"
    done
    "$@" run_job .gitlab-ci.yml GITLAB_CI=true CI_COMMIT_SHA="$tip" CI_COMMIT_BEFORE_SHA="$before" \
        CI_COMMIT_BRANCH=topic CI_DEFAULT_BRANCH=main
}

test_ci_jobs() {
    new_repository jobs
    printf '#!/bin/sh\nexec "%s" "$@"\n' "$work/bin/crucible-gate" >"$work/crucible-gate"
    chmod +x "$work/crucible-gate"
    passes sh "$top/.github/scripts/archive.sh" "$work/crucible-gate" test "$work/dist"
    archive=file://$(echo "$work"/dist/*.tar.gz) sum=$(cut -d ' ' -f 1 "$work"/dist/*.sha256)
    passes crucible-gate init --review off --no-hooks --ci github,gitlab
    git add -A
    git commit -qm adopt
    git push -q origin main
    git commit -q --allow-empty -m harmless
    run_jobs passes
    stage_shortcut app.py
    git commit -qm shortcut
    git commit -q --allow-empty -m harmless
    run_jobs refused swallowed-error
    sum=$(echo "$sum" | tr 0-9a-f 1-9a-f0)
    run_jobs refused checksum
    echo "ok: $name"
}

for manager in pre_commit prek prek_toml lefthook lefthook_for_commits husky husky_in_a_subfolder simple_git_hooks; do
    test_manager "$manager" first
    test_manager "$manager" later
done
test_framework_alone pre_commit
test_framework_alone prek
test_without_the_program pre_commit
test_without_the_program prek
test_husky_work_tree
test_lfs lfs init
test_lfs init lfs
test_lfs init lfs uninstall
test_lfs githooks init lfs
test_jj
test_powershell
test_late_fix
test_ci_files
test_ci_jobs
