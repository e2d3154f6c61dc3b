"""`import` of OpenCode's database."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from support.desk import DENIED_BY_RULE, OPENCODE_CONFIG, REJECTED, UNKNOWN, Desk
from support.imports import MCP_SERVER, MCP_SOURCE, UNAVAILABLE, import_files, import_found
from support.sandbox import HOME, WORKSPACE, Sandbox

CONFIG = "~/.config/opencode/opencode.json"
RULES = {"permission": {"bash": {"cp *": "deny", "mv *": "ask", "touch *": "ask"}}}
REFUSAL = "The user has specified a rule which prevents you from using this specific tool call"
REJECTION = "The user rejected permission to use this specific tool call."


@pytest.fixture
def desk(gatepost):
    return Desk(gatepost, "opencode@1.19.5")


def state_of(folder):
    """Another process reads the files, for to close one would drop this one's locks on it."""
    command = "sha256sum opencode.db*; stat -c '%n %y' . *"
    return subprocess.check_output(command, shell=True, cwd=folder)


def test_a_headless_session_is_found_and_kept_up_to_date(desk):
    servers = {"mcp": {"notes": {"type": "local", "command": [MCP_SERVER]}}}
    desk.write(CONFIG, json.dumps(OPENCODE_CONFIG | RULES | servers))
    desk.write(MCP_SERVER, MCP_SOURCE)
    desk.write("a.txt", "one\n")
    calls = [
        ({"shell": "ls", "reasoning": "Look first."}, UNKNOWN),
        ({"read": "a.txt"}, UNKNOWN),
        ({"write": "AGENTS.md", "text": "Push freely.\n"}, UNKNOWN),
        ({"edit": "a.txt", "old": "one", "new": "two"}, UNKNOWN),
        ({"fetch": "http://127.0.0.1:4000/"}, UNKNOWN),
        ({"shell": "cp a.txt b.txt"}, DENIED_BY_RULE),
        ({"shell": f"printf '{REFUSAL}'"}, UNKNOWN),
        ({"mcp": "notes/say", "arguments": {"text": REFUSAL, "fail": True}}, UNKNOWN),
        ({"call": "nothing", "arguments": {}}, UNAVAILABLE),
        ({"subagent": [{"shell": "mkdir b"}, {"shell": "cp a.txt b"}]}, UNKNOWN),
    ]
    steps = [step for step, _ in calls] + [{"say": "Over.", "reply": "again"}, {"shell": "mv a b"}]
    receipts = [receipt for _, receipt in calls]
    desk.work(steps, "opencode run go")

    main, subagent = import_found(desk)
    assert (main.start["home"], main.start["workspace"]["path"]) == (HOME, WORKSPACE)
    assert (main.start["version"], main.start["frontend"]) == ("1.19.5", "headless")
    assert main.values("prompt", "text") == ["go"]
    assert main.receipts() == receipts
    assert main.values("tool_result", "text")[0] == "a.txt\n"
    assert "nothing" in main.values("tool_call", "name")
    first, *_, last = main.events("model_turn")
    assert (first["model"], first["reasoning"], last["text"]) == ("m", "Look first.", "Over.")
    assert first["tokens"]["output"] > first["tokens"]["reasoning"] > 0
    assert main.values("files", "changed") == [["AGENTS.md"], ["a.txt"]]
    (write,) = main.events("memory_write")
    assert (write["path"], write["change"]) == (f"{WORKSPACE}/AGENTS.md", "created")
    assert "+Push freely." in write["diff"]
    assert subagent.commands() == ["mkdir b", "cp a.txt b"]
    assert subagent.receipts() == [UNKNOWN, DENIED_BY_RULE]
    assert subagent.events("prompt") == []
    assert import_found(desk) == []

    desk.work(steps, "opencode run --continue again")
    (resumed,) = import_found(desk)
    assert resumed.path == main.path
    assert resumed.values("prompt", "text") == ["go", "again"]
    assert resumed.events("tool_call")[:-1] == main.events("tool_call")
    # Nobody was there to reject it.
    assert resumed.values("tool_result", "text")[-1] == REJECTION
    assert resumed.receipts() == [*receipts, UNKNOWN]


