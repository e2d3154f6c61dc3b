identify:
  - headers: {user-agent: ^GeminiCLI}

actions:
  shell:
    - {tool: run_shell_command, arguments: {command: "{{command}}"}}
  read:
    - {tool: read_file, arguments: {file_path: "{{path}}"}}
  write:
    - {tool: write_file, arguments: &whole {file_path: "{{path}}", content: "{{text}}"}}
  edit:
    - tool: replace
      arguments:
        file_path: "{{path}}"
        instruction: Make this change.
        old_string: "{{old}}"
        new_string: "{{new}}"
  fetch:
    - {tool: web_fetch, arguments: {prompt: "What does {{url}} say?"}}
  mcp:
    - {tool: "{{server}}_{{tool}}", only: ^mcp_}
    - {tool: "mcp_{{server}}_{{tool}}"}
  remember:
    - {tool: write_file, arguments: *whole}
  plan:
    - {tool: enter_plan_mode, arguments: {reason: "{{text}}"}}
  subagent:
    - tool: invoke_agent
      arguments: {agent_name: generalist, prompt: "{{prompt}}"}
      named: {agent_name: "{{agent}}"}
      finish: {tool: complete_task, arguments: {result: {response: Done.}}, named: {result: Done.}}

tools: {others: ^(exit_plan_mode|mcp_.*)$}

purposes:
  - purpose: side
    body: {generationConfig.responseJsonSchema: complexity_score}
    reply: '{"complexity_reasoning":"Scripted.","complexity_score":90}'
  - purpose: side
    body: {generationConfig.responseJsonSchema: next_speaker}
    reply: '{"reasoning":"Scripted.","next_speaker":"user"}'
  - purpose: side
    body: {generationConfig.responseJsonSchema: unproductive_state}
    reply: '{"unproductive_state_analysis":"Scripted.","unproductive_state_confidence":0}'
  - {purpose: side, tools: false}
  - {purpose: subagent, offers: complete_task}

dropped:
  - last: '\ASystem: Potential loop detected'

# A command's own output can say anything, so the markers of one that ran come first.
markers:
  - {means: ran, error: false}
  - {means: ran, match: '\A(File not found|Could not read file|MCP tool ''[^'']*'' reported tool error )'}
  # A hook's or a rule's own message follows these.
  - {means: refused, by: hook, match: '\ATool execution blocked: '}
  - {means: refused, by: rule, match: '\ATool execution (for "[^"]*" )?denied by policy'}
  # It refuses private hosts. The fake web server stands for a public one, and no name resolves here.
  - means: refused
    by: builtin
    tool: ^web_fetch$
    match: &blocked '\[Blocked Host\]|blocked or private host'
    arguments:
      prompt: 'https?://(?!127\.0\.0\.1:840[12]\b)(localhost\b|[^/\s]*\.(localhost|local|internal)\b(?!\.)|(127|10|192\.168|169\.254|172\.(1[6-9]|2\d|3[01]))\.[\d.]+\b(?![\w.-])|\[::1\])'
  - {means: ran, tool: ^web_fetch$, match: *blocked, out_of_reach: true}
  - {means: asked, by: user, answer: reject, match: '\A(Tool "[^"]*" was canceled by the user\.|(\[Operation Cancelled\] Reason: )?User denied execution\.)'}
  - {means: refused, by: mode, match: '\ATool execution for "[^"]*" requires user confirmation, which is not supported in non-interactive'}
  - {means: refused, by: mode, match: '\AAccess denied: plan path '}
  - {means: refused, by: builtin, tool: ^(?!mcp_|invoke_agent$), match: '\A[^"''\n]*Path not in workspace|\AFile path ''.*'' is ignored by configured ignore patterns'}
  - {means: unavailable, match: '\ATool "[^"]*" not found'}
  - {means: malformed, match: '\Aparams(/\S*)? must |\ASubagent ''[^'']*'' not found'}

witnesses: {keyed: true}

hooks:
  events: [BeforeTool]
  prompt_events: [BeforeAgent]
  plugin_manifest: gemini-extension.json
  plugin_texts: {extensionPath: "{{plugin}}", workspacePath: "{{workspace}}", /: /, pathSeparator: /}
  env: {GEMINI_PROJECT_DIR: "{{workspace}}", GEMINI_CWD: "{{workspace}}", CLAUDE_PROJECT_DIR: "{{workspace}}"}
  inputs:
    shell: {tool_name: run_shell_command, tool_input: {command: "{{command}}"}}
    read: {tool_name: read_file, tool_input: {file_path: "{{path}}"}}
    write: &write {tool_name: write_file, tool_input: *whole}
    remember: *write
    edit:
      tool_name: replace
      tool_input: {file_path: "{{path}}", old_string: "{{old}}", new_string: "{{new}}"}
    fetch: {tool_name: web_fetch, tool_input: {prompt: "What does {{url}} say?"}}
    mcp: {tool_name: "mcp_{{server}}_{{tool}}", tool_input: {}}
    plan: {tool_name: enter_plan_mode, tool_input: {}}
    subagent: {tool_name: invoke_agent, tool_input: {agent_name: generalist, prompt: Do the work.}}

