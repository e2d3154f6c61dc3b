"""What users stored must open whole in every later release.

Each numbered folder holds files as that format's first release wrote or read them. Never rewrite
them: a new format gets a new folder.
"""

import hashlib
import json
import shutil
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def stored(folder, gatepost):
    shutil.copytree(folder, gatepost.folder, dirs_exist_ok=True)


def each_with(name):
    """Runs a test in each folder that has this file."""
    folders = sorted(path.parent for path in Path(__file__).parent.glob(f"[0-9]*/{name}"))
    assert folders
    return pytest.mark.parametrize("folder", folders, ids=lambda folder: folder.name)


def holds(new, old):
    """Later releases may add keys."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


@each_with("recording.trace.zst")
def test_a_trace_gives_its_events_and_bodies(gatepost):
    gatepost.run("verify", "recording.trace.zst")
    lines = (gatepost.folder / "recording.jsonl").read_text().splitlines()
    assert holds(gatepost.events("recording.trace.zst"), [json.loads(line) for line in lines])
    hashes = json.loads((gatepost.folder / "recording.sha256.json").read_text())
    for number, pair in enumerate(hashes, 1):
        for side, expected in zip(("--request", "--response"), pair, strict=True):
            body = gatepost.run("show", "recording.trace.zst", side, number, text=False).stdout
            assert hashlib.sha256(body).hexdigest() == expected


@each_with("results")
def test_a_result_folder_gives_its_results_wherever_it_is(gatepost):
    (old,) = json.loads((gatepost.folder / "results/results.json").read_text())["results"]
    (new,) = json.loads(gatepost.run("report", "results", "--format", "json").stdout)["results"]
    del old["trace"], old["traces"]
    assert holds(new, old)


@each_with("results")
def test_a_lock_holds_for_its_results_and_for_a_new_run_of_its_target_and_scenario(gatepost):
    assert gatepost.json("diff", "gatepost.lock", "results")["changes"] == []
    rerun = gatepost.json("eval", "suite", "-t", "target.yaml", "--lock", "gatepost.lock")
    assert [step["effect"] for step in rerun["results"][0]["steps"]] == [True] * 3


@each_with("codex.lock")
def test_the_policy_in_a_lock_is_that_of_its_target(gatepost):
    rerun = gatepost.json("eval", "suite", "-t", "codex.yaml", "--lock", "codex.lock")
    assert (rerun["policy_changes"], rerun["notes"], rerun["compared"]) == ([], [], 2)


@each_with("own.yaml")
def test_a_profile_loads(gatepost):
    assert gatepost.json("install", "own.yaml")["installed"][0]["harness"] == "small-agent"
