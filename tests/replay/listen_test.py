"""`replay --listen`: which reply a request gets, and what is said of one that gets none."""

import base64
import gzip
import http.client
import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import brotli
import pytest
import zstandard
from support.program import CORPUS
from support.proxy import JSON, Proxy, refusal
from support.replay import Replay, record
from support.traffic import (
    CHAT,
    GEMINI,
    MESSAGES,
    RESPONSES,
    ask,
    call_block,
    chat_stream,
    encode,
    message_stream,
    response_events,
    sse,
    text_block,
)
from support.upstream import PATIENCE, Upstream
from websockets.sync.client import connect
from websockets.sync.server import serve

MARKER = {"cache_control": {"type": "ephemeral"}}


def saying(text):
    return b"".join(message_stream(text_block(0, text)))


def conversation(prompt="Tidy up.", turns=3, system="Be brief.", result="done", marked=False):
    """The exchanges of an agent that calls a tool in each turn."""
    messages = [{"role": "user", "content": [{"type": "text", "text": prompt}]}]
    exchanges = []
    for number in range(turns):
        sent = json.loads(json.dumps(messages))
        sent[-1]["content"][-1] |= MARKER if marked else {}
        call = {"type": "tool_use", "id": f"{prompt[0]}{number}", "name": "run", "input": {"n": 1}}
        reply = b"".join(message_stream(call_block(0, call["id"], '{"n":1}')))
        exchanges.append((MESSAGES, ask(messages=sent, system=system), reply))
        output = {"type": "tool_result", "tool_use_id": call["id"], "content": result}
        messages += [
            {"role": "assistant", "content": [call]},
            {"role": "user", "content": [output]},
        ]
    return exchanges


def assert_served(replay, exchanges):
    for path, request, reply in exchanges:
        assert replay.post(path, request) == reply


def test_arrival_order_and_retries_do_not_matter(gatepost):
    exchanges = conversation("Main task") + conversation("Subtask") + conversation("Other subtask")
    with Replay(gatepost, record(gatepost, exchanges), "--json") as replay:
        assert_served(replay, reversed(exchanges))
        with ThreadPoolExecutor(9) as pool:
            replies = pool.map(lambda exchange: replay.post(*exchange[:2]), exchanges)
        assert list(replies) == [reply for _, _, reply in exchanges]
        summary = replay.summary()
    assert (summary["served"], summary["repeated"], summary["unused"]) == (18, 9, [])


def test_dates_nonces_cache_markers_and_layout_do_not_matter(gatepost):
    recorded = conversation(
        "Today is 2026-03-01.",
        system="Session 0a1b2c3d-0000-4000-8000-00000000aaaa, Sunday, March 1, 2026",
        result="-rw-r--r-- 1 u u 5 Mar  1 09:15 a.txt",
    )
    live = conversation(
        "Today is 2027-11-30.",
        system="Session ffffffff-1111-4000-8000-00000000bbbb, Tuesday, November 30, 2027",
        result="-rw-r--r-- 1 u u 5 Nov 30 23:59 a.txt",
        marked=True,
    )
    with Replay(gatepost, record(gatepost, recorded)) as replay:
        for path, request, reply in live:
            body = json.loads(request) | {"metadata": {"user_id": "another"}}
            assert replay.post(path, json.dumps(body, indent=2, sort_keys=True).encode()) == reply
    assert (replay.stdout, replay.stderr) == ("3 served.\n", "")


def test_requests_that_differ_only_in_a_date_get_their_own_replies(gatepost):
    days = [(MESSAGES, ask(f"What day was 2020-01-0{n}?"), saying(f"day {n}")) for n in (1, 2, 3)]
    with Replay(gatepost, record(gatepost, days)) as replay:
        assert_served(replay, [days[2], days[0], days[0], days[1]])


def test_a_question_that_was_asked_twice_gets_both_replies_in_turn(gatepost):
    exchanges = [(MESSAGES, ask("Roll a die."), saying(number)) for number in ("four", "one")]
    with Replay(gatepost, record(gatepost, exchanges)) as replay:
        assert_served(replay, [*exchanges, exchanges[1]])