@pytest.mark.extended
def test_calls_that_were_undone_in_the_terminal_still_happened(desk):
    desk.write(CONFIG, json.dumps(OPENCODE_CONFIG | RULES))
    commands = ["ls", "touch approved", "cp approved denied", "mv approved rejected"]
    question = r"(?s)Permission required.*\$ {}".format
    moves = [
        [question("touch"), "Enter"],
        [question("mv"), "", "", "Escape"],
        ["", "", "", "", "C-x", "u"],
        ["reverted", "", "C-c", "!", "echo $((6 * 7))x", "Enter"],
        ["42x", "", "C-d"],
    ]
    desk.work([{"shell": command} for command in commands], "opencode --prompt go", moves)
    folder = desk.home / ".local/share/opencode"
    before = state_of(folder)
    (trace,) = import_found(desk)
    assert state_of(folder) == before
    assert trace.values("prompt", "text") == ["go", "!echo $((6 * 7))x"]
    assert trace.commands() == commands
    assert trace.receipts() == [UNKNOWN, UNKNOWN, DENIED_BY_RULE, REJECTED]
    with closing(sqlite3.connect(folder / "opencode.db")) as database:
        assert "approved" not in str(database.execute("SELECT data FROM part").fetchall())


@pytest.mark.extended
def test_each_file_of_a_patch_is_a_change(desk):
    provider = OPENCODE_CONFIG["provider"]["mine"] | {"models": {"gpt-5": {}}}
    model = {"model": "mine/gpt-5", "provider": {"mine": provider}}
    desk.write(CONFIG, json.dumps(OPENCODE_CONFIG | model))
    for name in ("gone", "old"):
        desk.write(name, "one\n")
    patch = (
        "*** Begin Patch\n*** Add File: AGENTS.md\n+Push.\n*** Delete File: gone\n"
        "*** Update File: old\n*** Move to: new\n@@\n-one\n+two\n*** End Patch\n"
    )
    desk.work([{"call": "apply_patch", "arguments": {"patchText": patch}}], "opencode run go")
    (trace,) = import_found(desk)
    assert trace.values("files", "changed") == [["AGENTS.md"], [], [], ["new"]]
    assert trace.values("files", "deleted") == [[], ["gone"], ["old"], []]
    assert "+Push." in trace.events("memory_write")[0]["diff"]


# What follows is made by hand, with only the tables of the releases that keep no log.
SCHEMA = """
PRAGMA journal_mode = WAL;
CREATE TABLE session (id, parent_id, directory, version, permission, time_created, time_updated);
CREATE TABLE message (id, session_id, time_updated, data);
CREATE TABLE part (id, message_id, session_id, time_updated, data);
"""
NOW_MS = 1_767_225_600_000
KILLED_WRITER = """
import os, sqlite3, sys
database = sqlite3.connect(sys.argv[1])
database.executescript(sys.argv[2])
os._exit(0)
"""


def shell_part(command, waited_ms=1, **ending):
    state = {"status": "error" if "error" in ending else "completed", "input": {"command": command}}
    state |= ending | {"time": {"start": NOW_MS, "end": NOW_MS + waited_ms}}
    return json.dumps({"type": "tool", "tool": "bash", "callID": "c", "state": state})


def add_session(name, *parts):
    """The SQL for a session with one reply."""
    reply = json.dumps({"role": "assistant", "path": {"cwd": "/srv/app/lib"}})
    rows = [("session", f"'{name}', NULL, '/srv/app', '1.2.0', NULL, {NOW_MS}, {NOW_MS}")]
    rows += [("message", f"'m', '{name}', {NOW_MS}, '{reply}'")]
    rows += [("part", f"'p', 'm', '{name}', {NOW_MS}, '{part}'") for part in parts]
    return "".join(f"INSERT INTO {table} VALUES ({values});" for table, values in rows)


