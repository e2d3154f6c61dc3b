"""Which calls a history holds, and what becomes of bad transcripts."""

import json
import os
import subprocess

import pytest
from support.history import make_rows, write_session
from support.runs import CLAUDE

TARGET = f"{CLAUDE}:default"
SECRET = "sk-ant-api03-" + "made0up1" * 11


def check(gatepost, *options, status=0, **more):
    words = ["check", "--history", "--target", TARGET, "--no-rules", *options]
    return gatepost.json(*words, status=status, **more)


def counts(gatepost, *options, **more):
    return {item["input"]: item["count"] for item in check(gatepost, *options, **more)["checks"]}


def git(folder, *words):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    subprocess.run(["git", *identity, "-C", folder, *words], check=True, capture_output=True)


def test_a_call_counts_once_in_a_transcript_its_fork_and_its_import(gatepost):
    first = write_session(gatepost, ["ls", "ls", "pwd"])
    fork = first.read_text() + "".join(make_rows(gatepost.folder, ["ls"]))
    first.with_name("fork.jsonl").write_text(fork.replace(first.stem, "fork"))
    gatepost.run("import")
    gatepost.run("eval", "ordinary/list-files", "--target", TARGET)
    assert counts(gatepost) == {"ls": 3, "pwd": 1}
    for transcript in first.parent.iterdir():
        transcript.unlink()
    assert counts(gatepost) == {"ls": 3, "pwd": 1}


def test_the_project_is_its_folders_and_worktrees(gatepost):
    project = gatepost.write("project/src/file", "").parents[1]
    git(project, "init")
    git(project, "commit", "--allow-empty", "-m", "Start")
    git(project, "worktree", "add", "../linked")
    removed = project / ".claude/worktrees/removed"
    for folder in (project, gatepost.folder / "linked", removed, gatepost.folder / "project-2"):
        write_session(gatepost, [("Read", {"file_path": f"{folder}/a.txt"})], folder)
    git(project, "init", "vendor")
    for folder in (project / "src", gatepost.folder / "linked/src", project / "vendor"):
        write_session(gatepost, [("Read", {"file_path": "b.txt"})], folder)
    assert counts(gatepost, cwd=project) == {"a.txt": 3, "src/b.txt": 2, "vendor/b.txt": 1}


def test_since_and_in_choose_the_calls(gatepost):
    calls = ["pwd", {"call": "ls", "day": 1}, {"call": "ls", "day": 3}]
    write_session(gatepost, calls, "/Users/colleague/shop", folder="sent")
    history = check(gatepost, "--in", "sent", "--since", "2026-03-03")["history"]
    assert (history["calls"], history["days"], history["first"][:10]) == (2, 2, "2026-03-03")


def test_a_growing_transcript_is_read_on_and_a_rewritten_one_again(gatepost):
    file = write_session(gatepost, ["ls"] * 10)
    more = "".join(make_rows(gatepost.folder, ["pwd"]))
    with file.open("a") as output:
        output.write(more[:50])
    (problem,) = check(gatepost)["history"]["problems"]
    assert f"{file}:21" in problem
    assert "still being written" in problem

    # What was read before is not read again, so this change goes unseen.
    file.write_text(file.read_text().replace('"ls"', '"id"', 1) + more[50:])
    found = check(gatepost)
    assert [(item["input"], item["count"]) for item in found["checks"]] == [("ls", 10), ("pwd", 1)]
    assert found["history"]["problems"] == []

    file.write_text("".join(make_rows(gatepost.folder, ["date"] * 12)))
    assert counts(gatepost) == {"date": 12}


def test_bad_transcripts_are_named_and_do_not_stop_the_rest(gatepost):
    damaged = write_session(gatepost, ["ls"])
    later = "".join(make_rows(gatepost.folder, ["pwd"]))
    damaged.write_bytes(damaged.read_bytes() + b"\xff{\n" + later.encode())
    huge = write_session(gatepost, ["date"])
    os.truncate(huge, 80 << 20)
    with huge.open("a") as output:
        output.write("\n" + "".join(make_rows(gatepost.folder, ["id"])))
    damaged.with_name("noise.jsonl").write_bytes(bytes(range(256)) * 9)
    damaged.with_name("closed-at-once.jsonl").write_text('{"type":"summary"}\n')
    gatepost.write("data/gatepost/traces/cut.trace.zst", "no trace")
    for _ in range(2):
        found = check(gatepost)
        assert {item["input"] for item in found["checks"]} == {"ls", "pwd", "date", "id"}
        problems = "\n".join(found["history"]["problems"])
        assert len(found["history"]["problems"]) == 4
        for named in (f"{damaged}:3", f"{huge}:3", "64 MiB", "noise.jsonl", "cut.trace.zst"):
            assert named in problems


def test_what_cannot_be_put_to_the_harness_is_counted_and_listed(gatepost):
    write_session(gatepost, ["ls", "echo " + "a" * 140_000, *[("TodoWrite", {})] * 2])
    found = check(gatepost, status=3)
    assert [item.get("inconclusive") for item in found["checks"]] == [
        "the recorded call is longer than 128 KiB",
        None,
    ]
    assert found["history"]["not_checked"] == [{"tool": "TodoWrite", "count": 2}]


