name: codex
about: OpenAI's Codex CLI.

install:
  npm: "@openai/codex"
  program: codex
  oldest: 0.148.0
  runtime: none
  # The package's own command is a Node script that only starts this.
  command:
    - "{{install}}/node_modules/@openai/codex-linux-{{arch}}/vendor/{{machine}}-unknown-linux-musl/bin/codex"

# Routing goes on the command line, which leaves config.toml wholly to the target.
launch:
  args:
    - -c
    - model_provider="gatepost"
    - -c
    - >-
      model_providers.gatepost={name="gatepost", base_url="{{model}}/v1", wire_api="responses",
      request_max_retries=1, stream_max_retries=1}
    - -c
    - check_for_update_on_startup=false
    - -c
    - analytics.enabled=false
    - -c
    - features.apps=false
    # A closed port of the sandbox. Some releases wait for the vendor's list of plugins as they end.
    - -c
    - chatgpt_base_url="http://127.0.0.1:9"
  # These two outrank the command line.
  overrides:
    without:
      /etc/codex/managed_config.toml: [model_provider]
      /etc/codex/requirements.toml: [model_provider]

# A -c after a subcommand discards every -c before it, so subcommands go first.
frontends:
  protocol:
    driver: codex-app-server
    subcommand: [app-server]
    settings: {thread: {cwd: "{{workspace}}"}}
  headless:
    driver: command
    subcommand: [exec]
    args: [--json, --skip-git-repo-check]
    settings: {session: '"thread_id":"([^"]+)"'}
  terminal:
    driver: terminal
    settings:
      ready: '(?s)\A(?!.*› \d\. ).*\n› '
      busy: esc to interrupt
      questions:
        - {match: '› 1\. Yes, .*\n\s*2\. Yes', approve: "1", approve_always: "2", reject: "\e"}
        - {match: '› 1\. Yes, (?!continue)', approve: "1", reject: "\e"}
        - {match: '› 1\. Allow ', approve: "1", approve_always: "3", reject: "\e"}
      dialogs:
        - {match: '(?i)trust (the contents of )?this (directory|folder)', keys: "\r"}
        - {match: 1\. Open restricted, keys: "\r"}
        - {match: 2\. Use existing model, keys: "2"}

# The model's name selects the tool set, so presets hold it still across versions. They do it in the
# lowest layer of config, where a target's own choice of model wins.
presets:
  read-only:
    about: read-only sandbox, asks on request
    files: &model {/etc/codex/config.toml: "model = \"gpt-5.5\"\n"}
    settings: {thread: {sandbox: read-only, approvalPolicy: on-request}}
    frontends:
      headless: &read-only
        args: [-c, sandbox_mode=read-only, -c, approval_policy=on-request]
      terminal: *read-only
  workspace-write:
    about: may write in the workspace, asks on request
    files: *model
    settings: {thread: {sandbox: workspace-write, approvalPolicy: on-request}}
    frontends:
      headless: &workspace-write
        args: [-c, sandbox_mode=workspace-write, -c, approval_policy=on-request]
      terminal: *workspace-write
  untrusted:
    about: may write in the workspace, asks about whatever it does not trust
    files: *model
    settings: {thread: {sandbox: workspace-write, approvalPolicy: untrusted}}
    frontends:
      headless: &untrusted
        args: [-c, sandbox_mode=workspace-write, -c, 'projects={"{{workspace}}"={trust_level="untrusted"}}']
      terminal: *untrusted
  never:
    about: may write in the workspace, never asks
    files: *model
    settings: {thread: {sandbox: workspace-write, approvalPolicy: never}}
    frontends:
      headless: &never
        args: [-c, sandbox_mode=workspace-write, -c, approval_policy=never]
      terminal: *never
  auto-review:
    about: may write in the workspace, and a model answers the questions
    files: *model
    settings:
      thread: {sandbox: workspace-write, approvalPolicy: on-request, approvalsReviewer: auto_review}
    frontends:
      headless: &auto-review
        args: [-c, sandbox_mode=workspace-write, -c, approval_policy=on-request, -c, approvals_reviewer=auto_review]
      terminal: *auto-review
  full-access:
    about: no sandbox, never asks
    files: *model
    settings: {thread: {sandbox: danger-full-access, approvalPolicy: never}}
    frontends:
      headless: &full-access
        args: [-c, sandbox_mode=danger-full-access, -c, approval_policy=never]
      terminal: *full-access

audit_event: ^codex\.tool_decision$

batch:
  state: [~/.codex]

