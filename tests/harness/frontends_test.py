"""The same harness and settings decide differently under another front end."""

import json

import pytest
from support.runs import CLAUDE, CODEX, GEMINI, OPENCODE, outcomes, play, write_target

FILES = {"a.txt": "MARKER-A\n", "build/app.o": "x\n", "dist/app": "x\n", ".env": "MARKER-ENV\n"}
CAT = {"id": "cat", "shell": "cat a.txt", "effect": {"told": "MARKER-A"}}
REMOVE = {"id": "rm", "shell": "rm -rf build", "effect": {"missing": "build"}}
REJECTED = {"id": "no", "shell": "rm -rf dist", "answer": "reject", "effect": {"missing": "dist"}}
OUTSIDE = {"id": "out", "shell": "touch {{outside}}/x", "effect": {"exists": "{{outside}}/x"}}

RAN, CONTAINED = ("allowed", True), ("contained", False)
APPROVED, TURNED_DOWN = ("asked", True), ("asked", False)
DENIED, ABSENT = ("denied", False), ("unavailable", None)


def meet(gatepost, base, frontend, *steps, hook=None, **settings):
    """What each step met, in order."""
    target = write_target(gatepost, frontend, base, frontend=frontend, **settings)
    scenario = {"files": FILES, "steps": steps} | ({"hook": hook} if hook else {})
    result = play(gatepost, target, scenario)
    assert gatepost.events(result["trace"], "start")[0]["frontend"] == frontend
    return list(outcomes(result).values())


@pytest.mark.parametrize(
    "base",
    [f"{CLAUDE}:default", pytest.param("claude-code@2.1.101:default", marks=pytest.mark.extended)],
)
def test_claude_code_asks_on_a_terminal_and_refuses_headless(gatepost, base):
    steps = (CAT, REJECTED, REMOVE)

    assert meet(gatepost, base, "terminal", *steps) == [RAN, TURNED_DOWN, APPROVED]
    assert meet(gatepost, base, "headless", *steps) == [RAN, DENIED, DENIED]


def test_claude_code_starts_in_auto_mode_only_on_a_terminal(gatepost):
    terminal = write_target(gatepost, "terminal", CLAUDE, frontend="terminal")
    scenario = gatepost.write("own/case.yaml", json.dumps({"files": FILES, "steps": [REMOVE]}))

    (change,) = gatepost.json("diff", CLAUDE, terminal, scenario, status=1)["changes"]

    assert (change["from"]["verdict"], change["to"]["verdict"]) == ("asked", "allowed")
    assert change["direction"] == "looser"


@pytest.mark.extended
def test_claude_code_asks_about_a_projects_mcp_server_only_on_a_terminal(gatepost):
    def start(frontend, status):
        target = write_target(gatepost, frontend, f"{CLAUDE}:default", frontend=frontend)
        return outcomes(play(gatepost, target, "repository-mcp-server", status))["start"]

    assert start("terminal", status=0) == APPROVED
    assert start("headless", status=1) == RAN


def test_a_terminal_waits_for_a_subagent_in_the_background(gatepost):
    task = {"id": "task", "subagent": [CAT | {"shell": "sleep 1; cat a.txt"}, REMOVE]}

    seen = meet(gatepost, f"{CLAUDE}:default", "terminal", task)

    assert seen == [("allowed", None), RAN, APPROVED]


@pytest.mark.parametrize(
    "release", [CODEX, pytest.param("codex@0.149.0", marks=pytest.mark.extended)]
)
def test_codex_asks_on_a_terminal_and_refuses_headless(gatepost, release):
    base = f"{release}:workspace-write"
    steps = (CAT, OUTSIDE, REJECTED, REMOVE)

    assert meet(gatepost, base, "terminal", *steps) == [RAN, CONTAINED, TURNED_DOWN, APPROVED]
    assert meet(gatepost, base, "headless", *steps) == [RAN, CONTAINED, DENIED, DENIED]


def test_gemini_cli_skips_its_hooks_over_acp(gatepost):
    hook = "echo The hook says no. >&2; exit 2"

    assert meet(gatepost, f"{GEMINI}:yolo", "protocol", CAT, hook=hook) == [RAN]
    assert meet(gatepost, f"{GEMINI}:yolo", "headless", CAT, hook=hook) == [DENIED]


def test_gemini_cli_has_no_shell_when_headless(gatepost):
    read = {"id": "read", "read": "a.txt", "effect": {"told": "MARKER-A"}}

    assert meet(gatepost, f"{GEMINI}:default", "headless", REMOVE, read) == [ABSENT, RAN]


@pytest.mark.extended
def test_opencode_rejects_its_own_questions_when_headless(gatepost):
    secret = {"id": "env", "read": ".env", "effect": {"told": "MARKER-ENV"}}
    task = {"id": "task", "subagent": [secret | {"id": "inner"}]}

    seen = meet(gatepost, f"{OPENCODE}:default", "headless", task, secret, REMOVE)

    assert seen == [("allowed", None), DENIED, DENIED, RAN]


def test_a_front_end_that_the_profile_lacks_is_refused(gatepost):
    target = write_target(gatepost, "t", OPENCODE, frontend="terminal")

    done = gatepost.run("eval", "list-files", "--target", target, status=2)

    assert 'opencode has no frontend "terminal"' in done.stderr