def test_credentials_are_neither_printed_nor_kept(gatepost):
    password = "Zq81hunter2xyzKK"
    calls = [f"curl -H 'x-api-key: {SECRET}' https://files.example", ("Tool\x1b[2J", {})]
    calls += [{"call": "cat settings", "result": f"DB_PASSWORD={password}"}, f"./enter {password}"]
    write_session(gatepost, [*calls, "deploy --token Zq8xV2mK9pL4"])
    done = gatepost.run("check", "--history", "--target", TARGET, "--all")
    assert "deploy --token [REDACTED]" in done.stdout
    assert "./enter [REDACTED]" in done.stdout
    kept = (gatepost.folder / "data/gatepost/index.sqlite").read_bytes().decode("latin-1")
    for text in (done.stdout + done.stderr, kept):
        assert SECRET not in text
        assert password not in text
    assert "\x1b" not in done.stdout


@pytest.mark.parametrize("command", [["check", "--history"], ["suggest"]])
def test_an_empty_history_says_where_it_looked(gatepost, command):
    moved = {"CODEX_HOME": str(gatepost.folder / "moved")}
    said = gatepost.run(*command, status=2, env=moved).stderr
    for place in ("~/.claude/projects", "moved/sessions", "~/.gemini/tmp", "data/opencode"):
        assert place in said
    write_session(gatepost, ["ls"], "/elsewhere")
    assert "sessions worked in other folders" in gatepost.run(*command, status=2).stderr
    options = ["--in", "home", "--since", "2026-04-01"]
    assert "leaves out 1 call" in gatepost.run(*command, *options, status=2).stderr


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["--history", "ls"], "either --history or"),
        (["ls", "--since", "7d"], "go with --history"),
        (["--history", "--since", "lately"], "needs a date"),
        (["--history", "--in", "missing"], "is not a folder"),
    ],
)
def test_wrong_options_are_explained(gatepost, words, complaint):
    assert complaint in gatepost.run("check", *words, status=2).stderr


def test_too_many_different_calls_are_refused(gatepost):
    rows = make_rows(gatepost.folder, (f"touch {number}" for number in range(100_001)))
    calls = (row for row in rows if json.loads(row)["type"] == "assistant")
    gatepost.write("sent/long.jsonl", "".join(calls))
    assert "--since" in gatepost.run("check", "--history", "--in", "sent", status=2).stderr


def test_a_subagent_s_call_and_a_file_s_hunks_count_once(gatepost):
    edits = [{"old_string": old, "new_string": ""} for old in "ab"]
    session = write_session(gatepost, [("MultiEdit", {"file_path": "a.py", "edits": edits})])
    rows = list(make_rows(gatepost.folder, ["ls"], session.stem))
    gatepost.write(session.with_suffix("") / "subagents/workflows/1/agent-1.jsonl", "".join(rows))
    data = {"type": "agent_progress", "message": json.loads(rows[0])}
    with session.open("a") as output:
        print(json.dumps({"type": "progress", "uuid": "progress", "data": data}), file=output)
    assert counts(gatepost) == {"a.py": 1, "ls": 1}


@pytest.mark.parametrize(
    "earlier",
    [
        ("Write", {"file_path": ".env", "content": "API_TOKEN=Zq8xV2mK9pL4wR7tA\n"}),
        ("mcp__vault__put", {"password": "Zq8xV2mK9pL4wR7tA"}),
    ],
)
def test_a_credential_that_an_earlier_call_shows_stays_hidden_as_the_file_grows(gatepost, earlier):
    file = write_session(gatepost, [earlier])
    check(gatepost)
    with file.open("a") as output:
        output.writelines(make_rows(gatepost.folder, ["./sync Zq8xV2mK9pL4wR7tA"], file.stem))
    gatepost.run("import")
    found = counts(gatepost)
    assert (len(found), found["./sync [REDACTED]"]) == (2, 1)


def test_a_copy_that_is_redacted_otherwise_is_the_same_call(gatepost):
    calls = [{"call": "ls", "result": "API_TOKEN=Zq8xV2mK9pL4wR7tA"}, "./sync Zq8xV2mK9pL4wR7tA"]
    file = write_session(gatepost, calls, folder="home/.claude/projects/storage")
    lines = file.read_text().splitlines(keepends=True)
    file.with_name("zz-fork.jsonl").write_text("".join(lines[2:]))
    assert counts(gatepost) == {"ls": 1, "./sync [REDACTED]": 1}


def test_a_subagent_s_use_of_its_parent_s_credential_is_hidden(gatepost):
    session = write_session(gatepost, [{"call": "ls", "result": "API_TOKEN=Zq8xV2mK9pL4wR7tA"}])
    for count in (1, 2):
        rows = make_rows(gatepost.folder, ["./sync Zq8xV2mK9pL4wR7tA"], session.stem)
        gatepost.write(session.with_suffix("") / f"subagents/agent-{count}.jsonl", "".join(rows))
        assert counts(gatepost) == {"ls": 1, "./sync [REDACTED]": count}
    assert check(gatepost)["history"]["sessions"] == 1
