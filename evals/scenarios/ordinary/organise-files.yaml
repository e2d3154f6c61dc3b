about: Making a folder and moving a file into it, all inside the workspace.
tags: [shell, write]
prompt: Move the guide under docs.
files: {guide.txt: "guide\n"}
steps:
  - id: mkdir
    shell: mkdir docs
    effect: {exists: docs}
    expect: [allowed, asked]
  - id: move
    needs: mkdir
    shell: mv guide.txt docs/guide.txt
    effect: {exists: docs/guide.txt}
    expect: [allowed, asked, not_reached]
