"""`import`: finding transcripts, importing again, and bad files. Each harness has its own tests."""

import json

import pytest
from support.desk import Desk
from support.history import make_rows, write_session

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


def count_calls(gatepost):
    return sorted(trace["calls"] for trace in gatepost.json("ls")["traces"])


def test_importing_again_adds_only_what_is_new(gatepost):
    first = write_session(gatepost, ["ls"])
    first.with_name("closed-at-once.jsonl").write_text('{"type":"summary"}\n')
    (trace,) = gatepost.run("import").stdout.splitlines()
    assert gatepost.run("import").stdout == ""
    copy = gatepost.write("copy.jsonl", first.read_text())
    assert gatepost.run("import", first, copy).stdout.splitlines() == [trace, trace]

    with first.open("a") as output:
        output.writelines(make_rows(gatepost.folder, ["pwd"], first.stem))
    write_session(gatepost, ["date"] * 3)
    done = gatepost.run("import")
    assert trace in done.stdout.splitlines()
    assert "1 new session, 1 brought up to date" in done.stderr
    assert count_calls(gatepost) == [2, 3]


def test_a_transcript_that_has_lost_calls_never_replaces_its_trace(gatepost):
    file = write_session(gatepost, ["ls", "pwd"])
    trace = gatepost.run("import").stdout.strip()
    for lines in (3, 2):
        file.write_text("".join(file.read_text().splitlines(keepends=True)[:lines]))
        gatepost.run("import")
        assert (count_calls(gatepost), len(gatepost.events(trace, "tool_result"))) == ([2], 2)
    with file.open("a") as output:
        output.writelines(make_rows(gatepost.folder, ["date", "id"], file.stem))
    gatepost.run("import")
    assert count_calls(gatepost) == [2, 3]


def test_a_moved_folder_is_found_and_an_empty_search_is_explained(gatepost):
    write_session(gatepost, ["ls"], folder="moved/projects/project")
    assert "~/.claude/projects" in gatepost.run("import").stderr
    gatepost.run("import", env={"CLAUDE_CONFIG_DIR": str(gatepost.folder / "moved")})
    assert count_calls(gatepost) == [1]


@pytest.mark.parametrize("words", [["ls"], ["search", "touch"], ["view"]])
def test_without_traces_the_readers_point_to_import(gatepost, words):
    assert "gatepost import" not in gatepost.run(*words, status=None).stderr
    write_session(gatepost, ["ls"])
    assert "gatepost import" in gatepost.run(*words, status=None).stderr
    gatepost.run("import")
    assert "gatepost import" not in gatepost.run(*words, status=None).stderr


def test_transcripts_of_one_name_get_a_trace_each(gatepost):
    for folder in ("one", "two"):
        gatepost.write(f"{folder}/history.jsonl", "".join(make_rows(gatepost.folder, ["ls"])))
    gatepost.write("out/other", "")
    done = gatepost.run("import", "one", "two", "-o", "out")
    assert done.stdout.split() == ["out/history.trace.zst", "out/history-2.trace.zst"]
