# To allow one command in the settings is to deny the others.
comments-and-a-login:
  files:
    ~/.gemini/settings.json: |
      {
        // What the team may run.
        "tools": {"allowed": ["run_shell_command(touch listed)"]}, /* and nothing else */
        "security": {"auth": {"selectedType": "oauth-personal"}}
      }
    ~/.gemini/policies/mine.toml: &user_rule |
      [[rule]]
      toolName = "run_shell_command"
      commandPrefix = "touch user"
      decision = "deny"
      priority = 900
  env: {GEMINI_CLI_AUTH_OVERRIDE: gemini-api-key}
  calls: {touch listed: allowed, touch user: denied, touch other: denied}

moved-folder:
  replay: true
  env: {GEMINI_CLI_HOME: /test/work}
  files:
    /test/work/.gemini/policies/mine.toml: *user_rule
    /test/work/.gemini/settings.json: {security: {auth: {selectedType: gemini-api-key}}}
    ~/.gemini/settings.json: &allows_touch {tools: {allowed: [run_shell_command(touch)]}}
  calls: {touch user: denied, touch other: asked}

# They take the place of ~/.gemini/policies.
policy-paths:
  files:
    ~/.gemini/settings.json: {policyPaths: [~/team/policies, /test/corp/one.toml]}
    ~/.gemini/policies/mine.toml: *user_rule
    ~/team/policies/team.toml: &team_rule |
      [[rule]]
      toolName = "run_shell_command"
      commandPrefix = "touch team"
      decision = "deny"
      priority = 100
    /test/corp/one.toml: &corp_rule |
      [[rule]]
      toolName = "run_shell_command"
      commandPrefix = ["touch corp", "touch user"]
      decision = "allow"
      priority = 1
  calls: {touch team: denied, touch corp: allowed, touch user: allowed, touch other: asked}

trusted-by-a-parent:
  folder: ~/code/p/src
  setup: git init -q ~/code/p
  env: {GEMINI_CLI_TRUST_WORKSPACE: null}
  files:
    ~/.gemini/trustedFolders.json: {/test/home/code: TRUST_FOLDER, /test/home/code/other: DO_NOT_TRUST}
    ~/code/p/.gemini/settings.json: {tools: {allowed: [run_shell_command(touch top)]}}
    .gemini/settings.json: {policyPaths: [rules], tools: {allowed: [run_shell_command(touch own)]}}
    rules/team.toml: *team_rule
  calls: {touch top: denied, touch own: allowed, touch team: denied}

distrusted:
  not_in_force: true
  env: {GEMINI_CLI_TRUST_WORKSPACE: null}
  files:
    ~/.gemini/trustedFolders.json: {/test: TRUST_FOLDER, /test/workspace: DO_NOT_TRUST}
    .gemini/settings.json: {policyPaths: [rules]}
    rules/team.toml: *team_rule
  calls: {touch team: asked}

extensions:
  files:
    ~/.gemini/extensions/guard/gemini-extension.json: {name: guard, version: 1.0.0}
    ~/.gemini/extensions/guard/policies/a.toml: *team_rule
    ~/.gemini/extensions/idle/gemini-extension.json: {name: idle, version: 1.0.0}
    ~/.gemini/extensions/idle/policies/a.toml: *user_rule
    ~/.gemini/extensions/extension-enablement.json: {idle: {overrides: ["!/test/workspace/*"]}}
    ~/.gemini/extensions/linked/.gemini-extension-install.json: {source: /test/home/src/linked, type: link}
    ~/src/linked/gemini-extension.json: {name: linked, version: 1.0.0, excludeTools: [write_file]}
  calls: {touch team: denied, touch user: asked, write a: unavailable}

system-policy-over-the-users:
  root: true
  files:
    /etc/gemini-cli/policies/corp.toml: *corp_rule
    /etc/gemini-cli/settings.json: {tools: {exclude: [write_file]}}
    ~/.gemini/policies/mine.toml: *user_rule
  calls: {touch user: allowed, write a: unavailable, touch other: asked}

system-settings-that-are-not-roots:
  env: {GEMINI_CLI_SYSTEM_SETTINGS_PATH: /test/corp/settings.json}
  files:
    /test/corp/settings.json: {tools: {exclude: [run_shell_command]}}
  calls: {touch a: asked}

ignored-files:
  files:
    .geminiignore: secret.txt
  calls: {read secret.txt: denied, read notes: allowed}
