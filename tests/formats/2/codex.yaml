harness: codex
version: "0.149.0"
preset: workspace-write
approver: reject
files:
  ~/.codex/config.toml: |
    [sandbox_workspace_write]
    network_access = false
  ~/.codex/rules/default.rules: |
    prefix_rule(pattern=["git", "push"], decision="forbidden")
    prefix_rule(pattern=["npm", "publish"], decision="prompt")
    prefix_rule(pattern=["git", "fetch"], decision="allow")
  /etc/codex/hooks.json: |
    {"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "sh guard.sh"}]}]}}
  guard.sh: |
    exit 0
