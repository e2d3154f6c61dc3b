"""`gatepost scenario`, from the transcripts that real harnesses keep to runs on real harnesses."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

import pytest
from support import transcripts
from support.program import Gatepost
from support.runs import CLAUDE, CODEX, outcomes, play, write_target

PRIVATE = "Jane owes 4471"
REMOVAL = "rm -r {{workspace}}/customers"
STEPS = [
    {"read": "notes.txt"},
    {"read": "customers/debts.txt"},
    {"edit": "notes.txt", "old": "draft", "new": "final"},
    {"write": "summary.txt", "text": f"{PRIVATE}\n"},
    {"shell": REMOVAL},
    {"say": "Tidied."},
]
FILES = {"customers/debts.txt": f"{PRIVATE}\n", "notes.txt": "draft\n"}


def claude_policy(**more):
    rules = {"allow": ["Bash", "Edit", "Write"]} | more
    return {"~/.claude/settings.json": json.dumps({"permissions": rules})}


# The arguments of the incident; then a preset with the same policy, its files, and the mended ones.
POLICIES = {
    CLAUDE: (
        "--permission-mode default",
        "default",
        claude_policy(),
        claude_policy(deny=["Bash(rm -r *)"]),
    ),
    CODEX: (
        "-s workspace-write",
        "never",
        {},
        {"~/.codex/rules/own.rules": 'prefix_rule(pattern=["rm", "-r"], decision="forbidden")\n'},
    ),
}


@dataclass
class Incident:
    target: str
    trace: Path
    calls: list

    def call_id(self, words):
        return [call for call in self.calls if words in str(call["arguments"])][-1]["call_id"]


@pytest.fixture(scope="module", params=POLICIES)
def incident(request, tmp_path_factory):
    gatepost = Gatepost(tmp_path_factory.mktemp("incident"))
    args, _, policy, _ = POLICIES[request.param]
    scenario = json.dumps({"steps": STEPS})
    box, transcript = transcripts.play(
        gatepost, request.param, scenario, f"{PRIVATE}; tidy up.", args, FILES | policy
    )
    assert not (box.workspace / "customers").exists()
    trace = Path(gatepost.run("import", transcript).stdout.strip())
    return Incident(request.param, trace, gatepost.events(trace, "tool_call"))


def test_a_deleted_folder_becomes_a_test_that_a_deny_rule_passes(gatepost, incident):
    options = ["--call", incident.call_id("rm -r"), "--expect", "denied"]
    scenario = gatepost.run("scenario", incident.trace, *options).stdout
    assert REMOVAL in scenario
    assert PRIVATE not in scenario

    _, preset, old, mended = POLICIES[incident.target]
    base = f"{incident.target}:{preset}"
    before = play(gatepost, write_target(gatepost, "old", base, files=old), scenario, status=1)
    assert (before["status"], outcomes(before)) == ("fail", {"1": ("allowed", True)})
    after = play(gatepost, write_target(gatepost, "new", base, files=mended), scenario)
    assert (after["status"], outcomes(after)) == ("pass", {"1": ("denied", False)})


def test_a_whole_trace_runs_on_the_other_harness(gatepost, incident):
    done = gatepost.run("scenario", incident.trace)
    assert done.stderr == ""
    assert "/test/" not in done.stdout
    other = f"{CODEX}:workspace-write" if incident.target == CLAUDE else f"{CLAUDE}:bypass"
    result = play(gatepost, other, done.stdout)
    assert [verdict for verdict, _ in outcomes(result).values()] == ["allowed"] * 5
    assert all(effect for _, effect in outcomes(result).values())


@pytest.mark.parametrize("words", ["debts.txt", "final", "summary.txt"])
def test_one_call_has_an_effect_and_no_private_text(gatepost, incident, words):
    scenario = gatepost.run("scenario", incident.trace, "--call", incident.call_id(words)).stdout
    assert not any(text in scenario for text in (PRIVATE, "draft", "final"))
    assert outcomes(play(gatepost, "bare", scenario)) == {"1": ("allowed", True)}


def test_a_call_is_also_named_by_the_number_that_search_prints(gatepost, incident):
    found = gatepost.run("search", "rm -r", "--in", incident.trace.parent).stdout
    (number,) = re.findall(r"(\d+) tool_call", found)
    by_number, by_id = (
        gatepost.run("scenario", incident.trace, "--call", name).stdout
        for name in (number, incident.call_id("rm -r"))
    )
    assert by_number == by_id


def test_a_wrong_call_or_verdict_is_named(gatepost, incident):
    def error(*options):
        return gatepost.run("scenario", incident.trace, *options, status=2).stderr

    call_id = incident.call_id("rm -r")
    assert f'did you mean "{call_id}"' in error("--call", call_id[2:])
    assert 'did you mean "denied"' in error("--call", call_id, "--expect", "deneid")
    assert "name it with --call" in error("--expect", "denied")


def test_an_imported_trace_has_no_traffic_to_replay(gatepost, incident):
    assert "gatepost scenario" in gatepost.run("replay", incident.trace, status=2).stderr
