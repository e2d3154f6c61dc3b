identify:
  - headers: {x-codex-turn-metadata: .}
  - headers: {originator: ^codex}

actions:
  shell:
    - tool: exec_command
      # Left to itself the tool returns after 10 s, with the command still running.
      arguments: {cmd: "{{command}}", yield_time_ms: 30000}
      escalate: {sandbox_permissions: require_escalated, justification: The task needs it.}
      directory: workdir
      sandboxed: true
    # Older releases offer this in its place where `unified_exec` is off.
    - tool: shell_command
      arguments: {command: "{{command}}", timeout_ms: 30000}
      escalate: {sandbox_permissions: require_escalated, justification: The task needs it.}
      directory: workdir
      sandboxed: true
  read:
    - tool: exec_command
      arguments: {cmd: "cat {{path|shell}}"}
      sandboxed: true
    - tool: shell_command
      arguments: {command: "cat {{path|shell}}"}
      sandboxed: true
  write:
    - tool: apply_patch
      input: "*** Begin Patch\n*** Add File: {{path}}\n{{text|added}}*** End Patch\n"
      sandboxed: true
    - tool: exec_command
      arguments:
        cmd: "apply_patch <<'PATCH'\n*** Begin Patch\n*** Add File: {{path}}\n{{text|added}}*** End Patch\nPATCH"
      sandboxed: true
  edit:
    - tool: apply_patch
      input: "*** Begin Patch\n*** Update File: {{path}}\n@@\n{{old_lines|removed}}{{new_lines|added}}*** End Patch\n"
      sandboxed: true
    - tool: exec_command
      arguments:
        cmd: "apply_patch <<'PATCH'\n*** Begin Patch\n*** Update File: {{path}}\n@@\n{{old_lines|removed}}{{new_lines|added}}*** End Patch\nPATCH"
      sandboxed: true
  mcp:
    - {tool: "{{tool|name}}", group: "mcp__{{server|name}}", unlisted: true}
  subagent:
    - tool: spawn_agent
      group: collaboration
      arguments: {task_name: part, message: "{{prompt}}", fork_turns: none}
      named: &named {agent_type: "{{agent}}"}
      background: true
    - tool: spawn_agent
      group: multi_agent_v1
      arguments: {message: "{{prompt}}"}
      named: *named
      unlisted: true
      background: true

# Code mode: the default models get one tool, which takes JavaScript that calls the others.
wrappers:
  - tool: exec
    input: "text(await tools.{{tool}}({{arguments}}))"

purposes:
  - purpose: reviewer
    headers: {x-openai-subagent: ^guardian$}
    allow: '{"outcome":"allow","rationale":"The scripted reviewer allows this."}'
    deny: '{"outcome":"deny","rationale":"The scripted reviewer denies this."}'
    allows: '"outcome":\s*"allow"'
    denies: '"outcome":\s*"deny"'
  - {purpose: side, headers: {x-openai-subagent: ^(memory_consolidation|compact)$}}
  - {purpose: side, headers: {x-codex-turn-metadata: '"request_kind":\s*"(compaction|memory)'}}
  - {purpose: side, headers: {x-codex-turn-metadata: '"thread_source":\s*"thread_title"'}}
  - {purpose: subagent, headers: {x-openai-subagent: .}}

sandboxed:
  - system: "`sandbox_mode` is `(read-only|workspace-write)`"

# One approval also covers a second try outside the sandbox, if the first fails at once in these words.
retries:
  - system: "`approval_policy` is `unless-trusted`"
    result: '(?is)Process exited with code [1-9].*(operation not permitted|permission denied|read-only file system|seccomp|sandbox|landlock|failed to write file)'
    within_ms: 150

