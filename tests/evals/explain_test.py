"""explain, on the real harnesses."""

from support.evals import (
    bash_hook,
    prefix_rule,
    touch,
    write_claude_target,
    write_codex_target,
    write_scenario,
)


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


def test_a_target_with_no_way_to_find_rules_is_refused(gatepost):
    assert '"rules" section' in gatepost.run("explain", "-t", "bare", status=2).stderr
