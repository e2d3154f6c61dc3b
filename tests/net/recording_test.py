"""Traffic of the kinds that have broken other recorders: it passes unchanged and is understood."""

import base64
import gzip
import json
import random
import subprocess
import zlib

import brotli
import pytest
import zstandard
from support.program import CORPUS
from support.proxy import JSON
from support.traffic import (
    CHAT,
    GEMINI,
    MESSAGES,
    RESPONSES,
    ask,
    block,
    call_block,
    chat_stream,
    encode,
    message_stream,
    response_events,
    sse,
    text_block,
)

MIB = 1 << 20
CODINGS = {"gzip": gzip.compress, "deflate": zlib.compress, "br": brotli.compress}
CODINGS["zstd"] = zstandard.compress


def relay(proxy, upstream, path, body, pieces, request_headers=None, headers=None):
    """One exchange, which must reach both ends unchanged."""
    upstream.answer = lambda peer, request: peer.stream(pieces, headers=headers)
    assert proxy.post(path, body, JSON | (request_headers or {})) == b"".join(pieces)
    assert upstream.last.body == body


def calls(proxy):
    return [(call["call_id"], call["arguments"]) for call in proxy.events("tool_call")]


def cut(data, size):
    return [data[at : at + size] for at in range(0, len(data), size)]


@pytest.mark.parametrize("ending", [b"\n", b"\r\n", b"\r"])
def test_any_line_ending_and_any_split_give_the_same_turn(proxy, upstream, ending):
    events = message_stream(text_block(0, "日本", "語"), call_block(1, "c", '{"path":"é"}'))
    stream = b": hello\n\n" + b"".join(events).replace(b"data: ", b"data:", 3)
    relay(proxy, upstream, MESSAGES, ask(), cut(stream.replace(b"\n", ending), 1))
    (turn,) = proxy.events("model_turn")
    assert (turn["text"], turn["complete"]) == ("日本語", True)
    assert calls(proxy) == [("c", {"path": "é"})]


def test_a_gemini_chunk_keeps_its_text_beside_usage_and_its_signature(proxy, upstream):
    signature = base64.b64encode(random.Random(1).randbytes(300)).decode()
    parts = [{"text": "hi"}, {"functionCall": {"name": "run"}, "thoughtSignature": signature}]
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}
    chunk = {"candidates": [candidate], "usageMetadata": {"promptTokenCount": 7}}
    request = encode({"contents": [{"role": "user", "parts": [{"text": "hello"}]}]})
    array = b"[" + encode(chunk) + b"\n]"
    relay(proxy, upstream, GEMINI, request, [sse(chunk)])
    relay(proxy, upstream, GEMINI.partition("?")[0], request, cut(array, 9), headers=JSON)
    turns = proxy.events("model_turn")
    assert [(turn["text"], turn["tokens"]["input"]) for turn in turns] == [("hi", 7)] * 2
    assert [proxy.body("response", number) for number in (1, 2)] == [sse(chunk), array]


def test_a_data_line_of_several_megabytes_is_read(proxy, upstream):
    text = "long " * MIB
    relay(proxy, upstream, MESSAGES, ask(), message_stream(call_block(0, "c", f'{{"a":"{text}"}}')))
    assert calls(proxy) == [("c", {"a": text})]


def test_a_huge_response_passes_in_bounded_memory_and_is_marked_as_cut(proxy, upstream):
    piece, count = b"\0" * MIB, 600
    upstream.answer = lambda peer, request: peer.stream(piece for _ in range(count))
    response = proxy.open("/download")
    assert sum(part == piece for part in iter(lambda: response.read(MIB), b"")) == count
    assert proxy.memory_mib() < count / 2
    assert "64 MiB" in proxy.events("warning")[0]["message"]
    assert proxy.gatepost.json("verify", proxy.trace, status=1)["state"] == "incomplete"


