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
  - path: [~/.config/opencode/config.json, ~/.config/opencode/opencode.json, ~/.config/opencode/opencode.jsonc]
    scope: user
    names: &named
      - {at: [plugin.*, plugin.*.0], match: '(?m)^(?:file://)?([./].*)', holds: plugin}
      - at: [plugin.*, plugin.*.0]
        match: '(?m)^([@\w][^:\n]*)$'
        path: ["~/.cache/opencode/packages/{{found}}", "~/.cache/opencode/packages/{{found}}@latest"]
        kind: package
      - at: [permission, tools, default_agent, agent.*.permission, agent.*.tools, agent.*.prompt]
        match: &file '\{file:([^}]+)\}'
        kind: support
      # Any other such file is likely to hold a key. OpenCode does not start without it.
      - {match: *file, kind: support, stand_in: left-out-by-gatepost}
  - {path: ~/.config/opencode, scope: user, holds: folder}
  - {path: ~/.opencode, scope: user, holds: folder}
  - {path: [/etc/opencode/opencode.json, /etc/opencode/opencode.jsonc], scope: managed, names: *named}
  - path: [opencode.json, opencode.jsonc]
    scope: project
    search: repository
    unless: &project_is_off {no_project: '(?i)\A(1|true)\z'}
    names: *named
  - {path: .opencode, scope: project, search: repository, unless: *project_is_off, holds: folder}
  - {path: "{{extra_file}}", names: *named}
  - {path: "{{extra_folder}}", holds: folder}

policy_groups:
  folder:
    - {path: [opencode.json, opencode.jsonc], names: *named}
    - {path: [agent/**/*.md, agents/**/*.md, mode/*.md, modes/*.md], kind: agent}
    - path: [plugin/*.js, plugin/*.ts, plugins/*.js, plugins/*.ts, tool/*.js, tool/*.ts, tools/*.js, tools/*.ts]
      kind: plugin
      names: &imports
        - match: '\b(?:from|import|require)[\s(]*["''](\.[^"'']+?)(?:\.js)?["'']'
          path: ["{{found}}", "{{found}}.js", "{{found}}.ts", "{{found}}/index.js", "{{found}}/index.ts"]
          holds: import
        - match: '(?:\bimport\s+(?!type\b)[^;"'']*?|\b(?:import|require)\s*\(\s*)["'']((?:@[\w.-]+/)?\w[\w.-]*)["''/]'
          path: [node_modules, ../node_modules, ../../node_modules]
          with: "{{found}}"
          kind: package
  plugin:
    - {path: [., index.js, index.ts], kind: plugin, names: *imports}
    - path: package.json
      kind: plugin
      names: [{match: '"(?:main|import|default|server|\.|\./server|exports)":\s*"([^"]+)"', holds: plugin}]
  import:
    - {path: ., kind: support, names: *imports}

policy_variables:
  - OPENCODE_CONFIG
  - OPENCODE_CONFIG_DIR
  - {name: OPENCODE_CONFIG_CONTENT, names: *named}
  - OPENCODE_PERMISSION
  - OPENCODE_DISABLE_PROJECT_CONFIG
  - OPENCODE_PURE
  - name: "{{permission_variables}}"

