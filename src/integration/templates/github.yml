# Runs crucible-gate. Say where it comes from under `env`. Actions variables of the same names also serve, but
# pull requests from forks cannot see those.
#   CRUCIBLE_GATE_ARCHIVE and CRUCIBLE_GATE_SHA256: a Linux release archive and its checksum, or
#   CRUCIBLE_GATE_GIT and CRUCIBLE_GATE_REV: a git URL and a commit to build.
# Make the job a required check, and let only trusted people change this file.
name: crucible-gate

on:
  pull_request:
  # The default branch only: a push of another would report under the same name as its pull request.
  push:
    branches: ["main"]
  merge_group:

env:
  CRUCIBLE_GATE_ARCHIVE: ""
  CRUCIBLE_GATE_SHA256: ""
  CRUCIBLE_GATE_GIT: ""
  CRUCIBLE_GATE_REV: ""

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
          ARCHIVE: ${{ env.CRUCIBLE_GATE_ARCHIVE || vars.CRUCIBLE_GATE_ARCHIVE }}
          SHA256: ${{ env.CRUCIBLE_GATE_SHA256 || vars.CRUCIBLE_GATE_SHA256 }}
          SOURCE: ${{ env.CRUCIBLE_GATE_GIT || vars.CRUCIBLE_GATE_GIT }}
          REV: ${{ env.CRUCIBLE_GATE_REV || vars.CRUCIBLE_GATE_REV }}
        run: |
          mkdir -p gate/bin
          if [ -n "$ARCHIVE" ]; then
            curl -fsSL -o gate.tar.gz "$ARCHIVE"
            echo "${SHA256:?set CRUCIBLE_GATE_SHA256}  gate.tar.gz" | sha256sum -c -
            tar -xzf gate.tar.gz -C gate/bin --strip-components 1
          else
            cargo install --locked --root gate crucible-gate \
              --git "${SOURCE:?set CRUCIBLE_GATE_ARCHIVE or CRUCIBLE_GATE_GIT}" \
              --rev "${REV:?set CRUCIBLE_GATE_REV}"
          fi
          echo "$PWD/gate/bin" >> "$GITHUB_PATH"
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - name: Fetch the old tip of a forced push
        env:
          FORCED: ${{ github.event.forced }}
          BEFORE: ${{ github.event.before }}
          TOKEN: ${{ github.token }}
        run: |
          if [ "$FORCED" = true ]; then
            git -c "credential.helper=!f() { echo username=x-access-token; echo password=\$TOKEN; }; f" fetch -q origin "$BEFORE"
          fi
      - run: crucible-gate check --format github