@pytest.mark.parametrize("coding", CODINGS)
def test_compressed_bodies_pass_as_they_are_and_are_recorded_decoded(proxy, upstream, coding):
    stream = b"".join(message_stream(call_block(0, "c", "{}")))
    headers = {"Content-Encoding": coding}
    squeeze = CODINGS[coding]
    relay(proxy, upstream, MESSAGES, squeeze(ask()), cut(squeeze(stream), 7), headers, headers)
    assert upstream.last.headers["Content-Encoding"] == coding
    with proxy.open("/", b"", headers) as response:
        assert response.headers["Content-Encoding"] == coding
        response.read()
    assert calls(proxy) == [("c", {})]
    assert (proxy.body("request", 1), proxy.body("response", 1)) == (ask(), stream)


def test_an_empty_compressed_body_is_no_fault(proxy, upstream):
    headers = {"Content-Encoding": "gzip"}
    relay(proxy, upstream, "/other", b"", [], headers, headers)
    assert proxy.events("warning") == []


@pytest.mark.parametrize(
    ("body", "coding", "complaint"),
    [
        (b"not zstd", "zstd", "zstd"),
        (b"anything", "lzma", "lzma"),
        (b'{"messages": [\0\xff', "identity", "exchange 1"),
        (b"[" * 100_000, "identity", "exchange 1"),
    ],
    ids=["corrupt", "unknown coding", "not JSON", "nested"],
)
def test_an_unreadable_request_is_forwarded_kept_and_warned_of(
    proxy, upstream, body, coding, complaint
):
    relay(proxy, upstream, MESSAGES, body, [b"fine"], {"Content-Encoding": coding})
    assert complaint in proxy.events("warning")[0]["message"]
    assert proxy.body("request", 1) == body


def test_an_unreadable_response_is_forwarded_kept_and_warned_of(proxy, upstream):
    relay(proxy, upstream, MESSAGES, ask(), [b"data: {not json\xff\n\n"])
    assert "exchange 1" in proxy.events("warning")[0]["message"]
    assert proxy.body("response", 1) == b"data: {not json\xff\n\n"


def test_a_body_that_expands_past_the_limit_is_forwarded_and_warned_of(proxy, upstream):
    compressor = zstandard.ZstdCompressor(level=1).compressobj()
    bomb = b"".join(compressor.compress(b" " * MIB) for _ in range(1024)) + compressor.flush()
    relay(proxy, upstream, MESSAGES, bomb, [b"fine"], {"Content-Encoding": "zstd"})
    assert "256 MiB" in proxy.events("warning")[0]["message"]


def delta(index, arguments, call_id=None):
    named = {"name": "run"} if call_id else {}
    return {"index": index, "id": call_id, "function": named | {"arguments": arguments}}


@pytest.mark.parametrize(
    "chunks",
    [
        [[delta(0, "", "a")], [delta(1, "{", "b")], [delta(0, '{"n":1}')], [delta(1, "}")]],
        [[delta(0, '{"n":1}', "a"), delta(1, "", "b")]],
        [[delta(0, '{"n":1}', "a")], [delta(0, "{}", "b")]],
    ],
    ids=["interleaved", "in one chunk", "both at index 0"],
)
def test_parallel_calls_stay_apart(proxy, upstream, chunks):
    relay(proxy, upstream, CHAT, ask(), chat_stream(*({"tool_calls": chunk} for chunk in chunks)))
    assert calls(proxy) == [("a", {"n": 1}), ("b", {})]


def test_signatures_ids_and_redacted_thinking_are_kept_exactly(proxy, upstream):
    opaque = base64.b64encode(random.Random(2).randbytes(600)).decode()
    call_id = "toolu_01A09q90qw90lq917835lq9X"
    signing = {"type": "signature_delta", "signature": opaque}
    events = message_stream(
        block(0, {"type": "thinking", "thinking": ""}, signing),
        block(1, {"type": "redacted_thinking", "data": opaque[::-1]}),
        call_block(2, call_id, "{}"),
    )
    relay(proxy, upstream, MESSAGES, ask(), events)
    assert calls(proxy) == [(call_id, {})]
    assert proxy.body("response", 1) == b"".join(events)


