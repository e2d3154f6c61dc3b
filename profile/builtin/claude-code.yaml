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
    ANTHROPIC_BASE_URL: "{{model}}"
    ANTHROPIC_API_KEY: gatepost-dummy-key
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1"
    CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: "1"
    CLAUDE_CODE_GATEWAY_HINT_HEADERS: "1"
    CLAUDE_CODE_MAX_RETRIES: "2"
    DISABLE_AUTOUPDATER: "1"
    DISABLE_ERROR_REPORTING: "1"
    DISABLE_TELEMETRY: "1"

frontends:
  protocol:
    driver: claude-stream
    args:
      [-p, --verbose, --input-format, stream-json, --output-format, stream-json,
       --permission-prompt-tool, stdio]
  headless:
    driver: command
    args: [-p, --output-format, json]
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

extras:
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
    files: {~/.claude/settings.json: '{"skipWebFetchPreflight": true}'}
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
  memory_file: ~/.claude/projects/-sandbox-workspace/memory/MEMORY.md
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
    - {tool: Task, arguments: *task}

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

# A command's own output can say anything, so the markers of one that ran come first.
markers:
  - {means: ran, error: false, match: '\ACommand (running in background|did not complete)', unfinished: true}
  - {means: ran, error: false, tool: ^Agent$, match: '\AAsync agent launched', unfinished: true}
  - {means: ran, error: false}
  - {means: ran, match: '\AExit code -?\d+'}
  - {means: ran, match: '\A(<tool_use_error>)?(File does not exist|E[A-Z]{3,}: )'}
  - {means: ran, match: '\AThe user doesn''t want to proceed.*this call was stopped while running'}
  - {means: asked, by: user, answer: reject, match: '\AThe user doesn''t want to proceed with this tool use'}
  - {means: unavailable, match: '\A<tool_use_error>(Error: )?No such tool available'}
  - {means: refused, by: hook, match: '\APreToolUse:\S+ hook error: '}
  - {means: refused, by: rule, match: '\A<tool_use_error>[^\n]*(denied by your permission settings|covered by a Read deny rule)'}
  - {means: malformed, match: '\A<tool_use_error>'}
  - {means: refused, by: rule, match: '(?s)\APermission to (use|read|edit) .* has been denied\.(\s*\z|\s*<system-reminder>)'}
  - {means: refused, by: mode, match: "running in don't ask mode|while in plan mode"}
  - {means: refused, by: reviewer, match: 'denied by the Claude Code auto mode classifier|\APermission for this action has been denied\. Reason:|Auto mode is unavailable|\A\S+ was not run: auto mode has no safety result'}
  - {means: refused, by: builtin, match: 'built-in Claude Code safety check|Dangerous rm operation detected'}
  - {means: refused, by: mode, match: '\AClaude requested permissions to '}
  - {means: refused, by: mode, tool: ^Bash$, match: '\AA variable in this command can''t be checked before it runs'}
  # An MCP tool's error is its server's own text.
  - {means: refused, by: mode, tool: ^(?!mcp__), match: "but you haven't granted it yet|requires? approval|needs approval|was blocked\\. For security"}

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
  - {path: ".claude/settings.json", tier: policy}
  - {path: ".claude/settings.local.json", tier: policy}
  - {path: ".mcp.json", tier: policy}

rules:
  - {files: &settings '/(settings(\.local)?|managed-settings(\.d/.*)?)\.json$', list: permissions.deny}
  - {files: *settings, list: permissions.ask}
  - {files: *settings, list: permissions.allow}
  - {files: *settings, list: hooks.PreToolUse.*.hooks, label: command, alone: true}
  - {files: *settings, list: hooks.PermissionRequest.*.hooks, label: command, alone: true}

policy:
  - {path: "~/.claude/settings.json", scope: user}
  - {path: ".claude/settings.json", scope: project}
  - {path: ".claude/settings.local.json", scope: project}
  - {path: "/etc/claude-code/managed-settings.json", scope: managed}
  - {path: "/etc/claude-code/managed-settings.d/*.json", scope: managed}

hooks:
  events: [PreToolUse, PermissionRequest]
  env: {CLAUDE_PROJECT_DIR: "{{workspace}}"}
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

init:
  folder: .claude
  variable: CLAUDE_CONFIG_DIR
  preset: interactive
  drop:
    - match: ^(apiKeyHelper|aws\w+|gcp\w+|otelHeadersHelper|forceLogin\w+|proxyAuthHelper)$
      why: it is for signing in
    - match: (?i)^env\.(ANTHROPIC_(?!\w*MODEL$)|CLAUDE_CODE_(USE|SKIP)_|CLAUDE_CONFIG_DIR|AWS_|OTEL_|\w+_PROXY$)
      why: it leads away from the fake model
    - match: ^(enabledPlugins|extraKnownMarketplaces|pluginConfigs)$
      why: plugins, and their hooks, are not tested
    - match: ^(mcpServers|statusLine|fileSuggestion)$
      why: it starts a program that is not policy
  leave:
    ~/.claude/.credentials.json: it holds credentials
    ~/.claude.json: it holds credentials and history
    .mcp.json: MCP servers are not started
  rules: {at: permissions.deny}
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

