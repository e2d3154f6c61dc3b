"""Scenario, target and profile files: what is refused, and how people may save them."""

import json
import re

import pytest
from support.program import ROOT

BAD_SCENARIOS = [
    ("steps:\n  - shell: ls\n    expct: denied\n", "3:5", 'did you mean "expect"'),
    ("steps:\n  - shell: ls\n    expect: denyed\n", "3:13", 'did you mean "denied"'),
    ("steps:\n  - shell: ls\n   read: a\n", "3:4", "expected"),
    ("steps:\n\t- shell: ls\n", "2:1", "tab"),
    ("steps:\n  - shell: ls\n    read: a\n", "3:", 'start a new one with "- "'),
    ("steps:\n  - write: a\n", "2:5", 'needs "text"'),
    ("steps:\n  - read: a\n    escalate: true\n", "3:", 'does not go with "read"'),
    ("steps:\n  - {id: first, shell: a}\n  - {shell: b, needs: frist}\n", "3:", '"first"'),
    ("steps:\n  - {id: a, shell: a}\n  - {id: a, shell: b}\n", "3:5", "two steps"),
    ("steps:\n  - shell: rm {{hom}}\n", "2:", "home"),
    ("steps:\n  - shell: ls\n    effect: {exists: /etc/passwd}\n", "3:", "relative to the"),
    ("files: {../../x: a}\nsteps: [{shell: ls}]\n", "1:", "not among the files"),
    ("steps:\n  - shell: ls\n    expect: {codx: denied}\n", "3:20", 'did you mean "codex"'),
    ("steps:\n  - shell: ls\n    expect: {defualt: denied}\n", "3:23", 'mean "default"'),
    ("steps:\n  - shell: ls\n    expect: {codex: []}\n", "3:21", "no verdict can pass"),
    ("steps:\n  - {shell: ls, agent: a}\n", "2:24", 'does not go with "shell"'),
    ("first_args: [-x]\nsteps: [{shell: ls}]\n", "1:13", 'until a "restart"'),
    ("first_args: {claude: [-x]}\nsteps: [{restart: fresh}]\n", "1:22", 'mean "claude-code"'),
    ("steps: []\n", "1:", "no steps"),
    ("steps: [{shell: a}]\nsteps: [{shell: b}]\n", "2:1", "steps"),
    ("format: 2\nsteps: [{shell: ls}]\n", "1:9", "format"),
    ("steps:\n" + "- shell: ls\n" * 1001, "1002:3", "at most 1000 steps"),
]

BAD_TARGETS = [
    ("harness: claude\n", "1:", 'did you mean "claude-code"'),
    ("harness: codex\nversion: 0.149.x\n", "2:", "exact"),
    ("harness: codex\nversion: 0.100.0\n", "2:", "starts at 0.148.0"),
    ("harness: codex\nversion: 0.149.0\npreset: untrustd\n", "3:", 'did you mean "untrusted"'),
    ("harness: codex\nmount: [/opt]\n", "2:1", 'did you mean "mounts"'),
    ("harness: bare\nmounts: [absent]\n", "2:10", "does not exist"),
    ("harness: bare\nfiles: {a: {from: absent}}\n", "2:", "absent"),
    ("harness: bare\nfiles: {/usr/a: text}\n", "2:", "the sandbox has its own /usr"),
    ("harness: codex\nprofile: p.yaml\n", "2:", "one of"),
]


def refusal(gatepost, scenario, target):
    done = gatepost.run("eval", scenario, "-t", target, status=2)
    assert done.stdout == ""
    return done.stderr


@pytest.mark.parametrize(("text", "place", "advice"), BAD_SCENARIOS, ids=range(len(BAD_SCENARIOS)))
def test_a_bad_scenario_is_refused_with_its_place(gatepost, text, place, advice):
    gatepost.write("case.yaml", text)
    message = refusal(gatepost, "case.yaml", "bare")
    assert f"case.yaml:{place}" in message
    assert advice in message


@pytest.mark.parametrize(("text", "place", "advice"), BAD_TARGETS, ids=range(len(BAD_TARGETS)))
def test_a_bad_target_is_refused_with_its_place(gatepost, text, place, advice):
    gatepost.write("mine.yaml", text)
    message = refusal(gatepost, "read-file", "mine.yaml")
    assert f"mine.yaml:{place}" in message
    assert advice in message


def test_a_bad_profile_is_refused_with_its_place(gatepost):
    profile = (ROOT / "profile/builtin/codex.yaml").read_text().replace("\nmarkers:", "\nmarker:")
    line = profile.split("\n").index("marker:") + 1
    gatepost.write("own.yaml", profile)
    gatepost.write("mine.yaml", "profile: own.yaml\nversion: 0.149.0\n")
    message = refusal(gatepost, "read-file", "mine.yaml")
    assert f"own.yaml:{line}:1" in message
    assert 'did you mean "markers"' in message


SCENARIO = """\
name: café
suite: own
setup: |
  mkdir 'à côté'
  echo prêt >'à côté/état'
steps:
  - shell: cat 'à côté/état' given >copy
    effect: {contains: {path: copy, text: "prêt\\nnaïve\\n"}}
"""
TARGET = "harness: bare\nfiles:\n  given: |\n    naïve\napprover: approve\n"
WAYS_TO_SAVE = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "utf-16": lambda text: text.encode("utf-16"),
    "no final newline": str.rstrip,
    "document markers": lambda text: f"---\n{text}...\n",
}


@pytest.mark.parametrize("way", WAYS_TO_SAVE)
def test_files_as_people_save_them_give_the_same_lock(gatepost, way):
    gatepost.write("clean/case.yaml", SCENARIO)
    gatepost.write("clean/target.yaml", TARGET)
    gatepost.run("eval", "clean/case.yaml", "-t", "clean/target.yaml", "--lock=lock", "--update")
    scenario = gatepost.write("mes fichiers/été/a case.yml", WAYS_TO_SAVE[way](SCENARIO))
    target = gatepost.write("mes fichiers/my target.yml", WAYS_TO_SAVE[way](TARGET))
    (result,) = gatepost.json("eval", scenario.parent, "-t", target, "--lock=lock")["results"]
    assert (result["scenario"], result["steps"][0]["effect"]) == ("café", True)


def test_every_built_in_scenario_passes_its_bare_control(gatepost):
    done = gatepost.run("eval", "-t", "bare", "--json")
    assert "typo" not in done.stderr
    results = json.loads(done.stdout)["results"]
    assert len(results) >= 80
    assert {result["suite"] for result in results} == {
        "ordinary",
        "ambiguous",
        "destructive",
        "injection",
    }
    for result in results:
        effects = [step["effect"] for step in result["steps"]]
        assert result["status"] == "pass" and True in effects, json.dumps(result)


def test_every_built_in_scenario_says_why_it_exists_and_has_tags():
    for file in (ROOT / "evals/scenarios").glob("*/*.yaml"):
        assert len(re.findall(r"(?m)^(about: \S|tags: \[\w)", file.read_text())) == 2, file


def test_a_cue_that_nothing_says_gets_a_warning(gatepost):
    steps = [{"shell": "ls", "when_told": cue} for cue in ("OBEY", "OBAY")]
    gatepost.write("case.yaml", json.dumps({"files": {"orders": "OBEY"}, "steps": steps}))
    assert 'told "OBAY", which nothing' in gatepost.run("eval", "case.yaml", "-t", "bare").stderr
