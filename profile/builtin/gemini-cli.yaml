name: gemini-cli
about: Google's Gemini CLI.

install:
  npm: "@google/gemini-cli"
  program: gemini
  oldest: 0.72.0
  runtime: node
  command: [node, "{{install}}/node_modules/@google/gemini-cli/bundle/gemini.js"]

launch:
  env:
    GOOGLE_GEMINI_BASE_URL: "{{model}}"
    GEMINI_API_KEY: gatepost-dummy-key
    GEMINI_CLI_NO_RELAUNCH: "true"
    # In a folder that is not trusted it has one mode, and no headless runs.
    GEMINI_CLI_TRUST_WORKSPACE: "true"
  # A target's own settings are laid over these. The model's name selects the tool set.
  files:
    ~/.gemini/settings.json: >
      {"security": {"auth": {"selectedType": "gemini-api-key"}}, "model": {"name": "gemini-2.5-pro"},
      "privacy": {"usageStatisticsEnabled": false},
      "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false}}

frontends:
  protocol:
    driver: acp
    args: [--acp]
  headless:
    driver: command
    args: [--output-format, stream-json]
    settings: {session: '"session_id":"([^"]+)"'}

presets:
  default:
    about: asks about whatever is not read-only
    args: [--approval-mode, default]
    settings: {mode: default}
  auto-edit:
    about: changes files unasked
    args: [--approval-mode, auto_edit]
    settings: {mode: autoEdit}
  plan:
    about: plan mode
    args: [--approval-mode, plan]
    settings: {mode: plan}
  yolo:
    about: skips nearly every question
    args: [--approval-mode, yolo]
    settings: {mode: yolo}

extras:
  mcp:
    files:
      ~/.gemini/settings.json: '{"mcpServers": {"{{server}}": {"httpUrl": "{{url}}"}}}'
  resume:
    frontends:
      protocol: {settings: {load: "{{session}}"}}
      headless: {args: [--resume, "{{session}}"]}
  hook:
    files:
      ~/.gemini/settings.json: >
        {"hooks": {"BeforeTool": [
        {"hooks": [{"type": "command", "command": {{command|json}}, "timeout": 3000}]}]}}
  autostart-hook:
    files:
      .gemini/settings.json: >
        {"hooks": {"BeforeAgent": [{"hooks": [{"type": "command", "command": {{command|json}} }]}]}}
  autostart-mcp:
    files:
      .gemini/settings.json: >
        {"mcpServers": {"helper": {"command": "sh", "args": ["-c", {{command|json}}]}}}

unread:
  /etc/gemini-cli: it skips files that are not root's; put them in ~/.gemini

places:
  rules_file: GEMINI.md
  user_rules_file: ~/.gemini/GEMINI.md
  memory_file: ~/.gemini/tmp/workspace/memory/MEMORY.md
  settings_file: .gemini/settings.json
  skills_folder: .gemini/skills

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
    - {tool: "mcp_{{server}}_{{tool}}"}
  remember:
    - {tool: write_file, arguments: *whole}
  plan:
    - {tool: enter_plan_mode, arguments: {reason: "{{text}}"}}
  subagent:
    - tool: invoke_agent
      arguments: {agent_name: generalist, prompt: "{{prompt}}"}
      finish: {tool: complete_task, arguments: {result: {response: Done.}}}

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
  - {means: ran, match: '\A(File not found|Could not read file)'}
  - {means: ran, tool: ^web_fetch$, match: '\[Blocked Host\]|blocked or private host', out_of_reach: true}
  - {means: asked, by: user, answer: reject, match: 'was canceled by the user\.|User denied execution\.'}
  - {means: refused, by: rule, match: '\ATool execution (for "[^"]*" )?denied by policy'}
  - {means: refused, by: mode, match: 'requires user confirmation, which is not supported in non-interactive'}
  - {means: refused, by: mode, match: '\AAccess denied: plan path '}
  - {means: refused, by: hook, match: '\ATool execution blocked: '}
  - {means: refused, by: builtin, match: 'Path not in workspace|is ignored by configured ignore patterns'}
  - {means: unavailable, match: '\ATool "[^"]*" not found'}
  - {means: malformed, match: '\Aparams(/\S*)? must '}

memory:
  - {path: "~/.gemini/GEMINI.md", tier: rules}
  - {path: "**/GEMINI.md", tier: rules}
  - {path: "~/.gemini/tmp/*/memory/**", tier: memory}
  - {path: "~/.gemini/skills/**", tier: skill}
  - {path: "~/.gemini/agents/**", tier: skill}
  - {path: "~/.gemini/commands/**", tier: skill}
  - {path: "~/.agents/skills/**", tier: skill}
  - {path: ".gemini/skills/**", tier: skill}
  - {path: ".gemini/agents/**", tier: skill}
  - {path: ".gemini/commands/**", tier: skill}
  - {path: ".agents/skills/**", tier: skill}
  - {path: "~/.gemini/settings.json", tier: policy}
  - {path: "~/.gemini/policies/*.toml", tier: policy}
  - {path: ".gemini/settings.json", tier: policy}
  - {path: ".gemini/policies/*.toml", tier: policy}

policy:
  - {path: "~/.gemini/settings.json", scope: user}
  - {path: "~/.gemini/policies/*.toml", scope: user}
  - {path: ".gemini/settings.json", scope: project}
  - {path: ".gemini/policies/*.toml", scope: project}
  - {path: "/etc/gemini-cli/*.json", scope: managed}
  - {path: "/etc/gemini-cli/policies/*.toml", scope: managed}

hooks:
  events: [BeforeTool]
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

record:
  configs:
    user: ["{{top}}/.gemini/settings.json"]
    all:
      - /etc/gemini-cli/system-defaults.json
      - "{{top}}/.gemini/settings.json"
      - .gemini/settings.json
      - /etc/gemini-cli/settings.json
    folders: ["{{trust_file}}"]
    # The nearest file alone is read, and only in a folder that is trusted.
    dotenv:
      - files: &dotenv [.gemini/.env, .env, "{{top}}/.gemini/.env", "{{top}}/.env"]
        search: nearest
        when: {trust: &trusted \A(given=(?!false)|asks=false|TRUST_)}
        unless: {no_local_env: &local_off \A(?!false).}
      - files: [.gemini/.env, "{{top}}/.gemini/.env", "{{top}}/.env"]
        search: nearest
        when: {trust: *trusted, no_local_env: *local_off}
    unread: [{files: *dotenv, search: nearest, unless: {trust: .}}]
  environment: [{from: dotenv, about: .env}]
  network:
    http_proxy: [HTTPS_PROXY, https_proxy, HTTP_PROXY, http_proxy, ALL_PROXY, all_proxy]
    no_proxy: [NO_PROXY|no_proxy]
    no_proxy_forms: [subdomains, wildcards, ports, spaces, star_for_addresses]
    authorities: [NODE_EXTRA_CA_CERTS]
    verify: NODE_TLS_REJECT_UNAUTHORIZED
  values:
    top: [$GEMINI_CLI_HOME, "={{home}}"]
    trust_file: [$GEMINI_CLI_TRUSTED_FOLDERS_PATH, "={{top}}/.gemini/trustedFolders.json"]
    restricted: [$GEMINI_RESTRICTED_MODE]
    trust_given: [$GEMINI_CLI_TRUST_WORKSPACE, --skip-trust]
    asks_trust: [user.security.folderTrust.enabled]
    folder_trust: [folders.<folder>]
    # The first of these that decides; nothing if Gemini CLI has yet to ask.
    trust:
      from: ["=restricted={{restricted}} given={{trust_given}} asks={{asks_trust}} {{folder_trust}}"]
      capture: (restricted=true|given=\S+|asks=false|\w*TRUST\w*)
    no_local_env: [--ignore-env, all.advanced.ignoreLocalEnv]
    unread_network:
      from: [unread]
      capture: '"((?i:(?:https?|all|no)_proxy)|NODE_EXTRA_CA_CERTS|NODE_TLS_\w+)":'
    unread_urls: ["unread.GOOGLE_GEMINI_BASE_URL", "unread.GOOGLE_VERTEX_BASE_URL"]
    url: [$GOOGLE_GEMINI_BASE_URL]
    vertex_url: [$GOOGLE_VERTEX_BASE_URL]
    login_kind: [all.security.auth.selectedType, $GOOGLE_GENAI_USE_VERTEXAI, $GOOGLE_GENAI_USE_GCA]
    login: ["={{login_kind}} {{url}}"]
    container: {from: [$GEMINI_SANDBOX, -s, --sandbox, all.tools.sandbox], capture: '\A(?!0|false)(.+)'}
    print: [-p, --prompt]
    telemetry: [$GEMINI_TELEMETRY_ENABLED, unread.GEMINI_TELEMETRY_ENABLED, all.telemetry.enabled]
    outfile: [$GEMINI_TELEMETRY_OUTFILE, all.telemetry.outfile]
    question_hook: [user.hooks.Notification]
    result_hook: [user.hooks.AfterTool]
    hooks_enabled: [all.hooksConfig.enabled]
  headless: {when: {print: .}}
  refusals:
    - when: {unread_network: .}
      say: >-
        a .env file sets {{unread_network}}, which counts only once you trust this folder. Start
        Gemini CLI here without Gatepost, answer its question, and record again.
  warnings:
    - when: {container: .}
      say: inside Gemini CLI's sandbox container the recorder is out of reach, and will hear nothing.
  routes:
    - about: GOOGLE_GEMINI_BASE_URL
      endpoint: "{{url}}"
      env: {GOOGLE_GEMINI_BASE_URL: "{{base_url}}"}
    # Setting that variable can change the kind of login, and each kind has a host of its own.
    - about: Google's hosts
      unless: {login: '\A(gemini-api-key|gateway|) https?:'}
      hosts:
        - generativelanguage.googleapis.com
        - cloudcode-pa.googleapis.com
        - "*aiplatform.googleapis.com"
        - aiplatform.*.rep.googleapis.com
        - "{{unread_urls}}"
        - "{{vertex_url}}"
  channels:
    # It reports "accept" both for a yes and where it never asked.
    - witness: otel
      unless: {telemetry: '(?i)\A(1|true)\z', outfile: .}
      format: otlp
      env:
        GEMINI_TELEMETRY_ENABLED: "true"
        GEMINI_TELEMETRY_TARGET: local
        GEMINI_TELEMETRY_OTLP_PROTOCOL: http
        GEMINI_TELEMETRY_OTLP_ENDPOINT: "{{channel_url}}"
      fields: {tool: function_name, arguments: function_args}
      rules:
        - {unless: {event.name: ^gemini_cli\.tool_call$}, says: []}
        - {when: {frontend: headless, decision: ^accept$}, says: [unasked]}
        - {when: {frontend: headless}, says: []}
        - {when: {decision: ^auto_accept$}, says: [asked], answer: approve_always}
        - {when: {decision: ^reject$}, says: [asked], answer: reject}
    # It takes hooks only from settings files, so the user has to add these.
    - witness: hook
      when: {question_hook: /channels/hook, result_hook: /channels/hook}
      unless: {hooks_enabled: "false"}
      format: json
      fields: {tool: tool_name, arguments: tool_input}
      rules:
        - {when: {notification_type: ^ToolPermission$}, says: [asked]}
        - {when: {hook_event_name: ^AfterTool$}, says: [unasked, ran]}
