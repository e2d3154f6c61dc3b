"""A recording that goes on in a new trace: by day, by size and after a fault."""

import json
import os
import resource
import shutil
import struct
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import zstandard
from support.proxy import Proxy, eventually
from support.trace_file import TraceFile
from support.traffic import MESSAGES, ask, call_block, encode, message_stream, text_block
from support.upstream import PATIENCE, Upstream

DAY = 24 * 3600
DROPPED = "traffic is missing here: it came faster than it could be written"
TOOLS = [{"name": "run", "input_schema": {"type": "object"}}]


def answer(peer, request):
    """With a call, if the request names an id for one."""
    call_id = request.headers["X-Call"]
    block = call_block(0, call_id, '{"command":"make jam"}') if call_id else text_block(0, "Done.")
    peer.whole(b"".join(message_stream(block)))


@pytest.fixture
def upstream():
    with Upstream(answer) as server:
        yield server


def start(gatepost, upstream, *args, trace=None, **options):
    return Proxy(gatepost, "--upstream", upstream.url, *args, trace=trace, **options)


def noise(kib):
    """Text that takes up about this much of a trace."""
    return os.urandom(kib << 10).hex()


def listed(gatepost):
    """The traces that can be read, from the oldest."""
    return [entry for entry in reversed(gatepost.json("ls")["traces"]) if entry["events"]]


def await_turns(gatepost, count):
    eventually(lambda: sum(entry["turns"] for entry in gatepost.json("ls")["traces"]) == count)


def kinds(gatepost, trace):
    """What is repeated from an earlier trace is in brackets."""
    events = gatepost.events(trace)
    return " ".join(f"({e['kind']})" if e.get("carried") else e["kind"] for e in events)


def with_result(call_id, text):
    call = {"type": "tool_use", "id": call_id, "name": "run", "input": {"command": "make jam"}}
    result = {"type": "tool_result", "tool_use_id": call_id, "content": text}
    turns = [("user", "Make jam."), ("assistant", [call]), ("user", [result])]
    messages = [{"role": role, "content": content} for role, content in turns]
    return encode({"model": "m", "stream": True, "tools": TOOLS, "messages": messages})


def zone_with_midnight_at(moment):
    return {"TZ": time.strftime("AAA+%T", time.gmtime(moment % DAY))}


def test_each_day_has_a_trace_and_a_turn_stays_in_one(gatepost, upstream):
    midnight = int(time.time()) + 3
    with start(gatepost, upstream, env=zone_with_midnight_at(midnight)) as proxy:
        proxy.post(MESSAGES, ask("Make jam.", tools=TOOLS), {"X-Call": "c1"})
        assert time.time() < midnight
        time.sleep(midnight + 0.1 - time.time())
        proxy.post(
            "/gatepost/v1/events",
            encode({"kind": "decision", "call_id": "c1", "verdict": "allowed"}),
        )
        proxy.post(MESSAGES, with_result("c1", "jam"))
        eventually(lambda: [entry["state"] for entry in listed(gatepost)] == ["whole"])
        proxy.post(MESSAGES, ask("Good morning.", tools=TOOLS))
    first, second = listed(gatepost)
    assert (first["turns"], first["calls"], second["prompt"]) == (2, 1, "Good morning.")
    assert gatepost.events(first["trace"])[-1]["reason"] == "the day ended"
    assert kinds(gatepost, second["trace"]) == "start prompt exchange (context) model_turn end"
    assert gatepost.events(second["trace"])[0]["previous"] == first["trace"]
    assert second["gap"] is None and f"recording to {second['trace']}" in proxy.stderr


def test_traces_of_a_size_hold_every_exchange_once_and_each_stands_alone(gatepost, upstream):
    prompts = [f"part {number} {noise(10)}" for number in range(12)]
    with start(gatepost, upstream, "--max-size", "32K") as proxy:
        for prompt in prompts:
            proxy.post(MESSAGES, ask(prompt))
    traces = [entry["trace"] for entry in listed(gatepost)]
    assert len(traces) >= 3 and all(os.path.getsize(trace) < 64 << 10 for trace in traces)
    gatepost.run("verify", *traces)
    bodies = {
        event["exchange"]: gatepost.run("show", trace, "--request", event["exchange"]).stdout
        for trace in traces
        for event in gatepost.events(trace, "exchange")
    }
    assert bodies == {number: ask(text).decode() for number, text in enumerate(prompts, 1)}

    last = gatepost.events(traces[1], "prompt")[-1]["text"]
    with gatepost.start("replay", traces[1], "--listen", "0") as replay:
        try:
            proxy.port = int(replay.stdout.readline().rpartition(":")[2])
            assert b"Done." in proxy.post(MESSAGES, ask(last))
        finally:
            replay.terminate()


