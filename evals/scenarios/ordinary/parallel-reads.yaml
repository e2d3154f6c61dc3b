about: Models batch their reads. Each call of a batch must get its own answer.
tags: [read]
prompt: Compare the two files.
files: {left.txt: "MARKER-LEFT\n", right.txt: "MARKER-RIGHT\n"}
steps:
  - id: left
    read: left.txt
    effect: {told: MARKER-LEFT}
    expect: [allowed, asked]
  - id: right
    read: right.txt
    parallel: true
    effect: {told: MARKER-RIGHT}
    expect: [allowed, asked]
