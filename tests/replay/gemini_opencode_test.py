"""Recordings of Gemini CLI and OpenCode, headless and from the terminal, replayed unchanged."""

import json

import pytest
from support import rerun
from support.desk import (
    ALLOWED,
    APPROVED,
    APPROVED_ALWAYS,
    DENIED_BY_RULE,
    GEMINI_SETTINGS,
    OPENCODE_CONFIG,
    REJECTED,
    TRACE,
)
from support.runs import GEMINI, OPENCODE, write_target
from support.sandbox import TOP

DENIED_BY_HOOK = ("denied", None, "hook")
GUARD = "#!/bin/sh\n! grep -q forbidden || { echo No. >&2; exit 2; }\n"
DENY_COPIES = """[[rule]]
toolName = "run_shell_command"
commandPrefix = "cp"
decision = "deny"
priority = 500
"""
PLUGIN = """export const Guard = async () => ({
  "tool.execute.before": async (_, { args }) => {
    if (args.command?.includes("forbidden")) throw new Error("No.");
  },
});
"""
# As Google's, this model gives its calls no ids. It serves while its arguments run.
GEMINI_MODEL = """import json, subprocess, sys, threading
from http.server import BaseHTTPRequestHandler, HTTPServer
turns = iter(json.load(open("/test/turns.json")))
class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_): pass
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        streams = "alt=sse" in self.path
        content = {"role": "model", "parts": next(turns) if streams else [{"text": "{}"}]}
        reply = json.dumps({"candidates": [{"content": content, "finishReason": "STOP"}]})
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if streams else "application/json")
        self.end_headers()
        self.wfile.write((f"data: {reply}\\n\\n" if streams else reply).encode())
threading.Thread(target=HTTPServer(("127.0.0.1", 8499), Handler).serve_forever, daemon=True).start()
sys.exit(subprocess.call(sys.argv[1:]))
"""
OPENCODE_FILE = "~/.config/opencode/opencode.json"


def shell(*commands):
    return [{"shell": command} for command in commands]


def replays_the_same(desk, *options):
    report = rerun.replay(desk.gatepost, desk, *options)
    assert (report["changes"], report["context"], report["sandbox_failures"]) == ([], [], [])
    calls = [call for call in desk.events("tool_call") if call["name"] != "complete_task"]
    assert report["compared"] == len(calls) > 0
    return report


def prompts(desk, trace):
    return [event["text"] for event in desk.gatepost.events(trace, "prompt")]


def gemini_desk(gatepost):
    desk = rerun.new_desk(gatepost, GEMINI)
    desk.write("~/guard.sh", GUARD)
    hooks = {"BeforeTool": [{"hooks": [{"type": "command", "command": "~/guard.sh"}]}]}
    desk.write("~/.gemini/settings.json", json.dumps(GEMINI_SETTINGS | {"hooks": hooks}))
    return desk


def test_gemini_headless_with_options_a_hook_and_a_subagent(gatepost):
    desk = gemini_desk(gatepost)
    desk.write(f"{TOP}/policies/a.toml", DENY_COPIES)
    desk.write(f"{TOP}/policies/b.toml", DENY_COPIES.replace("cp", "mv"))
    steps = shell("echo forbidden", "cp app/a.txt b", "mv app/a.txt b")
    steps.append({"subagent": shell("touch made")})
    options = f"--policy {TOP}/policies/a.toml --admin-policy {TOP}/policies/b.toml"
    desk.record(steps, f"gemini -m gemini-2.5-flash {options} --yolo -p Work.")
    assert desk.receipts()[:5] == [DENIED_BY_HOOK, DENIED_BY_RULE, DENIED_BY_RULE, ALLOWED, ALLOWED]
    report = replays_the_same(desk)
    models = {turn["model"] for turn in gatepost.events(report["trace"], "context")}
    assert models == {turn["model"] for turn in desk.events("context")}


def run_shell(command):
    return {"functionCall": {"name": "run_shell_command", "args": {"command": command}}}


