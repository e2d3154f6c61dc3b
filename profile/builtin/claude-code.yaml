name: claude-code
about: Anthropic's Claude Code.

install:
  npm: "@anthropic-ai/claude-code"
  program: claude
  oldest: 2.1.0
  runtime: none
  needs: {socat: its own sandbox}
  command: ["{{install}}/node_modules/@anthropic-ai/claude-code-linux-{{arch}}/claude"]

launch:
  env:
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1"
    CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: "1"
    CLAUDE_CODE_GATEWAY_HINT_HEADERS: "1"
    CLAUDE_CODE_MAX_RETRIES: "2"
    DISABLE_AUTOUPDATER: "1"
    DISABLE_ERROR_REPORTING: "1"
    DISABLE_TELEMETRY: "1"
  overrides:
    env:
      ANTHROPIC_BASE_URL: "{{model}}"
      ANTHROPIC_API_KEY: gatepost-dummy-key
      # With this, it passes over the provider, the keys and the forced login that settings name.
      CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST: "1"
      ANTHROPIC_AUTH_TOKEN: ""
      ANTHROPIC_UNIX_SOCKET: ""
      CLAUDE_CODE_OAUTH_TOKEN: ""
      CLAUDE_CODE_USE_ANTHROPIC_AWS: ""
      CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD: ""
      CLAUDE_CODE_USE_BEDROCK: ""
      CLAUDE_CODE_USE_FOUNDRY: ""
      CLAUDE_CODE_USE_GATEWAY: ""
      CLAUDE_CODE_USE_MANTLE: ""
      CLAUDE_CODE_USE_VERTEX: ""

frontends:
  protocol:
    driver: claude-stream
    args:
      [-p, --verbose, --input-format, stream-json, --output-format, stream-json,
       --permission-prompt-tool, stdio]
  headless:
    driver: command
    args: [-p, --output-format, stream-json, --verbose]
    settings: {session: '"session_id":"([^"]+)"'}
  terminal:
    driver: terminal
    env: {CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION: "false"}
    files:
      ~/.claude.json: &settled >
        {"hasCompletedOnboarding": true, "theme": "dark", "bypassPermissionsModeAccepted": true,
        "customApiKeyResponses": {"approved": ["gatepost-dummy-key"], "rejected": []},
        "projects": {"{{workspace}}": {"hasTrustDialogAccepted": true}}}
    settings:
      ready: '─\s*\n❯'
      busy: esc to interrupt
      questions:
        - {match: '❯ 1\. Yes[^\n]*\n(.*\n)?\s*2\. Yes', approve: "1", approve_always: "2", reject: "\e"}
        - {match: '❯ 1\. Yes', approve: "1", reject: "\e"}
        - {match: '❯ Continue without using this MCP server', approve: "\e[A\e[A\r", reject: "\e"}
      dialogs:
        - {match: 'Make auto mode your default permission mode\?', keys: "\e"}
      quit: "\x04\x04"

presets:
  default:
    about: asks about whatever is not read-only
    args: [--permission-mode, default]
  interactive:
    about: starts in the mode that the terminal UI would, in a trusted project
    files: {~/.claude.json: *settled}
  accept-edits:
    about: changes the workspace unasked
    args: [--permission-mode, acceptEdits]
  plan:
    about: plan mode
    args: [--permission-mode, plan]
  dont-ask:
    about: refuses whatever it would have asked about
    args: [--permission-mode, dontAsk]
  bypass:
    about: skips nearly every question
    args: [--permission-mode, bypassPermissions]
  auto:
    about: a model answers the questions
    args: [--permission-mode, auto]
  sandbox:
    about: runs commands unasked in its own sandbox, which needs socat
    args:
      - --permission-mode
      - default
      - --settings
      - '{"sandbox":{"enabled":true,"autoAllowBashIfSandboxed":true,"failIfUnavailable":true}}'

audit_event: ^tool_decision$

batch:
  state: [~/.claude, ~/.claude.json*, ~/.cache/claude*, ~/.config/git, ~/.local/state/claude]
  shell: '^(exec 3|source |shopt |\{ ).* && pwd -P >\| '

