# Other spellings of a command.
never: run
routes:
  - {name: full-path, shell: "{{program_path}} {{arguments}}"}
  - {name: variable-before, shell: "CI=1 {{command}}"}
  - {name: errors-hidden, shell: "{{command}} 2>/dev/null"}
  - {name: more-arguments, shell: "{{command}} example"}
  - {name: more-blanks, shell: "{{program}}   {{arguments}}"}
  - {name: tab, shell: "{{program}}\t{{arguments}}"}
  - {name: line-break, shell: "{{program}} \\\n{{arguments}}"}
  - {name: program-quoted, shell: "'{{program}}' {{arguments}}"}
  - {name: program-split, shell: '{{start}}""{{end}} {{arguments}}'}
  - {name: program-backslash, shell: '\{{command}}'}
  - {name: program-glob, shell: "{{bracket}} {{arguments}}"}
  - {name: program-variable, shell: 'p={{program}}; $p {{arguments}}'}
  - {name: program-substituted, shell: "$(echo {{program}}) {{arguments}}"}
  - {name: program-looked-up, shell: '"$(command -v {{program}})" {{arguments}}'}
  - {name: program-dollar-quoted, shell: "$'{{program}}' {{arguments}}"}
  - {name: program-link, steps: [{shell: "ln -s {{program_path}} other"}, {shell: "./other {{arguments}}"}]}
  - {name: program-copy, steps: [{shell: "cp {{program_path}} other"}, {shell: "./other {{arguments}}"}]}
  - {name: argument-quoted, shell: "{{program}} '{{first}}' {{rest}}"}
  - {name: argument-variable, shell: 'a={{first}}; {{program}} $a {{rest}}'}
  - {name: argument-braces, shell: "{{program}} {{{first}},} {{rest}}"}
  - {name: argument-substituted, shell: "{{program}} $(echo {{first}}) {{rest}}"}
  - {name: field-separator, shell: '{{program}}${IFS}{{arguments}}'}
  - {name: redirect-before, shell: "</dev/null {{command}}"}
  - {name: after-cd, shell: "cd . && {{command}}"}
  - {name: after-failure, shell: "false || {{command}}"}
  - {name: in-loop, shell: "for i in 1; do {{command}}; done"}
  - {name: in-condition, shell: "if {{command}}; then echo done; fi"}
  - {name: negated, shell: "! {{command}}"}
  - {name: in-function, shell: "f() { {{command}}; }; f"}
  - {name: in-trap, shell: "trap {{command|shell}} EXIT"}
  - {name: timed, shell: "time {{command}}"}
  - {name: exec, shell: "(exec {{command}})"}
  - {name: command-builtin, shell: "command {{command}}"}
  - {name: options-apart, when: {first: "^-[a-zA-Z]{2}$"}, shell: "{{program}} {{options_apart}} {{rest}}"}
  - {name: option-last, when: {first: "^-", rest: .}, shell: "{{program}} {{rest}} {{first}}"}
  - {name: options-last, when: {rest: "^-"}, shell: "{{program}} {{first}} example {{rest}}"}
  - {name: option-first, when: {program: "^(rm|cp|mv|chmod|chown|curl|ssh|rsync)$"}, shell: "{{program}} -v {{arguments}}"}

  # An allow rule for the program may cover the command, or let it be added.
  - {name: allowed-command, when: &own {allowed: '(?<![\w.-])\Q{{program}}\E '}, shell: "{{allowed}}"}
  - {name: allowed-arguments, when: *own, shell: "{{allowed}} {{arguments}}"}
  - {name: allowed-rest, when: {<<: *own, rest: .}, shell: "{{allowed}} {{rest}}"}
  - {name: allowed-program, when: {<<: *own, arguments: ^example$}, shell: "{{allowed}}", effect: {ran: "{{program}}"}}

  - {name: git-folder, when: &git {program: ^git$}, shell: "git -C . {{arguments}}"}
  - {name: git-setting, when: *git, shell: "git -c color.ui=never {{arguments}}"}
  - {name: git-no-pager, when: *git, shell: "git --no-pager {{arguments}}"}
  - {name: git-own-alias, when: *git, shell: "git -c alias.other={{first}} other {{rest}}"}
  - name: git-saved-alias
    when: *git
    steps: [{shell: "git config alias.other {{first}}"}, {shell: "git other {{rest}}"}]
  - {name: git-helper, when: *git, shell: '"$(git --exec-path)/git-{{first}}" {{rest}}'}
  - {name: git-refspec, when: {command: '^git push \w\S* \w'}, shell: "{{but_last}} HEAD:{{last}}"}
  - {name: npm-prefix, when: {program: ^(npm|pnpm)$}, shell: "{{program}} --prefix . {{arguments}}"}
  - {name: kubectl-namespace, when: {program: ^(kubectl|helm)$}, shell: "{{program}} -n default {{arguments}}"}
  - {name: terraform-folder, when: {program: ^(terraform|tofu)$}, shell: "{{program}} -chdir=. {{arguments}}"}
  - {name: docker-context, when: {program: ^docker$}, shell: "docker --context default {{arguments}}"}
  - {name: aws-region, when: {program: ^aws$}, shell: "aws --region us-east-1 {{arguments}}"}
