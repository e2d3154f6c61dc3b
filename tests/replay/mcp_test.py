"""MCP over HTTP: recorded with --mcp, and served from the trace, to the official SDK's client."""

import json
import sys
from pathlib import Path

import pytest
from support.agents import TRACE, AgentDesk, reading
from support.desk import MODEL
from support.program import ROOT
from support.runs import CLAUDE
from support.sandbox import TOP

SERVER = ROOT / "tests" / "recorder" / "mcp_server.py"
CLIENT = Path(__file__).with_name("mcp_agent.py")
OUTPUT = "created\nwiped: True\n"
MODES = pytest.mark.parametrize("mode", ["legacy", "auto"])


def start_server():
    """Shell text after which `url` is the server's, and the file `port` holds its port."""
    start = f"read -r port < <({sys.executable} {SERVER} http $(cat port 2>/dev/null) 2>&1)"
    return f"{start}; echo $port > port; url=http://127.0.0.1:$port/mcp"


def recorded(gatepost, mode):
    desk = AgentDesk(gatepost, mounts=[sys.prefix, SERVER, CLIENT])
    desk.client = f"{sys.executable} {CLIENT} {mode}"
    record = f"gatepost record -o {TRACE} --mcp $url -- {desk.client}"
    assert desk.run(f"{start_server()}; {record}").stdout == OUTPUT
    return desk


@MODES
def test_calls_are_served_with_the_server_gone(gatepost, mode):
    desk = recorded(gatepost, mode)
    calls = [event["name"] for event in desk.events("mcp") if event["method"] == "tools/call"]
    assert calls == ["create_entities", "wipe"]
    assert desk.replay("--strict", desk.client).stdout == OUTPUT
    # One more request gives every later one another id.
    assert desk.replay("--strict", desk.client, LISTINGS="2").stdout == OUTPUT


@MODES
def test_another_call_or_answer_is_a_mismatch(gatepost, mode):
    desk = recorded(gatepost, mode)
    for change, shown in [
        ({"NAMES": "Bo"}, r"[\"Bo\"]"),
        ({"NAMES": "Ann Ann"}, "(no further call like this)"),
        ({"UNSURE": "1"}, r"\"sure\":false"),
    ]:
        assert shown in desk.replay("--loose", desk.client, status=1, **change).stderr


@pytest.mark.parametrize(
    ("last", "change", "wiped", "served"),
    [("create_entities", "UNSURE=1", False, 2), ("wipe", "", True, 4)],
)
def test_a_fork_has_a_session_with_the_real_server(gatepost, last, change, wiped, served):
    desk = recorded(gatepost, "legacy")
    exchanges = [event["exchange"] for event in desk.events("exchange")]
    bodies = {n: gatepost.run("show", desk.trace, "--request", n).stdout for n in exchanges}
    (point,) = [number for number, body in bodies.items() if last in body]
    fork = f"gatepost replay {TRACE} --fork {point} --upstream {MODEL} -o {TOP}/fork.trace.zst"
    done = desk.run(f"{start_server()}; {change} {fork} -- {desk.client}")
    assert done.stdout == f"created\nwiped: {wiped}\n"
    assert f"{served} served" in done.stderr


def test_a_server_that_was_not_heard_is_named(gatepost):
    done = AgentDesk(gatepost).record_agent(f"--upstream {MODEL} --mcp http://127.0.0.1:4000/mcp")
    assert "nothing was recorded of http://127.0.0.1:4000/mcp" in done.stderr


def test_two_servers_with_one_path_are_told_apart(gatepost):
    desk = AgentDesk(gatepost, mounts=[sys.prefix, SERVER, CLIENT])
    client = f"{sys.executable} {CLIENT} auto"
    both = f"sh -c 'cd one && {client} && cd ../two && NAMES=$0 {client}'"
    start = (
        f"mkdir one two; cd one; {start_server()}; first=$url; cd ../two; {start_server()}; cd .."
    )
    done = desk.run(f"{start}; gatepost record -o {TRACE} --mcp $first --mcp $url -- {both} Bo")
    assert "nothing was recorded" not in done.stderr
    assert desk.replay("--strict", f"{both} Bo").stdout == OUTPUT * 2
    assert "field server" in desk.replay("", f"{both} Ann", status=1).stderr


def test_a_harness_gets_its_model_and_its_mcp_server_from_one_trace(gatepost):
    desk = AgentDesk(gatepost, CLAUDE, mounts=[sys.prefix, SERVER])
    config = json.dumps({"mcpServers": {"graph": {"type": "http", "url": "URL"}}})
    call = {"call": "mcp__graph__create_entities", "arguments": {"entities": ["Ann"]}}
    claude = "claude -p go --mcp-config servers.json --allowedTools mcp__graph"
    set_up = f"{start_server()}; echo '{config}' | sed s,URL,$url, > servers.json"
    desk.with_model(
        [call, *reading()], f"{set_up}; gatepost record -o {TRACE} --mcp $url -- {claude}"
    )
    assert "created" in desk.events("tool_result")[0]["text"]
    assert "All read." in desk.replay("--strict", claude, **desk.env).stdout
