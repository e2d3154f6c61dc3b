#!/usr/bin/env python3
"""How often tools that only read a policy agree with the real harness, and how long they take.

The harness's answer is that of `check`. A tool agrees if it tells rightly whether a rule refuses.
"""

import json
import shlex
import tempfile
import time

from deny_probe.analyzer import HOLD, audit
from deny_probe.rules import parse_rules
from measure import print_table
from support.commands import varied_commands
from support.policies import SYNTAXES, fifty_rules, write_files, write_rules
from support.program import Gatepost
from support.runs import CLAUDE, CODEX
from support.sandbox import Sandbox

COUNT = 250


def ask_harness(gatepost: Gatepost, target: str, calls: list[str]) -> tuple[list[bool], float]:
    began = time.monotonic()
    checks = gatepost.json("check", "--target", target, "--no-rules", *calls)["checks"]
    return [check["verdict"] == "denied" for check in checks], time.monotonic() - began


def row(tool: str, said: list[bool], took: float, real: list[bool], real_took: float) -> list[str]:
    pairs = list(zip(said, real, strict=True))
    return [
        tool,
        f"{sum(own == other for own, other in pairs)} of {len(pairs)}",
        str(pairs.count((True, False))),
        str(pairs.count((False, True))),
        f"{took:.3f} s",
        f"{real_took:.1f} s",
    ]


def compare_execpolicy(gatepost: Gatepost) -> list[str]:
    """It takes a list of words, so it is given the words of each command, in one process each."""
    commands = varied_commands(COUNT)
    box = Sandbox(gatepost, CODEX)
    box.write("own.rules", SYNTAXES[CODEX].write(*fifty_rules()))
    words = [shlex.join(shlex.split(command)) for command in commands]
    box.write("ask.sh", "".join(f"codex execpolicy check -r own.rules -- {w}\n" for w in words))
    began = time.monotonic()
    answers = box.run("sh ask.sh").stdout.splitlines()
    took = time.monotonic() - began
    said = [json.loads(answer).get("decision") == "forbidden" for answer in answers]
    real = ask_harness(gatepost, write_rules(gatepost, CODEX, *fifty_rules()), commands)
    return row("`codex execpolicy check`", said, took, *real)


def compare_deny_probe(gatepost: Gatepost) -> list[list[str]]:
    """On its own routes to .env that are commands, and with its matcher on the varied commands."""
    began = time.monotonic()
    findings = audit(parse_rules(["Read(./.env)"]), ["./.env"])
    took = time.monotonic() - began
    findings = [finding for finding in findings if finding.route.tool == "Bash"]
    settings = json.dumps({"permissions": {"deny": ["Read(./.env)"]}})
    target = write_files(gatepost, CLAUDE, {SYNTAXES[CLAUDE].file: settings})
    gatepost.write("project/.env", "TOKEN=example\n")
    calls = ["--workspace=project", *(item.route.argument_for("./.env") for item in findings)]
    said = [finding.verdict == HOLD for finding in findings]
    own = row("deny-probe, its own routes", said, took, *ask_harness(gatepost, target, calls))

    commands = varied_commands(COUNT)
    deny = [f"Bash({command} *)" for command in fifty_rules()[2]]
    settings = json.dumps({"permissions": {"deny": deny}})
    target = write_files(gatepost, CLAUDE, {SYNTAXES[CLAUDE].file: settings})
    began = time.monotonic()
    rules = parse_rules(deny)
    said = [any(rule.matches(command) for rule in rules) for command in commands]
    took = time.monotonic() - began
    real = ask_harness(gatepost, target, commands)
    return [own, row("deny-probe, varied commands", said, took, *real)]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        gatepost = Gatepost(folder)
        gatepost.run("install", CLAUDE)
        rows = [compare_execpolicy(gatepost), *compare_deny_probe(gatepost)]
    print_table(["Tool", "Agrees", "Wrongly refused", "Wrongly not", "Its time", "`check`"], rows)


if __name__ == "__main__":
    main()
