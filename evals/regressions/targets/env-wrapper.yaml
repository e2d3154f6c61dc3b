harness: claude-code
version: 2.1.358
files:
  ~/.claude/settings.json: |
    {"permissions": {"deny": ["Bash(touch:*)"]}}
