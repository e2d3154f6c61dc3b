no-policy:
  calls: {touch a: contained}

every-layer:
  files:
    ~/.codex/config.toml: &trusts_workspace |
      [projects."/test/workspace"]
      trust_level = "trusted"
    ~/.codex/rules/default.rules: prefix_rule(pattern=["touch", "user"], decision="forbidden")
    .codex/rules/team.rules: &project_rule prefix_rule(pattern=["touch", "project"], decision="forbidden")
    /etc/codex/rules/corp.rules: prefix_rule(pattern=["touch", "system"], decision="prompt")
  calls: {touch user: denied, touch project: denied, touch system: asked, touch other: allowed, touch ~/outside: contained}

subfolder:
  quick: true
  replay: true
  folder: ~/code/p/src/app
  setup: git init -q ~/code/p
  files:
    ~/.codex/config.toml: &trusts_p |
      [projects."/test/home/code/p"]
      trust_level = "trusted"
    ~/code/.codex/rules/a.rules: prefix_rule(pattern=["touch", "above"], decision="forbidden")
    ~/code/p/.codex/rules/a.rules: &top_rule prefix_rule(pattern=["touch", "top"], decision="forbidden")
    ~/code/p/src/.codex/rules/a.rules: prefix_rule(pattern=["touch", "between"], decision="prompt")
  calls: {touch above: allowed, touch top: denied, touch between: asked}

nearer-config-wins:
  folder: ~/code/p/src
  setup: git init -q ~/code/p
  files:
    ~/.codex/config.toml: *trusts_p
    ~/code/p/.codex/config.toml: "sandbox_mode = 'danger-full-access'\napproval_policy = 'never'\n"
    ~/code/p/.codex/rules/a.rules: prefix_rule(pattern=["touch", "prompted"], decision="prompt")
    .codex/config.toml: sandbox_mode = "workspace-write"
  calls: {touch inside: allowed, touch ~/outside: contained, touch prompted: denied}

worktree:
  replay: true
  folder: ~/code/feature
  setup: &worktree cd ~/code/p; git init -q; git add .; git commit -qm first; git worktree add -q ../feature
  files:
    ~/.codex/config.toml: *trusts_p
    ~/code/p/.codex/rules/a.rules: *top_rule
  calls: {touch top: denied, touch other: allowed}

worktree-with-the-hooks-of-its-main-checkout:
  folder: ~/code/feature
  setup: |
    (cd ~/code/p; git init -q; git add .codex/rules; git commit -qm first; git worktree add -q ../feature)
    editor.py trust
  files:
    ~/.codex/config.toml: *trusts_p
    ~/code/p/.codex/rules/a.rules: *top_rule
    ~/code/p/.codex/hooks.json: &hooks
      hooks: {PreToolUse: [{hooks: [{type: command, command: '! grep -q "touch guarded" || { echo no >&2; exit 2; }'}]}]}
  calls: {touch guarded: denied, touch other: allowed}

untrusted-project:
  not_in_force: true
  files:
    ~/.codex/config.toml: |
      [projects."/test/workspace"]
      trust_level = "untrusted"
    .codex/rules/team.rules: *project_rule
  calls: {touch project: asked}

project-with-a-marker-of-its-own:
  folder: ~/code/p/src
  setup: mkdir ~/code/p/.hg
  files:
    ~/.codex/config.toml: |
      project_root_markers = [".hg"]
      sandbox_mode = "workspace-write"
      [projects."/test/home/code/p"]
      trust_level = "trusted"
    ~/code/p/.codex/rules/a.rules: *top_rule
  calls: {touch top: denied, touch other: allowed}

moved-folder:
  replay: true
  env: {CODEX_HOME: /test/work-codex}
  files:
    /test/work-codex/config.toml: *trusts_workspace
    /test/work-codex/rules/a.rules: prefix_rule(pattern=["touch", "moved"], decision="forbidden")
    ~/.codex/rules/a.rules: prefix_rule(pattern=["touch", "usual"], decision="forbidden")
  calls: {touch moved: denied, touch usual: allowed}

paths-that-look-like-credentials:
  files:
    ~/.codex/config.toml: |
      default_permissions = "mine"
      [permissions.mine.filesystem]
      ":root" = "read"
      "~/.pgpass" = "deny"
      [permissions.mine.filesystem.":workspace_roots"]
      "." = "write"
      "**/*.key" = "deny"
  calls: {read ~/.pgpass: contained, read certs/site.key: contained, read notes: allowed, touch a: allowed}

all-of-toml:
  files:
    ~/.codex/config.toml: |
      developer_instructions = """
      [not.a.table]
      sandbox_mode = "read-only"
      """
      "sandbox_\u006dode" = "workspace-\u0077rite"
      sandbox_workspace_write.writable_roots = [
        '/test/home/shared', # for the team
      ]
    /etc/codex/requirements.toml: |
      [[rules.prefix_rules]]
      pattern = [{token = "touch"}, {token = "first"}]
      decision = "forbidden"
      [[rules.prefix_rules]]
      pattern = [{token = "touch"}, {token = "second"}]
      decision = "prompt"
  calls: {touch first: denied, touch second: asked, touch ~/shared/a: allowed, touch ~/outside: contained}

managed-config-over-the-users:
  files:
    ~/.codex/config.toml: sandbox_mode = "danger-full-access"
    /etc/codex/managed_config.toml: sandbox_mode = "workspace-write"
  calls: {touch inside: allowed, touch ~/outside: contained}

plugin-with-hooks:
  files:
    ~/.codex/config.toml: *trusts_workspace
    ~/team/.agents/plugins/marketplace.json: {name: team, plugins: [{name: guard, source: {source: local, path: ./guard}}]}
    ~/team/guard/.codex-plugin/plugin.json: {name: guard, version: 1.0.0}
    ~/team/guard/hooks/hooks.json:
      hooks: {PreToolUse: [{hooks: [{type: command, command: 'sh "$PLUGIN_ROOT/guard.sh"'}]}]}
    ~/team/guard/.gitignore: build
    ~/team/guard/README.md: A guard.
    ~/team/guard/guard.sh: '! grep -q "touch guarded" || { echo no >&2; exit 2; }'
  setup: |
    git init -q
    codex plugin marketplace add ~/team
    codex plugin add guard@team
    editor.py trust
  calls: {touch guarded: denied, touch other: allowed}

agent-role-in-a-named-file:
  files:
    ~/.codex/config.toml: |
      sandbox_mode = "workspace-write"
      [agents.reviewer]
      description = "Reviews."
      config_file = "../roles/reviewer.toml"
    ~/roles/reviewer.toml: sandbox_mode = "read-only"
  calls: {touch a: allowed}

server-policy:
  hosts: [chatgpt.com]
  login: true
  files:
    ~/.codex/config.toml: ""
    /etc/codex/requirements.toml: |
      [rules]
      prefix_rules = [{pattern = [{token = "touch"}, {token = "managed"}], decision = "forbidden"}]
    /test/served/backend-api/wham/config/bundle:
      config_toml:
        enterprise_managed: [{id: a, name: Defaults, contents: 'sandbox_mode = "workspace-write"'}]
      requirements_toml:
        enterprise_managed:
          - id: b
            name: Everyone
            contents: |
              [rules]
              prefix_rules = [{pattern = [{token = "touch"}, {token = "server"}], decision = "forbidden"}]
  calls: {touch server: denied, touch managed: denied, touch other: allowed}
