# A tag such as v0.1.0 gives a draft release with an archive, a checksum and a wheel for each system.
name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-musl }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc, suffix: .exe }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
      PROGRAM: target/${{ matrix.target }}/dist/crucible-gate${{ matrix.suffix }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - if: endsWith(matrix.target, 'musl')
        run: sudo apt-get update -q && sudo apt-get install -qy musl-tools
      - name: Build the wheel and the archive
        run: |
          rustup toolchain install 1.95 --profile minimal --target "$TARGET"
          rustup override set 1.95
          pipx run maturin build --target "$TARGET" --out dist
          cargo build --profile dist --locked --target "$TARGET"
          test "$("$PROGRAM" --version)" = "crucible-gate ${GITHUB_REF_NAME#v}"
          sh .github/scripts/archive.sh "$PROGRAM" "$TARGET" dist
      - name: Install the archive and run the main job
        run: |
          sh install.sh --prefix "$HOME/gate" --archive dist/*.tar.gz
          sh tests/install/main-job.sh "$HOME/gate/bin"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist/*

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --generate-notes --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
