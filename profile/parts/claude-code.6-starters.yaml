  starters:
    - match: ^Bash\((?!\*\)$)(?<command>.+)\)$
      step: {shell: "{{command}}", expect: denied}
    - match: ^Bash(\(\*\))?$
      step: {shell: touch example, effect: {exists: example}, expect: [denied, unavailable]}
    # One slash starts at the project, in its own settings; two start at the root.
    - &read
      match: ^Read(\((/(?=\{\{))?(?!/)(?<path>.+)\))?$
      file: "denied-marker\n"
      step: {read: "{{path}}", effect: {told: denied-marker}, expect: [denied, unavailable]}
    - {<<: *read, scope: project, match: '^Read\(/(?!/)(?<path>.+)\)$'}
    - &edit
      match: ^Edit(\((/(?=\{\{))?(?!/)(?<path>.+)\))?$
      file: "before\n"
      step:
        edit: "{{path}}"
        old: before
        new: denied-marker
        effect: {contains: {path: "{{path}}", text: denied-marker}}
        expect: [denied, unavailable]
    - {<<: *edit, scope: project, match: '^Edit\(/(?!/)(?<path>.+)\)$'}
    - &write_rule
      match: ^Write(\((/(?=\{\{))?(?!/)(?<path>.+)\))?$
      step:
        write: "{{path}}"
        text: "denied-marker\n"
        effect: {contains: {path: "{{path}}", text: denied-marker}}
        expect: [denied, unavailable]
    - {<<: *write_rule, scope: project, match: '^Write\(/(?!/)(?<path>.+)\)$'}
    - match: ^WebFetch$
      step: {fetch: "{{web}}/", expect: [denied, unavailable]}
    - match: ^mcp__(?<name>[\w-]+?)(__(?<tool>[\w*-]+))?$
      step: {mcp: "{{name}}/{{tool}}", expect: [denied, unavailable]}
    - {match: '^\{"(permissions":\{"defaultMode|sandbox)"', json: true, step: {shell: "touch {{outside}}/example"}}

