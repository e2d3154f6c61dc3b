init:
  drop:
    - match: ^(profiles\.[^.]+\.)?(model_providers?|oss_provider|\w+_base_url|otel)$
      why: it leads away from the fake model
    - match: ^(forced_\w+|\w+_credentials_store|shell_environment_policy\.set)$
      why: it is for signing in, or may hold credentials
    - match: ^(notify|mcpServers)$
      why: it starts a program that is not policy
    - match: ^projects\.(?!\{\{(workspace|parent|repository|main_checkout)\}\})
      why: it is another project's
  keep: ^(rules\.prefix_rules|(profiles\.[^.]+\.)?permissions)\.
  mcp:
    at: mcp_servers
    keep: [enabled, enabled_tools, disabled_tools, default_tools_approval_mode, tools, identity]
    address: url
  managed:
    - {match: '^(managed_)?config\.toml$|^hooks\.json$', at: /etc/codex/}
    - {match: '\.toml$', at: /etc/codex/requirements.toml}
    - {match: '\.rules$', at: /etc/codex/rules/}
  leave:
    ~/.codex/auth.json: it holds credentials
