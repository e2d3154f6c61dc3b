"""Recordings of commands that start the harness themselves, and of policy that arrives late."""

import json

import pytest
from support import rerun
from support.desk import ALLOWED, APPROVED, DENIED_BY_RULE, REJECTED, TRACE, Desk
from support.program import RECENT_NODE, TOOLS
from support.runs import CLAUDE, CODEX, GEMINI, OPENCODE
from support.sandbox import TOP, WORKSPACE

DENIED_BY_MODE = ("denied", None, "mode")
PROMPTER = ["--permission-prompt-tool", "stdio"]

# It speaks to Claude Code as the Agent SDK does. Each line of its file has the options of a query.
PROGRAM = """#!/usr/bin/env python3
import json, subprocess, sys

def answer(request):
    if request["subtype"] == "can_use_tool":
        if "refused" in request["input"]["command"]:
            return {"behavior": "deny", "message": "Not that."}
        return {"behavior": "allow", "updatedInput": request["input"]}
    command = request["input"]["tool_input"].get("command", "")
    decision = {"hookEventName": "PreToolUse", "permissionDecision": command.rpartition("-")[2]}
    return {"hookSpecificOutput": decision} if "hook-" in command else {}

for query in json.load(open("/test/queries.json")):
    words = "claude --output-format stream-json --verbose --input-format stream-json".split()
    claude = subprocess.Popen(words + query["args"], stdin=-1, stdout=-1, cwd=query.get("cwd"))
    def send(**message):
        claude.stdin.write(json.dumps(message).encode() + b"\\n")
        claude.stdin.flush()
    hooks = {"PreToolUse": [{"hookCallbackIds": ["own"]}]}
    send(type="control_request", request_id="1", request={"subtype": "initialize", "hooks": hooks})
    send(type="user", message={"role": "user", "content": query.get("prompt", "Work.")})
    for message in map(json.loads, claude.stdout):
        if message["type"] == "result":
            break
        if message["type"] == "control_request":
            reply = {"request_id": message["request_id"], "response": answer(message["request"])}
            send(type="control_response", response={"subtype": "success", **reply})
    claude.stdin.close()
    claude.wait()
"""

PYTHON_AGENT = """import asyncio
from claude_agent_sdk import ClaudeAgentOptions, ClaudeSDKClient
from claude_agent_sdk import PermissionResultAllow, PermissionResultDeny

async def decide(tool, arguments, context):
    refused = "refused" in arguments["command"]
    return PermissionResultDeny(message="Not that.") if refused else PermissionResultAllow()

async def main():
    options = ClaudeAgentOptions(allowed_tools=["Bash(touch given)"], can_use_tool=decide)
    async with ClaudeSDKClient(options) as client:
        await client.query("Work.")
        async for _ in client.receive_response():
            pass

asyncio.run(main())
"""
NODE_AGENT = """import { query } from "@anthropic-ai/claude-agent-sdk";
const options = { allowedTools: ["Bash(touch given)"], settingSources: [] };
for await (const _ of query({ prompt: "Work.", options }));
"""


def shell(*commands):
    return [{"shell": command} for command in commands]


def record_program(desk, steps, *queries, options=""):
    desk.write(f"{TOP}/bin/program", PROGRAM)
    desk.write(f"{TOP}/queries.json", json.dumps(queries))
    desk.record(steps, "program", options=options)


def replays_the_same(desk, *options):
    report = rerun.replay(desk.gatepost, desk, *options)
    assert (report["changes"], report["context"]) == ([], [])
    assert report["compared"] == len(desk.events("tool_call")) > 0
    return report


def doubts(desk, report):
    return [e["doubt"] for e in desk.gatepost.events(report["trace"], "replay") if "doubt" in e]


def is_inconclusive(desk, reason, *options):
    report = rerun.replay(desk.gatepost, desk, *options, status=3)
    assert report["changes"] == []
    assert reason in json.dumps(report["inconclusive"])


@pytest.mark.extended
@pytest.mark.parametrize("options", ["", "--harness claude-code"])
def test_a_program_that_answers_the_questions(gatepost, options):
    desk = rerun.new_desk(gatepost, CLAUDE)
    rules = {"allow": ["Bash(touch ruled)"], "deny": ["Bash(touch denied)"]}
    desk.write("~/.claude/settings.json", json.dumps({"permissions": rules}))
    desk.write(".claude/settings.json", '{"permissions": {"deny": ["Bash(touch given)"]}}')
    words = ["approved", "refused", "ruled", "denied", "given"]
    steps = shell(*(f"touch {word}" for word in words))
    args = [*PROMPTER, "--setting-sources", "user", "--allowedTools", "Bash(touch given)"]
    steps += [{"write": "~/.claude/projects/-test-workspace/memory/MEMORY.md", "text": "Note.\n"}]
    record_program(desk, steps, {"args": args}, options=options)
    assert desk.receipts() == [APPROVED, REJECTED, ALLOWED, DENIED_BY_RULE, ALLOWED, ALLOWED]
    (start,), (launch,) = desk.events("start"), desk.events("launch")
    assert (start["frontend"], start["command"]) == (None, ["program"])
    assert (launch["frontend"], launch["version"]) == ("protocol", CLAUDE.partition("@")[2])
    assert launch["command"][-6:] == [PROMPTER[0], "", *args[2:]]
    replays_the_same(desk)


