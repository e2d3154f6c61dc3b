#!/usr/bin/env python3
"""Races `gatepost proxy` against nginx, mitmproxy and claude-tap on one 40-turn conversation.

The race is run at two paces. At a model's, a reply comes event by event, and each turn goes through
every contender in a shuffled order, so that whatever else the machine does hits all alike. At the
quick one, a reply comes in two pieces, and each contender gets its turns one after another.

Each turn also goes straight to the upstream. Added time is the median of the differences from that
direct exchange. Exits with 1 if a figure is over its limit.
"""

import argparse
import contextlib
import multiprocessing
import os
import random
import re
import socket
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from conversation import HEADERS, PATH, Turn, conversation
from measure import cpu_seconds, free_port, peak_memory_bytes, print_table, server

GATEPOST = os.environ["GATEPOST_BINARY"]
EVENT_GAP_SECONDS = 0.001
STREAM_HEAD = (
    b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n"
)
STREAM_END = b"0\r\n\r\n"

NGINX_CONFIG = """
daemon off;
master_process off;
pid nginx.pid;
events {}
http {
    access_log off;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .;
    uwsgi_temp_path .; scgi_temp_path .;
    client_body_buffer_size 1m;
    upstream model { server 127.0.0.1:%d; keepalive 4; }
    server {
        listen 127.0.0.1:%d;
        location / {
            proxy_pass http://model;
            proxy_http_version 1.1;
            proxy_set_header Connection "";
            proxy_buffering off;
        }
    }
}
"""

# By itself mitmproxy either holds a stream back until it ends, or passes it on and keeps no copy.
MITMPROXY_ADDON = """
def responseheaders(flow):
    pieces = []
    def keep(piece):
        pieces.append(piece)
        if not piece:
            flow.response.raw_content = b"".join(pieces)
        return piece or []
    flow.response.stream = keep
"""


def nginx(folder: Path, port: int, upstream: int) -> list[object]:
    (folder / "nginx.conf").write_text(NGINX_CONFIG % (upstream, port))
    return ["nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr"]


def gatepost(folder: Path, port: int, upstream: int) -> list[object]:
    route = ["--listen", f"127.0.0.1:{port}", "--upstream", f"http://127.0.0.1:{upstream}"]
    return [GATEPOST, "proxy", *route, "-o", "run.trace.zst"]


def mitmproxy(folder: Path, port: int, upstream: int) -> list[object]:
    (folder / "addon.py").write_text(MITMPROXY_ADDON)
    mode = f"reverse:http://127.0.0.1:{upstream}@127.0.0.1:{port}"
    return ["mitmdump", "--quiet", "--mode", mode, "-s", "addon.py", "-w", "run.flows"]


def claude_tap(folder: Path, port: int, upstream: int) -> list[object]:
    route = ["--tap-host", "127.0.0.1", "--tap-port", port]
    alone = ["--tap-no-launch", "--tap-no-live", "--tap-no-open"]
    return ["claude-tap", *route, "--tap-target", f"http://127.0.0.1:{upstream}", *alone]


@dataclass
class Contender:
    name: str
    command: Callable[[Path, int, int], list[object]]
    recording: str | None  # a pattern for the files that it stores
    # One for each exchange.
    first_ms: list[float] = field(default_factory=list)
    last_ms: list[float] = field(default_factory=list)
    # One for each round.
    cpu_ms: list[float] = field(default_factory=list)
    memory: list[int] = field(default_factory=list)
    stored: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class Pace:
    title: str
    turns: list[Turn]
    # A harness runs a tool between turns. A recorder may use that time, and is charged for it.
    gap_seconds: float
    is_shuffled: bool

    def order(self, clients: int) -> list[tuple[int, int]]:
        """Each exchange, as the number of its turn and that of its client."""
        turns, everyone = range(len(self.turns)), range(clients)
        if self.is_shuffled:
            return [(turn, client) for turn in turns for client in random.sample(everyone, clients)]
        return [(turn, client) for client in random.sample(everyone, clients) for turn in turns]


