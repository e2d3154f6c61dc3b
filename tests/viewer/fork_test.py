"""A fork opens beside its parent."""

import pytest
from support.replay import Replay, record
from support.screens import expect_cursor
from support.traffic import MESSAGES, ask, call_block, message_stream, text_block
from support.upstream import Upstream


def calling(name):
    return b"".join(message_stream(call_block(0, name, f'{{"command":"{name}"}}')))


@pytest.fixture
def parent(gatepost):
    """It makes four calls. fork.trace.zst has its first two, and then two of its own."""
    exchanges = [(MESSAGES, ask(f"q{n}"), calling(f"recorded{n}")) for n in (1, 2, 3, 4)]
    parent = record(gatepost, exchanges, "parent.trace.zst")
    replies = iter([calling("live3"), calling("live4")])
    with Upstream(lambda peer, _: peer.stream([next(replies)])) as upstream:
        options = ["--fork", 2, "--upstream", upstream.url, "-o", "fork.trace.zst"]
        with Replay(gatepost, parent, *options) as replay:
            for path, request, _ in exchanges:
                replay.post(path, request)
    return parent


@pytest.mark.parametrize("args", [["fork"], ["parent", "fork"], ["fork", "parent"]])
def test_a_fork_opens_where_it_parts_from_its_parent(view, parent, args):
    terminal = view(*(f"{name}.trace.zst" for name in args))
    terminal.wait_for("parent.trace.zst", "fork.trace.zst", "part after exchange 2", "live4")
    expect_cursor(terminal, "3")
    terminal.press("k")
    expect_cursor(terminal, "recorded2")


def test_a_parent_is_found_beside_a_fork_that_moved_with_it(gatepost, view, parent):
    (gatepost.folder / "moved").mkdir()
    for name in ("parent.trace.zst", "fork.trace.zst"):
        (gatepost.folder / name).rename(gatepost.folder / "moved" / name)
    view("moved/fork.trace.zst").wait_for("part after exchange 2")


def test_a_fork_whose_parent_is_gone_opens_alone(view, parent):
    parent.unlink()
    view("fork.trace.zst", ready="its parent is gone").wait_for("live3", without=["recorded3"])


def test_a_fork_without_calls_shows_the_two_replies(gatepost, view):
    def saying(text):
        return b"".join(message_stream(text_block(0, text)))

    exchanges = [(MESSAGES, ask(f"q{n}"), saying(f"recorded{n}")) for n in (1, 2)]
    parent = record(gatepost, exchanges, "parent.trace.zst")
    with Upstream(lambda peer, _: peer.stream([saying("live2")])) as upstream:
        options = ["--fork", 1, "--upstream", upstream.url, "-o", "fork.trace.zst"]
        with Replay(gatepost, parent, *options) as replay:
            for path, request, _ in exchanges:
                replay.post(path, request)
    view("fork.trace.zst").wait_for("parent's reply: recorded2", "fork's reply:   live2")
