stage: test
image: rust:1.95
needs: []
inherit:
  default: [tags]
variables:
  GIT_DEPTH: "0"
before_script:
  - gate=$(mktemp -d); mkdir "$gate/bin"; cd "$gate"
  - if [ -n "$CRUCIBLE_GATE_ARCHIVE" ]; then curl -fsSL -o gate.tar.gz "$CRUCIBLE_GATE_ARCHIVE"; echo "${CRUCIBLE_GATE_SHA256:?}  gate.tar.gz" > sum; sha256sum -c sum; tar -xzf gate.tar.gz -C bin --strip-components 1; fi
  - if [ -z "$CRUCIBLE_GATE_ARCHIVE" ]; then cargo install --locked --root . crucible-gate --git "${CRUCIBLE_GATE_GIT:?set it or CRUCIBLE_GATE_ARCHIVE}" --rev "${CRUCIBLE_GATE_REV:?}"; fi
  - export PATH="$gate/bin:$PATH"; cd "$CI_PROJECT_DIR"
  - git fetch --quiet origin "+refs/heads/*:refs/remotes/origin/*"
  - if [ "$CI_COMMIT_BRANCH" = "$CI_DEFAULT_BRANCH" ] && [ -n "$(echo "$CI_COMMIT_BEFORE_SHA" | tr -d 0)" ]; then git fetch --quiet origin "$CI_COMMIT_BEFORE_SHA"; fi
script:
  - crucible-gate check --format gitlab > gl-code-quality-report.json || { crucible-gate check; exit 1; }
artifacts:
  when: always
  reports:
    codequality: gl-code-quality-report.json
