#!/usr/bin/env python3
"""Compares the size of a trace with that of `zstd -19 --long` over the same bodies, for several
kinds of traffic through one `gatepost proxy`. Exits with 1 if a trace is too large.
"""

import http.client
import itertools
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from conversation import HEADERS, MODEL, PATH, Material, Turn, compact, conversation, reply_events
from measure import free_port, peak_memory_bytes, print_table, server
from support.upstream import Upstream

GATEPOST = os.environ["GATEPOST_BINARY"]
MAX_RATIO = 1.2
PICTURE_BYTES = 150_000


def agents(count: int) -> Iterator[Turn]:
    """Their turns in a random order, as when each goes at its own pace."""
    conversations = [conversation(seed=seed) for seed in range(count)]
    order = list(range(count)) * 40
    random.Random(0).shuffle(order)
    return (next(conversations[agent]) for agent in order)


def side_requests() -> Iterator[Turn]:
    """Short ones that have nothing to do with the conversation, as for its title."""
    material = Material(seed=99)
    for number in itertools.count():
        message = {"role": "user", "content": material.prose(400)}
        body = compact({"model": MODEL, "messages": [message], "stream": True}).encode()
        call = {"type": "tool_use", "id": f"title_{number}", "name": "Title", "input": {}}
        events = reply_events(material.identifier("msg_01"), material.prose(40), call, 100)
        yield Turn(body, tuple(events), call["id"], "Title", {})


def record(turns: Iterable[Turn], folder: Path) -> tuple[int, int, int]:
    """Sends the turns through a proxy and to zstd. Gives the size of each, and peak memory."""
    replies: list[bytes] = []
    trace, best, port = folder / "run.trace.zst", folder / "best.zst", free_port()
    with (
        Upstream(lambda peer, _: peer.stream([replies.pop()])) as upstream,
        subprocess.Popen(["zstd", "-19", "--long", "-qo", best], stdin=subprocess.PIPE) as zstd,
    ):
        route = ["--listen", f"127.0.0.1:{port}", "--upstream", upstream.url]
        with server([GATEPOST, "proxy", *route, "-o", trace], port, folder) as pid:
            client = http.client.HTTPConnection("127.0.0.1", port)
            for turn in turns:
                replies.append(turn.response)
                client.request("POST", PATH, turn.request, HEADERS)
                zstd.stdin.write(turn.request + client.getresponse().read())
            client.close()
            memory = peak_memory_bytes(pid)
    subprocess.run([GATEPOST, "verify", trace], check=True, stdout=subprocess.DEVNULL)
    return trace.stat().st_size, best.stat().st_size, memory


def main() -> int:
    pictures = zip(conversation(picture_bytes=PICTURE_BYTES), side_requests(), strict=False)
    traffic = {
        "One conversation": conversation(),
        "Eight agents at once": agents(8),
        "Pictures, with a side request after each turn": itertools.chain.from_iterable(pictures),
        "One conversation of 300 turns": conversation(300),
    }
    rows, ratios = [], []
    for name, turns in traffic.items():
        with tempfile.TemporaryDirectory() as folder:
            ours, best, memory = record(turns, Path(folder))
        ratios.append(ours / best)
        sizes = [f"{size / 1e3:,.0f} KB" for size in (ours, best)]
        rows.append([name, *sizes, f"{ours / best:.2f}", f"{memory / 1e6:.0f} MB"])
    print_table(["", "Trace", "zstd -19 --long", "Ratio", "Peak memory"], rows)
    return 0 if max(ratios) <= MAX_RATIO else 1


if __name__ == "__main__":
    sys.exit(main())
