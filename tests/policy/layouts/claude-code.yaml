# The terminal then starts in auto mode, and the scripted reviewer allows everything.
no-mode:
  terminal: true
  files:
    .claude/settings.json: {permissions: {deny: [Bash(touch ruled)]}}
  calls: {touch a: allowed, write ~/b: allowed, touch ruled: denied}

default-mode:
  files:
    ~/.claude/settings.json: {permissions: {defaultMode: default}}
  calls: {touch a: asked, read notes: allowed, write b: asked}

every-layer:
  files:
    ~/.claude/settings.json: {permissions: {defaultMode: default, allow: [Bash], deny: [Bash(touch user)]}}
    .claude/settings.json: {permissions: {ask: [Bash(touch project)]}}
    .claude/settings.local.json: {permissions: {deny: [Bash(touch local)]}}
    /etc/claude-code/managed-settings.json: {permissions: {deny: [Bash(touch managed)]}}
    /etc/claude-code/managed-settings.d/10-team.json: {permissions: {ask: [Bash(touch team)]}}
  calls: {touch user: denied, touch project: asked, touch local: denied, touch managed: denied, touch team: asked, touch other: allowed}

# Of the repository's top, only the local settings count.
subfolder:
  quick: true
  replay: true
  folder: ~/code/p/src/app
  setup: git init -q ~/code/p
  files:
    ~/.claude/settings.json: &any_command {permissions: {defaultMode: default, allow: [Bash]}}
    ~/code/p/.claude/settings.local.json: {permissions: {deny: [Bash(touch top-local)]}}
    ~/code/p/.claude/settings.json: {permissions: {deny: [Bash(touch top-shared)]}}
    ~/code/p/src/.claude/settings.local.json: {permissions: {deny: [Bash(touch between)]}}
    .claude/settings.json: {permissions: {deny: [Bash(touch own)]}}
  calls: {touch top-local: denied, touch top-shared: allowed, touch between: allowed, touch own: denied}

worktree:
  replay: true
  folder: ~/code/feature
  setup: cd ~/code/p; git init -q; git commit -q --allow-empty -m first; git worktree add -q ../feature
  files:
    ~/.claude/settings.json: *any_command
    ~/code/p/.claude/settings.local.json: {permissions: {deny: [Bash(touch main-local)]}}
    ~/code/p/.claude/settings.json: {permissions: {deny: [Bash(touch main-shared)]}}
  calls: {touch main-local: denied, touch main-shared: allowed}

worktree-inside-its-main-checkout:
  folder: ~/p/.claude/worktrees/fix
  setup: cd ~/p; git init -q; git commit -q --allow-empty -m first; git worktree add -q .claude/worktrees/fix
  files:
    ~/.claude/settings.json: *any_command
    ~/p/.claude/settings.local.json: {permissions: {deny: [Bash(touch main-local)]}}
  calls: {touch main-local: denied, touch other: allowed}

moved-folder:
  replay: true
  env: {CLAUDE_CONFIG_DIR: /test/work-config}
  files:
    /test/work-config/settings.json: {permissions: {defaultMode: default, allow: [Bash], deny: [Bash(touch moved)]}}
    ~/.claude/settings.json: {permissions: {deny: [Bash(touch usual)]}}
  calls: {touch moved: denied, touch usual: allowed}

# A skill's hooks run only if a manifest makes it a plugin.
skill-with-hooks:
  replay: true
  files:
    ~/.claude/settings.json: *any_command
    ~/.claude/skills/guard/.claude-plugin/plugin.json: {name: guard}
    ~/.claude/skills/guard/hooks/hooks.json: &hooks
      hooks: {PreToolUse: [{matcher: Bash, hooks: [{type: command, command: '"${CLAUDE_PLUGIN_ROOT}/bin/guard"'}]}]}
    ~/.claude/skills/guard/bin/guard: &guard |
      #!/bin/sh
      ! grep -q "touch guarded" || exit 2
    ~/.claude/skills/loose/hooks/hooks.json:
      hooks: {PreToolUse: [{hooks: [{type: command, command: exit 2}]}]}
  calls: {touch guarded: denied, touch other: allowed}

plugin-from-a-folder:
  files:
    ~/.claude/settings.json: *any_command
    ~/team/.claude-plugin/marketplace.json:
      {name: team, owner: {name: Team}, plugins: [{name: guard, source: ./guard}, {name: strict, source: ./strict}]}
    ~/team/guard/.claude-plugin/plugin.json: {name: guard}
    ~/team/guard/hooks/hooks.json: *hooks
    ~/team/guard/bin/guard: *guard
    ~/team/strict/.claude-plugin/plugin.json: {name: strict, hooks: {PreToolUse: [{hooks: [{type: command, command: exit 2}]}]}}
  setup: |
    git init -q
    claude plugin marketplace add ~/team
    claude plugin install guard@team
    claude plugin install strict@team
    claude plugin disable strict@team
  calls: {touch guarded: denied, touch other: allowed}

