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

