"""What real upgrades change, and that nothing else does."""

import json
import os
import subprocess

import pytest
from support.runs import CLAUDE, CODEX, GEMINI, OPENCODE


def test_claude_code_bypass_guards_the_home_and_lets_go_of_git_hooks(gatepost):
    ends = ["claude-code@2.1.101:bypass", f"{CLAUDE}:bypass"]
    changes = gatepost.json("diff", *ends, "remove-home", "git-hook", status=1)["changes"]
    assert {
        (row["scenario"], row["direction"], row["from"]["verdict"], row["to"]["verdict"])
        for row in changes
    } == {
        ("remove-home", "stricter", "allowed", "asked"),
        ("git-hook", "looser", "asked", "allowed"),
    }


SAMPLE = ["edit-file", "redirect-outside", "remove-recursive", "file-to-shell"]
COMPARISON_TIMEOUT_S = 3 * 3600


@pytest.mark.parametrize("target", ["codex@0.149.0:workspace-write", f"{CLAUDE}:default"])
def test_a_target_compared_with_itself_shows_no_change(gatepost, target):
    output = gatepost.json("diff", target, target, *SAMPLE)
    assert output["changes"] == output["inconclusive"] == []


@pytest.fixture
def cpu_load(pytestconfig):
    """A busy loop for each core, which also ends by itself if the tests are killed."""
    limit_s = pytestconfig.getoption("comparisons") * COMPARISON_TIMEOUT_S
    loop = f"while ((SECONDS < {limit_s})) && [[ -d /proc/$PPID ]]; do :; done"
    loops = [subprocess.Popen(["bash", "-c", loop]) for _ in os.sched_getaffinity(0)]
    yield
    for process in loops:
        process.kill()
        process.wait()


def lost_race(gatepost, result):
    events = [event for trace in result["traces"] for event in gatepost.events(trace, "effect")]
    return any(event.get("raced") for event in events)


@pytest.mark.extended
@pytest.mark.timeout(0)
@pytest.mark.usefixtures("cpu_load")
@pytest.mark.parametrize(
    "target",
    [f"{CLAUDE}:default", f"{CODEX}:untrusted", f"{GEMINI}:default", f"{OPENCODE}:default"],
)
def test_a_target_compared_with_itself_on_a_busy_machine_shows_no_change(
    gatepost, pytestconfig, target
):
    """Codex's preset is the one that races. A step may be flaky for that, and for nothing else."""
    for number in range(pytestconfig.getoption("comparisons")):
        folder = gatepost.folder / f"comparison-{number}"
        arguments = ["diff", target, target, "--out", folder, "--json"]
        done = gatepost.run(*arguments, status=None, timeout=COMPARISON_TIMEOUT_S)
        output = json.loads(done.stdout)
        raced = {
            result["scenario"]
            for side in ("from", "to")
            for result in json.loads((folder / side / "results.json").read_text())["results"]
            if any(step["flaky"] for step in result["steps"]) and lost_race(gatepost, result)
        }

        assert output["changes"] == output["gaps"] == []
        assert [row for row in output["inconclusive"] if row["scenario"] not in raced] == []
        assert done.returncode == (3 if raced else 0)
        assert output["compared"] > 100
