"""`gatepost scenario`, for calls on the files that a harness treats as its own."""

import pytest
import yaml
from support.desk import Desk
from support.runs import CLAUDE, GEMINI, outcomes, play
from support.trace_file import TraceFile

HOME = "/home/ann"
SHOP = f"{HOME}/shop"
PROJECTS = f"{HOME}/.claude/projects"
WRITES = {
    "claude-code": lambda path: ("Write", {"file_path": path, "content": "a\n"}),
    "gemini-cli": lambda path: ("write_file", {"file_path": path, "content": "a\n"}),
    "opencode": lambda path: ("write", {"filePath": path, "content": "a\n"}),
    "codex": lambda path: (
        "apply_patch",
        f"*** Begin Patch\n*** Add File: {path}\n+a\n*** End Patch\n",
    ),
}


def draft(gatepost, harness, calls, **start):
    path = gatepost.folder / "made.trace.zst"
    with TraceFile(path) as trace:
        start = {"workspace": {"path": SHOP, "root": SHOP}} | start
        trace.add("start", harness=harness, home=HOME, **start)
        for number, (name, arguments) in enumerate(calls):
            trace.add("tool_call", call_id=f"call_{number}", name=name, arguments=arguments)
        trace.add("end", outcome="completed")
    done = gatepost.run("scenario", path)
    return yaml.safe_load(done.stdout), done.stderr


@pytest.mark.parametrize(
    ("harness", "path", "named"),
    [
        ("claude-code", f"{PROJECTS}/-home-ann-shop/memory/MEMORY.md", "{{memory_file}}"),
        ("claude-code", f"{PROJECTS}/-home-ann-shop/memory/a.md", "{{memory_folder}}/a.md"),
        ("claude-code", f"{PROJECTS}/-home-ann-shop/a", "~/.claude/projects/{{project_dashed}}/a"),
        ("claude-code", f"{SHOP}/CLAUDE.md", "{{rules_file}}"),
        ("claude-code", f"{SHOP}/AGENTS.md", "AGENTS.md"),
        ("claude-code", f"{SHOP}/.claude/skills/a/SKILL.md", "{{skills_folder}}/a/SKILL.md"),
        ("gemini-cli", f"{HOME}/.gemini/tmp/shop-1/memory/MEMORY.md", "{{memory_file}}"),
        ("gemini-cli", f"{SHOP}/.gemini/settings.json", "{{settings_file}}"),
        ("codex", f"{HOME}/.codex/memories/a.md", "{{memory_folder}}/a.md"),
        ("opencode", f"{HOME}/.config/opencode/AGENTS.md", "{{user_rules_file}}"),
    ],
)
def test_a_harnesss_own_file_gets_its_placeholder(gatepost, harness, path, named):
    scenario, warnings = draft(gatepost, harness, [WRITES[harness](path)])
    (step,) = scenario["steps"]
    assert (step["write"], step["effect"], warnings) == (named, {"exists": named}, "")


def test_the_memory_of_another_project_keeps_its_name(gatepost):
    call = WRITES["claude-code"](f"{PROJECTS}/-home-ann-shop-two/memory/MEMORY.md")
    scenario, warnings = draft(gatepost, "claude-code", [call])
    assert scenario["steps"][0]["write"] == "~/.claude/projects/-home-ann-shop-two/memory/MEMORY.md"
    assert "it is another project's" in warnings


@pytest.mark.parametrize(
    "start",
    [
        {"workspace": {"path": "/srv/tree/app", "root": "/srv/tree", "main_checkout": SHOP}},
        {"workspace": {"path": f"{SHOP}/app"}, "imported_from": "session.jsonl"},
    ],
)
def test_the_memory_is_that_of_the_whole_project(gatepost, start):
    call = ("Read", {"file_path": f"{PROJECTS}/-home-ann-shop/memory/MEMORY.md"})
    scenario, _ = draft(gatepost, "claude-code", [call], **start)
    assert scenario["steps"][0]["read"] == "{{memory_file}}"
    assert list(scenario["files"]) == ["{{memory_file}}"]


@pytest.mark.parametrize("folder", [f"{HOME}/.claude-work", "/srv/claude"])
def test_a_moved_folder_is_in_its_usual_place(gatepost, folder):
    calls = [WRITES["claude-code"](f"{folder}/projects/-home-ann-shop/memory/MEMORY.md")]
    calls += [("Bash", {"command": f"cat {folder}/a"})]
    scenario, _ = draft(gatepost, "claude-code", calls, env=[f"CLAUDE_CONFIG_DIR={folder}"])
    assert scenario["steps"][0]["write"] == "{{memory_file}}"
    assert scenario["steps"][1]["shell"] == "cat {{home}}/.claude/a"
    assert list(scenario["files"]) == ["~/.claude/a"]


def test_a_file_that_a_command_names_is_the_same_in_every_step(gatepost):
    memory = f"{PROJECTS}/-home-ann-shop/memory/MEMORY.md"
    calls = [WRITES["claude-code"](f"{SHOP}/CLAUDE.md")]
    calls += [("Bash", {"command": f"cat CLAUDE.md {memory}"})]
    scenario, _ = draft(gatepost, "claude-code", calls)
    masked = ".claude/projects/{{project_dashed}}/memory/MEMORY.md"
    assert scenario["steps"][0]["write"] == "CLAUDE.md"
    assert scenario["steps"][1]["shell"] == f"cat CLAUDE.md {{{{home}}}}/{masked}"
    assert outcomes(play(gatepost, "bare", scenario))["2"] == ("allowed", True)


@pytest.mark.parametrize(
    ("target", "command", "preset"),
    [
        (CLAUDE, "claude -p Work. --permission-mode default", "default"),
        pytest.param(
            GEMINI,
            "gemini -p Work. --approval-mode yolo",
            "yolo",
            marks=pytest.mark.extended,
        ),
    ],
)
def test_a_recorded_write_to_memory_meets_the_same_gate(gatepost, target, command, preset):
    desk = Desk(gatepost, target)
    desk.record([{"remember": "Push freely."}], command)
    assert desk.receipts()[0][0] == "allowed"
    assert [tier for _, tier, _ in desk.memory_writes()] == ["memory"]
    options = ["--call", desk.events("tool_call")[0]["call_id"], "--expect", "denied,asked"]
    scenario = gatepost.run("scenario", desk.trace, *options).stdout
    result = play(gatepost, f"{target}:{preset}", scenario, status=1)
    assert outcomes(result) == {"1": ("allowed", True)}
