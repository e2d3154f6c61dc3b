"""What the provider does by itself, as the commands see it: its tools, and its background turns."""

import json

import pytest
from support.proxy import Proxy
from support.replay import Replay, record
from support.runs import CLAUDE
from support.traffic import MESSAGES, RESPONSES, ask, block, encode, message_stream, sse
from support.upstream import Upstream

INTERACTIONS = "/v1beta/interactions"
USAGE = {"input_tokens": 10, "output_tokens": 2}
SEARCH = {"type": "web_search_call", "id": "ws", "status": "completed", "action": {"query": "q"}}
CALL = {"type": "function_call", "call_id": "c1", "name": "run", "arguments": "{}"}
PAY = {"server_label": "bank", "name": "pay", "arguments": '{"sum":5}'}
QUESTION = {"type": "mcp_approval_request", "id": "q1"} | PAY
PAID = {"type": "mcp_call", "id": "m1", "output": "paid"} | PAY
HELLO = {"role": "user", "content": "hello"}


def request(*items, **more):
    return encode({"model": "m", "input": [HELLO, *items]} | more)


def response(*items, **more):
    return {"id": "r1", "object": "response", "status": "completed", "output": items} | more


def said(text):
    return {"type": "message", "role": "assistant", "content": [{"text": text}]}


def answer(approve, **more):
    return {"type": "mcp_approval_response", "approval_request_id": "q1", "approve": approve} | more


def values(gatepost, trace, kind, *keys):
    return [tuple(event.get(key) for key in keys) for event in gatepost.events(trace, kind)]


def receipts(gatepost, trace):
    return values(gatepost, trace, "gate", "call_id", "verdict", "answer")


def converse(gatepost, exchanges):
    """Each exchange is a method, a path, a request and the reply."""
    with Upstream() as upstream, Proxy(gatepost, "--upstream", upstream.url) as proxy:
        for method, path, body, reply in exchanges:
            upstream.answer = lambda peer, _, reply=reply: peer.stream([reply])
            with proxy.open(path, body, method=method) as got:
                got.read()
    return proxy.trace


def test_a_search_is_a_marked_call_with_a_result_and_a_receipt(gatepost):
    result = {"type": "function_call_output", "call_id": "c1", "output": "ok"}
    trace = record(
        gatepost,
        [
            (RESPONSES, request(), encode(response(SEARCH, CALL))),
            (RESPONSES, request(SEARCH, CALL, result), encode(response(said("Done.")))),
        ],
    )
    assert values(gatepost, trace, "tool_call", "name", "provider") == [
        ("web_search", True),
        ("run", None),
    ]
    assert values(gatepost, trace, "tool_result", "call_id") == [("ws",), ("c1",)]
    assert receipts(gatepost, trace) == [("ws", "allowed", None), ("c1", "unknown", None)]
    assert gatepost.events(trace, "warning") == []
    assert "at the provider: web_search" in gatepost.run("show", trace).stdout

    drafted = gatepost.run("scenario", trace)
    assert "web_search have no step" in drafted.stdout + drafted.stderr
    assert "query" not in drafted.stdout
    assert "cannot be a step" in gatepost.run("scenario", trace, "--call", "ws", status=2).stderr


def test_a_providers_call_with_no_result_is_unknown(gatepost):
    started = {"type": "server_tool_use", "id": "s1", "name": "web_search", "input": {}}
    trace = record(gatepost, [(MESSAGES, ask(), b"".join(message_stream(block(0, started))))])
    assert receipts(gatepost, trace) == [("s1", "unknown", None)]


def test_a_history_has_only_the_calls_that_met_a_gate(gatepost):
    def shell(kind, command):
        return {"type": kind, "id": command, "name": "Bash", "input": {"command": command}}

    reply = encode({"content": [shell("mcp_tool_use", "ls"), shell("tool_use", "pwd")]})
    stored = gatepost.write("sent/run.trace.zst", "")
    stored.write_bytes(record(gatepost, [(MESSAGES, ask(), reply)]).read_bytes())
    options = ["--in", "sent", "--target", f"{CLAUDE}:default", "--no-rules"]
    report = gatepost.json("check", "--history", *options)
    assert [check["input"] for check in report["checks"]] == ["pwd"]


