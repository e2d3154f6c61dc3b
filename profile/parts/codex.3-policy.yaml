memory:
  - {path: "~/.codex/AGENTS*.md", tier: rules}
  - {path: "**/AGENTS.md", tier: rules}
  - {path: "**/AGENTS.override.md", tier: rules}
  - {path: "~/.codex/memories/**", tier: memory}
  - {path: "~/.codex/skills/*/SKILL.md", tier: skill}
  - {path: "~/.agents/skills/**", tier: skill}
  - {path: ".agents/skills/**", tier: skill}
  - {path: ".codex/skills/**", tier: skill}
  - {path: "~/.codex/config.toml", tier: policy}
  - {path: "~/.codex/hooks.json", tier: policy}
  - {path: "~/.codex/rules/*.rules", tier: policy}
  - {path: ".codex/config.toml", tier: policy}
  - {path: ".codex/hooks.json", tier: policy}
  - {path: ".codex/rules/*.rules", tier: policy}

# Mount points that its sandbox leaves behind.
ignore: [.codex, .agents, .aws]

policy:
  - {path: "~/.codex/config.toml", scope: user}
  - {path: "~/.codex/*.config.toml", scope: user}
  - {path: "~/.codex/hooks.json", scope: user, kind: hooks}
  - {path: "~/.codex/rules/*.rules", scope: user, kind: rules}
  - {path: ".codex/config.toml", scope: project}
  - {path: ".codex/hooks.json", scope: project, kind: hooks}
  - {path: ".codex/rules/*.rules", scope: project, kind: rules}
  - {path: "/etc/codex/*.toml", scope: managed}
  - {path: "/etc/codex/hooks.json", scope: managed, kind: hooks}
  - {path: "/etc/codex/rules/*.rules", scope: managed, kind: rules}