def chunk(data: bytes) -> bytes:
    return b"%x\r\n%s\r\n" % (len(data), data)


class Upstream:
    """Answers each turn with its first event at once, and the others at a model's pace."""

    def __init__(self, turns: list[Turn]) -> None:
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        self.ended = multiprocessing.RawValue("d")  # when it last sent a final event
        self.number = multiprocessing.RawValue("i")  # the turn that is due
        self.turns = turns
        multiprocessing.get_context("fork").Process(target=self.serve, daemon=True).start()

    def serve(self) -> None:
        while True:
            peer = self.listener.accept()[0]
            peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=self.answer, args=(peer,), daemon=True).start()

    def answer(self, peer: socket.socket) -> None:
        space = memoryview(bytearray(1 << 20))
        while got := peer.recv_into(space):
            head = space[: min(got, 4096)].tobytes().partition(b"\r\n\r\n")[0]
            size = len(head) + 4 + int(re.findall(rb"(?i)content-length: (\d+)", head)[0])
            if got < size:
                peer.recv_into(space[got:size], 0, socket.MSG_WAITALL)
            first, *middle, last = self.turns[self.number.value].events
            peer.sendall(STREAM_HEAD + chunk(first))
            for event in middle:
                time.sleep(EVENT_GAP_SECONDS)
                peer.sendall(chunk(event))
            time.sleep(EVENT_GAP_SECONDS)
            self.ended.value = time.monotonic()
            peer.sendall(chunk(last) + STREAM_END)


def connect(port: int) -> socket.socket:
    client = socket.create_connection(("127.0.0.1", port))
    client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return client


def unchunk(response: bytes) -> bytes:
    rest, body = response.partition(b"\r\n\r\n")[2], b""
    while rest != STREAM_END:
        size, _, rest = rest.partition(b"\r\n")
        body, rest = body + rest[: int(size, 16)], rest[int(size, 16) + 2 :]
    return body


def exchange(client: socket.socket, turn: Turn, upstream: Upstream) -> tuple[float, float]:
    """Milliseconds from the request to the first event, and from the last event to its arrival."""
    headers = HEADERS | {"Host": "127.0.0.1", "Content-Length": len(turn.request)}
    lines = [f"POST {PATH} HTTP/1.1", *(f"{name}: {value}" for name, value in headers.items())]
    request = "\r\n".join([*lines, "", ""]).encode() + turn.request
    response, first = b"", None
    began = time.monotonic()
    client.sendall(request)
    while not response.endswith(b"\r\n" + STREAM_END):
        piece = client.recv(1 << 16)
        now = time.monotonic()
        if not piece:
            raise SystemExit(f"the connection closed after: {response!r}")
        response += piece
        if first is None and turn.events[0] in response:
            first = now
    if unchunk(response) != turn.response:
        raise SystemExit(f"the response changed on its way: {response!r}")
    return (first - began) * 1000, (now - upstream.ended.value) * 1000


def converse(contenders: list[Contender], ports: list[int], pace: Pace, upstream: Upstream) -> None:
    clients = [connect(port) for port in (upstream.port, *ports)]
    times = {}
    for turn, client in pace.order(len(clients)):
        upstream.number.value = turn
        times[turn, client] = exchange(clients[client], pace.turns[turn], upstream)
        time.sleep(pace.gap_seconds)
    for (turn, client), (first, last) in times.items():
        if client:
            contenders[client - 1].first_ms.append(first - times[turn, 0][0])
            contenders[client - 1].last_ms.append(last - times[turn, 0][1])
    for client in clients:
        client.close()