def test_a_response_whose_last_event_has_no_output_still_yields_its_calls(proxy, upstream):
    request = encode({"model": "m", "input": "hello", "stream": True})
    relay(proxy, upstream, RESPONSES, request, [sse(event) for event in response_events("c")])
    assert calls(proxy) == [("c", {"a": 1})]


def test_lone_surrogates_nul_and_huge_integers_lose_nothing(proxy, upstream):
    result = {"type": "tool_result", "tool_use_id": "c", "content": "HERE"}
    request = ask([result]).replace(b"HERE", rb"a\ud83d b\u0000 c")
    events = message_stream(call_block(0, "c", '{"n":18446744073709551617}'))
    relay(proxy, upstream, MESSAGES, ask(), events)
    relay(proxy, upstream, MESSAGES, request, message_stream())
    assert calls(proxy) == [("c", {"n": 2**64 + 1})]
    assert proxy.events("tool_result")[0]["text"].endswith(" c")
    assert proxy.body("request", 2) == request


def test_deeply_nested_arguments_do_not_hold_the_recorder_up(proxy, upstream):
    text = '{"a":' * 60 + "1" + "}" * 60
    call = {"type": "tool_use", "id": "c", "name": "run", "input": json.loads(text)}
    result = {"type": "tool_result", "tool_use_id": "c", "content": "ran"}
    messages = [{"role": "assistant", "content": [call]}, {"role": "user", "content": [result]}]
    relay(proxy, upstream, MESSAGES, ask(), message_stream(call_block(0, "c", text)))
    relay(proxy, upstream, MESSAGES, encode({"messages": messages}), message_stream())
    assert [event["text"] for event in proxy.events("tool_result")] == ["ran"]


def test_a_resumed_sessions_last_result_is_not_taken_for_a_new_call_of_that_id(proxy, upstream):
    def result(text):
        return ask([{"type": "tool_result", "tool_use_id": "c", "content": text}])

    relay(proxy, upstream, MESSAGES, result("refused"), message_stream(call_block(0, "c", "{}")))
    relay(proxy, upstream, MESSAGES, result("ran"), message_stream())
    assert [event["text"] for event in proxy.events("tool_result")] == ["refused", "ran"]
    assert len(proxy.events("gate")) == 1


def test_a_client_that_closes_straight_after_the_last_event_leaves_a_whole_turn(proxy, upstream):
    stream = b"".join(chat_stream({"content": "hi"}))

    def answer(peer, request):
        peer.begin_stream()
        peer.chunk(stream)
        peer.await_departure()

    upstream.answer = answer
    with proxy.open(CHAT, ask()) as response:
        assert response.read1() == stream
    (turn,) = proxy.events("model_turn")
    assert (turn["text"], turn["complete"]) == ("hi", True)


def test_credentials_reach_the_other_end_and_never_the_disk(proxy, upstream):
    places = ["bearer", "key", "cookie", "query", "form", "json", "set-cookie", "token"]
    secret = {place: random.Random(place).randbytes(16).hex() for place in places}
    headers = {
        "Authorization": f"Bearer {secret['bearer']}",
        "x-api-key": secret["key"],
        "Cookie": f"session={secret['cookie']}",
    }
    quoting = message_stream(text_block(0, "it is " + secret["key"][:9], secret["key"][9:] + "."))
    setting = {"Set-Cookie": f"id={secret['set-cookie']}; Secure"}
    path = f"{MESSAGES}?key={secret['query']}"
    relay(proxy, upstream, path, ask(), cut(b"".join(quoting), 5), headers, setting)
    assert upstream.last.target == path
    assert headers.items() <= dict(upstream.last.headers).items()

    granting = [encode({"access_token": secret["token"]})]
    form = f"grant_type=refresh_token&refresh_token={secret['form']}".encode()
    form_type = {"Content-Type": "application/x-www-form-urlencoded"}
    relay(proxy, upstream, "/oauth/token", form, granting, form_type, JSON)
    zipped = gzip.compress(encode({"client_secret": secret["json"]}))
    relay(proxy, upstream, "/oauth/token", zipped, granting, {"Content-Encoding": "gzip"}, JSON)

    stored = [json.dumps(proxy.events()).encode(), proxy.stderr.encode()]
    stored += [proxy.body(side, number) for side in ("request", "response") for number in (1, 2, 3)]
    stored.append(subprocess.check_output(["zstd", "-dc", proxy.trace]))
    stored += [path.read_bytes() for path in proxy.gatepost.folder.rglob("*") if path.is_file()]
    for place, value in secret.items():
        assert not any(value[-16:].encode() in text for text in stored), place


