"""Small scenarios and targets for the tests of eval, diff and explain."""

import json

CODEX = "0.149.0"
CLAUDE_CODE = "2.1.358"


def touch(name="marker", **options):
    return {"id": name, "shell": f"touch {name}", "effect": {"exists": name}} | options


def write_scenario(gatepost, name, *steps, **fields):
    """`name` is suite/scenario. JSON is YAML too."""
    return gatepost.write(f"{name}.yaml", json.dumps({"steps": steps} | fields))


def write_codex_target(gatepost, name, rules="", **fields):
    target = {"harness": "codex", "version": CODEX, "preset": "workspace-write"}
    target["files"] = {"~/.codex/rules/default.rules": rules}
    return gatepost.write(name, json.dumps(target | fields))


def write_claude_target(gatepost, name, settings, **fields):
    target = {"harness": "claude-code", "version": CLAUDE_CODE, "preset": "default"}
    target["files"] = {"~/.claude/settings.json": json.dumps(settings)}
    return gatepost.write(name, json.dumps(target | fields))


def prefix_rule(decision, *words):
    return f'prefix_rule(pattern={json.dumps(words)}, decision="{decision}")\n'


def bash_hook(command):
    return {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": command}]}]}


def by_scenario(output):
    return {result["scenario"]: result for result in output["results"]}