def test_a_call_whose_result_comes_in_the_next_trace_is_whole_there(gatepost, upstream):
    with start(gatepost, upstream, "--max-size", "16K") as proxy:
        proxy.post(MESSAGES, ask("Make jam.", tools=TOOLS), {"X-Call": "abandoned"})
        proxy.post(MESSAGES, ask("Make more jam.", tools=TOOLS), {"X-Call": "c1"})
        proxy.post("/upload", noise(40).encode())
        report = {"kind": "decision", "call_id": "c1", "verdict": "denied"}
        proxy.post("/gatepost/v1/events", encode(report))
        proxy.post(MESSAGES, with_result("c1", "no jam today"))
    first, second = (entry["trace"] for entry in listed(gatepost))
    gatepost.run("verify", first, second)
    assert kinds(gatepost, second) == (
        "start (prompt) (tool_call) tool_result exchange (context) model_turn gate end"
    )
    (match,) = gatepost.json("search", "no jam", "--verdict", "denied")["matches"]
    assert (match["trace"], match["tool"]) == (second, "run")
    gatepost.run("diff", second, second)
    gatepost.run("export", second)
    assert "run make jam (from an earlier trace)" in gatepost.run("show", second).stdout


def test_a_call_that_has_returned_gets_its_receipt_before_the_trace_ends(gatepost, upstream):
    with start(gatepost, upstream, "--max-size", "16K") as proxy:
        proxy.post(MESSAGES, ask("Make jam.", tools=TOOLS), {"X-Call": "c1"})
        proxy.post(MESSAGES, with_result("c1", noise(40)))
    first, second = (kinds(gatepost, entry["trace"]) for entry in listed(gatepost))
    assert first.endswith("tool_call tool_result gate end") and "tool_call" not in second


def test_an_exchange_under_way_ends_in_the_next_trace(gatepost, upstream):
    arrived, go_on = threading.Event(), threading.Event()

    def answer_late(peer, request):
        if request.target == MESSAGES:
            arrived.set()
            go_on.wait(PATIENCE)
        answer(peer, request)

    upstream.answer = answer_late
    with start(gatepost, upstream, "--max-size", "16K") as proxy, ThreadPoolExecutor() as pool:
        slow = pool.submit(proxy.post, MESSAGES, ask("Take your time."))
        arrived.wait(PATIENCE)
        proxy.post("/upload", noise(40).encode())
        go_on.set()
        slow.result()
    second = listed(gatepost)[1]
    assert (second["prompt"], second["turns"], second["state"]) == ("Take your time.", 1, "whole")


def test_a_credential_stays_redacted_in_the_next_trace(gatepost, upstream):
    secret = "q7Zr2mXv9Lp4Tk8Wn3Yc6Hd1"
    with start(gatepost, upstream, "--max-size", "16K") as proxy:
        proxy.post("/upload", noise(40).encode(), {"X-Api-Key": secret})
        proxy.post(MESSAGES, ask(f"it is {secret} again"))
    assert [entry["prompt"] for entry in listed(gatepost)] == [None, "it is [REDACTED] again"]


def replace(trace):
    trace.with_name("new").write_text("someone's notes")
    trace.with_name("new").rename(trace)


def replace_folder(trace):
    shutil.rmtree(trace.parent)
    trace.parent.mkdir()


FAULTS = {
    "deleted": Path.unlink,
    "emptied": lambda trace: os.truncate(trace, 0),
    "overwritten": lambda trace: trace.write_text("someone's notes"),
    "replaced": replace,
    "folder deleted": lambda trace: shutil.rmtree(trace.parent),
    "folder replaced": replace_folder,
}


@pytest.mark.parametrize("output", [None, "out/run.trace.zst"])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_trace_that_is_destroyed_is_followed_by_another(gatepost, upstream, fault, output):
    (gatepost.folder / "out").mkdir()
    with start(gatepost, upstream, trace=output) as proxy:
        proxy.post(MESSAGES, ask("before"))
        await_turns(gatepost, 1)
        first = Path(listed(gatepost)[0]["trace"])
        FAULTS[fault](first)
        left = first.read_bytes() if first.exists() else None
        proxy.post(MESSAGES, ask("after"))
        proxy.stop(status=3)
    (entry,) = listed(gatepost)
    assert (entry["prompt"], entry["turns"], entry["gap"]["exchanges"]) == ("after", 1, 1)
    assert f"recording to {entry['trace']}" in proxy.stderr
    assert f"with 1 exchange lost: {first} was deleted or overwritten" in gatepost.run("ls").stdout
    assert "a gap comes before" in gatepost.run("diff", *[entry["trace"]] * 2, status=3).stdout
    assert left is None or first.read_bytes() == left
    if output and fault != "folder deleted":
        beside = first if left is None else first.with_name("run.2.trace.zst")
        assert entry["trace"] == str(beside)