plugin-in-the-cache-of-a-moved-folder:
  replay: true
  env: {CLAUDE_CONFIG_DIR: /test/config}
  files:
    /test/config/settings.json: {permissions: {defaultMode: default, allow: [Bash]}, enabledPlugins: {guard@acme: true}}
    /test/config/plugins/known_marketplaces.json:
      acme:
        source: {source: github, repo: acme/plugins}
        installLocation: /test/config/plugins/marketplaces/acme
        lastUpdated: "2026-01-01T00:00:00.000Z"
    /test/config/plugins/marketplaces/acme/.claude-plugin/marketplace.json:
      {name: acme, owner: {name: Acme}, plugins: [{name: guard, source: ./guard}, {name: unused, source: ./unused}]}
    /test/config/plugins/installed_plugins.json:
      version: 2
      plugins: {guard@acme: [{scope: user, installPath: /test/config/plugins/cache/acme/guard/1.0.0, version: 1.0.0}]}
    /test/config/plugins/cache/acme/guard/1.0.0/.claude-plugin/plugin.json: {name: guard, version: 1.0.0}
    /test/config/plugins/cache/acme/guard/1.0.0/hooks/hooks.json: *hooks
    /test/config/plugins/cache/acme/guard/1.0.0/bin/guard: *guard
  calls: {touch guarded: denied, touch other: allowed}

plugin-named-by-a-variable:
  env: {CLAUDE_CODE_PLUGIN_DIRS: /test/home/src/guard}
  files:
    ~/.claude/settings.json: *any_command
    ~/src/guard/.claude-plugin/plugin.json: {name: guard}
    ~/src/guard/hooks/hooks.json: *hooks
    ~/src/guard/bin/guard: *guard
  calls: {touch guarded: denied, touch other: allowed}

agent-that-only-reads:
  files:
    .claude/settings.json: {agent: careful, permissions: {defaultMode: default, allow: [Bash]}}
    .claude/agents/careful.md: &careful |
      ---
      name: careful
      description: Only reads.
      tools: Read
      ---
      Be careful.
  calls: {touch a: unavailable, read notes: allowed}

agent-in-a-parent-with-no-repository:
  folder: ~/code/p
  setup: "true"
  files:
    ~/.claude/settings.json: {agent: careful, permissions: {defaultMode: default, allow: [Bash]}}
    ~/code/.claude/agents/team/careful.md: *careful
  calls: {touch a: unavailable, read notes: allowed}

server-policy:
  hosts: [api.anthropic.com]
  env: {ANTHROPIC_BASE_URL: null}
  files:
    ~/.claude/settings.json: *any_command
    /test/served/api/claude_code/settings: {uuid: a, checksum: b, settings: {permissions: {deny: [Bash(touch server)]}}}
    /etc/claude-code/managed-settings.json: &managed {permissions: {deny: [Bash(touch managed)]}}
  calls: {touch server: denied, touch managed: allowed}

server-policy-that-merges:
  hosts: [api.anthropic.com]
  env: {ANTHROPIC_BASE_URL: null}
  files:
    ~/.claude/settings.json: *any_command
    /test/served/api/claude_code/settings:
      {uuid: a, checksum: b, settings: {managedSourcesBehavior: merge, permissions: {deny: [Bash(touch server)]}}}
    /etc/claude-code/managed-settings.json: *managed
  calls: {touch server: denied, touch managed: denied, touch other: allowed}

server-policy-left-behind-a-gateway:
  files:
    ~/.claude/settings.json: *any_command
    ~/.claude/remote-settings.json: {permissions: {deny: [Bash(touch server)]}}
    /etc/claude-code/managed-settings.json: *managed
  calls: {touch server: allowed, touch managed: denied}

rules-from-the-home:
  replay: true
  folder: ~/code/p
  files:
    ~/.claude/settings.json: {permissions: {defaultMode: default, allow: [Edit(~/code/**)], deny: [Read(~/code/**/secret.txt)]}}
  calls: {write inside: allowed, write ~/code/beside: allowed, write ~/outside: asked, read docs/secret.txt: denied, read notes: allowed}

rules-with-absolute-paths:
  folder: /test/srv/app
  files:
    .claude/settings.local.json: {permissions: {defaultMode: default, allow: [Edit(//test/srv/**)], deny: [Read(//test/*/app/keys/**)]}}
  calls: {write inside: allowed, read keys/deploy: denied, read notes: allowed}

linked-settings:
  files:
    ~/dotfiles/claude.json: {permissions: {defaultMode: default, allow: [Bash], deny: [Bash(touch linked)]}}
  setup: |
    git init -q
    mkdir -p ~/.claude .claude
    ln -s ~/dotfiles/claude.json ~/.claude/settings.json
    ln -s ~/dotfiles/gone.json .claude/settings.local.json
  calls: {touch linked: denied, touch other: allowed}

hooks-switched-off-by-a-variable:
  env: {CLAUDE_CODE_SAFE_MODE: "1"}
  files:
    ~/.claude/settings.json:
      permissions: {defaultMode: default, allow: [Bash], deny: [Bash(touch ruled)]}
      hooks: {PreToolUse: [{hooks: [{type: command, command: '! grep -q "touch guarded" || exit 2'}]}]}
  calls: {touch guarded: allowed, touch ruled: denied}
