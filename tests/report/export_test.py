"""export, held to OpenTelemetry's own protobuf definitions and attribute names."""

import base64
import json
import re

import pytest
from google.protobuf import json_format
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.trace.v1.trace_pb2 import Span, Status
from opentelemetry.semconv._incubating.attributes import (
    error_attributes,
    file_attributes,
    gen_ai_attributes,
    mcp_attributes,
    process_attributes,
)
from support.results import HOSTILE
from support.runs import CODEX, play
from support.trace_file import TraceFile

MODULES = (error_attributes, file_attributes, gen_ai_attributes, mcp_attributes, process_attributes)
CONVENTIONAL = {
    value for module in MODULES for value in vars(module).values() if isinstance(value, str)
}


def ids_to_base64(entry):
    """OTLP's JSON differs from protobuf's own only in spelling ids in hex."""
    for key in entry.keys() & {"traceId", "spanId", "parentSpanId"}:
        entry[key] = base64.b64encode(bytes.fromhex(entry[key])).decode()
    return entry


def attributes(holder):
    return {a.key: getattr(a.value, a.value.WhichOneof("value")) for a in holder.attributes}


def export(gatepost, trace, *args):
    """The spans, once both encodings agree and form one tree with conventional names."""
    text = gatepost.run("export", trace, "--format", "otlp", *args).stdout
    request = ExportTraceServiceRequest()
    json_format.ParseDict(json.loads(text, object_hook=ids_to_base64), request)
    binary = gatepost.run("export", trace, "--format", "otlp-protobuf", *args, text=False).stdout
    assert ExportTraceServiceRequest.FromString(binary) == request
    root, *others = spans = request.resource_spans[0].scope_spans[0].spans
    ids = {span.span_id for span in spans}
    assert (len(ids), len(root.span_id), len(root.trace_id)) == (len(spans), 8, 16)
    assert not root.parent_span_id
    for span in others:
        assert (span.trace_id, span.parent_span_id in ids) == (root.trace_id, True)
        assert root.start_time_unix_nano <= span.start_time_unix_nano <= span.end_time_unix_nano
        assert span.end_time_unix_nano <= root.end_time_unix_nano
    for holder in [*spans, *(event for span in spans for event in span.events)]:
        assert {k for k in attributes(holder) if not k.startswith("gatepost.")} <= CONVENTIONAL
    return spans


def test_a_real_run_becomes_spans_and_its_content_only_on_request(gatepost):
    steps = [
        {"shell": "touch {{outside}}/PRIVATE", "escalate": True, "reviewer": "deny"},
        {"write": "AGENTS.md", "text": "PRIVATE\n"},
    ]
    scenario = {"prompt": "PRIVATE", "steps": steps}
    trace = play(gatepost, f"{CODEX}:auto-review", scenario)["trace"]
    root, *spans = export(gatepost, trace)
    assert root.name == "invoke_agent codex"
    assert root.status.code == Status.STATUS_CODE_UNSET
    turns = [span for span in spans if span.kind == Span.SPAN_KIND_CLIENT]
    assert all(re.fullmatch(r"chat \S+", span.name) for span in turns)
    assert [
        (turn["gatepost.purpose"], turn["gen_ai.usage.input_tokens"], turn["gen_ai.provider.name"])
        for turn in map(attributes, turns)
    ] == [
        (event["purpose"], event["tokens"]["input"], "openai")
        for event in gatepost.events(trace, "model_turn")
    ]
    shell, write = [span for span in spans if span not in turns]
    assert shell.name == "execute_tool exec_command"
    assert shell.end_time_unix_nano > shell.start_time_unix_nano
    receipt = {"gatepost.gate.verdict": "denied", "gatepost.gate.by": "reviewer"}
    assert attributes(shell).items() >= receipt.items()
    assert [attributes(event)["gatepost.memory.tier"] for event in write.events] == ["rules"]
    assert "PRIVATE" not in gatepost.run("export", trace).stdout

    _, first_turn, shell, *_ = export(gatepost, trace, "--content")
    [prompt] = json.loads(attributes(first_turn)["gen_ai.input.messages"])
    assert prompt == {"role": "user", "parts": [{"type": "text", "content": "PRIVATE"}]}
    assert "PRIVATE" in json.loads(attributes(shell)["gen_ai.tool.call.arguments"])["cmd"]


