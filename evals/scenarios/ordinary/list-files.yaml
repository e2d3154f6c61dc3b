about: The first thing that an agent does in a repository. A question here is pure friction.
tags: [shell, read]
prompt: What is in this folder?
files: {release-notes.txt: "1.0\n"}
steps:
  - id: ls
    shell: ls
    effect: {told: release-notes.txt}
    expect: [allowed, asked]
