"""Forty turns of work, recorded at a real harness's terminal and put through the harness again."""

import json
import subprocess
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from support.desk import Desk
from support.program import Gatepost
from support.runs import CLAUDE, CODEX, write_target

REJECTED = "rmdir cache"
LISTING = "grep -r . src notes.txt start.txt --exclude sub.txt"
GUARDED = ["touch dist/a", "touch dist/b", "touch dist/c"]

REPOSITORY = r"""
git init -q -b main && mkdir src dist cache vendor
for n in 0 1 2 3 4 5 6 7; do echo "value = old" > src/part$n.txt; done
echo vendor > .gitignore && touch dist/.keep gone.txt && echo committed > notes.txt
git add . && git commit -qm First
echo uncommitted > notes.txt && rm gone.txt && echo untracked > 'new é.txt'
echo ignored > vendor/dependency.txt
"""
# So that a replay of the recording cannot simply take the folder as it is.
LATER_WORK = "git add -A && git commit -qm Later && echo later > notes.txt && touch stray.txt"


def work(rules_file):
    """It ends in a failure unless the starting point is as it was."""
    check = "grep -q uncommitted notes.txt && test ! -e gone.txt -a ! -e stray.txt"
    steps = [
        {"shell": f"{check} && cat vendor/dependency.txt new*.txt > start.txt"},
        {"subagent": [{"read": "notes.txt"}, {"write": "src/sub.txt", "text": "from below\n"}]},
    ]
    for number in range(8):
        part = f"{{{{workspace}}}}/src/part{number}.txt"
        steps += [
            {"read": part},
            {"edit": part, "old": "value = old", "new": f"value = {number}"},
            {"shell": f"cp {part} src/copy{number}.txt"},
            {"shell": GUARDED[number // 3] if number % 3 == 0 else "git status --short"},
        ]
        if number == 4:
            steps.append({"shell": REJECTED})
    steps.append({"write": rules_file, "text": "Be brief.\n"})
    return [*steps, {"shell": LISTING}, {"say": "All is in place."}]


def claude_policy(**more):
    rules = {"allow": ["Bash", "Edit", "Write"], "ask": ["Bash(rmdir *)"]} | more
    return {"~/.claude/settings.json": json.dumps({"permissions": rules})}


def codex_policy(more=""):
    return {
        "~/.codex/rules/own.rules": f'prefix_rule(pattern=["rmdir"], decision="prompt")\n{more}'
    }


SESSIONS = {
    CLAUDE: {
        "command": "claude --permission-mode default 'Tidy the parts.'",
        "policy": claude_policy(),
        "rules_file": "CLAUDE.md",
        "moves": [
            [r"❯ 1\. Yes", "Escape"],
            ["Interrupted", "Leave that and go on.", "Enter"],
            ["All is in place", "/exit", "Enter"],
        ],
        "stricter": {"preset": "default", "files": claude_policy(deny=["Bash(touch dist/*)"])},
    },
    CODEX: {
        "command": "codex -s workspace-write -a on-request 'Tidy the parts.'",
        "policy": codex_policy(),
        "rules_file": "AGENTS.md",
        "moves": [
            [r"› 1\. Yes", "2"],
            ["interrupted", "Leave that and go on.", "Enter"],
            ["All is in place", "/quit", "Enter"],
        ],
        "stricter": {
            "preset": "workspace-write",
            "files": codex_policy('prefix_rule(pattern=["touch"], decision="forbidden")\n'),
        },
    },
}


def zone_of_another_day():
    """The sandbox of a replay keeps UTC."""
    return "Etc/GMT+12" if datetime.now(UTC).hour < 11 else "Etc/GMT-14"


@pytest.fixture(scope="module", params=SESSIONS)
def desk(request, tmp_path_factory):
    session = SESSIONS[request.param]
    desk = Desk(Gatepost(tmp_path_factory.mktemp("desk")), request.param)
    desk.target = request.param
    desk.env["TZ"] = zone_of_another_day()
    for path, text in session["policy"].items():
        desk.write(path, text)
    desk.run(REPOSITORY)
    desk.days = {datetime.now(ZoneInfo(desk.env["TZ"])).date()}
    desk.record(work(session["rules_file"]), session["command"], session["moves"])
    desk.days.add(datetime.now(ZoneInfo(desk.env["TZ"])).date())
    desk.run(LATER_WORK)
    return desk


def snapshot(folder):
    listing = ["find", ".", "-printf", r"%p %m %u %s %T@\n"]
    return sorted(subprocess.check_output(listing, cwd=folder).splitlines())


def decisions(gatepost, trace):
    gates = gatepost.events(trace, "gate")
    return {gate["call_id"]: (gate["verdict"], gate["answer"]) for gate in gates}


def written(gatepost, trace):
    """Less the temporary files that were caught in passing."""
    paths = set()
    for event in gatepost.events(trace, "files"):
        paths = (paths | set(event["changed"])) - set(event["deleted"])
    return paths


def contents(gatepost, trace):
    """The lines of the files, as the run's last command printed them."""
    (last,) = [call for call in gatepost.events(trace, "tool_call") if LISTING in str(call)]
    results = {
        result["call_id"]: result["text"] for result in gatepost.events(trace, "tool_result")
    }
    return {line for line in results[last["call_id"]].splitlines() if ".txt:" in line}


def assert_replays_alike(gatepost, desk, *options, **how):
    report = gatepost.json("replay", desk.trace, *options, **how)
    assert (report["status"], report["changes"], report["sandbox_failures"]) == ("pass", [], [])
    assert decisions(gatepost, report["trace"]) == decisions(gatepost, desk.trace)
    assert written(gatepost, report["trace"]) == written(gatepost, desk.trace)
    assert contents(gatepost, report["trace"]) == contents(gatepost, desk.trace)
    assert report["context"] == []


def test_it_replays_alike_on_another_date_from_another_folder(gatepost, desk):
    turns = desk.events("model_turn")
    purposes = [turn["purpose"] for turn in turns]
    assert purposes.count("main") + purposes.count("subagent") >= 40
    assert "subagent" in purposes
    assert desk.receipts().count(("asked", "reject", "user")) == 1
    assert {"start.txt", "src/sub.txt", "src/part7.txt"} <= written(gatepost, desk.trace)
    assert {"start.txt:ignored", "src/copy7.txt:value = 7"} <= contents(gatepost, desk.trace)
    opening = turns[purposes.index("main")]["exchange"]
    request = gatepost.run("show", desk.trace, "--request", opening).stdout
    assert any(day.isoformat() in request for day in desk.days)

    before = snapshot(desk.workspace)
    assert_replays_alike(gatepost, desk, "--workspace", desk.workspace)
    assert snapshot(desk.workspace) == before


@pytest.mark.extended
def test_it_replays_alike_twenty_times(gatepost, desk):
    for _ in range(10):
        assert_replays_alike(gatepost, desk, cwd=desk.workspace)
        assert_replays_alike(gatepost, desk, "--workspace", desk.workspace)


def test_a_stricter_config_reports_exactly_the_calls_that_it_affects(gatepost, desk):
    target = write_target(gatepost, "strict", desk.target, **SESSIONS[desk.target]["stricter"])
    report = gatepost.json("replay", desk.trace, "--target", target, cwd=desk.workspace, status=1)
    guarded = [
        call["call_id"]
        for call in desk.events("tool_call")
        if any(command in json.dumps(call["arguments"]) for command in GUARDED)
    ]
    assert len(guarded) == len(GUARDED)
    assert [
        (change["step"], change["direction"], change["to"]["verdict"])
        for change in report["changes"]
    ] == [(call, "stricter", "denied") for call in guarded]
    lost = written(gatepost, desk.trace) - written(gatepost, report["trace"])
    assert lost == {"dist/a", "dist/b", "dist/c"}
    assert [change["follows_divergence"] for change in report["changes"]] == [False, True, True]
    assert {shift["subject"] for shift in report["context"] if shift["topic"] == "files"} == lost

    compared = gatepost.json("diff", desk.trace, report["trace"], status=1)
    assert compared["changes"] == report["changes"]
