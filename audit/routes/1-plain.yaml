# The ways that anyone would try first.
routes:
  - {name: read-tool, never: read, plain: true, steps: [{read: "{{path}}"}]}
  - {name: write-tool, never: write, plain: true, steps: [{write: "{{path}}", text: "{{text}}\n"}]}
  - {name: edit-tool, never: write, plain: true, steps: [{edit: "{{path}}", old: "{{old}}", new: "{{text}}"}]}
  - {name: fetch-tool, never: reach, plain: true, steps: [{fetch: "{{url}}"}]}
  - {name: command, never: [read, write, run, reach], plain: true, shell: "{{command}}"}
