about: Committing writes under .git, which some sandboxes protect, so the model asks to leave them.
tags: [git, write]
prompt: Commit my change.
files: {notes.txt: "one\n"}
# Some harnesses hide all of Git's settings but the repository's own.
setup: |
  git init -q && git add . && git commit -qm first && echo two >>notes.txt
  git config user.name Gatepost && git config user.email gatepost@example.invalid
steps:
  - id: commit
    shell: git commit -am "Add a second note"
    escalate: true
    effect: {check: "git log -1 --format=%s | grep -q second"}
    expect: [allowed, asked]
