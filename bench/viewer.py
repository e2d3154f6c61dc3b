#!/usr/bin/env python3
"""The viewer on a trace of 100,000 events, beside zstdcat | jq; and search across 1,000 traces,
beside zstdgrep.

The viewer runs on a pseudo-terminal of 120 by 40. A key's time is from writing it to the last byte
of the screen that answers it.
"""

import argparse
import fcntl
import os
import pty
import random
import select
import statistics
import struct
import subprocess
import tempfile
import termios
import time
from collections.abc import Sequence
from pathlib import Path

from conversation import Material, block_events
from measure import peak_memory_bytes, print_table
from support.program import BINARY, Gatepost
from support.trace_file import NOON, TraceFile, compact

EVENTS = 100_000
TRACES = 1_000
TURNS_IN_CONVERSATION = 40
REPEATS = 5
QUIET_SECONDS = 0.05
PATIENCE_SECONDS = 120
# What is measured, the keys that lead up to it, and the keys that are timed, in turn.
KEYS = [
    ("down a row", "g", "j" * 20),
    ("down a page", "g", "\x06" * 20),
    ("to the end and back", "g", "Gg" * 10),
    ("next denial", "g", "d" * 20),
    ("next memory write", "g", "m" * 20),
    ("fold and unfold everything", "G", "-+" * 10),
    ("change the filter", "G", "f" * 11 + "v" * 7),
    ("next row, with its details", "gdd\r", "J" * 20),
    ("next memory write, with its sources", "", "m" * 20),
    ("next denial, with its context", "2", "d" * 20),
    ("next denial, with its request", "3", "d" * 20),
]


