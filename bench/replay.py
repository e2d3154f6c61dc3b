#!/usr/bin/env python3
"""Races `gatepost replay --listen` against mitmproxy's server replay and aimock, and times a test
under `gatepost replay -- COMMAND` beside an instant stub and vcrpy.

Each serves a 40-turn conversation to one client, with new nonces in its requests. Gatepost then
serves 400 turns. Every reply is checked. Exits with 1 if a required figure is missed.
"""

import argparse
import contextlib
import itertools
import json
import os
import random
import re
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from http.client import HTTPConnection
from pathlib import Path

from conversation import HEADERS, PATH, Turn, conversation
from measure import cpu_seconds, free_port, peak_memory_bytes, print_table, server
from support.upstream import Upstream

GATEPOST = os.environ["GATEPOST_BINARY"]
SPEEDUP = 3
HERE = Path(__file__).resolve().parent
SDK_PYTHON = HERE.parent / ".tools" / "bench-sdk" / "bin" / "python"
MAX_SLOWDOWN = 1.2
STUB, REPLAY = "An instant stub", "`replay --`"

Command = Callable[[int], list[object]]  # of the port to listen on


@dataclass
class Contender:
    name: str
    turns: list[Turn]
    folder: Path
    command: Command
    same_bytes: bool = True  # it serves the recorded bytes, not a stream of its own making
    # One for each round.
    start: list[float] = field(default_factory=list)
    serve: list[float] = field(default_factory=list)
    cpu: list[float] = field(default_factory=list)
    memory: list[int] = field(default_factory=list)

    @property
    def seconds(self) -> float:
        return statistics.median(self.serve)

    @property
    def ns_per_byte(self) -> float:
        size = sum(len(turn.request) + len(turn.response) for turn in self.turns)
        return self.seconds * 1e9 / size


@contextlib.contextmanager
def client(port: int) -> Iterator[HTTPConnection]:
    with contextlib.closing(HTTPConnection("127.0.0.1", port)) as connection:
        connection.connect()
        connection.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        yield connection


def ask(connection: HTTPConnection, request: bytes) -> bytes:
    connection.request("POST", PATH, request, HEADERS)
    return connection.getresponse().read()


def record(command: Callable[[int, str], list[object]], turns: list[Turn], folder: Path) -> None:
    """`command` is given the port to listen on, and the upstream's URL."""
    replies = iter(turns)
    port = free_port()
    with (
        Upstream(lambda peer, _: peer.stream(next(replies).events)) as upstream,
        server(command(port, upstream.url), port, folder),
        client(port) as connection,
    ):
        for turn in turns:
            ask(connection, turn.request)
            time.sleep(len(turn.request) / 50e6)  # no model is as quick as this upstream


def gatepost(turns: list[Turn], folder: Path) -> Contender:
    trace = f"{len(turns)}.trace.zst"

    def proxy(port: int, url: str) -> list[object]:
        return [GATEPOST, "proxy", "--listen", f"127.0.0.1:{port}", "--upstream", url, "-o", trace]

    def replay(port: int) -> list[object]:
        return [GATEPOST, "replay", trace, "--listen", f"127.0.0.1:{port}"]

    record(proxy, turns, folder)
    return Contender("Gatepost", turns, folder, replay)


def mitmproxy(turns: list[Turn], folder: Path) -> Contender:
    """It matches on a hash of the body, which a nonce defeats, so it is told to go by order."""
    upstreams = []

    def proxy(port: int, url: str) -> list[object]:
        upstreams.append(url)
        return ["mitmdump", "--quiet", "--mode", f"reverse:{url}@127.0.0.1:{port}", "-w", "flows"]

    def replay(port: int) -> list[object]:
        mode = f"reverse:{upstreams[0]}@127.0.0.1:{port}"
        settings = ["server_replay_ignore_content", "connection_strategy=lazy"]
        options = [word for setting in settings for word in ("--set", setting)]
        return ["mitmdump", "--quiet", "--mode", mode, "--server-replay", "flows", *options]

    record(proxy, turns, folder)
    return Contender("mitmproxy", turns, folder, replay)


def aimock(turns: list[Turn], folder: Path) -> Contender:
    """Its fixtures are keyed by turn, and sent in as few events as it allows."""
    fixtures = []
    for number, turn in enumerate(turns):
        deltas = [
            json.loads(event.partition(b"data: ")[2]).get("delta", {}) for event in turn.events
        ]
        call = {"id": turn.call_id, "name": turn.tool, "arguments": json.dumps(turn.arguments)}
        text = "".join(delta.get("text", "") for delta in deltas)
        response = {"content": text, "toolCalls": [call]}
        fixtures.append({"match": {"turnIndex": number}, "response": response})
    (folder / "fixtures.json").write_text(json.dumps({"fixtures": fixtures}))

    def replay(port: int) -> list[object]:
        quick = ["--chunk-size", 100_000, "--log-level", "silent", "--journal-max", 1]
        return ["llmock", "--port", port, "--fixtures", "fixtures.json", *quick]

    return Contender("aimock", turns, folder, replay, same_bytes=False)