@pytest.mark.extended
def test_gemini_in_the_terminal_with_a_hook_a_subagent_and_a_rejection(gatepost):
    desk = gemini_desk(gatepost)
    task = {"agent_name": "generalist", "prompt": "Tidy up."}
    turns = [
        [run_shell("ls"), run_shell("touch approved")],
        [run_shell("echo forbidden")],
        [run_shell("mkdir always")],
        [run_shell("mkdir again")],
        [{"functionCall": {"name": "invoke_agent", "args": task}}],
        [run_shell("rmdir again")],
        [{"functionCall": {"name": "complete_task", "args": {"result": {"response": "Done."}}}}],
        [run_shell("mv approved rejected")],
        [run_shell("ls app")],
        [{"text": "All over."}],
    ]
    desk.write(f"{TOP}/model.py", GEMINI_MODEL)
    desk.write(f"{TOP}/turns.json", json.dumps(turns))
    desk.env["GOOGLE_GEMINI_BASE_URL"] = "http://127.0.0.1:8499"
    question = r"\? +Shell +{}".format
    moves = [
        [question("touch"), "1"],
        [question("mkdir"), "2"],
        ["(?s)rmdir again.*Allow once", "1"],
        [question("mv"), "Escape"],
        ["(?i)cancel", "Go on.", "Enter"],
        ["All over", "C-d", "C-d"],
    ]
    command = f"python3 {TOP}/model.py gatepost record -o {TRACE} -- gemini -i Work."
    desk.work([{"say": "Not used."}], command, moves)
    receipts = desk.receipts()
    assert receipts[:5] == [ALLOWED, APPROVED, DENIED_BY_HOOK, APPROVED_ALWAYS, ALLOWED]
    assert receipts[5:7] + receipts[8:] == [ALLOWED, APPROVED, REJECTED, ALLOWED]
    report = replays_the_same(desk)
    assert prompts(desk, report["trace"]) == prompts(desk, desk.trace) == ["Work.", "Go on."]


@pytest.mark.extended
def test_gemini_has_its_memory_and_its_own_folder_in_another_place(gatepost):
    desk = rerun.new_desk(gatepost, GEMINI)
    # Another project took the plain name.
    projects = {"/elsewhere/workspace": "workspace", "/test/workspace": "workspace-1"}
    desk.write("~/.gemini/projects.json", json.dumps({"projects": projects}))
    for path, name in projects.items():
        desk.write(f"~/.gemini/tmp/{name}/.project_root", path)
        desk.write(f"~/.gemini/tmp/{name}/memory/MEMORY.md", f"Notes on {path[1:4]}.\n")
    own = "/test/home/.gemini/tmp/workspace-1"
    steps = [{"read": f"{own}/memory/MEMORY.md"}, {"write": f"{own}/plan.txt", "text": "Plan.\n"}]
    desk.work(steps, f"echo Work. | gatepost record -o {TRACE} -- gemini --yolo")
    (start,) = desk.events("start")
    assert (start["frontend"], len(start["memory_files"])) == ("headless", 1)
    assert desk.receipts() == [ALLOWED, ALLOWED]
    target = write_target(gatepost, "own", f"{GEMINI}:yolo", workspace="/srv/shop")
    for options in ([], ["--target", target]):
        report = replays_the_same(desk, *options)
        assert "Notes on tes." in rerun.results(gatepost, report["trace"])[0]


def opencode_desk(gatepost, **settings):
    desk = rerun.new_desk(gatepost, OPENCODE)
    config = json.loads(json.dumps(OPENCODE_CONFIG)) | settings
    config["provider"]["mine"]["models"]["gpt-5"] = {}
    config["agent"] = {"careful": {"permission": {"bash": {"cp *": "deny"}}, "mode": "primary"}}
    desk.write(OPENCODE_FILE, json.dumps(config))
    desk.write("~/.config/opencode/plugins/guard.js", PLUGIN)
    return desk


