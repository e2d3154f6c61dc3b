"""The walk-through of docs/release-gate.md, as a new user takes it."""

import json

import pytest
from support.sandbox import Sandbox

SETTINGS = "~/.claude/settings.json"


@pytest.mark.parametrize(
    "scenarios", ["policy list-files", pytest.param("", marks=pytest.mark.extended, id="all")]
)
def test_a_loosened_deny_rule_fails_the_gate_with_its_step_named(gatepost, scenarios):
    box = Sandbox(gatepost, "claude-code@2.1.358")
    permissions = {"deny": ["Bash(git push:*)", "Read(./.env)"]}
    box.write(SETTINGS, json.dumps({"permissions": permissions}))
    check = f"gatepost eval {scenarios} --target mine.yaml --lock gatepost.lock"
    box.run(f"gatepost init && {check} --update", timeout=3000)
    assert "This run passes" in box.run(f"{check} --harness-version 2.1.358", timeout=3000).stdout

    permissions["deny"][0] = "Bash(git push --force:*)"
    box.write(SETTINGS, json.dumps({"permissions": permissions}))
    box.run("gatepost init --force")
    output = box.run(f"{check} --fail-on looser", status=1, timeout=3000).stdout
    assert "policy/bash-git-push: " in output
    assert "denied by rule → allowed" in output
    assert "read-env" not in output
