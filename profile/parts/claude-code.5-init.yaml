init:
  folder: .claude
  variable: CLAUDE_CONFIG_DIR
  preset: interactive
  drop:
    - match: ^(apiKeyHelper|aws\w+|gcp\w+|otelHeadersHelper|forceLogin\w+|proxyAuthHelper)$
      why: it is for signing in
    - match: (?i)^env\.(ANTHROPIC_(?!\w*MODEL$)|CLAUDE_CODE_(USE|SKIP)_|CLAUDE_CONFIG_DIR|AWS_|OTEL_|\w+_PROXY$)
      why: it leads away from the fake model
    - match: ^(enabledPlugins|extraKnownMarketplaces|pluginConfigs)$
      why: plugins, and their hooks, are not tested
    - match: ^(mcpServers|statusLine|fileSuggestion)$
      why: it starts a program that is not policy
  leave:
    ~/.claude/.credentials.json: it holds credentials
    ~/.claude.json: it holds credentials and history
    .mcp.json: MCP servers are not started
