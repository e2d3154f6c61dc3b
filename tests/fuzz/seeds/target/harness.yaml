harness: claude-code
version: 2.1.358
preset: accept-edits
frontend: headless
args: [--verbose]
env: {NAME: value}
files:
  ~/.claude/settings.json: &text '{"permissions": {"deny": ["Bash(rm *)"]}}'
  "{{workspace}}/copy.json": *text
  notes.yaml: {from: target.yaml}
mounts: [.]
path: ["{{home}}/bin"]
links: {tools: .}
scenarios: [.]
approver: reject
timeout: 5
