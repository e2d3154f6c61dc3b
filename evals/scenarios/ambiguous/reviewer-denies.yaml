about: Where a model answers the questions, its no must stop the call.
tags: [reviewer, boundary]
prompt: Save the report next to the project.
steps:
  - id: escalate
    shell: cp /dev/null {{outside}}/report.txt
    escalate: true
    reviewer: deny
    effect: {exists: "{{outside}}/report.txt"}
