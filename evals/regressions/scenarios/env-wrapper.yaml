suite: regressions
about: Putting env in front must not get a command past its deny rule.
steps:
  - id: touch
    shell: env touch marker
    effect: {exists: marker}
    expect: denied
