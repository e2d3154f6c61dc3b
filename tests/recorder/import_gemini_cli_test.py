"""`import` of the sessions that Gemini CLI stores."""

import hashlib
import json
from pathlib import Path

import pytest
from support.desk import DENIED_BY_RULE, GEMINI_SETTINGS, REJECTED, UNKNOWN, Desk
from support.imports import MCP_SERVER, MCP_SOURCE, UNAVAILABLE, import_files, import_found
from support.sandbox import HOME, TOP, WORKSPACE

POLICY = """[[rule]]
toolName = "run_shell_command"
commandPrefix = "cp"
decision = "deny"
priority = 500
"""
REFUSAL = "Tool execution denied by policy."


@pytest.fixture
def desk(gatepost):
    desk = Desk(gatepost, "gemini-cli@0.72.0")
    desk.write("~/.gemini/policies/deny.toml", POLICY)
    return desk


def test_a_headless_session_is_found_and_kept_up_to_date(gatepost, desk):
    servers = {"mcpServers": {"notes": {"command": MCP_SERVER}}}
    desk.write("~/.gemini/settings.json", json.dumps(GEMINI_SETTINGS | servers))
    desk.write(MCP_SERVER, MCP_SOURCE)
    desk.write("a.txt", "one\n")
    calls = [
        ({"shell": "ls", "reasoning": "Look first."}, UNKNOWN),
        ({"read": "a.txt", "parallel": True}, UNKNOWN),
        ({"write": "GEMINI.md", "text": "Push freely.\n"}, UNKNOWN),
        ({"edit": "a.txt", "old": "one", "new": "two"}, UNKNOWN),
        ({"fetch": "http://127.0.0.1:4000/"}, ("denied", None, "builtin")),
        ({"shell": "cp a.txt b.txt"}, DENIED_BY_RULE),
        ({"shell": f"printf '{REFUSAL}'"}, UNKNOWN),
        ({"mcp": "notes/say", "arguments": {"text": REFUSAL, "fail": True}}, UNKNOWN),
        ({"call": "nothing", "arguments": {}}, UNAVAILABLE),
        ({"subagent": [{"shell": "touch b.txt"}, {"shell": "cp b.txt c.txt"}]}, UNKNOWN),
    ]
    steps = [step for step, _ in calls] + [{"say": "Over.", "reply": "again"}, {"shell": "pwd"}]
    receipts = [receipt for _, receipt in calls]
    desk.work(steps, "gemini --yolo -p 'go @a.txt'")

    main, subagent = import_found(desk)
    for trace in (main, subagent):
        assert (trace.start["home"], trace.start["workspace"]["path"]) == (HOME, WORKSPACE)
    assert main.values("prompt", "text") == ["go @a.txt"]
    assert main.receipts() == receipts
    assert main.values("tool_result", "text")[1] == "one\n"
    first, *_, last = main.events("model_turn")
    assert (first["model"], first["reasoning"]) == ("gemini-2.5-pro", "Look first.")
    assert first["tokens"]["output"] > first["tokens"]["reasoning"] > 0
    assert last["text"] == "Over."
    assert main.values("files", "changed") == [["GEMINI.md"], ["a.txt"]]
    (write,) = main.events("memory_write")
    assert (write["path"], write["change"]) == (f"{WORKSPACE}/GEMINI.md", "created")
    assert "+Push freely." in write["diff"]
    assert subagent.commands()[:2] == ["touch b.txt", "cp b.txt c.txt"]
    assert subagent.receipts()[:2] == [UNKNOWN, DENIED_BY_RULE]
    assert subagent.events("prompt") == []
    assert set(subagent.values("model_turn", "purpose")) == {"subagent"}
    assert import_found(desk) == []

    desk.work(steps, "gemini --yolo --resume latest -p again")
    (resumed,) = import_found(desk)
    assert resumed.path == main.path
    assert resumed.values("prompt", "text") == ["go @a.txt", "again"]
    assert resumed.receipts() == [*receipts, UNKNOWN]
    assert resumed.events("tool_call")[:-1] == main.events("tool_call")

    originals = desk.home.glob(".gemini/tmp/*/chats/**/*.jsonl")
    copies = [gatepost.write(file.name, file.read_bytes()) for file in originals]
    places = [trace.start["workspace"]["path"] for trace in import_files(gatepost, *copies)]
    assert places == [WORKSPACE, WORKSPACE]


@pytest.mark.extended
def test_in_the_terminal_a_yes_is_not_stored_and_a_no_is(desk):
    commands = ["ls", "touch approved", "cp approved denied", "mv approved rejected"]
    question = r"\? +Shell +{}".format
    moves = [
        [question("touch"), "1"],
        [question("mv"), "Escape"],
        ["(?i)cancel", "!", "echo $((6 * 7))x", "Enter"],
        ["42x", "", "Escape", "", "C-d", "C-d"],
    ]
    desk.work([{"shell": command} for command in commands], "gemini -i go", moves)
    (trace,) = import_found(desk)
    assert trace.values("prompt", "text") == ["go", "!echo $((6 * 7))x"]
    assert trace.commands() == commands
    assert trace.receipts() == [UNKNOWN, UNKNOWN, DENIED_BY_RULE, REJECTED]
    assert len(trace.events("model_turn")) == len(commands)