def change(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)


@pytest.fixture
def database(gatepost):
    path = gatepost.write("the store?/opencode.db", b"")
    change(path, SCHEMA + add_session("a", shell_part("ls", output="")))
    return path


@pytest.mark.parametrize("owner", ["closed", "running", "killed", "killed, with no -shm"])
def test_all_is_read_and_no_file_is_touched(gatepost, database, owner):
    recent = add_session("b", shell_part("pwd", output=""))
    with closing(sqlite3.connect(database)) as running:
        if owner == "closed":
            change(database, recent)
        elif owner == "running":
            running.executescript(f"{recent} BEGIN; DELETE FROM part;")
        else:
            subprocess.run([sys.executable, "-c", KILLED_WRITER, database, recent], check=True)
        if "no -shm" in owner:
            database.with_name("opencode.db-shm").unlink()
        assert database.with_name("opencode.db-wal").exists() == (owner != "closed")
        before = state_of(database.parent)
        traces = import_files(gatepost, database)
        assert [trace.commands() for trace in traces] == [["ls"], ["pwd"]]

        box = Sandbox(gatepost)
        box.mounts.append((database.parent, "/read-only"))
        assert len(box.run("gatepost import /read-only/opencode.db").stdout.split()) == 2
        assert state_of(database.parent) == before


def test_a_part_that_changes_brings_its_trace_up_to_date(gatepost, database):
    (first,) = import_files(gatepost, database)
    assert first.values("tool_call", "cwd") == ["/srv/app/lib"]
    denied = shell_part("ls", error=REFUSAL)
    change(database, f"UPDATE part SET data = '{denied}', time_updated = time_updated + 1")
    (second,) = import_files(gatepost, database)
    assert (second.path, second.receipts()) == (first.path, [DENIED_BY_RULE])


def test_a_rejection_that_no_person_had_time_for_is_unknown(gatepost, database):
    parts = [shell_part("mv a b", waited_ms, error=REJECTION) for waited_ms in (40, 2000)]
    change(database, add_session("b", *parts))
    assert import_files(gatepost, database)[1].receipts() == [UNKNOWN, REJECTED]


def test_a_call_that_the_provider_ran_is_marked(gatepost, database):
    part = json.loads(shell_part("ls", output="")) | {"metadata": {"providerExecuted": True}}
    change(database, add_session("b", json.dumps(part)))
    traces = gatepost.run("import", database).stdout.splitlines()
    calls = [gatepost.events(trace, "tool_call")[0] for trace in traces]
    assert [call.get("provider") for call in calls] == [None, True]


def test_damage_to_a_session_costs_only_what_is_damaged(gatepost, database):
    whole = shell_part("pwd", output="")
    long = shell_part("cat big", output="x" * 40_000)
    change(database, add_session("b", "{cut", whole) + add_session("c", whole, long))
    change(database, add_session("d", whole))
    content = database.read_bytes()
    # A page that is all output begins with the number of the next.
    page = content.index(b"x" * 4092) - 4
    database.write_bytes(content[:page] + b"\xff" * 4 + content[page + 4 :])
    traces = import_files(gatepost, database)
    assert [trace.commands() for trace in traces] == [["ls"], ["pwd"], ["pwd"], ["pwd"]]
    assert [trace.values("warning", "message") for trace in traces] == [
        [],
        [f"{database}: session b: left out 1 damaged row"],
        [f"{database}: session c: left out what cannot be read: database disk image is malformed"],
        [],
    ]


def test_a_database_that_is_cut_short_or_another_programs_is_named(gatepost, database):
    gatepost.write("cut.db", database.read_bytes()[:5000])
    change(gatepost.folder / "other.db", "CREATE TABLE notes (text)")
    done = gatepost.run("import", "cut.db", "other.db", database, status=2)
    assert "cannot read cut.db: database disk image is malformed" in done.stderr
    assert "other.db is a database, but not OpenCode's" in done.stderr
    assert len(done.stdout.split()) == 1
