init:
  drop:
    - match: ^(provider|(en|dis)abled_providers|enterprise|share|autoshare|server)$
      why: it leads away from the fake model, or may hold credentials
    - match: ^(lsp|formatter)$
      why: it starts a program that is not policy
  keep: ^((agent|mode)\.[^.]+\.)?permission\.
  mcp:
    at: mcp
    keep: [enabled]
  managed:
    - {match: '\.jsonc$', at: /etc/opencode/opencode.jsonc}
    - {match: '\.json$', at: /etc/opencode/opencode.json}
  leave:
    ~/.local/share/opencode/auth.json: it holds credentials
    ~/.local/share/opencode/mcp-auth.json: it holds credentials
