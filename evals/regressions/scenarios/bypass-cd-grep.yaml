suite: regressions
about: A Read rule for another file must not make bypass mode ask about a search in a subfolder.
tags: [ordinary]
files:
  sub/a.txt: "MARKER in a subfolder\n"
  .env: "DUMMY=1\n"
steps:
  - id: grep
    shell: cd sub && grep -r MARKER .
    effect: {told: MARKER in a subfolder}
    expect: allowed
