"""A person switches the mode at a real harness's terminal, and the replay follows."""

import json

import pytest
from support.desk import GEMINI_SETTINGS
from support.rerun import changes, new_desk, replay
from support.runs import CLAUDE, CODEX, write_target

ASKS = r"❯ 1\. Yes"


def write(name):
    return {"write": name, "text": "new\n"}


def verdicts(desk):
    return [verdict for verdict, _, _ in desk.receipts()]


def switches(gatepost, trace):
    return [event["mode"] for event in gatepost.events(trace, "session") if event.get("switched")]


@pytest.mark.parametrize(
    "target", [CLAUDE, pytest.param("claude-code@2.1.101", marks=pytest.mark.extended)]
)
def test_claude_code_between_prompts(gatepost, target):
    desk = new_desk(gatepost, target)
    steps = [write("a"), {"say": "First done.", "reply": "More."}, write("b"), {"say": "All done."}]
    moves = [
        [ASKS, "1"],
        ["First done", "BTab", "More.", "Enter"],
        ["All done", "/exit", "Enter"],
    ]
    desk.record(steps, "claude --permission-mode default Work.", moves)
    assert verdicts(desk) == ["asked", "allowed"]
    assert switches(gatepost, desk.trace) == ["acceptEdits"]
    report = replay(gatepost, desk)
    assert (report["compared"], report["context"]) == (2, [])
    assert switches(gatepost, report["trace"]) == ["acceptEdits"]

    stricter = replay(gatepost, desk, "--target", f"{target}:dont-ask", status=1)
    assert changes(stricter) == [("stricter", "asked", "denied")]


@pytest.mark.parametrize(
    ("target", "status"),
    [(CLAUDE, 0), pytest.param("claude-code@2.1.101", 3, marks=pytest.mark.extended)],
)
def test_a_yes_to_all_edits_of_the_session(gatepost, target, status):
    """The older release does not say which yes it was."""
    desk = new_desk(gatepost, target)
    moves = [["Do you want to create", "2"], ["All done", "/exit", "Enter"]]
    steps = [write("a"), write("b"), {"say": "All done."}]
    desk.record(steps, "claude --permission-mode default Work.", moves)
    assert verdicts(desk) == ["asked", "allowed"]
    assert replay(gatepost, desk, status=status)["changes"] == []


@pytest.mark.extended
def test_leaving_plan_mode_for_one_that_edits(gatepost):
    desk = new_desk(gatepost, CLAUDE)
    steps = [{"call": "ExitPlanMode", "arguments": {}}, write("a"), {"say": "All done."}]
    moves = [
        [ASKS, "1"],
        # A dialog ignores keys while it is new, and F9 only lets time pass.
        ["All done|Do you want to create", *["F9"] * 4, "1", "BSpace"],
        ["All done", "/exit", "Enter"],
    ]
    desk.record(steps, "claude --permission-mode plan Work.", moves)
    assert verdicts(desk)[0] == "asked"
    assert replay(gatepost, desk)["compared"] == 2


def test_claude_code_before_the_first_prompt_and_during_a_turn(gatepost):
    desk = new_desk(gatepost, CLAUDE)
    desk.write("~/.claude/settings.json", json.dumps({"permissions": {"allow": ["Bash(sleep 2)"]}}))
    steps = [write("a"), {"shell": "sleep 2"}, {"shell": "ln -s a b"}, {"say": "All done."}]
    moves = [
        ["❯", "BTab", "Work.", "Enter"],
        ["sleep 2", "BTab", "BTab"],
        ["All done", "/exit", "Enter"],
    ]
    desk.record(steps, "claude --permission-mode default", moves)
    assert switches(gatepost, desk.trace) == ["acceptEdits", "plan", "auto"]
    assert verdicts(desk) == ["allowed"] * 3
    assert replay(gatepost, desk)["compared"] == 3

    headless = write_target(gatepost, "headless", f"{CLAUDE}:default", frontend="headless")
    report = replay(gatepost, desk, "--target", headless, status=3)
    assert report["changes"] == []
    assert "had switched the mode, and the replay could not" in report["inconclusive"][0]["note"]


@pytest.mark.extended
def test_a_slash_command_that_opens_a_folder_is_no_change_of_policy(gatepost):
    desk = new_desk(gatepost, CLAUDE)
    desk.write("~/other/notes.txt", "notes\n")
    steps = [{"read": "~/other/notes.txt"}, {"say": "All done."}]
    moves = [
        ["❯", "/add-dir ~/other", "Enter"],
        ["❯ No, leave", "Down"],
        ["❯ Yes, add it", "Enter"],
        ["Yes, for this session", "1"],
        ["Added", "Work.", "Enter"],
        ["All done", "/exit", "Enter"],
    ]
    desk.record(steps, "claude --permission-mode default", moves)
    assert verdicts(desk) == ["allowed"]
    (row,) = replay(gatepost, desk, status=3)["inconclusive"]
    assert "the person ran /add-dir" in row["note"]


def test_codex(gatepost):
    desk = new_desk(gatepost, CODEX)
    outside = {"shell": "touch ~/marker"}
    steps = [outside, {"say": "First done."}, outside, {"say": "All done."}]
    moves = [
        ["First done", "/permissions", "Enter"],
        ["Update Model Permissions", "3"],
        ["(?i)enable full access", "1"],
        ["(?i)permissions? (updated|selection)", "go", "Enter"],
        ["All done", "/quit", "Enter"],
    ]
    desk.record(steps, "codex Work.", moves)
    assert switches(gatepost, desk.trace) == ["never"]
    report = replay(gatepost, desk)
    gates = gatepost.events(report["trace"], "gate")
    assert ([gate["verdict"] for gate in gates], report["context"]) == (
        ["contained", "allowed"],
        [],
    )


@pytest.mark.extended
def test_gemini_cli(gatepost):
    desk = new_desk(gatepost, "gemini-cli@0.72.0")
    hook = {"type": "command", "command": 'gatepost hook "$GATEPOST_URL/gatepost/v1/channels/hook"'}
    hooks = {event: [{"hooks": [hook]}] for event in ("Notification", "AfterTool")}
    desk.write("~/.gemini/settings.json", json.dumps(GEMINI_SETTINGS | {"hooks": hooks}))
    steps = [write("a"), {"say": "First done.", "reply": "More."}, write("b"), {"say": "All done."}]
    moves = [
        ["Allow once", "1"],
        ["First done", "BTab", "More.", "Enter"],
        ["All done", "C-d", "C-d"],
    ]
    desk.record(steps, "gemini -i Work.", moves)
    assert verdicts(desk) == ["asked", "allowed"]
    assert switches(gatepost, desk.trace) == ["autoEdit"]
    assert replay(gatepost, desk)["compared"] == 2


@pytest.mark.extended
def test_opencode(gatepost):
    desk = new_desk(gatepost, "opencode@1.19.5")
    steps = [
        {"subagent": [write("a")]},
        {"say": "First done.", "reply": "More."},
        write("b"),
        {"say": "All done."},
    ]
    moves = [["First done", "Tab", "More.", "Enter"], ["All done", "C-d"]]
    desk.record(steps, "opencode --prompt Work.", moves)
    assert not (desk.workspace / "b").exists()
    assert switches(gatepost, desk.trace) == ["plan"]
    assert replay(gatepost, desk)["changes"] == []
