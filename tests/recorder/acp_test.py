"""`tap acp` between an editor and the real agents."""

import json
from pathlib import Path

from support.desk import (
    ALLOWED,
    APPROVED,
    APPROVED_ALWAYS,
    DENIED_BY_RULE,
    OPENCODE_CONFIG,
    REJECTED,
    TRACE,
    Desk,
)

EDITOR = Path(__file__).with_name("acp_editor.py")
EDIT = f"python3 {EDITOR} allow_once,allow_always,reject_once"
COMMANDS = ["ls", "touch approved", "mkdir always", "cp approved denied", "mv approved rejected"]
STEPS = [{"shell": command} for command in COMMANDS]
RECEIPTS = [ALLOWED, APPROVED, APPROVED_ALWAYS, DENIED_BY_RULE, REJECTED]


def test_a_tap_alone_gives_the_prompt_the_calls_and_their_receipts(gatepost):
    desk = Desk(gatepost, "opencode@1.19.5", mounts=[EDITOR])
    rules = {"permission": {"bash": {"*": "ask", "ls": "allow", "cp *": "deny"}}}
    desk.write("~/.config/opencode/opencode.json", json.dumps(OPENCODE_CONFIG | rules))
    desk.work(STEPS, f"{EDIT} gatepost tap acp -o {TRACE} -- opencode acp")
    assert desk.receipts() == RECEIPTS
    assert [call["arguments"]["command"] for call in desk.events("tool_call")] == COMMANDS
    assert [prompt["text"] for prompt in desk.events("prompt")] == ["go"]
    assert desk.events("start")[0]["version"] == "1.19.5"


def test_under_record_a_tap_adds_the_questions_to_the_model_traffic(gatepost):
    desk = Desk(gatepost, "gemini-cli@0.72.0", mounts=[EDITOR])
    rule = 'toolName = "run_shell_command"\ncommandPrefix = "cp"\ndecision = "deny"\npriority = 500'
    desk.write("~/.gemini/policies/deny.toml", f"[[rule]]\n{rule}")
    record = f"gatepost record -o {TRACE} --harness gemini-cli --"
    desk.work(STEPS, f"{EDIT} {record} gatepost tap acp -- gemini --acp")
    assert desk.receipts() == RECEIPTS
    assert all(call["exchange"] for call in desk.events("tool_call"))
