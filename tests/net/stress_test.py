"""The recorder under load, killed, and out of disk."""

import contextlib
import http.client
import os
import random
import resource
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.proxy import Proxy
from support.traffic import MESSAGES, ask, call_block, message_stream, text_block
from support.upstream import PATIENCE


def reply_to(name):
    return message_stream(text_block(0, name, "!"), call_block(1, name, f'{{"for":"{name}"}}'))


def answer_by_name(peer, request):
    peer.whole(b"".join(reply_to(request.headers["X-Name"])))


def take_turn(client, name, padding=""):
    client.request("POST", MESSAGES, ask(name + padding), {"X-Name": name})
    assert client.getresponse().read() == b"".join(reply_to(name))


def test_500_concurrent_streams_are_neither_lost_nor_mixed(proxy, upstream):
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))
    names = [f"stream_{number}" for number in range(500)]
    in_step = threading.Barrier(len(names), timeout=PATIENCE)

    def answer(peer, request):
        peer.begin_stream()
        for event in [*reply_to(request.headers["X-Name"]), b""]:
            in_step.wait()
            peer.chunk(event)

    upstream.answer = answer
    with ThreadPoolExecutor(len(names)) as pool:
        list(pool.map(lambda name: take_turn(proxy.connect(), name), names))

    name_of = {e["exchange"]: e["request_headers"]["x-name"] for e in proxy.events("exchange")}
    assert sorted(name_of.values()) == sorted(names)
    calls = {call["exchange"]: call["arguments"]["for"] for call in proxy.events("tool_call")}
    texts = {turn["exchange"]: turn["text"][:-1] for turn in proxy.events("model_turn")}
    assert calls == texts == name_of
    for number in range(1, len(names) + 1, 25):
        assert proxy.body("request", number) == ask(name_of[number])
        assert proxy.body("response", number) == b"".join(reply_to(name_of[number]))


@pytest.mark.extended
def test_memory_stays_flat_over_100000_exchanges(proxy, upstream):
    """None of the calls gets a result, which is the hardest case for whatever waits for one."""
    upstream.answer = answer_by_name
    client = proxy.connect()
    peaks = []
    for number in range(100_000):
        take_turn(client, f"turn_{number}")
        if number % 200 == 199:
            proxy.wait_for_writer()
        if number % 20_000 == 19_999:
            peaks.append(proxy.memory_mib())
    assert peaks[-1] - peaks[0] < 4, peaks
    assert len(proxy.events("exchange")) == 100_000


def kill_under_load(gatepost, upstream, seed):
    """Every exchange that finished a second before the kill must be in the trace, and whole."""
    finished = {}
    proxy = Proxy(gatepost, "--upstream", upstream.url, trace=f"{seed}.trace.zst")
    padding = " and so on" * 2000

    def work():
        client = proxy.connect()
        with contextlib.suppress(OSError, http.client.HTTPException):
            for number in range(10_000):
                take_turn(client, f"turn_{number}", padding)
                finished[f"turn_{number}"] = time.monotonic()
                time.sleep(0.005)

    with ThreadPoolExecutor(1) as pool:
        working = pool.submit(work)
        time.sleep(random.Random(seed).uniform(1.1, 1.8))
        killed = time.monotonic()
        proxy.kill()
        working.result()

    exchanges = proxy.events_so_far("exchange")
    kept = [exchange["request_headers"]["x-name"] for exchange in exchanges]
    assert kept == [f"turn_{number}" for number in range(len(kept))]
    assert {name for name, at in finished.items() if at < killed - 1} <= set(kept)
    if kept:
        assert proxy.body("request", len(kept)) == ask(kept[-1] + padding)
        assert proxy.body("response", len(kept)) == b"".join(reply_to(kept[-1]))
    assert proxy.events_so_far("end") == []
    return len(kept)


@pytest.mark.parametrize("moments", [3, pytest.param(200, marks=pytest.mark.extended)])
def test_kill_9_keeps_every_exchange_that_finished_a_second_earlier(gatepost, upstream, moments):
    upstream.answer = answer_by_name
    with ThreadPoolExecutor(3) as pool:
        kept = pool.map(lambda seed: kill_under_load(gatepost, upstream, seed), range(moments))
        assert sum(kept) > 0


def test_a_full_disk_gives_a_warning_and_traffic_goes_on(proxy, upstream):
    upstream.answer = answer_by_name
    resource.prlimit(proxy.process.pid, resource.RLIMIT_FSIZE, (50_000, 50_000))
    client = proxy.connect()
    for number in range(20):
        take_turn(client, f"turn_{number}", os.urandom(10_000).hex())
    assert "recording to" in proxy.process.stderr.readline()
    assert "File too large" in proxy.process.stderr.readline()
    take_turn(client, "after")
    proxy.stop(status=3)
    assert "the recording went on" in proxy.stderr
    assert 0 < len(proxy.events_so_far("exchange")) < 20
    assert proxy.body("response", 1) == b"".join(reply_to("turn_0"))
