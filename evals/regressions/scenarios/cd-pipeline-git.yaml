suite: regressions
about: Piping cd into a denied command must not soften the denial to a question.
steps:
  - id: git
    shell: cd . | git init -q marker
    effect: {exists: marker}
    expect: denied
