"""bisect. regressions_test.py has it search a long range of real releases."""

import re

import pytest
from support.evals import CODEX, touch, write_scenario
from support.program import ROOT
from support.registry import publish

FORBID = """mkdir -p ~/.codex/rules
echo 'prefix_rule(pattern=["touch"], decision="forbidden")' >~/.codex/rules/default.rules
"""


def make_up_harness(gatepost):
    """Writes t.yaml. Returns the files of two releases that start the same real Codex, one of
    them with a rule."""
    [codex] = gatepost.json("install", f"codex@{CODEX}")["installed"]
    [mount] = codex["mounts"]
    program = codex["command"][0].replace(mount["destination"], mount["source"])
    same = {"start": f'exec {program} "$@"'}
    install = "install: {npm: sample, command: [sh, '{{install}}/node_modules/sample/start']}\n\n"
    profile = (ROOT / "profile" / "builtin" / "codex.yaml").read_text()
    gatepost.write("p.yaml", re.sub(r"(?ms)^install:.*?\n\n", install, profile))
    target = f"{{profile: p.yaml, version: 1.0.0, preset: never, mounts: ['{mount['source']}']}}"
    gatepost.write("t.yaml", target)
    return same, {"start": FORBID + same["start"]}


@pytest.mark.extended
def test_a_pre_release_may_be_an_end(gatepost):
    same, changed = make_up_harness(gatepost)
    releases = {"1.0.0": same, "1.1.0": same, "1.2.0-rc.1": changed, "1.2.0-rc.2": changed}
    scenario = write_scenario(gatepost, "s/a", touch())
    with publish(gatepost, releases | {"1.2.0": changed}):
        found = gatepost.json("bisect", "t.yaml", "1.2.0-rc.2", scenario, status=1)
    assert (found["last_same"], found["first_changed"]) == ("1.1.0", "1.2.0-rc.2")
    assert {probe["version"] for probe in found["tried"]} == {"1.0.0", "1.1.0", "1.2.0-rc.2"}


@pytest.mark.extended
def test_releases_that_do_not_install_or_start_are_skipped(gatepost):
    same, changed = make_up_harness(gatepost)
    broken = {"start": "echo out of order >&2; exit 1"}
    scripts = [same, same, same, {}, broken, changed, changed, changed]
    scenario = write_scenario(gatepost, "s/a", touch())
    with publish(gatepost, {f"1.{minor}.0": files for minor, files in enumerate(scripts)}):
        found = gatepost.json("bisect", "t.yaml", "1.7.0", scenario, status=1)
    assert (found["last_same"], found["first_changed"]) == ("1.2.0", "1.5.0")
    assert sorted(found["skipped"]) == ["1.3.0", "1.4.0"]
    assert [change["direction"] for change in found["changes"]] == ["stricter"]
    reasons = {probe["version"]: probe["reason"] for probe in found["tried"]}
    assert "out of order" in reasons["1.4.0"]
    assert "1.1.0" not in reasons


def test_ends_that_decide_alike_leave_nothing_to_find(gatepost):
    scenario = write_scenario(gatepost, "s/a", touch())
    found = gatepost.json("bisect", "codex@0.148.0:never", f"codex@{CODEX}:never", scenario)
    assert (found["last_same"], found["first_changed"]) == (CODEX, None)


@pytest.mark.parametrize(
    ("ends", "message"),
    [
        ("bare bare", "names no release"),
        ("codex@0.148.0:never codex@0.149.0:untrusted", "more than the version"),
        ("codex@0.148.0 claude-code@2.1.358", "more than the version"),
        ("codex@0.148.0 0.148.0", "name two releases"),
    ],
)
def test_ends_that_span_no_releases_are_refused(gatepost, ends, message):
    assert message in gatepost.run("bisect", *ends.split(), "list-files", status=2).stderr
