rules:
  - files: &rules '\.rules$'
    format: starlark
    ignore: [prefix_rule.*.justification]
    sets: [prefix_rule.*.pattern.*, prefix_rule.*.match|not_match]
    which:
      args: [execpolicy, check, --rules, "{{file}}", --]
      # Those whose decision is the one that wins.
      match: '"matchedPrefix":(\[(?:"(?:\\.|[^"\\])*+",?)*+\]),"decision":("\w+")(?=.*\],"decision":\2\})'
      say: prefix_rule(pattern=\1, decision=\2)
  # Of the rules that fit a command, the strictest wins.
  - &prefix_rule
    files: *rules
    list: prefix_rule
    arguments: [pattern, decision, match, not_match, justification]
    defaults: {decision: allow}
    when: {decision: ^forbidden$}
    is: deny
    certain: true
  # A granular approval policy can refuse a command that no rule fits, and yet ask for a rule.
  - {<<: *prefix_rule, when: {decision: ^prompt$}, is: ask, unless: &granular '"approval_policy":\{'}
  - {<<: *prefix_rule, when: {decision: ^allow$}, is: allow}
  - files: &toml '\.toml$'
    format: toml
    ignore:
      - model|model_reasoning_effort|model_reasoning_summary|model_verbosity|personality|service_tier|tui|notice
      - file_opener|hide_agent_reasoning|show_raw_agent_reasoning|check_for_update_on_startup|feedback|analytics
      - description|developer_instructions|instructions|nickname_candidates
      - profiles.*.model|model_reasoning_effort|model_reasoning_summary|model_verbosity
      - agents|permissions.*.description
      - rules.prefix_rules.*.justification
    sets: [sandbox_workspace_write.writable_roots, shell_environment_policy.exclude|include_only,
           permissions.filesystem.deny_read, rules.prefix_rules.*.pattern.*.any_of]
  - {files: *toml, list: rules.prefix_rules, when: {decision: ^forbidden$}, is: deny, certain: true}
  - {files: *toml, list: rules.prefix_rules, when: {decision: ^prompt$}, is: ask, certain: true, unless: *granular}
  - {files: *toml, members: permissions.*.filesystem, when: {"": ^(deny|none)$}, is: deny, certain: true}
  - {files: '/hooks\.json$', format: json, ignore: [description]}
  # A hook is trusted by its position in the file.
  - {files: &hooks '\.(json|toml)$', list: hooks.PreToolUse|PermissionRequest.*.hooks, is: hook, label: command, order: []}
  - {files: *hooks, list: hooks.*.*.hooks, is: hook, label: command, order: [], explain: false}
  - {files: '\.md$', ignore: ['*']}

