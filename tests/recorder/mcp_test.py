"""`tap mcp`, and MCP through `proxy`, between the official SDK's client and server."""

import asyncio
import json
import subprocess
import sys
from pathlib import Path

import pytest
from support.desk import ALLOWED, Desk
from support.program import BINARY
from support.proxy import Proxy
from support.upstream import PATIENCE

SERVER = Path(__file__).with_name("mcp_server.py")
REVISIONS = pytest.mark.parametrize(
    ("mode", "revision"), [("legacy", "2025-11-25"), ("auto", "2026-07-28")]
)


async def use(server, mode):
    from mcp import Client, StdioServerParameters, types

    async def agree(context, params):
        return types.ElicitResult(action="accept", content={"sure": True})

    server = StdioServerParameters(**server) if isinstance(server, dict) else server
    async with Client(server, mode=mode, elicitation_callback=agree) as client:
        await client.call_tool("create_entities", {"entities": ["Ann"]})
        assert (await client.call_tool("wipe")).content[0].text == "wiped: True"
        assert (await client.call_tool("delete_entities", {"names": ["Bo"]})).is_error


def assert_recorded(events, transport, revision):
    calls = [event for event in events if event.get("method") == "tools/call"]
    assert [(call["name"], call["error"]) for call in calls] == [
        ("create_entities", False),
        ("wipe", False),
        ("delete_entities", True),
    ]
    sources = {(call["server"], call["transport"], call["protocol_version"]) for call in calls}
    assert sources == {("graph", transport, revision)}
    assert (calls[0]["arguments"], calls[1]["text"]) == ({"entities": ["Ann"]}, "wiped: True")
    # The newer revision asks within the call, and the older with a request of its own.
    asked = [*events, *calls[1].get("inputs", [])]
    (question,) = [event for event in asked if event.get("method") == "elicitation/create"]
    assert question["result"]["content"] == {"sure": True}
    (write,) = [event for event in events if event["kind"] == "memory_write"]
    assert (write["path"], write["diff"]) == ("mcp:graph", '+{"entities":["Ann"]}\n')


@REVISIONS
def test_calls_on_stdio_are_recorded(gatepost, mode, revision):
    trace = gatepost.folder / "tap.trace.zst"
    args = ["tap", "mcp", "-o", trace, "--", sys.executable, SERVER]
    server = {"command": str(BINARY), "args": list(map(str, args)), "env": gatepost.env}
    asyncio.run(use(server, mode))
    assert_recorded(gatepost.events(trace), "stdio", revision)


@pytest.fixture(scope="module")
def http_server():
    with subprocess.Popen(
        [sys.executable, SERVER, "http"], stdout=subprocess.PIPE, env={}
    ) as server:
        yield f"http://127.0.0.1:{int(server.stdout.readline())}"
        server.kill()


@REVISIONS
def test_calls_over_http_are_recorded(gatepost, http_server, mode, revision, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with Proxy(gatepost, "--upstream", http_server) as proxy:
        asyncio.run(use(f"{proxy.url}/mcp", mode))
        assert_recorded(proxy.events(), "http", revision)


def test_under_record_a_tap_joins_the_recording_and_names_the_call(gatepost):
    desk = Desk(gatepost, "claude-code@2.1.358", mounts=[sys.prefix, SERVER])
    tap = {"command": "gatepost", "args": ["tap", "mcp", "--", sys.executable, str(SERVER)]}
    desk.write("servers.json", json.dumps({"mcpServers": {"graph": tap}}))
    steps = [{"call": "mcp__graph__create_entities", "arguments": {"entities": ["Ann"]}}]
    steps += [{"call": "mcp__graph__delete_entities", "arguments": {"names": ["Ann"]}}]
    desk.record(steps, "claude -p go --mcp-config servers.json --allowedTools mcp__graph")
    assert "requires approval" in desk.events("tool_result")[1]["text"]  # the server's own words
    assert desk.receipts() == [ALLOWED, ALLOWED]
    assert desk.memory_writes() == [("mcp:graph", "memory", 0)]
    assert list(desk.home.rglob("*.trace.zst")) == []


def test_any_bytes_and_the_exit_status_pass_through(gatepost):
    request = b'{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"slow"}}\n'
    data = request + b"\xff\x00 no JSON\n" + b"x" * (1 << 21)
    command = ["tap", "mcp", "-o", "t.trace.zst", "--", "sh", "-c", "cat; exit 5"]
    assert gatepost.run(*command, input=data, text=False, status=5).stdout == data
    call = gatepost.events("t.trace.zst", "mcp")[0]
    assert (call["name"], call["outcome"]) == ("slow", "unanswered")
    assert "not JSON-RPC" in gatepost.events("t.trace.zst", "warning")[0]["message"]


def test_a_signal_reaches_the_server(gatepost):
    script = "trap 'exit 42' TERM; echo; for _ in $(seq 600); do sleep 0.1; done"
    with gatepost.start("tap", "mcp", "--", "sh", "-c", script, stdin=subprocess.PIPE) as tap:
        tap.stdout.readline()
        tap.terminate()
        assert tap.wait(PATIENCE) == 42


def test_a_trace_that_cannot_be_written_does_not_stop_the_server(gatepost):
    done = gatepost.run("tap", "mcp", "-o", "/dev/null/t", "--", "cat", input="text\n")
    assert done.stdout == "text\n"
    assert "nothing is recorded" in done.stderr