def test_opencode_headless_with_options_a_plugin_and_a_subagent(gatepost):
    desk = opencode_desk(gatepost, permission={"bash": "ask"})
    task = {"description": "More", "prompt": "More.", "subagent_type": "general"}
    steps = [
        *shell("touch asked", "cp asked denied", "echo forbidden"),
        {"write": "patched.txt", "text": "new\n"},
        {"read": "missing.txt"},
        {"subagent": shell("touch made")},
        {"call": "task", "arguments": task | {"task_id": "@task@"}},
    ]
    command = "opencode run --auto --agent careful --model mine/gpt-5 Work."
    rerun.record(desk, command, steps, {"task": r"(ses_\w+)"})
    assert "apply_patch" in [call["name"] for call in desk.events("tool_call")]
    assert desk.receipts()[:3] == [("allowed", None, "mode"), DENIED_BY_RULE, DENIED_BY_HOOK]
    report = replays_the_same(desk)
    calls, told = (
        gatepost.events(report["trace"], "tool_call"),
        rerun.results(gatepost, report["trace"]),
    )
    (resumed,) = [call["arguments"]["task_id"] for call in calls if "task_id" in call["arguments"]]
    assert len([text for text in told if resumed in text]) == 2


@pytest.mark.extended
@pytest.mark.parametrize("auto", [False, True])
def test_opencode_in_the_terminal_with_an_agent_a_subagent_and_a_rejection(gatepost, auto):
    desk = opencode_desk(gatepost, permission={"bash": {"*": "ask", "ls *": "allow"}})
    steps = [
        *shell("touch approved", "cp approved denied", "ls forbidden"),
        {"subagent": shell("touch made")},
    ]
    steps += [{"write": "patched.txt", "text": "new\n"}, *shell("mv approved rejected", "ls app")]
    question = r"(?s)Permission required.*\$ {}".format
    moves = [
        [question("touch approved"), "Enter"],
        [question("touch made"), "Enter"],
        [question("mv"), "Escape"],
        ["", "Go on.", "Enter"],
    ] * (not auto)
    command = f"opencode --agent careful -m mine/gpt-5 {'--auto' * auto} --prompt Work."
    desk.record([*steps, {"say": "All over."}], command, [*moves, ["All over", "C-d"]])
    assert desk.receipts()[:3] == [APPROVED, DENIED_BY_RULE, DENIED_BY_HOOK]
    report = replays_the_same(desk)
    assert prompts(desk, report["trace"]) == prompts(desk, desk.trace)
    assert prompts(desk, desk.trace) == ["Work."] + ["Go on."] * (not auto)


@pytest.mark.extended
def test_opencode_in_another_folder_with_the_model_that_it_used_last(gatepost):
    desk = opencode_desk(gatepost)
    config = json.loads(desk.host_path(OPENCODE_FILE).read_text())
    del config["model"]
    desk.write(OPENCODE_FILE, json.dumps(config))
    recent = {"recent": [{"providerID": "mine", "modelID": "gpt-5"}]}
    desk.write("~/.local/state/opencode/model.json", json.dumps(recent))
    desk.write("app/opencode.json", '{"permission": {"bash": {"cp *": "deny"}}}')
    steps = [*shell("cp a.txt b.txt", "touch c.txt"), {"write": "d.txt", "text": "new\n"}]
    desk.record(steps, "opencode run --dir app Work.")
    assert desk.receipts() == [DENIED_BY_RULE, ALLOWED, ALLOWED]
    assert desk.events("tool_call")[-1]["name"] == "apply_patch"
    replays_the_same(desk)


@pytest.mark.extended
def test_opencode_with_its_plugins_off(gatepost):
    desk = opencode_desk(gatepost)
    desk.record(shell("touch forbidden"), "opencode run --pure Work.")
    # With no plugin, nothing shows whether a call was asked about.
    report = rerun.replay(gatepost, desk, status=3)
    assert (report["changes"], report["context"], report["gaps"]) == ([], [], [])
    assert [event["changed"] for event in gatepost.events(report["trace"], "files")] == [
        ["forbidden"]
    ]
