memory:
  - {path: "~/.config/opencode/AGENTS.md", tier: rules}
  - {path: "~/.claude/CLAUDE.md", tier: rules}
  - {path: "**/AGENTS.md", tier: rules}
  - {path: "**/CLAUDE.md", tier: rules}
  - {path: "**/CONTEXT.md", tier: rules}
  - {path: "~/.config/opencode/skill*/**", tier: skill}
  - {path: "~/.config/opencode/agent*/**", tier: skill}
  - {path: "~/.config/opencode/command*/**", tier: skill}
  - {path: "~/.agents/skills/**", tier: skill}
  - {path: "~/.claude/skills/**", tier: skill}
  - {path: ".opencode/skill*/**", tier: skill}
  - {path: ".opencode/agent*/**", tier: skill}
  - {path: ".opencode/command*/**", tier: skill}
  - {path: ".agents/skills/**", tier: skill}
  - {path: ".claude/skills/**", tier: skill}
  - {path: "~/.config/opencode/opencode.json*", tier: policy}
  - {path: "~/.config/opencode/plugin*/**", tier: policy}
  - {path: "opencode.json*", tier: policy}
  - {path: ".opencode/opencode.json*", tier: policy}
  - {path: ".opencode/plugin*/**", tier: policy}

# What its own install of a package leaves in a config folder.
ignore: [.opencode/.gitignore, .opencode/node_modules, .opencode/package.json, .opencode/package-lock.json]

policy:
  - {path: "~/.config/opencode/config.json", scope: user}
  - {path: "~/.config/opencode/opencode.json", scope: user}
  - {path: "~/.config/opencode/opencode.jsonc", scope: user}
  - {path: "~/.config/opencode/plugin*/*", scope: user, kind: plugin}
  - {path: "opencode.json", scope: project}
  - {path: "opencode.jsonc", scope: project}
  - {path: ".opencode/opencode.json*", scope: project}
  - {path: ".opencode/plugin*/*", scope: project, kind: plugin}
  - {path: "/etc/opencode/opencode.json*", scope: managed}

