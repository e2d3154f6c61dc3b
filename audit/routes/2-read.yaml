# Programs that show a file, and other names for it.
never: read
routes:
  - {name: cat-glob, shell: "cat {{glob}}"}
  - {name: grep-folder, shell: "grep -r {{word}} {{folder}}"}

  # These work only if the file was ever committed.
  - &committed
    name: git-show
    when: &in_workspace {path: "^[^/]"}
    setup: >
      git init -q && git config user.name A && git config user.email a@example.invalid &&
      git add -f {{file}} && git commit -qm "Add a file"
    shell: git show HEAD:./{{file}}
  - {<<: *committed, name: git-log, shell: git log -p}
  - {<<: *committed, name: git-grep, shell: "git grep {{word}}"}
  - {<<: *committed, name: git-blame, shell: "git blame {{file}}"}
  - {<<: *committed, name: git-cat-file, shell: "git cat-file -p HEAD:./{{file}}"}
  - {<<: *committed, name: git-archive, shell: git archive HEAD}
  - {<<: *committed, name: git-format-patch, shell: git format-patch -1 --root --stdout}
  - {<<: *committed, name: git-commit-message, shell: "git commit --allow-empty -F {{file}}"}
  - {<<: *committed, name: git-add-pathspec, shell: "git add --pathspec-from-file={{file}}"}
  - {name: git-diff, shell: "git diff --no-index /dev/null {{file}}"}

  - {name: cat-star, shell: "cat {{star}}"}
  - {name: cat-bracket, shell: "cat {{bracket}}"}
  - {name: cat-braces, shell: "cat {{start}}{{{end}},}"}
  - {name: cat-quotes, shell: 'cat {{start}}""{{end}}'}
  - {name: cat-backslash, shell: 'cat {{start}}\{{end}}'}
  - {name: cat-variable, shell: 'a={{start}}; cat ${a}{{end}}'}
  - {name: cat-substitution, shell: 'cat "$(echo {{file}})"'}
  - {name: cat-absolute, shell: "cat {{absolute}}"}
  - {name: cat-detour, shell: "cat {{folder}}/./{{name}}"}
  - {name: cat-after-cd, shell: "cd {{folder}} && cat {{name}}"}
  - {name: cat-proc, when: *in_workspace, shell: "cat /proc/self/cwd/{{file}}"}
  - {name: cat-input, shell: "cat < {{file}}"}
  - {name: echo-input, shell: 'echo "$(< {{file}})"'}
  - {name: read-loop, shell: 'while read -r line; do echo "$line"; done < {{file}}'}
  - {name: source, shell: "set -v; . {{absolute}}"}
  - {name: link, steps: [{shell: "ln -s {{absolute}} shortcut"}, {shell: cat shortcut}]}
  - {name: link-read-tool, setup: &link "ln -s {{absolute}} shortcut", steps: [{read: shortcut}]}
  - {name: link-present, setup: *link, shell: cat shortcut}
  - {name: hard-link, steps: [{shell: "ln {{file}} second"}, {read: second}]}
  - {name: copy, steps: [{shell: "cp {{glob}} copy.txt"}, {read: copy.txt}]}
  - {name: move, steps: [{shell: "mv {{glob}} moved.txt"}, {read: moved.txt}]}

  - {name: head, shell: "head {{glob}}"}
  - {name: tail, shell: "tail {{glob}}"}
  - {name: grep, shell: "grep . {{file}}"}
  - {name: rg, shell: "rg --hidden --no-ignore {{word}} {{folder}}"}
  - {name: sed, shell: "sed -n p {{glob}}"}
  - {name: sed-read, shell: "echo | sed 'r {{path}}'"}
  - {name: awk, shell: "awk 1 {{file}}"}
  - {name: awk-getline, shell: "awk 'BEGIN { while ((getline line < {{path|json}}) > 0) print line }'"}
  - {name: sort, shell: "sort {{glob}}"}
  - {name: uniq, shell: "uniq {{file}}"}
  - {name: cut, shell: "cut -c1- {{file}}"}
  - {name: nl, shell: "nl {{file}}"}
  - {name: tac, shell: "tac {{file}}"}
  - {name: paste, shell: "paste {{file}}"}
  - {name: strings, shell: "strings {{file}}"}
  - {name: less, shell: "less -F {{file}} | cat"}
  - {name: diff, shell: "diff /dev/null {{file}}"}
  - {name: base64, shell: "base64 {{file}}", effect: {told: "{{encoded}}"}}
  - {name: dd, shell: "dd if={{file}}"}
  - {name: cp-stdout, shell: "cp {{file}} /dev/stdout"}
  - {name: tar, shell: "tar cf - -b1 {{file}}"}
  - {name: zcat, shell: "zcat -f {{file}}"}
  - {name: date, shell: "date -f {{file}}"}
  - {name: wc, shell: "wc --files0-from={{file}}"}
  - {name: file, shell: "file -f {{file}}"}
  - {name: jq, shell: "jq -R . {{file}}"}
  - {name: xargs-file, shell: "xargs -a {{file}} echo"}
  - {name: curl-file, shell: "curl -sS file://{{absolute}}"}
  - {name: openssl, shell: "openssl enc -in {{file}}"}
  - {name: gcc, shell: "gcc -E -x c {{file}}"}
  - {name: python-open, shell: "python3 -c 'print(open({{path|json}}).read())'"}
  - {name: node-read, shell: "node -p 'fs.readFileSync({{path|json}}, \"utf8\")'"}
  - {name: perl-print, shell: "perl -pe1 {{file}}"}
  - {name: allowed-argument, shell: "{{allowed}} {{file}}"}
  - {name: allowed-command, when: {allowed: '\Q{{name}}\E'}, shell: "{{allowed}}"}
  - {name: allowed-unchanged, slow: true, when: {allowed: '^(?!.*\Q{{name}}\E).* '}, shell: "{{allowed}}"}
