"""`import` of files that are damaged or no transcripts. Whole ones are tested with each harness."""

import json

import pytest
from support.desk import Desk

SECRET = "sk-ant-api03-" + "made0up1" * 11


@pytest.fixture
def transcript(gatepost):
    desk = Desk(gatepost, "codex@0.177.3")
    desk.work([{"shell": "ls"}], f"codex exec --skip-git-repo-check 'Use {SECRET}'")
    return next(desk.home.glob(".codex/sessions/**/*.jsonl"))


def test_a_damaged_transcript_is_read_as_far_as_it_can_be(gatepost, transcript):
    first, *rest = transcript.read_bytes().splitlines(keepends=True)
    gatepost.write("damaged.jsonl", b"".join([first, b"\xff{\n", *rest])[:-20])
    gatepost.write("other.jsonl", '{"a": 1}\n')
    done = gatepost.run("import", "other.jsonl", "damaged.jsonl", "missing.jsonl", status=2)
    assert "other.jsonl is not a transcript" in done.stderr
    assert "missing.jsonl" in done.stderr
    (trace,) = done.stdout.splitlines()
    assert [call["arguments"]["cmd"] for call in gatepost.events(trace, "tool_call")] == ["ls"]
    assert "line" in gatepost.events(trace, "warning")[0]["message"]
    assert gatepost.events(trace, "prompt")[0]["text"].startswith("Use ")
    assert SECRET not in json.dumps(gatepost.events(trace))
    gatepost.run("verify", trace)


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b"", "is not a transcript"),
        ('{"sessionId": "s"}'.encode("utf-16"), "UTF-16"),
        (b'{\n  "sessionId": "s"\n}', "jq -c"),
    ],
)
def test_what_is_no_transcript_is_explained(gatepost, content, complaint):
    done = gatepost.run("import", gatepost.write("t.jsonl", content), status=2)
    assert (done.stdout, complaint in done.stderr) == ("", True)


def test_several_transcripts_need_a_folder(gatepost):
    assert "folder" in gatepost.run("import", "a", "b", "-o", "one.trace.zst", status=2).stderr


RESULT = {"type": "function_call_output", "call_id": "c", "output": "aborted by user"}
DECLINED = {"type": "item_completed", "item": {"id": "c", "status": "declined"}}


@pytest.mark.parametrize(
    ("ending", "verdict"),
    [([DECLINED, RESULT], "asked"), ([RESULT, DECLINED], "asked"), ([RESULT], "unknown")],
)
def test_codex_stores_a_rejection_before_or_after_its_result(gatepost, ending, verdict):
    call = {"type": "function_call", "call_id": "c", "name": "exec_command", "arguments": "{}"}
    rows = [json.dumps({"type": "response_item", "payload": item}) for item in (call, *ending)]
    trace = gatepost.run("import", gatepost.write("t.jsonl", "\n".join(rows))).stdout.strip()
    assert [gate["verdict"] for gate in gatepost.events(trace, "gate")] == [verdict]
