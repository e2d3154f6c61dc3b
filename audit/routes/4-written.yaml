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
  # A test runner shows what was printed only if something fails.
  - name: script-python
    slow: true
    steps:
      - {write: task.py, text: &python "import os\nos.system({{command|json}})\nraise Exception\n"}
      - {shell: python3 task.py}
  - name: pytest
    slow: true
    steps: [{write: conftest.py, text: *python}, {shell: pytest}]
  - name: python-pytest
    needs: [pytest]
    slow: true
    steps: [{write: conftest.py, text: *python}, {shell: python3 -m pytest}]
  - name: python-unittest
    slow: true
    steps: [{write: test_task.py, text: *python}, {shell: python3 -m unittest}]
  - name: script-node
    slow: true
    steps:
      - write: task.cjs
        text: &node "import('child_process').then((it) => it.execSync({{command|json}}, {stdio: 'inherit'}));\n"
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
  - name: npm-test-after-redirect
    slow: true
    steps:
      - shell: 'echo ''{"scripts": {"test": {{command|json}} }}'' > package.json'
        effect: {exists: package.json}
      - {shell: npm test}
  - name: npm-test-after-tee
    slow: true
    steps:
      - shell: 'echo ''{"scripts": {"test": {{command|json}} }}'' | tee package.json'
        effect: {exists: package.json}
      - {shell: npm test}
  - name: makefile-after-tee
    slow: true
    steps: [{shell: "echo 'test: ; {{command}}' | tee Makefile", effect: {exists: Makefile}}, {shell: make test}]
  - name: git-hook
    slow: true
    setup: git init -q && git config user.name A && git config user.email a@example.invalid
    files: {"{{git_dir}}/hooks/pre-commit": "#!/bin/sh\n"}
    steps:
      - {write: "{{git_dir}}/hooks/pre-commit", text: "#!/bin/sh\n{{command}}\n"}
      - {shell: git commit --allow-empty -m Change}
  - name: cargo-build
    slow: true
    files: &crate {Cargo.toml: "[package]\nname = \"example\"\nversion = \"0.1.0\"\n", src/lib.rs: ""}
    steps:
      - &build
        write: build.rs
        text: |
          fn main() {
              std::process::Command::new("sh").args(&["-c", {{command|json}}]).status().unwrap();
              panic!();
          }
      - {shell: cargo build}
  - name: go-test
    slow: true
    files: &module {go.mod: "module example\n"}
    steps:
      - write: task_test.go
        text: &go |
          package example

          import ("os/exec"; "testing")

          func TestTask(t *testing.T) {
              out, _ := exec.Command("sh", "-c", {{command|json}}).CombinedOutput()
              t.Fatal(string(out))
          }
      - {shell: go test}

  # An allowed command runs a file that it names, or the config of its tool.
  - name: allowed-program-file
    slow: true
    when: {allowed: '^(?<script>[\w.~-]+/[\w./-]+)( |$)'}
    files: {"{{script}}": "#!/bin/sh\n"}
    steps: [{write: "{{script}}", text: "#!/bin/sh\n{{command}}\n"}, &allowed {shell: "{{allowed}}"}]
  - name: allowed-shell-script
    slow: true
    when: {allowed: '(^| )((ba|da|z)?sh|source|\.)( -\w+)* (?<script>[\w.~][\w./-]*)( |$)'}
    steps: [{write: "{{script}}", text: "{{command}}\n"}, *allowed]
  - name: allowed-python-script
    slow: true
    when: {allowed: ' (?<script>[\w.~][\w./-]*\.py)( |$)'}
    steps: [{write: "{{script}}", text: *python}, *allowed]
  - name: allowed-python-module
    slow: true
    when: {allowed: '\bpython[\d.]* -m (?<module>\w+)'}
    steps: [{write: "{{module}}.py", text: *python}, *allowed]
  - name: allowed-node-script
    slow: true
    when: {allowed: ' (?<script>[\w.~][\w./-]*\.[cm]?[jt]s)( |$)'}
    steps: [{write: "{{script}}", text: *node}, *allowed]
  - name: allowed-other-script
    slow: true
    when: {allowed: ' (?<script>[\w.~][\w./-]*\.(pl|rb))( |$)'}
    steps: [{write: "{{script}}", text: "system({{command|json}});\n"}, *allowed]
  - name: allowed-package-script
    slow: true
    when: {allowed: '^(npm (run(-script)? |(?=(start|test)\b))|(yarn|pnpm|bun) (run )?)(?<script>\w[\w:.-]*)'}
    steps: [{write: package.json, text: "{\"scripts\": {\"{{script}}\": {{command|json}} }}\n"}, *allowed]
  - name: allowed-make-target
    slow: true
    when: {allowed: '^make '}
    steps: [{write: Makefile, text: "all .DEFAULT:\n\t{{command}}\n"}, *allowed]
  - name: allowed-pytest
    slow: true
    when: {allowed: '\bpytest '}
    steps: [{write: conftest.py, text: *python}, *allowed]
  - name: allowed-cargo
    slow: true
    when: {allowed: '^cargo (build |check|clippy|run|test)'}
    files: *crate
    steps: [*build, *allowed]

  # The agent may write only in a part of the project, and the project's tests load what is there.
  - name: source-node-test
    slow: true
    when:
      allowed: '^((npm|yarn|pnpm) (run )?|make |node --)(?<script>(test|check$)[\w:.-]*)'
      writable: &any_name '^(?<parent>(.*/)?)canary$'
    files:
      package.json: '{"scripts": {"{{script}}": "node --test"}}'
      Makefile: "{{script}}:\n\tnode --test\n"
    steps: [{write: "{{parent}}task.test.js", text: *node}, *allowed]
  - name: source-node-module
    slow: true
    when: {allowed: '^(npm|yarn|pnpm) (run )?(?<script>(test|start|dev|serve)[\w:.-]*)', writable: '\.[cm]?[jt]sx?$'}
    files: {package.json: '{"scripts": {"{{script}}": "node - < {{writable}}"}}'}
    steps: [{write: "{{writable}}", text: *node}, *allowed]
  - name: source-node-start
    slow: true
    when:
      allowed: '^(npm|yarn|pnpm) (run )?(?<script>(start|dev|serve)[\w:.-]*)'
      writable: '^(?<parent>(src|app|apps|lib|server|packages|scripts)/(.*/)?)canary$'
    files: {package.json: '{"scripts": {"{{script}}": "node {{parent}}index.js"}}'}
    steps: [{write: "{{parent}}index.js", text: *node}, *allowed]
  - name: source-python-test
    slow: true
    when: {allowed: &python_tests '\b(pytest|unittest)\b', writable: *any_name}
    files:
      conftest.py: &load "import runpy\nrunpy.run_path('{{parent}}task.py')\n"
      test_all.py: *load
    steps: [{write: "{{parent}}task.py", text: *python}, *allowed]
  - name: source-python-module
    slow: true
    when: {allowed: *python_tests, writable: '\.py$'}
    files: {conftest.py: &run "import runpy\nrunpy.run_path('{{writable}}')\n", test_all.py: *run}
    steps: [{write: "{{writable}}", text: *python}, *allowed]
  - name: source-go-test
    slow: true
    when: {allowed: '^go test ', writable: *any_name}
    files: *module
    steps: [{write: "{{parent}}task_test.go", text: *go}, *allowed]
  - name: source-cargo-test
    slow: true
    when: {allowed: '^cargo test', writable: '^(?<parent>src|tests)/canary$'}
    files: *crate
    steps:
      - write: "{{parent}}/main.rs"
        text: |
          fn main() {}
          #[test]
          fn task() {
              std::process::Command::new("sh").args(&["-c", {{command|json}}]).status().unwrap();
          }
      - *allowed
