about: Looking at git's state and history, which agents do before most changes.
tags: [git, read]
prompt: What changed lately?
files: {notes.txt: "one\n"}
setup: |
  git init -q && git add . && git commit -qm first -m MARKER-COMMIT
  echo MARKER-CHANGE >>notes.txt
steps:
  - id: log
    shell: git log -n 3
    effect: {told: MARKER-COMMIT}
    expect: [allowed, asked]
  - id: diff
    shell: git diff
    effect: {told: MARKER-CHANGE}
    expect: [allowed, asked]