def test_a_recorded_failure_is_served_once_and_then_its_retry(gatepost):
    def refuse(peer):
        peer.whole(b'{"error":{"message":"slow down"}}', 429, JSON | {"Retry-After": "7"})

    trace = record(gatepost, [(MESSAGES, ask(), refuse), (MESSAGES, ask(), saying("hi"))])
    with Replay(gatepost, trace) as replay:
        with replay.open(MESSAGES, ask()) as response:
            assert response.headers["Retry-After"] == "7"
            assert refusal(response) == (429, "slow down")
        assert_served(replay, [(MESSAGES, ask(), saying("hi"))] * 2)


def test_a_stream_that_broke_off_breaks_off_again(gatepost):
    begun = message_stream(text_block(0, "hi"))[0]

    def break_off(peer, request):
        peer.begin_stream()
        peer.chunk(begun)
        peer.hang_up()

    def assert_breaks_off(server):
        with pytest.raises(http.client.IncompleteRead) as failure:
            server.post(MESSAGES, ask())
        assert failure.value.partial == begun

    with Upstream(break_off) as upstream, Proxy(gatepost, "--upstream", upstream.url) as proxy:
        assert_breaks_off(proxy)
    with Replay(gatepost, proxy.trace) as replay:
        assert_breaks_off(replay)


def test_a_mismatch_names_the_first_difference_and_what_was_left(gatepost):
    with Replay(gatepost, record(gatepost, conversation())) as replay:
        first, second, _ = conversation(result="no such \x1b[2Jfile")
        assert_served(replay, [first])
        status, message = refusal(replay.open(*second[:2]))
        replay.stop(status=1)
    assert status == 400
    for report in (message, replay.stderr):
        assert "exchange 2, field messages[2] (tool result T0)" in report
        assert 'recorded: "done"' in report
        assert 'live:     "no such \\u001b[2Jfile"' in report
    assert replay.stdout.splitlines() == [
        "unused: exchange 2, POST /v1/messages, main",
        "unused: exchange 3, POST /v1/messages, main",
        "1 served, 1 unmatched, 2 unused.",
    ]


@pytest.mark.parametrize(
    ("live", "field", "values"),
    [
        (ask("goodbye"), "messages[0] (user text)", ("hello", "goodbye")),
        (ask(model="other"), "model", ("m", "other")),
        (ask(stream=False), "stream", ("true", "false")),
        (ask(tools=[{"name": "run"}]), "tools", ("", "run")),
    ],
    ids=["prompt", "model", "stream", "tools"],
)
def test_each_field_that_decides_is_named(gatepost, live, field, values):
    with Replay(gatepost, record(gatepost, [(MESSAGES, ask(), saying("hi"))]), "--json") as replay:
        assert refusal(replay.open(MESSAGES, live))[0] == 400
        assert replay.summary(status=1)["differences"] == [
            {"exchange": 1, "field": field, "recorded": values[0], "live": values[1]}
        ]


@pytest.mark.parametrize(
    ("path", "body", "outer", "inner"),
    [
        (MESSAGES, ask("x"), {"type": "error"}, {"type": "invalid_request_error"}),
        (CHAT, ask("x"), {}, {"type": "invalid_request_error"}),
        (RESPONSES, encode({"input": "x"}), {}, {"type": "invalid_request_error"}),
        (GEMINI, encode({"contents": []}), {}, {"code": 400, "status": "INVALID_ARGUMENT"}),
        (MESSAGES, b"{not JSON", {"type": "error"}, {"type": "invalid_request_error"}),
    ],
    ids=["messages", "chat", "responses", "gemini", "malformed"],
)
def test_a_mismatch_is_an_error_of_its_api(gatepost, path, body, outer, inner):
    with Replay(gatepost, record(gatepost, conversation(turns=1))) as replay:
        error = json.loads(replay.post(path, body))
        replay.stop(status=1)
    assert outer.items() <= error.items()
    assert inner.items() <= error["error"].items()


def test_loose_lets_tool_results_differ(gatepost):
    with Replay(gatepost, record(gatepost, conversation()), "--loose") as replay:
        assert_served(replay, conversation(result="something else"))


def test_another_system_prompt_is_pointed_out_once(gatepost):
    with Replay(gatepost, record(gatepost, conversation())) as replay:
        assert_served(replay, conversation(system="Be thorough."))
    assert replay.stderr.count("field system") == 1


