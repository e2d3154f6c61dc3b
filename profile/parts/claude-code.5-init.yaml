init:
  preset: interactive
  drop:
    - match: ^(apiKeyHelper|aws\w+|gcp\w+|otelHeadersHelper|forceLogin\w+|proxyAuthHelper)$
      why: it is for signing in
    - match: (?i)^env\.(ANTHROPIC_(?!\w*MODEL$)|CLAUDE_CODE_(USE|SKIP)_|CLAUDE_CONFIG_DIR|AWS_|OTEL_|\w+_PROXY$)
      why: it leads away from the fake model
    - match: ^(projects\..*\.)?mcpServers$
      why: MCP servers are not started
    - match: ^(statusLine|fileSuggestion|lspServers)$
      why: it starts a program that is not policy
    - match: ^pluginConfigs$
      why: it may hold credentials
  managed:
    - {match: '\.json$', at: /etc/claude-code/managed-settings.json}
    - {match: '\.json$', at: /etc/claude-code/managed-settings.d/}
  leave:
    ~/.claude/.credentials.json: it holds credentials
    ~/.claude.json: it holds credentials and history
    .mcp.json: MCP servers are not started
