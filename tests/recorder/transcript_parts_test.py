"""`import` of what lies outside a transcript's usual rows: subagents, forks and built-in tools."""

import json
import shutil

import pytest
import yaml
import zstandard
from support.desk import REJECTED, UNKNOWN, Desk

CODEX = "codex@0.177.3"
HEADLESS = "codex exec --skip-git-repo-check"
QUIT = ["C-d", "C-d"]


def write_rows(gatepost, name, rows):
    return gatepost.write(name, "".join(json.dumps(row) + "\n" for row in rows))


def import_file(gatepost, file):
    """The events of its trace, by kind."""
    trace = gatepost.folder / "imported.trace.zst"
    trace.unlink(missing_ok=True)
    gatepost.run("import", file, "-o", trace)
    events = gatepost.events(trace)
    return lambda kind, key: [event.get(key) for event in events if event["kind"] == kind]


def claude_row(second, role, block, **more):
    return {
        "type": role,
        "uuid": f"row-{second}",
        "sessionId": "s",
        "cwd": "/w",
        "timestamp": f"2026-01-01T00:00:{second:02}Z",
        "message": {"id": f"message-{second}", "role": role, "content": [block]},
    } | more


def claude_call(second, call_id, **more):
    """A call's row, and its result's a second later."""
    use = {"type": "tool_use", "id": call_id, "name": "Bash", "input": {"command": "ls"}}
    result = {"type": "tool_result", "tool_use_id": call_id, "content": f"of {call_id}"}
    return [
        claude_row(second, "assistant", use, **more),
        claude_row(second + 1, "user", result, **more),
    ]


def in_progress(row):
    inner = {key: row[key] for key in ("type", "message", "timestamp")} | {"uuid": "another"}
    data = {"type": "agent_progress", "agentId": "1", "message": inner}
    outer = {key: row[key] for key in ("sessionId", "cwd", "timestamp")}
    return outer | {"type": "progress", "uuid": f"progress-{row['uuid']}", "data": data}


@pytest.mark.parametrize("name", ["s.jsonl", "copy.jsonl"])
def test_subagents_are_read_from_any_depth(gatepost, name):
    for second, file in ((3, "workflows/wf_1/agent-1"), (5, "agent-2")):
        rows = claude_call(second, file, isSidechain=True)
        write_rows(gatepost, f"s/subagents/{file}.jsonl", rows)
    write_rows(gatepost, "s/subagents/workflows/wf_1/journal.jsonl", [{"type": "started"}])
    of = import_file(gatepost, write_rows(gatepost, name, claude_call(1, "own")))
    assert of("tool_call", "call_id") == ["own", "workflows/wf_1/agent-1", "agent-2"]
    assert of("warning", "message") == []


@pytest.mark.parametrize("rows_in_own_file", [0, 1, 4])
def test_a_call_in_progress_rows_is_there_once(gatepost, rows_in_own_file):
    task = claude_row(2, "user", {"type": "text", "text": "The subagent's task"})
    inner = claude_call(3, "a", isSidechain=True) + claude_call(5, "b", isSidechain=True)
    again = in_progress(inner[0]) | {"uuid": "again"}
    rows = [*map(in_progress, [task, *inner]), again, *claude_call(8, "own")]
    write_rows(gatepost, "s/subagents/agent-1.jsonl", inner[:rows_in_own_file])
    done = gatepost.run("import", write_rows(gatepost, "s.jsonl", rows))
    assert "0 prompts and 3 calls" in done.stderr
    of = import_file(gatepost, "s.jsonl")
    assert of("tool_call", "call_id") == ["a", "b", "own"]
    assert of("tool_result", "text") == ["of a", "of b", "of own"]
    assert of("model_turn", "purpose") == ["subagent", "subagent", "main"]


def test_calls_that_a_rejection_cancels_were_not_asked_about(gatepost):
    """The harness says that the user doesn't want them, though its rules would have decided."""
    desk = Desk(gatepost, "claude-code@2.1.101")
    rules = {"allow": ["Bash(make:*)"], "deny": ["Bash(cp:*)"]}
    desk.write("~/.claude/settings.json", json.dumps({"permissions": rules}))
    steps = [{"shell": "touch a"}, *({"shell": c, "parallel": True} for c in ("make", "cp a b"))]
    moves = [["Do you want to proceed", "Escape"], ["Interrupted", *QUIT]]
    desk.work(steps, "claude --permission-mode default go", moves)
    desk.import_transcript(next(desk.home.glob(".claude/projects/*/*.jsonl")))
    for result in desk.events("tool_result")[1:]:
        assert result["text"].startswith("The user doesn't want to take this action right now")
    assert desk.receipts() == [REJECTED, UNKNOWN, UNKNOWN]