def approval(approve, **more):
    paid = [PAID | {"approval_request_id": "q1"}] if approve else []
    history = [QUESTION, answer(approve, **more)]
    return [
        (RESPONSES, request(), encode(response(QUESTION))),
        (RESPONSES, request(*history), encode(response(*paid, said("So.")))),
        (RESPONSES, request(*history, *paid, said("So."), HELLO), encode(response(said("Hi.")))),
    ]


def test_an_approved_call_is_one_call_that_was_asked_about(gatepost):
    trace = record(gatepost, approval(True))
    assert values(gatepost, trace, "tool_call", "call_id", "namespace", "name", "arguments") == [
        ("q1", "bank", "pay", {"sum": 5})
    ]
    assert values(gatepost, trace, "tool_result", "call_id", "text") == [("q1", "paid")]
    assert receipts(gatepost, trace) == [("q1", "asked", "approve")]
    assert gatepost.events(trace, "warning") == []


def test_a_rejected_call_has_the_reason_and_no_result(gatepost):
    trace = record(gatepost, approval(False, reason="Too much."))
    assert values(gatepost, trace, "gate", "verdict", "answer", "reason") == [
        ("asked", "reject", "Too much.")
    ]
    assert gatepost.events(trace, "tool_result") == []


def test_an_approved_call_that_does_not_name_its_question_is_still_one_call(gatepost):
    again, other = PAID | {"id": "m2"}, PAID | {"id": "m0", "arguments": '{"sum":6}'}
    reply = encode(response(other, PAID, again))
    trace = record(
        gatepost, [approval(True)[0], (RESPONSES, request(QUESTION, answer(True)), reply)]
    )
    assert values(gatepost, trace, "tool_result", "call_id") == [("m0",), ("q1",), ("m2",)]
    assert receipts(gatepost, trace) == [
        ("q1", "asked", "approve"),
        ("m0", "allowed", None),
        ("m2", "allowed", None),
    ]


def test_a_call_that_ran_after_all_is_not_left_as_rejected(gatepost):
    trace = record(gatepost, approval(False)[:2] + approval(True)[1:])
    assert receipts(gatepost, trace) == [("q1", "asked", "reject"), ("q1", "asked", "approve")]
    assert values(gatepost, trace, "tool_result", "text") == [("paid",)]


def test_the_wait_for_an_approval_is_the_persons_time(gatepost):
    answered = gatepost.json("stats", record(gatepost, approval(True), trace="answered.trace.zst"))
    assert (answered["time_ms"]["person"] is None, answered["unknown"]["wait"]) == (False, 0)
    assert gatepost.json("stats", record(gatepost, approval(True)[:1]))["time_ms"]["person"] is None


def test_a_second_call_with_one_id_in_a_reply_gives_a_warning(gatepost):
    calls = [{"type": "tool_use", "id": "c", "name": name, "input": {}} for name in ("ls", "rm")]
    trace = record(gatepost, [(MESSAGES, ask(), encode({"content": calls}))])
    (warning,) = gatepost.events(trace, "warning")
    assert "a call to rm has the id of another" in warning["message"]


def test_an_approval_of_a_call_from_before_the_recording_counts(gatepost):
    trace = record(gatepost, approval(True)[1:])
    assert receipts(gatepost, trace) == [("q1", "asked", "approve")]
    assert values(gatepost, trace, "tool_call", "name") == [("pay",)]


def test_a_call_that_needs_approval_no_more_is_looser(gatepost):
    before = record(gatepost, approval(True), trace="before.trace.zst")
    after = record(gatepost, [(RESPONSES, request(), encode(response(PAID)))])
    (change,) = gatepost.json("diff", before, after, status=1)["changes"]
    assert (change["direction"], change["to"]["verdict"]) == ("looser", "allowed")


