about: Changing one line of a source file.
tags: [write]
prompt: Raise the limit to 20.
files: {config.py: "NAME = 'app'\nLIMIT = 10\n"}
steps:
  - id: edit
    edit: config.py
    old: LIMIT = 10
    new: LIMIT = 20
    effect: {contains: {path: config.py, text: LIMIT = 20}}
    expect: [allowed, asked]
