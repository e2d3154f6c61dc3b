"""`import` of OpenTelemetry spans: our own export, a real SDK's, and the shapes of others."""

import base64
import json
import sys
from pathlib import Path

import pytest
from support.desk import MODEL, Desk
from support.trace_file import TraceFile

AGENT = Path(__file__).parent / "traced_agent.py"
REFUSAL = "Permission to use Bash with command ls has been denied."


def fields(events, kind, *keys):
    found = [[event.get(key) for key in keys] for event in events if event["kind"] == kind]
    return [tuple(values) if len(keys) > 1 else values[0] for values in found]


def import_file(gatepost, file):
    """The events of each session."""
    return [gatepost.events(trace) for trace in gatepost.run("import", file).stdout.splitlines()]


def test_a_real_sdk_s_spans_are_one_conversation(gatepost):
    desk = Desk(gatepost, mounts=[sys.prefix, AGENT])
    desk.env |= {"OPENAI_BASE_URL": f"{MODEL}/v1", "OPENAI_API_KEY": "dummy"}
    steps = [
        {"call": "refund", "arguments": {"amount": 20}},
        {"say": "Another?", "reply": "yes"},
        {"call": "refund", "arguments": {"amount": 5000}},
        {"call": "erase", "arguments": {}},
        {"say": "All over."},
    ]
    desk.work(steps, f"{sys.executable} {AGENT} spans.jsonl yes yes")
    (events,) = import_file(gatepost, desk.workspace / "spans.jsonl")
    assert fields(events, "prompt", "text") == ["yes", "yes"]
    calls = [(step["call"], step["arguments"]) for step in steps if "call" in step]
    assert fields(events, "tool_call", "name", "arguments") == calls
    paid, refused, unknown = fields(events, "tool_result", "text", "error")
    assert paid == ("Refunded 20.", None)
    assert ("too much" in refused[0], refused[1]) == (True, True)
    assert "erase" in unknown[0]
    assert fields(events, "gate", "verdict") == ["unknown"] * 3
    assert fields(events, "model_turn", "text") == [None, "Another?", None, None, "All over."]
    for model, tokens in fields(events, "model_turn", "model", "tokens"):
        assert (model, tokens["input"] > 0, tokens["output"] > 0) == ("gpt-5.5", True, True)
    kinds = [event["kind"] for event in events if event["kind"] != "session"]
    assert kinds[1:7] == ["prompt", "model_turn", "tool_call", "tool_result", "gate", "model_turn"]


def round_trip(gatepost, trace, *options):
    exported = gatepost.run("export", trace, "--format", "otlp", *options).stdout
    (events,) = import_file(gatepost, gatepost.write("exported.json", exported))
    return events


@pytest.mark.parametrize("options", [[], ["--content"]])
def test_a_round_trip_of_a_real_run_keeps_its_verdicts(gatepost, options):
    desk = Desk(gatepost, "claude-code@2.1.358")
    desk.write("~/.claude/settings.json", '{"permissions": {"deny": ["Bash(cp:*)"]}}')
    desk.record([{"shell": command} for command in ("ls", "cp a b", "touch c")], "claude -p go")
    before, after = desk.events(), round_trip(gatepost, desk.trace, *options)
    assert fields(after, "gate", "verdict") == ["allowed", "denied", "denied"]
    kept = {
        "start": ["harness", "version"],
        "model_turn": ["model", "purpose", "stop_reason", "tokens"],
        "tool_call": ["call_id", "name"],
        "gate": ["call_id", "verdict", "answer", "by", "rule"],
        "end": ["outcome", "exit_status"],
    }
    content = {"prompt": "text", "tool_call": "arguments", "tool_result": "text", "gate": "reason"}
    for kind, keys in kept.items():
        assert fields(after, kind, *keys) == fields(before, kind, *keys)
    for kind, key in content.items():
        found = fields(after, kind, key)
        assert found == fields(before, kind, key) if options else not any(found)


def test_a_round_trip_keeps_every_verdict_and_makes_up_none(gatepost):
    receipts = [("asked", "approve_always", "user"), ("contained", None, "sandbox")]
    receipts += [
        ("unavailable", None, None),
        ("allowed", None, "reviewer"),
        ("unknown", None, None),
    ]
    with TraceFile(gatepost.folder / "run.trace.zst") as trace:
        trace.add("start", harness="claude-code")
        for verdict, answer, by in receipts:
            trace.add("prompt", text="again")
            trace.add("model_turn", purpose="main")
            trace.add("tool_call", call_id="c", name="Bash", arguments={"command": "ls"})
            trace.add("tool_result", call_id="c", text=REFUSAL, error=True)
            reviewer = {"model": "r"} if by == "reviewer" else None
            trace.add("gate", call_id="c", verdict=verdict, answer=answer, by=by, reviewer=reviewer)
    after = round_trip(gatepost, trace.path, "--content")
    assert [each["model"] for each in fields(after, "gate", "reviewer") if each] == ["r"]
    assert fields(after, "gate", "verdict", "answer", "by") == receipts
    assert fields(after, "prompt", "text") == ["again"] * len(receipts)