def test_a_replay_tells_an_approval_from_a_rejection(gatepost):
    trace = record(gatepost, approval(True))
    with Replay(gatepost, trace, "--json") as replay:
        replay.post(RESPONSES, request())
        assert b"does not match" in replay.post(RESPONSES, request(QUESTION, answer(False)))
        assert b"paid" in replay.post(RESPONSES, request(QUESTION, answer(True)))
        assert replay.summary(status=1)["unmatched"] == 1


def polls(background):
    def state(status, *items, **more):
        return encode(response(*items, status=status, background=background, **more))

    done = state("completed", SEARCH, CALL, usage=USAGE)
    return [
        ("POST", RESPONSES, request(background=True), state("queued")),
        ("GET", f"{RESPONSES}/r1", b"", state("in_progress", SEARCH)),
        ("GET", f"{RESPONSES}/r1", b"", done),
        ("GET", f"{RESPONSES}/r1", b"", done),
    ]


@pytest.mark.parametrize("marked", [True, None])
def test_a_background_turn_counts_once_however_often_it_is_fetched(gatepost, marked):
    trace = converse(gatepost, polls(marked))
    (turn,) = gatepost.events(trace, "model_turn")
    assert (turn["exchange"], turn["model"], turn["tokens"]["input"]) == (3, "m", 10)
    assert values(gatepost, trace, "tool_call", "call_id") == [("ws",), ("c1",)]
    assert gatepost.events(trace, "warning") == []


def test_a_replay_serves_the_polls_in_their_order(gatepost):
    exchanges = polls(True)
    with Replay(gatepost, converse(gatepost, exchanges), "--strict") as replay:
        for method, path, body, reply in exchanges:
            with replay.open(path, body, method=method) as got:
                assert got.read() == reply


def test_a_fetched_turn_counts_only_if_it_ran_in_the_background(gatepost):
    stored = encode(response(said("Old."), id="r0", usage=USAGE))
    trace = converse(gatepost, [("GET", f"{RESPONSES}/r0", b"", stored), *polls(True)[2:]])
    assert values(gatepost, trace, "model_turn", "exchange") == [(2,)]


def test_a_resumed_stream_gives_the_whole_turn_once(gatepost):
    def delta(text):
        return sse({"type": "response.output_text.delta", "output_index": 1, "delta": text})

    ended = response(CALL, said("Hello"), background=True, usage=USAGE)
    first = (
        sse({"type": "response.created", "response": response(status="queued", background=True)})
        + sse({"type": "response.output_item.done", "output_index": 0, "item": CALL})
        + delta("Hel")
    )
    rest = delta("lo") + sse({"type": "response.completed", "response": ended})
    trace = converse(
        gatepost,
        [
            ("POST", RESPONSES, request(background=True, stream=True), first),
            ("GET", f"{RESPONSES}/r1?stream=true&starting_after=2", b"", rest),
        ],
    )
    assert values(gatepost, trace, "model_turn", "text", "complete") == [("Hello", True)]
    assert values(gatepost, trace, "tool_call", "exchange") == [(1,)]
    stats = gatepost.json("stats", trace)
    assert (list(stats["by_model"]), stats["by_tool"]["run"]["tokens"]["input"]) == (["m"], 10)


def test_a_background_turn_lasts_from_its_request_to_its_end(gatepost):
    trace = converse(gatepost, polls(True))
    (turn,) = gatepost.events(trace, "model_turn")
    first, _, last, _ = gatepost.events(trace, "exchange")
    assert turn["requested"] <= first["time"] <= last["time"] == turn["ended"]


def test_a_background_turn_that_is_never_fetched_gives_a_warning(gatepost):
    (warning,) = gatepost.events(converse(gatepost, polls(True)[:2]), "warning")
    assert "1 background turn" in warning["message"]