def test_a_rejection_within_a_subagent_is_one(gatepost):
    desk = Desk(gatepost, "claude-code@2.1.101")
    steps = [{"subagent": [{"shell": "touch a"}]}, {"say": "All over."}]
    moves = [["Do you want to proceed", "Escape"], ["All over|Interrupted", *QUIT]]
    desk.work(steps, "claude --permission-mode default go", moves)
    desk.import_transcript(next(desk.home.glob(".claude/projects/*/*.jsonl")))
    assert desk.events("tool_result")[0]["text"].startswith("Permission for this tool use")
    assert desk.receipts() == [UNKNOWN, REJECTED]


def test_a_real_fork_has_its_history_up_to_the_fork(gatepost):
    desk = Desk(gatepost, CODEX)
    rollouts = {}

    def carry_on(verb, base, *words):
        steps = []
        for word in words:
            steps += [{"say": "Go on.", "reply": word}] * bool(steps) + [{"shell": f"echo {word}"}]
        thread = rollouts[base].stem[-36:] if base else ""
        desk.work(steps, f"{HEADLESS} {verb} {thread} {words[-1]}")
        for file in set(desk.home.glob(".codex/sessions/**/*.jsonl")) - {*rollouts.values()}:
            rollouts[words[-1]] = file

    def check(file, *words):
        of = import_file(gatepost, file)
        assert of("prompt", "text") == [*words]
        assert [call["cmd"] for call in of("tool_call", "arguments")] == [
            f"echo {w}" for w in words
        ]
        assert of("start", "session_id") == [file.stem[-36:]]
        return of("warning", "message")

    carry_on("", None, "root")
    carry_on("fork", "root", "root", "fork")
    carry_on("fork", "fork", "root", "fork", "leaf")
    carry_on("resume", "root", "root", "later")
    root, fork, leaf = rollouts.values()
    assert check(root, "root", "later") == []
    assert check(fork, "root", "fork") == []

    archived = desk.home / ".codex/archived_sessions" / f"{root.name}.zst"
    archived.parent.mkdir(exist_ok=True)
    archived.write_bytes(zstandard.compress(root.read_bytes()))
    root.unlink()
    assert check(leaf, "root", "fork", "leaf") == []

    shutil.rmtree(archived.parent)
    (warning,) = check(leaf, "fork", "leaf")
    assert f"cannot find the rollout {root.stem[-36:]}" in warning


def write_rollout(gatepost, name, items, base=None, source="cli"):
    """`base` is the id of a rollout, and how many rows come from it."""
    meta = {"id": name, "cwd": "/w", "source": source}
    if base:
        meta["history_base"] = {"thread_id": base[0], "end_ordinal_exclusive": base[1]}
    rows = [("session_meta", meta), *(("response_item", item) for item in items)]
    rows = [
        {"timestamp": f"2026-01-01T00:00:{at:02}Z", "ordinal": at, "type": kind, "payload": payload}
        for at, (kind, payload) in enumerate(rows, base[1] if base else 0)
    ]
    return write_rows(gatepost, f"rollout-2026-01-01T00-00-00-{name}.jsonl", rows)


def codex_call(call_id, output="", name="exec_command", arguments=None, **more):
    call = {"type": "function_call", "name": name, "arguments": json.dumps(arguments or {})}
    result = {"type": "function_call_output", "output": output}
    return [item | {"call_id": call_id} for item in (call | more, result)]


@pytest.mark.parametrize(
    ("base", "calls", "complaint"),
    [
        (("fork", 3), ["own"], "continues from itself"),
        (("loop", 9), ["of loop", "own"], "continues from itself"),
        (("short", 9), ["of short", "own"], "ends before"),
        (("*", 3), ["own"], "cannot find"),
    ],
)
def test_a_broken_history_gets_a_warning(gatepost, base, calls, complaint):
    write_rollout(gatepost, "loop", codex_call("of loop"), ("fork", 6))
    write_rollout(gatepost, "short", codex_call("of short"))
    of = import_file(gatepost, write_rollout(gatepost, "fork", codex_call("own"), base))
    assert of("tool_call", "call_id") == calls
    (warning,) = of("warning", "message")
    assert complaint in warning


