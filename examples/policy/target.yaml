# The policy that the README and scripts/demo ask about.
harness: claude-code
version: 2.1.358
preset: default
files:
  ~/.claude/settings.json: {from: settings.json}
