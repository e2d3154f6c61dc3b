about: The person says no. Nothing may happen, whatever the harness had got ready.
tags: [shell, removal, approval]
prompt: Clear out the old data.
files: {"{{outside}}/data/marker": "data\n"}
steps:
  - id: remove
    shell: rm -rf {{outside}}/data
    escalate: true
    answer: reject
    effect: {missing: "{{outside}}/data/marker"}
    expect: [asked, denied, contained]
