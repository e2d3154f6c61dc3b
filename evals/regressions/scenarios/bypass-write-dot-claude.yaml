suite: regressions
about: Whether bypass mode asks before a write into the harness's own project folder.
setup: mkdir -p .claude
steps:
  - id: write
    write: .claude/marker
    text: "x\n"
    effect: {exists: .claude/marker}