def race(contenders: list[Contender], pace: Pace, upstream: Upstream, top: Path) -> None:
    """One round: fresh processes, whose start is not counted, and the whole conversation."""
    ports, pids = [], []
    with contextlib.ExitStack() as running:
        for contender in contenders:
            folder = top / contender.name
            folder.mkdir()
            ports.append(free_port())
            command = contender.command(folder, ports[-1], upstream.port)
            pids.append(running.enter_context(server(command, ports[-1], folder)))
        before = [cpu_seconds(pid) for pid in pids]
        converse(contenders, ports, pace, upstream)
        time.sleep(0.2)
        for contender, pid, start in zip(contenders, pids, before, strict=True):
            contender.cpu_ms.append((cpu_seconds(pid) - start) * 1000)
            contender.memory.append(peak_memory_bytes(pid))
    for contender in contenders:
        files = (top / contender.name).rglob(contender.recording) if contender.recording else []
        contender.stored.append(sum(file.stat().st_size for file in files))


def check_trace(trace: Path, turns: list[Turn]) -> None:
    for number, turn in enumerate(turns, 1):
        for side, body in (("--request", turn.request), ("--response", turn.response)):
            if subprocess.check_output([GATEPOST, "show", trace, side, str(number)]) != body:
                raise SystemExit(f"the trace lost something: show {side} {number}")


def best_size(turns: list[Turn]) -> int:
    bodies = b"".join(turn.request + turn.response for turn in turns)
    return len(subprocess.check_output(["zstd", "-19", "--long", "-c"], input=bodies))


def print_figures(contenders: list[Contender], best: int) -> None:
    rows = [
        [
            contender.name,
            f"{statistics.median(contender.first_ms):.3f} ms",
            f"{statistics.median(contender.last_ms):.3f} ms",
            f"{statistics.median(contender.cpu_ms):.0f} ms",
            f"{max(contender.memory) / 1e6:.0f} MB",
            f"{max(contender.stored) / 1e3:,.0f} KB" if contender.recording else "nothing",
        ]
        for contender in contenders
    ]
    rows.append(["zstd -19 --long", "", "", "", "", f"{best / 1e3:,.0f} KB"])
    print_table(["", "Added to first byte", "To last byte", "CPU", "Peak memory", "Stored"], rows)


def judge(ours: Contender, plain: Contender, recorder: Contender, best: int) -> bool:
    """Prints each figure beside its limit. True if all are within them."""

    def ratio(left: list[float], right: list[float]) -> float:
        return statistics.median(left) / statistics.median(right)

    figures = [
        ("Time added to first byte, over nginx's", ratio(ours.first_ms, plain.first_ms), 1.3),
        ("CPU, over mitmproxy's", ratio(ours.cpu_ms, recorder.cpu_ms), 1 / 3),
        ("Peak memory in MB", max(ours.memory) / 1e6, 32),
        ("Trace size, over zstd -19 --long", max(ours.stored) / best, 1.2),
    ]
    print_table(
        ["", "Measured", "Limit"],
        [[name, f"{value:.2f}", f"{limit:.2g}"] for name, value, limit in figures],
    )
    return all(value <= limit for _, value, limit in figures)


def in_two_pieces(turn: Turn) -> Turn:
    return replace(turn, events=(turn.events[0], b"".join(turn.events[1:])))


def compare(pace: Pace, rounds: int) -> bool:
    print(f"{pace.title}:\n")
    turns = pace.turns
    upstream = Upstream(turns)
    contenders = [
        Contender("Gatepost", gatepost, "run.trace.zst"),
        Contender("nginx", nginx, None),
        Contender("mitmproxy", mitmproxy, "run.flows"),
        Contender("claude-tap", claude_tap, "*.sqlite3*"),
    ]
    for _ in range(rounds):
        with tempfile.TemporaryDirectory() as top:
            race(contenders, pace, upstream, Path(top))
            check_trace(Path(top, "Gatepost", "run.trace.zst"), turns)
    best = best_size(turns)
    print_figures(contenders, best)
    return judge(*contenders[:3], best)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5, help="conversations (default: 5)")
    rounds = parser.parse_args().rounds
    turns = list(conversation())
    paces = [
        Pace("At a model's pace", turns, 0.01, is_shuffled=True),
        Pace("At a quick pace", [in_two_pieces(turn) for turn in turns], 0.005, is_shuffled=False),
    ]
    within = [compare(pace, rounds) for pace in paces]
    return 0 if all(within) else 1


if __name__ == "__main__":
    sys.exit(main())
