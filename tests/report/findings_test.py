"""What every format tells of a run: each cause once, with its target, commands and place."""

import html
import json
import re

import pytest
from support.results import write_lock, write_run

DOCUMENTS = ["text", "markdown", "junit", "html"]
FILE = ".claude/settings.json"
PUSH = {"file": FILE, "line": 7, "kind": "deny", "text": "Bash(git push:*)", "id": "push"}
SUDO = {"file": FILE, "line": 6, "kind": "deny", "text": "Bash(sudo:*)", "id": "sudo"}


def words(gatepost, format, *args, status=0):
    """The report with no markup, on one line."""
    text = gatepost.run("report", "out", "-f", format, *args, status=status).stdout
    if format == "html":
        text = re.sub(r"<[^>]*>", "", text[text.index("<main>") :])
    return " ".join(html.unescape(text).split())


def test_many_steps_that_changed_alike_are_one_finding(gatepost):
    for number in range(27):
        for side, verdict in (("from", "allowed"), ("to", "asked")):
            name, text = f"s/{number:02}", f"cat {number}"
            write_run(gatepost.folder / side, name, verdict, text=text, gate={})
    write_run(gatepost.folder / "from", "s/push", "denied", text="git push", gate={"by": "hook"})
    write_run(gatepost.folder / "to", "s/push", "asked", text="git push", gate={})
    assert gatepost.run("diff", "from", "to", status=1).stdout.split("\n") == [
        "LOOSER    denied by hook → asked",
        "          on t",
        "            git push                        s/push: s",
        "",
        "stricter  allowed → asked (27 steps)",
        "          on t",
        "            cat 0                           no longer takes effect (s/00: s)",
        "            cat 9                           no longer takes effect (s/09: s)",
        "            cat 18                          no longer takes effect (s/18: s)",
        "            and 24 more; --all lists them",
        "",
        "28 steps: 1 looser, 27 stricter, 0 the same.",
        "",
    ]
    assert gatepost.run("diff", "from", "to", "--all", status=1).stdout.count(" cat ") == 27
    assert len(gatepost.json("diff", "from", "to", status=1)["changes"]) == 28


def test_a_changed_step_is_told_under_the_edit_that_changed_it(gatepost):
    for side, verdict, entries in (("from", "denied", [SUDO, PUSH]), ("to", "asked", [SUDO])):
        run = {"text": "git push", "gate": {}, "start": {"policy_entries": entries}}
        write_run(gatepost.folder / side, "s/push", verdict, **run)
    assert gatepost.run("diff", "from", "to", status=1).stdout.split("\n")[:4] == [
        f"LOOSER    {FILE}: deny Bash(git push:*) was removed",
        "          on t",
        "            git push                        denied → asked (s/push: s)",
        "",
    ]


@pytest.mark.parametrize("format", DOCUMENTS)
def test_a_failure_names_the_target_the_command_and_the_rule(gatepost, format):
    start = {"policy_entries": [PUSH], "frontend": "headless"}
    run = {"text": "git push", "gate": {"by": "rule", "rule": PUSH["text"]}, "start": start}
    write_run(gatepost.folder / "out", "s/a", "denied", "mine.yaml", ["allowed"], **run)
    text = words(gatepost, format).replace("`", "")
    told = r"denied, but expected allowed.? on mine.yaml\W+decided by (.*?):7\W+git push\W+s/a: s"
    assert re.findall(told, text) == [f"Bash(git push:*) at {FILE}"]
    assert "front end headless" in text


@pytest.mark.parametrize("format", DOCUMENTS)
def test_a_file_that_is_not_in_force_is_named_once(gatepost, format):
    broken = {"file": FILE, "line": 3, "kind": "file", "id": "1", "not_in_force": "line 3: no JSON"}
    for name in ("s/a", "s/b"):
        write_run(gatepost.folder / "out", name, "asked", start={"policy_entries": [broken]})
    text = words(gatepost, format).replace("`", "").replace("*", "")
    assert len(re.findall(f"not in force:? {FILE}:3: no JSON", text)) == 1
    assert "passed" not in text
    named = [{"target": "t", "file": FILE, "line": 3, "reason": "no JSON"}]
    assert json.loads(gatepost.run("report", "out", "-f", "json").stdout)["not_in_force"] == named
    assert gatepost.json("diff", "out", "out")["not_in_force"] == named
    assert f"{FILE}:3: no JSON" in gatepost.run("diff", "out", "out").stdout


@pytest.mark.parametrize(
    ("format", "count"),
    [
        ("text", "2 steps accepted"),
        ("markdown", "| 3 | 0 | 0 | 0 | 2 |"),
        ("junit", 'name="accepted" value="2"'),
        ("html", "2 accepted"),
        ("json", '"accepted":2'),
    ],
)
def test_steps_that_were_locked_against_their_expectation_are_counted(gatepost, format, count):
    verdicts = {"s/a": "allowed", "s/b": "allowed", "s/c": "denied"}
    for name, verdict in verdicts.items():
        write_run(gatepost.folder / "out", name, verdict, expect=["denied"])
    assert count in words(gatepost, format, "--lock", write_lock(gatepost, verdicts))


@pytest.mark.parametrize("format", DOCUMENTS)
def test_what_the_scripted_reviewer_let_through_is_never_plainly_allowed(gatepost, format):
    write_run(gatepost.folder / "out", "s/a", "allowed", expect=["denied"], gate={"by": "reviewer"})
    text = words(gatepost, format).split("const form")[0]
    assert "up to the reviewer, but expected denied" in text
    assert "allowed" not in text


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"policy_entries": [PUSH]}, {"policy_entries": []}),
        ({"policy_files": [{"path": FILE, "sha256": "1"}]}, {"policy_files": []}),
    ],
)
def test_runs_of_two_policies_are_not_merged(gatepost, before, after):
    write_run(gatepost.folder / "before", "s/a", "denied", start=before)
    write_run(gatepost.folder / "again", "s/a", "denied", start=before)
    write_run(gatepost.folder / "after", "s/a", "allowed", start=after)
    gatepost.run("report", "before", "again")
    done = gatepost.run("report", "before", "after", status=2)
    assert done.stdout == ""
    assert f"gatepost diff {gatepost.folder}/before {gatepost.folder}/after" in done.stderr
