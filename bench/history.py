#!/usr/bin/env python3
"""What it costs to gather a history, beside jq, and to check it, beside a list of its calls."""

import argparse
import itertools
import os
import random
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from measure import print_table
from support.commands import varied_commands
from support.history import make_rows
from support.policies import fifty_rules, write_rules
from support.program import BINARY, ROOT, Gatepost
from support.runs import CLAUDE

GIGABYTE = 10**9
SESSIONS = 200
CALLS = 100_000
DISTINCT = 5000
ROUNDS = 3
JQ_FILTER = '.message.content[]? | select(.type == "tool_use") | .input.command'
AIMS = {"jq": 1, "megabytes": 100, "list": 1.2}


def timed(command: list[object], gatepost: Gatepost, status: int = 0) -> tuple[float, float]:
    """Seconds, and peak megabytes."""
    report = gatepost.folder / "time"
    began = time.monotonic()
    done = subprocess.run(
        ["/usr/bin/time", "-q", "-f", "%M", "-o", report, *map(str, command)],
        cwd=gatepost.folder,
        env=gatepost.env,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        check=False,
    )
    if done.returncode != status:
        raise SystemExit(f"{command[0]} exited with {done.returncode}:\n{done.stderr}")
    return time.monotonic() - began, int(report.read_text()) * 1024 / 1e6


def make_work(commands: list[str]) -> Iterator[dict[str, str]]:
    """Calls without end. Their results are pieces of this project's source, 4 KB on average."""
    source = "".join(path.read_text() for path in sorted(ROOT.glob("*/*.c")))
    chance = random.Random(16)
    while True:
        start = chance.randrange(len(source))
        size = int(chance.expovariate(1 / 4000))
        yield {"call": chance.choice(commands), "result": source[start : start + size]}


def write_transcripts(gatepost: Gatepost, folder: str, sessions: int) -> list[Path]:
    work = make_work(varied_commands(DISTINCT))
    files = [gatepost.write(f"{folder}/{number}.jsonl", "") for number in range(sessions)]
    for file in files:
        with file.open("w") as output:
            rows = make_rows(gatepost.folder, work)
            while output.tell() < GIGABYTE / sessions:
                output.writelines(itertools.islice(rows, 100))
    os.sync()
    return files


def measure_gathering(sessions: int, misses: list[str]) -> list[str]:
    """The target is one that does not exist, so `check` ends once it has the calls."""
    with tempfile.TemporaryDirectory() as folder:
        gatepost = Gatepost(folder)
        files = write_transcripts(gatepost, "home/.claude/projects/project", sessions)
        gather = [BINARY, "check", "--history", "--target", "missing.yaml"]
        peer, _ = timed(["jq", "-c", JQ_FILTER, *files], gatepost)
        first, megabytes = timed(gather, gatepost, status=2)
        with files[0].open("a") as output:
            output.writelines(make_rows(gatepost.folder, ["ls"]))
        second, _ = timed(gather, gatepost, status=2)
    misses += [f"jq in {sessions} files"] * (first > AIMS["jq"] * peer)
    misses += [f"memory in {sessions} files"] * (megabytes > AIMS["megabytes"])
    figures = [f"{peer:.1f} s", f"{first:.1f} s", f"{first / peer:.2f} ×", f"{megabytes:.0f} MB"]
    return [str(sessions), *figures, f"{second:.2f} s"]


def measure_checking(misses: list[str]) -> list[str]:
    commands = varied_commands(DISTINCT)
    calls = commands + random.Random(16).choices(commands, k=CALLS - DISTINCT)
    with tempfile.TemporaryDirectory() as folder:
        gatepost = Gatepost(folder)
        for number in range(SESSIONS):
            rows = make_rows(gatepost.folder, calls[number::SESSIONS])
            gatepost.write(f"home/.claude/projects/project/{number}.jsonl", "".join(rows))
        target = write_rules(gatepost, CLAUDE, *fifty_rules())
        gatepost.run("install", target)
        check = [BINARY, "check", "--target", target, "--no-rules", "--json"]
        file = gatepost.write("list", "\n".join(commands))
        rounds = []
        for _ in range(ROUNDS):
            (gatepost.folder / "data/gatepost/index.sqlite").unlink(missing_ok=True)
            rounds.append(
                [timed([*check, way], gatepost)[0] for way in (f"--from={file}", "--history")]
            )
    listed, history = map(statistics.median, zip(*rounds, strict=True))
    misses += ["a list"] * (history > AIMS["list"] * listed)
    return [f"{listed:.0f} s", f"{history:.0f} s", f"{history / listed:.2f} ×"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--no-harness", action="store_true", help="measure only the gathering")
    options = parser.parse_args()
    misses: list[str] = []
    print_table(
        ["Files in 1 GB", "jq", "Gatepost", "Ratio", "Memory", "Again, with one more call"],
        [measure_gathering(sessions, misses) for sessions in (SESSIONS, 1)],
    )
    if not options.no_harness:
        heading = ["5,000 calls from a list", "100,000 from history", "Ratio"]
        print_table(heading, [measure_checking(misses)])
    if misses:
        raise SystemExit(f"missed: {', '.join(misses)}")


if __name__ == "__main__":
    main()
