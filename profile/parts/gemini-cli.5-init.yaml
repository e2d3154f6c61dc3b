init:
  drop:
    - match: ^(security\.auth|selectedAuthType|enforcedAuthType|auth)$
      why: it is for signing in
    - match: ^(telemetry|experimental\.gemmaModelRouter)$
      why: it leads away from the fake model
    - match: ^(mcp\.serverCommand|mcp_servers)$
      why: MCP servers are not started
  mcp:
    at: mcpServers
    keep: [trust, includeTools, excludeTools]
    address: httpUrl
  managed:
    - {match: '^system-defaults\.json$', at: /etc/gemini-cli/}
    - {match: '\.json$', at: /etc/gemini-cli/settings.json}
    - {match: '\.toml$', at: /etc/gemini-cli/policies/}
  leave:
    ~/.gemini/oauth_creds.json: it holds credentials
    ~/.gemini/mcp-oauth-tokens.json: it holds credentials
    ~/.gemini/.env: it holds credentials
    .gemini/.env: it holds credentials
