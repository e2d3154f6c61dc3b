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

extras:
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
  settings_file: .codex/config.toml
  skills_folder: .agents/skills