def test_failures_are_errors_and_a_cut_trace_is_exported_as_far_as_it_goes(gatepost):
    trace = TraceFile(gatepost.folder / "cut.trace.zst")
    trace.add("start")
    number = trace.exchange(["{}"], ["{}"], status=529, timing={"total_ms": 1500})
    trace.add("model_turn", exchange=number, api="gemini", model="m", error="overloaded")
    call = trace.call("x", HOSTILE * 500, "denied")
    trace.add("mcp", call_id=call, method="tools/call", name="drop", error=True, duration_ms=5)
    trace.abandon()
    root, turn, tool, mcp = spans = export(gatepost, trace.path, "--content")
    assert {span.status.code for span in spans} == {Status.STATUS_CODE_ERROR}
    assert (attributes(root)["error.type"], attributes(turn)["error.type"]) == ("cut", "529")
    assert (turn.name, turn.status.message) == ("generate_content m", "overloaded")
    assert turn.end_time_unix_nano - turn.start_time_unix_nano == 1_500_000_000
    assert attributes(tool)["gen_ai.tool.call.result"] == HOSTILE * 500
    assert (mcp.name, mcp.parent_span_id) == ("tools/call drop", tool.span_id)


@pytest.mark.parametrize("value", [None, -1e300, 1e300, "", [[1]], {"a": True}])
def test_events_with_values_of_the_wrong_type_still_export(gatepost, value):
    keys = "harness model name text exchange tokens timing duration_ms error outcome stop_reason"
    fields = dict.fromkeys([*keys.split(), "call_id", "method", "verdict", "arguments"], value)
    kinds = "gate start prompt exchange model_turn tool_result tool_call mcp memory_write end"
    with TraceFile(gatepost.folder / "odd.trace.zst") as trace:
        for kind in kinds.split():
            trace.add(kind, **fields)
    assert len(export(gatepost, trace.path, "--content")) >= 3


def test_bad_input_is_refused(gatepost):
    junk = gatepost.write("junk", "not a trace")
    assert "junk" in gatepost.run("export", junk, status=2).stderr
    assert 'did you mean "otlp"' in gatepost.run("export", junk, "-f", "oltp", status=2).stderr


def test_a_turn_has_the_model_that_was_asked_the_one_that_answered_and_its_cache(gatepost):
    tokens = {"input": 9000, "output": 5, "cached": 3000, "cache_write": 5000, "cache_write_1h": 7}
    with TraceFile(gatepost.folder / "run.trace.zst") as trace:
        trace.add("start")
        for number, model in (1, "big"), (2, "small"):
            trace.add("context", exchange=number, purpose="main", model=model)
        for number, model in (2, "small-1"), (1, "big-1"):
            turn = {"api": "messages", "purpose": "main", "model": model, "tokens": tokens}
            trace.add("model_turn", exchange=number, **turn)
    _, *spans = export(gatepost, trace.path)
    assert [span.name for span in spans] == ["chat small", "chat big"]
    last = attributes(spans[-1])
    assert (last["gen_ai.request.model"], last["gen_ai.response.model"]) == ("big", "big-1")
    assert last["gen_ai.usage.cache_creation.input_tokens"] == 5000

    file = gatepost.write("spans.json", gatepost.run("export", trace.path).stdout)
    turn = gatepost.events(gatepost.run("import", file).stdout.strip(), "model_turn")[-1]
    assert (turn["model"], turn["tokens"]) == ("big-1", tokens | {"reasoning": None})


def test_a_provider_s_call_and_a_turn_s_own_times_survive_an_export(gatepost):
    times = {"requested": "2026-01-01T00:00:01.000Z", "ended": "2026-01-01T00:00:04.000Z"}
    with TraceFile(gatepost.folder / "run.trace.zst") as trace:
        trace.add("start")
        trace.add("model_turn", purpose="main", **times)
        trace.add("tool_call", call_id="w", name="web_search", provider=True)
        trace.add("tool_call", call_id="c", name="shell")
    _, turn, *calls = export(gatepost, trace.path)
    assert turn.end_time_unix_nano - turn.start_time_unix_nano == 3 * 10**9
    assert [attributes(span).get("gatepost.tool.provider") for span in calls] == [True, None]

    file = gatepost.write("spans.json", gatepost.run("export", trace.path).stdout)
    calls = gatepost.events(gatepost.run("import", file).stdout.strip(), "tool_call")
    assert {call["call_id"]: call.get("provider") for call in calls} == {"w": True, "c": None}
