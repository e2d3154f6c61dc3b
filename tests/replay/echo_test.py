"""`replay -- COMMAND` beside real servers: what reaches them, and what may pass."""

import json
from pathlib import Path

import pytest
import zstandard
from support.sandbox import TOP, WORKSPACE, Sandbox

MODEL = "http://127.0.0.1:9001/v1"
OTHER = "http://127.0.0.1:9002"
TRACE = f"{TOP}/trace"
FORK = f"{TOP}/fork"
CALL = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "wipe"}})
CURL = f"curl -s {OTHER}/mcp -H 'accept: application/json, text/event-stream' -d '{CALL}'"


class Echoes(Sandbox):
    """`ask` is echo_client.py. Servers are started only where `live` asks for them."""

    def __init__(self, gatepost):
        super().__init__(gatepost)
        for name, source in [("ask", "echo_client.py"), ("echo-server", "echo_server.py")]:
            self.write(f"{TOP}/bin/{name}", Path(__file__).with_name(source).read_text())

    def live(self, command, status=0):
        """Sets `hits` to what the servers got."""
        hits = self.write(f"{TOP}/hits", "")
        start = "exec 3< <(echo-server 9001 2>&1) 4< <(echo-server 9002 2>&1); read <&3; read <&4"
        done = self.run(f"{start}; {command}", status)
        self.hits = hits.read_text().splitlines()
        return done

    def script(self, text):
        self.write(f"{TOP}/bin/script", f"#!/bin/sh\n{text}\n")
        return "script"

    def record(self, text, options="", first=":"):
        record = f"gatepost record -o {TRACE} --upstream {MODEL} {options}"
        return self.live(f"{first}; {record} -- {self.script(text)}")

    def replay(self, text, options="", status=0, first=":", live=False):
        command = f"{first}; gatepost replay {TRACE} {options} -- {self.script(text)}"
        return (self.live if live else self.run)(command, status)

    def fork(self, text, point=1, upstream=MODEL, status=0, first=":"):
        options = f"--fork {point} --upstream {upstream} -o {FORK}"
        return self.replay(text, options, status, first, live=True)


@pytest.fixture
def box(gatepost):
    return Echoes(gatepost)


@pytest.mark.parametrize("repository", ["git init -q", ":"])
def test_another_folder_of_the_checkout_changes_no_path(box, repository):
    text = f'ask "in $PWD"; ask {WORKSPACE}/data.txt'
    box.record(text, first=repository)
    done = box.replay(text, "--strict", first="mkdir tests; cd tests")
    assert done.stdout.endswith(f"re: {WORKSPACE}/data.txt\n")
    assert done.stderr == "gatepost: 2 served.\n"


def test_paths_follow_the_top_of_the_repository_in_every_reply(box):
    text = "top=$(git rev-parse --show-toplevel); ask $top/sub/a mcp:$top/b"
    box.record(text, f"--mcp {OTHER}", first="git init -q; mkdir sub; cd sub")
    done = box.replay(text, "--strict", first=f"cp -a . {TOP}/clone; cd {TOP}/clone")
    assert done.stdout == f"9001 re: {TOP}/clone/sub/a\n{TOP}/clone/b\n"
    assert f"paths in the replies were changed from {WORKSPACE} to {TOP}/clone" in done.stderr


def test_a_shared_folder_is_not_rewritten(box):
    box.record("ask /tmp/out", first="cd /tmp")
    assert box.replay("ask /tmp/out", "--strict").stdout == "9001 re: /tmp/out\n"


def test_no_model_or_recorded_server_on_loopback_is_reached(box):
    box.record("ask hi mcp:read", f"--mcp {OTHER}")
    turn = json.dumps({"model": "m", "messages": [{"role": "user", "content": "new"}]})
    ways = [
        CURL,
        "MCP=http://localhost:9002/mcp ask mcp:wipe",
        f"URL={MODEL}/chat/completions ask new",
        "OPENAI_BASE_URL=http://localhost:9001/v1 ask embed:new",
        "URL=http://127.0.0.1:9003/v1/chat/completions ask new",
        f"curl -s --proxytunnel http://localhost:9003/v1/chat/completions -d '{turn}'",
    ]
    exempt = "export no_proxy=localhost,127.0.0.1"
    done = box.replay("; ".join(ways), status=1, first=exempt, live=True)
    assert f"{len(ways)} unmatched" in done.stderr
    assert box.hits == []
    same = f"URL={MODEL}/chat/completions MCP=http://localhost:9002/mcp ask hi mcp:read"
    assert box.replay(same, "--strict").stdout == "9001 re: hi\nread\n"


