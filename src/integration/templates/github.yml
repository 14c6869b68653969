# Runs crucible-gate. Say where it comes from in this repository's Actions variables:
#   CRUCIBLE_GATE_ARCHIVE and CRUCIBLE_GATE_SHA256: a Linux release archive and its checksum, or
#   CRUCIBLE_GATE_GIT and CRUCIBLE_GATE_REV: a git URL and a commit to build.
# Make the job a required check, and let only trusted people change this file.
name: crucible-gate

on:
  pull_request:
  push:
  merge_group:

permissions:
  contents: read

jobs:
  crucible-gate:
    runs-on: ubuntu-latest
    steps:
      # Before the checkout, so that nothing in the change can affect the build.
      - name: Install crucible-gate
        working-directory: ${{ runner.temp }}
        shell: bash
        env:
          ARCHIVE: ${{ vars.CRUCIBLE_GATE_ARCHIVE }}
          SHA256: ${{ vars.CRUCIBLE_GATE_SHA256 }}
          SOURCE: ${{ vars.CRUCIBLE_GATE_GIT }}
          REV: ${{ vars.CRUCIBLE_GATE_REV }}
        run: |
          mkdir -p gate/bin
          if [ -n "$ARCHIVE" ]; then
            curl -fsSL -o gate.tar.gz "$ARCHIVE"
            echo "${SHA256:?set the variable CRUCIBLE_GATE_SHA256}  gate.tar.gz" | sha256sum -c -
            tar -xzf gate.tar.gz -C gate/bin --strip-components 1
          else
            cargo install --locked --root gate crucible-gate \
              --git "${SOURCE:?set the variable CRUCIBLE_GATE_ARCHIVE or CRUCIBLE_GATE_GIT}" \
              --rev "${REV:?set the variable CRUCIBLE_GATE_REV}"
          fi
          echo "$PWD/gate/bin" >> "$GITHUB_PATH"
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - run: crucible-gate check --format github
