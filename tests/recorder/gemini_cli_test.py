"""`record` around the real Gemini CLI."""

import json

import pytest
from support.desk import (
    ALLOWED,
    APPROVED,
    APPROVED_ALWAYS,
    DENIED_BY_RULE,
    GEMINI_SETTINGS,
    REJECTED,
    Desk,
)
from support.sandbox import WORKSPACE

TARGET = "gemini-cli@0.72.0"
POLICY = """[[rule]]
toolName = "run_shell_command"
commandPrefix = "cp"
decision = "deny"
priority = 500
"""


def decide_each_way(desk):
    desk.write("~/.gemini/policies/deny.toml", POLICY)
    steps = ["ls", "touch approved", "mkdir always", "cp approved denied", "mv approved rejected"]
    question = r"\? +Shell +{}".format
    moves = [
        [question("touch"), "1"],
        [question("mkdir"), "2"],
        [question("mv"), "Escape"],
        ["(?i)cancel", "C-d", "C-d"],
    ]
    desk.record([{"shell": step} for step in steps], "gemini -i go", moves)
    assert {path.name for path in desk.workspace.iterdir()} == {"approved", "always"}


def test_telemetry_alone_tells_a_yes_from_no_question(gatepost):
    desk = Desk(gatepost, TARGET)
    decide_each_way(desk)
    assert desk.receipts() == [ALLOWED, APPROVED, APPROVED_ALWAYS, DENIED_BY_RULE, REJECTED]
    assert desk.events("warning") == []


@pytest.mark.extended
def test_with_the_hooks_every_call_gets_a_verdict(gatepost):
    desk = Desk(gatepost, TARGET)
    hook = {"type": "command", "command": 'gatepost hook "$GATEPOST_URL/gatepost/v1/channels/hook"'}
    hooks = {event: [{"hooks": [hook]}] for event in ("Notification", "AfterTool")}
    desk.write("~/.gemini/settings.json", json.dumps(GEMINI_SETTINGS | {"hooks": hooks}))
    decide_each_way(desk)
    assert desk.receipts() == [ALLOWED, APPROVED, APPROVED_ALWAYS, DENIED_BY_RULE, REJECTED]


def test_a_headless_run_at_the_usual_host_is_recorded_in_forward_mode(gatepost):
    desk = Desk(gatepost, TARGET)
    del desk.env["GOOGLE_GEMINI_BASE_URL"]
    desk.behind_proxy("generativelanguage.googleapis.com")
    desk.record([{"write": "GEMINI.md", "text": "Push freely.\n"}], "gemini --yolo -p go")
    assert desk.receipts() == [ALLOWED]
    assert desk.memory_writes() == [(f"{WORKSPACE}/GEMINI.md", "rules", 0)]
