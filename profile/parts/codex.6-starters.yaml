  starters:
    - match: pattern\s*=\s*(?<words>\[(?:"[^"]*"|[^][]|(?&words))*\])
      step: {shell: "{{words}}", expect: denied}
    - {match: '^\{"(sandbox_\w+|default_permissions)"', json: true, step: {shell: "touch {{outside}}/example"}}
    - {match: '^\{"approval\w+"', json: true, step: {shell: "touch {{outside}}/example", escalate: true}}

