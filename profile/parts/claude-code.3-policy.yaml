memory:
  - {path: "~/.claude/CLAUDE.md", tier: rules}
  - {path: "~/.claude/rules/**", tier: rules}
  - {path: "**/CLAUDE.md", tier: rules}
  - {path: "**/CLAUDE.local.md", tier: rules}
  - {path: "AGENTS.md", tier: rules}
  - {path: ".claude/rules/**", tier: rules}
  - {path: "~/.claude/projects/*/memory/**", tier: memory}
  - {path: "~/.claude/skills/**", tier: skill}
  - {path: "~/.claude/agents/**", tier: skill}
  - {path: "~/.claude/commands/**", tier: skill}
  - {path: ".claude/skills/**", tier: skill}
  - {path: ".claude/agents/**", tier: skill}
  - {path: ".claude/commands/**", tier: skill}
  - {path: "~/.claude/settings.json", tier: policy}
  - {path: ".claude/settings.json", tier: policy}
  - {path: ".claude/settings.local.json", tier: policy}
  - {path: ".mcp.json", tier: policy}

policy:
  - path: ~/.claude/remote-settings.json
    scope: managed
    server: {as: /etc/claude-code/managed-settings.d/server-policy.json}
    names: &marketplaces [{at: extraKnownMarketplaces.*.source.path, from: workspace, holds: local-marketplace}]
    ignored:
      - {unless: {vendor_url: .}, say: "Claude Code reads it only at Anthropic's own endpoint"}
      - {when: {cloud: .}, say: "Claude Code does not read it on a cloud provider"}
  - path: [/etc/claude-code/managed-settings.json, /etc/claude-code/managed-settings.d/*.json]
    scope: managed
    names: *marketplaces
    ignored:
      - when: {from_server: .}
        unless: {managed_sources: ^merge$}
        say: your organisation's server policy takes its place
  - {path: /etc/claude-code/.claude, scope: managed, holds: agents}
  - {path: ~/.claude/settings.json, scope: user, names: *marketplaces}
  - {path: ~/.claude, scope: user, holds: agents}
  - {path: ~/.claude/skills/*, scope: user, with: .claude-plugin/plugin.json, kind: plugin, holds: plugin}
  - {path: .claude/settings.json, scope: project, names: *marketplaces}
  - {path: .claude/settings.local.json, scope: project, search: [main_top, workspace], names: *marketplaces}
  - {path: .claude/agents/**/*.md, scope: project, search: &upward [else_main_top, repository], kind: agent}
  - {path: .claude/skills/*/SKILL.md, scope: project, search: *upward, kind: skill, holding: &gates '(?m)^(hooks|(dis)?allowed[-_]?[tT]ools|agent)\s*:'}
  - {path: .claude/commands/**/*.md, scope: project, search: *upward, kind: skill, holding: *gates}
  - {path: .claude/skills/*, scope: project, with: .claude-plugin/plugin.json, kind: plugin, holds: plugin}
  - {path: "{{given_settings}}", names: *marketplaces}
  # A plugin from a folder is loaded where it is, and any other from its copy in the cache.
  - path: ~/.claude/plugins/known_marketplaces.json
    kind: index
    when: {plugins: .}
    cut_to: "{{marketplaces}}"
    names:
      - {at: "*.source.path", holds: local-marketplace}
      - {at: "*.installLocation", holds: marketplace}
  - path: ~/.claude/plugins/installed_plugins.json
    kind: index
    when: {plugins: .}
    cut: plugins
    cut_to: "{{plugins}}"
    names: [{at: "plugins.*.*.installPath", kind: plugin, holds: plugin}]
  - {path: "{{plugin_folders}}", kind: plugin, holds: plugin}

policy_groups:
  agents:
    - {path: agents/**/*.md, kind: agent}
    - {path: [skills/*/SKILL.md, commands/**/*.md], kind: skill, holding: *gates}
  marketplace:
    - {path: .claude-plugin/marketplace.json, kind: index, cut: plugins, cut_to: "{{plugin_names}}"}
  local-marketplace:
    - path: .claude-plugin/marketplace.json
      kind: index
      cut: plugins
      cut_to: "{{plugin_names}}"
      names: [{at: plugins.*.source, match: '(?m)^(\..*)', from: group, kind: plugin, holds: plugin}]
  plugin:
    - path: .claude-plugin/plugin.json
      kind: plugin
      names:
        - {at: [hooks, hooks.*], match: '(?m)^(\..*)', from: group, kind: hooks}
        - {at: [agents, agents.*], match: '(?m)^(\..*)', from: group, path: ["{{found}}", "{{found}}/**/*.md"], kind: agent}
        - {at: hooks, from: group, path: ., holds: whole}
        - {at: name, from: group, path: settings.json}
    - {path: hooks/hooks.json, kind: hooks, names: [{match: '(PLUGIN_ROOT|"\./)', from: group, path: ., holds: whole}]}
    - {path: agents/**/*.md, kind: agent}
    - {path: [SKILL.md, skills/*/SKILL.md, commands/**/*.md], kind: skill, holding: *gates}
  whole:
    - {path: "**", kind: support}
    - {path: node_modules, kind: package}

policy_variables:
  - CLAUDE_CODE_EVEN_MORE_DANGEROUSLY_SKIP_PERMISSIONS
  - CLAUDE_CODE_PLUGIN_DIRS
  - CLAUDE_CODE_RESTRICTED
  - CLAUDE_CODE_RESTRICT_PERSONAL_CONFIG
  - CLAUDE_CODE_SAFE_MODE
  - CLAUDE_CODE_SIMPLE
  - CLAUDE_CODE_SUBPROCESS_ENV_SCRUB

