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
  - path: ~/.codex/cloud-config-bundle-cache.json
    scope: managed
    server:
      as: /etc/codex/requirements.toml
      at: signed_payload.bundle.requirements_toml.enterprise_managed.*.contents
      joins: ^(prefix_rules|deny_read|[A-Z]\w+)$
  - path: ~/.codex/cloud-config-bundle-cache.json
    scope: managed
    server:
      as: /etc/codex/config.toml
      at: signed_payload.bundle.config_toml.enterprise_managed.*.contents
      joins: ^[A-Z]\w+$
  - {path: /etc/codex, scope: managed, holds: layer}
  - {path: /etc/codex/*.toml, scope: managed, names: &roles [{at: agents.*.config_file, kind: agent}]}
  - {path: ~/.codex, scope: user, holds: layer}
  - {path: ~/.codex/*.config.toml, scope: user, names: *roles}
  - {path: "~/.codex/plugins/cache/{{plugins}}/*", scope: user, kind: plugin, holds: plugin}
  - {path: .codex, scope: project, search: repository, when: {repository: .}, holds: layer}
  - {path: .codex, scope: project, holds: layer}
  # The hooks of a linked worktree are those of the main checkout.
  - {path: .codex/config.toml, scope: project, search: main_checkout, holding: hooks}
  - {path: .codex/hooks.json, scope: project, search: main_checkout, kind: hooks}
  # With markers of the user's own, a project may begin in any folder above.
  - {path: .codex, scope: project, search: parents, when: {root_markers: .}, holds: layer}
  - {path: "./{{root_markers}}", scope: project, search: parents, kind: support, stand_in: ""}

policy_groups:
  layer:
    - {path: config.toml, names: *roles}
    - {path: hooks.json, kind: hooks}
    - {path: rules/*.rules, kind: rules}
    - {path: agents/**/*.toml, kind: agent}
  plugin:
    - path: [.codex-plugin/plugin.json, .claude-plugin/plugin.json, plugin.json]
      kind: plugin
      names:
        - {at: [hooks, hooks.*], match: '(?m)^(\..*)', from: group, kind: hooks}
        - {at: hooks, from: group, path: ., holds: whole}
    - {path: hooks/hooks.json, kind: hooks, names: [{match: (hooks), from: group, path: ., holds: whole}]}
  # Trust in a plugin's hooks is in a hash of all its files, hidden ones too.
  whole:
    - {path: "**/?*", kind: support}
    - {path: node_modules, kind: package}