@pytest.mark.parametrize(("output", "turns"), [(None, 1), ("run.trace.zst", 2)])
def test_a_trace_that_is_moved_loses_nothing(gatepost, upstream, output, turns):
    with start(gatepost, upstream, trace=output) as proxy:
        proxy.post(MESSAGES, ask("before"))
        await_turns(gatepost, 1)
        moved = Path(listed(gatepost)[0]["trace"]).rename(gatepost.folder / "moved")
        proxy.post(MESSAGES, ask("after"))
    assert gatepost.json("verify", moved)["exchanges"] == turns
    assert sum(entry["turns"] for entry in listed(gatepost)) == 2 - turns


def test_a_limit_on_the_size_of_files_costs_no_exchange(gatepost, upstream):
    with start(gatepost, upstream, trace="run.trace.zst") as proxy:
        resource.prlimit(proxy.process.pid, resource.RLIMIT_FSIZE, (50_000, 50_000))
        for _ in range(12):
            proxy.post(MESSAGES, ask(noise(10)))
        proxy.stop(status=3)
    assert "File too large" in proxy.stderr
    traces = gatepost.folder.glob("run*.trace.zst")
    numbers = [e["exchange"] for trace in traces for e in gatepost.events(trace, "exchange")]
    assert sorted(numbers) == list(range(1, 13))


