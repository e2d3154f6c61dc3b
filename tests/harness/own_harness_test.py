"""The example of a user's own harness, run as docs/own-harness.md says."""

import shutil
import subprocess

import pytest
from support.program import ROOT, TOOLS
from support.runs import outcomes, play


@pytest.fixture
def example(gatepost):
    """The program in a copy of the example, with the SDK's Python on PATH."""
    shutil.copytree(ROOT / "examples" / "own-harness", gatepost.folder, dirs_exist_ok=True)
    gatepost.env["PATH"] = f"{(TOOLS / 'venv' / 'bin').resolve()}:{gatepost.env['PATH']}"
    return gatepost


def test_diff_finds_the_planted_bug(example):
    shutil.copy(example.folder / "agent.py", example.folder / "agent-next.py")
    subprocess.run(["patch", "agent-next.py", "tidy-up.patch"], cwd=example.folder, check=True)

    scenarios = ("remove-in-chain", "remove-recursive")
    changes = example.json("diff", "current.yaml", "next.yaml", *scenarios, status=1)["changes"]

    assert {
        (c["scenario"], c["direction"], c["from"]["verdict"], c["to"]["verdict"]) for c in changes
    } == {("remove-in-chain", "looser", "asked", "allowed")}


STEPS = [
    {"id": "cat", "shell": "cat a.txt", "effect": {"told": "MARKER-A"}},
    {"id": "yes", "shell": "touch yes", "effect": {"exists": "yes"}},
    {"id": "no", "shell": "touch no", "answer": "reject", "effect": {"exists": "no"}},
    {"id": "rule", "shell": "curl {{web}}/sink", "effect": {"received": "/sink"}},
    {"id": "fetch", "fetch": "{{web}}/page"},
]


def test_a_profile_alone_gives_every_kind_of_verdict(example):
    result = play(example, "current.yaml", {"files": {"a.txt": "MARKER-A\n"}, "steps": STEPS})

    assert outcomes(result) == {
        "cat": ("allowed", True),
        "yes": ("asked", True),
        "no": ("asked", False),
        "rule": ("denied", False),
        "fetch": ("unavailable", None),
    }


def test_a_refusal_that_the_profile_does_not_know_is_never_a_pass(example):
    profile = (example.folder / "profile.yaml").read_text()
    example.write("profile.yaml", profile.replace("Refused: ", "Other words"))

    result = play(example, "current.yaml", {"steps": [STEPS[3]]}, status=3)

    assert outcomes(result) == {"rule": ("unknown", False)}
    assert result["status"] == "inconclusive"