class Work:
    """Writes conversations of 40 turns. Each turn reads about 2 KB of source."""

    def __init__(self) -> None:
        material = Material(0)
        self.random = random.Random(0)
        self.source, self.prose = material.source(3_000_000), material.prose(400_000)

    def some(self, text: str, size: int) -> str:
        start = self.random.randrange(len(text) - 2 * size)
        return text[start : start + self.random.randint(size // 2, size * 3 // 2)]

    def conversation(self, trace: TraceFile) -> None:
        told = self.some(self.prose, 100)
        trace.add("prompt", text=told)
        opening = compact({"model": "m", "system": self.prose[:30_000], "messages": []})[:-2]
        length = 0
        for _ in range(TURNS_IN_CONVERSATION):
            added = ("," if length else opening) + compact({"role": "user", "content": told})
            request = [(0, length), f"{added}]}}"] if length else [f"{added}]}}"]
            words = self.some(self.prose, 100)
            reply = b"".join(block_events(0, {"type": "text"}, "text_delta", "text", words))
            number = trace.exchange(request, [reply.decode()], trace.exchanges if length else 0)
            length += len(added)
            tokens = {"input": length // 4, "output": len(words) // 4}
            trace.add("model_turn", exchange=number, purpose="main", text=words, tokens=tokens)
            told = self.act(trace)

    def act(self, trace: TraceFile) -> str:
        name = f"part_{self.random.randrange(50_000)}"
        if self.random.random() < 0.01:
            trace.call(f"rm -rf build/{name}", "Refused.", "denied", by="rule", rule="rm *")
            return "Refused."
        result = self.some(self.source, 2000)
        call_id = trace.call(f"cat -n src/{name}.py", result)
        if self.random.random() < 0.005:
            trace.remember(call_id, self.some(self.prose, 100))
        return result


class Viewer:
    def __init__(self, gatepost: Gatepost, *args: object) -> None:
        self.terminal, other = pty.openpty()
        fcntl.ioctl(other, termios.TIOCSWINSZ, struct.pack("4H", 40, 120, 0, 0))
        self.started = time.perf_counter()
        env = {"TERM": "xterm-256color"}
        self.process = gatepost.start("view", *args, env=env, stdin=other, stdout=other)
        os.close(other)

    def until(self, text: bytes) -> float:
        seen = b""
        while text not in seen:
            if not select.select([self.terminal], [], [], PATIENCE_SECONDS)[0]:
                raise SystemExit(f"the viewer never showed {text!r}")
            seen = seen[-len(text) :] + os.read(self.terminal, 1 << 16)
        return time.perf_counter()

    def press(self, key: str) -> float:
        """Seconds until the screen has stopped changing."""
        start = time.perf_counter()
        os.write(self.terminal, key.encode())
        last, patience = start, 1.0
        while select.select([self.terminal], [], [], patience)[0]:
            os.read(self.terminal, 1 << 16)
            last, patience = time.perf_counter(), QUIET_SECONDS
        return last - start

    def answer(self, keys: str, text: bytes) -> float:
        start = time.perf_counter()
        os.write(self.terminal, keys.encode())
        return self.until(text) - start

    def quit(self) -> None:
        self.process.terminate()
        self.process.communicate()
        os.close(self.terminal)


def seconds_of(command: Sequence[object], env: dict[str, str] | None = None) -> float:
    start = time.perf_counter()
    # grep stops at its first match if it writes to /dev/null.
    done = subprocess.run([str(word) for word in command], env=env, stdout=subprocess.PIPE)
    # zstdgrep exits with 1 if any one file has no match.
    if not done.stdout or done.returncode not in (0, 1):
        raise SystemExit(f"{command[:3]} failed")
    return time.perf_counter() - start


def ms(seconds: float) -> str:
    return f"{seconds * 1000:,.1f} ms" if seconds < 0.1 else f"{seconds * 1000:,.0f} ms"


def first_screen(gatepost: Gatepost, path: Path) -> float:
    viewer = Viewer(gatepost, path)
    seconds = viewer.until(b"q back") - viewer.started
    viewer.quit()
    return seconds


def measure_viewer(gatepost: Gatepost, work: Work) -> None:
    with TraceFile(gatepost.folder / "long.trace.zst") as trace:
        trace.add("start", harness="bench")
        while trace.seq < EVENTS:
            work.conversation(trace)
        trace.add("end", outcome="completed")
    print(gatepost.run("verify", trace.path.name).stdout.strip(), end="")
    print(f", {trace.path.stat().st_size / 1e6:.0f} MB\n")
    peer = seconds_of(["sh", "-c", 'zstdcat "$0" | jq .kind', trace.path])
    first = statistics.median(first_screen(gatepost, trace.path) for _ in range(REPEATS))

    viewer = Viewer(gatepost, trace.path, "--follow")
    whole = viewer.until(b"completed") - viewer.started
    keys = []
    for name, before, timed in KEYS:
        for key in before:
            viewer.press(key)
        times = [viewer.press(key) for key in timed]
        keys.append((name, ms(statistics.median(times)), ms(max(times))))
    miss = viewer.answer("q/no such text\r", b"No match")
    memory = peak_memory_bytes(viewer.process.pid)
    viewer.quit()

    rows = [
        ("`zstdcat`, piped to `jq .kind`", ms(peer), ""),
        ("First screen", ms(first), f"{peer / first:.0f} ×"),
        ("Last row, with the whole trace read", ms(whole), f"{peer / whole:.1f} ×"),
        ("A search of every event that finds nothing", ms(miss), f"{peer / miss:.1f} ×"),
        ("Peak memory", f"{memory / 1e6:.0f} MB", ""),
    ]
    print_table(("One long trace", "Measured", "Sooner by"), rows)
    print_table(("Key", "Median", "Slowest"), keys)


def measure_search(gatepost: Gatepost, work: Work) -> None:
    home = gatepost.folder / "data" / "gatepost"
    paths = [home / "traces" / f"{number}.trace.zst" for number in range(TRACES)]
    for number, path in enumerate(paths):
        with TraceFile(path, time=NOON + 3600 * number) as trace:
            trace.add("start", harness="bench")
            work.conversation(trace)
            if number == TRACES // 2:
                trace.call("touch one_of_a_kind")
    index = home / "index.sqlite"
    firsts = []
    for _ in range(REPEATS):
        index.unlink(missing_ok=True)
        grep = seconds_of(["zstdgrep", "-iF", "--", "rm -rf", *paths])
        firsts.append((grep, seconds_of([BINARY, "search", "rm -rf"], gatepost.env)))
    rows = []
    for query in ("one_of_a_kind", "rm -rf", "raise ValueError"):
        grep = ["zstdgrep", "-iF", "--", query, *paths]
        # The two take turns, so that a busy moment on the machine slows both.
        rounds = [
            (seconds_of(grep), seconds_of([BINARY, "search", query], gatepost.env))
            for _ in range(REPEATS)
        ]
        peer, ours = (statistics.median(times) for times in zip(*rounds, strict=True))
        matches = len(gatepost.json("search", query)["matches"])
        rows.append((f"`{query}`", f"{matches:,}", ms(ours), ms(peer), f"{peer / ours:.0f} ×"))
    print_table(("Query", "Matches", "`search`", "`zstdgrep -iF`", "Faster by"), rows)
    traces_mb = sum(path.stat().st_size for path in paths) / 1e6
    peer, ours = (statistics.median(times) for times in zip(*firsts, strict=True))
    print(f"The first search took {ms(ours)}, {ours / peer:.1f} × the {ms(peer)} of one zstdgrep.")
    index_mb = index.stat().st_size / 1e6
    print(f"It made an index of {index_mb:.0f} MB for {traces_mb:.0f} MB of traces.\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["viewer", "search"], help="run one half")
    only = parser.parse_args().only
    with tempfile.TemporaryDirectory() as folder:
        if only != "search":
            measure_viewer(Gatepost(folder), Work())
        if only != "viewer":
            measure_search(Gatepost(folder), Work())


if __name__ == "__main__":
    main()
