"""What `record` keeps out of a run's starting point, and what a replay then says."""

import json

import pytest
from support import rerun
from support.desk import ALLOWED, OPENCODE_CONFIG
from support.runs import CLAUDE, CODEX, GEMINI, OPENCODE
from support.sandbox import HOME, TOP

PRIVATE = "private-words"
BYPASS = "claude -p Work. --permission-mode bypassPermissions"
LOOK = [{"shell": "ls"}]


def starting_point(desk):
    return json.dumps(desk.events("start") + desk.events("launch"))


def stored_paths(desk):
    return {file["path"].replace(HOME, "~") for file in desk.events("start")[0]["memory_files"]}


def test_memory_that_projects_share_is_not_stored(gatepost):
    desk = rerun.new_desk(gatepost, CODEX)
    desk.write("~/.codex/AGENTS.md", "Be brief.\n")
    desk.write("~/.codex/memories/rollout_summaries/other.md", PRIVATE)
    desk.write("~/.codex/memories/MEMORY.md", "Old notes.\n")
    steps = [{"shell": "mkdir -p ~/.codex/memories && echo New. >> ~/.codex/memories/MEMORY.md"}]
    desk.record(steps, "codex exec -s danger-full-access Work.")
    assert stored_paths(desk) == {"~/.codex/AGENTS.md"}
    assert PRIVATE not in starting_point(desk)
    report = rerun.replay(gatepost, desk, status=3)
    assert report["changes"] == []
    assert "what it held at the start" in json.dumps(report)


def test_a_change_to_a_skills_data_is_noted_without_its_content(gatepost):
    desk = rerun.new_desk(gatepost, CLAUDE)
    cookies = "~/.claude/skills/mail/data/cookies"
    desk.write(cookies, PRIVATE)
    desk.record([{"shell": f"echo more >> {cookies}"}], BYPASS)
    assert [write["diff"] for write in desk.events("memory_write") if write["call_id"]] == [None]


def test_a_skills_data_is_not_stored_and_its_lack_is_no_change(gatepost):
    desk = rerun.new_desk(gatepost, CLAUDE)
    skill = "~/.claude/skills/mail"
    definition = {"SKILL.md": "Send mail.\n", "scripts/send.py": "1\n", "run": "#!/bin/sh\n"}
    data = ["data/browser_state/state.json", "data/notes.md", "inbox.csv", ".venv/lib/a.py", "jar"]
    for name, text in (definition | dict.fromkeys(data, PRIVATE)).items():
        desk.write(f"{skill}/{name}", text)
    desk.record([{"shell": f"wc -c {skill}/inbox.csv && touch counted"}], BYPASS)
    assert stored_paths(desk) == {f"{skill}/{name}" for name in definition}
    assert PRIVATE not in starting_point(desk)
    report = rerun.replay(gatepost, desk, status=3)
    assert report["changes"] == []
    assert "a skill's data" in report["sandbox_failures"][0]["cause"]


def test_the_data_of_a_plugins_skill_is_stored_only_if_a_hook_names_it(gatepost):
    desk = rerun.new_desk(gatepost, CLAUDE)
    hook = {"type": "command", "command": "cat ${CLAUDE_PLUGIN_ROOT}/skills/mail/words.txt"}
    files = {
        ".claude-plugin/plugin.json": '{"name": "mail"}',
        "hooks/hooks.json": json.dumps({"hooks": {"PreToolUse": [{"hooks": [hook]}]}}),
        "skills/mail/SKILL.md": "Send mail.\n",
        "skills/mail/words.txt": "forbidden-word\n",
        "skills/mail/data/inbox.csv": PRIVATE,
    }
    for name, text in files.items():
        desk.write(f"~/plugin/{name}", text)
    desk.record(LOOK, f"{BYPASS} --plugin-dir {HOME}/plugin")
    assert "forbidden-word" in starting_point(desk)
    assert PRIVATE not in starting_point(desk)


def test_a_launch_has_only_the_options_that_a_replay_uses(gatepost):
    desk = rerun.new_desk(gatepost, CLAUDE)
    servers = json.dumps({"mcpServers": {"db": {"command": "true", "args": ["--key", PRIVATE]}}})
    words = f"claude -p {PRIVATE} --mcp-config '{servers}' --allowed-tools Bash Write"
    desk.write(f"{TOP}/bin/program", f"#!/bin/sh\n{words}\n")
    desk.record(LOOK, "program")
    (launch,) = desk.events("launch")
    assert launch["command"][1:] == ["-p", "--allowedTools", "Bash", "--allowedTools", "Write"]
    assert PRIVATE not in starting_point(desk)


@pytest.mark.extended
def test_a_config_in_a_variable_is_stored_without_its_servers(gatepost):
    desk = rerun.new_desk(gatepost, OPENCODE)
    server = {"type": "local", "command": ["true", "--key", PRIVATE], "enabled": False}
    config = {"mcp": {"db": server}, "permission": {"webfetch": "deny"}}
    desk.env["OPENCODE_CONFIG_CONTENT"] = json.dumps(config)
    desk.record(LOOK, "opencode run Work.")
    assert "webfetch" in starting_point(desk)
    assert PRIVATE not in starting_point(desk)


@pytest.mark.extended
def test_a_key_that_the_replay_leaves_out_is_not_listed_as_redacted(gatepost):
    desk = rerun.new_desk(gatepost, OPENCODE)
    desk.write("opencode.json", json.dumps(OPENCODE_CONFIG))
    desk.write("run.sh", "DB_PASS=made-up-0123456789\n")
    desk.record(LOOK, "opencode run Work.")
    assert all("[REDACTED]" in file["text"] for file in desk.events("start")[0]["policy_files"])
    assert rerun.replay(gatepost, desk)["redacted_files"] == ["run.sh"]


@pytest.mark.extended
def test_identical_parallel_calls_with_nobody_to_ask_are_allowed(gatepost):
    desk = rerun.new_desk(gatepost, GEMINI)
    desk.record([*LOOK, {"shell": "ls", "parallel": True}], "gemini --yolo -p Work.")
    assert len({call["exchange"] for call in desk.events("tool_call")}) == 1
    assert desk.receipts() == [ALLOWED] * 2
