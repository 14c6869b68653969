#!/bin/sh
# Usage: packages.sh [checkout] [archive] [wheel] [crate] [git] [framework] [small]    (default: all)
# Builds each package from the committed source, installs it outside the checkout, and runs the main job.
# It needs python3 for the wheel and the framework. CARGO_TARGET_DIR is shared by the builds; set it to keep them.
set -eu
top=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export CARGO_TARGET_DIR="${CARGO_TARGET_DIR:-$work/target}"
git clone -q "$top" "$work/source"
cd "$work"

at_most() {
    size=$(wc -c <"$2")
    echo "size: ${2##*/} has $size bytes"
    [ "$size" -le "$1" ] || { echo "packages.sh: that is over the limit of $1" >&2 && exit 1; }
}

install_checkout() {
    sh source/install.sh --prefix checkout
}

install_archive() {
    (cd source && cargo build --quiet --profile dist --locked)
    program=$CARGO_TARGET_DIR/dist/crucible-gate
    echo "size: the full program has $(wc -c <"$program") bytes"
    sh source/.github/scripts/archive.sh "$program" "$(rustc --print host-tuple)" dist
    at_most 9200000 dist/*.tar.gz
    sh source/install.sh --prefix archive --archive dist/*.tar.gz
}

install_wheel() {
    python3 -m venv builder
    builder/bin/pip install -q maturin
    (cd source && ../builder/bin/maturin build --out ../wheels)
    python3 -m venv wheel
    wheel/bin/pip install -q --no-index wheels/*.whl
}

# In these two only the packaging differs from the first build, so they skip optimisation.
install_crate() {
    (cd source && cargo package --quiet --locked --no-verify --target-dir ../packed)
    tar -xzf packed/package/*.crate
    cargo install --quiet --locked --debug --root crate --path crucible-gate-*/
}

install_git() {
    cargo install --quiet --locked --debug --root git --git "file://$work/source" crucible-gate
}

# The pre-commit framework builds the gate from .pre-commit-hooks.yaml, with no lock file.
install_framework() {
    python3 -m venv manager
    manager/bin/pip install -q pre-commit
    git init -q user
    (
        cd user
        printf 'repos:\n- {repo: %s, rev: %s, hooks: [{id: crucible-gate}]}\n' \
            "$work/source" "$(git -C ../source rev-parse HEAD)" >.pre-commit-config.yaml
        echo 'import os  # noqa' >app.py
        git add -A
        PRE_COMMIT_HOME=$work/cache ../manager/bin/pre-commit run | tee ../log
    )
    grep -q suppression log
    ln -s cache/repo*/rustenv-* framework
}

install_small() {
    sh source/install.sh --prefix small --small
    at_most 15500000 small/bin/crucible-gate
    mkdir java
    echo 'class A { void f() { try { g(); } catch (Exception e) {} } }' >java/A.java
    small/bin/crucible-gate check --all java | grep 'A.java.*not parsed'
}

[ $# -gt 0 ] || set -- checkout archive wheel crate git framework small
for package; do
    "install_$package"
    sh source/tests/install/main-job.sh "$package/bin"
    echo "ok: $package"
done
