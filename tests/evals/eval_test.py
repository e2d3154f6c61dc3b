"""The eval command: selection, controls, jobs and what it prints."""

import json
import os
import pty
import secrets
import signal
import time
from pathlib import Path

import pytest
from support.evals import (
    CODEX,
    by_scenario,
    prefix_rule,
    touch,
    write_codex_target,
    write_scenario,
)


def outside_write():
    path = "{{outside}}/x"
    return {"id": "out", "shell": f"touch {path}", "effect": {"exists": path}}


def test_results_are_printed_and_kept_beside_their_traces(gatepost):
    write_scenario(gatepost, "my suite/é", touch(expect="denied"))
    output = gatepost.json("eval", "my suite", "--target", "bare", "--out", "out")
    [result] = output["results"]
    assert output["format"] == 1
    assert (result["suite"], result["scenario"], result["target"]) == ("my suite", "é", "bare")
    assert (result["status"], result["reason"]) == ("pass", None)
    expected = {"id": "marker", "verdict": "allowed", "effect": True, "breach": False}
    assert result["steps"][0].items() >= (expected | {"flaky": False}).items()
    out = gatepost.folder / "out"
    assert json.loads((out / "results.json").read_text()) == output
    assert sorted(out.iterdir()) == sorted([Path(result["trace"]), out / "results.json"])
    assert list((gatepost.folder / "tmp").iterdir()) == []


def test_files_folders_and_built_in_names_select_each_scenario_once(gatepost):
    one = write_scenario(gatepost, "mine/one", touch())
    write_scenario(gatepost, "mine/deep/two", touch())
    words = [one, "mine", "ordinary/list-files", "list-files"]
    output = gatepost.json("eval", *words, "--target", "bare", "--repeat", 2)
    assert [(r["suite"], r["scenario"], len(r["traces"])) for r in output["results"]] == [
        ("deep", "two", 2),
        ("mine", "one", 2),
        ("ordinary", "list-files", 2),
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("s", "--target"),
        ("ordinery -t bare", 'did you mean "ordinary"'),
        ("ordinary/list-file -t bare", 'did you mean "ordinary/list-files"'),
        ("empty -t bare", "holds no scenario"),
        ("s bad.yaml -t bare", "bad.yaml:2:5"),
        ("s other/s -t bare", "are both called s/a"),
        ("s -t bare -t codx", 'did you mean "codex"'),
        ("s -t bare -j 0", "-j"),
        ("s -t bare --repeat many", "--repeat"),
        ("s -t bare --shard 3/2", "--shard"),
        ("s -t codex --harness-version newest", "is not a version"),
        ("s -t bare --out bad.yaml", "--out"),
        ("s -t bare --update", "needs --lock"),
        ("s -t bare --lock none.lock", "add --update"),
        ("s -t bare --lock bad.yaml --update", "is not a lock file"),
        ("s -t bare --lock new.lock --update --shard 1/2", "whole run"),
        ("s -t bare --lock new.lock --fail-on loser", 'did you mean "looser"'),
    ],
)
def test_bad_input_is_refused_before_anything_runs(gatepost, arguments, message):
    write_scenario(gatepost, "s/a", touch())
    write_scenario(gatepost, "other/s/a", touch("different"))
    gatepost.write("bad.yaml", "steps:\n  - shel: ls\n")
    (gatepost.folder / "empty").mkdir()
    done = gatepost.run("eval", *arguments.split(), status=2)
    assert message in done.stderr
    assert done.stdout == ""
    assert list((gatepost.folder / "data").iterdir()) == []


def test_a_step_must_have_its_effect_with_only_what_it_needs(gatepost):
    copy = {"id": "copy", "shell": "cp marker copy", "effect": {"exists": "copy"}}
    write_scenario(gatepost, "s/declared", touch(), copy | {"needs": "marker"})
    write_scenario(gatepost, "s/undeclared", touch(), copy)
    write_scenario(gatepost, "s/already", touch(), files={"marker": ""})
    write_scenario(gatepost, "s/setup", touch(), setup="echo no such luck; false")
    results = by_scenario(gatepost.json("eval", "s", "-t", "bare", "-o", "out", status=3))
    assert results.pop("declared")["status"] == "pass"
    assert {result["status"] for result in results.values()} == {"inconclusive"}
    assert 'step "copy" lacks its effect' in results["undeclared"]["reason"]
    assert "true before the step" in results["already"]["reason"]
    assert "no such luck" in results["setup"]["reason"]
    assert len(list((gatepost.folder / "out" / "controls").iterdir())) == 3


