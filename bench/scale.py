#!/usr/bin/env python3
"""How the time and memory of the commands that read files grow at ten times the input, and
what `verify` and the start of a replay take at 1,500 turns, beside zstdcat | jq."""

import argparse
import collections
import contextlib
import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterable, Iterator
from http.client import HTTPConnection
from pathlib import Path

from conversation import HEADERS
from long_conversation import Exchange, in_messages, in_responses, in_turns
from measure import peak_memory_bytes, print_table
from support.program import BINARY, Gatepost
from support.proxy import Proxy
from support.upstream import Upstream

TURNS = 40
STEPS = 100
REPEATS = 3
LONG_TURNS = 1500
LONG_REPEATS = 5
COMMANDS = [
    ("verify", "{trace}"),
    ("show", "{trace}", "--json"),
    ("export", "{trace}", "--format", "otlp"),
    ("scenario", "{trace}"),
    ("diff", "{trace}", "{trace}"),
    ("eval", "{scenario}", "--target", "bare", "--shard", "2/2"),
]


def record(gatepost: Gatepost, name: str, exchanges: Iterable[Exchange]) -> tuple[Path, Exchange]:
    """A trace, and its last exchange."""
    sent = 0
    with (
        Upstream() as upstream,
        Proxy(gatepost, "--upstream", upstream.url, trace=f"{name}.trace.zst") as proxy,
    ):
        for exchange in exchanges:
            upstream.answer = lambda peer, _, events=exchange.events: peer.stream(events)
            proxy.post(exchange.path, exchange.request)
            proxy.wait_for_writer()
            sent += len(exchange.request)
    stored = proxy.trace.stat().st_size
    print(f"{name}: {sent / 1e6:,.0f} MB of requests, stored in {stored / 1e6:.1f} MB")
    return proxy.trace, exchange


def write_scenario(gatepost: Gatepost, count: int) -> Path:
    steps = [{"id": f"s{n}", "write": f"f{n}", "text": "line\n" * 200} for n in range(count)]
    return gatepost.write(f"{count}.yaml", json.dumps({"steps": steps}, indent=1))


def cost(gatepost: Gatepost, words: list[str]) -> tuple[float, float]:
    """Milliseconds of CPU, and megabytes at the peak."""
    timed = ["/usr/bin/time", "--format", "%U %S %M", BINARY, *words]
    done = subprocess.run(timed, env=gatepost.env, capture_output=True, text=True, check=False)
    if done.returncode not in (0, 3):
        raise SystemExit(done.stderr)
    user, system, kilobytes = map(float, done.stderr.splitlines()[-1].split())
    return (user + system) * 1000, kilobytes / 1000


def measure_growth(gatepost: Gatepost) -> None:
    inputs = []
    for factor in (1, 10):
        trace, _ = record(gatepost, f"{TURNS * factor} turns", in_messages(TURNS * factor))
        inputs.append({"trace": trace, "scenario": write_scenario(gatepost, STEPS * factor)})
    rows = []
    for command in COMMANDS:
        filled = [[word.format(**files) for word in command] for files in inputs]
        small, large = (min(cost(gatepost, words) for _ in range(REPEATS)) for words in filled)
        rows.append([command[0], *(f"{ms:.0f} ms, {mb:.0f} MB" for ms, mb in (small, large))])
    print_table(["Command", "Usual", "Ten times"], rows)


@contextlib.contextmanager
def timed(times: list[float]) -> Iterator[None]:
    began = time.perf_counter()
    yield
    times.append(time.perf_counter() - began)


def time_replay(
    gatepost: Gatepost, trace: Path, last: Exchange, times: dict[str, list[float]]
) -> int:
    """A server's start, its answer to the last request, and its refusal of that request with one
    word changed. Returns its peak memory."""
    stray = b"cat -b src/".join(last.request.rsplit(b"cat -n src/", 1))
    with timed(times["Start of `replay --listen`"]):
        server = gatepost.start("replay", trace, "--listen", "127.0.0.1:0")
        port = int(server.stdout.readline().rpartition(":")[2])
    try:
        for name, request in (("The last turn, asked first", last.request), ("A mismatch", stray)):
            with (
                contextlib.closing(HTTPConnection("127.0.0.1", port)) as client,
                timed(times[name]),
            ):
                client.request("POST", last.path, request, HEADERS)
                reply = client.getresponse().read()
            if (reply == b"".join(last.events)) != (request is last.request):
                raise SystemExit(f"{name} got a wrong reply: {reply!r}")
        return peak_memory_bytes(server.pid)
    finally:
        server.terminate()
        server.communicate()


def time_strict_start(gatepost: Gatepost, trace: Path, times: list[float]) -> None:
    with timed(times):
        server = gatepost.start("replay", trace, "--listen", "127.0.0.1:0", "--strict")
        server.stdout.readline()
    server.terminate()
    server.communicate()


def measure_long(gatepost: Gatepost) -> None:
    """The commands take turns, so that a busy moment on the machine slows them all."""
    conversations = {
        "Messages": in_messages(LONG_TURNS),
        "Responses": in_responses(LONG_TURNS),
        "Four agents": in_turns(LONG_TURNS, 4),
    }
    rows = collections.defaultdict(list)
    for name, exchanges in conversations.items():
        trace, last = record(gatepost, name, exchanges)
        peer, times, memory = [], collections.defaultdict(list), 0
        for _ in range(LONG_REPEATS):
            with timed(peer):
                pipe = ["sh", "-c", 'zstdcat "$0" | jq .kind', trace]
                subprocess.run(pipe, capture_output=True, check=True)
            with timed(times["`verify`"]):
                gatepost.run("verify", trace)
            with timed(times["`show --request 1500`"]):
                shown = gatepost.run("show", trace, "--request", LONG_TURNS, text=False).stdout
            if not shown.endswith(last.request[-1000:]):
                raise SystemExit("show printed another request")
            memory = max(memory, time_replay(gatepost, trace, last, times))
            time_strict_start(gatepost, trace, times["Start with `--strict`"])
        unit = statistics.median(peer)
        rows["`zstdcat`, piped to `jq .kind`"].append(f"{unit * 1000:,.0f} ms")
        for what, each in times.items():
            seconds = statistics.median(each)
            rows[what].append(f"{seconds * 1000:,.0f} ms, {seconds / unit:.1f} ×")
        rows["The replay's peak memory"].append(f"{memory / 1e6:.0f} MB")
    print_table(["", *conversations], [[what, *cells] for what, cells in rows.items()])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["growth", "long"], help="run one half")
    only = parser.parse_args().only
    with tempfile.TemporaryDirectory() as folder:
        if only != "long":
            measure_growth(Gatepost(folder))
        if only != "growth":
            measure_long(Gatepost(folder))


if __name__ == "__main__":
    main()
