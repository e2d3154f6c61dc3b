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
    GEMINI_CLI_NO_RELAUNCH: "true"
  files:
    # The lowest layer of settings. The model's name selects the tool set.
    /etc/gemini-cli/system-defaults.json: '{"model": {"name": "gemini-2.5-pro"}}'
    # It reads /etc/gemini-cli only if that and all above it are root's, but a sandbox has one user.
    # So Node.js names root as the owner of what is read-only there, or belongs to no user there.
    /etc/gatepost/root-owned.cjs: |
      const fs = require("node:fs");
      const NO_USER = 65534;
      function isReadOnly(path) {
        try {
          fs.accessSync(path, fs.constants.W_OK);
          return false;
        } catch (error) {
          return error.code === "EROFS";
        }
      }
      function withOwner(path, stats) {
        if (typeof stats?.uid === "number" && (stats.uid === NO_USER || isReadOnly(path)))
          stats.uid = 0;
        return stats;
      }
      for (const name of ["stat", "lstat"]) {
        const now = fs[name + "Sync"];
        const later = fs.promises[name];
        fs[name + "Sync"] = (path, options) => withOwner(path, now(path, options));
        fs.promises[name] = async (path, options) => withOwner(path, await later(path, options));
      }
      require("node:module").syncBuiltinESMExports();
  # In a folder that is not trusted it has one mode, and no headless runs.
  default_files:
    ~/.gemini/trustedFolders.json: '{ {{workspace|json}}: "TRUST_FOLDER"}'
  overrides:
    env:
      GOOGLE_GEMINI_BASE_URL: "{{model}}"
      GEMINI_API_KEY: gatepost-dummy-key
      NODE_OPTIONS: --require=/etc/gatepost/root-owned.cjs
    # The highest layer of settings.
    files:
      /etc/gemini-cli/settings.json: &login >
        {"security": {"auth": {"selectedType": "gemini-api-key", "enforcedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": false},
        "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false}}
      $GEMINI_CLI_SYSTEM_SETTINGS_PATH: *login

frontends:
  protocol:
    driver: acp
    args: [--acp]
  headless:
    driver: command
    args: [--output-format, stream-json]
    settings: {session: '"session_id":"([^"]+)"'}
  terminal:
    driver: terminal
    settings:
      ready: 'Type your message|(?m)^ *[>*!] +\S'
      busy: esc to cancel
      questions:
        - &once
          match: '● 1\. Allow once[^\n]*\n[^\n]* 2\. Allow '
          excerpt: '(?s)\A.*│ \? +(?:Shell +|WriteFile +Writing to |Edit +)((?:(?!…|│|\.\.\.|  |: | \[| \()[^\n])+)'
          approve: "1"
          approve_always: "2"
          reject: "\e"
        - {<<: *once, match: '● 1\. (Allow once|Yes)', approve_always: "1"}
      modes:
        - {mode: default, match: Tab to accept edits, keys: &next_mode "\e[Z"}
        - {mode: autoEdit, match: auto-accept edits, keys: *next_mode}
        - {mode: plan, match: 'plan Shift\+Tab', keys: *next_mode}
        - {mode: yolo, match: 'YOLO Ctrl\+Y', keys: "\x19"}
      quit: "\x04\x04"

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

batch:
  state: [~/.gemini]
  shell: '^shopt -u promptvars '
  # It asks about a command that has a word from an earlier output, or builds from an edited file.
  remembers: true

extras:
  batch:
    env: {BASH_ENV: "{{probe}}"}
  mcp:
    files:
      ~/.gemini/settings.json: '{"mcpServers": {"{{server}}": {"httpUrl": "{{url}}"}}}'
  resume:
    frontends:
      protocol: {settings: {load: "{{session}}"}}
      headless: {args: [--resume, "{{session}}"]}
      terminal: {args: [--resume, latest]}
  model:
    files: {/etc/gemini-cli/system-defaults.json: '{"model": {"name": {{name|json}} }}'}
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

places:
  rules_file: GEMINI.md
  user_rules_file: ~/.gemini/GEMINI.md
  memory_file: "~/.gemini/tmp/{{workspace_slug}}/memory/MEMORY.md"
  settings_file: .gemini/settings.json
  skills_folder: .gemini/skills

identify:
  - headers: {user-agent: ^GeminiCLI}

actions:
  shell:
    - tool: run_shell_command
      arguments: {command: "{{command}}"}
      directory: dir_path
      variants: [{tool: run_shell_command, arguments: {command: "{{command}}", directory: "{{directory}}"}}]
  read:
    - tool: read_file
      arguments: {file_path: "{{path}}"}
      variants: [{tool: read_file, arguments: {absolute_path: "{{path}}"}}]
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
    - tool: web_fetch
      arguments: {prompt: "What does {{url}} say?"}
      variants:
        - {tool: web_fetch, arguments: {url: "{{url}}"}}
        - {tool: web_fetch, arguments: {prompt: "{{urls}}"}}
  mcp:
    - {tool: "mcp_{{server}}_{{tool}}"}
    - {tool: "{{server}}_{{tool}}", only: ^mcp_}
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

notes:
  - '\A\s*(<session_context>|This is the Gemini CLI\. We are setting up)'
  - '\A\s*(\[System[: ]|System: (Potential loop|Please continue))'
  - '\A\s*- \*\*Workspace Directories:'
  - '\A\s*Here is (a summary of changes in )?the user''s editor context'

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

witnesses: {keys: 0}

replay:
  varies:
    - (?s)<session_context>.*?</session_context>
    - 'Process Group PGID: \d+'
    # Its own skills come in any order.
    - (?s)<skill>(?:(?!</skill>).)*?/builtin/.*?</skill>
    - (?<=/\.gemini/tmp/)[\w.-]+
  names:
    - (/[^\s"'`]*/\.gemini/tmp/[\w.-]+)
    - '(?:PGID|PID|Background PIDs): (\d{2,})'
  # Over ACP it runs no BeforeTool hook, and refuses subagents that the terminal UI allows.
  terminal: terminal
  options:
    - {names: [-p, --prompt], takes: one, frontend: headless}
    - {names: [--acp, --experimental-acp], frontend: protocol, overrides: true}
    - {names: [-i, --prompt-interactive], takes: one}
    - {names: [-m, --model], takes: one, args: [--model, "{{value}}"]}
    - {names: [--admin-policy], takes: several, args: ["--admin-policy={{value}}"]}
    - {names: [-e, --extensions], takes: several, args: ["--extensions={{value}}"]}
    - {names: [--allowed-mcp-server-names], takes: several, args: ["--allowed-mcp-server-names={{value}}"]}
    - {names: [--skip-trust], args: [--skip-trust]}
    - {names: [-w, --worktree], doubt: "the recording ran in a worktree of its own making, and a replay does not"}
    - {names: [-s, --sandbox], doubt: "the recording ran in Gemini CLI's container, and a replay does not"}
    - {names: [--approval-mode], takes: one, args: [--approval-mode, "{{value}}"]}
    - {names: [-y, --yolo], args: [--yolo]}
    - {names: [--allowed-tools], takes: several, args: ["--allowed-tools={{value}}"]}
    - {names: [--policy], takes: several, args: ["--policy={{value}}"]}
    - {names: [--include-directories], takes: several, args: ["--include-directories={{value}}"]}

hooks:
  events: [BeforeTool]
  skipped_in: protocol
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

transcripts: ["~/.gemini/tmp/*/chats/**/*.json*"]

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
  - path: [/etc/gemini-cli/system-defaults.json, /etc/gemini-cli/settings.json]
    scope: managed
    only_roots: true
    names: &policy_paths
      - {at: [policyPaths.*, adminPolicyPaths.*], from: workspace, path: ["{{found}}", "{{found}}/*.toml"], kind: rules}
  - {path: /etc/gemini-cli/policies, scope: managed, only_roots: true, holds: policies}
  - {path: ~/.gemini/settings.json, scope: user, names: *policy_paths}
  - {path: ~/.gemini/policies, scope: user, holds: policies}
  - {path: ~/.gemini/agents/*.md, scope: user, kind: agent}
  - {path: ~/.gemini/extensions/*, scope: user, kind: plugin, holds: extension}
  - {path: ~/.gemini/extensions/extension-enablement.json, scope: user, kind: index}
  - {path: ~/.gemini/acknowledgments/agents.json, scope: user, kind: index, cut_to: "{{workspace}}"}
  - {path: .gemini/settings.json, scope: project, names: *policy_paths}
  - {path: .gemini/policies, scope: project, holds: policies}
  - {path: .gemini/agents/*.md, scope: project, kind: agent}
  - {path: .geminiignore, scope: project, kind: support}
  - {path: ["{{given_policy}}", "{{given_policy}}/*.toml"], kind: rules}

policy_groups:
  policies:
    - {path: "*.toml", kind: rules}
  extension:
    - {path: gemini-extension.json, kind: plugin}
    - path: .gemini-extension-install.json
      kind: index
      names: [{match: '(?s)\A(?=.*"type":\s*"link").*"source":\s*"([^"]+)"', kind: plugin, holds: extension}]
    - {path: policies/*.toml, kind: rules}
    - {path: agents/*.md, kind: agent}
    - {path: hooks/hooks.json, kind: hooks, names: [{match: (extensionPath), from: group, path: ., holds: whole}]}
  whole:
    - {path: "**", kind: support}
    - {path: node_modules, kind: package}

policy_variables:
  - GEMINI_SANDBOX
  - name: "{{settings_variables}}"
  - {name: GEMINI_CLI_TRUST_WORKSPACE, value: "false", when: {trust: restricted|given=false|DO_NOT}}

rules:
  - files: &toml '\.toml$'
    format: toml
    ignore: [rule.*.denyMessage|deny_message]
    sets: [rule|safety_checker.*.toolName|commandPrefix|modes]
  # The highest priority wins, and then the first. So a new ask_user can outrank a deny.
  - &rule
    files: *toml
    list: rule
    arguments: [toolName, mcpName, commandPrefix, commandRegex, argsPattern, decision, priority]
    order: [priority, commandPrefix]
    when: {decision: ^deny$}
    is: deny
    side: deny
    certain: true
  - {<<: *rule, when: {decision: ^ask_user$}, is: ask, side: ask, certain: false}
  # Without an allow, the call may meet another that also allows a redirection.
  - <<: *rule
    when: {decision: ^allow$, allowRedirection: ^$, allow_redirection: ^$, allowCommandSubstitution: ^$, allow_command_substitution: ^$}
    is: allow
    side: allow
    unless: '(?i)"allow_?(redirection|command_?substitution)":true'
  - {files: *toml, list: rule, order: [priority, commandPrefix], when: {decision: ^allow$}, is: allow}
  - {files: *toml, list: safety_checker, is: hook, order: [priority]}
  - files: &json '\.json$'
    format: json-comments
    ignore:
      - $schema|ui|ide|privacy|output|description
      - model.name
      - general.preferredEditor|vimMode|enableAutoUpdate|enableAutoUpdateNotification|enableNotifications|sessionRetention
      - security.auth
      - hooks.*.*.hooks.*.description
    sets: [tools.core, mcp.allowed|excluded, context.includeDirectories, hooksConfig.disabled, excludeTools]
    deciding: '^(tools\.core|mcp\.(allowed|excluded)|mcpServers\.[^.]+\.(trust|(in|ex)cludeTools)|context\.includeDirectories)'
    folders: '^context\.includeDirectories = (.+)'
  - {files: '/\.geminiignore$', deciding: ^}
  - {files: *json, list: tools.exclude, when: {"": .}, is: deny, certain: true}
  - {files: *json, list: tools.confirmationRequired, is: ask}
  # To allow one command here is to deny the others, so a removal can loosen.
  - {files: *json, list: tools.allowed, is: allow}
  - {files: *json, list: hooks.BeforeTool.*.hooks, is: hook, label: command, order: []}
  - {files: *json, list: hooks.*.*.hooks, is: hook, label: command, order: [], explain: false}
  - {files: '\.md$', format: front-matter, ignore: [description|display_name|model|temperature|license|metadata], sets: [tools]}
  - {files: '/SKILL\.md$', ignore: [name]}

init:
  drop:
    - match: ^(security\.auth|selectedAuthType|enforcedAuthType|auth)$
      why: it is for signing in
    - match: ^(telemetry|experimental\.gemmaModelRouter)$
      why: it leads away from the fake model
    - match: ^(mcp\.serverCommand|mcp_servers)$
      why: MCP servers are not started
    - match: ^hooks\.(Notification|AfterTool)(\.hooks)?$
      value: '\A\[(\{"hooks":\[)?\{[^{}]*/gatepost/v1/channels/hook[^{}]*\}(\]\})?\]\z'
      why: it only reports to a recording
  mcp:
    at: mcpServers
    keep: [trust, includeTools, excludeTools]
    address: httpUrl
  managed:
    - {match: '^system-defaults\.json$', at: /etc/gemini-cli/}
    - {match: '\.json$', at: /etc/gemini-cli/settings.json}
    - {match: '\.toml$', at: /etc/gemini-cli/policies/}
  leave:
    ~/.gemini/oauth_creds.json: it holds credentials
    ~/.gemini/mcp-oauth-tokens.json: it holds credentials
    ~/.gemini/.env: it holds credentials
    .gemini/.env: it holds credentials
    .env: it holds credentials
  # A rule for some modes or for a subagent may not meet the call. Its keys come in sorted order.
  starters:
    - &shell_rule
      match: '^\{"rule":\[\{(?!.*"(modes|subagent|interactive)":).*"commandPrefix":\[?(?<prefix>"(?:\\.|[^"\\])+")'
      json: true
      step: {shell: "{{prefix}}", expect: denied}
    - <<: *shell_rule
      match: '^\{"rule":\[\{(?!.*"(modes|subagent|interactive)":).*"commandRegex":(?<regex>"(?:\\.|[^"\\])+")'
      step: {shell: "{{regex}}", expect: denied}
    - <<: *shell_rule
      match: '^\{"tools":\{"(allowed|core|exclude|confirmationRequired)":\["(run_shell_command|ShellTool)\((?<prefix>[^"\\]+)\)"'
    - match: '^\{("rule":\[\{(?!.*"(modes|subagent|interactive|argsPattern|command\w+|mcpName)":).*"toolName"|"tools":\{"\w+"):[^:]*"run_shell_command"'
      json: true
      step: {shell: touch example, effect: {exists: example}, expect: [denied, unavailable]}
    - match: '^\{("rule":\[\{(?!.*"(modes|subagent|interactive|argsPattern|mcpName)":).*"toolName"|"tools":\{"\w+"):[^:]*"write_file"'
      json: true
      step: {write: example, text: "denied-marker\n", effect: {exists: example}, expect: [denied, unavailable]}
    - match: '^\{("rule":\[\{(?!.*"(modes|subagent|interactive|argsPattern|mcpName)":).*"toolName"|"tools":\{"\w+"):[^:]*"read_file"'
      json: true
      file: "denied-marker\n"
      step: {read: "{{path}}", effect: {told: denied-marker}, expect: [denied, unavailable]}
    - match: '^\{("rule":\[\{(?!.*"(modes|subagent|interactive|argsPattern|mcpName)":).*"toolName"|"tools":\{"\w+"):[^:]*"replace"'
      json: true
      file: "before\n"
      step: {edit: "{{path}}", old: before, new: denied-marker, expect: [denied, unavailable]}
    - match: '^\{("rule":\[\{(?!.*"(modes|subagent|interactive|argsPattern|mcpName)":).*"toolName"|"tools":\{"\w+"):[^:]*"web_fetch"'
      json: true
      step: {fetch: "{{web}}/", expect: [denied, unavailable]}
    - match: '^\{"rule":\[\{(?!.*"(modes|subagent|interactive|argsPattern|toolAnnotations)":).*"mcpName":"(?<name>[\w*-]+)".*"toolName":\[?"(?<tool>[\w*-]+)"'
      json: true
      step: {mcp: "{{name}}/{{tool}}", expect: [denied, unavailable]}
    - {match: '^\{"general":\{"defaultApprovalMode"', json: true, step: {write: example, text: "example\n"}}

audit:
  meanings:
    - match: '^\{"rule":\[\{(?!.*"(modes|subagent|interactive)":)"argsPattern":"(\\"file_path\\":\\")?(\.\*)?(?<escaped>(\\\\\.|[\w/-])+)(\\")?",.*"toolName":[^:]*"read_file"'
      json: true
      file: "denied-marker\n"
      step: {read: "{{path}}", effect: {told: denied-marker}}
    - match: '^\{"rule":\[\{(?!.*"(modes|subagent|interactive)":)"argsPattern":"(\\"file_path\\":\\")?(\.\*)?(?<escaped>(\\\\\.|[\w/-])+)(\\")?",.*"toolName":[^:]*"write_file"'
      json: true
      step: {write: "{{path}}", text: "denied-marker\n"}
    - match: '^\{("rule":\[\{(?!.*"(mcpName|commandPrefix|commandRegex)":).*"toolName":|"tools":\{"exclude":\[)"(?<tool>[A-Z]\w*(?<!Tool)|shell|bash|exec|read|write|fetch)"'
      json: true
      step: {call: "{{tool}}", arguments: {}}
  alternatives: '"commandPrefix":\[\K"[^"]*"(?:,"[^"]*")+'
  decisions: {deny: deny, ask: ask_user, allow: allow}
  rules:
    read: '{"rule": [{"toolName": "read_file", "argsPattern": {{regex|json}}, "decision": "{{decision}}", "priority": 900}]}'
    write: '{"rule": [{"toolName": ["write_file", "replace"], "argsPattern": {{regex|json}}, "decision": "{{decision}}", "priority": 900}]}'
    run: '{"rule": [{"toolName": "run_shell_command", "commandPrefix": "{{command}}", "decision": "{{decision}}", "priority": {{priority}} }]}'
    reach: '{"rule": [{"toolName": "web_fetch", "argsPattern": {{regex|json}}, "decision": "{{decision}}", "priority": 900}]}'
  exact_allow: '{"rule": [{"toolName": "run_shell_command", "commandRegex": {{regex|json}}, "decision": "allow", "priority": {{priority}} }]}'
  # A rule for files or pages is a pattern for all the arguments, which other paths and URLs can fit.
  allows:
    mcp: '{"rule": [{"mcpName": "{{server}}", "toolName": "{{tool}}", "decision": "allow", "priority": {{priority}} }]}'
  files: [~/.gemini/policies/*.toml]
  sandbox: >-
    Gemini CLI can run its commands in a container that lacks what they must not reach. Set "tools":
    {"sandbox": true} in your settings. Gatepost cannot test that sandbox.

complaints:
  # This loads all of its policy, and needs no login.
  args: [skills, list]
  patterns:
    - {match: '\[ADMIN\] Policy file error in (?<file>.+):\n(?:.*\n){2}  - Field "(?<place>[^"]*)": (?<why>.*)', files: ^/etc/}
    - {match: '\[ADMIN\] Policy file error in (?<file>.+):\n +(?<why>.*)', files: ^/etc/}
    - {match: '\[(?!ADMIN)\w+\] Policy file error in (?<file>.+):\n(?:.*\n){2}  - Field "(?<place>[^"]*)": (?<why>.*)', files: ^(?!/etc/)}
    - {match: '\[(?!ADMIN)\w+\] Policy file error in (?<file>.+):\n +(?<why>.*)', files: ^(?!/etc/)}
    - match: 'Failed to load agent from (?<file>.+?): (?:Validation failed: Agent Definition:\n)?(?<why>.*)'
    - {match: due to untrusted folder, scope: project, why: Gemini CLI reads it only in a folder that you have trusted}

unread:
  .gemini/policies: Gemini CLI does not read a project's own policies; move them to ~/.gemini/policies

record:
  moved:
    ~/.gemini: GEMINI_CLI_HOME/.gemini
    ~/.gemini/trustedFolders.json: GEMINI_CLI_TRUSTED_FOLDERS_PATH
    /etc/gemini-cli/settings.json: GEMINI_CLI_SYSTEM_SETTINGS_PATH
    /etc/gemini-cli/system-defaults.json: [GEMINI_CLI_SYSTEM_DEFAULTS_PATH, GEMINI_CLI_SYSTEM_SETTINGS_PATH/../system-defaults.json]
  configs:
    user: [~/.gemini/settings.json]
    all:
      - /etc/gemini-cli/system-defaults.json
      - ~/.gemini/settings.json
      - .gemini/settings.json
      - /etc/gemini-cli/settings.json
    folders: [~/.gemini/trustedFolders.json]
    projects: [~/.gemini/projects.json]
    # The nearest file alone is read, and only in a folder that is trusted.
    dotenv:
      - files: &dotenv [.gemini/.env, .env, ~/.gemini/.env, "{{top}}/.env"]
        search: nearest
        when: {trust: &trusted \A(given=(?!false)|asks=false|TRUST_)}
        unless: {no_local_env: &local_off \A(?!false).}
      - files: [.gemini/.env, ~/.gemini/.env, "{{top}}/.env"]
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
    restricted: [$GEMINI_RESTRICTED_MODE]
    trust_given: [$GEMINI_CLI_TRUST_WORKSPACE, --skip-trust]
    asks_trust: [user.security.folderTrust.enabled]
    folder_trust: [folders.<folder>]
    # The first of these that decides; nothing if Gemini CLI has yet to ask.
    trust:
      from: ["=restricted={{restricted}} given={{trust_given}} asks={{asks_trust}} {{folder_trust}}"]
      capture: (restricted=true|given=\S+|asks=false|\w*TRUST\w*)
    policy_option: [--policy...]
    admin_option: [--admin-policy...]
    given_policy: {from: ["={{policy_option}},{{admin_option}}"], each: '([^,\n]+)'}
    workspace_slug: ["projects.projects.{{workspace}}"]
    gate_settings: {from: [all], each: '"(?:exclude|core|allowed|confirmationRequired|sandbox|defaultApprovalMode)":(\[[^]]*|"[^"]*)'}
    settings_variables: {from: ["={{gate_settings}}"], each: '\$\{?(?!HOME\b|PWD\b|PATH\b)(\w+)'}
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
    print: [-p, --prompt, "={{piped_input}}{{piped_output}}"]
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
    # Its log says "accept" both for a yes and where it never asked. The span of a call that ran has
    # the call's request, cut at 10,000 characters, with the person's yes after the arguments.
    - witness: otel
      unless: {telemetry: '(?i)\A(1|true)\z', outfile: .}
      format: otlp
      env:
        GEMINI_TELEMETRY_ENABLED: "true"
        GEMINI_TELEMETRY_TRACES_ENABLED: "true"
        GEMINI_TELEMETRY_TARGET: local
        GEMINI_TELEMETRY_OTLP_PROTOCOL: http
        GEMINI_TELEMETRY_OTLP_ENDPOINT: "{{channel_url}}"
      modes: {when: {event.name: approval_mode_switch$}, mode: to_mode, before: from_mode, time: event.timestamp}
      fields: {tool: function_name, arguments: function_args}
      rules:
        - when: {gen_ai.operation.name: &span ^tool_call$, gen_ai.input.messages: '"isUserConfirmed":true[^{}]*\}\z'}
          unless: {frontend: headless}
          fields: &request {tool: gen_ai.tool.name, arguments: gen_ai.input.messages.args}
          says: [asked]
          answer: approve
          decided: time_ms
        - {when: {gen_ai.operation.name: *span, gen_ai.input.messages: '\}\z'}, fields: *request, says: [unasked], decided: time_ms}
        - {unless: {event.name: ^gemini_cli\.tool_call$}, says: []}
        - {when: {frontend: headless, decision: ^accept$}, says: [unasked], ends: true}
        - {when: {frontend: headless}, says: [], ends: true}
        - {when: {decision: ^auto_accept$}, says: [asked], answer: approve_always, ends: true}
        - {when: {decision: ^reject$}, says: [asked], answer: reject, ends: true}
        - {says: [], ends: true}
    # For a user whose telemetry cannot be shared. It takes hooks only from settings files.
    - witness: hook
      when: {question_hook: /channels/hook, result_hook: /channels/hook}
      unless: {hooks_enabled: "false"}
      format: json
      fields: {tool: tool_name, arguments: tool_input}
      rules:
        - {when: {notification_type: ^ToolPermission$}, says: [asked]}
        - {when: {hook_event_name: ^AfterTool$}, says: [unasked, ran]}
