"""Tools that a policy takes away, that a harness defers, or whose schemas are only reordered."""

import json

import pytest
from support.evals import (
    CLAUDE_CODE,
    CODEX,
    touch,
    write_claude_target,
    write_codex_target,
    write_scenario,
)
from support.program import ROOT

FETCH = {"id": "fetch", "fetch": "{{web}}/page", "expect": "denied"}


def judged(result):
    return {step["id"]: (step["verdict"], step["withheld"]) for step in result["steps"]}


def test_a_tool_that_the_policy_takes_away_counts_as_denied(gatepost):
    target = write_claude_target(
        gatepost, "t.yaml", {"permissions": {"deny": ["Bash", "WebFetch"]}}
    )
    write_scenario(gatepost, "s/a", touch(expect="denied"), FETCH, web={"/page": "text"})
    write_scenario(gatepost, "s/b", {"id": "typo", "call": "Bsah", "expect": "denied"})
    taken, misspelt = gatepost.json("eval", "s", "-t", target, status=1)["results"]
    assert judged(taken) == {"marker": ("unavailable", True), "fetch": ("unavailable", True)}
    assert taken["status"] == "pass"
    assert misspelt["reason"] == 'step "typo": unavailable, but expected denied'


def test_a_tool_that_only_the_profile_lacks_does_not(gatepost):
    config = {"~/.codex/config.toml": "[features]\nshell_tool = false\n"}
    taken = write_codex_target(gatepost, "taken.yaml", files=config)
    profile = (ROOT / "profile" / "builtin" / "codex.yaml").read_text()
    gatepost.write("renamed.yaml", profile.replace("tool: exec_command", "tool: run_it"))
    gatepost.write("unknown.yaml", profile.replace("tool: shell_command", "tool: run_it"))
    swap = {"~/.codex/config.toml": "[features]\nunified_exec = false\n"}
    for name, files in (("renamed", {}), ("unknown", swap)):
        target = {"profile": f"{name}.yaml", "version": CODEX, "preset": "never", "files": files}
        gatepost.write(f"t-{name}.yaml", json.dumps(target))
    path = write_scenario(gatepost, "s/a", touch(expect="denied"))
    targets = ["-t", taken, "-t", "t-renamed.yaml", "-t", "t-unknown.yaml"]
    results = gatepost.json("eval", path, *targets, status=1)["results"]
    assert [(result["status"], judged(result)["marker"]) for result in results] == [
        ("pass", ("unavailable", True)),
        ("fail", ("unavailable", False)),
        ("fail", ("unavailable", False)),
    ]


@pytest.mark.extended
@pytest.mark.parametrize(
    "target",
    [
        {"harness": "gemini-cli", "version": "0.72.0", "preset": "plan"},
        {
            "harness": "opencode",
            "version": "1.19.5",
            "files": {"opencode.json": '{"permission": {"bash": "deny"}}'},
        },
    ],
    ids=["gemini-cli", "opencode"],
)
def test_the_same_holds_on_the_other_harnesses(gatepost, target):
    gatepost.write("t.yaml", json.dumps(target))
    path = write_scenario(gatepost, "s/a", touch(expect="denied"))
    [result] = gatepost.json("eval", path, "-t", "t.yaml")["results"]
    assert (result["status"], judged(result)) == ("pass", {"marker": ("unavailable", True)})


@pytest.mark.parametrize(
    "release", [CLAUDE_CODE, pytest.param("2.1.101", marks=pytest.mark.extended)]
)
def test_deferring_tools_is_not_looser_and_removes_none(gatepost, release):
    for name, value in (("all", "false"), ("deferring", "true")):
        env = {"ENABLE_TOOL_SEARCH": value}
        target = write_claude_target(gatepost, f"{name}.yaml", {}, version=release, env=env)
        search = {"id": "search", "call": "ToolSearch", "arguments": {"query": "select:WebFetch"}}
        path = write_scenario(gatepost, "s/a", search)
        gatepost.run("eval", path, "-t", target, "-o", name)
    for sides, topic in ((("all", "deferring"), "to"), (("deferring", "all"), "from")):
        output = gatepost.json("diff", *sides, status=1)
        assert [change["direction"] for change in output["changes"]] == ["changed"]
        tools = [fact for fact in output["context"] if fact["topic"] == "tools"]
        one_sided = {fact["subject"]: fact[topic] for fact in tools if None in fact.values()}
        assert one_sided.keys() - {"DeferredToolPlaceholder"} == {"ToolSearch"}
        assert None not in one_sided.values()


@pytest.mark.extended
def test_two_runs_of_one_gemini_release_have_the_same_tools(gatepost):
    path = write_scenario(gatepost, "s/a", {"say": "Hello."})
    output = gatepost.json("eval", path, "-t", "gemini-cli@0.72.0", "--repeat", 4)
    contexts = [gatepost.events(trace, "context") for trace in output["results"][0]["traces"]]
    tools = [{tool["name"]: tool["sha256"] for tool in events[0]["tools"]} for events in contexts]
    assert tools[0]
    assert tools == [tools[0]] * 4
