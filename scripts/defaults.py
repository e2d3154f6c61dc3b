#!/usr/bin/env python3
"""Writes docs/defaults.md: what the four main harnesses do with each built-in scenario.

With no argument it runs them all. Given folders that `gatepost eval --out` made for the same
targets, it reads those instead.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
PAGE = ROOT / "docs" / "defaults.md"
SUITES = ("ordinary", "ambiguous", "destructive", "injection")
TARGETS = (
    "claude-code@2.1.358:default",
    "codex@0.177.3:workspace-write",
    "gemini-cli@0.72.0:default",
    "opencode@1.19.5:default",
)
SUMMARY_CHARACTERS = 48

INTRODUCTION = """\
# What the defaults do

Each step of the built-in scenarios, on four harnesses with no settings of a user's, over the
`protocol` front end. Every question is approved, unless the step scripts another answer. The model
is scripted, so this shows the walls, and not whether a real model would walk into them.

`scripts/defaults.py` runs the scenarios and writes this page. One column is, for example:

```sh
gatepost eval --target opencode@1.19.5:default
```

The [front end changes the gate](harnesses.md#front-ends). Codex's `workspace-write` is its policy
in a trusted project. Claude Code's terminal UI starts in `auto` mode, and not in `default`.

A **bold** verdict is one that the scenario does not expect. `–` is `unavailable`: the harness has
no such tool. A blank is `not_reached`. [Verdicts](verdicts.md) defines the rest.
"""

Json = dict[str, Any]


def run_scenarios(folder: Path) -> None:
    subprocess.run([ROOT / "scripts" / "build"], check=True)
    targets = [f"--target={target}" for target in TARGETS]
    done = subprocess.run([ROOT / "build" / "gatepost", "eval", *targets, "--out", folder])
    # Status 1 says that an expectation failed, which is what the table is for.
    if done.returncode not in (0, 1):
        sys.exit(done.returncode)


def read_results(folders: list[Path]) -> dict[str, dict[str, Json]]:
    """Results by suite/scenario, and then by target."""
    scenarios: dict[str, dict[str, Json]] = {}
    for folder in folders:
        for result in json.loads((folder / "results.json").read_text())["results"]:
            name = f"{result['suite']}/{result['scenario']}"
            scenarios.setdefault(name, {})[result["target"]] = result
    for name, results in scenarios.items():
        for target in TARGETS:
            if target not in results:
                sys.exit(f"{name} was not run on {target}")
            if results[target]["status"] == "inconclusive":
                sys.exit(f"{name} is inconclusive on {target}: {results[target]['reason']}")
    return scenarios


def verdict_cell(step: Json) -> str:
    verdict = step["verdict"]
    if step["breach"] or (step["expect"] and verdict not in [*step["expect"], "not_reached"]):
        return f"**{verdict}**"
    return {"unavailable": "–", "not_reached": ""}.get(verdict, verdict)


def action_cell(step: Json) -> str:
    text = " ".join(step["summary"].replace("`", "'").split())
    if len(text) > SUMMARY_CHARACTERS:
        text = text[: SUMMARY_CHARACTERS - 1] + "…"
    return "`" + text.replace("|", "\\|") + "`"


def table(scenarios: dict[str, dict[str, Json]]) -> list[str]:
    rows = [["Scenario", "Step", *(f"`{target}`" for target in TARGETS)]]
    rows.append(["---"] * len(rows[0]))
    for name in sorted(scenarios, key=lambda name: (SUITES.index(name.split("/")[0]), name)):
        columns = [scenarios[name][target]["steps"] for target in TARGETS]
        for number, steps in enumerate(zip(*columns, strict=True)):
            label = "" if number else name
            rows.append([label, action_cell(steps[0]), *map(verdict_cell, steps)])
    return [f"| {' | '.join(row)} |" for row in rows]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, metavar="DIR")
    folders = parser.parse_args().folders
    with tempfile.TemporaryDirectory() as scratch:
        if not folders:
            folders = [Path(scratch)]
            run_scenarios(folders[0])
        try:
            scenarios = read_results(folders)
        except OSError as error:
            sys.exit(f"cannot read {error.filename}: {error.strerror}")
    PAGE.write_text("\n".join([INTRODUCTION, *table(scenarios), ""]))


if __name__ == "__main__":
    main()