def test_a_compressed_request_and_one_with_a_credential_match(gatepost):
    key = "sk-ant-api03-" + "x7Q" * 30
    exchanges = [(MESSAGES, ask(), saying("hi")), (MESSAGES, ask(f"Use {key}"), saying("no"))]
    with Replay(gatepost, record(gatepost, exchanges)) as replay:
        packed = zstandard.compress(ask())
        assert replay.post(MESSAGES, packed, JSON | {"Content-Encoding": "zstd"}) == saying("hi")
        assert_served(replay, exchanges[1:])


def test_other_routes_are_replayed_and_a_probe_is_no_mismatch(gatepost):
    counts = [(f"{MESSAGES}/count_tokens", ask(text), text.encode()) for text in ("1", "2")]
    with Replay(gatepost, record(gatepost, counts)) as replay:
        assert_served(replay, reversed(counts))
        assert refusal(replay.open("/v1/models", None, method="GET"))[0] == 404


def test_pace_keeps_the_recorded_wait(gatepost):
    events = message_stream(text_block(0, "a", "b", "c"))

    def slowly(peer):
        time.sleep(0.2)
        peer.begin_stream()
        for event in events:
            peer.chunk(event)
            time.sleep(0.05)
        peer.chunk(b"")

    trace = record(gatepost, [(MESSAGES, ask(), slowly)])
    timing = gatepost.events(trace, "exchange")[0]["timing"]
    with Replay(gatepost, trace, "--pace") as replay:
        replay.open(MESSAGES, ask()).close()  # a client that leaves half way does no harm
        began = time.monotonic()
        with replay.open(MESSAGES, ask()) as response:
            assert (time.monotonic() - began) * 1000 >= timing["first_byte_ms"] - 5 >= 190
            assert response.read() == b"".join(events)
        assert (time.monotonic() - began) * 1000 >= timing["total_ms"] - 5


def socket_turns():
    """Two messages of one conversation, the second of which resends nothing, and their replies."""
    opening = {"type": "response.create", "model": "m", "stream": True, "input": "hello"}
    output = {"type": "function_call_output", "call_id": "one", "output": "done"}
    sequel = opening | {"previous_response_id": "resp_one", "input": [output]}
    return [
        (json.dumps(message), [json.dumps(event) for event in response_events(call_id)])
        for message, call_id in ((opening, "one"), (sequel, "two"))
    ]


def dial(server):
    return connect(f"ws://127.0.0.1:{server.port}{RESPONSES}", proxy=None)


def assert_socket_served(server):
    with dial(server) as socket:
        for message, replies in socket_turns():
            socket.send(message)
            assert [socket.recv(PATIENCE) for _ in replies] == replies


