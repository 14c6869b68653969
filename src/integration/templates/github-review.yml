# Reviews pull requests whose authors have no gate, such as bots, and commits the verdict to them.
# It runs only for branches of this repository, and runs none of their code. For a fork, a maintainer runs
# `crucible-gate review pull NUMBER`. Besides an `env` as in crucible-gate.yml, it needs:
#   the agent, in the policy's [roles] or the variable CRUCIBLE_AGENT, and that agent's key as a secret;
#   the secret CRUCIBLE_PUSH_TOKEN, which may write contents. A push with GITHUB_TOKEN would start no new check.
# Dependabot's runs see only the secrets that are stored for Dependabot.
name: crucible-review

on:
  pull_request:

env:
  CRUCIBLE_GATE_ARCHIVE: ""
  CRUCIBLE_GATE_SHA256: ""
  CRUCIBLE_GATE_GIT: ""
  CRUCIBLE_GATE_REV: ""

permissions:
  contents: read

concurrency:
  group: crucible-review-${{ github.event.number }}
  cancel-in-progress: true

jobs:
  review:
    if: github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    steps:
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
      # If the agent is a program and not an endpoint, install it here.
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.base_ref }}
          fetch-depth: 0
          token: ${{ secrets.CRUCIBLE_PUSH_TOKEN }}
      - name: Review, and push the verdict
        env:
          NUMBER: ${{ github.event.number }}
          BASE: ${{ github.base_ref }}
          BRANCH: ${{ github.head_ref }}
          AGENT: ${{ vars.CRUCIBLE_AGENT }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          GEMINI_API_KEY: ${{ secrets.GEMINI_API_KEY }}
        run: |
          git config user.name crucible-gate
          git config user.email crucible-gate@localhost
          crucible-gate review pull "$NUMBER" --base="$BASE" --push="$BRANCH" ${AGENT:+--agent="$AGENT"}