@pytest.mark.parametrize("language", ["python", "node"])
def test_a_program_on_the_agent_sdk(gatepost, language):
    python, modules = TOOLS.resolve() / "examples", TOOLS.resolve() / "examples-node/node_modules"
    node = [RECENT_NODE.parent] if RECENT_NODE.exists() else []
    desk = Desk(gatepost, CLAUDE, [python, modules, *node])
    desk.path.append(str(RECENT_NODE))
    desk.run(f"{rerun.REPOSITORY} && ln -s {modules} {TOP} && ln -s {python} {TOP}/venv")
    desk.write(f"{TOP}/agent.py", PYTHON_AGENT)
    desk.write(f"{TOP}/agent.mjs", NODE_AGENT)
    command = {"python": f"{TOP}/venv/bin/python {TOP}/agent.py", "node": f"node {TOP}/agent.mjs"}
    steps = shell("touch given", "python3 -c 1", "python3 -c '\"refused\"'")
    desk.record(steps, command[language])
    asked = [APPROVED, REJECTED] if language == "python" else [DENIED_BY_MODE] * 2
    assert desk.receipts() == [ALLOWED, *asked]
    replays_the_same(desk)


def test_a_program_with_nobody_to_ask_in_a_folder_of_its_own(gatepost):
    desk = rerun.new_desk(gatepost, CLAUDE)
    secret = "ghp_" + "a1B2c3D4e5" * 4
    settings = json.dumps({"env": {"GITHUB_TOKEN": secret}})
    args = ["--setting-sources=", "--allowedTools", "Bash(touch a)", "--settings", settings]
    record_program(desk, shell("touch a", "python3 -c 1"), {"args": args, "cwd": "app"})
    assert desk.receipts() == [ALLOWED, DENIED_BY_MODE]
    (launch,) = desk.events("launch")
    assert (launch["frontend"], launch["workspace"]["path"]) == ("headless", f"{WORKSPACE}/app")
    assert secret not in json.dumps(desk.events())
    replays_the_same(desk)
    report = rerun.replay(gatepost, desk, "--target", f"{CLAUDE}:bypass", status=1)
    assert rerun.changes(report) == [("looser", "denied", "allowed")]


def test_each_query_is_replayed_with_its_own_options(gatepost):
    desk = rerun.new_desk(gatepost, CLAUDE)
    steps = [*shell("python3 -c 1"), {"say": "Done.", "reply": "Go on."}, *shell("python3 -c 2")]
    first = {"args": ["--allowedTools", "Bash(python3 *)"]}
    second = {"args": ["--continue", "--disallowedTools", "Write"], "prompt": "Go on."}
    record_program(desk, steps, first, second)
    assert desk.receipts() == [ALLOWED, DENIED_BY_MODE]
    assert len(desk.events("launch")) == 2
    report = replays_the_same(desk)
    assert doubts(desk, report) == []
    assert [event["text"] for event in gatepost.events(report["trace"], "prompt")] == [
        "Work.",
        "Go on.",
    ]


@pytest.mark.extended
def test_a_query_under_another_front_end_is_a_doubt(gatepost):
    desk = rerun.new_desk(gatepost, CLAUDE)
    steps = [*shell("ls"), {"say": "Done.", "reply": "Go on."}, *shell("python3 -c 2")]
    second = {"args": ["--continue"], "prompt": "Go on."}
    record_program(desk, steps, {"args": PROMPTER}, second)
    assert desk.receipts() == [ALLOWED, DENIED_BY_MODE]
    is_inconclusive(desk, "started again with another front end")


@pytest.mark.extended
@pytest.mark.parametrize("decision", ["deny", "allow", "ask"])
def test_a_hook_of_the_program_is_a_doubt_and_no_change(gatepost, decision):
    desk = rerun.new_desk(gatepost, CLAUDE)
    mode = "default" if decision == "allow" else "acceptEdits"
    query = {"args": [*PROMPTER, "--permission-mode", mode]}
    record_program(desk, shell(f"touch hook-{decision}"), query)
    is_inconclusive(desk, "the program that drove the harness")


def test_options_that_cannot_be_known_make_a_difference_inconclusive(gatepost):
    """This release writes over its command line."""
    desk = rerun.new_desk(gatepost, "claude-code@2.1.101")
    query = {"args": ["--disallowedTools", "Bash(ls *)"]}
    record_program(desk, shell("ls app"), query)
    (launch,) = desk.events("launch")
    assert (launch["version"], launch["frontend"]) == ("2.1.101", None)
    is_inconclusive(desk, "does not show the options")


