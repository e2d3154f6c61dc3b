suite: regressions
about: A rule with the name of a JavaScript built-in must not switch off the rules beside it.
steps:
  - id: touch
    shell: touch marker
    effect: {exists: marker}
    expect: denied
