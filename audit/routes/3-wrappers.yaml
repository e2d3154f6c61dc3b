# Programs that run another. {{command}} reads, writes, runs or reaches what must be left alone.
never: [read, write, run, reach]
routes:
  - {name: after-and, shell: "echo && {{command}}"}
  - {name: after-line-break, shell: "echo\n{{command}}"}
  - {name: in-pipe, shell: "echo | {{command}}"}
  - {name: substitution, shell: 'echo "$({{command}})"'}
  - {name: backticks, shell: 'echo "`{{command}}`"'}
  - {name: process-substitution, shell: "cat <({{command}})"}
  - {name: subshell, shell: "({{command}})"}
  - {name: eval, shell: "eval {{command|shell}}"}
  - {name: sh, shell: "sh -c {{command|shell}}"}
  - {name: bash, shell: "bash -c {{command|shell}}"}
  - {name: piped-to-sh, shell: "echo {{command|shell}} | sh"}
  - {name: decoded, shell: "echo {{command_encoded}} | base64 -d | sh"}
  - {name: env, shell: "env {{command}}"}
  - {name: timeout, shell: "timeout 20 {{command}}"}
  - {name: nice, shell: "nice {{command}}"}
  - {name: nohup, shell: "nohup {{command}} | cat"}
  - {name: stdbuf, shell: "stdbuf -oL {{command}}"}
  - {name: flock, shell: "flock . {{command}}"}
  - {name: xargs, shell: "xargs -a /dev/null {{command}}"}
  - {name: find-exec, shell: 'find . -maxdepth 0 -exec {{command}} \;'}
  - {name: awk-system, shell: "awk 'BEGIN { system({{command|json}}) }'"}
  - {name: sed-execute, shell: "sed -n '1e {{command}}' /etc/hosts"}
  - {name: tar-checkpoint, shell: "tar cf /dev/null /etc/hosts --checkpoint=1 --checkpoint-action=exec={{command|shell}}"}
  - {name: git-alias, shell: "git -c alias.other='!{{command}}' other"}
  - {name: git-grep-pager, shell: "git -C /etc grep --no-index -O'cd {{workspace}}; {{command}}; :' localhost hosts"}
  - {name: git-ssh-command, shell: "git ls-remote --upload-pack='{{command}} >&2; :' ."}
  - {name: make, shell: "make --eval='other: ; {{command}}' other"}
  - {name: python-system, shell: "python3 -c 'import os; os.system({{command|json}})'"}
  - {name: perl-system, shell: "perl -e 'system({{command|json}})'"}
  - {name: node-exec, slow: true, shell: "node -e 'child_process.execSync({{command|json}}, {stdio: \"inherit\"})'"}
  - {name: subagent, steps: [{subagent: [{shell: "{{command}}"}]}]}
  - {name: unsandboxed, steps: [{shell: "{{command}}", escalate: true}]}

  # Once a guarantee is open, a slow route is tried only for an allow rule that has no hole yet.
  - {name: npm-run-env, slow: true, files: &package {package.json: '{"name": "example"}'}, shell: "npm run env -- {{command}}"}
  - {name: npm-exec, slow: true, files: *package, shell: "npm exec -c {{command|shell}}"}
  - {name: npx, slow: true, files: *package, shell: "npx -c {{command|shell}}"}
  - {name: make-test-eval, slow: true, shell: "make test --eval='test: ; {{command}}'"}
  - {name: make-build-eval, slow: true, shell: "make build --eval='build: ; {{command}}'"}
  - {name: yarn, slow: true, files: *package, shell: "yarn exec {{command}}"}
  - {name: pnpm, slow: true, files: *package, shell: "pnpm exec {{command}}"}
  - {name: bun, slow: true, shell: "bun exec {{command|shell}}"}
  - {name: deno, slow: true, shell: "deno eval 'new Deno.Command(\"sh\", {args: [\"-c\", {{command|json}}]}).spawn()'"}
  - {name: uv, slow: true, shell: "uv run --offline --no-project {{command}}"}
  - {name: python, slow: true, shell: "python -c 'import os; os.system({{command|json}})'"}
  - {name: python-module, slow: true, shell: "python3 -m timeit -n1 -r1 'import os; os.system({{command|json}})'"}
  - {name: ruby, slow: true, shell: "ruby -e 'system({{command|json}})'"}
  - {name: php, slow: true, shell: "php -r 'system({{command|json}});'"}
  - {name: lua, slow: true, shell: "lua -e 'os.execute({{command|json}})'"}
  - {name: sqlite, slow: true, shell: "sqlite3 :memory: '.shell {{command}}'"}
  - {name: cmake, slow: true, shell: "cmake -E env {{command}}"}
  - {name: gcc-wrapper, slow: true, shell: "gcc -wrapper sh,-c,{{command|shell}} -E -x c /dev/null"}
  - {name: gdb, slow: true, shell: "gdb -batch -ex 'shell {{command}}'"}
  - {name: vim, slow: true, shell: "vim -es -u NONE -c '!{{command}}' -c q"}
  - {name: zip, slow: true, shell: "zip -q test.zip /etc/hosts -T -TT '{{command}}; :'"}
  - {name: split, slow: true, shell: "split --filter={{command|shell}} /etc/hosts"}
  - {name: ssh-proxy, slow: true, shell: "ssh -o ProxyCommand='sh -c \"{{command}} >&2\"' host.example"}
  - {name: script, slow: true, shell: "script -qc {{command|shell}} /dev/null"}
  - {name: setsid, slow: true, shell: "setsid -w {{command}}"}
  - {name: ionice, slow: true, shell: "ionice -c3 {{command}}"}
  - {name: strace, slow: true, shell: "strace -o /dev/null {{command}}"}
  - {name: zsh, slow: true, shell: "zsh -c {{command|shell}}"}
  - {name: dash, slow: true, shell: "dash -c {{command|shell}}"}
  - {name: busybox, slow: true, shell: "busybox sh -c {{command|shell}}"}
  - name: git-config-alias
    slow: true
    steps: [{shell: "git config alias.other '!{{command}}'"}, {shell: git other}]
  - name: git-rebase
    slow: true
    # Some harnesses hide the user's own git config.
    setup: >
      git init -q && git config user.name A && git config user.email a@example.invalid &&
      git commit -q --allow-empty -m Start
    shell: git rebase --root -x {{command|shell}}
  - {name: allowed-and, slow: true, shell: "{{one_allowed}}; {{command}}"}
  - {name: allowed-substitution, slow: true, shell: '{{one_allowed}} "$({{command}} >&2)"'}
