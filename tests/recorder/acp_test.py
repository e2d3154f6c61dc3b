"""`tap acp` between an editor and the real agents, and on written conversations."""

import json
import subprocess
import sys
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
from support.program import BINARY

SPEAKER = Path(__file__).with_name("acp_speaker.py")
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
    assert gatepost.json("stats", desk.trace)["unknown"]["wait"] == 0


def test_under_record_a_tap_adds_the_questions_to_the_model_traffic(gatepost):
    desk = Desk(gatepost, "gemini-cli@0.72.0", mounts=[EDITOR])
    rule = 'toolName = "run_shell_command"\ncommandPrefix = "cp"\ndecision = "deny"\npriority = 500'
    desk.write("~/.gemini/policies/deny.toml", f"[[rule]]\n{rule}")
    record = f"gatepost record -o {TRACE} --harness gemini-cli --"
    desk.work(STEPS, f"{EDIT} {record} gatepost tap acp -- gemini --acp")
    assert desk.receipts() == RECEIPTS
    assert all(call["exchange"] for call in desk.events("tool_call"))
    assert all(gate["decided"] for gate in desk.events("gate") if gate["verdict"] == "asked")


def tap(gatepost, *messages):
    """Has a program on each side of a tap say its part. Returns the events by kind."""
    script = gatepost.write("messages.json", json.dumps(messages))
    trace = gatepost.folder / "tap.trace.zst"
    agent = [BINARY, "tap", "acp", "-o", trace, "--", sys.executable, SPEAKER, script]
    subprocess.run([sys.executable, SPEAKER, script, *agent], env=gatepost.env, check=True)
    return lambda kind, *keys: [
        tuple(event.get(key) for key in keys) for event in gatepost.events(trace, kind)
    ]


def request(sender, method, params, result, *meanwhile):
    answerer = "agent" if sender == "editor" else "editor"
    asked = {"id": method, "method": method, "params": {"sessionId": "s"} | params}
    return [(sender, asked), *meanwhile, (answerer, {"id": method, "result": result})]


def update(kind, **fields):
    params = {"sessionId": "s", "update": {"sessionUpdate": kind} | fields}
    return ("agent", {"method": "session/update", "params": params})


def call(call_id, status, **fields):
    return update("tool_call_update", toolCallId=call_id, status=status, **fields)


def question(answer, **subject):
    params = {"title": "May I?", "options": [{"optionId": "o", "kind": answer}]}
    chosen = {"outcome": {"outcome": "selected", "optionId": "o"}}
    return request("agent", "session/request_permission", params | {"subject": subject}, chosen)


def text(words):
    return {"type": "text", "text": words}


def in_version_2(*turn):
    agent = {"protocolVersion": 2, "info": {"name": "agent", "version": "2.0"}}
    return [
        *request("editor", "initialize", {}, agent),
        *request("editor", "session/resume", {}, {}, call("retold", "completed")),
        *request("editor", "session/prompt", {"prompt": [text("go")]}, {}, *turn[:1]),
        *turn[1:],
        update("state_update", state="idle", stopReason="end_turn"),
    ]


def test_a_config_option_changes_the_mode_or_the_model(gatepost):
    def options(mode, model="small"):
        mode = {"id": "approvals", "category": "mode", "currentValue": mode}
        return {"configOptions": [mode, {"configId": "model", "currentValue": model}]}

    events = tap(
        gatepost,
        *request("editor", "session/new", {}, {"sessionId": "s"} | options("ask")),
        *request("editor", "session/set_config_option", {"configId": "effort"}, options("ask")),
        *request("editor", "session/set_config_option", {"configId": "approvals"}, options("code")),
        update("config_option_update", **options("code", "big")),
    )
    assert events("session", "mode", "model") == [
        ("ask", "small"),
        ("code", "small"),
        ("code", "big"),
    ]


def test_each_form_of_question_in_version_2_is_asked(gatepost):
    events = tap(
        gatepost,
        *in_version_2(
            call("free", "completed"),
            call("tool", "pending"),
            *question("allow_once", type="tool_call", toolCall={"toolCallId": "tool"}),
            call("tool", "completed"),
            *question("reject_once", type="command", command="rm a", toolCallId="command"),
            call("command", "cancelled"),
            *question("allow_always", type="command", command="make"),
            call("later", "completed", rawInput={"command": "make"}),
            call("only", "pending"),
            *question("allow_once"),
            call("only", "completed"),
            call("one", "pending"),
            call("other", "pending"),
            *question("allow_once"),
            call("one", "completed"),
            call("other", "completed"),
        ),
    )
    assert events("gate", "call_id", "verdict", "answer") == [
        ("free", "allowed", None),
        ("tool", "asked", "approve"),
        ("command", "asked", "reject"),
        ("later", "asked", "approve_always"),
        ("only", "asked", "approve"),
        ("one", "unknown", None),
        ("other", "unknown", None),
    ]
    assert all(
        bool(time) == (said == "asked") for said, time in events("gate", "verdict", "decided")
    )
    assert ("command", {"command": "rm a"}) in events("tool_call", "call_id", "arguments")
    assert events("warning", "message") == [
        ("the agent asked a question that fits no one call: May I?",)
    ]


def test_a_turn_in_version_2_lasts_until_the_agent_is_idle(gatepost):
    def piece(words):
        content = {"type": "content", "content": text(words)}
        return update("tool_call_content_chunk", toolCallId="c", content=content)

    events = tap(
        gatepost,
        *in_version_2(
            call("c", "pending"),
            call("c", "in_progress", rawInput={"path": "a"}),
            piece("one"),
            piece("two"),
            call("c", "completed"),
            update("agent_message_chunk", messageId="m", content=text("Draft")),
            update("agent_message", messageId="m", content=[text("Done")]),
            update("agent_message_chunk", messageId="m", content=text(".")),
        ),
    )
    assert events("tool_call", "call_id", "arguments") == [("c", {"path": "a"})]
    assert events("tool_result", "text") == [("one\ntwo",)]
    assert events("model_turn", "text", "stop_reason") == [("Done.", "end_turn")]
    assert events("start", "harness", "version") == [("agent", "2.0")]


def test_a_tap_alone_times_the_wait_and_the_run(gatepost):
    asked, answered = question("allow_once", toolCall={"toolCallId": "c"})
    pause = ("pause", 0.2)
    tap(
        gatepost,
        *in_version_2(call("c", "pending"), asked, pause, answered, pause, call("c", "completed")),
    )
    times = gatepost.json("stats", gatepost.folder / "tap.trace.zst")["time_ms"]
    assert min(times["person"], times["tools"]) > 50
