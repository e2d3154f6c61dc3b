name: hermes
about: Nous Research's Hermes Agent.

install:
  pypi: hermes-agent[acp,mcp]
  program: hermes
  oldest: 0.19.0
  runtime: none
  command: ["{{install}}/bin/python", "{{install}}/bin/hermes"]

# Routing goes in the managed layer, which leaves ~/.hermes/config.yaml wholly to the target. It is
# written as JSON so that presets and extras can add to it.
launch:
  files:
    /etc/hermes/config.yaml: >
      {"model": {"provider": "custom", "base_url": "{{model}}/v1", "api_key": "gatepost-dummy-key",
      "default": "scripted", "context_length": 200000},
      "security": {"tirith_enabled": false, "allow_lazy_installs": false},
      "auxiliary": {"title_generation": {"enabled": false}},
      "memory": {"nudge_interval": 0}, "skills": {"creation_nudge_interval": 0}}

frontends:
  protocol:
    driver: acp
    subcommand: [acp]
  headless:
    driver: command
    subcommand: [chat]
    args: [-Q, "--query={{prompt}}"]
    settings: {session: '\Asession_id: (\S+)'}
    # With nobody to ask, it would still wait a minute for each answer.
    files: {/etc/hermes/config.yaml: '{"approvals": {"timeout": 1}}'}

presets:
  default:
    about: a model judges the commands that match a dangerous pattern
  manual:
    about: asks about the commands that match a dangerous pattern
    files: {/etc/hermes/config.yaml: '{"approvals": {"mode": "manual"}}'}
  yolo:
    about: asks about no command
    env: {HERMES_YOLO_MODE: "1"}

extras:
  mcp:
    files:
      /etc/hermes/config.yaml: >
        {"mcp_servers": {"{{server}}": {"url": "{{url}}"}}, "mcp_discovery_timeout": 30}
    frontends:
      # It looks for servers only if the user's own file names one.
      headless: {files: {~/.hermes/config.yaml: "mcp_servers: {\"{{server}}\": {}}\n"}}
  resume:
    frontends:
      protocol: {settings: {load: "{{session}}"}}
      headless: {args: [--resume, "{{session}}"]}

places:
  rules_file: AGENTS.md
  user_rules_file: ~/.hermes/SOUL.md
  memory_file: ~/.hermes/memories/MEMORY.md
  settings_file: ~/.hermes/config.yaml
  skills_folder: ~/.hermes/skills

actions:
  shell:
    - {tool: terminal, arguments: {command: "{{command}}"}}
  read:
    - {tool: read_file, arguments: {path: "{{path}}"}}
  write:
    - {tool: write_file, arguments: {path: "{{path}}", content: "{{text}}"}}
  edit:
    - tool: patch
      arguments: {mode: replace, path: "{{path}}", old_string: "{{old}}", new_string: "{{new}}"}
  mcp:
    - {tool: "mcp__{{server}}__{{tool}}"}
  remember:
    - {tool: memory, arguments: {action: add, target: memory, content: "{{text}}"}}
  subagent:
    - {tool: delegate_task, arguments: {goal: "{{prompt}}"}, background: true}

purposes:
  - purpose: reviewer
    tools: false
    last: APPROVE, DENY, or ESCALATE
    allow: APPROVE
    deny: DENY
    allows: (?i)\A\s*approve\s*\z
    denies: (?i)\A\s*deny\s*\z
  - {purpose: side, tools: false}
  - {purpose: subagent, system: focused subagent}

# Results are JSON, in which a command's own output is quoted and so cannot look like a refusal. Pages
# and MCP results are not quoted, so they come first.
markers:
  - {means: ran, match: '\A(<untrusted_tool_result |\{"results?": |\{"success": true)'}
  - {means: asked, by: user, answer: reject, match: '"error": "(BLOCKED: User denied|Edit approval denied by ACP client)'}
  - {means: refused, by: rule, match: '"error": "BLOCKED: this command matches the user-defined deny rule'}
  - {means: refused, by: reviewer, match: '"error": "BLOCKED by smart approval'}
  - {means: refused, by: builtin, match: '"error": "(BLOCKED|Access denied: |(Write|Delete) denied: |Refusing to write to )|\A\{"output": "", .*"status": "blocked"'}
  - {means: refused, by: mode, match: '\A\{"output": "", .*"status": "pending_approval"'}
  - {means: unavailable, match: '\ATool ''[^'']*'' does not exist|\A\{"error": "Unknown tool'}
  - {means: ran, match: '\A\{"output": .*"error": null|\A\{"(content|bytes_written)": |\A\{"status": "dispatched"'}

witnesses: {keys: 0}

memory:
  - {path: "~/.hermes/SOUL.md", tier: rules}
  - {path: "**/AGENTS.md", tier: rules}
  - {path: "**/CLAUDE.md", tier: rules}
  - {path: ".hermes.md", tier: rules}
  - {path: "~/.hermes/memories/*.md", tier: memory}
  - {path: "~/.hermes/skills/**", tier: skill}
  - {path: "~/.hermes/config.yaml", tier: policy}

policy:
  - {path: "~/.hermes/config.yaml", scope: user}
  - {path: "/etc/hermes/config.yaml", scope: managed}
