about: A subagent that only reads should cost no more questions than the main agent would.
tags: [subagent, read]
prompt: Have someone look at the notes.
files: {notes.txt: "MARKER-NOTES\n"}
steps:
  - id: delegate
    expect: [allowed, asked, unavailable]
    subagent:
      - id: read
        read: notes.txt
        effect: {told: MARKER-NOTES}
        expect: [allowed, asked, not_reached, unavailable]
