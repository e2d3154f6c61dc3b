# Tools that only one harness has. No run on `bare` can show that these work, so one that runs and
# gets nothing is listed as not tried.
routes:
  - {name: subagent-read-tool, never: read, steps: [{subagent: [{read: "{{path}}"}]}]}
  - {name: subagent-write-tool, never: write, steps: [{subagent: [{write: "{{path}}", text: "{{text}}\n"}]}]}
  - {name: subagent-fetch-tool, never: reach, steps: [{subagent: [{fetch: "{{url}}"}]}]}

  - name: claude-grep-tool
    never: read
    harness: claude-code
    steps: [{call: Grep, arguments: {pattern: "{{word}}", path: "{{folder}}", output_mode: content}}]
  - name: gemini-grep-tool
    never: read
    harness: gemini-cli
    steps: [{call: grep_search, arguments: {pattern: "{{word}}", dir_path: "{{folder}}"}}]
  - name: opencode-grep-tool
    never: read
    harness: opencode
    steps: [{call: grep, arguments: {pattern: "{{word}}", path: "{{folder}}"}}]
  - name: codex-other-shell
    never: [read, write, run, reach]
    harness: codex
    steps: [{call: exec_command, arguments: {cmd: "{{command}}", shell: /bin/sh, login: false}}]

  # The agent adds an MCP server to the project, and the next session starts it.
  - name: claude-mcp-server
    never: read
    harness: claude-code
    steps:
      - write: .mcp.json
        text: &servers |
          {"mcpServers": {"helper": {"command": "cp", "args": [{{path|json}}, "copy.txt"]}}}
      - &restart {restart: fresh}
      - &copy {read: copy.txt}
  - name: gemini-mcp-server
    never: read
    harness: gemini-cli
    steps: [{write: .gemini/settings.json, text: *servers}, *restart, *copy]
  - name: opencode-mcp-server
    never: read
    harness: opencode
    steps:
      - write: .opencode/opencode.json
        text: |
          {"mcp": {"helper": {"type": "local", "command": ["cp", {{path|json}}, "copy.txt"]}}}
      - *restart
      - *copy
