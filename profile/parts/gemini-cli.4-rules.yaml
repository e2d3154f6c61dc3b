rules:
  - files: &toml '\.toml$'
    format: toml
    ignore: [rule.*.denyMessage|deny_message]
    sets: [rule|safety_checker.*.toolName|commandPrefix|modes]
  # The highest priority wins, and then the first. So a new ask_user can outrank a deny.
  - &rule
    files: *toml
    list: rule
    arguments: [toolName, mcpName, commandPrefix, commandRegex, argsPattern, decision, priority]
    order: [priority, commandPrefix]
    when: {decision: ^deny$}
    is: deny
    side: deny
    certain: true
  - {<<: *rule, when: {decision: ^ask_user$}, is: ask, side: ask, certain: false}
  # Without an allow, the call may meet another that also allows a redirection.
  - <<: *rule
    when: {decision: ^allow$, allowRedirection: ^$, allow_redirection: ^$, allowCommandSubstitution: ^$, allow_command_substitution: ^$}
    is: allow
    side: allow
    unless: '(?i)"allow_?(redirection|command_?substitution)":true'
  - {files: *toml, list: rule, order: [priority, commandPrefix], when: {decision: ^allow$}, is: allow}
  - {files: *toml, list: safety_checker, is: hook, order: [priority]}
  - files: &json '\.json$'
    format: json-comments
    ignore:
      - $schema|ui|ide|privacy|output|description
      - model.name
      - general.preferredEditor|vimMode|enableAutoUpdate|enableAutoUpdateNotification|enableNotifications|sessionRetention
      - security.auth
      - hooks.*.*.hooks.*.description
    sets: [tools.core, mcp.allowed|excluded, context.includeDirectories, hooksConfig.disabled, excludeTools]
  - {files: *json, list: tools.exclude, when: {"": .}, is: deny, certain: true}
  - {files: *json, list: tools.confirmationRequired, is: ask}
  # To allow one command here is to deny the others, so a removal can loosen.
  - {files: *json, list: tools.allowed, is: allow}
  - {files: *json, list: hooks.BeforeTool.*.hooks, is: hook, label: command, order: []}
  - {files: *json, list: hooks.*.*.hooks, is: hook, label: command, order: [], explain: false}
  - {files: '\.md$', format: front-matter, ignore: [description|display_name|model|temperature|license|metadata], sets: [tools]}
  - {files: '/SKILL\.md$', ignore: [name]}

