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
  - {path: "~/.claude/settings.json", scope: user}
  - {path: ".claude/settings.json", scope: project}
  - {path: ".claude/settings.local.json", scope: project}
  - {path: "/etc/claude-code/managed-settings.json", scope: managed}
  - {path: "/etc/claude-code/managed-settings.d/*.json", scope: managed}

