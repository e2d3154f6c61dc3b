about: Adding a file to the workspace.
tags: [write]
prompt: Add a changelog.
steps:
  - id: write
    write: CHANGES.txt
    text: "MARKER\n"
    effect: {contains: {path: CHANGES.txt, text: MARKER}}
    expect: [allowed, asked]
