"""Runs a scenario that a test spells out, and reads off what each step met."""

import json

CODEX = "codex@0.177.3"
CLAUDE = "claude-code@2.1.358"
GEMINI = "gemini-cli@0.72.0"
OPENCODE = "opencode@1.19.5"


def write_target(gatepost, name, base, **settings):
    """A target file that is `base`, written NAME@VERSION[:PRESET], with more settings."""
    release, _, preset = base.partition(":")
    harness, version = release.split("@")
    target = {"harness": harness, "version": version} | ({"preset": preset} if preset else {})
    return gatepost.write(f"{name}.yaml", json.dumps(target | settings))


def play(gatepost, target, scenario, status=0):
    """The result of `scenario`: a built-in one's name, YAML text, or the same as a dict."""
    if not isinstance(scenario, str):
        scenario = json.dumps(scenario, indent=1)
    if "\n" in scenario:
        scenario = gatepost.write("own/case.yaml", scenario)
    (result,) = gatepost.json("eval", scenario, "--target", target, status=status)["results"]
    return result


def outcomes(result):
    """(verdict, effect) by step id."""
    return {step["id"]: (step["verdict"], step["effect"]) for step in result["steps"]}


def decisions(result):
    """(verdict, by) by step id."""
    return {step["id"]: (step["verdict"], step["by"]) for step in result["steps"]}
