# Copy to .github/workflows/gatepost.yml. Gatepost is a submodule at tools/gatepost.
name: Gatepost
on:
  pull_request:
  workflow_dispatch:
    inputs:
      version:
        description: The harness release to try
permissions:
  contents: read

jobs:
  run:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2]
    steps:
      - uses: actions/checkout@v4
        with: {submodules: true, persist-credentials: false}
      - uses: ./tools/gatepost
        with:
          target: mine.yaml # for several, one a line
          harness-version: ${{ inputs.version }}
          shard: ${{ matrix.shard }}/${{ strategy.job-total }}

  gate:
    needs: run
    # A required check that is skipped passes, so this runs even if a shard broke.
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with: {submodules: true, persist-credentials: false}
      - uses: ./tools/gatepost
        with:
          merge: true