def run_round(contender: Contender) -> None:
    """A fresh process, and the whole conversation on one connection."""
    port = free_port()
    began = time.monotonic()
    with server(contender.command(port), port, contender.folder) as pid, client(port) as connection:
        contender.start.append(time.monotonic() - began)
        cpu, seconds = cpu_seconds(pid), 0.0
        for turn in contender.turns:
            nonce = b'"request=%s;' % os.urandom(3).hex()[:5].encode()
            request = re.sub(rb'"request=\w{5};', nonce, turn.request, count=1)
            began = time.monotonic()
            reply = ask(connection, request)
            seconds += time.monotonic() - began
            if turn.call_id.encode() not in reply or (
                contender.same_bytes and reply != turn.response
            ):
                raise SystemExit(f"{contender.name} served a wrong reply: {reply!r}")
        contender.serve.append(seconds)
        contender.cpu.append(cpu_seconds(pid) - cpu)
        contender.memory.append(peak_memory_bytes(pid))


def print_figures(contenders: list[Contender]) -> None:
    rows = [
        [
            contender.name,
            str(len(contender.turns)),
            f"{contender.seconds * 1000:,.1f} ms",
            f"{contender.ns_per_byte:.2f} ns",
            f"{statistics.median(contender.cpu) * 1000:,.0f} ms",
            f"{statistics.median(contender.start) * 1000:,.0f} ms",
            f"{max(contender.memory) / 1e6:.0f} MB",
        ]
        for contender in contenders
    ]
    print_table(["", "Turns", "Serving", "Per byte", "CPU", "Start", "Peak memory"], rows)


def judge(short: Contender, long: Contender, peers: list[Contender]) -> bool:
    """Prints each figure beside what is required of it. True if all that is holds."""
    figures = [
        (f"{peer.name}'s time, over Gatepost's", peer.seconds / short.seconds, SPEEDUP)
        for peer in peers
    ]
    figures.append(("Time per byte at 40 turns, over 400", short.ns_per_byte / long.ns_per_byte, 1))
    rows = [
        [name, f"{value:.2f}", f"at least {least}: {'met' if value >= least else 'MISSED'}"]
        for name, value, least in figures
    ]
    print_table(["", "Measured", "Required"], rows)
    return all(value >= least for _, value, least in figures)


def time_tests(turns: list[Turn], folder: Path, rounds: int) -> dict[str, list[float]]:
    """The seconds of each whole pytest process, with whatever runs it. The stub is up already."""
    shutil.copy(HERE / "agent_test" / "turns_test.py", folder)
    asked = [{"request": json.loads(turn.request), "call_id": turn.call_id} for turn in turns]
    for turn in asked:
        del turn["request"]["stream"]
    (folder / "turns.json").write_text(json.dumps(asked))
    test = [SDK_PYTHON, "-m", "pytest", "-q", "turns_test.py"]

    def run(command: list[object], **variables: str) -> float:
        env = {"PATH": "/usr/bin:/bin", "HOME": str(folder), "ANTHROPIC_API_KEY": "dummy"}
        began = time.monotonic()
        done = subprocess.run(command, cwd=folder, env=env | variables, capture_output=True)
        if done.returncode != 0:
            raise SystemExit(f"{command} failed:\n{done.stdout.decode()}{done.stderr.decode()}")
        return time.monotonic() - began

    replies = itertools.cycle([turn.response for turn in turns])
    events = {"Content-Type": "text/event-stream"}
    with Upstream(lambda peer, _: peer.whole(next(replies), headers=events)) as stub:
        live = {"ANTHROPIC_BASE_URL": stub.url}
        replay = [GATEPOST, "replay", "test.trace.zst"]
        run([*replay, "--or-record", "--", *test], **live)
        run(test, CASSETTE="test.yaml", **live)
        ways = {
            STUB: lambda: run(test, **live),
            REPLAY: lambda: run([*replay, "--", *test]),
            "`replay --strict --`": lambda: run([*replay, "--strict", "--", *test]),
            "vcrpy": lambda: run(test, CASSETTE="test.yaml", **live),
        }
        seconds = {name: [] for name in ways}
        for _ in range(rounds):
            for name in random.sample(list(ways), len(ways)):
                connections = stub.connections
                seconds[name].append(ways[name]())
                if name != STUB and stub.connections != connections:
                    raise SystemExit(f"{name} asked the stub")
    return seconds


def judge_tests(seconds: dict[str, list[float]]) -> bool:
    """Each time is set against the stub's in the same round, since the machine's load drifts."""
    ratios = {
        name: statistics.median(own / stub for own, stub in zip(times, seconds[STUB], strict=True))
        for name, times in seconds.items()
    }
    rows = [
        [name, f"{statistics.median(times) * 1000:,.0f} ms", f"{ratios[name]:.2f}"]
        for name, times in seconds.items()
    ]
    print_table(["A 40-turn test", "Time", "Over the stub's"], rows)
    met = ratios[REPLAY] <= MAX_SLOWDOWN
    print(f"{REPLAY} may take {MAX_SLOWDOWN} times the stub's time: {'met' if met else 'MISSED'}")
    return met


def race_servers(turns: list[Turn], folder: Path, rounds: int) -> bool:
    short, long = gatepost(turns, folder), gatepost(list(conversation(400)), folder)
    peers = [mitmproxy(turns, folder), aimock(turns, folder)]
    for _ in range(rounds):
        for contender in (short, *peers, long):
            run_round(contender)
    print_figures([short, *peers, long])
    return judge(short, long, peers)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5, help="conversations (default: 5)")
    parser.add_argument("--only", choices=["servers", "test"], help="run one half")
    args = parser.parse_args()
    turns = list(conversation())
    met = True
    with tempfile.TemporaryDirectory() as name:
        if args.only != "test":
            met &= race_servers(turns, Path(name), args.rounds)
        if args.only != "servers":
            met &= judge_tests(time_tests(turns, Path(name), args.rounds))
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