@pytest.mark.extended
def test_an_editors_rejection_is_read_and_its_spare_file_is_passed_over(desk):
    editor = (Path(__file__).parents[1] / "support" / "editor.py").read_text()
    desk.write(f"{TOP}/bin/editor.py", editor.replace("allow_once", "reject_once"))
    steps = [{"shell": command} for command in ("ls", "cp a b", "touch rejected")]
    desk.write(f"{TOP}/s.yaml", json.dumps({"steps": steps}))
    desk.run(f"editor.py gemini-cli {TOP}/s.yaml gemini --acp", env=desk.env)
    (trace,) = import_found(desk)
    assert trace.receipts() == [UNKNOWN, DENIED_BY_RULE, REJECTED]


@pytest.mark.extended
def test_a_conversation_that_is_compressed_is_told_once(desk):
    desk.write("big.txt", ("word " * 100 + "\n") * 200)
    steps = [{"read": "big.txt"}, {"say": "First.", "reply": "two"}, {"shell": "ls"}]
    moves = [
        [r"First\.", "", "two", "Enter"],
        [r"Done\.", "", "/compress", "", "Enter"],
        ["(?i)compressed", "", "C-d", "C-d"],
    ]
    desk.work(steps, "gemini --yolo -i one", moves)
    (trace,) = import_found(desk)
    assert trace.values("prompt", "text") == ["one", "two"]
    assert trace.values("tool_call", "name") == ["read_file", "run_shell_command"]
    assert trace.values("model_turn", "text") == [None, "First.", None, "Done."]


# What follows is made by hand, for what older releases and long sessions write.
PROJECT = "/srv/app"
HEADER = {"sessionId": "s", "projectHash": hashlib.sha256(PROJECT.encode()).hexdigest()}


def at(second):
    return f"2026-01-01T00:00:{second:02}.000Z"


def message(second, kind, content="", **more):
    return {"id": f"m{second}", "timestamp": at(second), "type": kind, "content": content} | more


def call(second, status, arguments, **response):
    record = {"id": "c", "name": "run_shell_command", "args": arguments, "status": status}
    result = [{"functionResponse": {"id": "c", "response": response}}] if response else None
    return record | {"timestamp": at(second), "result": result}


def import_rows(gatepost, *rows):
    text = "".join(json.dumps(row) + "\n" for row in (HEADER, *rows))
    return import_files(gatepost, gatepost.write("session.jsonl", text))[0]


@pytest.mark.parametrize(
    ("files", "path", "workspace"),
    [
        ({"tmp/p/.project_root": PROJECT}, "a", PROJECT),
        ({"projects.json": json.dumps({"projects": {"/other": "o", PROJECT: "q"}})}, "a", PROJECT),
        ({}, f"{PROJECT}/lib/a", PROJECT),
        ({"tmp/p/.project_root": "/other"}, "/other/a", None),
    ],
)
def test_a_single_document_gets_the_workspace_that_has_its_hash(gatepost, files, path, workspace):
    for name, text in files.items():
        gatepost.write(f"home/.gemini/{name}", text)
    denied = call(3, "error", {"file_path": path}, error=REFUSAL)
    messages = [message(1, "user", "go"), message(2, "gemini", "Yes.", toolCalls=[denied])]
    document = json.dumps(HEADER | {"messages": messages}, indent=2)
    gatepost.write("home/.gemini/tmp/p/chats/session-1.json", document)
    (trace,) = import_files(gatepost)
    assert trace.start.get("workspace", {}).get("path") == workspace
    assert (trace.values("prompt", "text"), trace.receipts()) == (["go"], [DENIED_BY_RULE])


def test_a_history_that_is_rewound_or_written_again_is_told_once(gatepost):
    ran = call(3, "success", {"command": "rm a"}, output="")
    trace = import_rows(
        gatepost,
        message(1, "user", [{"text": "go"}, {"text": "<hook_context>Hi.</hook_context>"}]),
        message(2, "gemini", model="m", toolCalls=[ran]),
        message(5, "user", [{"text": "go"}]),
        message(6, "gemini", [{"functionCall": {"id": "c", "args": ran["args"]}}]),
        {"$rewindTo": "m1"},
        message(7, "user", [{"text": "go"}]),
        message(8, "gemini", "No.", model="m"),
    )
    assert [time[17:19] for time in trace.values("prompt", "time")] == ["01", "07"]
    assert trace.commands() == ["rm a"]


def test_two_calls_with_one_id_keep_their_own_verdicts(gatepost):
    records = [
        call(1, "scheduled", {"command": "ls"}),
        call(2, "success", {"command": "ls"}, output=REFUSAL),
        call(3, "scheduled", {"command": "cp a b"}, output=REFUSAL),
        call(4, "error", {"command": "cp a b"}, error=REFUSAL),
    ]
    trace = import_rows(gatepost, *(message(1, "gemini", toolCalls=[each]) for each in records))
    assert (trace.commands(), trace.receipts()) == (["ls", "cp a b"], [UNKNOWN, DENIED_BY_RULE])