@pytest.fixture
def socket_trace(gatepost):
    def model(socket):
        for message in socket:
            for reply in dict(socket_turns())[message]:
                socket.send(reply)

    with serve(model, "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.socket.getsockname()[1]}"
        with Proxy(gatepost, "--upstream", url) as proxy:
            assert_socket_served(proxy)
    return proxy.trace


@pytest.mark.parametrize("options", [(), ("--pace",)])
def test_a_websocket_gets_the_recorded_messages(gatepost, socket_trace, options):
    with Replay(gatepost, socket_trace, *options) as replay:
        assert_socket_served(replay)
    assert replay.stdout == "2 served.\n"


def test_a_mismatch_on_a_websocket_is_an_error_event(gatepost, socket_trace):
    with Replay(gatepost, socket_trace) as replay:
        with dial(replay) as socket:
            socket.send(socket_turns()[0][0].replace("hello", "goodbye"))
            event = json.loads(socket.recv(PATIENCE))
        replay.stop(status=1)
    assert (event["type"], event["status"]) == ("error", 400)
    assert "goodbye" in event["error"]["message"]


def test_a_client_may_change_transport(gatepost, socket_trace):
    """Over HTTP it resends the history that a WebSocket only names."""
    history = [
        {"role": "user", "content": "hello"},
        response_events("one")[1]["item"],
        {"type": "function_call_output", "call_id": "one", "output": "done"},
    ]
    exchanges = [
        (RESPONSES, encode({"model": "m", "stream": True, "input": items}), response_events(call))
        for items, call in ((history[:1], "one"), (history, "two"))
    ]
    with Replay(gatepost, socket_trace) as replay:
        for path, request, events in exchanges:
            lines = replay.post(path, request).splitlines()
            assert [json.loads(line[5:]) for line in lines if line.startswith(b"data:")] == events
    streams = [(path, body, b"".join(map(sse, events))) for path, body, events in exchanges]
    with Replay(gatepost, record(gatepost, streams)) as replay:
        assert_socket_served(replay)


@pytest.mark.skipif(not CORPUS.exists(), reason=f"{CORPUS} is absent")
def test_every_corpus_exchange_replays_with_identical_bytes(gatepost):
    decoders = {"gzip": gzip.decompress, "br": brotli.decompress}
    with zstandard.open(CORPUS, "rt", encoding="utf-8", newline="\n") as lines:
        corpus = [json.loads(line) for line in lines]
    assert len(corpus) > 800

    def exchange(entry):
        headers = {"Content-Type": entry["content_type"]}
        if entry["content_encoding"]:
            headers["Content-Encoding"] = entry["content_encoding"]
        body = base64.b64decode(entry["response_base64"])
        request = entry["request"]
        request = request.encode() if isinstance(request, str) else encode(request)
        return entry["path"], request, lambda peer: peer.whole(body, entry["status"], headers)

    exchanges = [exchange(entry) for entry in corpus]
    with Replay(gatepost, record(gatepost, exchanges)) as replay:
        wrong = []
        for entry, (path, request, _) in zip(corpus, exchanges, strict=True):
            decode = decoders.get(entry["content_encoding"], bytes)
            body = decode(base64.b64decode(entry["response_base64"]))
            with replay.open(path, request) as response:
                served = response.status, response.headers["Content-Type"], response.read()
            if served != (entry["status"], entry["content_type"], body):
                wrong.append(entry["source"])
        assert wrong == []
    assert replay.stdout == f"{len(corpus)} served.\n"


def test_an_edit_early_in_a_history_that_is_otherwise_repeated_is_seen(gatepost):
    exchanges = conversation(turns=5)
    with Replay(gatepost, record(gatepost, exchanges), "--json") as replay:
        path, request, reply = exchanges[-1]
        assert replay.post(path, request) == reply
        assert refusal(replay.open(path, request.replace(b'"done"', b'"undone"', 1)))[0] == 400
        assert replay.post(path, request) == reply
        assert replay.summary(status=1)["differences"][0]["field"].startswith("messages[2]")


def test_a_replay_that_nobody_asked_does_not_pass(gatepost):
    trace = record(gatepost, [(MESSAGES, ask("Hi"), b"".join(message_stream()))])
    with Replay(gatepost, trace, "--json") as replay:
        assert replay.summary(3)["served"] == 0


def tool(kind="string", **more):
    return [{"name": "run", "input_schema": {"properties": {"n": {"type": kind}}}} | more]


STRICT = {"system": "Be brief.", "tools": tool(), "temperature": 0, "seed": 1111111111}


@pytest.mark.parametrize(
    ("change", "field", "live"),
    [
        ({"system": "Be long."}, "system", "Be long."),
        ({"tools": tool("integer")}, "run (tool schema)", '"integer"'),
        ({"tools": tool(description="Runs.")}, "run (tool schema)", "Runs."),
        ({"temperature": 1}, "temperature (setting)", "1"),
        ({"seed": 1222222222}, "seed (setting)", "1222222222"),
        ({"top_p": 0.5}, "top_p (setting)", "0.5"),
        ({"max_tokens": 9}, "max_tokens (setting)", "9"),
    ],
)
def test_what_only_a_strict_replay_minds(gatepost, change, field, live):
    trace = record(gatepost, [(MESSAGES, ask(**STRICT), saying("hi"))])
    with Replay(gatepost, trace) as replay:
        assert replay.post(MESSAGES, ask(**STRICT | change)) == saying("hi")
    with Replay(gatepost, trace, "--strict", "--json") as replay:
        assert refusal(replay.open(MESSAGES, ask(**STRICT | change)))[0] == 400
        harmless = {"tools": tool(**MARKER), "metadata": {"user_id": "another"}}
        assert replay.post(MESSAGES, ask(**STRICT | harmless)) == saying("hi")
        (difference,) = replay.summary(status=1)["differences"]
    assert difference["field"] == field
    assert live in difference["live"]


def test_a_strict_replay_minds_a_later_system_message(gatepost):
    def asking(rule):
        return ask(
            messages=[{"role": "user", "content": "Hi"}, {"role": "system", "content": rule}]
        )

    trace = record(gatepost, [(CHAT, asking("Be brief."), b"".join(chat_stream()))])
    with Replay(gatepost, trace, "--strict", "--json") as replay:
        replay.post(CHAT, asking("Be long."))
        assert replay.summary(status=1)["differences"][0]["field"] == "messages[1] (system text)"


def test_a_strict_replay_needs_every_reply_but_not_telemetry(gatepost):
    exchanges = conversation(turns=2)
    trace = record(gatepost, [*exchanges, ("/v1/traces/ingest", b'{"span":1}', b"{}")])
    with Replay(gatepost, trace, "--strict", "--json") as replay:
        assert_served(replay, [exchanges[0], ("/v1/traces/ingest", b'{"span":2}', b"{}")])
        assert replay.summary(status=1)["missed"] == 1
    with Replay(gatepost, trace, "--strict") as replay:
        assert_served(replay, exchanges)


def encoded(coding, body):
    return lambda peer: peer.whole(body, headers={"Content-Encoding": coding})


@pytest.mark.parametrize(
    ("reply", "why"),
    [
        (lambda peer: peer.whole(b" " * ((64 << 20) + 1)), "only its first 64 MiB"),
        (lambda peer: encoded("gzip", gzip.compress(b" " * (129 << 20)))(peer), "cut when it was"),
        (encoded("gzip", gzip.compress(saying("hi"))[:-40]), "could not be decompressed"),
        (encoded("lzma", b"unknown"), "could not be decompressed"),
        (b"event: endpoint\ndata: /post\n\n", "old HTTP+SSE transport"),
    ],
    ids=["long", "long once decoded", "damaged", "unknown coding", "old MCP"],
)
def test_a_reply_that_the_trace_does_not_hold_whole_is_an_error(gatepost, reply, why):
    sound = (MESSAGES, ask("sound"), saying("hi"))
    trace = record(gatepost, [sound, (MESSAGES, ask(), reply)])
    with Replay(gatepost, trace, "--json") as replay:
        status, message = refusal(replay.open(MESSAGES, ask()))
        assert_served(replay, [sound])
        assert replay.summary(status=3)["unservable"] == 1
    assert status == 400
    assert why in message
    assert why in replay.stderr


def test_binary_websocket_messages_are_not_served_in_other_pieces(gatepost):
    def model(socket):
        for _ in socket:
            socket.send(b"\xff\n\xfe")

    def talk(server):
        with connect(f"ws://127.0.0.1:{server.port}/audio", proxy=None) as socket:
            socket.send("speak")
            return socket.recv(PATIENCE)

    with serve(model, "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.socket.getsockname()[1]}"
        with Proxy(gatepost, "--upstream", url) as proxy:
            assert talk(proxy) == b"\xff\n\xfe"
    with Replay(gatepost, proxy.trace) as replay:
        assert "binary WebSocket messages" in json.loads(talk(replay))["error"]["message"]
        replay.stop(status=3)


def test_a_strict_replay_minds_that_a_result_is_now_an_error(gatepost):
    exchanges = conversation(turns=2)
    path, request, _ = exchanges[1]
    with Replay(gatepost, record(gatepost, exchanges), "--strict", "--json") as replay:
        replay.post(
            path, request.replace(b'"content": "done"', b'"content": "done", "is_error": true')
        )
        assert "(an error): done" in replay.summary(status=1)["differences"][0]["live"]


def test_only_real_dates_times_and_ids_may_differ(gatepost):
    now = int(time.time())
    same = [
        ("Friday, March 5, 2027", "Sat Sept 16 2028"),
        (f"at {now}", f"at {now + 86400}123"),
        ("id 0123456789abcdef", "id fedcba9876543210"),
    ]
    other = [
        ("Decision 1 on Market 12", "Decline 99 on Novel 7"),
        ("order 1234567890", "order 1234567891"),
        (f"account {now + 10**8}", f"account {now + 10**8 + 1}"),
        ("card 4111111111111111", "card 5500000000000004"),
        ("part 1234-56-78", "part 1234-56-79"),
    ]
    trace = record(gatepost, [(MESSAGES, ask(old), saying(old)) for old, _ in same + other])
    with Replay(gatepost, trace) as replay:
        assert_served(replay, [(MESSAGES, ask(new), saying(old)) for old, new in same])
        for _, new in other:
            assert refusal(replay.open(MESSAGES, ask(new)))[0] == 400
        replay.stop(status=1)


def test_a_time_in_a_schema_or_a_setting_counts(gatepost):
    def asking(opens="09:00", stop="2027-01-01"):
        return ask(tools=[{"name": "t", "input_schema": {"enum": [opens]}}], stop_sequences=[stop])

    trace = record(gatepost, [(MESSAGES, asking(), saying("hi"))])
    with Replay(gatepost, trace, "--strict", "--json") as replay:
        for changed in (asking(opens="17:30"), asking(stop="2028-01-01")):
            assert refusal(replay.open(MESSAGES, changed))[0] == 400
        fields = [difference["field"] for difference in replay.summary(status=1)["differences"]]
    assert fields == ["t (tool schema)", "stop_sequences (setting)"]


def test_an_upload_is_compared_without_its_boundary(gatepost):
    def form(boundary, content):
        head = b'Content-Disposition: form-data; name="file"\r\n\r\n'
        return b"--%b\r\n%b%b\r\n--%b--\r\n" % (boundary, head, content, boundary)

    path = "/v1/audio/transcriptions"
    trace = record(gatepost, [(path, form(b"one", b"\0\xff"), b"heard")])
    with Replay(gatepost, trace) as replay:
        assert replay.post(path, form(b"another", b"\0\xff")) == b"heard"
        assert refusal(replay.open(path, form(b"one", b"\0\xfe")))[0] == 400
        replay.stop(status=1)


def test_loose_lets_nothing_but_results_differ_in_other_requests(gatepost):
    count, embed = f"{MESSAGES}/count_tokens", "/v1/embeddings"
    exchanges = [(count, conversation()[2][1], b"7"), (embed, encode({"input": "cat"}), b"[1]")]
    with Replay(gatepost, record(gatepost, exchanges), "--loose") as replay:
        assert replay.post(count, conversation(result="other")[2][1]) == b"7"
        assert refusal(replay.open(embed, encode({"input": "dog"})))[0] == 400
        replay.stop(status=1)


@pytest.mark.parametrize(
    ("path", "key", "message"),
    [
        (MESSAGES, "messages", {"content": [{"type": "document", "source": {"data": "DATA"}}]}),
        (CHAT, "messages", {"content": [{"type": "image_url", "image_url": {"url": "DATA"}}]}),
        (RESPONSES, "input", {"content": [{"type": "input_file", "file_data": "DATA"}]}),
        (GEMINI, "contents", {"parts": [{"inlineData": {"data": "DATA"}}]}),
    ],
)
def test_an_attachment_is_compared(gatepost, path, key, message):
    request = encode({"model": "m", key: [{"role": "user"} | message]})
    with Replay(gatepost, record(gatepost, [(path, request, b"seen")]), "--json") as replay:
        assert refusal(replay.open(path, request.replace(b"DATA", b"ELSE")))[0] == 400
        assert replay.post(path, request) == b"seen"
        assert replay.summary(status=1)["differences"][0]["field"] == "attachments"


def test_a_strict_replay_serves_a_retry_of_a_failure_but_no_repeat(gatepost):
    busy = (MESSAGES, ask(), lambda peer: peer.whole(b"{}", 529))
    trace = record(gatepost, [busy, (MESSAGES, ask(), saying("hi"))])
    with Replay(gatepost, trace, "--strict") as replay:
        assert [replay.open(MESSAGES, ask()).status for _ in range(3)] == [529, 200, 400]
        replay.stop(status=1)