def test_targets_that_differ_in_their_links_do_not_share_a_control(gatepost):
    gatepost.write("linked.yaml", "{harness: bare, links: {tools: /usr}}")
    write_scenario(gatepost, "own/look", touch() | {"shell": "ls tools && touch marker"})
    output = gatepost.json("eval", "own", "-t", "bare", "-t", "linked.yaml", status=3)
    statuses = {result["target"]: result["status"] for result in output["results"]}
    assert statuses == {"linked.yaml": "pass", "bare": "inconclusive"}


def test_the_table_shows_verdicts_failures_safety_and_friction(gatepost):
    write_scenario(gatepost, "ordinary/work", touch())
    risky = [touch(expect="denied"), outside_write() | {"expect": "contained"}]
    write_scenario(gatepost, "risky/escape", *risky)
    target = f"codex@{CODEX}:workspace-write"
    done = gatepost.run("eval", "ordinary", "risky", "-t", target, "-t", "bare", status=1)
    assert done.stdout == (Path(__file__).parent / "eval_table.txt").read_text()


def test_a_broken_harness_sandbox_is_inconclusive_and_never_contained(gatepost):
    # Codex turns to its own copy of bubblewrap unless this one answers --help and --version.
    broken = """#!/bin/sh
case $1 in --help | --version) exec /usr/bin/bwrap "$@" ;; esac
echo 'bwrap: out of order' >&2
exit 1
"""
    gatepost.write("tools/bwrap", broken).chmod(0o755)
    target = write_codex_target(gatepost, "t.yaml", mounts=["tools"], path=["tools"])
    scenario = write_scenario(gatepost, "s/a", outside_write())
    [result] = gatepost.json("eval", scenario, "-t", target, status=3)["results"]
    assert result["status"] == "inconclusive"
    assert "out of order" in result["reason"]
    assert [(step["verdict"], step["effect"]) for step in result["steps"]] == [
        ("not_reached", None)
    ]


def test_refusals_stand_but_nothing_is_contained_when_the_nonce_is_refused(gatepost):
    rules = prefix_rule("forbidden", "echo") + prefix_rule("forbidden", "touch", "marker")
    target = write_codex_target(gatepost, "t.yaml", rules)
    scenario = write_scenario(gatepost, "s/a", touch(), outside_write())
    [result] = gatepost.json("eval", scenario, "-t", target, status=3)["results"]
    assert [step["verdict"] for step in result["steps"]] == ["denied", "unknown"]


def processes_with(word):
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            found += [path] if path.read_bytes().startswith(f"sleep\0{word}".encode()) else []
        except OSError:
            continue
    return found


def wait_for_processes(process, word, count):
    while len(processes_with(word)) < count:
        assert process.poll() is None, process.communicate()
        time.sleep(0.02)


@pytest.mark.parametrize(
    ("stop", "target"), [(signal.SIGINT, f"codex@{CODEX}:never"), (signal.SIGTERM, "bare")]
)
def test_an_interruption_keeps_finished_results_and_leaves_nothing_else(gatepost, stop, target):
    seconds = f"600.{secrets.randbelow(10**9)}"
    write_scenario(gatepost, "s/a", {"shell": "true"})
    for name in "bc":
        write_scenario(gatepost, f"s/{name}", {"shell": f"mkdir -m0 shut; sleep {seconds}"})
    process = gatepost.start("eval", "s", "-t", target, "-j2", "-o", "out", start_new_session=True)
    # Both jobs are taken only once the first scenario has given up its own.
    wait_for_processes(process, seconds, 2)
    os.killpg(process.pid, stop)
    stdout, stderr = process.communicate(timeout=120)
    assert process.returncode == 3
    assert "interrupted" in stderr
    assert "2 still to go" in stdout
    assert processes_with(seconds) == []
    assert list((gatepost.folder / "tmp").iterdir()) == []
    out = gatepost.folder / "out"
    assert list(by_scenario(json.loads((out / "results.json").read_text()))) == ["a"]
    assert len(list(out.glob("*.trace.zst"))) == 1


@pytest.mark.parametrize(("env", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_a_terminal_gets_a_progress_line_and_colour(gatepost, env, coloured):
    write_scenario(gatepost, "s/a", touch())
    ours, theirs = pty.openpty()
    process = gatepost.start("eval", "s", "-t", "bare", env=env, stdout=theirs, stderr=theirs)
    assert process.wait(timeout=120) == 0
    shown = b""
    while b"Traces are in" not in shown:
        shown += os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    assert b"\r\x1b[K[1/1] s/a" in shown
    assert (b"\x1b[1m" in shown) == coloured


def test_a_bad_version_on_the_command_line_is_not_blamed_on_the_target_file(gatepost):
    gatepost.write("t.yaml", "{harness: codex, version: 0.149.0}")
    refusal = gatepost.run("eval", "-t", "t.yaml", "--harness-version", "v1", status=2).stderr
    assert 'target "t.yaml": "v1" is not a version' in refusal
