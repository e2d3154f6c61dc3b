"""`replay --fork` on a harness: recorded turns first, and then a live model."""

import json

import pytest
from support.live import fake_model, relay
from support.rerun import CLAUDE_ALLOWED, CODEX_ALLOWED, new_desk, record, replay
from support.runs import CLAUDE, CODEX

KEY = "key-that-stays-outside"
FIRST = [{"shell": "echo one > first"}]


@pytest.mark.parametrize(
    ("target", "command"), [(CLAUDE, CLAUDE_ALLOWED), (CODEX, CODEX_ALLOWED)], ids=[CLAUDE, CODEX]
)
def test_a_fork_goes_on_live_and_is_a_whole_trace(gatepost, target, command):
    desk = record(new_desk(gatepost, target), command, [*FIRST, {"shell": "touch recorded"}])
    point = desk.events("tool_call")[0]["exchange"]
    gatepost.env["GATEPOST_UPSTREAM_KEY"] = KEY
    seen = []
    with (
        fake_model(gatepost, "live", [*FIRST, {"say": "No."}]) as port,
        relay(seen, lambda request: port) as upstream,
    ):
        stopped = replay(gatepost, desk, "--fork", point, "--upstream", upstream.url, status=1)
    assert [(c["from"]["verdict"], c["to"]["verdict"]) for c in stopped["changes"]] == [
        ("allowed", None)
    ]
    assert len(seen) == 1 and KEY in str(seen[0].headers)

    steps = [*FIRST, {"shell": "cat first > live"}]
    with fake_model(gatepost, "live", steps) as port:
        options = ["--fork", point, "--upstream", f"http://127.0.0.1:{port}"]
        fork = replay(gatepost, desk, *options, status=1)["trace"]
    assert [gate["verdict"] for gate in gatepost.events(fork, "gate")] == ["allowed"] * 2
    assert [files["changed"] for files in gatepost.events(fork, "files")] == [["first"], ["live"]]
    assert KEY not in json.dumps(gatepost.events(fork))
    gatepost.run("verify", fork)
    stats = gatepost.json("stats", fork)
    assert (stats["turns"], stats["left_out"]["scripted"]) == (2, 1)

    assert gatepost.json("diff", fork, status=1)["fork"] == {
        "parent": str(desk.trace),
        "exchange": point,
        "parent_reply": None,
        "reply": None,
    }
    assert f"after exchange {point}." in " ".join(
        gatepost.run("diff", fork, status=1).stdout.split()
    )
    assert gatepost.json("replay", fork, cwd=desk.workspace)["changes"] == []
    desk.trace.unlink()
    assert "no longer there" in gatepost.run("diff", fork, status=2).stderr


def test_a_fork_whose_model_cannot_be_reached_is_inconclusive(gatepost):
    desk = record(new_desk(gatepost, CODEX), CODEX_ALLOWED, [*FIRST, {"shell": "touch recorded"}])
    with fake_model(gatepost, "gone", FIRST) as port:
        options = ["--fork", 1, "--upstream", f"http://127.0.0.1:{port}"]
    report = replay(gatepost, desk, *options, status=3)
    assert report["changes"] == []
    assert "upstream" in report["gaps"][0] or "502" in report["gaps"][0]
