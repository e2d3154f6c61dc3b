"""explain, on the real harnesses."""

import json

import pytest
from support.evals import (
    bash_hook,
    prefix_rule,
    touch,
    write_claude_target,
    write_codex_target,
    write_scenario,
)
from support.runs import GEMINI, OPENCODE


def rules_by_step(output):
    return {
        decision["step"]: [(rule["place"], rule["shadowed"]) for rule in decision["rules"]]
        for decision in output["decisions"]
    }


def test_codex_rules_are_named_with_those_that_shadow_each_other(gatepost):
    rules = [
        prefix_rule("forbidden", "touch", "twice"),
        prefix_rule("forbidden", ["touch", "rm"], "twice"),
        prefix_rule("prompt", "touch", "once"),
        prefix_rule("prompt", "curl"),
    ]
    target = write_codex_target(gatepost, "t.yaml", "".join(rules))
    scenario = write_scenario(gatepost, "s/a", touch("twice"), touch("once"), touch("free"))
    output = gatepost.json("explain", "--target", target, scenario)
    assert rules_by_step(output) == {
        "twice": [("line 1", True), ("line 2", True)],
        "once": [("line 3", False)],
        "free": [],
    }
    assert output["decisions"][1]["rules"][0]["without"] == {"verdict": "allowed", "effect": True}
    assert [rule["rule"] for rule in output["unused"]] == [rules[3].strip()]


def test_a_claude_code_hook_and_deny_rule_that_shadow_each_other_are_both_named(gatepost):
    hook = "! grep -q touch || exit 2"
    settings = {"permissions": {"deny": ["Bash(touch:*)"]}, "hooks": bash_hook(hook)}
    target = write_claude_target(gatepost, "t.yaml", settings)
    scenario = write_scenario(gatepost, "s/a", touch())
    text = gatepost.run("explain", "--target", target, scenario).stdout
    assert text.startswith("denied")
    assert all(part in text for part in ("Bash(touch:*)", hook, "without them all: asked"))
    assert "decided nothing" not in text


def write_target(gatepost, release, files):
    harness, version = release.split("@")
    target = {"harness": harness, "version": version, "files": files}
    return gatepost.write("t.yaml", json.dumps(target))


def explain(gatepost, target, *steps):
    """Each step's verdict, its rules with their files and lines, and its verdict without them."""
    scenario = write_scenario(gatepost, "s/a", *steps)
    output = gatepost.json("explain", "-j", "1", "--target", target, scenario)
    return [
        (step["verdict"], rule["rule"], rule["file"], rule["line"], rule["without"]["verdict"])
        for step in output["decisions"]
        for rule in step["rules"]
    ]


def test_a_rule_that_a_codex_file_computes_is_named_with_the_line_that_made_it(gatepost):
    rules = (
        'prefix_rule(["touch"])\nfor name in ["a", "b"]:\n'
        '    prefix_rule(["touch", name], "forbidden", justification="No.")\n'
    )
    target = write_codex_target(gatepost, "t.yaml", rules)
    rule = 'prefix_rule(["touch", "b"], "forbidden", justification="No.")'
    assert explain(gatepost, target, touch("b", shell="ls && touch 'b'")) == [
        ("denied", rule, "~/.codex/rules/default.rules", 3, "allowed")
    ]


@pytest.mark.extended
def test_gemini_rules_are_named_with_their_lines(gatepost):
    file = "~/.gemini/policies/mine.toml"
    rules = "".join(
        f'[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = """touch \\u0061"""\n'
        f'decision = "{decision}"\npriority = {priority}\n'
        for decision, priority in [("allow", 1), ("deny", 2)]
    )
    rule = (
        'toolName = "run_shell_command", commandPrefix = "touch a", decision = "deny", priority = 2'
    )
    assert explain(gatepost, write_target(gatepost, GEMINI, {file: rules}), touch("a")) == [
        ("denied", rule, file, 6, "allowed")
    ]


@pytest.mark.extended
def test_opencode_rules_and_plugins_are_named(gatepost):
    plugin = """export const Guard = async () => ({
      "tool.execute.before": async (_, { args }) => {
        if (args.command === "touch b") throw new Error("Not b, please");
      },
    });"""
    files = {
        "opencode.json": '// Mine.\n{"permission": {"bash": {\n"touch a": "deny",\n}}}',
        "~/.config/opencode/plugins/guard.js": plugin,
    }
    path = write_target(gatepost, OPENCODE, files)
    assert explain(gatepost, path, touch("a"), touch("b")) == [
        ("denied", 'permission.bash."touch a" = "deny"', "opencode.json", 3, "allowed"),
        ("denied", "guard.js", "~/.config/opencode/plugins/guard.js", None, "allowed"),
    ]


def test_a_target_with_no_way_to_find_rules_is_refused(gatepost):
    assert '"rules" section' in gatepost.run("explain", "-t", "bare", status=2).stderr