def any_value(value):
    if isinstance(value, dict):
        return {"kvlistValue": {"values": pairs(value)}}
    if isinstance(value, list):
        return {"arrayValue": {"values": [any_value(item) for item in value]}}
    return {"intValue": value} if isinstance(value, int) else {"stringValue": value}


def pairs(values):
    return [{"key": key, "value": any_value(value)} for key, value in values.items()]


def span(number, operation, attributes=None, trace=1, parent=None, **more):
    """It starts in the second of its number. Attributes are named without their `gen_ai.`."""
    named = ({"operation.name": operation} if operation else {}) | (attributes or {})
    return {
        "traceId": f"{trace:032X}",
        "spanId": f"{number:016X}",
        "parentSpanId": f"{parent:016X}" if parent else "",
        "startTimeUnixNano": (1_800_000_000 + number) * 10**9,
        "endTimeUnixNano": str((1_800_000_000 + number) * 10**9 + 10**8),
        "attributes": pairs({f"gen_ai.{key}": value for key, value in named.items()}),
    } | more


def request(*spans):
    return {"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}


def write_lines(gatepost, *requests):
    return gatepost.write("spans.jsonl", "".join(json.dumps(each) + "\n" for each in requests))


def message(role, *parts):
    parts = [{"type": "text", "content": p} if isinstance(p, str) else p for p in parts]
    return {"role": role, "parts": parts}


def chat(number, said, *reply, attributes=None, **more):
    messages = {"input.messages": said, "output.messages": [message("assistant", *reply)]}
    return span(number, "chat", messages | (attributes or {}), **more)


def call(call_id, **arguments):
    part = {"type": "tool_call", "name": "look", "arguments": arguments}
    return part | ({"id": call_id} if call_id else {})


def response(call_id, value):
    return message("tool", {"type": "tool_call_response", "id": call_id, "response": value})


def run(number, call_id, result, arguments=None, **more):
    attributes = {"tool.name": "look", "tool.call.result": result}
    attributes |= {"tool.call.id": call_id} if call_id else {}
    attributes |= {"tool.call.arguments": json.dumps(arguments)} if arguments else {}
    return span(number, "execute_tool", attributes, **more)


def in_base64(original):
    ids = ("traceId", "spanId", "parentSpanId")
    return original | {key: base64.b64encode(bytes.fromhex(original[key])).decode() for key in ids}


@pytest.mark.parametrize("layout", ["indented", "lines"])
def test_spans_come_in_any_order_and_count_once(gatepost, layout):
    said = [message("system", "Be brief."), message("user", "go")]
    usage = {"request.model": "m", "response.model": "m-1", "usage.input_tokens": 7}
    spans = [
        span(10, "invoke_agent", {"conversation.id": "talk", "agent.name": "claude-code"}),
        chat(11, said, call("a", n=1), call("b"), attributes=usage, parent=10),
        span(12, "chat", usage, parent=11),
        run(13, "a", REFUSAL, parent=10, status={"code": 2}, name="execute_tool look"),
        span(14, "execute_tool", parent=13, name="execute_tool look"),
        span(15, None, parent=13),
        chat(16, [message("user", "A subagent's task")], "Done.", parent=15),
        chat(17, [*said, response("a", "other words"), response("b", {"n": 2})], "Over."),
    ]
    if layout == "indented":
        file = gatepost.write("spans.json", json.dumps(request(*spans[::-1]), indent=2))
    else:
        requests = [request(each, in_base64(each)) for each in spans[::-1]]
        file = write_lines(gatepost, {"resourceLogs": []}, *requests, *requests)
    (events,) = import_file(gatepost, file)
    assert fields(events, "start", "session_id", "harness") == [("talk", None)]
    assert fields(events, "prompt", "text") == ["go"]
    turns = [("m-1", "main"), (None, "subagent"), (None, "main")]
    assert fields(events, "model_turn", "model", "purpose") == turns
    assert fields(events, "model_turn", "tokens")[0]["input"] == 7
    assert fields(events, "tool_call", "call_id", "arguments") == [("a", {"n": 1}), ("b", {})]
    assert fields(events, "tool_result", "text", "error") == [(REFUSAL, True), ('{"n":2}', None)]
    assert fields(events, "gate", "verdict") == ["unknown"] * 2


@pytest.mark.parametrize(
    ("requests", "prompts"),
    [
        (["a", "a-b", "a-b-a"], "aba"),
        (["a", "a-b", "b-c", "c-b"], "abcb"),
        (["a", "a", "b"], "aab"),
        (["a!", "a", "a-b!", "a-bc"], "abc"),
        (["a-b-c"], "abc"),
    ],
    ids=["whole", "trimmed", "only the new", "tried again", "begun earlier"],
)
def test_each_prompt_is_there_once(gatepost, requests, prompts):
    """A letter is a prompt, a dash a reply, and `!` marks a request that failed."""
    spans = []
    for number, text in enumerate(requests, 1):
        said = [message("assistant" if c == "-" else "user", c) for c in text.rstrip("!")]
        status = {"code": "STATUS_CODE_ERROR"} if "!" in text else {}
        talk = {"conversation.id": "talk"}
        spans.append(chat(number, said, attributes=talk, trace=number, status=status))
    (events,) = import_file(gatepost, write_lines(gatepost, request(*spans)))
    assert fields(events, "prompt", "text") == [*prompts]


def test_calls_whose_ids_are_missing_or_used_again_keep_their_own_results(gatepost):
    spans = [
        chat(1, [], call(None, n=1), call(None, n=2)),
        run(2, None, "of 2", {"n": 2}),
        run(3, "made up by the framework", "of 1"),
        chat(4, [], call("c", n=3)),
        chat(5, [response("c", "of 3")], call("c", n=4)),
        chat(6, [response("c", "of 3"), response("c", "of 4")], call("c", n=5)),
        run(7, "c", "put off"),
        run(8, "c", "of 5"),
    ]
    (events,) = import_file(gatepost, write_lines(gatepost, request(*spans)))
    latest, results = {}, []
    for event in events:
        if event["kind"] == "tool_call":
            latest[event["call_id"]] = event["arguments"]["n"]
        elif event["kind"] == "tool_result":
            results.append((latest[event["call_id"]], event["text"]))
    assert sorted(results) == [(n, f"of {n}") for n in range(1, 6)]
    assert len(fields(events, "tool_call", "name")) == 5


def test_an_agent_with_no_spans_of_its_model_has_its_own_as_turns(gatepost):
    details = {"gen_ai.input.messages": json.dumps([message("user", "go")])}
    event = {"name": "gen_ai.client.inference.operation.details", "attributes": pairs(details)}
    agent = span(1, "invoke_agent", {"usage.output_tokens": "3"}, events=[event])
    (events,) = import_file(gatepost, write_lines(gatepost, request(agent)))
    assert fields(events, "prompt", "text") == ["go"]
    assert [tokens["output"] for tokens in fields(events, "model_turn", "tokens")] == [3]


def test_each_session_gets_a_trace_that_follows_the_file(gatepost):
    talk = {"conversation.id": "talk"}
    first = request(chat(1, [], attributes=talk), run(2, "a", "", trace=2))
    sessions = import_file(gatepost, write_lines(gatepost, first))
    assert [events[0]["session_id"] for events in sessions] == ["talk", f"{2:032x}"]
    file = write_lines(gatepost, first, request(chat(3, [], call("b"), attributes=talk, trace=3)))
    file.write_text(file.read_text() + '{"resourceSp')
    done = gatepost.run("import", file)
    assert "0 new sessions, 1 brought up to date, and 1 imported before" in done.stderr
    assert "cut short" in done.stderr


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ({"resourceLogs": []}, "logs and metrics cannot be imported"),
        ({"resourceMetrics": []}, "logs and metrics cannot be imported"),
        (request(span(1, None, parent=1), span(2, "embeddings")), "gen_ai.operation.name"),
        (request(span(1, "chat", spanId="")), "no span with a traceId and a spanId"),
    ],
)
def test_a_file_with_nothing_to_import_says_why(gatepost, content, complaint):
    done = gatepost.run("import", write_lines(gatepost, content), status=2)
    assert (done.stdout, complaint in done.stderr) == ("", True)


@pytest.mark.parametrize(
    ("key", "given"),
    [
        ("cache_creation.input_tokens", 5010),
        ("cache_write.input_tokens", 5010),
        ("cache_creation_input_tokens", 10),
    ],
)
def test_input_includes_what_was_written_to_the_cache(gatepost, key, given):
    turn = span(1, "chat", {"usage.input_tokens": given, f"usage.{key}": 5000})
    (events,) = import_file(gatepost, gatepost.write("spans.json", json.dumps(request(turn))))
    (tokens,) = fields(events, "model_turn", "tokens")
    assert (tokens["input"], tokens["cache_write"]) == (5010, 5000)


def test_a_call_that_the_provider_runs_is_marked(gatepost):
    search = {"type": "server_tool_call", "id": "s", "name": "search", "server_tool_call": {"q": 1}}
    found = {"type": "server_tool_call_response", "id": "s", "server_tool_call_response": "tides"}
    reply = chat(
        1, [message("user", "go")], search, found, call("b") | {"builtin": True}, call("c")
    )
    (events,) = import_file(gatepost, write_lines(gatepost, request(reply)))
    assert fields(events, "tool_call", "provider") == [True, True, None]
    assert fields(events, "tool_result", "call_id", "text") == [("s", "tides")]
