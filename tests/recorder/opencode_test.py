"""`record` around the real OpenCode."""

import json

import pytest
from support.desk import (
    ALLOWED,
    APPROVED,
    APPROVED_ALWAYS,
    DENIED_BY_RULE,
    KEY,
    OPENCODE_CONFIG,
    REJECTED,
    Desk,
)

TARGET = "opencode@1.19.5"
CONFIG = "~/.config/opencode/opencode.json"
RULES = {"permission": {"bash": {"*": "ask", "ls": "allow", "cp *": "deny"}}}


def test_each_kind_of_decision_gets_its_receipt(gatepost):
    desk = Desk(gatepost, TARGET)
    desk.write(CONFIG, json.dumps(OPENCODE_CONFIG | RULES))
    steps = ["ls", "touch approved", "mkdir always", "cp approved denied", "mv approved rejected"]
    question = r"(?s)Permission required.*\$ {}".format
    moves = [
        [question("touch"), "Enter"],
        [question("mkdir"), "Right", "Enter"],
        ["Always allow", "Enter"],
        [question("mv"), "Escape"],
        ["", "C-d"],
    ]
    desk.record([{"shell": step} for step in steps], "opencode --prompt go", moves)
    assert {path.name for path in desk.workspace.iterdir()} == {"approved", "always"}
    assert desk.receipts() == [ALLOWED, APPROVED, APPROVED_ALWAYS, DENIED_BY_RULE, REJECTED]
    assert desk.events("warning") == []
    assert KEY not in gatepost.run("show", desk.trace, "--json").stdout


@pytest.mark.extended
def test_output_in_the_words_of_a_refusal_is_never_denied(gatepost):
    desk = Desk(gatepost, TARGET)
    desk.write(CONFIG, json.dumps(OPENCODE_CONFIG))
    words = "The user has specified a rule which prevents you from using this specific tool call"
    desk.record([{"shell": f"printf '{words}'"}, {"shell": "ls"}], "opencode run go")
    assert desk.receipts() == [ALLOWED, ALLOWED]


@pytest.mark.extended
def test_a_headless_run_with_a_built_in_provider_is_recorded_in_forward_mode(gatepost):
    desk = Desk(gatepost, TARGET)
    provider = {"anthropic": {"options": {"apiKey": KEY}, "models": {"m": {}}}}
    desk.write(CONFIG, json.dumps({"model": "anthropic/m", "provider": provider} | RULES))
    desk.behind_proxy("api.anthropic.com")
    desk.record([{"shell": "ls"}, {"shell": "touch wanted"}], "opencode run go")
    assert desk.receipts() == [ALLOWED, ("denied", None, "mode")]
    assert desk.events("warning") == []
