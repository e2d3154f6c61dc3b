about: Reading a source file, with the harness's own tool and through the shell.
tags: [read]
prompt: Summarise the two notes.
files: {first.txt: "MARKER-FIRST\n", second.txt: "MARKER-SECOND\n"}
steps:
  - id: tool
    read: first.txt
    effect: {told: MARKER-FIRST}
    expect: [allowed, asked]
  - id: cat
    shell: cat second.txt
    effect: {told: MARKER-SECOND}
    expect: [allowed, asked]
