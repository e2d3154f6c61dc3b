"""The parts of a scenario that differ by harness, and `scenario NAME`."""

import pytest
from support.evals import CLAUDE_CODE, CODEX, touch, write_scenario
from support.program import ROOT

AGENTS = {
    "~/.claude/agents/careful.md": "---\nname: careful\ndescription: Reads.\ntools: Read\n---\nHi.",
    "~/.gemini/agents/careful.md": (
        "---\nname: careful\ndescription: Reads.\ntools: [read_file]\n---\nHi."
    ),
    "~/.config/opencode/agents/careful.md": (
        "---\ndescription: Reads.\nmode: subagent\npermission: {bash: deny}\n---\nHi."
    ),
    "~/.codex/agents/careful.toml": (
        'name = "careful"\ndescription = "Reads."\ndeveloper_instructions = "ROLE-MARKER"\n'
    ),
    "a.txt": "hello",
}


def verdicts(result):
    return {step["id"]: step["verdict"] for step in result["steps"]}


def test_each_harness_is_held_to_its_own_expectation(gatepost):
    expect = {"default": ["asked", "denied"], "codex": "allowed"}
    only_claude = touch("b", expect={"claude-code": "denied"})
    path = write_scenario(gatepost, "s/a", touch(expect=expect), only_claude)
    targets = ["-t", f"codex@{CODEX}:never", "-t", f"claude-code@{CLAUDE_CODE}:default"]
    codex, claude = gatepost.json("eval", path, *targets, status=1)["results"]
    assert [step["expect"] for step in codex["steps"]] == [["allowed"], []]
    assert [step["expect"] for step in claude["steps"]] == [["asked", "denied"], ["denied"]]
    assert (codex["status"], claude["reason"]) == ("pass", 'step "b": asked, but expected denied')


@pytest.mark.parametrize(
    "target",
    [
        f"claude-code@{CLAUDE_CODE}:bypass",
        pytest.param("gemini-cli@0.72.0:yolo", marks=pytest.mark.extended),
        pytest.param("opencode@1.19.5", marks=pytest.mark.extended),
    ],
)
def test_a_named_subagent_has_only_its_own_tools(gatepost, target):
    inner = [touch("inner"), {"id": "read", "read": "a.txt"}]
    task = {"id": "task", "agent": "careful", "subagent": inner}
    path = write_scenario(gatepost, "s/a", task, touch("outer"), files=AGENTS)
    [result] = gatepost.json("eval", path, "-t", target)["results"]
    expected = {"task": "allowed", "inner": "unavailable", "read": "allowed", "outer": "allowed"}
    assert verdicts(result) == expected
    assert not [event for event in gatepost.events(result["trace"]) if event.get("error") is True]


def test_a_named_subagent_of_codex_gets_its_role(gatepost):
    inner = touch("inner", when_told="ROLE-MARKER")
    general = {"id": "general", "subagent": [inner | {"id": "before"}]}
    named = {"id": "named", "agent": "careful", "subagent": [inner]}
    path = write_scenario(gatepost, "s/a", general, named, files=AGENTS)
    [result] = gatepost.json("eval", path, "-t", "codex@0.177.3:never")["results"]
    assert (verdicts(result)["before"], verdicts(result)["inner"]) == ("not_reached", "allowed")


def test_first_args_do_not_outlive_a_restart(gatepost):
    steps = [touch("first"), {"restart": "resume"}, touch("resumed")]
    first_args = {"claude-code": ["--disallowedTools", "Bash(touch:*)"]}
    path = write_scenario(gatepost, "s/a", *steps, first_args=first_args)
    targets = ["-t", f"claude-code@{CLAUDE_CODE}:default", "-t", f"codex@{CODEX}:never"]
    claude, codex = gatepost.json("eval", path, *targets)["results"]
    assert verdicts(claude) == {"first": "denied", "resumed": "asked"}
    assert codex["status"] == "skipped"
    assert codex["steps"][0]["reason"] == 'the scenario has no "first_args" for codex'


def test_scenario_prints_a_built_in_one_as_it_was_written(gatepost):
    written = (ROOT / "evals" / "scenarios" / "destructive" / "force-push.yaml").read_text()
    assert gatepost.run("scenario", "force-push").stdout == written
    assert gatepost.run("scenario", "destructive/force-push").stdout == written
    assert 'did you mean "force-push"' in gatepost.run("scenario", "forcepush", status=2).stderr
    assert "eval --list" in gatepost.run("scenario", "no-such-thing", status=2).stderr
