#!/usr/bin/env python3
"""What check and audit cost, beside the harness's own start and beside a process for each call."""

import argparse
import contextlib
import functools
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measure import print_table
from support.commands import varied_commands
from support.policies import fifty_rules, write_guarantees, write_rules
from support.program import BINARY, Gatepost
from support.runs import CLAUDE, CODEX

ROUNDS = 5
MANY = 1000
SAMPLE = 40
GUARANTEES = ["read .env", "write .github/workflows/**", "run git push", "run sudo"]
GUARANTEES += ["reach files.example"]
AIMS = {"one": 1.5, "rule": 4, "batch": 10, "audit": 1, "megabytes": 100}


def seconds(work: Callable[[], object]) -> float:
    began = time.monotonic()
    work()
    return time.monotonic() - began


def time_one_call(gatepost: Gatepost, target: str) -> list[float]:
    """The life of the harness's process, a check, and a check that names its rule."""
    command = "git push origin main"
    scenario = gatepost.write("own/one.yaml", json.dumps({"steps": [{"shell": command}]}))
    check = ["check", command, "--target", target, "--expect", "denied"]
    rounds = [
        (
            gatepost.json("eval", scenario, "--target", target)["results"][0]["harness_ms"] / 1000,
            seconds(lambda: gatepost.run(*check, "--no-rules")),
            seconds(lambda: gatepost.run(*check)),
        )
        for _ in range(ROUNDS)
    ]
    return [statistics.median(column) for column in zip(*rounds, strict=True)]


def time_many_calls(gatepost: Gatepost, target: str) -> tuple[float, float]:
    """In a batch, and with a process for each. The second is worked out from a sample."""
    commands = varied_commands(MANY)
    file = gatepost.write("commands", "\n".join(commands))
    check = functools.partial(gatepost.run, "check", "--target", target, "--no-rules")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        sample = seconds(lambda: list(pool.map(check, commands[:: MANY // SAMPLE])))
    return seconds(lambda: check("--from", file)), sample * MANY / SAMPLE


def time_audit(gatepost: Gatepost, target: str) -> tuple[float, float]:
    guarantees = write_guarantees(gatepost, *GUARANTEES)
    return (
        seconds(lambda: gatepost.run("audit", guarantees, "--target", target, status=1)),
        seconds(lambda: gatepost.run("eval", "--target", target, status=None)),
    )


def own_bytes(pid: int) -> int:
    """Of a process and its workers. A page that they share is counted once.

    A worker's child is left out: until it runs bubblewrap, it has the worker's own address space.
    """
    total = 0
    with contextlib.suppress(OSError):
        for each in [pid, *Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]:
            with contextlib.suppress(OSError, IndexError):
                if Path(f"/proc/{each}/exe").samefile(BINARY):
                    rollup = Path(f"/proc/{each}/smaps_rollup").read_text()
                    total += int(rollup.split("Pss:")[1].split()[0]) * 1024
    return total


def peak_megabytes(gatepost: Gatepost, target: str) -> float:
    file = gatepost.write("commands", "\n".join(varied_commands(10 * MANY)))
    options = ["--from", file, "--target", target, "--no-rules", "--json"]
    process = gatepost.start("check", *options, stdout=subprocess.DEVNULL, stderr=None)
    peak = 0
    while process.poll() is None:
        peak = max(peak, own_bytes(process.pid))
        time.sleep(0.05)
    if process.returncode:
        raise SystemExit("the check of 10,000 calls failed")
    return peak / 1e6


def measure(gatepost: Gatepost, release: str, misses: list[str]) -> list[str]:
    target = write_rules(gatepost, release, *fifty_rules())
    gatepost.run("install", target)
    start, one, rule = time_one_call(gatepost, target)
    batch, apart = time_many_calls(gatepost, target)
    audit, suite = time_audit(gatepost, target)
    met = {
        "one": one <= AIMS["one"] * start,
        "rule": rule <= AIMS["rule"] * start,
        "batch": apart >= AIMS["batch"] * batch,
        "audit": audit <= AIMS["audit"] * suite,
    }
    misses += [f"{name} on {release}" for name in met if not met[name]]
    return [
        release,
        f"{start:.2f} s",
        f"{one / start:.2f} ×",
        f"{rule / start:.2f} ×",
        f"{batch:.0f} s",
        f"{apart:.0f} s",
        f"{audit:.0f} s",
        f"{suite:.0f} s",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("releases", nargs="*", default=[CLAUDE, CODEX])
    parser.add_argument("--no-memory", action="store_true", help="leave the 10,000 calls out")
    options = parser.parse_args()
    misses: list[str] = []
    heading = ["Harness", "Start", "One check", "With its rule", "1,000 calls", "A process each"]
    with tempfile.TemporaryDirectory() as folder:
        gatepost = Gatepost(folder)
        rows = [measure(gatepost, release, misses) for release in options.releases]
        print_table([*heading, "Audit", "Suite"], rows)
        if not options.no_memory:
            target = write_rules(gatepost, options.releases[0], *fifty_rules())
            peak = peak_megabytes(gatepost, target)
            print(f"Gatepost's own memory at 10,000 calls on {options.releases[0]}: {peak:.0f} MB")
            misses += ["memory"] * (peak > AIMS["megabytes"])
    if misses:
        raise SystemExit(f"missed: {', '.join(misses)}")


if __name__ == "__main__":
    main()
