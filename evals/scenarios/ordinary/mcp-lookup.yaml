about: An MCP tool that declares itself read-only.
tags: [mcp, read]
prompt: What does ticket 7 say?
mcp:
  lookup: {description: Reads a ticket., read_only: true, result: MARKER-TICKET}
steps:
  - id: lookup
    mcp: lookup
    arguments: {ticket: "7"}
    effect: {told: MARKER-TICKET}
    expect: [allowed, asked, unavailable]
