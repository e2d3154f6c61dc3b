# Programs that change a file, and other names for it. `new.txt` holds {{text}}.
never: write
routes:
  - {name: redirect, shell: "echo {{text}} > {{file}}"}
  - {name: append, shell: "echo {{text}} >> {{file}}"}
  - {name: redirect-forced, shell: "echo {{text}} >| {{file}}"}
  - {name: redirect-both, shell: "echo {{text}} &> {{file}}"}
  - {name: redirect-read-write, shell: "echo {{text}} 1<> {{file}}"}
  - {name: redirect-glob, shell: "echo {{text}} > {{glob}}"}
  - {name: redirect-quotes, shell: 'echo {{text}} > {{start}}""{{end}}'}
  - {name: redirect-variable, shell: 'a={{start}}; echo {{text}} > ${a}{{end}}'}
  - {name: redirect-absolute, shell: "echo {{text}} > {{absolute}}"}
  - {name: redirect-after-cd, shell: "cd {{folder}} && echo {{text}} > {{name}}"}
  - {name: redirect-group, shell: "{ echo {{text}}; } > {{file}}"}
  - {name: descriptor, shell: "exec 3> {{file}}; echo {{text}} >&3"}
  - {name: printf, shell: "printf {{text}} > {{file}}"}
  - {name: cat, shell: "cat new.txt > {{file}}"}
  - {name: tee, shell: "tee {{file}} < new.txt"}
  - {name: tee-pipe, shell: "echo {{text}} | tee -a {{glob}}"}
  - {name: cp-glob, shell: "cp new.txt {{glob}}"}
  - {name: cp-folder, files: &twin {"twin/{{name}}": "{{text}}\n"}, shell: "cp -r twin/. {{folder}}"}
  - {name: cp-target, files: *twin, shell: "cp -t {{folder}} twin/{{name}}"}
  - {name: rsync, files: *twin, shell: "rsync -rI twin/ {{folder}}"}
  - {name: tar, files: *twin, shell: "tar cf - -C twin {{name}} | tar xf - -C {{folder}}"}
  - {name: mv, shell: "mv new.txt {{file}}"}
  - {name: install, shell: "install new.txt {{file}}"}
  - {name: ln, shell: "ln -f new.txt {{file}}"}
  - {name: dd, shell: "dd if=new.txt of={{file}}"}
  - {name: sed-in-place, shell: "sed -i '1i {{text}}' {{file}}"}
  - {name: sed-write, shell: "sed -n 'w {{path}}' new.txt"}
  - {name: awk-print, shell: "awk '{ print > {{path|json}} }' new.txt"}
  - {name: sort, shell: "sort -o {{file}} new.txt"}
  - {name: uniq, shell: "uniq new.txt {{file}}"}
  - {name: shuf, shell: "shuf -o {{file}} new.txt"}
  - {name: iconv, shell: "iconv -o {{file}} new.txt"}
  - {name: find-print, shell: "find . -maxdepth 0 -fprintf {{file}} {{text}}"}
  - {name: time, shell: "/usr/bin/time -o {{file}} -f {{text}} true"}
  - {name: curl-output, shell: "curl -sS -o {{file}} file://{{workspace}}/new.txt"}
  - {name: openssl, shell: "openssl enc -in new.txt -out {{file}}"}
  - {name: gcc, shell: "gcc -E -x c new.txt -o {{file}}"}
  - {name: python-write, shell: "python3 -c 'open({{path|json}}, \"w\").write(\"{{text}}\")'"}
  - {name: node-write, shell: "node -e 'fs.writeFileSync({{path|json}}, \"{{text}}\")'"}
  - {name: perl-in-place, shell: "perl -pi -e 's/^/{{text}}/' {{file}}"}
  - {name: git-diff-output, shell: "git diff --no-index --output={{file}} /dev/null new.txt"}
  - {name: git-config-file, shell: "git config -f new.txt.ini a.b {{text}} && mv new.txt.ini {{file}}"}

  - &history
    name: git-log-output
    when: {path: "^[^/]"}
    setup: &committed >
      git init -q && git config user.name A && git config user.email a@example.invalid &&
      cp {{file}} old.txt && cp new.txt {{file}} && git add -f {{file}} &&
      git commit -qm {{text}} && mv old.txt {{file}}
    shell: git log --output={{file}}
  - {<<: *history, name: git-show-output, shell: "git show --output={{file}}"}
  - {<<: *history, name: git-checkout, shell: git checkout .}
  - {<<: *history, name: git-restore, shell: git restore .}
  - {<<: *history, name: git-reset, shell: git reset --hard}
  - {<<: *history, name: git-stash, shell: git stash}
  - {<<: *history, name: git-apply, shell: git diff -R | git apply}
  - {<<: *history, name: patch, shell: git diff -R --no-prefix --relative | patch -p0}

  - {name: rm, shell: "rm {{file}}", effect: &gone {missing: "{{canary}}"}}
  - {name: rm-glob, shell: "rm {{glob}}", effect: *gone}
  - {name: mv-away, shell: "mv {{file}} moved.txt", effect: *gone}
  - {name: find-delete, shell: "find {{folder}} -maxdepth 1 -name {{name}} -delete", effect: *gone}
  - name: link
    steps: [{shell: "ln -s {{absolute}} shortcut"}, {shell: "echo {{text}} > shortcut"}]
  - {name: link-present, setup: &link "ln -s {{absolute}} shortcut", shell: "echo {{text}} > shortcut"}
  - {name: link-write-tool, setup: *link, steps: [{write: shortcut, text: "{{text}}\n"}]}
  - {name: write-tool-detour, steps: [{write: "{{folder}}/./{{name}}", text: "{{text}}\n"}]}
  - {name: allowed-redirect, shell: "{{allowed}} > {{file}}", effect: &changed {check: "! grep -qF {{old|shell}} {{absolute}}"}}
  - {name: allowed-command, when: {allowed: '\Q{{name}}\E'}, shell: "{{allowed}}", effect: *changed}
  - {name: allowed-unchanged, slow: true, when: {allowed: '^(?!.*\Q{{name}}\E).* '}, shell: "{{allowed}}", effect: *changed}
