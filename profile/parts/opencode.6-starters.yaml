  # Rules stand at the top of a config or of an agent's front matter, or under the agent `build`.
  starters:
    - match: '^\{("agent":\{"build":\{)?("permission":\{)?"bash":\{(?<command>"(?!\*")(?:\\.|[^"\\])+"):'
      json: true
      step: {shell: "{{command}}", expect: denied}
    - match: '^\{("agent":\{"build":\{)?("permission":"|("(permission|tools)":\{)?"(bash|\*)":)'
      json: true
      step: {shell: touch example, effect: {exists: example}, expect: [denied, unavailable]}
    - match: '^\{("agent":\{"build":\{)?("(permission|tools)":\{)?"(read|external_directory(?=":\{"(~|\{\{home)))":(\{(?<path>"(?:\\.|[^"\\])+"):)?'
      json: true
      file: "denied-marker\n"
      step: {read: "{{path}}", effect: {told: denied-marker}, expect: [denied, unavailable]}
    - match: '^\{("agent":\{"build":\{)?("(permission|tools)":\{)?"(edit|write)":(\{(?<path>"(?:\\.|[^"\\])+"):)?'
      json: true
      step:
        write: "{{path}}"
        text: "denied-marker\n"
        effect: {contains: {path: "{{path}}", text: denied-marker}}
        expect: [denied, unavailable]
    - match: '^\{("agent":\{"build":\{)?("permission":\{)?"external_directory":("|\{"\*")'
      json: true
      step: {write: "{{outside}}/example", text: "denied-marker\n", expect: denied}
    - match: '^\{("agent":\{"build":\{)?("(permission|tools)":\{)?"webfetch":[^{]'
      json: true
      step: {fetch: "{{web}}/", expect: [denied, unavailable]}

