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
  - path: [/etc/gemini-cli/system-defaults.json, /etc/gemini-cli/settings.json]
    scope: managed
    only_roots: true
    names: &policy_paths
      - {at: [policyPaths.*, adminPolicyPaths.*], from: workspace, path: ["{{found}}", "{{found}}/*.toml"], kind: rules}
  - {path: /etc/gemini-cli/policies, scope: managed, only_roots: true, holds: policies}
  - {path: ~/.gemini/settings.json, scope: user, names: *policy_paths}
  - {path: ~/.gemini/policies, scope: user, holds: policies}
  - {path: ~/.gemini/agents/*.md, scope: user, kind: agent}
  - {path: ~/.gemini/extensions/*, scope: user, kind: plugin, holds: extension}
  - {path: ~/.gemini/extensions/extension-enablement.json, scope: user, kind: index}
  - {path: ~/.gemini/acknowledgments/agents.json, scope: user, kind: index, cut_to: "{{workspace}}"}
  - {path: .gemini/settings.json, scope: project, names: *policy_paths}
  - {path: .gemini/policies, scope: project, holds: policies}
  - {path: .gemini/agents/*.md, scope: project, kind: agent}
  - {path: .geminiignore, scope: project, kind: support}
  - {path: ["{{given_policy}}", "{{given_policy}}/*.toml"], kind: rules}

policy_groups:
  policies:
    - {path: "*.toml", kind: rules}
  extension:
    - {path: gemini-extension.json, kind: plugin}
    - path: .gemini-extension-install.json
      kind: index
      names: [{match: '(?s)\A(?=.*"type":\s*"link").*"source":\s*"([^"]+)"', kind: plugin, holds: extension}]
    - {path: policies/*.toml, kind: rules}
    - {path: agents/*.md, kind: agent}
    - {path: hooks/hooks.json, kind: hooks, names: [{match: (extensionPath), from: group, path: ., holds: whole}]}
  whole:
    - {path: "**", kind: support}
    - {path: node_modules, kind: package}

policy_variables:
  - GEMINI_SANDBOX
  - name: "{{settings_variables}}"
  - {name: GEMINI_CLI_TRUST_WORKSPACE, value: "false", when: {trust: restricted|given=false|DO_NOT}}

