harness: codex
command: [./codex, --flag]