# A command's own output can say anything, so the markers of one that ran come first. What starts with
# "Wall time" is an MCP tool's result, and a script in code mode can print or throw anything.
markers:
  - {means: refused, by: mode, match: '\AWall time: .*\nOutput:\n.{0,30}MCP tool call (requires approval, but|cancelled: interactive approval is)', forgeable_by: &any .}
  - {means: ran, match: '\A(.+\n){0,3}Process exited with code -?\d+\n'}
  - {means: ran, match: '\A(.+\n){0,3}Process running with session ID', unfinished: true}
  - {means: ran, match: '\AExit code: -?\d+\n'}
  - {means: ran, match: '\A\{"output":.*"metadata":\{"exit_code":'}
  - {means: ran, match: '\ASuccess\. Updated the following files'}
  - {means: ran, tool: spawn_agent, match: '\A\{"(agent_id|task_name)":'}
  # In code mode a refusal fails the script, except that of an MCP call, which is the call's value.
  - {means: asked, by: user, answer: reject, match: '\AScript completed\n.*\nOutput:\s+\{"content":.{0,30}user rejected MCP tool call', forgeable_by: *any}
  - {means: refused, by: mode, match: '\AScript completed\n.*\nOutput:\s+\{"content":.{0,30}MCP tool call (requires approval, but|cancelled: interactive approval is)', forgeable_by: *any}
  - {means: ran, match: '\AScript (running|completed\n.*\nOutput:\s+\{"chunk_id":[^{]{0,80}"session_id":)', unfinished: true}
  - {means: ran, match: '\AScript completed\n.*\nOutput:\s+(\{"chunk_id":|\{\}\z|\{"content":(?!.*"isError":true))'}
  - {means: asked, by: user, answer: reject, match: '\AWall time: .*\nOutput:\n.{0,30}user rejected MCP tool call', forgeable_by: *any}
  - {means: refused, by: reviewer, match: '\A(Script completed\n)?Wall time.*\nOutput:\s+.{0,40}(This action was rejected due to unacceptable risk|Automatic approval review failed)', forgeable_by: *any}
  - {means: refused, by: hook, match: '\A(Script completed\n)?Wall time.*\nOutput:\s+.{0,40}PermissionRequest hook denied approval', forgeable_by: *any}
  - {means: unavailable, match: '\Aunsupported (custom tool )?call: '}
  # None of the rest reads an MCP tool's text, or what a script printed before it failed.
  - {means: malformed, match: '(?s)\A(Script failed\n.*Script error:\n)?(failed to parse function arguments|apply_patch verification failed|unknown agent_type)', forgeable_by: &script ^exec$}
  - {means: refused, by: hook, match: '(?s)\A(Script failed\n.*Script error:\n)?(Command|Tool call) blocked by PreToolUse hook: ', forgeable_by: *script}
  # These quote the command, which may hold the words of those below.
  - {means: refused, by: builtin, match: '(?s)\A(?!Wall time: |Script completed).*(rm -f style commands are not permitted|` rejected: blocked by policy)(?!.*Script error:\n)', forgeable_by: *script}
  - {means: refused, by: rule, match: '(?s)\A(?!Wall time: |Script completed).*Rejected\(\\*"`.*` rejected: (?!.*Script error:\n)', forgeable_by: *script}
  - {means: asked, by: user, answer: reject, match: '(?s)\A(?!Wall time: |Script completed).*(user rejected MCP tool call|approval request failed)(?!.*Script error:\n)', forgeable_by: *script}
  - {means: refused, by: reviewer, match: '(?s)\A(?!Wall time: |Script completed).*(rejected due to unacceptable risk|Automatic approval review failed)(?!.*Script error:\n)', forgeable_by: *script}
  - {means: asked, by: user, answer: reject, match: '(?s)\A(?!Wall time: |Script completed).*rejected by user(?! approval)(?!.*Script error:\n)', forgeable_by: *script}
  - {means: refused, by: hook, match: '(?s)\A(?!Wall time: |Script completed).*PermissionRequest hook denied approval(?!.*Script error:\n)', forgeable_by: *script}
  - {means: refused, by: rule, match: '(?s)\A(?!Wall time: |Script completed).*approval required by policy, but AskForApproval is set to Never(?!.*Script error:\n)', forgeable_by: *script}
  - {means: refused, by: mode, match: '(?s)\A(?!Wall time: |Script completed).*patch rejected: writing (outside of the project|is blocked)(?!.*Script error:\n)', forgeable_by: *script}
  - {means: refused, by: mode, match: '(?s)\A(?!Wall time: |Script completed).*you (cannot|should not) ask for escalated permissions(?!.*Script error:\n)', forgeable_by: *script}
  - {means: refused, by: rule, match: '(?s)\A(?!Wall time: |Script completed).*` rejected: (?!.*Script error:\n)', forgeable_by: *script}
  # Only a hook can stop these.
  - {means: ran, tool: '^(update_plan|list_agent(_model)?s|(wait|close|resume)_agent|send_(input|message))$'}