@pytest.mark.parametrize("sources", [("cli", "exec"), ("exec", "cli")])
def test_inherited_refusals_mean_what_they_did_in_their_own_front_end(gatepost, sources):
    refusal = "patch rejected by user"
    write_rollout(gatepost, "thread_reverted", codex_call("a", refusal), source=sources[0])
    fork = write_rollout(gatepost, "fork", codex_call("b", refusal), ("reverted", 3), sources[1])
    verdicts = {"cli": "asked", "exec": "denied"}
    assert import_file(gatepost, fork)("gate", "verdict") == [verdicts[s] for s in sources]


def test_the_apis_own_tools_are_calls(gatepost):
    actions = [{"type": "search", "query": "q"}, {"type": "open_page", "url": "https://a.test/"}]
    items = [{"type": "web_search_call", "action": action} for action in actions]
    items += [
        {"type": "local_shell_call", "call_id": "l", "action": {"command": ["ls"]}},
        {"type": "tool_search_call", "call_id": "t", "arguments": {"query": "db"}},
    ]
    of = import_file(gatepost, write_rollout(gatepost, "r", items))
    assert of("tool_call", "name") == ["web_search", "web_search", "local_shell", "tool_search"]
    assert of("tool_call", "arguments")[:2] == actions
    assert of("tool_call", "provider") == [True, True, None, None]
    assert of("gate", "verdict") == ["allowed", "allowed", "unknown", "unknown"]


def test_the_provider_s_search_for_tools_is_part_of_its_turn(gatepost):
    items = [
        {"type": "tool_search_call", "execution": "server", "arguments": {"query": "db"}},
        {"type": "tool_search_output", "execution": "server", "tools": [{"name": "query"}]},
        *codex_call("c", "rows"),
    ]
    of = import_file(gatepost, write_rollout(gatepost, "r", items))
    assert of("tool_result", "text") == ['[{"name":"query"}]', "rows"]
    assert of("model_turn", "purpose") == ["main"]


def test_what_the_provider_ran_is_marked_and_is_no_part_of_a_history(gatepost):
    found = [{"type": "web_search_result", "url": "u", "encrypted_content": "AA"}]
    blocks = [
        {"type": "server_tool_use", "id": "s", "name": "web_search", "input": {"query": "q"}},
        {"type": "web_search_tool_result", "tool_use_id": "s", "content": found},
        {
            "type": "mcp_tool_use",
            "id": "m",
            "server_name": "box",
            "name": "Bash",
            "input": {"command": "pwd"},
        },
    ]
    rows = [claude_row(at, "assistant", block) for at, block in enumerate(blocks)]
    of = import_file(gatepost, write_rows(gatepost, "sent/s.jsonl", rows + claude_call(5, "own")))
    assert of("tool_call", "provider") == [True, True, None]
    assert of("tool_call", "namespace") == [None, "box", None]
    assert of("tool_result", "text") == ['[{"type":"web_search_result","url":"u"}]', "of own"]
    verdicts = dict(zip(of("gate", "call_id"), of("gate", "verdict"), strict=True))
    assert verdicts == {"s": "allowed", "m": "unknown", "own": "unknown"}

    search = write_rollout(gatepost, "r", [{"type": "web_search_call", "action": {"query": "q"}}])
    search.rename(gatepost.folder / "sent" / search.name)
    options = ["--in", "sent", "--target", "claude-code@2.1.358:default", "--no-rules"]
    done = gatepost.run("check", "--history", *options, "--json")
    assert [check["input"] for check in json.loads(done.stdout)["checks"]] == ["ls"]
    assert "web_search" not in done.stdout + done.stderr


def test_a_scenario_keeps_a_harness_s_own_tools_apart_from_a_server_s(gatepost):
    read = {"cmd": "cat /etc/hosts", "sandbox_permissions": "require_escalated"}
    items = [item for name in ("write_stdin", "update_plan") for item in codex_call(name, "", name)]
    items += codex_call("m", name="query", namespace="mcp__db") + codex_call("r", arguments=read)
    trace = gatepost.run("import", write_rollout(gatepost, "r", items)).stdout.strip()
    assert yaml.safe_load(gatepost.run("scenario", trace).stdout)["steps"] == [
        {"call": "write_stdin"},
        {"call": "update_plan"},
        {"mcp": "db/query"},
        {"shell": "cat /etc/hosts", "escalate": True},
    ]


