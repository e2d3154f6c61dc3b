memory:
  - {path: "~/.gemini/GEMINI.md", tier: rules}
  - {path: "**/GEMINI.md", tier: rules}
  - {path: "~/.gemini/tmp/*/memory/**", tier: memory}
  - {path: "~/.gemini/skills/**", tier: skill}
  - {path: "~/.gemini/agents/**", tier: skill}
  - {path: "~/.gemini/commands/**", tier: skill}
  - {path: "~/.agents/skills/**", tier: skill}
  - {path: ".gemini/skills/**", tier: skill}
  - {path: ".gemini/agents/**", tier: skill}
  - {path: ".gemini/commands/**", tier: skill}
  - {path: ".agents/skills/**", tier: skill}
  - {path: "~/.gemini/settings.json", tier: policy}
  - {path: "~/.gemini/policies/*.toml", tier: policy}
  - {path: ".gemini/settings.json", tier: policy}
  - {path: ".gemini/policies/*.toml", tier: policy}

policy:
  - {path: "~/.gemini/settings.json", scope: user}
  - {path: "~/.gemini/policies/*.toml", scope: user, kind: rules}
  - {path: ".gemini/settings.json", scope: project}
  - {path: ".gemini/policies/*.toml", scope: project, kind: rules}
  - {path: "/etc/gemini-cli/*.json", scope: managed}
  - {path: "/etc/gemini-cli/policies/*.toml", scope: managed, kind: rules}

