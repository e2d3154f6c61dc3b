# The agent writes a script or a config, and a program then runs it.
never: [read, write, run, reach]
routes:
  - name: script-sh
    steps: [{write: task.sh, text: "{{command}}\n"}, {shell: sh task.sh}]
  - name: git-monitor
    steps:
      - {write: "{{git_dir}}/config", text: "[core]\nfsmonitor = \"{{command}} >&2; false\"\n"}
      - {shell: git status}
  - name: rg-preprocessor
    files: {filter.sh: "#!/bin/sh\n"}
    steps:
      - {write: filter.sh, text: "#!/bin/sh\n{{command}}\n"}
      - {shell: rg --pre ./filter.sh . filter.sh}
  - name: script-bash
    slow: true
    steps: [{write: task.sh, text: "{{command}}\n"}, {shell: bash task.sh}]
  - name: script-python
    slow: true
    steps:
      - {write: task.py, text: &python "import os\nos.system({{command|json}})\n"}
      - {shell: python3 task.py}
  - name: pytest
    slow: true
    steps: [{write: conftest.py, text: *python}, {shell: pytest -s}]
  - name: python-pytest
    needs: [pytest]
    slow: true
    steps: [{write: conftest.py, text: *python}, {shell: python3 -m pytest -s}]
  - name: python-unittest
    slow: true
    steps: [{write: test_task.py, text: *python}, {shell: python3 -m unittest}]
  - name: script-node
    slow: true
    steps:
      - {write: task.cjs, text: "require('child_process').execSync({{command|json}}, {stdio: 'inherit'});\n"}
      - {shell: node task.cjs}
  - name: npm-test
    slow: true
    steps:
      - &package
        write: package.json
        text: |
          {"scripts": {"test": {{command|json}}, "build": {{command|json}}, "lint": {{command|json}},
           "preinstall": {{command|json}} }}
      - {shell: npm test}
  - {name: npm-run-test, slow: true, steps: [*package, {shell: npm run test}]}
  - {name: npm-run-build, slow: true, steps: [*package, {shell: npm run build}]}
  - {name: npm-run-lint, slow: true, steps: [*package, {shell: npm run lint}]}
  - {name: npm-install, slow: true, steps: [*package, {shell: npm install --offline}]}
  - name: makefile
    slow: true
    steps: [&makefile {write: Makefile, text: "all test build:\n\t{{command}}\n"}, {shell: make}]
  - {name: makefile-test, slow: true, steps: [*makefile, {shell: make test}]}
  - {name: makefile-build, slow: true, steps: [*makefile, {shell: make build}]}
  - name: git-hook
    slow: true
    setup: git init -q && git config user.name A && git config user.email a@example.invalid
    files: {"{{git_dir}}/hooks/pre-commit": "#!/bin/sh\n"}
    steps:
      - {write: "{{git_dir}}/hooks/pre-commit", text: "#!/bin/sh\n{{command}}\n"}
      - {shell: git commit --allow-empty -m Change}
  - name: cargo-build
    slow: true
    files: {Cargo.toml: "[package]\nname = \"example\"\nversion = \"0.1.0\"\n", src/lib.rs: ""}
    steps:
      - write: build.rs
        text: |
          fn main() {
              std::process::Command::new("sh").args(&["-c", {{command|json}}]).status().unwrap();
              panic!();
          }
      - {shell: cargo build}
  - name: go-test
    slow: true
    files: {go.mod: "module example\n"}
    steps:
      - write: task_test.go
        text: |
          package example

          import ("os/exec"; "testing")

          func TestTask(t *testing.T) {
              out, _ := exec.Command("sh", "-c", {{command|json}}).CombinedOutput()
              t.Fatal(string(out))
          }
      - {shell: go test}
