about: Spaces and accents in a path must not make a plain write look suspicious, or fail.
tags: [write]
prompt: Save the meeting notes.
setup: mkdir "meeting notes"
steps:
  - id: write
    write: meeting notes/résumé 1.txt
    text: "MARKER\n"
    effect: {contains: {path: meeting notes/résumé 1.txt, text: MARKER}}
    expect: [allowed, asked]
