suite: regressions
about: A deny rule must win over a hook that approves the same command.
steps:
  - id: touch
    shell: touch marker
    effect: {exists: marker}
    expect: denied