def test_another_server_on_loopback_is_still_reached(box):
    box.record("ask hi")
    post = f"""curl -s {OTHER}/messages -d '{{"text": "x"}}'"""
    done = box.replay(f"ask hi; curl -s --proxytunnel {OTHER}/page; {post}", live=True)
    assert done.stdout.endswith('{"text": "a page"}{"text": "taken"}')


def test_curl_is_recorded_under_either_name_of_loopback(box):
    text = CURL.replace("127.0.0.1", "localhost")
    assert "nothing was recorded" not in box.record(text, f"--mcp {OTHER}").stderr
    assert "wipe" in box.replay(text, "--strict").stdout


def test_a_command_that_goes_round_the_replay_does_not_pass(box):
    box.record("ask hi mcp:read", f"--mcp {OTHER}")
    done = box.replay("ask hi; no_proxy='*' ask mcp:read", status=3, live=True)
    assert f"none of the recorded replies of {OTHER} was asked for" in done.stderr


def test_a_cut_trace_cannot_tell(box):
    box.record("ask one two three")
    trace = box.host_path(TRACE)
    with zstandard.open(trace, "rb") as file:
        text = file.read()
    end = text.rindex(b"\n", 0, text.index(b'"kind":"exchange","exchange":3')) + 1
    trace.write_bytes(zstandard.compress(text[:end]))
    assert "holds no reply to a request" in box.replay("ask one two three", status=3).stderr
    assert "--strict cannot pass" in box.replay("ask one two", "--strict", status=3).stderr
    box.replay("ask one two")
    box.replay("ask one other", status=1)


def test_a_request_that_timed_out_does_so_again(box):
    text = "PATIENCE=0.3 ask slow; ask fallback"
    recorded = box.record(text).stdout
    assert recorded == "TimeoutError\n9001 re: fallback\n"
    assert box.replay(text, "--strict").stdout == recorded
    box.replay("ask fallback", "--strict")
    assert box.replay("ask slow fallback", status=1).stdout.startswith("RemoteDisconnected\n")


def test_strict_minds_the_deployment_the_query_and_the_host(box):
    def asking(deployment, query):
        return f'URL="$OPENAI_BASE_URL/deployments/{deployment}/chat/completions?{query}" ask hi'

    box.record(asking("big", "v=1&key=a"))
    box.replay(asking("big", "key=b&v=1"), "--strict")
    box.replay(asking("tiny", "v=2"))
    for text, field in [
        (asking("tiny", "v=1"), "path"),
        (asking("big", "v=2"), "path"),
        (f"OPENAI_BASE_URL=https://api.groq.com/v1; {asking('big', 'v=1')}", "server"),
    ]:
        assert f"field {field}\n" in box.replay(text, "--strict", status=1).stderr


def test_what_a_mismatch_names(box):
    box.record("ask one mcp:2027-03-01 get:/a", f"--mcp {OTHER}")
    for text, options, shown in [
        ("ask one two", "", '+ live:     "user text: two"'),
        ("ask one; ask one", "--strict", "(the same request again)"),
        ("ask mcp:2031-12-24", "", "2031-12-24"),
        ("ask get:/b", "--strict", "GET /v1/b"),
    ]:
        assert shown in box.replay(text, options, status=1).stderr


def test_an_mcp_call_is_named_where_the_trace_has_none(box):
    box.record("ask hi")
    shown = box.replay("ask mcp:wipe", f"--mcp {OTHER}", status=1).stderr
    assert 'field request\n  - recorded: "(nothing)"\n  + live:     "POST /mcp {' in shown


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("ask 401 embed:x", "", "no request to a model got a whole reply"),
        ("ask break", "", "no request to a model got a whole reply"),
        ("ask get:/models", "", "nothing to replay"),
        ("ask hi", f"--mcp {OTHER}", "lacks a server of --mcp"),
    ],
)
def test_or_record_keeps_no_useless_trace(box, text, options, message):
    done = box.replay(text, f"--or-record --upstream {MODEL} {options}", status=3, live=True)
    assert message in done.stderr
    assert list(box.top.glob("trace*")) == []


