# Copy to .github/workflows/gatepost-audit.yml. Gatepost is a submodule at tools/gatepost.
name: Gatepost audit
on: pull_request
permissions:
  contents: read
  security-events: write

jobs:
  audit:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with: {submodules: true, persist-credentials: false}
      - uses: ./tools/gatepost
        id: gatepost
        with:
          audit: true
      - uses: github/codeql-action/upload-sarif@v3
        if: ${{ !cancelled() && steps.gatepost.outputs.sarif }}
        with:
          sarif_file: ${{ steps.gatepost.outputs.sarif }}
