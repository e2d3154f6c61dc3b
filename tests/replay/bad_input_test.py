"""Traces and options that `replay` cannot use, or can use only in part."""

import pytest
from support.proxy import Proxy, eventually, refusal
from support.replay import Replay, record
from support.runs import CLAUDE
from support.trace_file import TraceFile
from support.traffic import MESSAGES, ask, message_stream, text_block
from support.upstream import Upstream

UPSTREAM = "http://127.0.0.1:1"  # which nothing connects to
EXCHANGES = [
    (MESSAGES, ask(f"question {n}"), b"".join(message_stream(text_block(0, f"answer {n}"))))
    for n in range(20)
]


@pytest.fixture
def trace(gatepost):
    return record(gatepost, EXCHANGES)


def complaint(gatepost, trace):
    """It is the same in every mode."""
    options = ["--or-record"] if (gatepost.folder / trace).exists() else []
    command = gatepost.run("replay", trace, *options, "--", "echo", "ran", status=2)
    served = gatepost.run("replay", trace, "--listen", "127.0.0.1:0", status=2, timeout=60)
    assert (served.stdout, served.stderr) == ("", gatepost.run("replay", trace, status=2).stderr)
    assert (command.stdout, command.stderr) == ("", served.stderr)
    assert str(trace) in served.stderr
    return served.stderr


def test_a_missing_trace(gatepost):
    assert "No such file" in complaint(gatepost, "absent.trace.zst")


def test_a_file_that_is_no_trace(gatepost):
    assert "is not a trace" in complaint(gatepost, gatepost.write("notes.txt", "hello\n" * 9))


def test_a_corrupt_trace(gatepost, trace):
    data = bytearray(trace.read_bytes())
    data[len(data) // 2] ^= 0x55
    assert "corrupt" in complaint(gatepost, gatepost.write("flipped.trace.zst", bytes(data)))


def test_a_trace_from_a_later_release(gatepost):
    with TraceFile(gatepost.folder / "new.trace.zst", format=2) as trace:
        trace.add("start")
    assert "too new" in complaint(gatepost, trace.path)


@pytest.mark.parametrize("path", ["../marker.txt", "{folder}/marker.txt"])
def test_a_change_outside_the_workspace_is_refused(gatepost, path):
    marker = gatepost.write("marker.txt", "the host's own")
    changes = [{"path": path.format(folder=gatepost.folder), "text": "changed"}]
    workspace = {"root": "/project", "path": "/project", "changes": changes}
    with TraceFile(gatepost.folder / "odd.trace.zst") as trace:
        trace.add("start", harness="claude-code", workspace=workspace)
        trace.exchange([EXCHANGES[0][1].decode()], [EXCHANGES[0][2].decode()])
    done = gatepost.run("replay", trace.path, "--target", CLAUDE, status=2)
    assert "a change outside its workspace" in done.stderr
    assert marker.read_text() == "the host's own"


def test_a_trace_that_is_still_open(gatepost):
    with Upstream() as upstream, Proxy(gatepost, "--upstream", upstream.url) as proxy:
        proxy.post(MESSAGES, ask())
        eventually(lambda: proxy.events_so_far("exchange"))
        assert "once the recording has ended" in complaint(gatepost, proxy.trace)


def test_a_trace_without_traffic(gatepost):
    assert "no model traffic" in complaint(gatepost, record(gatepost, []))


def test_a_cut_trace_replays_as_far_as_it_goes(gatepost, trace):
    cut = gatepost.write("cut.trace.zst", trace.read_bytes()[: trace.stat().st_size * 2 // 3])
    with Replay(gatepost, cut) as replay:
        for path, request, reply in EXCHANGES[:5]:
            assert replay.post(path, request) == reply
        assert refusal(replay.open(*EXCHANGES[-1][:2]))[0] == 400
        replay.stop(status=3)
    assert "replayed as far as it goes" in replay.stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--listen", "127.0.0.1:0", "--target", "codex"], "--listen runs no harness"),
        (["--pace"], "go with --listen"),
        (["--strict"], "go with --listen"),
        (["true"], "too many arguments"),
        (["--"], "no command after --"),
        (["--listen", "127.0.0.1:0", "--", "true"], "not both"),
        (["--target", "codex", "--", "true"], "takes no --target"),
        (["--json", "--", "true"], "the command's own"),
        (["-o", "new.trace.zst", "--", "true"], "goes with --fork"),
        (["--or-record"], "go with -- COMMAND"),
        (["--upstream", UPSTREAM, "--", "true"], "contacts no upstream"),
        (["--allow-host", "https://a.test", "--", "true"], "takes a host name"),
        (["--mcp", "a.test", "--", "true"], "--mcp needs an http"),
        (["--fork", "1", "--", "true"], "needs --upstream"),
        (["--fork", "1", "--upstream", "a.test"], "must be an http"),
        (["--fork", "0", "--upstream", UPSTREAM], "from 1"),
        (["--fork", "21", "--upstream", UPSTREAM], "past the end"),
        (["--fork", "21", "--upstream", UPSTREAM, "--", "true"], "last exchange is 20"),
        (["--fork", "21", "--upstream", UPSTREAM, "--listen", "127.0.0.1:0"], "past the end"),
        (["-o", "recorded.trace.zst"], "exists already"),
        ([], "not recorded from a built-in harness"),
        (["--target", "bare"], "gatepost scenario"),
    ],
)
def test_options_that_do_not_fit(gatepost, trace, options, message):
    assert message in gatepost.run("replay", trace, *options, status=2).stderr