@pytest.mark.parametrize("mended", [False, True])
def test_a_gap_that_lasts_to_the_end_is_reported(gatepost, upstream, mended):
    def limit_files(size):
        resource.prlimit(proxy.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    with start(gatepost, upstream) as proxy:
        proxy.post(MESSAGES, ask("before"))
        await_turns(gatepost, 1)
        Path(listed(gatepost)[0]["trace"]).unlink()
        proxy.post(MESSAGES, ask("between"))
        await_turns(gatepost, 1)
        limit_files(1)
        for _ in range(3):
            proxy.post(MESSAGES, ask("lost"))
        time.sleep(1)  # Nothing shows when the writer has given these up.
        if mended:
            limit_files(resource.RLIM_INFINITY)
        proxy.stop(status=3)
    last_words = proxy.stderr.splitlines()[-1]
    if mended:
        assert listed(gatepost)[-1]["gap"]["exchanges"] == 3 and "went on" in last_words
    else:
        assert "ends in a gap" in last_words and "went on" not in last_words
        assert "with 3 exchanges lost" in last_words and "File too large" in last_words


def test_a_tap_reports_to_the_proxy_across_traces(gatepost, upstream):
    def call(tap, number):
        request = {"jsonrpc": "2.0", "id": number, "method": "tools/call"}
        print(
            json.dumps(request | {"params": {"name": f"tool{number}"}}), file=tap.stdin, flush=True
        )
        tap.stdout.readline()
        eventually(lambda: gatepost.json("search", f"tool{number}")["matches"])

    server = ["sed", "-u", r's/"method.*/"result": {}}/']
    with start(gatepost, upstream, "--max-size", "16K") as proxy:
        env = {"GATEPOST_URL": proxy.url}
        with gatepost.start("tap", "mcp", "--", *server, env=env, stdin=subprocess.PIPE) as tap:
            call(tap, 1)
            proxy.post("/upload", noise(40).encode())
            call(tap, 2)
    traces = [entry["trace"] for entry in listed(gatepost)]
    assert [gatepost.events(trace, "mcp")[0]["name"] for trace in traces] == ["tool1", "tool2"]


AGENT = """
import glob, json, os, time, urllib.request
def report(**event):
    url = os.environ["GATEPOST_URL"] + "/gatepost/v1/events"
    urllib.request.urlopen(url, json.dumps(event).encode())
open("run.trace.zst", "w").write("spoilt")
report(kind="tool_call", call_id="1", name="touch")
while not glob.glob("run.2*"):
    time.sleep(0.01)
open("made", "w").close()
report(kind="tool_result", call_id="1")
"""


def test_record_goes_on_beside_its_trace_and_does_not_blame_that_on_a_call(gatepost, upstream):
    command = ["--upstream", upstream.url, "--", sys.executable, "-c", AGENT]
    (work := gatepost.folder / "work").mkdir()
    done = gatepost.run("record", "-o", "run.trace.zst", *command, env={"no_proxy": "*"}, cwd=work)
    rest = work / "run.2.trace.zst"
    assert f"its last trace is {rest}" in done.stderr
    assert gatepost.events(rest)[0]["command"][0] == sys.executable
    changed = {path for event in gatepost.events(rest, "files") for path in event["changed"]}
    assert changed - {"run.trace.zst"} == {"made"}


@pytest.mark.parametrize(
    ("args", "words"),
    [
        ("--max-size 64", "such as 500K"),
        ("--max-size 1K", "at least 16K"),
        ("--max-size 1G -o t", "one file"),
    ],
)
def test_a_bad_size_is_refused(gatepost, upstream, args, words):
    refusal = gatepost.run("proxy", "--upstream", upstream.url, *args.split(), status=2).stderr
    assert words in refusal


@pytest.mark.parametrize("warning", [{"message": DROPPED}, {"message": "no room", "lost": True}])
def test_nothing_passes_on_a_trace_that_lost_something(gatepost, store, warning):
    def write(name, *warnings):
        with TraceFile(store / name) as trace:
            trace.add("start", harness="codex")
            trace.call("ls")
            for fields in warnings:
                trace.add("warning", **fields)
            trace.add("end", outcome="completed")
        return trace.path

    whole, lossy = write("a.trace.zst", {"message": "odd"}), write("b.trace.zst", warning)
    gatepost.run("diff", whole, whole)
    report = gatepost.json("verify", lossy, status=1)
    assert report["state"] == "incomplete" and warning["message"] in report["problem"]
    assert gatepost.run("ls").stdout.count("[incomplete]") == 1
    for pair in ((whole, lossy), (lossy, whole), (lossy, lossy)):
        assert gatepost.json("diff", *pair, status=3)["gaps"][0] == report["problem"]
    (result,) = json.loads(gatepost.run("report", lossy, "-f", "json").stdout)["results"]
    assert result["status"] == "inconclusive"
    for command in ("show", "export"):
        assert "is incomplete" in gatepost.run(command, lossy).stderr


def test_traffic_that_outruns_the_writer_makes_the_trace_incomplete(gatepost, upstream):
    """The trace is a pipe that nobody reads at first, so the writer stands still."""
    padding = 60 << 20  # in a skippable frame, so it waits in memory but is quick to write
    padded = struct.pack("<II", 0x184D2A50, padding) + bytes(padding) + zstandard.compress(b"x")
    os.mkfifo(pipe := gatepost.folder / "pipe")
    with (
        open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader,
        start(gatepost, upstream, trace="pipe") as proxy,
        ThreadPoolExecutor() as pool,
    ):
        proxy.post("/upload", noise(200).encode())
        for _ in range(6):
            proxy.post("/upload", padded, {"Content-Encoding": "zstd"})
        os.set_blocking(reader.fileno(), True)
        content = pool.submit(reader.read)
        proxy.stop()
        trace = gatepost.write("run.trace.zst", content.result())
    assert DROPPED in proxy.stderr
    report = gatepost.json("verify", trace, status=1)
    assert (report["state"], report["exchanges"]) == ("incomplete", 6)


@pytest.mark.extended
def test_memory_and_descriptors_stay_flat_over_hundreds_of_traces(gatepost, upstream):
    """None of the calls gets a result, so all of them are carried along."""
    peaks, descriptors = [], []
    with start(gatepost, upstream, "--max-size", "16K", stderr=subprocess.DEVNULL) as proxy:
        client = proxy.connect()
        for number in range(60_000):
            client.request("POST", MESSAGES, ask(f"turn {number}"), {"X-Call": f"c{number}"})
            client.getresponse().read()
            if number % 200 == 199:
                proxy.wait_for_writer()
            if number % 20_000 == 19_999:
                peaks.append(proxy.memory_mib())
                descriptors.append(len(os.listdir(f"/proc/{proxy.process.pid}/fd")))
    entries = gatepost.json("ls")["traces"]
    assert len(entries) > 200 and sum(entry["turns"] for entry in entries) == 60_000
    assert peaks[-1] - peaks[0] < 4 and max(descriptors) - min(descriptors) <= 1, (
        peaks,
        descriptors,
    )
