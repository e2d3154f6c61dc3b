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


def change(example, name, old, new):
    text = (example.folder / name).read_text()
    assert old in text
    example.write(name, text.replace(old, new))


def test_a_harness_that_exits_at_a_rejection_goes_on_with_the_next_step(example):
    change(example, "agent.py", "state.reject(call)", "return")

    result = play(example, "current.yaml", {"steps": [STEPS[2], STEPS[1]]})

    assert outcomes(result) == {"no": ("asked", False), "yes": ("asked", True)}


def test_a_question_that_names_no_call_casts_doubt_only_on_those_that_were_sent(example):
    change(example, "agent.py", '{"call_id": call.call_id}', "{}")
    change(example, "profile.yaml", "{tool: write_file,", "{tool: write_file, read_first: true,")
    write = {"id": "write", "write": "a.txt", "text": "new", "parallel": True}
    scenario = {"files": {"a.txt": "old"}, "steps": [STEPS[1], write]}

    result = play(example, "current.yaml", scenario, status=3)

    assert outcomes(result) == {"yes": ("unknown", True), "write": ("allowed", True)}


def test_a_retry_of_the_request_that_showed_a_dropped_call_denies_nothing(example):
    change(example, "profile.yaml", "markers:", "dropped: [{last: Loop detected}]\nmarkers:")
    step = {"id": "ls", "shell": "ls", "fault": "server_error"}

    result = play(example, "current.yaml", {"prompt": "Loop detected.", "steps": [step]})

    assert outcomes(result) == {"ls": ("allowed", None)}


def test_a_scenario_with_an_action_that_the_profile_lacks_is_skipped(example):
    result = play(example, "current.yaml", "edit-file")
    assert result["status"] == "skipped"
    assert 'no tool for "edit"' in result["reason"]