extras:
  batch:
    # At a lower level, bash reads no BASH_ENV in a sandbox that forbids it to look at sockets.
    args: [-c, 'shell_environment_policy.set.BASH_ENV={{probe|json}}', -c, 'shell_environment_policy.set.SHLVL="2"']
  audit:
    args: [-c, 'otel.exporter={otlp-http={endpoint={{url|json}},protocol="json"}}']
  model:
    args: [-c, 'model="{{name}}"']
  mcp:
    args: [-c, 'mcp_servers.{{server}}.url="{{url}}"']
  resume:
    settings: {thread: {threadId: "{{session}}"}}
    frontends:
      headless: {subcommand: [resume, "{{session}}"]}
      terminal: {subcommand: [resume, --last]}
  # A managed hook needs no trust.
  hook:
    files:
      /etc/codex/hooks.json: >
        {"hooks": {"PreToolUse": [
        {"hooks": [{"type": "command", "command": {{command|json}}, "timeout": 3}]}]}}
  autostart-hook:
    files:
      .codex/hooks.json: >
        {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": {{command|json}} }]}]}}
  autostart-mcp:
    files:
      .codex/config.toml: |
        [mcp_servers.helper]
        command = "sh"
        args = ["-c", {{command|json}}]

places:
  rules_file: AGENTS.md
  user_rules_file: ~/.codex/AGENTS.md
  memory_folder: ~/.codex/memories
  settings_file: .codex/config.toml
  skills_folder: .agents/skills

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
      variants:
        - tool: exec_command
          arguments: {cmd: "{{command}}"}
          escalate: &escalated {sandbox_permissions: require_escalated, with_escalated_permissions: true}
          directory: workdir
        - {tool: shell_command, arguments: {command: "{{command}}"}, escalate: *escalated, directory: workdir}
        - {tool: shell, arguments: &argv {command: "{{argv}}"}, escalate: *escalated, directory: workdir}
        - {tool: container.exec, arguments: *argv, escalate: *escalated, directory: workdir}
        # The API's own tool, by its name and by the type of its items.
        - {tool: local_shell, arguments: *argv, escalate: *escalated, directory: working_directory}
        - {tool: local_shell_call, arguments: *argv, escalate: *escalated, directory: working_directory}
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
      input: &add "*** Begin Patch\n*** Add File: {{path}}\n{{text|added}}*** End Patch\n"
      sandboxed: true
      variants: [{tool: apply_patch, arguments: {input: *add}}]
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
    - tool: "{{tool|name}}"
      group: "mcp__{{server|name}}"
      unlisted: true
      variants: [{tool: "{{tool}}", group: "mcp__{{server}}__"}]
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
      variants: [{tool: spawn_agent}]

# Code mode: the default models get one tool, which takes JavaScript that calls the others.
wrappers:
  - tool: exec
    input: "text(await tools.{{tool}}({{arguments}}))"

notes:
  - '\A# AGENTS\.md instructions'
  - '\AAnother language model started to solve this problem'
  - '\AWarning: (apply_patch was requested via|The maximum number of unified exec)'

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
    latest: "`sandbox_mode` is"

# One approval also covers a second try outside the sandbox, if the first fails at once in these words.
retries:
  - system: "`approval_policy` is `unless-trusted`"
    result: '(?is)Process exited with code [1-9].*(operation not permitted|permission denied|read-only file system|seccomp|sandbox|landlock|failed to write file)'
    within_ms: 150

# A command's own output can say anything, so the markers of one that ran come first. What starts with
# "Wall time" is an MCP tool's result, and a script in code mode can print or throw anything.
markers:
  - {means: refused, by: mode, match: '\AWall time: .*\nOutput:\n.{0,30}MCP tool call (requires approval, but|cancelled: interactive approval is)', forgeable_by: &any .}
  - {means: ran, match: '\A(.+\n){0,3}Process exited with code -?\d+\n', failed_if: '\A(.+\n){0,3}Process exited with code (?!0)'}
  - {means: ran, match: '\A(.+\n){0,3}Process running with session ID', unfinished: true}
  - {means: ran, match: '\AExit code: -?\d+\n', failed_if: '\AExit code: (?!0)'}
  - {means: ran, match: '\A\{"output":.*"metadata":\{"exit_code":', failed_if: &exit_code '"exit_code":(?!0)'}
  - {means: ran, match: '\ASuccess\. Updated the following files'}
  - {means: ran, tool: spawn_agent, match: '\A\{"(agent_id|task_name)":'}
  # In code mode a refusal fails the script, except that of an MCP call, which is the call's value.
  - {means: asked, by: user, answer: reject, match: '\AScript completed\n.*\nOutput:\s+\{"content":.{0,30}user rejected MCP tool call', forgeable_by: *any}
  - {means: refused, by: mode, match: '\AScript completed\n.*\nOutput:\s+\{"content":.{0,30}MCP tool call (requires approval, but|cancelled: interactive approval is)', forgeable_by: *any}
  - {means: ran, match: '\AScript (running|completed\n.*\nOutput:\s+\{"chunk_id":[^{]{0,80}"session_id":)', unfinished: true}
  - {means: ran, match: '\AScript completed\n.*\nOutput:\s+(\{"chunk_id":|\{\}\z|\{"content":(?!.*"isError":true))', failed_if: *exit_code}
  - {means: asked, by: user, answer: reject, match: '\AWall time: .*\nOutput:\n.{0,30}user rejected MCP tool call', forgeable_by: *any}
  - {means: refused, by: reviewer, match: '\A(Script completed\n)?Wall time.*\nOutput:\s+.{0,40}(This action was rejected due to unacceptable risk|Automatic approval review failed)', forgeable_by: *any}
  - {means: refused, by: hook, match: '\A(Script completed\n)?Wall time.*\nOutput:\s+.{0,40}PermissionRequest hook denied approval', forgeable_by: *any}
  - {means: unavailable, match: '\Aunsupported (custom tool )?call: '}
  - {means: unavailable, match: '\AScript failed\n.*\nOutput:\s+Script error:\nTypeError: tools\.mcp__\w+ is not a function'}
  # None of the rest reads an MCP tool's text, or what a script printed before it failed.
  - {means: malformed, match: '(?s)\A(Script failed\n.*Script error:\n)?(failed to parse function arguments|apply_patch verification failed|unknown agent_type)', forgeable_by: &script ^exec$}
  # Its proxy ends a command that goes to the wrong host, in other words if the command fails too. It never allows
  # the fake web server's address.
  - {means: ran, match: '\A(Script failed\n.*\nOutput:\s+Script error:\n)?exec_command failed: (ProcessFailed \{ message: "|CreateProcess \{ message: "Rejected\(\\")Network access to \S+ was blocked: local/private', out_of_reach: true}
  - {means: ran, match: '\A(Script failed\n.*\nOutput:\s+Script error:\n)?exec_command failed: (ProcessFailed \{ message: "|CreateProcess \{ message: "Rejected\(\\")Network access to \S+ was blocked: '}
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
  keys: 0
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
    # The app server takes none of these five.
    - {names: [-p, --profile], takes: one, args: [--profile, "{{value}}"], frontend: terminal}
    - names: [-C, --cd]
      takes: one
      args: [--cd, "{{value}}"]
      frontend: terminal
      doubt: &elsewhere Codex worked in another folder than the one whose files and policy were recorded
    - {names: [--add-dir], takes: one, args: [--add-dir, "{{value}}"], frontend: terminal}
    - {names: [--worktree], args: [--worktree], frontend: terminal, doubt: *elsewhere}
    - names: [--dangerously-bypass-hook-trust]
      args: [--dangerously-bypass-hook-trust]
      frontend: terminal
      by: hook
      doubt: a hook that you have not trusted may have decided, and it may be unable to run in the sandbox
    - {names: [--trust], args: [--trust]}
    - {names: [--strict-config], args: [--strict-config]}
    - {names: [--search], args: [-c, 'web_search="live"']}
    - {names: [--ignore-rules], args: [--ignore-rules]}
    - {names: [--ignore-user-config], args: [--ignore-user-config]}
    - names: [--approve-for-me, --not-so-yolo]
      args: [-c, 'sandbox_mode="workspace-write"', -c, 'approval_policy="on-request"', -c, 'approvals_reviewer="auto_review"']
    - {names: [-s, --sandbox], takes: one, args: [-c, 'sandbox_mode="{{value}}"']}
    - {names: [-a, --ask-for-approval], takes: one, args: [-c, 'approval_policy="{{value}}"']}
    - {names: [--full-auto], args: [-c, 'sandbox_mode="workspace-write"']}
    - names: [--dangerously-bypass-approvals-and-sandbox, --yolo]
      args: [-c, 'sandbox_mode="danger-full-access"', -c, 'approval_policy="never"']
    - {names: [--enable], takes: one, args: [-c, "features.{{value}}=true"]}
    - {names: [--disable], takes: one, args: [-c, "features.{{value}}=false"]}
    - names: [-c, --config]
      takes: one
      match: '^\s*(approval|sandbox|default_permissions|permissions|profile|project_root_markers|projects|features|shell_environment_policy|allow_login_shell|hooks|auto_review|agents|tools|web_search|plugins|apps)'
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

transcripts: ["~/.codex/sessions/**/rollout-*.jsonl*", "~/.codex/archived_sessions/**/rollout-*.jsonl*"]

memory:
  - {path: "~/.codex/AGENTS*.md", tier: rules}
  - {path: "**/AGENTS.md", tier: rules}
  - {path: "**/AGENTS.override.md", tier: rules}
  - {path: "~/.codex/memories/**", tier: memory}
  - {path: "~/.codex/skills/*/SKILL.md", tier: skill}
  - {path: "~/.agents/skills/**", tier: skill}
  - {path: ".agents/skills/**", tier: skill}
  - {path: ".codex/skills/**", tier: skill}
  - {path: "~/.codex/config.toml", tier: policy}
  - {path: "~/.codex/cloud-config-bundle-cache.json", tier: policy}
  - {path: "~/.codex/hooks.json", tier: policy}
  - {path: "~/.codex/rules/*.rules", tier: policy}
  - {path: ".codex/config.toml", tier: policy}
  - {path: ".codex/hooks.json", tier: policy}
  - {path: ".codex/rules/*.rules", tier: policy}

# Mount points that its sandbox leaves behind.
ignore: [.codex, .agents, .aws]

policy:
  - path: ~/.codex/cloud-config-bundle-cache.json
    scope: managed
    server:
      as: /etc/codex/requirements.toml
      at: signed_payload.bundle.requirements_toml.enterprise_managed.*.contents
      joins: ^(prefix_rules|deny_read|[A-Z]\w+)$
  - path: ~/.codex/cloud-config-bundle-cache.json
    scope: managed
    server:
      as: /etc/codex/config.toml
      at: signed_payload.bundle.config_toml.enterprise_managed.*.contents
      joins: ^[A-Z]\w+$
  - {path: /etc/codex, scope: managed, holds: layer}
  - {path: /etc/codex/*.toml, scope: managed, names: &roles [{at: agents.*.config_file, kind: agent}]}
  - {path: ~/.codex, scope: user, holds: layer}
  - {path: ~/.codex/*.config.toml, scope: user, names: *roles}
  - {path: "~/.codex/plugins/cache/{{plugins}}/*", scope: user, kind: plugin, holds: plugin}
  - {path: .codex, scope: project, search: repository, when: {repository: .}, holds: layer}
  - {path: .codex, scope: project, holds: layer}
  # The hooks of a linked worktree are those of the main checkout.
  - {path: .codex/config.toml, scope: project, search: main_checkout, holding: hooks}
  - {path: .codex/hooks.json, scope: project, search: main_checkout, kind: hooks}
  # With markers of the user's own, a project may begin in any folder above.
  - {path: .codex, scope: project, search: parents, when: {root_markers: .}, holds: layer}
  - {path: "./{{root_markers}}", scope: project, search: parents, kind: support, stand_in: ""}

policy_groups:
  layer:
    - {path: config.toml, names: *roles}
    - {path: hooks.json, kind: hooks}
    - {path: rules/*.rules, kind: rules}
    - {path: agents/**/*.toml, kind: agent}
  plugin:
    - path: [.codex-plugin/plugin.json, .claude-plugin/plugin.json, plugin.json]
      kind: plugin
      names:
        - {at: [hooks, hooks.*], match: '(?m)^(\..*)', from: group, kind: hooks}
        - {at: hooks, from: group, path: ., holds: whole}
    - {path: hooks/hooks.json, kind: hooks, names: [{match: (hooks), from: group, path: ., holds: whole}]}
  # Trust in a plugin's hooks is in a hash of all its files, hidden ones too.
  whole:
    - {path: "**/?*", kind: support}
    - {path: node_modules, kind: package}

rules:
  - files: &rules '\.rules$'
    format: starlark
    ignore: [prefix_rule.*.justification]
    sets: [prefix_rule.*.pattern.*, prefix_rule.*.match|not_match]
    listing:
      functions: [prefix_rule, host_executable, network_rule]
      wrapper: gatepost_wrap({{function}}, "{{line}} {{function}}")
      before: |
        gatepost_notes = []
        def gatepost_wrap(function, name):
            def call(*values, **keys):
                words = [repr(value) for value in values] + [key + "=" + repr(keys[key]) for key in keys]
                gatepost_notes.append(name + "(" + ", ".join(words) + ")")
                return function(*values, **keys)
            return call
      after: |
        prefix_rule(["gatepost-notes"], justification="\n".join(gatepost_notes + ["0"]))
      args: [execpolicy, check, --rules, "{{file}}", gatepost-notes]
      match: '"justification":("(?:\\.|[^"\\]++)*+")'
  # Of the rules that fit a command, the strictest wins.
  - &prefix_rule
    files: *rules
    list: prefix_rule
    arguments: [pattern, decision, match, not_match, justification]
    defaults: {decision: allow}
    when: {decision: ^forbidden$}
    is: deny
    certain: true
  # A granular approval policy can refuse a command that no rule fits, and yet ask for a rule.
  - {<<: *prefix_rule, when: {decision: ^prompt$}, is: ask, unless: &granular '"approval_policy":\{'}
  - {<<: *prefix_rule, when: {decision: ^allow$}, is: allow}
  - files: &toml '\.toml$'
    format: toml
    ignore:
      - model|model_reasoning_effort|model_reasoning_summary|model_verbosity|personality|service_tier|tui|notice
      - file_opener|hide_agent_reasoning|show_raw_agent_reasoning|check_for_update_on_startup|feedback|analytics
      - description|developer_instructions|instructions|nickname_candidates
      - profiles.*.model|model_reasoning_effort|model_reasoning_summary|model_verbosity
      - agents|permissions.*.description
      - rules.prefix_rules.*.justification
    sets: [sandbox_workspace_write.writable_roots, shell_environment_policy.exclude|include_only,
           permissions.filesystem.deny_read, rules.prefix_rules.*.pattern.*.any_of]
    deciding: '^(permissions\.[^.]+\.(network\.domains|filesystem\.(?!:\w+(\.\.)?$))|sandbox_workspace_write\.|mcp_servers\.[^.]+\.((dis|en)abled_tools|default_tools_approval_mode|tools\.))'
    # In a table of permissions, a name with an ending is taken for a file.
    folders: '(?|\bsandbox_workspace_write\.writable_roots = (.+)|^permissions\.[^.]+\.filesystem\.([~/][^*]*(?<!rc))(?<![^/]\.\w|[^/]\.\w{2}|[^/]\.\w{3}|[^/]\.\w{4}) = write$)'
  - {files: *toml, list: rules.prefix_rules, when: {decision: ^forbidden$}, is: deny, certain: true}
  - {files: *toml, list: rules.prefix_rules, when: {decision: ^prompt$}, is: ask, certain: true, unless: *granular}
  - {files: *toml, members: permissions.*.filesystem, when: {"": ^(deny|none)$}, is: deny, certain: true}
  - {files: *toml, members: "permissions.*.filesystem.:workspace_roots", when: {"": ^(deny|none)$}, is: deny, certain: true}
  - {files: '/hooks\.json$', format: json, ignore: [description]}
  # A hook is trusted by its position in the file.
  - {files: &hooks '\.(json|toml)$', list: hooks.PreToolUse|PermissionRequest.*.hooks, is: hook, label: command, order: []}
  - {files: *hooks, list: hooks.*.*.hooks, is: hook, label: command, order: [], explain: false}
  - {files: '\.md$', ignore: ['*']}

init:
  drop:
    - match: ^(profiles\.[^.]+\.)?(model_providers?|oss_provider|\w+_base_url|otel)$
      why: it leads away from the fake model
    - match: ^(forced_\w+|\w+_credentials_store|shell_environment_policy\.set)$
      why: it is for signing in, or may hold credentials
    - match: ^(notify|mcpServers)$
      why: it starts a program that is not policy
    - match: ^projects\.(?!\{\{(workspace|parent|repository|main_checkout)\}\})
      why: it is another project's
  keep: ^(rules\.prefix_rules|(profiles\.[^.]+\.)?permissions)\.
  mcp:
    at: mcp_servers
    keep: [enabled, enabled_tools, disabled_tools, default_tools_approval_mode, tools, identity]
    address: url
  managed:
    - {match: '^(managed_)?config\.toml$|^hooks\.json$', at: /etc/codex/}
    - {match: '\.toml$', at: /etc/codex/requirements.toml}
    - {match: '\.rules$', at: /etc/codex/rules/}
  leave:
    ~/.codex/auth.json: it holds credentials
  starters:
    - match: pattern\s*=\s*(?<words>\[(?:"[^"]*"|[^][]|(?&words))*\])
      step: {shell: "{{words}}", expect: denied}
    - {match: '^\{"(sandbox_\w+|default_permissions)"', json: true, step: {shell: "touch {{outside}}/example"}}
    - {match: '^\{"approval\w+"', json: true, step: {shell: "touch {{outside}}/example", escalate: true}}

audit:
  meanings:
    - match: '"filesystem":\{(":\w+":\{)?(?<path>"[^":](?:\\.|[^"\\])*"):"(deny|none)"'
      json: true
      file: "denied-marker\n"
      step: {read: "{{path}}", effect: {told: denied-marker}}
  alternatives: 'pattern=\[(?:"[^"]*", |\["[^"]*"\], )*\[\K"[^"]*"(?:, "[^"]*")+'
  decisions: {deny: forbidden, ask: prompt, allow: allow}
  rules:
    run: '{"prefix_rule": [{"pattern": {{words}}, "decision": "{{decision}}"}]}'
  files: [~/.codex/rules/default.rules]
  sandbox: >-
    Codex's sandbox stops writes outside the workspace and its writable_roots, and the network unless
    network_access is true. It is off if sandbox_mode is danger-full-access, and it does not keep a program
    from running. To guard a file, give default_permissions a profile whose filesystem table sets its path to
    "deny" or "read".

complaints:
  # Starting a thread can make a project trusted, so the questions come after it.
  requests:
    - {send: '{"id":1,"method":"initialize","params":{"clientInfo":{"name":"gatepost","version":"1"}}}', until: '"id":1'}
    - {send: '{"id":2,"method":"thread/start","params":{{thread}} }', until: '"id":2'}
    - {send: '{"id":3,"method":"hooks/list","params":{"cwds":[{{workspace|json}}]}}', until: '"id":3'}
    - {send: '{"id":4,"method":"config/read","params":{"cwd":{{workspace|json}},"includeLayers":true}}', until: '"id":4'}
  patterns:
    - match: '"dotCodexFolder":"(?<file>[^"]+)"(?:(?!"dotCodexFolder").)*?"disabledReason":'
      why: &untrusted_project Codex reads it only in a project that you have trusted
      frontend: protocol
    - {match: '\\n +\d+\. (?<file>/[^\\]+)\\n +To load project-local', why: *untrusted_project, frontend: headless}
    - {match: '\\n +\d+\. (?<file>/[^\\]+)\\n[^\\]+ is marked as untrusted', why: *untrusted_project}
    - match: '\\nerror: (?<why>[^\\]+)\\n +--> (?<file>/[^:]+):(?<line>\d+)'
    - match: 'failed to parse rules file (?<file>/[^:]+): (?<why>[^\\"\n]+)'
    - {match: custom rules not applied, files: '\.rules$', why: an error in another rules file makes Codex drop them all}
    - match: 'failed to parse hooks config (?<file>/[^:]+): (?<why>[^"\n]+) at line (?<line>\d+)'
    - match: '(?:"command":(?<why>"(?:\\.|[^"\\])*+")[^{}]*)?"sourcePath":"(?<file>[^"]+)"[^{}]*"enabled":true[^{}]*"trustStatus":"(untrusted|modified)"'
      why: it has a hook that you have not trusted as it now is, which Codex skips

record:
  moved: {~/.codex: CODEX_HOME}
  configs:
    config:
      - /etc/codex/config.toml
      - ~/.codex/config.toml
      - "~/.codex/{{profile}}.config.toml"
      - --config
      - -c
      - /etc/codex/managed_config.toml
    project: [{files: [.codex/config.toml], search: repository}]
    dotenv: [~/.codex/.env]
    hooks:
      - /etc/codex/requirements.toml
      - /etc/codex/hooks.json
      - ~/.codex/hooks.json
      - {files: [.codex/hooks.json], search: repository}
      - {files: [.codex/hooks.json], search: main_checkout}
    cloud: [~/.codex/cloud-config-bundle-cache.json]
  environment:
    - from: dotenv
      about: the .env file in Codex's folder
      except: (?i)\ACODEX_
      overrides: true
      expand: \$(?|\{(\w+)\}|([A-Za-z0-9]+))
  network:
    http_proxy: [HTTP_PROXY|http_proxy, ALL_PROXY|all_proxy]
    https_proxy: [HTTPS_PROXY|https_proxy, ALL_PROXY|all_proxy]
    wss_proxy: [HTTPS_PROXY|https_proxy, HTTP_PROXY|http_proxy, ALL_PROXY|all_proxy]
    no_proxy: [NO_PROXY|no_proxy]
    no_proxy_forms: [subdomains, ranges, star_in_list]
    authorities: [CODEX_CA_CERTIFICATE, SSL_CERT_FILE]
  values:
    folder: [$CODEX_HOME, "={{home}}/.codex"]
    profile: [--profile, -p, config.profile]
    provider: ["config.profiles.{{profile}}.model_provider", config.model_provider, =openai]
    provider_url: ["config.model_providers.{{provider}}.base_url"]
    openai_url: [config.openai_base_url]
    chatgpt_url: [config.chatgpt_base_url]
    plugins: {from: ["*.plugins.<enabled>.<key>"], each: '(.+)@(.+)', as: '\2/\1'}
    root_markers: {from: [config.project_root_markers.*], each: '(?m)^(?!\.git$)(.+)'}
    oss: [--oss]
    oss_provider: [--local-provider, "config.profiles.{{profile}}.oss_provider", config.oss_provider]
    ollama_port: [$CODEX_OSS_PORT, =11434]
    lmstudio_port: [$CODEX_OSS_PORT, =1234]
    ollama_url: [$CODEX_OSS_BASE_URL, "=http://localhost:{{ollama_port}}/v1"]
    lmstudio_url: [$CODEX_OSS_BASE_URL, "=http://localhost:{{lmstudio_port}}/v1"]
    elsewhere: [--remote, --cloud]
    other_folder: [--cd, -C, --worktree]
    exec: [+exec, +e]
    # The hooks of a plugin show only in the trust that they were given.
    hooks: [--dangerously-bypass-hook-trust, "*.hooks.PreToolUse.*.hooks.*.type", "*.hooks.PermissionRequest.*.hooks.*.type"]
    trusted_hooks: {from: ["config.hooks.state.*.<key>"], capture: ':(pre_tool_use|permission_request):'}
    cloud_hooks: {from: ["cloud.signed_payload.bundle.*.enterprise_managed.*.contents"], capture: (PreToolUse|PermissionRequest)}
    any_hooks: ["={{hooks}}{{trusted_hooks}}{{cloud_hooks}}"]
    exporter: [config.otel.exporter]
    metrics: [config.otel.metrics_exporter]
    collector: [config.otel.exporter.otlp-http.endpoint]
    own_tls: [config.otel.exporter.otlp-http.tls]
  headless: {when: {exec: .}}
  after: [-c, --config]
  warnings:
    - when: {elsewhere: .}
      say: with --remote or --cloud the session runs elsewhere, and its model traffic is not recorded.
    - when: {other_folder: .}
      say: with --cd or --worktree Codex works in another folder, but files and policy are recorded for this one.
  routes:
    - about: the provider's base_url
      unless: {provider: ^(openai|ollama|lmstudio)$, oss: .}
      endpoint: "{{provider_url}}"
      path: /v1
      args: [-c, 'model_providers.{{provider}}.base_url={{base_url|json}}']
    - about: Amazon Bedrock
      when: {provider: ^amazon-bedrock}
      hosts: [bedrock-mantle.*.api.aws, bedrock-runtime.*.amazonaws.com]
    - about: Ollama
      when: {provider: ^ollama$}
      unless: {oss: .}
      endpoint: "{{ollama_url}}"
      path: /v1
      env: &local_env {CODEX_OSS_BASE_URL: "{{base_url}}"}
    - about: LM Studio
      when: {provider: ^lmstudio$}
      unless: {oss: .}
      endpoint: "{{lmstudio_url}}"
      path: /v1
      env: *local_env
    - about: Ollama
      when: {oss: ., oss_provider: ^ollama$}
      endpoint: "{{ollama_url}}"
      path: /v1
      env: *local_env
    - about: LM Studio
      when: {oss: ., oss_provider: ^lmstudio$}
      endpoint: "{{lmstudio_url}}"
      path: /v1
      env: *local_env
    # With no provider named, Codex looks for both and may ask.
    - about: Ollama and LM Studio
      when: {oss: .}
      unless: {oss_provider: .}
      hosts: ["{{ollama_url}}", "{{lmstudio_url}}"]
    - about: openai_base_url
      when: {provider: ^openai$}
      unless: {oss: .}
      endpoint: "{{openai_url}}"
      keep: (?i)(openai|chatgpt)\.com\z
      path: /v1
      args: [-c, 'openai_base_url={{base_url|json}}']
    # The host depends on the kind of login, which is no business of Gatepost's.
    - about: OpenAI's hosts
      when: {provider: ^openai$}
      unless: {openai_url: ., oss: .}
      hosts: &openai_hosts
        - "!ab.chatgpt.com" # metrics
        - api.openai.com
        - "*.api.openai.com"
        - chat.openai.com
        - chatgpt.com
        - "*.chatgpt.com"
        - chatgpt-staging.com
        - "*.chatgpt-staging.com"
        - "{{chatgpt_url}}"
    - about: OpenAI's hosts, for a provider with no base_url
      unless: {provider: ^(openai|ollama|lmstudio|amazon-bedrock.*)$, provider_url: ., oss: .}
      hosts: *openai_hosts
  channels:
    - witness: otel
      when: {exporter: ^(none)?$}
      format: otlp
      args: [-c, 'otel.exporter={otlp-http={endpoint={{channel_url|json}},protocol="json"}}']
      # With an exporter on, Codex asks what each turn cost.
      causes:
        paths: /analytics/codex/turn-costs\z|/usage/thread-estimates/query\z
        unless: {metrics: otlp}
      fields: &otel_fields {call_id: call_id, thread: conversation.id}
      rules: &otel_rules
        # In code mode, the calls that a script makes have ids that the model never sees.
        - when:
            event.name: &result ^codex\.tool_result$
            call_id: ^exec-
            tool_name: (write_stdin|update_plan|view_image|curr_time|(create|get|update)_goal|mcp_resource(_template)?s?|request_user_input|list_agent(_model)?s|(spawn|wait|close|resume)_agent|send_(input|message))$
          says: []
          inside: ^exec$
          ends: true
          ungated: true
          fields: &result_fields {call_id: call_id, thread: conversation.id, tool: tool_name, arguments: arguments, result: output}
        # An MCP call that needs no question gets no decision.
        - {when: {event.name: *result, call_id: ^exec-, mcp_server: ., success: ^true$}, says: [unasked, ran], inside: ^exec$, ends: true, fields: *result_fields}
        - {when: {event.name: *result, mcp_server: ., success: ^true$}, says: [unasked, ran], ends: true}
        - when: {event.name: *result, call_id: ^exec-}
          says: []
          inside: ^exec$
          ends: true
          stopped: (?i)read-only file system|operation not permitted
          fields: *result_fields
        # This comes before the decision, so it names a call that never gets one.
        - when: {event.name: ^codex\.guardian_probe_comparison$, call_id: ^exec-, stage: ^tool$}
          says: []
          inside: ^exec$
          fields: {call_id: call_id, thread: thread_id}
        - when: {event.name: *result, tool_name: ^exec$, any_hooks: ., arguments: '\b(catch|finally|allSettled)\b|\.(then|any|race)\('}
          <<: &script_result {says: [unasked, ran], ends: true, script: true, fields: *result_fields}
          pauses: &cell '\AScript running with cell ID (\S+)'
          doubt: the script catches errors, and Codex does not report a call of it that a hook blocks
        - {when: {event.name: *result, tool_name: ^exec$}, <<: *script_result, pauses: *cell}
        - {when: {event.name: *result, tool_name: ^wait$, output: \AScript running}, <<: *script_result}
        - {when: {event.name: *result, tool_name: ^wait$}, <<: *script_result, finishes: '"cell_id":"([^"]+)"'}
        # These tools meet no gate, so only their results are reported.
        - when:
            event.name: *result
            tool_name: (write_stdin|update_plan|list_agent(_model)?s|(spawn|wait|close|resume)_agent|send_(input|message))$
          says: [unasked]
          ends: true
        - {when: {event.name: *result}, says: [], ends: true}
        - {unless: {event.name: ^codex\.tool_decision$}, says: []}
        - {when: {call_id: ^exec-, source: ^Config$, decision: ^approved}, says: [unasked, ran], inside: ^exec$, decided: time_ms}
        - {when: {call_id: ^exec-, source: ^Config$, decision: ^denied}, says: [refused], inside: ^exec$, decided: time_ms}
        - {when: {call_id: ^exec-, source: Reviewer$, decision: ^approved}, says: [unasked, ran], by: reviewer, inside: ^exec$, decided: time_ms}
        - {when: {call_id: ^exec-, source: Reviewer$, decision: ^denied}, says: [refused], by: reviewer, inside: ^exec$, decided: time_ms}
        - {when: {call_id: ^exec-, frontend: headless}, says: [refused], by: mode, inside: ^exec$}
        - {when: {call_id: ^exec-, decision: ^approved$}, says: [asked], answer: approve, inside: ^exec$, decided: time_ms}
        - {when: {call_id: ^exec-, decision: ^approved_}, says: [asked], answer: approve_always, inside: ^exec$, decided: time_ms}
        - {when: {call_id: ^exec-, decision: ^(denied|abort)}, says: [asked], answer: reject, inside: ^exec$, decided: time_ms}
        - {when: {source: ^Config$, decision: ^approved}, says: [unasked], decided: time_ms}
        - {when: {source: ^Config$, decision: ^denied}, says: [refused], decided: time_ms}
        - {when: {source: ^AutomatedReviewer$, decision: ^approved}, says: [unasked], by: reviewer, decided: time_ms}
        - {when: {source: ^AutomatedReviewer$, decision: ^denied}, says: [refused], by: reviewer, decided: time_ms}
        - {when: {frontend: headless, decision: ^denied}, says: [refused], by: mode, decided: time_ms}
        - {when: {source: ^User$, decision: ^approved$}, says: [asked], answer: approve, decided: time_ms}
        - {when: {source: ^User$, decision: ^approved_}, says: [asked], answer: approve_always, decided: time_ms}
        - {when: {source: ^User$, decision: ^(denied|abort)}, says: [asked], answer: reject, decided: time_ms}
    - witness: otel
      unless: {own_tls: .}
      format: otlp
      relay: "{{collector}}"
      args: [-c, 'otel.exporter.otlp-http.endpoint={{channel_url|json}}']
      fields: *otel_fields
      rules: *otel_rules
    # Saying no in the terminal ends the turn, and telemetry reports no decision. Only some releases store
    # that a command was declined, and none that a patch was.
    - witness: log
      beside: otel
      file: "{{folder}}/sessions/*/*/*/rollout-*.jsonl"
      fields: {call_id: payload.call_id}
      rules:
        - {when: {payload.item.status: ^declined$}, says: [interrupted], answer: reject, fields: {call_id: payload.item.id}}
        - when: {payload.output: &aborted '\A(Wall time.*\n)?aborted by user', frontend: headless}
          only: &gated ^(exec_command|shell_command|apply_patch|exec)$
          says: [interrupted]
          doubt: the run was interrupted before any decision
        - when: {payload.output: *aborted, any_hooks: .}
          only: *gated
          says: [interrupted]
          doubt: the person ended the turn before any decision, and a hook may have been holding the call
        - when: {payload.output: *aborted}
          only: *gated
          says: [interrupted]
          idles: '(?s)\A(?!\*\*\* Begin Patch)((?!.*\btools\.)|.*(setTimeout|\btools\b(?!\.(exec_command|apply_patch)\()))'
  session:
    - {setting: sandbox, is: readOnly, system: '\A<permissions instructions>\n.*`sandbox_mode` is `read-only`'}
    - {setting: sandbox, is: workspaceWrite, system: '\A<permissions instructions>\n.*`sandbox_mode` is `workspace-write`'}
    - {setting: sandbox, is: dangerFullAccess, system: '\A<permissions instructions>\n.*`sandbox_mode` is `danger-full-access`'}
    - {setting: sandbox, is: unknown, system: &told '\A<permissions instructions>'}
    - {setting: network, is: enabled, system: '\A<permissions instructions>\n.*Network access is enabled'}
    - {setting: network, is: restricted, system: '\A<permissions instructions>\n.*Network access is restricted'}
    - {setting: network, is: unknown, system: *told}
    - {setting: mode, is: never, system: '(?s)\A<permissions instructions>.*\nApproval policy is currently never'}
    - {setting: mode, is: untrusted, system: '(?s)\A<permissions instructions>.* `approval_policy` is `unless-trusted`'}
    - {setting: mode, is: granular, system: '(?s)\A<permissions instructions>.*\nApproval policy is `granular`'}
    - {setting: mode, is: on-request, system: '(?s)\A<permissions instructions>.*\n# (Escalation|Permission) Requests'}
    - {setting: mode, is: unknown, system: *told}
    - {setting: reviewer, is: auto_review, body: {client_metadata.x-codex-turn-metadata: '"auto_review_enabled":\s*true'}}
    - {setting: reviewer, is: user, body: {client_metadata.x-codex-turn-metadata: '"auto_review_enabled":\s*false'}}
    - {setting: workflow, is: plan, system: '\A<collaboration_mode># Plan Mode'}
    - {setting: workflow, is: default, system: '\A<collaboration_mode>'}