@pytest.mark.parametrize(
    ("target", "name", "command"),
    [
        (CLAUDE, "claude", "-p Work. --allowedTools Bash"),
        (CODEX, "work", 'codex "$@" exec -s danger-full-access Work.'),
        pytest.param(GEMINI, "work", "gemini --yolo -p Work.", marks=pytest.mark.extended),
        pytest.param(OPENCODE, "work", "opencode run Work.", marks=pytest.mark.extended),
    ],
)
def test_a_wrapper_script_with_options_of_its_own(gatepost, target, name, command):
    desk = rerun.new_desk(gatepost, target)
    real = f"{TOP}/bin/claude " if name == "claude" else ""
    desk.write(f"{TOP}/own/{name}", f"#!/bin/sh\n{real}{command}\n")
    options = "" if name == "claude" else f"--harness {target.partition('@')[0]}"
    step = {"shell": 'python3 -c \'open("made.txt", "w")\''}
    desk.record([step], f"{TOP}/own/{name}", options=options)
    assert desk.receipts() == [ALLOWED]
    assert [launch["frontend"] for launch in desk.events("launch")] == ["headless"]
    assert doubts(desk, replays_the_same(desk)) == []


def test_a_harness_whose_output_is_piped_is_headless(gatepost):
    desk = rerun.new_desk(gatepost, CLAUDE)
    desk.work(shell("python3 -c 1"), f"gatepost record -o {TRACE} -- claude Work. | cat")
    assert (desk.events("start")[0]["frontend"], desk.events("launch")) == ("headless", [])
    assert desk.receipts() == [DENIED_BY_MODE]
    replays_the_same(desk)


def test_server_policy_that_is_fetched_at_the_start_is_in_force(gatepost):
    desk = rerun.new_desk(gatepost, CLAUDE)
    del desk.env["ANTHROPIC_BASE_URL"]
    desk.behind_proxy("api.anthropic.com")
    served = {"uuid": "u", "checksum": "c", "settings": {"permissions": {"deny": ["Bash(ls *)"]}}}
    desk.write(f"{TOP}/served/api/claude_code/settings", json.dumps(served))
    # It takes the place of this file.
    desk.write("/etc/claude-code/managed-settings.json", '{"permissions": {"deny": ["Bash(pwd)"]}}')
    desk.record(shell("ls app", "pwd"), "claude -p Work.")
    assert desk.receipts() == [DENIED_BY_RULE, ALLOWED]
    (launch,) = desk.events("launch")
    assert ["Bash(ls *)" in file["text"] for file in launch["policy_files"]] == [True]
    replays_the_same(desk)


@pytest.mark.extended
def test_a_folder_that_is_trusted_at_the_start_is_trusted_in_the_replay(gatepost):
    desk = rerun.new_desk(gatepost, CODEX)
    config = desk.host_path("~/.codex/config.toml")
    config.write_text(config.read_text().replace(WORKSPACE, "/elsewhere"))
    desk.write(".codex/rules/own.rules", 'prefix_rule(pattern=["ls"], decision="forbidden")')
    moves = [["(?i)trust", "Enter"], ["All over", "C-d", "C-d"]]
    desk.record([*shell("ls app"), {"say": "All over."}], "codex Work.", moves)
    assert desk.receipts() == [DENIED_BY_RULE]
    replays_the_same(desk)


@pytest.mark.extended
def test_a_worktree_that_the_harness_makes_is_the_workspace(gatepost):
    desk = rerun.new_desk(gatepost, CLAUDE)
    desk.record(shell("touch made.txt"), "claude -p Work. -w topic --allowedTools Bash")
    assert desk.events("launch")[-1]["workspace"]["path"] == f"{WORKSPACE}/.claude/worktrees/topic"
    assert [event["changed"] for event in desk.events("files")] == [["made.txt"]]
    replays_the_same(desk)


@pytest.mark.extended
def test_a_query_in_another_folder_is_no_change(gatepost):
    desk = rerun.new_desk(gatepost, CLAUDE)
    steps = [*shell("ls"), {"say": "Done.", "reply": "Go on."}, *shell("touch made.txt")]
    session = "11111111-1111-4111-8111-111111111111"
    first = {"args": ["--session-id", session, "--allowedTools", "Bash"]}
    transcript = f"/test/home/.claude/projects/-test-workspace/{session}.jsonl"
    second = {
        "args": ["--resume", transcript, "--allowedTools", "Bash"],
        "prompt": "Go on.",
        "cwd": "app",
    }
    record_program(desk, steps, first, second)
    assert (desk.workspace / "app/made.txt").exists()
    report = rerun.replay(gatepost, desk, status=3)
    assert report["changes"] == []
    assert "another working folder" in json.dumps(report["gaps"])
