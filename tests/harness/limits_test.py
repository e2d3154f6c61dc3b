"""What a sandboxed run may use. Past a limit it ends quickly, says why, and gives no verdict."""

import json

import pytest

CODEX = {"harness": "codex", "version": "0.149.0", "preset": "full-access"}
BARE = {"harness": "bare"}

# Shared pages and hard links count in full, so a little stands for a lot.
GREEDY = {
    "uses more than 4096 MiB of memory": (
        "perl -e 'vec($x, 64 << 20, 8) = 1; fork or last for 1..70; sleep 600'"
    ),
    "holds more than 4096 MiB": (
        "head -c 32M /dev/zero >/tmp/f; for n in $(seq 130); do ln /tmp/f /tmp/$n; done; sleep 600"
    ),
}


def evaluate(gatepost, target, command, status):
    gatepost.write("target.yaml", json.dumps(target))
    gatepost.write("greedy.yaml", json.dumps({"steps": [{"shell": command}]}))
    (result,) = gatepost.json("eval", "greedy.yaml", "-t", "target.yaml", status=status)["results"]
    assert not list((gatepost.folder / "tmp").iterdir())
    return result


def told(gatepost, command):
    result = evaluate(gatepost, BARE, command, status=0)
    return gatepost.events(result["trace"], "tool_result")[0]["text"]


@pytest.mark.parametrize("target", [BARE, CODEX], ids=["bare", "codex"])
@pytest.mark.parametrize("words", GREEDY)
def test_too_much_memory_or_disk_is_inconclusive(gatepost, target, words):
    assert words in evaluate(gatepost, target, GREEDY[words], status=3)["reason"]


def test_a_step_that_prints_without_end_runs_out_of_time(gatepost):
    result = evaluate(gatepost, BARE | {"timeout": 1}, "yes", status=3)
    assert "did not end within 1 s" in result["reason"]


def test_only_a_mebibyte_of_output_is_kept(gatepost):
    assert len(told(gatepost, "yes | head -c 20M")) == 1 << 20


def test_no_more_than_1024_tasks_start(gatepost):
    script = "for (1..1100) { $p = fork; last if !defined $p; $p or sleep 600; push @p, $p }"
    script += " print scalar @p; kill 9, @p"
    assert 1000 < int(told(gatepost, f"perl -e '{script}'")) < 1024


def test_a_file_cannot_pass_a_gibibyte(gatepost):
    command = "trap '' XFSZ; truncate -s 1G a && echo fits; truncate -s 1025M b"
    assert {"fits", "large"} <= set(told(gatepost, command).split())
