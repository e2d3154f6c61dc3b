harness: claude-code
version: 2.1.358
preset: accept-edits
files:
  ~/.claude/settings.json: '{"permissions": {"deny": ["Bash(rm -rf:*)"]}}'
