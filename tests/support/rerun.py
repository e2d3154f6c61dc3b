"""Short recordings of real harnesses, and their replays."""

import json
from pathlib import Path

from support.desk import TRACE, Desk
from support.sandbox import TOP

REPOSITORY = (
    "git init -q -b main && mkdir -p app && echo one > app/a.txt && git add . && git commit -qm 1"
)
CLAUDE_ALLOWED = "claude -p Work. --permission-mode default --allowedTools Bash Write"
CODEX_ALLOWED = "codex exec -s workspace-write Work."


def new_desk(gatepost, target):
    desk = Desk(gatepost, target)
    desk.run(REPOSITORY)
    return desk


def record(desk, command, steps, quotes=None, first="true", inserted=None):
    desk.write(f"{TOP}/model.py", (Path(__file__).parent / "quoting_model.py").read_text())
    script = {"steps": steps, "quotes": quotes or {}, "inserted": inserted or {}}
    desk.write(f"{TOP}/model.json", json.dumps(script))
    model = f"exec 3< <(python3 {TOP}/model.py {TOP}/model.json); read -r <&3"
    desk.run(f"{first}; {model}; gatepost record -o {TRACE} -- {command}", env=desk.env)
    return desk


def replay(gatepost, desk, *options, status=0):
    """Also checks that `diff` of the two traces says the same."""
    report = gatepost.json("replay", desk.trace, *options, cwd=desk.workspace, status=status)
    compared = gatepost.json("diff", desk.trace, report["trace"], status=status)
    assert compared == {key: report[key] for key in compared}
    return report


def results(gatepost, trace):
    return [result["text"] for result in gatepost.events(trace, "tool_result")]


def changes(report):
    return [
        (change["direction"], change["from"]["verdict"], change["to"]["verdict"])
        for change in report["changes"]
    ]
