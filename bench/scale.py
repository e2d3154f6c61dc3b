#!/usr/bin/env python3
"""How the time and memory of the commands that read files grow at ten times the input."""

import json
import subprocess
import tempfile
from pathlib import Path

from conversation import conversation
from measure import print_table
from support.program import BINARY, Gatepost
from support.proxy import Proxy
from support.upstream import Upstream

TURNS = 40
STEPS = 100
REPEATS = 3
COMMANDS = [
    ("verify", "{trace}"),
    ("show", "{trace}", "--json"),
    ("export", "{trace}", "--format", "otlp"),
    ("scenario", "{trace}"),
    ("diff", "{trace}", "{trace}"),
    ("eval", "{scenario}", "--target", "bare", "--shard", "2/2"),
]


def record(gatepost: Gatepost, turns: int) -> tuple[Path, int]:
    """A trace, and the bytes of its requests."""
    sent = 0
    with (
        Upstream() as upstream,
        Proxy(gatepost, "--upstream", upstream.url, trace=f"{turns}.trace.zst") as proxy,
    ):
        for turn in conversation(turns):
            upstream.answer = lambda peer, _, events=turn.events: peer.stream(events)
            proxy.post("/v1/messages", turn.request)
            sent += len(turn.request)
    return proxy.trace, sent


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


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        gatepost = Gatepost(folder)
        inputs = []
        for factor in (1, 10):
            trace, sent = record(gatepost, TURNS * factor)
            print(f"{TURNS * factor} turns: {sent / 1e6:.0f} MB of requests")
            inputs.append({"trace": trace, "scenario": write_scenario(gatepost, STEPS * factor)})
        rows = []
        for command in COMMANDS:
            filled = [[word.format(**files) for word in command] for files in inputs]
            small, large = (min(cost(gatepost, words) for _ in range(REPEATS)) for words in filled)
            rows.append([command[0], *(f"{ms:.0f} ms, {mb:.0f} MB" for ms, mb in (small, large))])
        print_table(["Command", "Usual", "Ten times"], rows)


if __name__ == "__main__":
    main()
