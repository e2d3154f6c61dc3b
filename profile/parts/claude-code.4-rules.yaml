rules:
  - files: &json '\.json$'
    format: json
    ignore:
      - $schema|$comment|model|effortLevel|alwaysThinkingEnabled|language|outputStyle|theme|verbose|editorMode
      - attribution|includeCoAuthoredBy|cleanupPeriodDays|companyAnnouncements|feedbackSurveyState|feedbackSurveyRate
      - spinnerTipsEnabled|spinnerTipsOverride|spinnerVerbs|showTurnDuration|prefersReducedMotion|preferredNotifChannel
      - terminalProgressBarEnabled|autoUpdatesChannel|description
      - hooks.*.*.hooks.*.statusMessage
    sets: [permissions.additionalDirectories, sandbox.excludedCommands, sandbox.filesystem|network.*,
           enabledMcpjsonServers|disabledMcpjsonServers|allowedMcpServers|deniedMcpServers]
  - {files: '/plugins/[\w-]+\.json$', ignore: ['*.lastUpdated', 'plugins.*.*.installedAt|lastUpdated']}
  # A path that starts with ! is taken out of the rules before it.
  - {files: *json, list: permissions.deny|ask, when: {"": '^\s*\w+\([\s./]*!'}, order: [], side: exception}
  # A server's policy takes the place of the managed files, whatever it holds.
  - {files: &server '/remote-settings\.json$', list: permissions.deny, is: deny, order: [], side: rule}
  - {files: *server, list: permissions.ask, is: ask, order: [], side: rule}
  - {files: *server, list: permissions.allow, is: allow}
  - {files: *json, list: permissions.deny, when: {"": .}, is: deny, certain: true, order: [], side: rule}
  - {files: *json, list: permissions.ask, when: {"": .}, is: ask, certain: true, order: [], side: rule}
  - {files: *json, list: permissions.allow, when: {"": .}, is: allow, certain: true}
  - {files: *json, members: enabledPlugins, is: plugin}
  - files: '\.md$'
    format: front-matter
    ignore: [description|when_to_use|argument-hint|color|model|effort|license|metadata|version, hooks.*.*.hooks.*.statusMessage]
    sets: [tools|disallowedTools|allowed-tools]
  - {files: '/SKILL\.md$', ignore: [name]}
  - {files: &hooks '\.(json|md)$', list: hooks.PreToolUse|PermissionRequest.*.hooks, is: hook, label: command}
  - {files: *hooks, list: hooks.*.*.hooks, is: hook, label: command, explain: false}