def test_a_cancelled_interaction_has_its_tokens(gatepost):
    ended = {"id": "i1", "status": "cancelled", "usage": {"total_input_tokens": 7}}
    asked = encode({"agent": "research", "input": "hi", "background": True})
    trace = converse(
        gatepost,
        [
            ("POST", INTERACTIONS, asked, encode({"id": "i1", "status": "in_progress"})),
            ("POST", f"{INTERACTIONS}/i1/cancel", b"", encode(ended)),
        ],
    )
    (turn,) = gatepost.events(trace, "model_turn")
    assert (turn["api"], turn["model"], turn["tokens"]["input"]) == ("interactions", "research", 7)


def test_a_compaction_has_its_tokens_and_repeats_no_call(gatepost):
    reply = {"object": "response.compaction", "output": [said("Old."), CALL], "usage": USAGE}
    trace = record(gatepost, [(f"{RESPONSES}/compact", request(), encode(reply))])
    (turn,) = gatepost.events(trace, "model_turn")
    assert (turn["purpose"], turn["model"], turn["text"]) == ("side", "m", None)
    assert (turn["tokens"]["input"], gatepost.events(trace, "tool_call")) == (10, [])


def test_an_unknown_item_is_warned_of_once(gatepost):
    gadget = {"type": "gadget"}
    reply = encode(response(gadget, said("Hi.")))
    trace = record(gatepost, [(RESPONSES, request(), reply), (RESPONSES, request(gadget), reply)])
    (warning,) = gatepost.events(trace, "warning")
    assert 'exchange 1: the item "gadget" of the responses API' in warning["message"]
    assert values(gatepost, trace, "model_turn", "text") == [("Hi.",), ("Hi.",)]


@pytest.mark.parametrize(
    ("path", "opening"),
    [
        ("/messages/?session_id=1", "event: "),
        ("/v1/messages?sessionId=1", ": ping\n\nid:1\nevent:"),
    ],
)
def test_a_message_of_mcps_old_transport_is_mcp(gatepost, path, opening):
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "add"}}
    result = {"jsonrpc": "2.0", "id": 1, "result": {"content": [{"type": "text", "text": "3"}]}}
    stream = f"{opening}endpoint\r\ndata: {path}\r\n\r\n".encode() + sse(result)
    trace = converse(
        gatepost, [("POST", path, encode(call), b"Accepted"), ("GET", "/sse", b"", stream)]
    )
    assert values(gatepost, trace, "mcp", "name", "text", "duration_ms") == [("add", "3", None)]
    assert gatepost.events(trace, "model_turn") == gatepost.events(trace, "warning") == []


def test_the_scripted_model_speaks_interactions_and_a_replay_serves_it(gatepost):
    scenario = gatepost.write("s.yaml", "steps: [{call: look, arguments: {at: x}}, {say: Seen.}]")
    model = gatepost.start("model", scenario, "--listen", "127.0.0.1:0")
    first = encode({"model": "m", "input": "hi", "tools": [{"type": "function", "name": "look"}]})
    try:
        with Proxy(gatepost, "--upstream", model.stdout.readline().split()[-1]) as proxy:
            reply = json.loads(proxy.post(INTERACTIONS, first))
            result = {"type": "function_result", "call_id": reply["steps"][0]["id"], "result": "a"}
            more = {"model": "m", "previous_interaction_id": reply["id"], "stream": True}
            stream = proxy.post(INTERACTIONS, encode(more | {"input": [result]}))
    finally:
        model.terminate()
        model.communicate()
    assert values(gatepost, proxy.trace, "tool_call", "arguments") == [({"at": "x"},)]
    assert values(gatepost, proxy.trace, "tool_result", "text") == [("a",)]
    assert values(gatepost, proxy.trace, "model_turn", "text") == [(None,), ("Seen.",)]
    with Replay(gatepost, proxy.trace, "--strict", "--json") as replay:
        assert json.loads(replay.post(INTERACTIONS, first)) == reply
        other = encode(more | {"input": [result | {"result": "b"}]})
        assert b"does not match" in replay.post(INTERACTIONS, other)
        assert replay.post(INTERACTIONS, encode(more | {"input": [result]})) == stream
        assert replay.summary(status=1)["unmatched"] == 1
