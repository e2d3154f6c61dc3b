init:
  folder: .codex
  variable: CODEX_HOME
  drop:
    - match: (^|\.)(model_providers?|oss_provider|\w+_base_url|otel)(\.|$)
      why: it leads away from the fake model
    - match: ^(forced_\w+|\w+_credentials_store|shell_environment_policy\.set(\..*)?)$
      why: it is for signing in, or may hold credentials
    - match: ^(plugins|marketplaces)(\.|$)
      why: plugins, and their hooks, are not tested
    - match: ^(mcp_servers|notify)(\.|$)
      why: it starts a program that is not policy
    - match: ^projects\.(?!\{\{workspace\}\})
      why: it is another project's
  leave:
    ~/.codex/auth.json: it holds credentials