def read_corpus():
    if not CORPUS.exists():
        pytest.skip(f"the corpus of real exchanges is not at {CORPUS}")
    lines = subprocess.check_output(["zstd", "-dc", CORPUS]).splitlines()
    return [json.loads(line) for line in lines]


def split_at_random(data, chance):
    places = sorted(chance.choices(range(len(data) + 1), k=min(len(data), 40)))
    return [data[start:end] for start, end in zip([0, *places], [*places, len(data)], strict=True)]


def pass_through(proxy, upstream, corpus, split):
    client = proxy.connect()
    for entry in corpus:
        sent = base64.b64decode(entry["response_base64"])
        headers = {"Content-Type": entry["content_type"]}
        if entry["content_encoding"]:
            headers["Content-Encoding"] = entry["content_encoding"]
        answer = (split(sent), entry["status"], headers)
        upstream.answer = lambda peer, request, answer=answer: peer.stream(*answer)
        client.request("POST", entry["path"], entry["request"].encode(), JSON)
        response = client.getresponse()
        assert (response.status, response.read()) == (entry["status"], sent), entry["source"]
        assert (upstream.last.target, upstream.last.body.decode()) == (
            entry["path"],
            entry["request"],
        )


def assert_calls_listed(proxy, corpus):
    found = [[] for _ in corpus]
    for call in proxy.events("tool_call"):
        # The corpus lists only calls for the client with JSON arguments.
        listed = not call.get("provider") and not isinstance(call["arguments"], str)
        if call.get("exchange") and listed:
            found[call["exchange"] - 1].append({key: call[key] for key in ("name", "arguments")})
    differing = {
        entry["source"]: (got, entry["tool_calls"])
        for entry, got in zip(corpus, found, strict=True)
        if got != entry["tool_calls"]
    }
    assert differing == {}
    assert [event for event in proxy.events("warning") if "not known" in event["message"]] == []


def assert_bodies_shown(proxy, corpus, numbers):
    for number in numbers:
        entry = corpus[number - 1]
        response = base64.b64decode(entry["response_base64"])
        if entry["content_encoding"]:
            response = gzip.decompress(response)
        assert proxy.body("request", number) == entry["request"].encode(), entry["source"]
        assert proxy.body("response", number) == response, entry["source"]


def test_real_exchanges_pass_unchanged_come_back_and_yield_their_calls(proxy, upstream):
    corpus, chance = read_corpus(), random.Random(0)
    pass_through(proxy, upstream, corpus, lambda data: split_at_random(data, chance))
    assert_calls_listed(proxy, corpus)
    assert_bodies_shown(proxy, corpus, range(1, len(corpus) + 1))


@pytest.mark.extended
def test_real_streams_yield_their_calls_when_sent_a_byte_at_a_time(proxy, upstream):
    corpus = [entry for entry in read_corpus() if "event-stream" in entry["content_type"]]
    pass_through(proxy, upstream, corpus, lambda data: cut(data, 1))
    assert_calls_listed(proxy, corpus)
