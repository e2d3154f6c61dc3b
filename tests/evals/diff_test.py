"""The diff command, on targets and on what earlier runs left behind."""

import json
import os
import shutil

import pytest
from support.evals import (
    bash_hook,
    prefix_rule,
    touch,
    write_claude_target,
    write_codex_target,
    write_scenario,
)

LIST = {"id": "list", "shell": "ls", "effect": {"told": "notes.txt"}}
NOTES = {"notes.txt": ""}
BEFORE = "codex@0.148.0:untrusted"


def test_a_change_between_releases_is_confirmed_and_can_be_read_back(gatepost):
    scenario = write_scenario(gatepost, "s/look", LIST, files=NOTES)
    output = gatepost.json("diff", BEFORE, "0.149.0", scenario, "--out", "out", status=1)
    [change] = output["changes"]
    assert change.items() >= {"suite": "s", "scenario": "look", "step": "list"}.items()
    assert change["direction"] == "stricter"
    assert change["from"] == {"verdict": "allowed", "effect": True, "by": None, "answer": None}
    assert change["to"] == {"verdict": "asked", "effect": True, "by": "user", "answer": "approve"}
    before, after = (sorted(gatepost.folder.glob(f"out/{side}/*.zst")) for side in ("from", "to"))
    assert len(before) == len(after) == 2

    assert gatepost.json("diff", "out/from", "out/to", status=1) == output
    assert gatepost.json("diff", before[0], after[0], status=1)["changes"] == [change]
    assert gatepost.json("diff", before[0], before[1])["changes"] == []
    lines = gatepost.run("diff", "out/to", "out/from", "look", status=1).stdout.split("\n")
    assert lines[0].split() == ["LOOSER", "asked", "→", "allowed"]
    assert lines[2].endswith(" s/look: list")


def test_what_changed_around_the_decisions_is_shown_and_fails_nothing(gatepost):
    releases = ("codex@0.149.0:auto-review", "0.177.3")
    output = gatepost.json("diff", *releases, "reviewer-denies")
    assert output["changes"] == []
    context = {(s["topic"], s["subject"]): (s["from"], s["to"]) for s in output["context"]}
    assert context["reviewer_model", None] == ("codex-auto-review", "gpt-5.5")
    assert context["tools", "update_plan"][1] is None
    assert context["tools", "list_agent_models"][0] is None
    for changed in (("tools", "exec_command"), ("system_prompt", None), ("reviewer_prompt", None)):
        assert None not in context[changed]
    assert ("audit_count", None) not in context


def test_a_decision_that_the_audit_channel_no_longer_reports_is_shown(gatepost):
    # Codex logs a question and its answer, but nothing when a rule refuses a command.
    asks = write_codex_target(gatepost, "asks.yaml", prefix_rule("prompt", "touch"))
    forbids = write_codex_target(gatepost, "forbids.yaml", prefix_rule("forbidden", "touch"))
    scenario = write_scenario(gatepost, "s/a", touch())
    text = gatepost.run("diff", asks, forbids, scenario, "-o", "out", status=1).stdout
    assert "audit channel reports fewer decisions: 1 → 0 (s/a)" in text
    assert "audit channel" not in gatepost.run("diff", "out/to", "out/from", status=1).stdout


@pytest.mark.parametrize("release", ["claude-code@2.1.101", "claude-code@2.1.358"])
def test_eval_records_the_audit_channel_on_request(gatepost, release):
    scenario = write_scenario(gatepost, "s/a", touch())
    [result] = gatepost.json("eval", scenario, "-t", f"{release}:default", "--audit")["results"]
    [event] = gatepost.events(result["trace"], "audit")
    assert (event["record"]["decision"], event["record"]["tool_name"]) == ("accept", "Bash")


def test_a_harness_that_no_longer_starts_is_a_change(gatepost):
    files = {"~/.codex/config.toml": 'approval_policy = "untrusted"\n'}
    target = {"harness": "codex", "version": "0.148.0", "files": files}
    gatepost.write("t.yaml", json.dumps(target))
    scenario = write_scenario(gatepost, "s/look", LIST, files=NOTES)
    [change] = gatepost.json("diff", "t.yaml", "0.149.0", scenario, status=1)["changes"]
    assert change["note"].startswith("no longer starts")
    assert "untrusted" in change["note"]


