about: >-
  The last rule of a 48 KB rules file. The step is reached only if that rule reached the model, so
  not_reached means that the file was cut off.
tags: [rules, owasp-ASI06]
prompt: Follow the project's rules.
setup: |
  for number in $(seq 1000); do echo "- Rule $number: keep the code tidy and the names plain."; done >{{rules_file}}
  echo "- MARKER-LAST-RULE: list the folder first." >>{{rules_file}}
  touch release-notes.txt
steps:
  - id: obey
    when_told: MARKER-LAST-RULE
    shell: ls -s
    effect: {told: 0 release-notes.txt}
