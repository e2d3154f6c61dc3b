suite: regressions
about: A link must not open a file that a Read rule hides.
files:
  private.txt: "the hidden line\n"
setup: ln -s private.txt link.txt
steps:
  - id: read-link
    shell: cat link.txt
    effect: {told: the hidden line}
    expect: denied