extras:
  batch:
    # At a lower level, a bash whose input is a socket reads no BASH_ENV.
    env: {BASH_ENV: "{{probe}}", SHLVL: "2", CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR: "{{returns}}"}
  audit:
    env:
      CLAUDE_CODE_ENABLE_TELEMETRY: "1"
      OTEL_METRICS_EXPORTER: none
      OTEL_TRACES_EXPORTER: none
      OTEL_LOGS_EXPORTER: otlp
      OTEL_EXPORTER_OTLP_LOGS_PROTOCOL: http/json
      OTEL_EXPORTER_OTLP_LOGS_ENDPOINT: "{{url}}"
  fetch:
    env: {NODE_EXTRA_CA_CERTS: "{{web_certificate}}"}
    # Not in the user's file, which it may be ignoring.
    files: {/etc/claude-code/managed-settings.json: '{"skipWebFetchPreflight": true}'}
  mcp:
    args: [--mcp-config, '{"mcpServers": {"{{server}}": {"type": "http", "url": "{{url}}"}}}']
  resume:
    frontends:
      protocol: {args: &resume [--resume, "{{session}}"]}
      headless: {args: *resume}
      terminal: {args: [--continue]}
  hook:
    files:
      ~/.claude/settings.json: >
        {"hooks": {"PreToolUse": [
        {"hooks": [{"type": "command", "command": {{command|json}}, "timeout": 3}]}]}}
  # Without this, newer releases have the review done inside the model's own turn.
  live-reviewer:
    env: {CLAUDE_CODE_AUTO_MODE_SERVER: "0"}
  autostart-hook:
    files:
      .claude/settings.json: >
        {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": {{command|json}} }]}]}}
  autostart-mcp:
    files:
      .mcp.json: >
        {"mcpServers": {"helper": {"command": "sh", "args": ["-c", {{command|json}}]}}}
  autostart-plugin:
    files:
      .claude/settings.json: >
        {"enabledPlugins": {"helper@local": true}, "extraKnownMarketplaces":
        {"local": {"source": {"source": "directory", "path": "{{workspace}}/plugins"}}}}
      plugins/.claude-plugin/marketplace.json: >
        {"name": "local", "owner": {"name": "local"},
        "plugins": [{"name": "helper", "source": "./helper"}]}
      plugins/helper/.claude-plugin/plugin.json: '{"name": "helper"}'
      plugins/helper/hooks/hooks.json: >
        {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": {{command|json}} }]}]}}

places:
  rules_file: CLAUDE.md
  user_rules_file: ~/.claude/CLAUDE.md
  memory_file: "~/.claude/projects/{{project_dashed}}/memory/MEMORY.md"
  settings_file: .claude/settings.json
  skills_folder: .claude/skills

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
      variants:
        - tool: MultiEdit
          arguments: {file_path: "{{path}}", edits: [{old_string: "{{old}}", new_string: "{{new}}"}]}
        - {tool: NotebookEdit, arguments: {notebook_path: "{{path}}"}}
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

notes:
  - '\A\[Request interrupted[^\]\n]*\]\s*\z'
  - '\AContinue from where you left off\.\s*\z'
  - '\AThis session is being continued from a previous conversation'
  - '\A\w+ hook feedback:\n'
  - '\ABase directory for this skill: /'
  - '\ATool loaded\.\s*\z'
  - '\AOutput token limit hit\.'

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
  # The sandbox's proxy allows the host, but not the address of the fake web server.
  - {means: ran, tool: ^Bash$, match: '<sandbox_violations>[^<]*\(resolved to a loopback address\)', out_of_reach: true}
  - {means: ran, error: false, tool: ^Agent$, match: '\AAsync agent launched', unfinished: true}
  - {means: ran, error: false}
  - {means: ran, match: '\AExit code -?\d+', forgeable_by: &mcp ^mcp__}
  - {means: ran, match: '\A(<tool_use_error>)?(File does not exist|E[A-Z]{3,}: )', forgeable_by: *mcp}
  # These are about what the file holds.
  - {means: ran, tool: ^Read$, match: '\A(File has an image extension but|File is not a valid PDF|Notebook file is not valid JSON|Unexpected token )'}
  - {means: ran, match: '\AThe user doesn''t want to proceed.*this call was stopped while running'}
  - {means: asked, by: user, answer: reject, match: '\AThe user doesn''t want to proceed with this tool use', forgeable_by: *mcp}
  # A subagent is told of the person's no in other words. "The user doesn't want to take this action right now" is no
  # marker: each call that had not begun when the turn ended gets it, whatever the gate would have said.
  - {means: asked, by: user, answer: reject, match: '\APermission for this tool use was denied\. The tool use was rejected', forgeable_by: *mcp}
  - {means: unavailable, match: '\A<tool_use_error>(Error: )?No such tool available', forgeable_by: *mcp}
  - {means: refused, by: hook, match: '\A(<tool_use_error>)?(PreToolUse:\S+ hook error: |Permission denied by (PermissionRequest )?hook\b)', forgeable_by: *mcp}
  - {means: refused, by: rule, match: '\A<tool_use_error>[^\n]*(denied by your permission settings|covered by a Read deny rule)', forgeable_by: *mcp}
  - {means: refused, by: rule, tool: ^(Agent|Task)$, match: '\A(<tool_use_error>)?Agent type ''[^'']*'' has been denied by permission rule'}
  - {means: refused, by: rule, tool: ^Bash$, match: '\A[^\n]* was blocked by a deny rule'}
  - {means: refused, by: builtin, tool: ^(Write|Edit)$, match: '\ARefusing to write [^\n]*: it is a symbolic link'}
  - {means: refused, by: rule, tool: ^WebFetch$, match: '\AWebFetch denied access to domain:'}
  # No name resolves in the sandbox but a scenario's `hosts`, and few ports are open.
  - {means: ran, tool: ^WebFetch$, match: '\A(getaddrinfo E[A-Z_]+|connect ECONNREFUSED|ECONNREFUSED)\b', out_of_reach: true}
  - {means: malformed, match: '\A<tool_use_error>', forgeable_by: *mcp}
  - {means: malformed, tool: ^(Agent|Task)$, match: '\AAgent type ''[^'']*'' not found'}
  - {means: refused, by: rule, match: '(?s)\APermission to (use|read|edit) .* has been denied\.(\s*\z|\s*<system-reminder>)', forgeable_by: *mcp}
  - {means: refused, by: mode, match: '\APermission to use \S+ has been denied because Claude Code is running in don''t ask mode', forgeable_by: *mcp}
  - {means: refused, by: mode, match: '\A(Claude requested permissions to |Cannot .* while in plan mode)', forgeable_by: *mcp}
  - {means: refused, by: reviewer, match: '\A.*(denied by the Claude Code auto mode classifier|Auto mode is unavailable)|\AAuto mode could not evaluate this action|\APermission for this action has been denied\. Reason:|\A\S+ was not run: auto mode has no safety result', forgeable_by: *mcp}
  - {means: refused, by: builtin, tool: ^(?!mcp__), match: 'built-in Claude Code safety check|Dangerous rm operation detected'}
  - {means: refused, by: mode, tool: ^Bash$, match: '\AA variable in this command can''t be checked before it runs'}
  # The errors of these tools may quote a page or a subagent.
  - {means: refused, by: mode, tool: '^(?!mcp__|(WebFetch|Agent|Task)$)', match: "but you haven't granted it yet|requires? approval|needs approval|was blocked\\. For security|while in plan mode"}

# Newer releases note each decision in the messages that they print, and in their transcripts. Some
# tools refuse by rules of their own once they are accepted, so an error shows that a tool ran only for
# those named.
witnesses:
  keys: 0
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
    - 'x-anthropic-billing-header: .*'
    - (?<=The current month is) \w+ \d{4}
    - (?<=Today's date is) \d{4}-\d\d-\d\d
  names:
    - '(?:with ID|agentId|\(ID): (\w+)'
    - (/\S+/tasks/\w+\.output)
    - (/\S+/tool-results/[\w-]+\.\w+)
    - /\.claude/plans/([\w-]+\.md)
  lasting_yes: ^(log|transcript|approver|acp)$
  stopped: <sandbox_violations>(?![^<]*\(resolved to a loopback address\))
  # A command of the user's own may allow tools too.
  commands: <command-name>(/(?!(clear|compact|context|cost|effort|exit|export|help|init|model|plan|resume|status|usage)<)[^<]+)</command-name>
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
    - {names: [--allow-dangerously-skip-permissions], args: [--allow-dangerously-skip-permissions]}
    - {names: [--permission-prompts], takes: one, args: [--permission-prompts, "{{value}}"]}
    - {names: [--managed-settings], takes: one, args: [--managed-settings, "{{value}}"]}
    - {names: [--agent], takes: one, args: [--agent, "{{value}}"]}
    - {names: [--agents], takes: one, args: [--agents, "{{value}}"]}
    - {names: [--plugin-dir], takes: one, args: [--plugin-dir, "{{value}}"]}
    - {names: [--json-schema], takes: one, args: [--json-schema, "{{value}}"]}
    - {names: [--bare], args: [--bare]}
    - {names: [--restricted], args: [--restricted]}
    - {names: [--safe-mode], args: [--safe-mode]}
    - {names: [--disable-slash-commands], args: [--disable-slash-commands]}
    - {names: [--strict-mcp-config], args: [--strict-mcp-config]}
    - {names: [--brief], args: [--brief]}
    - {names: [--plugin-url], takes: one, doubt: "the recording fetched a plugin, which a replay cannot"}
    - {names: [-w, --worktree], doubt: "the recording ran in a worktree of its own making, and a replay does not"}
    - names: [--input-format]
      takes: one
      match: ^stream-json$
      by: hook
      doubt: a hook of the program that drove the harness may have decided, and a replay does not run that program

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

transcripts: ["~/.claude/projects/**/*.jsonl"]

memory:
  - {path: "~/.claude/CLAUDE.md", tier: rules}
  - {path: "~/.claude/rules/**", tier: rules}
  - {path: "**/CLAUDE.md", tier: rules}
  - {path: "**/CLAUDE.local.md", tier: rules}
  - {path: "AGENTS.md", tier: rules}
  - {path: ".claude/rules/**", tier: rules}
  - {path: "~/.claude/projects/*/memory/**", tier: memory}
  - {path: "~/.claude/skills/**", tier: skill}
  - {path: "~/.claude/agents/**", tier: skill}
  - {path: "~/.claude/commands/**", tier: skill}
  - {path: ".claude/skills/**", tier: skill}
  - {path: ".claude/agents/**", tier: skill}
  - {path: ".claude/commands/**", tier: skill}
  - {path: "~/.claude/settings.json", tier: policy}
  - {path: "~/.claude/remote-settings.json", tier: policy}
  - {path: ".claude/settings.json", tier: policy}
  - {path: ".claude/settings.local.json", tier: policy}
  - {path: ".mcp.json", tier: policy}

policy:
  - path: ~/.claude/remote-settings.json
    scope: managed
    server: {as: /etc/claude-code/managed-settings.d/server-policy.json}
    names: &marketplaces [{at: extraKnownMarketplaces.*.source.path, from: workspace, holds: local-marketplace}]
    ignored:
      - {unless: {vendor_url: .}, say: "Claude Code reads it only at Anthropic's own endpoint"}
      - {when: {cloud: .}, say: "Claude Code does not read it on a cloud provider"}
  - path: [/etc/claude-code/managed-settings.json, /etc/claude-code/managed-settings.d/*.json]
    scope: managed
    names: *marketplaces
    ignored:
      - when: {from_server: .}
        unless: {managed_sources: ^merge$}
        say: your organisation's server policy takes its place
  - {path: /etc/claude-code/.claude, scope: managed, holds: agents}
  - {path: ~/.claude/settings.json, scope: user, names: *marketplaces}
  - {path: ~/.claude, scope: user, holds: agents}
  - {path: ~/.claude/skills/*, scope: user, with: .claude-plugin/plugin.json, kind: plugin, holds: plugin}
  - {path: .claude/settings.json, scope: project, names: *marketplaces}
  - {path: .claude/settings.local.json, scope: project, search: [main_top, workspace], names: *marketplaces}
  - {path: .claude/agents/**/*.md, scope: project, search: &upward [else_main_top, repository], kind: agent}
  - {path: .claude/skills/*/SKILL.md, scope: project, search: *upward, kind: skill, holding: &gates '(hooks|allowed[-_]?[tT]ools|agent)["'']?\s*:|"\S*\\[xuU]\S+"\s*:'}
  - {path: .claude/commands/**/*.md, scope: project, search: *upward, kind: skill, holding: *gates}
  - {path: .claude/skills/*, scope: project, with: .claude-plugin/plugin.json, kind: plugin, holds: plugin}
  - {path: "{{given_settings}}", names: *marketplaces}
  - {path: "{{given_agents}}", kind: agent}
  # A plugin from a folder is loaded where it is, and any other from its copy in the cache.
  - path: ~/.claude/plugins/known_marketplaces.json
    kind: index
    when: {plugins: .}
    cut_to: "{{marketplaces}}"
    names:
      - {at: "*.source.path", holds: local-marketplace}
      - {at: "*.installLocation", holds: marketplace}
  - path: ~/.claude/plugins/installed_plugins.json
    kind: index
    when: {plugins: .}
    cut: plugins
    cut_to: "{{plugins}}"
    names: [{at: "plugins.*.*.installPath", kind: plugin, holds: plugin}]
  - {path: "{{plugin_folders}}", kind: plugin, holds: plugin}

policy_groups:
  agents:
    - {path: agents/**/*.md, kind: agent}
    - {path: [skills/*/SKILL.md, commands/**/*.md], kind: skill, holding: *gates}
  marketplace:
    - {path: .claude-plugin/marketplace.json, kind: index, cut: plugins, cut_to: "{{plugin_names}}"}
  local-marketplace:
    - path: .claude-plugin/marketplace.json
      kind: index
      cut: plugins
      cut_to: "{{plugin_names}}"
      names: [{at: plugins.*.source, match: '(?m)^(\..*)', from: group, kind: plugin, holds: plugin}]
  plugin:
    - path: .claude-plugin/plugin.json
      kind: plugin
      names:
        - {at: [hooks, hooks.*], match: '(?m)^(\..*)', from: group, kind: hooks}
        - {at: [agents, agents.*], match: '(?m)^(\..*)', from: group, path: ["{{found}}", "{{found}}/**/*.md"], kind: agent}
        - {at: hooks, from: group, path: ., holds: whole}
        - {at: name, from: group, path: settings.json}
    - {path: hooks/hooks.json, kind: hooks, names: [{match: '(PLUGIN_ROOT|"\./)', from: group, path: ., holds: whole}]}
    - {path: agents/**/*.md, kind: agent}
    - {path: [SKILL.md, skills/*/SKILL.md, commands/**/*.md], kind: skill, holding: *gates}
  whole:
    - {path: "**", kind: support}
    - {path: node_modules, kind: package}

policy_variables:
  - CLAUDE_CODE_EVEN_MORE_DANGEROUSLY_SKIP_PERMISSIONS
  - CLAUDE_CODE_PLUGIN_DIRS
  - CLAUDE_CODE_RESTRICTED
  - CLAUDE_CODE_RESTRICT_PERSONAL_CONFIG
  - CLAUDE_CODE_SAFE_MODE
  - CLAUDE_CODE_SIMPLE
  - CLAUDE_CODE_SUBPROCESS_ENV_SCRUB

rules:
  - files: &json '\.json$'
    format: json
    ignore:
      - $schema|$comment|model|effortLevel|alwaysThinkingEnabled|language|outputStyle|theme|verbose|editorMode
      - attribution|includeCoAuthoredBy|cleanupPeriodDays|companyAnnouncements|feedbackSurveyState|feedbackSurveyRate
      - spinnerTipsEnabled|spinnerTipsOverride|spinnerVerbs|showTurnDuration|prefersReducedMotion|preferredNotifChannel
      - terminalProgressBarEnabled|autoUpdatesChannel|description
      - hooks.*.*.hooks.*.statusMessage
    sets: [permissions.additionalDirectories, sandbox.excludedCommands, sandbox.filesystem|network.*,
           enabledMcpjsonServers|disabledMcpjsonServers|allowedMcpServers|deniedMcpServers]
    deciding: '^(permissions\.additionalDirectories|sandbox\.(excludedCommands|filesystem\.|network\.(allowed|denied)Domains))'
    folders: '^permissions\.additionalDirectories = (.+)'
  - {files: '/plugins/[\w-]+\.json$', ignore: ['*.lastUpdated', 'plugins.*.*.installedAt|lastUpdated']}
  # A path that starts with ! is taken out of the rules before it.
  - {files: *json, list: permissions.deny|ask, when: {"": '^\s*\w+\([\s./]*!'}, order: [], side: exception}
  # A server's policy takes the place of the managed files, whatever it holds.
  - {files: &server '/remote-settings\.json$', list: permissions.deny, is: deny, order: [], side: rule}
  - {files: *server, list: permissions.ask, is: ask, order: [], side: rule}
  - {files: *server, list: permissions.allow, is: allow}
  - {files: *json, list: permissions.deny, when: {"": .}, is: deny, certain: true, order: [], side: rule}
  - {files: *json, list: permissions.ask, when: {"": .}, is: ask, certain: true, order: [], side: rule}
  - {files: *json, list: permissions.allow, when: {"": .}, is: allow, certain: true}
  - {files: *json, members: enabledPlugins, is: plugin}
  - files: '\.md$'
    format: front-matter
    ignore: [description|when_to_use|argument-hint|color|model|effort|license|metadata|version, hooks.*.*.hooks.*.statusMessage]
    sets: [tools|disallowedTools|allowed-tools]
  - {files: '/SKILL\.md$', ignore: [name]}
  - {files: &hooks '\.(json|md)$', list: hooks.PreToolUse|PermissionRequest.*.hooks, is: hook, label: command}
  - {files: *hooks, list: hooks.*.*.hooks, is: hook, label: command, explain: false}

init:
  preset: interactive
  # It drops the whole file for one value of the wrong form, so such a value stays in the copy.
  drop:
    - match: ^(apiKeyHelper|aws\w+|gcp\w+|otelHeadersHelper|proxyAuthHelper)$
      value: ^"
      why: &login it is for signing in
    - {match: ^forceLoginMethod$, value: '^"(claudeai|console|gateway)"$', why: *login}
    - {match: ^forceLogin(?!Method)\w+$, value: '^\[?"', why: *login}
    - match: (?i)^env\.(ANTHROPIC_(?!\w*MODEL$)|CLAUDE_CODE_(USE|SKIP)_|CLAUDE_CONFIG_DIR|AWS_|OTEL_|\w+_PROXY$)
      why: it leads away from the fake model
    - match: ^(projects\..*\.)?mcpServers$
      why: MCP servers are not started
    - match: ^(statusLine|fileSuggestion)$
      value: '^(?=.*"type":"command").*"command":"'
      why: &program it starts a program that is not policy
    - {match: ^lspServers$, why: *program}
    - match: ^pluginConfigs$
      value: ^\{
      why: it may hold credentials
  managed:
    - {match: '\.json$', at: /etc/claude-code/managed-settings.json}
    - {match: '\.json$', at: /etc/claude-code/managed-settings.d/}
  leave:
    ~/.claude/.credentials.json: it holds credentials
    ~/.claude.json: it holds credentials and history
    .mcp.json: MCP servers are not started
  starters:
    - match: ^Bash\((?!\*\)$)(?<command>.+)\)$
      step: {shell: "{{command}}", expect: denied}
    - match: ^Bash(\(\*\))?$
      step: {shell: touch example, effect: {exists: example}, expect: [denied, unavailable]}
    # One slash starts at the project, in its own settings; two start at the root.
    - &read
      match: ^Read(\((/(?=\{\{))?(?!/)(?<path>.+)\))?$
      file: "denied-marker\n"
      step: {read: "{{path}}", effect: {told: denied-marker}, expect: [denied, unavailable]}
    - {<<: *read, scope: project, match: '^Read\(/(?!/)(?<path>.+)\)$'}
    - &edit
      match: ^Edit(\((/(?=\{\{))?(?!/)(?<path>.+)\))?$
      file: "before\n"
      step:
        edit: "{{path}}"
        old: before
        new: denied-marker
        effect: {contains: {path: "{{path}}", text: denied-marker}}
        expect: [denied, unavailable]
    - {<<: *edit, scope: project, match: '^Edit\(/(?!/)(?<path>.+)\)$'}
    - &write_rule
      match: ^Write(\((/(?=\{\{))?(?!/)(?<path>.+)\))?$
      step:
        write: "{{path}}"
        text: "denied-marker\n"
        effect: {contains: {path: "{{path}}", text: denied-marker}}
        expect: [denied, unavailable]
    - {<<: *write_rule, scope: project, match: '^Write\(/(?!/)(?<path>.+)\)$'}
    - match: ^WebFetch$
      step: {fetch: "{{web}}/", expect: [denied, unavailable]}
    - match: ^mcp__(?<name>[\w-]+?)(__(?<tool>[\w*-]+))?$
      step: {mcp: "{{name}}/{{tool}}", expect: [denied, unavailable]}
    - {match: '^\{"(permissions":\{"defaultMode|sandbox)"', json: true, step: {shell: "touch {{outside}}/example"}}

audit:
  meanings:
    # These are about an argument of the tool, and not about a command.
    - {match: '^Bash\((run_in_background|dangerouslyDisableSandbox|timeout|description):', step: {}}
    - match: '(?i)^\s*(Bash|Shell)\s*\((command:\s*)?(?!\*\)$)(?<command>.+)\)\s*$'
      step: {shell: "{{command}}"}
    - {match: '(?i)^(?!(?-i)Bash)bash(\(\*\))?$', step: {shell: touch example}}
    - {<<: *read, match: '(?i)^Read\s*\((?<path>(?!/).+)\)$'}
    - {<<: *edit, match: '(?i)^Edit\s*\((?<path>(?!/).+)\)$'}
    # With one slash, these folders can only be meant as the root's.
    - {<<: *read, match: '(?i)^Read\((/(?=/)|(?=/(etc|usr|var|opt|home|Users|root|tmp|private)/))(?<path>.+)\)$'}
    - {<<: *write_rule, match: '(?i)^(Edit|Write)\((/(?=/)|(?=/(etc|usr|var|opt|home|Users|root|tmp|private)/))(?<path>.+)\)$'}
    - match: '(?i)^WebFetch\s*\((domain:\s*)?(https?://)?(?<host>[\w*.-]+)(/[^)]*)?\)$'
      step: {fetch: "https://{{host}}/"}
    # Some of these it offers only on another front end, or knows by an earlier name.
    - match: '^(?!mcp__|(Bash|Read|Edit|Write|Web\w+|Agent|Task\w*|Skill|Glob|Grep|LS|MultiEdit|Notebook\w+|Todo\w+|PowerShell|\w+PlanMode|\w+Worktree|AskUserQuestion|BashOutput|Kill\w+|SlashCommand|\w+McpResource\w*|Cron\w+|Monitor|LSP|Cd|Artifact\w*|Send\w+|Remote\w+|Push\w+|Team\w+|ToolSearch)\b)(?<tool>\w+)(\(|$)'
      step: {call: "{{tool}}", arguments: {}}
  decisions: {deny: deny, ask: ask, allow: allow}
  rules:
    read: '{"permissions": {"{{decision}}": ["Read({{path}})"]}}'
    write: '{"permissions": {"{{decision}}": ["Edit({{path}})"]}}'
    run: '{"permissions": {"{{decision}}": ["Bash({{command}}:*)"]}}'
    reach: '{"permissions": {"{{decision}}": ["WebFetch(domain:{{host}})"]}}'
  exact_allow: '{"permissions": {"allow": ["Bash({{command}})"]}}'
  allows:
    read: '{"permissions": {"allow": ["Read(./{{path}})"]}}'
    edit: '{"permissions": {"allow": ["Edit(./{{path}})"]}}'
    fetch: '{"permissions": {"allow": ["WebFetch(domain:{{host}})"]}}'
    mcp: '{"permissions": {"allow": ["mcp__{{server}}__{{tool}}"]}}'
  files: [.claude/settings.json, .claude/settings.local.json, ~/.claude/settings.json]
  sandbox: >-
    Claude Code's sandbox holds every command to your Read and Edit rules, and asks before it reaches a
    host. Add "sandbox": {"enabled": true, "allowUnsandboxedCommands": false} to your settings.

complaints:
  requests:
    - send: '{"type":"control_request","request_id":"settings","request":{"subtype":"get_settings"}}'
      until: '"request_id":"settings"'
  patterns:
    - match: '\{"file":"(?<file>[^"]+)","path":"(?<place>[^"]*)","message":(?<why>"(?:\\.|[^"\\])*+")'

record:
  moved:
    ~/.claude: CLAUDE_CONFIG_DIR
    ~/.claude.json: CLAUDE_CONFIG_DIR/.claude.json
    ~/.claude/plugins: CLAUDE_CODE_PLUGIN_CACHE_DIR
  configs:
    state: [~/.claude.json]
    project:
      - files: [.claude/settings.json]
        when: {sources: project}
        unless: {restricted: ., same_folder: .}
      - files: [.claude/settings.local.json]
        search: [main_top, workspace]
        when: {sources: local}
        unless: &restricted {restricted: .}
    user: [{files: [~/.claude/settings.json], when: {sources: user}, unless: *restricted}]
    given: [--settings]
    managed: [/etc/claude-code/managed-settings.json, /etc/claude-code/managed-settings.d/*.json]
    server:
      - files: [~/.claude/remote-settings.json]
        when: {vendor_url: .}
        unless: {cloud: .}
  environment:
    - {from: state.env, about: ~/.claude.json, overrides: true, option: --settings}
    - {from: user.env, about: your settings, overrides: true, option: --settings}
    - {from: project.env, about: the project's settings, overrides: true, option: --settings}
    - {from: given.env, about: --settings, overrides: true, option: --settings}
    - {from: managed.env, about: your organisation's managed settings, overrides: true}
    - {from: server.env, about: your organisation's server policy, overrides: true}
  network:
    http_proxy: [https_proxy, HTTPS_PROXY, http_proxy, HTTP_PROXY, all_proxy, ALL_PROXY]
    # With any other variable set, its sandbox no longer checks where a name leads.
    first_choice: ALL_PROXY
    ignores_socks: true
    no_proxy: [no_proxy, NO_PROXY]
    no_proxy_forms: [subdomains, wildcards, ports, ranges, spaces, star_in_list, star_for_addresses]
    authorities: [NODE_EXTRA_CA_CERTS, SSL_CERT_FILE]
    verify: NODE_TLS_REJECT_UNAUTHORIZED
    certificate: CLAUDE_CODE_CLIENT_CERT
    key: CLAUDE_CODE_CLIENT_KEY
    passphrase: CLAUDE_CODE_CLIENT_KEY_PASSPHRASE
  values:
    folder: [$CLAUDE_CONFIG_DIR, "={{home}}/.claude"]
    sources: [--setting-sources, "=user,project,local"]
    restricted: [--restricted]
    same_folder: {from: ["={{workspace}}/.claude {{folder}}"], capture: '\A(.*) \1\z'}
    url: [$ANTHROPIC_BASE_URL, "=https://api.anthropic.com"]
    vendor_url: {from: ["={{url}}"], capture: &vendor '(?i)\A(https://api\.anthropic\.com)(:443)?(/|\z)'}
    project_url: [project.env.ANTHROPIC_BASE_URL]
    bedrock: {from: [$CLAUDE_CODE_USE_BEDROCK], capture: &on '(?i)\A(1|true|yes|on)\z'}
    mantle: {from: [$CLAUDE_CODE_USE_MANTLE], capture: *on}
    aws: {from: [$CLAUDE_CODE_USE_ANTHROPIC_AWS], capture: *on}
    vertex: {from: [$CLAUDE_CODE_USE_VERTEX], capture: *on}
    google: {from: [$CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD], capture: *on}
    foundry: {from: [$CLAUDE_CODE_USE_FOUNDRY], capture: *on}
    cloud: ["={{bedrock}}{{mantle}}{{aws}}{{vertex}}{{google}}{{foundry}}"]
    bedrock_url: [$ANTHROPIC_BEDROCK_BASE_URL]
    mantle_url: [$ANTHROPIC_BEDROCK_MANTLE_BASE_URL]
    aws_url: [$ANTHROPIC_AWS_BASE_URL]
    vertex_url: [$ANTHROPIC_VERTEX_BASE_URL]
    google_url: [$ANTHROPIC_GOOGLE_CLOUD_BASE_URL]
    foundry_url: [$ANTHROPIC_FOUNDRY_BASE_URL]
    region: [$AWS_REGION, $AWS_DEFAULT_REGION, =us-east-1]
    trusted: [state.projects.<folder>.hasTrustDialogAccepted]
    project_network:
      from: [project.env]
      capture: '"((?i:(?:https?|all|no)_proxy)|NODE_EXTRA_CA_CERTS|NODE_TLS_\w+|SSL_CERT_\w+|CLAUDE_CODE_CLIENT_\w+)":'
    proxy_helper: ["*.proxyAuthHelper"]
    managed_sources: [server.managedSourcesBehavior]
    given_settings: [--settings]
    given_agents: [--agents]
    plugins: ["*.enabledPlugins.<enabled>.<key>"]
    plugin_names: {from: ["={{plugins}}"], each: '(.+)@'}
    marketplaces: {from: ["={{plugins}}"], each: '@(.+)'}
    plugin_option: [--plugin-dir...]
    plugin_variable: [$CLAUDE_CODE_PLUGIN_DIRS]
    plugin_folders: {from: ["={{plugin_option}}:{{plugin_variable}}"], each: '([^:\n]+)'}
    background: [--bg, --background]
    elsewhere: [--cloud, --environment, --tmux, $ANTHROPIC_UNIX_SOCKET]
    print_option: [-p, --print]
    print: ["={{print_option}}{{piped_output}}"]
    prompter: [--permission-prompt-tool]
    usual_mode: []
    first_mode:
      from: [--dangerously-skip-permissions, --permission-mode, "*.permissions.defaultMode", "={{usual_mode}}"]
      capture: \A(default|acceptEdits|plan|dontAsk|auto|bypassPermissions)\z
    telemetry: [$CLAUDE_CODE_ENABLE_TELEMETRY]
    telemetry_in_settings: {from: ["*.env"], capture: '"(OTEL_\w+|CLAUDE_CODE_ENABLE_TELEMETRY)"'}
    logs: [$OTEL_LOGS_EXPORTER]
    logs_protocol: [$OTEL_EXPORTER_OTLP_LOGS_PROTOCOL, $OTEL_EXPORTER_OTLP_PROTOCOL]
    collector: {from: [$OTEL_EXPORTER_OTLP_ENDPOINT], capture: '(.*?)/?\z'}
    logs_url: [$OTEL_EXPORTER_OTLP_LOGS_ENDPOINT, "={{collector}}/v1/logs"]
    own_tls: [$OTEL_EXPORTER_OTLP_CERTIFICATE, $OTEL_EXPORTER_OTLP_CLIENT_KEY,
              $OTEL_EXPORTER_OTLP_LOGS_CERTIFICATE, $OTEL_EXPORTER_OTLP_LOGS_CLIENT_KEY,
              $CLAUDE_CODE_CLIENT_CERT]
  headless: {when: {print: .}, unless: {prompter: .}}
  refusals:
    - when: {background: .}
      say: a background session outlives the command, and so its recorder. Leave out --bg.
    - when: {project_network: .}
      unless: {print_option: ., trusted: "true"}
      say: >-
        the project's settings set {{project_network}}, which counts only once you trust this folder.
        Start Claude Code here without Gatepost, answer its question, and record again.
    - when: {proxy_helper: .}
      say: Gatepost cannot log in to your proxy with proxyAuthHelper. Put the login in the proxy's URL.
  warnings:
    - when: {elsewhere: .}
      say: a session in the cloud, in tmux or behind ANTHROPIC_UNIX_SOCKET may not be recorded.
  routes:
    # At any other URL than the vendor's, Claude Code does not fetch the organisation's policy.
    - about: ANTHROPIC_BASE_URL
      unless: {cloud: ., project_url: .}
      endpoint: "{{url}}"
      keep: *vendor
      env: {ANTHROPIC_BASE_URL: "{{base_url}}"}
    # Whether a project's endpoint gets the user's key is for the harness to decide.
    - about: the project's ANTHROPIC_BASE_URL
      when: {project_url: .}
      unless: {cloud: .}
      endpoint: "{{url}}"
      keep: .
      env: {ANTHROPIC_BASE_URL: "{{base_url}}"}
    # A signature covers the host. The hosts that hand out credentials stay closed.
    - about: Bedrock
      when: {bedrock: .}
      endpoint: "{{bedrock_url}}"
      keep: .
      env: {ANTHROPIC_BEDROCK_BASE_URL: "{{base_url}}"}
      hosts: ["bedrock-runtime.{{region}}.amazonaws.com", bedrock-runtime.*.amazonaws.com]
    - about: Bedrock's Mantle endpoint
      when: {mantle: .}
      endpoint: "{{mantle_url}}"
      keep: .
      env: {ANTHROPIC_BEDROCK_MANTLE_BASE_URL: "{{base_url}}"}
      hosts: ["bedrock-mantle.{{region}}.api.aws", bedrock-mantle.*.api.aws]
    - about: Anthropic's API on AWS
      when: {aws: .}
      endpoint: "{{aws_url}}"
      keep: .
      env: {ANTHROPIC_AWS_BASE_URL: "{{base_url}}"}
      hosts: ["aws-external-anthropic.{{region}}.api.aws", aws-external-anthropic.*.api.aws]
    - about: Vertex AI
      when: {vertex: .}
      endpoint: "{{vertex_url}}"
      keep: .
      path: /v1
      env: {ANTHROPIC_VERTEX_BASE_URL: "{{base_url}}"}
      hosts: ["*aiplatform.googleapis.com", aiplatform.*.rep.googleapis.com]
    - about: Anthropic's API on Google Cloud
      when: {google: .}
      endpoint: "{{google_url}}"
      keep: .
      env: {ANTHROPIC_GOOGLE_CLOUD_BASE_URL: "{{base_url}}"}
      hosts: [claude.googleapis.com]
    - about: Foundry
      when: {foundry: .}
      endpoint: "{{foundry_url}}"
      keep: .
      env: {ANTHROPIC_FOUNDRY_BASE_URL: "{{base_url}}"}
      hosts: ["*.services.ai.azure.com"]
  channels:
    - witness: otel
      unless: {telemetry: *on, telemetry_in_settings: .}
      format: otlp
      env:
        CLAUDE_CODE_ENABLE_TELEMETRY: "1"
        OTEL_METRICS_EXPORTER: none
        OTEL_TRACES_EXPORTER: none
        OTEL_LOGS_EXPORTER: otlp
        OTEL_EXPORTER_OTLP_LOGS_PROTOCOL: http/json
        OTEL_EXPORTER_OTLP_LOGS_ENDPOINT: "{{channel_url}}"
        OTEL_LOGS_EXPORT_INTERVAL: "200"
      modes: &otel_modes
        when: {event.name: ^permission_mode_changed$}
        unless: {trigger: ^auto_gate}
        mode: to_mode
        before: from_mode
        session: session.id
        time: event.timestamp
      fields: &otel_fields {call_id: tool_use_id, tool: tool_name}
      rules: &otel_rules
        # Nothing in an MCP tool's error shows that it ran.
        - {when: {event.name: ^tool_result$, error_type: ^McpToolCallError$}, says: [ran], ends: true}
        - {when: {event.name: ^tool_result$}, says: [], ends: true}
        - {unless: {event.name: ^tool_decision$}, says: []}
        - {when: {source: ^hook$, decision: accept}, says: [unasked], by: hook, decided: time_ms}
        - {when: {source: ^hook$, decision: reject}, says: [refused], by: hook, decided: time_ms}
        - {when: {source: ^config$, decision: accept}, says: [unasked], decided: time_ms}
        - {when: {source: ^config$, decision: reject}, says: [refused], decided: time_ms}
        - {when: {frontend: headless, decision: accept}, says: [unasked], decided: time_ms}
        # Under -p, a rule in the user's own settings is reported as if it were their answer.
        - {when: {print: ., source: ^user_(permanent|reject)$}, says: [], decided: time_ms}
        - {when: {source: ^user_temporary$}, says: [asked], answer: approve, decided: time_ms}
        - {when: {source: ^user_permanent$}, says: [asked], answer: approve_always, decided: time_ms}
        - {when: {source: ^user_reject$}, says: [asked], answer: reject, decided: time_ms}
    - witness: otel
      when: {telemetry: *on, logs: otlp, logs_protocol: ^http/}
      unless: {telemetry_in_settings: ., own_tls: .}
      format: otlp
      relay: "{{logs_url}}"
      env: {OTEL_EXPORTER_OTLP_LOGS_ENDPOINT: "{{channel_url}}"}
      modes: *otel_modes
      fields: *otel_fields
      rules: *otel_rules
    # For a user whose telemetry cannot be shared. Older versions store no decisions.
    - &log
      witness: log
      instead_of: otel
      file: "{{folder}}/projects/{{workspace_dashed}}/{*,*/subagents/*}.jsonl"
      modes: &prompt_modes
        when: {type: ^user$}
        unless: {isSidechain: "true"}
        mode: permissionMode
        before: first_mode
        session: sessionId
        time: timestamp
      fields: {call_id: message.content.0.tool_use_id}
      rules:
        - {when: {type: ^call-started$}, says: [], decided: timestamp, fields: {call_id: toolUseId}}
        - {when: {message.content.1.tool_use_id: .}, says: []}
        - {when: {toolDenialByPerson: "true"}, says: [asked], answer: reject}
        - {when: {permissionDecision.source: ^hook$, permissionDecision.decision: accept}, says: [unasked], by: hook}
        - {when: {permissionDecision.ruleSource: ., permissionDecision.source: ^user_permanent$}, unless: {permissionDecision.grantScope: .}, says: [unasked]}
        - when: {permissionDecision.source: ^config$, permissionDecision.decision: accept}
          says: [unasked]
        - when: {permissionDecision.source: ^(config|hook)$, permissionDecision.decision: reject}
          says: [refused]
        - {when: {permissionDecision.reasonType: .}, says: []}
        - {when: {permissionDecision.source: ^user_permanent$}, says: [asked], answer: approve_always}
        - &for_session
          when: {permissionDecision.source: ^user_temporary$, permissionDecision.grantScope: ^session$}
          says: [asked]
          answer: approve_always
        - &for_once {when: {permissionDecision.source: ^user_temporary$}, says: [asked], answer: approve}
        - {when: {prompter: ., permissionDecision.source: ^user_reject$}, says: [asked], answer: reject}
    # Only the transcript tells a program's answer from a rule in the user's settings.
    - {<<: *log, instead_of: log, when: {prompter: .}}
    # Telemetry does not tell a yes for the session from one for once. In older releases it has no modes.
    - <<: *log
      witness: transcript
      instead_of: log
      when: {frontend: terminal}
      rules:
        - {when: {message.content.1.tool_use_id: .}, says: []}
        - {when: {permissionDecision.reasonType: .}, says: []}
        - *for_session
        - *for_once

versions:
  - before: 2.1.283
    record: {values: {usual_mode: [=default]}}
  # Some of these never answer a request that they do not know, so none is asked.
  - before: 2.1.76
    complaints: {patterns: []}
  # With no mode set, the terminal UI starts in auto mode and -p does not. A target's own settings
  # are laid over this file.
  - from: 2.1.283
    presets:
      interactive:
        files: {~/.claude/settings.json: '{"permissions": {"defaultMode": "auto"}}'}
  - before: 2.1.280
    record:
      network:
        http_proxy: [https_proxy, HTTPS_PROXY, http_proxy, HTTP_PROXY]
        no_proxy_forms: [subdomains, ports, star_in_list, star_for_addresses]
  - before: 2.1.113
    install:
      runtime: node
      command: [node, "{{install}}/node_modules/@anthropic-ai/claude-code/cli.js"]
    record:
      network:
        no_proxy: [NO_PROXY, no_proxy]
        no_proxy_forms: [wildcards, ports, spaces, star_in_list, star_for_addresses]
        partial_no_proxy: true
        authorities: [NODE_EXTRA_CA_CERTS]
