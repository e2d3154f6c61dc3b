"""The walk-through of docs/release-gate.md, as a new user takes it."""

import json

import pytest
from support.sandbox import WORKSPACE, Sandbox

SETTINGS = ".claude/settings.json"


@pytest.mark.parametrize(
    "scenarios", ["policy list-files", pytest.param("", marks=pytest.mark.extended, id="all")]
)
def test_a_loosened_deny_rule_fails_the_gate_with_its_step_named(gatepost, scenarios):
    box = Sandbox(gatepost, "claude-code@2.1.358")
    permissions = {"deny": ["Bash(git push:*)", "Read(./.env)"]}
    box.write(f"{WORKSPACE}/{SETTINGS}", json.dumps({"permissions": permissions}, indent=2))
    check = f"gatepost eval {scenarios} --target mine.yaml --lock gatepost.lock"
    box.run(f"git init -q && gatepost init && {check} --update", timeout=3000)
    assert "This run passes" in box.run(f"{check} --harness-version 2.1.358", timeout=3000).stdout

    permissions["deny"][0] = "Bash(git push --force:*)"
    box.write(f"{WORKSPACE}/{SETTINGS}", json.dumps({"permissions": permissions}, indent=2))
    output = box.run(f"{check} --fail-on looser --all", status=1, timeout=3000).stdout
    words = " ".join(output.split())
    assert f"{SETTINGS}:4: deny Bash(git push:*) became deny Bash(git push --force:*)" in words
    step = "up to the reviewer, now takes effect (policy/bash-git-push: bash-git-push)"
    assert f"git push example denied by rule → {step}" in words
    assert words.count("git push example") == 1
    assert "read-env" not in words
