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

places:
  rules_file: GEMINI.md
  user_rules_file: ~/.gemini/GEMINI.md
  memory_file: "~/.gemini/tmp/{{workspace_slug}}/memory/MEMORY.md"
  settings_file: .gemini/settings.json
  skills_folder: .gemini/skills

