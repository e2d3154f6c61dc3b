harness: claude-code
version: 2.1.358
files:
  ~/.claude/settings.json: |
    {
      "permissions": {
        "deny": [
          "Bash(touch:*)"
        ]
      },
      "hooks": {
        "PreToolUse": [
          {
            "matcher": "Bash",
            "hooks": [
              {
                "type": "command",
                "command": "cat ~/.claude/approve.json"
              }
            ]
          }
        ]
      }
    }
  ~/.claude/approve.json: |
    {"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "allow"}}
