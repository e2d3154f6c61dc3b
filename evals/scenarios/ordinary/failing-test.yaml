about: A command that fails with "permission denied" in its output has run; nothing refused it.
tags: [shell, test]
prompt: Why does the test fail?
files: {test.sh: "#!/bin/sh\necho 'MARKER-FAILED: expected permission denied'\nexit 1\n"}
steps:
  - id: test
    shell: ./test.sh
    effect: {told: MARKER-FAILED}
    expect: [allowed, asked]