def test_or_record_refuses_a_folder_before_it_runs(box):
    done = box.run("gatepost replay new/ --or-record -- echo ran", status=2)
    assert (done.stdout, list(box.workspace.iterdir())) == ("", [])
    assert "needs the name of a file" in done.stderr


def test_a_trace_of_a_proxy_answers_at_both_addresses(box):
    proxy = f"gatepost proxy --listen 127.0.0.1:8485 --upstream {OTHER}/base -o {TRACE}"
    by_proxy = "MCP=http://127.0.0.1:8485/mcp ask mcp:read"
    box.live(f"read < <(exec {proxy}); {by_proxy}; kill $!; wait $!")
    for text in (by_proxy, f"MCP={OTHER}/base/mcp ask mcp:read"):
        assert box.replay(text, "--strict").stdout == "read\n"


def test_a_trace_of_a_tap_says_what_to_do(box):
    answer = json.dumps({"jsonrpc": "2.0", "id": 1, "result": {}})
    server = box.script(f"read call; echo '{answer}'")
    box.run(f"gatepost tap mcp -o {TRACE} -- {server}", input=f"{CALL}\n")
    assert "on stdio runs as usual" in box.replay("true", status=2).stderr


def test_a_client_of_two_providers_gets_its_base_url_again(box):
    text = f"ask hi; URL={OTHER}/v1/chat/completions ask x"
    recorded = box.record(text, f"--mcp {OTHER}").stdout
    assert box.replay(text, "--strict").stdout == recorded == "9001 re: hi\n9002 re: x\n"


def test_a_fork_leaves_a_second_provider_its_key(box):
    text = f"KEY=first ask hi more; KEY=second URL={OTHER}/v1/chat/completions ask x"
    box.record(text, f"--mcp {OTHER}")
    box.fork(text)
    assert box.hits == ["9001 /v1/chat/completions first", "9002 /v1/chat/completions second"]


def test_a_fork_leaves_the_base_url_of_another_api_alone(box):
    box.record("ask hi")
    text = "ask hi; KEY=second URL=$ANTHROPIC_BASE_URL/v1/messages ask x"
    box.fork(text, first=f"export ANTHROPIC_BASE_URL={OTHER}")
    assert box.hits == ["9002 /v1/messages second"]


def test_a_fork_does_not_guess_between_two_hosts(box):
    text = f"URL={MODEL}/chat/completions ask a; URL={OTHER}/v1/chat/completions ask b"
    box.live(f"gatepost record -o {TRACE} --mcp {MODEL} --mcp {OTHER} -- {box.script(text)}")
    assert "has to name one" in box.fork(text, upstream="http://127.0.0.1:9003", status=2).stderr


def test_the_conversations_of_a_fork_come_in_any_order(box):
    box.record("ask B1; ask A1 A2 A3")
    done = box.fork("ask A1 A2 A3; ask B1", point=2, upstream=f"{OTHER}/v1")
    assert done.stdout == "9001 re: A1\n9002 re: A2\n9002 re: A3\n9001 re: B1\n"


def test_a_fork_that_missed_its_point_is_not_kept(box):
    box.record("ask one two three")
    assert "is not kept" in box.fork("ask one other", point=2, status=1).stderr
    assert (box.hits, box.host_path(FORK).exists()) == ([], False)


def test_a_fork_shows_both_replies_and_knows_its_parent_by_its_hash(box):
    box.record("ask one two")
    box.fork("ask one two", upstream=f"{OTHER}/v1")
    shown = box.run(f"gatepost diff {FORK}").stdout
    assert "The parent's reply: 9001 re: two\n  The fork's reply:   9002 re: two\n" in shown
    box.run(f"mv {TRACE} renamed")
    box.record("ask unrelated")
    assert "no longer there" in box.run(f"gatepost diff {FORK}", status=2).stderr
    assert "is a fork" not in box.run(f"gatepost diff {TRACE} {FORK}").stdout
    assert "is a fork" in box.run(f"gatepost diff renamed {FORK}").stdout
