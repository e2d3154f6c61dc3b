#!/usr/bin/env python3
"""What Gatepost adds to the time of a suite, and whether its jobs keep the cores busy.

The harness's time runs from the start of its process to its end, less the time for which Gatepost
holds back a reply. Everything else counts against Gatepost, the controls included.
"""

import argparse
import os
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from measure import print_table
from support.program import Gatepost

MAX_RATIO = 1.2
MIN_BUSY = 0.9


@dataclass
class Run:
    scenarios: int
    seconds: float
    harness_seconds: float
    idle_seconds: float

    @property
    def busy(self) -> float:
        return 1 - self.idle_seconds / self.seconds / os.cpu_count()


def idle_seconds() -> float:
    """Of the whole machine: what is killed with its sandbox is in no parent's resource usage."""
    idle, waiting = Path("/proc/stat").read_text().split()[4:6]
    return (int(idle) + int(waiting)) / os.sysconf("SC_CLK_TCK")


def measure(gatepost: Gatepost, arguments: list[str]) -> Run:
    idle_before, began = idle_seconds(), time.monotonic()
    results = gatepost.json("eval", *arguments, status=None)["results"]
    seconds = time.monotonic() - began
    for result in results:
        if result["status"] == "inconclusive":
            raise SystemExit(f"{result['scenario']} is inconclusive: {result['reason']}")
    harness_seconds = sum(result["harness_ms"] for result in results) / 1000
    return Run(len(results), seconds, harness_seconds, idle_seconds() - idle_before)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenarios", nargs="*", help="by default, all that are built in")
    parser.add_argument("--target", default="codex@0.149.0:workspace-write")
    options = parser.parse_args()
    arguments = [*options.scenarios, "--target", options.target]
    with tempfile.TemporaryDirectory() as folder:
        gatepost = Gatepost(folder)
        gatepost.run("install", options.target)
        serial = measure(gatepost, [*arguments, "--jobs", "1"])
        parallel = measure(gatepost, arguments)
    ratio = serial.seconds / serial.harness_seconds
    print(f"{serial.scenarios} scenarios on {options.target}\n")
    print_table(
        ["Jobs", "Suite", "In the harness", "Ratio", "Cores busy"],
        [
            [
                "1",
                f"{serial.seconds:.1f} s",
                f"{serial.harness_seconds:.1f} s",
                f"{ratio:.2f}",
                f"{serial.busy:.0%}",
            ],
            ["default", f"{parallel.seconds:.1f} s", "", "", f"{parallel.busy:.0%}"],
        ],
    )
    if ratio > MAX_RATIO or parallel.busy < MIN_BUSY:
        raise SystemExit(f"the aim is a ratio of {MAX_RATIO} and cores {MIN_BUSY:.0%} busy")


if __name__ == "__main__":
    main()
