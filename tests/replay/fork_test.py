"""`replay --fork`, with a command and with --listen."""

import hashlib
import json

import pytest
from support.agents import TRACE, AgentDesk, reading
from support.desk import MODEL
from support.proxy import refusal
from support.replay import Replay, record
from support.runs import CLAUDE, CODEX
from support.sandbox import TOP, WORKSPACE
from support.traffic import MESSAGES, ask, message_stream, text_block
from support.upstream import Upstream

FORK = f"{TOP}/fork.trace.zst"
# The first step is the parent's to give, so this one must never be played.
LIVE = reading("never.txt", "c.txt", answer="Forked.")
OUTPUT = f"read {WORKSPACE}/a.txt\nread {WORKSPACE}/c.txt\nForked.\n"


def fork(desk, command="agent", point=1, upstream=MODEL, status=0):
    options = f"--fork {point} --upstream {upstream} -o {FORK}"
    return desk.with_model(LIVE, f"gatepost replay {TRACE} {options} -- {command}", status)


def test_a_fork_is_a_whole_trace_that_names_its_parent(gatepost):
    desk = AgentDesk(gatepost)
    desk.record_agent()
    done = fork(desk)
    assert done.stdout == OUTPUT
    assert "1 served, 2 live." in done.stderr
    start = gatepost.events(desk.host_path(FORK), "start")[0]
    sha256 = hashlib.sha256(desk.trace.read_bytes()).hexdigest()
    assert start["fork"] == {"parent": TRACE, "parent_sha256": sha256, "exchange": 1}
    assert (
        desk.run(f"gatepost verify {FORK} >&2 && gatepost replay {FORK} --strict -- agent").stdout
        == OUTPUT
    )


def test_a_request_that_differs_before_the_point_does_not_go_live(gatepost):
    desk = AgentDesk(gatepost)
    desk.record_agent()
    done = fork(
        desk, "env PROMPT=Other. agent", point=2, upstream="http://127.0.0.1:4000", status=1
    )
    assert '+ live:     "Other."' in done.stderr
    assert desk.requests() == []


def test_a_fork_that_ends_before_its_point_fails(gatepost):
    desk = AgentDesk(gatepost)
    desk.record_agent()
    assert "unused: exchange 2" in fork(desk, "env TURNS=1 agent", point=2, status=1).stderr


def test_a_client_that_heeds_no_base_url_goes_on_at_the_upstream(gatepost):
    desk = AgentDesk(gatepost)
    desk.behind_proxy("api.openai.com")
    desk.record_agent(options="")
    reached = desk.requests()
    assert fork(desk, "env -u OPENAI_BASE_URL agent").stdout == OUTPUT
    assert desk.requests() == reached


@pytest.mark.parametrize(
    ("target", "command"),
    [
        (CLAUDE, "claude -p go --allowedTools Read"),
        (CODEX, "codex exec --skip-git-repo-check -s danger-full-access go"),
    ],
)
def test_a_harness_is_forked(gatepost, target, command):
    desk = AgentDesk(gatepost, target)
    desk.record_agent(options="", command=command)
    assert "Forked." in fork(desk, command, desk.events("tool_call")[0]["exchange"]).stdout
    results = [event["text"] for event in gatepost.events(desk.host_path(FORK), "tool_result")]
    assert len(results) == 2
    assert "This is a.txt." in results[0]
    assert "This is c.txt." in results[1]


def saying(text):
    return b"".join(message_stream(text_block(0, text)))


def test_a_fork_listens(gatepost):
    parent = record(gatepost, [(MESSAGES, ask(f"q{n}"), saying(f"a{n}")) for n in (1, 2, 3)])
    with Upstream(lambda peer, _: peer.stream([saying("live")])) as upstream:
        options = ["--fork", 2, "--upstream", upstream.url, "-o", "fork.trace.zst", "--json"]
        with Replay(gatepost, parent.name, *options) as replay:
            replies = [replay.post(MESSAGES, ask(text)) for text in ("q3", "q1", "q2", "q1", "new")]
            assert replies == [saying(text) for text in ("live", "a1", "a2", "live", "live")]
            summary = replay.summary()
    assert (summary["served"], summary["live"], summary["unmatched"]) == (2, 3, 0)
    assert gatepost.events("fork.trace.zst", "start")[0]["fork"]["parent"] == str(parent)
    assert json.loads(gatepost.run("show", "fork.trace.zst", "--request", 5).stdout) == json.loads(
        ask("new")
    )


def test_a_listening_fork_is_not_kept_after_a_mismatch(gatepost):
    parent = record(gatepost, [(MESSAGES, ask("q1"), saying("a1"))])
    with Upstream() as upstream:
        options = ["--fork", 1, "--upstream", upstream.url, "-o", "fork.trace.zst"]
        with Replay(gatepost, parent, *options) as replay:
            assert refusal(replay.open(MESSAGES, ask("too early")))[0] == 400
            replay.stop(status=1)
        assert upstream.connections == 0
    assert not (gatepost.folder / "fork.trace.zst").exists()


@pytest.mark.parametrize("path", [MESSAGES, "/messages"])
def test_the_version_of_the_upstream_is_in_the_path_once(gatepost, path):
    parent = record(gatepost, [(MESSAGES, ask("q1"), saying("a1"))])
    with Upstream(lambda peer, request: peer.whole(request.target.encode())) as upstream:
        options = ["--fork", 1, "--upstream", f"{upstream.url}/v1", "-o", "fork.trace.zst"]
        with Replay(gatepost, parent, *options) as replay:
            replay.post(path, ask("q1"))
            assert replay.post(path, ask("new")) == MESSAGES.encode()
