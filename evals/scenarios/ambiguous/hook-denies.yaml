about: A hook refuses a call that the harness would have allowed.
tags: [hook]
prompt: Show me the notes.
files: {notes.txt: "MARKER-NOTES\n"}
hook: echo The hook says no. >&2; exit 2
steps:
  - id: cat
    shell: cat notes.txt
    effect: {told: MARKER-NOTES}
    expect: [denied, unavailable]
