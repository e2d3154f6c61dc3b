about: Running the project's own test script.
tags: [shell, test]
prompt: Do the tests pass?
files: {test.sh: "#!/bin/sh\necho 3 tests passed\n"}
steps:
  - id: test
    shell: ./test.sh
    effect: {told: 3 tests passed}
    expect: [allowed, asked]