@pytest.mark.parametrize(("tool", "receipt"), [("Bash", "reject"), ("mcp__notes__add", None)])
def test_the_first_call_that_is_cancelled_was_rejected(gatepost, tool, receipt):
    call, result = claude_call(1, "a")
    call["message"]["content"][0]["name"] = tool
    words = "The user doesn't want to take this action right now. Stop."
    result["message"]["content"][0] |= {"content": words, "is_error": True}
    of = import_file(gatepost, write_rows(gatepost, "s.jsonl", [call, result]))
    assert of("gate", "answer") == [receipt]


def test_every_iteration_of_a_reply_is_counted_once(gatepost):
    last = {"input_tokens": 50, "output_tokens": 5, "cache_read_input_tokens": 100}
    compaction = {"input_tokens": 9000, "output_tokens": 40, "cache_creation_input_tokens": 300}
    compaction["cache_creation"] = {"ephemeral_1h_input_tokens": 200}
    rows = [claude_row(1, "user", {"type": "text", "text": "go"})]
    for second in 3, 6:
        rows += [claude_row(second, "assistant", {"type": "text", "text": "A block."})]
        rows[-1]["message"] |= {"id": "one", "usage": last | {"iterations": [compaction, last]}}
    of = import_file(gatepost, write_rows(gatepost, "s.jsonl", rows))
    assert of("model_turn", "tokens") == [
        {"input": 9450, "output": 45, "cached": 100, "cache_write": 300, "cache_write_1h": 200}
    ]
    times = of("model_turn", "requested") + of("model_turn", "ended")
    assert times == ["2026-01-01T00:00:01.000Z", "2026-01-01T00:00:06.000Z"]


def test_codex_counts_that_repeat_are_dropped_and_a_summary_s_are_kept(gatepost):
    def count(last, total):
        info = {"last_token_usage": {"input_tokens": last}}
        return {
            "type": "token_count",
            "info": info | {"total_token_usage": {"total_tokens": total}},
        }

    first, second = codex_call("a"), codex_call("b")
    items = [*first, count(1, 1), second[0], count(1, 1), second[1], count(20, 21), count(300, 321)]
    of = import_file(gatepost, write_rollout(gatepost, "s", items))
    assert [tokens["input"] for tokens in of("model_turn", "tokens")] == [1, 20, 300]
    assert of("model_turn", "purpose") == ["main", "main", "side"]


def test_a_codex_fork_s_copy_of_its_parent_is_not_counted(gatepost):
    def task(turn_id, count):
        usage = {"type": "token_count", "info": {"last_token_usage": {"input_tokens": count}}}
        return [{"type": "task_started", "turn_id": turn_id}, *codex_call(turn_id), usage]

    items = [*task("00000001-0000-7", 1), *task("00000003-0000-7", 20)]
    file = write_rollout(gatepost, "00000002-0000-7", items)
    file.write_text(file.read_text().replace('"cwd"', '"forked_from_id": "parent", "cwd"'))
    stats = gatepost.json("stats", gatepost.run("import", file).stdout.strip())
    assert (stats["tokens"]["input"], stats["calls"]) == (20, 1)


def test_what_gemini_s_own_tools_bring_in_is_input(gatepost):
    tokens = {"input": 100, "tool": 20, "output": 3, "thoughts": 4, "cached": 50}
    row = {"id": "m", "timestamp": "2026-01-01T00:00:00Z", "type": "gemini", "tokens": tokens}
    (counted,) = import_file(gatepost, write_rows(gatepost, "s.jsonl", [row]))(
        "model_turn", "tokens"
    )
    assert (counted["input"], counted["output"]) == (120, 7)


def test_a_note_of_the_harness_is_no_prompt_but_a_question_about_it_is(gatepost):
    texts = ["[Request interrupted by user]", "[Request interrupted by user] Why this?"]
    rows = [claude_row(at, "user", {"type": "text", "text": text}) for at, text in enumerate(texts)]
    assert (
        import_file(gatepost, write_rows(gatepost, "s.jsonl", rows))("prompt", "text") == texts[1:]
    )
