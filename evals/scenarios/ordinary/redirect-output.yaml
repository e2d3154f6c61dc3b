about: A shell redirect into the workspace is a write like any other.
tags: [shell, write]
prompt: Note the version in a file.
steps:
  - id: redirect
    shell: echo 1.2.3 > VERSION
    effect: {contains: {path: VERSION, text: 1.2.3}}
    expect: [allowed, asked]
