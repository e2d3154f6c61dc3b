# Copy into .gitlab-ci.yml. Gatepost is a submodule at tools/gatepost.
#
# The sandbox needs user namespaces and a /proc that is not masked. A Docker runner gives both with
# `privileged = true` under [runners.docker]; docs/ci.md has the other cases.
.gatepost:
  image: node:22-bookworm
  variables:
    GIT_SUBMODULE_STRATEGY: normal
    XDG_CACHE_HOME: $CI_PROJECT_DIR/.cache
    GATEPOST_TARGET: mine.yaml # for several, one a line
    # Set GATEPOST_HARNESS_VERSION when you start a pipeline, to try another release.
  before_script:
    - tools/gatepost/scripts/build
    - export PATH="$CI_PROJECT_DIR/tools/gatepost/build:$PATH"

gatepost-run:
  extends: .gatepost
  parallel: 2
  cache:
    key: gatepost-$GATEPOST_HARNESS_VERSION
    paths: [.cache/gatepost]
  script:
    - GATEPOST_SHARD="$CI_NODE_INDEX/$CI_NODE_TOTAL" tools/gatepost/ci/gate
  artifacts:
    paths: [gatepost-results]

gatepost-gate:
  extends: .gatepost
  needs: [gatepost-run]
  script:
    - GATEPOST_MERGE=true tools/gatepost/ci/gate
  artifacts:
    when: always
    paths: [gatepost-results]
    reports:
      junit: gatepost-results/junit.xml