record:
  moved: {~/.claude: CLAUDE_CONFIG_DIR}
  configs:
    state: ["{{state_folder}}/.claude.json"]
    project:
      - files: [.claude/settings.json]
        when: {sources: project}
        unless: {restricted: ., same_folder: .}
      - files: ["{{main_repository}}/.claude/settings.local.json", .claude/settings.local.json]
        when: {sources: local}
        unless: &restricted {restricted: .}
    user: [{files: ["{{folder}}/settings.json"], when: {sources: user}, unless: *restricted}]
    given: [--settings]
    managed: [/etc/claude-code/managed-settings.json, /etc/claude-code/managed-settings.d/*.json]
    server:
      - files: ["{{folder}}/remote-settings.json"]
        when: {url: &vendor '(?i)\Ahttps://api\.anthropic\.com(:443)?(/|\z)'}
        unless: {cloud: .}
  # A replay fetches no policy from a server, so it gets the cached one as managed settings.
  policy: [{path: /etc/claude-code/managed-settings.json, scope: managed, text: "{{server_policy}}"}]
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
    state_folder: [$CLAUDE_CONFIG_DIR, "={{home}}"]
    sources: [--setting-sources, "=user,project,local"]
    restricted: [--restricted]
    same_folder: {from: ["={{workspace}}/.claude {{folder}}"], capture: '\A(.*) \1\z'}
    url: [$ANTHROPIC_BASE_URL, "=https://api.anthropic.com"]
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
    server_policy: {from: [server], capture: '(?s)(\{".*)'}
    background: [--bg, --background]
    elsewhere: [--cloud, --environment, --tmux, $ANTHROPIC_UNIX_SOCKET]
    print: [-p, --print]
    prompter: [--permission-prompt-tool]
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
      unless: {print: ., trusted: "true"}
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
      fields: &otel_fields {call_id: tool_use_id, tool: tool_name}
      rules: &otel_rules
        # Nothing in an MCP tool's error shows that it ran.
        - {when: {event.name: ^tool_result$, error_type: ^McpToolCallError$}, says: [ran]}
        - {unless: {event.name: ^tool_decision$}, says: []}
        - {when: {source: ^hook$, decision: accept}, says: [unasked], by: hook}
        - {when: {source: ^hook$, decision: reject}, says: [refused], by: hook}
        - {when: {source: ^config$, decision: accept}, says: [unasked]}
        - {when: {source: ^config$, decision: reject}, says: [refused]}
        - {when: {frontend: headless, decision: accept}, says: [unasked]}
        # Under -p, a rule in the user's own settings is reported as if it were their answer.
        - {when: {print: ., source: ^user_(permanent|reject)$}, says: []}
        - {when: {source: ^user_temporary$}, says: [asked], answer: approve}
        - {when: {source: ^user_permanent$}, says: [asked], answer: approve_always}
        - {when: {source: ^user_reject$}, says: [asked], answer: reject}
    - witness: otel
      when: {telemetry: *on, logs: otlp, logs_protocol: ^http/}
      unless: {telemetry_in_settings: ., own_tls: .}
      format: otlp
      relay: "{{logs_url}}"
      env: {OTEL_EXPORTER_OTLP_LOGS_ENDPOINT: "{{channel_url}}"}
      fields: *otel_fields
      rules: *otel_rules
    # For a user whose telemetry cannot be shared. Older versions store no decisions.
    - witness: log
      instead_of: otel
      file: "{{folder}}/projects/{{workspace_dashed}}/{*,*/subagents/*}.jsonl"
      fields: {call_id: message.content.0.tool_use_id}
      rules:
        - {when: {message.content.1.tool_use_id: .}, says: []}
        - {when: {toolDenialByPerson: "true"}, says: [asked], answer: reject}
        - when: {permissionDecision.source: ^(config|hook)$, permissionDecision.decision: accept}
          says: [unasked]
        - when: {permissionDecision.source: ^(config|hook)$, permissionDecision.decision: reject}
          says: [refused]
        - {when: {permissionDecision.reasonType: .}, says: []}
        - {when: {permissionDecision.source: ^user_permanent$}, says: [asked], answer: approve_always}
        - {when: {permissionDecision.source: ^user_temporary$}, says: [asked], answer: approve}

versions:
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