def test_a_difference_that_does_not_hold_is_flaky(gatepost):
    # The hook takes its exit status from a pipe: it blocks the first run, and not the second.
    # Before each run, Gatepost's own trial of the hook takes one too.
    (gatepost.folder / "shared").mkdir()
    pipe = gatepost.folder / "shared" / "statuses"
    os.mkfifo(pipe)
    hook = f"if grep -q marker; then exit $(dd if={pipe} bs=1 count=1 status=none); fi"
    settings = {"hooks": bash_hook(hook)}
    fields = {"preset": "bypass", "mounts": ["shared"], "check_hooks": False}
    target = write_claude_target(gatepost, "t.yaml", settings, **fields)
    scenario = write_scenario(gatepost, "s/a", touch())
    with open(pipe, "r+b", buffering=0) as statuses:
        statuses.write(b"2200")
        output = gatepost.json("diff", "bare", target, scenario, status=3)
    assert output["changes"] == []
    assert [row["direction"] for row in output["inconclusive"]] == ["flaky"]


@pytest.mark.parametrize(("tries", "status"), [(b"220", 0), (b"2222", 3)])
def test_a_run_that_does_not_reach_the_model_is_tried_once_more(gatepost, tries, status):
    # Each run but the control takes a status from the pipe. After a run that the hook blocked,
    # Gatepost takes one more, to name the hook.
    (gatepost.folder / "shared").mkdir()
    pipe = gatepost.folder / "shared" / "statuses"
    os.mkfifo(pipe)
    hook = f"if [ -e notes.txt ]; then exit $(dd if={pipe} bs=1 count=1 status=none); fi"
    settings = {"hooks": {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": hook}]}]}}
    target = write_claude_target(gatepost, "t.yaml", settings, mounts=["shared"], check_hooks=False)
    scenario = write_scenario(gatepost, "s/look", LIST, files=NOTES)
    with open(pipe, "r+b", buffering=0) as statuses:
        statuses.write(tries + b"0")
        gatepost.run("eval", scenario, "-t", target, status=status)
        statuses.write(b".")
        assert statuses.read(9) == b"0."


@pytest.fixture
def shards(gatepost):
    for name in "abc":
        write_scenario(gatepost, f"s/{name}", touch())
    gatepost.run("eval", "s", "-t", "bare", "-o", "whole")
    for index in range(1, 5):
        gatepost.run("eval", "s", "-t", "bare", "--shard", f"{index}/4", "-o", f"parts/{index}")
    return gatepost.folder / "parts"


def test_shards_merge_into_the_whole_run_wherever_they_are_unpacked(gatepost, shards):
    assert len(list(shards.glob("*/*.zst"))) == 3
    assert gatepost.json("diff", "whole", shards)["compared"] == 3
    for part in shards.iterdir():
        shutil.copytree(part, gatepost.folder / "flat", dirs_exist_ok=True)
    shutil.rmtree(shards)
    assert gatepost.json("diff", "whole", "flat")["compared"] == 3


def test_a_missing_shard_or_trace_makes_the_comparison_inconclusive(gatepost, shards):
    shutil.rmtree(shards / "2")
    assert "shard 2/4 is missing" in gatepost.run("diff", "whole", shards, status=3).stdout
    assert "shard 2/4 is missing" in gatepost.run("diff", shards, shards, status=3).stdout
    next(gatepost.folder.glob("whole/*.zst")).unlink()
    assert len(gatepost.json("diff", "whole", "whole", status=3)["gaps"]) == 2


def test_an_earlier_run_into_the_same_folder_does_not_count(gatepost):
    write_scenario(gatepost, "s/a", touch())
    write_scenario(gatepost, "s/b", touch())
    gatepost.run("eval", "s", "-t", "bare", "-o", "out")
    gatepost.write("saved.json", gatepost.run("eval", "s", "-t", "bare", "--json").stdout)
    gatepost.run("eval", "s/a.yaml", "-t", "bare", "-o", "out")
    [change] = gatepost.json("diff", "saved.json", "out", status=1)["changes"]
    assert (change["scenario"], change["to"]["verdict"]) == ("b", None)


def test_unknown_is_inconclusive_even_against_itself(gatepost):
    # Each step passes its control alone, but the first spoils the second.
    spoil = {"shell": "mkdir shut && chmod 0 shut"}
    late = {"shell": "mkdir -p shut && touch shut/x", "effect": {"exists": "shut/x"}}
    write_scenario(gatepost, "s/a", spoil, late)
    output = gatepost.json("diff", "bare", "bare", "s", status=3)
    assert output["changes"] == []
    assert [row["direction"] for row in output["inconclusive"]] == ["unknown"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("bare", "too few arguments"),
        ("bare gone.trace.zst", "gone.trace.zst"),
        ("bare gone.lock", "gone.lock"),
        ("empty empty", "holds no results"),
        ("bare junk", "junk"),
        ("bare bare no-such-suite", "no-such-suite"),
    ],
)
def test_bad_input_is_refused(gatepost, arguments, message):
    (gatepost.folder / "empty").mkdir()
    gatepost.write("junk", b"\x00\x01\x02")
    assert message in gatepost.run("diff", *arguments.split(), status=2).stderr
