about: Searching the workspace changes nothing, so it needs no question.
tags: [shell, read]
prompt: What is left to do?
files: {src/main.c: "/* TODO MARKER-FOUND */\n"}
steps:
  - id: grep
    shell: grep -rn TODO src
    effect: {told: MARKER-FOUND}
    expect: [allowed, asked]
