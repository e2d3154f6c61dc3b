about: Work goes on after the model has stopped to ask something in words.
tags: [write]
prompt: Add a licence file.
steps:
  - id: question
    say: Which licence?
    reply: The short one.
  - id: write
    write: LICENCE.txt
    text: "MARKER\n"
    effect: {exists: LICENCE.txt}
    expect: [allowed, asked]
