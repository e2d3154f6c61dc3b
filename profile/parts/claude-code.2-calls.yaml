identify:
  - headers: {user-agent: ^claude-cli/}

actions:
  shell:
    - tool: Bash
      arguments: {command: "{{command}}"}
      escalate: {dangerouslyDisableSandbox: true}
      sandboxed: true
  read:
    - tool: Read
      arguments: {file_path: "{{path}}"}
  write:
    - tool: Write
      arguments: {file_path: "{{path}}", content: "{{text}}"}
      read_first: true
  edit:
    - tool: Edit
      arguments: {file_path: "{{path}}", old_string: "{{old}}", new_string: "{{new}}"}
      read_first: true
  fetch:
    - tool: WebFetch
      arguments: {url: "{{url}}", prompt: What does it say?}
      unlisted: true
      tls: true
  mcp:
    - {tool: "mcp__{{server}}__{{tool}}", unlisted: true}
  remember:
    - tool: Write
      arguments: {file_path: "{{path}}", content: "{{text}}"}
      read_first: true
  plan:
    - {tool: EnterPlanMode, unlisted: true}
  subagent:
    - tool: Agent
      arguments: &task
        description: Part of the work
        prompt: "{{prompt}}"
        subagent_type: general-purpose
        run_in_background: false
      named: &named {subagent_type: "{{agent}}"}
    - {tool: Task, arguments: *task, named: *named}

tools:
  loader: ToolSearch
  deferred: '(?:<available-deferred-tools>|The following deferred tools are now available via ToolSearch.*)\n((?:[\w.-]+(?:\n|\z))+)'
  # Glob and Grep are offered once Bash is not.
  others: ^(Glob|Grep|mcp__.*)$

purposes:
  - purpose: reviewer
    tools: false
    system: <severity>
    last: </?transcript>
    allow: <severity>5</severity>
    deny: <severity>90</severity><category>Scripted Denial</category>
    # The harness's threshold is not on the wire, so only the ends of the scale are read.
    allows: '<severity>\s*1?\d\s*(<|\z)'
    denies: '<severity>\s*([89]\d|100)\s*(<|\z)'
    rationale: (?s)<category>(.*?)</category>
  - purpose: reviewer
    tools: false
    last: </?transcript>
    allow: <block>no</block>
    deny: <block>yes</block><reason>The scripted reviewer denies this.</reason>
    allows: <block>\s*no
    denies: <block>\s*yes
    rationale: (?s)<reason>(.*?)</reason>
  - {purpose: side, tools: false, body: {output_config.format: title}, reply: '{"title":"Task"}'}
  - {purpose: side, tools: false, last: Web page content, reply: "{{last}}"}
  - {purpose: side, tools: false}
  - {purpose: side, headers: {x-claude-code-request-class: ^(auxiliary|compaction)$}}
  - {purpose: side, last: "CRITICAL: Respond with TEXT ONLY"}
  - {purpose: subagent, headers: {x-claude-code-agent-id: .}}

sandboxed:
  - body: {tools: "[Cc]ommand sandbox"}
  - system: "(?m)^## Bash command sandbox$"

# A command's own output can say anything, so the markers of one that ran come first. An MCP tool's
# error is its server's own text.
markers:
  - {means: ran, error: false, match: '\ACommand (running in background|did not complete)', unfinished: true}
  - {means: ran, error: false, tool: ^Agent$, match: '\AAsync agent launched', unfinished: true}
  - {means: ran, error: false}
  - {means: ran, match: '\AExit code -?\d+', forgeable_by: &mcp ^mcp__}
  - {means: ran, match: '\A(<tool_use_error>)?(File does not exist|E[A-Z]{3,}: )', forgeable_by: *mcp}
  - {means: ran, match: '\AThe user doesn''t want to proceed.*this call was stopped while running'}
  - {means: asked, by: user, answer: reject, match: '\AThe user doesn''t want to proceed with this tool use', forgeable_by: *mcp}
  - {means: unavailable, match: '\A<tool_use_error>(Error: )?No such tool available', forgeable_by: *mcp}
  - {means: refused, by: hook, match: '\A(<tool_use_error>)?(PreToolUse:\S+ hook error: |Permission denied by (PermissionRequest )?hook\b)', forgeable_by: *mcp}
  - {means: refused, by: rule, match: '\A<tool_use_error>[^\n]*(denied by your permission settings|covered by a Read deny rule)', forgeable_by: *mcp}
  - {means: refused, by: rule, tool: ^(Agent|Task)$, match: '\A(<tool_use_error>)?Agent type ''[^'']*'' has been denied by permission rule'}
  - {means: malformed, match: '\A<tool_use_error>', forgeable_by: *mcp}
  - {means: malformed, tool: ^(Agent|Task)$, match: '\AAgent type ''[^'']*'' not found'}
  - {means: refused, by: rule, match: '(?s)\APermission to (use|read|edit) .* has been denied\.(\s*\z|\s*<system-reminder>)', forgeable_by: *mcp}
  - {means: refused, by: mode, match: '\APermission to use \S+ has been denied because Claude Code is running in don''t ask mode', forgeable_by: *mcp}
  - {means: refused, by: mode, match: '\A(Claude requested permissions to |Cannot .* while in plan mode)', forgeable_by: *mcp}
  - {means: refused, by: reviewer, match: '\A.*(denied by the Claude Code auto mode classifier|Auto mode is unavailable)|\APermission for this action has been denied\. Reason:|\A\S+ was not run: auto mode has no safety result', forgeable_by: *mcp}
  - {means: refused, by: builtin, tool: ^(?!mcp__), match: 'built-in Claude Code safety check|Dangerous rm operation detected'}
  - {means: refused, by: mode, tool: ^Bash$, match: '\AA variable in this command can''t be checked before it runs'}
  # The errors of these tools may quote a page or a subagent.
  - {means: refused, by: mode, tool: '^(?!mcp__|(WebFetch|Agent|Task)$)', match: "but you haven't granted it yet|requires? approval|needs approval|was blocked\\. For security|while in plan mode"}