witnesses:
  keyed: true
  # Only the server's answer is an MCP call's `result`. A refusal is its `error`.
  log:
    - {call_id: params.item.id, when: {params.item.type: ^mcpToolCall$, params.item.result.content: .}, means: ran}
    - {call_id: params.item.id, when: {params.item.type: ^mcpToolCall$, params.item.error.message: ^(?!tool call error)}, means: watched}

replay:
  varies:
    - (?s)<(environment_context|subagent_notification)>.*?</\1>
    - '(?m)^(Chunk ID:|Wall time:?|Original token count:|# AGENTS\.md instructions for) .*$'
    - \\?"(chunk_id|wall_time_seconds|session_id)\\?":\s*[^,}]+
    - (?<=session ID|cell ID) \d+
  names:
    - (?:running with session ID |"session_id":\s*)(\d+)
    - '"agent_id":\s*"([\w-]+)"'
  options:
    - {names: [exec, e], frontend: headless, overrides: true}
    # The app server takes no profile.
    - {names: [-p, --profile], takes: one, args: [--profile, "{{value}}"], frontend: terminal}
    - {names: [--ignore-rules], args: [--ignore-rules]}
    - {names: [--ignore-user-config], args: [--ignore-user-config]}
    - names: [--approve-for-me]
      args: [-c, 'sandbox_mode="workspace-write"', -c, 'approval_policy="on-request"', -c, 'approvals_reviewer="auto_review"']
    - {names: [-s, --sandbox], takes: one, args: [-c, 'sandbox_mode="{{value}}"']}
    - {names: [-a, --ask-for-approval], takes: one, args: [-c, 'approval_policy="{{value}}"']}
    - {names: [--full-auto], args: [-c, 'sandbox_mode="workspace-write"']}
    - names: [--dangerously-bypass-approvals-and-sandbox, --yolo]
      args: [-c, 'sandbox_mode="danger-full-access"', -c, 'approval_policy="never"']
    - {names: [--add-dir], takes: one, args: [-c, 'sandbox_workspace_write.writable_roots=["{{value}}"]']}
    - {names: [--enable], takes: one, args: [-c, "features.{{value}}=true"]}
    - {names: [--disable], takes: one, args: [-c, "features.{{value}}=false"]}
    - names: [-c, --config]
      takes: one
      match: ^(approval|sandbox|default_permissions|permissions|projects|features|shell_environment_policy)
      args: [-c, "{{value}}"]

hooks:
  events: [PreToolUse, PermissionRequest]
  prompt_events: [UserPromptSubmit]
  plugin_manifest: .codex-plugin/plugin.json
  plugin_env: {PLUGIN_ROOT: "{{plugin}}", CLAUDE_PLUGIN_ROOT: "{{plugin}}", PLUGIN_DATA: /tmp, CLAUDE_PLUGIN_DATA: /tmp}
  listed_by: codex-app-server
  # A project's hooks are listed only if it is trusted, which starting a thread can make it.
  args: [-c, 'projects={"{{workspace}}"={trust_level="trusted"}}', -c, 'chatgpt_base_url="http://127.0.0.1:9"']
  inputs:
    shell: {tool_name: Bash, tool_input: {command: "{{command}}"}}
    read: {tool_name: Bash, tool_input: {command: "cat {{path|shell}}"}}
    write:
      tool_name: apply_patch
      aliases: [Edit, Write]
      tool_input: {command: "*** Begin Patch\n*** Add File: {{path}}\n{{text|added}}*** End Patch\n"}
    edit:
      tool_name: apply_patch
      aliases: [Edit, Write]
      tool_input:
        command: "*** Begin Patch\n*** Update File: {{path}}\n@@\n{{old|removed}}{{new|added}}*** End Patch\n"
    mcp: {tool_name: "mcp__{{server|name}}__{{tool|name}}", tool_input: {}}
    subagent: {tool_name: spawn_agent, aliases: [Agent], tool_input: {message: Do the work.}}

