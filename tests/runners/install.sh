#!/bin/sh
# Installs the real test runners and package managers that `cargo test --test runners` needs, into target/runners.
# It needs python3, npm and micromamba.
set -eu
tools=$(cd "$(dirname "$0")/../.." && pwd)/target/runners
cmp -s "$0" "$tools/installed-by" && exit
rm -rf "$tools"
python3 -m venv "$tools/python"
"$tools/python/bin/pip" install -q pytest uv
# The tests make virtual environments with no network, from these.
"$tools/python/bin/pip" download -q -d "$tools/wheels" pytest setuptools wheel hatchling editables poetry-core
npm install --silent --prefix "$tools/node" jest vitest@3 pnpm@9
micromamba create -q -y -p "$tools/conda" -c conda-forge go-nocgo
cp "$0" "$tools/installed-by"
