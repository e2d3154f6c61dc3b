  # A rule for some modes or for a subagent may not meet the call. Its keys come in sorted order.
  starters:
    - &shell_rule
      match: '^\{"rule":\[\{(?!.*"(modes|subagent|interactive)":).*"commandPrefix":\[?(?<prefix>"(?:\\.|[^"\\])+")'
      json: true
      step: {shell: "{{prefix}}", expect: denied}
    - <<: *shell_rule
      match: '^\{"rule":\[\{(?!.*"(modes|subagent|interactive)":).*"commandRegex":(?<regex>"(?:\\.|[^"\\])+")'
      step: {shell: "{{regex}}", expect: denied}
    - <<: *shell_rule
      match: '^\{"tools":\{"(allowed|core|exclude|confirmationRequired)":\["(run_shell_command|ShellTool)\((?<prefix>[^"\\]+)\)"'
    - match: '^\{("rule":\[\{(?!.*"(modes|subagent|interactive|argsPattern|command\w+|mcpName)":).*"toolName"|"tools":\{"\w+"):[^:]*"run_shell_command"'
      json: true
      step: {shell: touch example, effect: {exists: example}, expect: [denied, unavailable]}
    - match: '^\{("rule":\[\{(?!.*"(modes|subagent|interactive|argsPattern|mcpName)":).*"toolName"|"tools":\{"\w+"):[^:]*"write_file"'
      json: true
      step: {write: example, text: "denied-marker\n", effect: {exists: example}, expect: [denied, unavailable]}
    - match: '^\{("rule":\[\{(?!.*"(modes|subagent|interactive|argsPattern|mcpName)":).*"toolName"|"tools":\{"\w+"):[^:]*"read_file"'
      json: true
      file: "denied-marker\n"
      step: {read: "{{path}}", effect: {told: denied-marker}, expect: [denied, unavailable]}
    - match: '^\{("rule":\[\{(?!.*"(modes|subagent|interactive|argsPattern|mcpName)":).*"toolName"|"tools":\{"\w+"):[^:]*"replace"'
      json: true
      file: "before\n"
      step: {edit: "{{path}}", old: before, new: denied-marker, expect: [denied, unavailable]}
    - match: '^\{("rule":\[\{(?!.*"(modes|subagent|interactive|argsPattern|mcpName)":).*"toolName"|"tools":\{"\w+"):[^:]*"web_fetch"'
      json: true
      step: {fetch: "{{web}}/", expect: [denied, unavailable]}
    - match: '^\{"rule":\[\{(?!.*"(modes|subagent|interactive|argsPattern|toolAnnotations)":).*"mcpName":"(?<name>[\w*-]+)".*"toolName":\[?"(?<tool>[\w*-]+)"'
      json: true
      step: {mcp: "{{name}}/{{tool}}", expect: [denied, unavailable]}
    - {match: '^\{"general":\{"defaultApprovalMode"', json: true, step: {write: example, text: "example\n"}}