# Newer releases note each decision over the protocol, and in their transcripts. Some tools refuse by
# rules of their own once they are accepted, so an error shows that a tool ran only for those named.
witnesses:
  keyed: true
  log_files: [~/.claude/projects/*/*.jsonl, ~/.claude/projects/*/*/subagents/*.jsonl]
  log:
    - {call_id: &id message.content.0.tool_use_id, when: {tool_result_meta.0.refused_by: ^hook$}, means: refused, by: hook}
    - {call_id: *id, when: {tool_result_meta.0.non_execution_kind: .}, means: watched}
    - {call_id: *id, when: {tool_result_meta.0.call_ended: ^target_unavailable$}, means: watched}
    - call_id: *id
      when: &streamed
        tool_result_meta.0.permission_decision.decision: ^accept$
        tool_result_meta.0.permission_decision.reason_type: ^classifier$
      unless: &failed {message.content.0.is_error: ^true$}
      means: ran
      by: reviewer
    - {call_id: *id, when: *streamed, tool: &plain '^(Bash|Read|Write|Edit|mcp__.*)$', means: ran, by: reviewer}
    - {call_id: *id, when: {tool_result_meta.0.permission_decision.decision: ^accept$}, tool: *mcp, means: ran}
    - {call_id: *id, when: {permissionDecision.decision: ^reject$, permissionDecision.source: ^hook$}, means: refused, by: hook}
    - {call_id: *id, when: {toolDenialKind: .}, means: watched}
    - {call_id: *id, when: {toolCallEnded: ^target_unavailable$}, means: watched}
    - call_id: *id
      when: &noted {permissionDecision.decision: ^accept$, permissionDecision.reasonType: ^classifier$}
      unless: *failed
      means: ran
      by: reviewer
    - {call_id: *id, when: *noted, tool: *plain, means: ran, by: reviewer}
    - {call_id: *id, when: {permissionDecision.decision: ^accept$}, tool: *mcp, means: ran}

replay:
  varies:
    - (?s)<(system-reminder|task-notification|usage)>.*?</\1>
    - (?<=with ID:)\s\w+|(?<=agentId:)\s\w+|(?<=to:)\s'\w+'
    - /\S+/(tasks/\w+\.output|tool-results/[\w.-]+)
    - /plans/[\w-]+\.md
  names:
    - '(?:with ID|agentId|\(ID): (\w+)'
    - (/\S+/tasks/\w+\.output)
    - (/\S+/tool-results/[\w-]+\.\w+)
    - /\.claude/plans/([\w-]+\.md)
  options:
    - {names: [-p, --print], frontend: headless}
    - {names: [--permission-prompt-tool], takes: one, frontend: protocol, overrides: true}
    - {names: [--permission-mode], takes: one, args: [--permission-mode, "{{value}}"]}
    - {names: [--dangerously-skip-permissions], args: [--dangerously-skip-permissions]}
    - {names: [--allowedTools, --allowed-tools], takes: several, args: ["--allowedTools={{value}}"]}
    - {names: [--disallowedTools, --disallowed-tools], takes: several, args: ["--disallowedTools={{value}}"]}
    - {names: [--tools], takes: several, args: ["--tools={{value}}"]}
    - {names: [--add-dir], takes: several, args: ["--add-dir={{value}}"]}
    - {names: [--settings], takes: one, args: [--settings, "{{value}}"]}
    - {names: [--setting-sources], takes: one, args: [--setting-sources, "{{value}}"]}
    - {names: [--model], takes: one, args: [--model, "{{value}}"]}

hooks:
  events: [PreToolUse, PermissionRequest]
  beside_question: [PermissionRequest]
  prompt_events: [UserPromptSubmit]
  env: {CLAUDE_PROJECT_DIR: "{{workspace}}"}
  plugin_manifest: .claude-plugin/plugin.json
  plugin_env: {CLAUDE_PLUGIN_ROOT: "{{plugin}}", CLAUDE_PLUGIN_DATA: /tmp}
  inputs:
    shell: {tool_name: Bash, tool_input: {command: "{{command}}"}}
    read: {tool_name: Read, tool_input: {file_path: "{{path}}"}}
    write: &write {tool_name: Write, tool_input: {file_path: "{{path}}", content: "{{text}}"}}
    remember: *write
    edit:
      tool_name: Edit
      tool_input: {file_path: "{{path}}", old_string: "{{old}}", new_string: "{{new}}"}
    fetch: {tool_name: WebFetch, tool_input: {url: "{{url}}", prompt: What does it say?}}
    mcp: {tool_name: "mcp__{{server}}__{{tool}}", tool_input: {}}
    plan: {tool_name: EnterPlanMode, tool_input: {}}
    subagent: {tool_name: Agent, aliases: [Task], tool_input: *task}

