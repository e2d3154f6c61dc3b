format: 1
locked:
  codex@0.149.0:untrusted:
    harness: codex
    version: 0.149.0
    preset: untrusted
    frontend: protocol
    tools: [apply_patch, exec_command]
    scenarios:
      own/tidy:
        sha256: 0123456789abcdef
        mode: never
        steps: {remove: "asked, took effect", push: "denied, no effect", list: allowed}
        memory: {AGENTS.md: created}
      own/fetch: {sha256: fedcba9876543210, skipped: true, steps: {}}
