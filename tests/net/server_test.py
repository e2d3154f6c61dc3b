"""The listening side: HTTP/1.1, limits, and who is refused."""

import contextlib
import http.client
import json
import resource
import signal
import sqlite3
import subprocess
import threading

import pytest
from support.proxy import Proxy, refusal
from support.upstream import PATIENCE

MIB = 1 << 20


def read_response(client, method="GET"):
    response = http.client.HTTPResponse(client, method=method)
    response.begin()
    return response


def test_one_connection_carries_many_requests(proxy, upstream):
    client = proxy.connect()
    client.connect()
    first_socket = client.sock
    for number in range(20):
        client.request("POST", "/echo", b"%d" % number)
        assert client.getresponse().read() == b"%d" % number
    assert client.sock is first_socket
    assert upstream.connections == 1


def test_pipelined_requests_are_answered_in_order(proxy):
    post = b"POST / HTTP/1.1\r\nContent-Length: 3\r\n%s\r\n<%d>"
    requests = [post % (b"", 1), post % (b"", 2), post % (b"Connection: close\r\n", 3)]
    answers = proxy.exchange_raw(b"".join(requests)).split(b"HTTP/1.1 200 OK")[1:]
    assert [answer[-3:] for answer in answers] == [b"<1>", b"<2>", b"<3>"]


def test_a_chunked_request_arrives_whole(proxy):
    assert proxy.post("/", iter([b"one ", b"two ", b"x" * MIB])) == b"one two " + b"x" * MIB


def test_expect_continue_is_answered_here_and_not_passed_on(proxy, upstream):
    with proxy.socket() as client:
        client.sendall(
            b"POST / HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 2097152\r\n\r\n"
        )
        assert client.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
        client.sendall(b"x" * 2 * MIB)
        assert read_response(client).read() == b"x" * 2 * MIB
    assert "Expect" not in upstream.last.headers


def test_a_stream_for_an_http_1_0_client_ends_with_the_connection(proxy, upstream):
    upstream.answer = lambda peer, request: peer.stream([b"a", b"b"])
    assert proxy.exchange_raw(b"GET / HTTP/1.0\r\n\r\n").endswith(b"close\r\n\r\nab")


@pytest.mark.parametrize(("method", "status"), [("HEAD", 200), ("GET", 304), ("DELETE", 204)])
def test_a_response_without_a_body_leaves_the_connection_usable(proxy, upstream, method, status):
    upstream.answer = lambda peer, request: peer.head(
        status, {"Content-Length": 5 * (status != 204)}
    )
    client = proxy.connect()
    for _ in range(2):
        client.request(method, "/")
        response = client.getresponse()
        assert (response.status, response.read()) == (status, b"")
    assert upstream.last.method == method


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://page.example"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "no-cors"},
        {"Host": "rebound.example:8484"},
        {"Host": "127.0.0.1.rebound.example"},
    ],
)
def test_requests_from_web_pages_are_refused(proxy, upstream, headers):
    status, message = refusal(proxy.open("/v1/messages", b"{}", headers))
    assert status == 403
    assert next(iter(headers)) in message
    assert upstream.connections == 0


@pytest.mark.parametrize("host", ["localhost:1", "LOCALHOST", "api.localhost", "[::1]:1"])
def test_local_names_are_served(proxy, host):
    assert proxy.post("/", b"hi", {"Host": host}) == b"hi"


def test_node_fetch_is_not_taken_for_a_browser(proxy, upstream):
    script = (
        f"fetch('{proxy.url}', {{method: 'POST', body: 'hi'}}).then(r => console.log(r.status))"
    )
    assert subprocess.check_output(["node", "-e", script], timeout=PATIENCE) == b"200\n"
    assert upstream.last.headers["Sec-Fetch-Mode"] == "cors"


@pytest.mark.parametrize("line", ["CONNECT 127.0.0.1:%d", "GET http://127.0.0.1:%d/"])
def test_a_reverse_proxy_does_not_relay_elsewhere(proxy, upstream, line):
    request = f"{line % upstream.port} HTTP/1.1\r\nConnection: close\r\n\r\n"
    assert b"not a forward proxy" in proxy.exchange_raw(request.encode())
    assert upstream.connections == 0


def test_what_is_not_http_is_refused(proxy):
    assert proxy.exchange_raw(b"\x16\x03\x01\x02\x00").startswith(b"HTTP/1.1 400 ")


@pytest.fixture
def capped(running, gatepost, upstream):
    """A proxy that cannot hold much more than one body of the largest size."""
    proxy = running(Proxy(gatepost, "--upstream", upstream.url))
    cap = int(proxy.memory_mib("VmData") + 320) * MIB
    resource.prlimit(proxy.process.pid, resource.RLIMIT_DATA, (cap, cap))
    return proxy


def test_a_declared_body_past_the_limit_is_refused_before_it_is_sent(capped):
    answer = capped.exchange_raw(b"POST / HTTP/1.1\r\nContent-Length: 99999999999\r\n\r\n")
    assert answer.startswith(b"HTTP/1.1 413 ")
    assert b"limit of 128 MiB" in answer


def test_an_undeclared_body_is_refused_at_the_limit(capped, upstream):
    response = capped.open("/", (b"x" * MIB for _ in range(400)))
    assert refusal(response) == (
        413,
        "gatepost: the request body is larger than the limit of 128 MiB",
    )
    assert upstream.connections == 0
    assert capped.post("/", b"still here") == b"still here"


def test_many_large_bodies_at_once_are_refused_rather_than_exhaust_memory(capped, running):
    head = b"POST / HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n" % (128 * MIB)
    clients = [running(capped.socket()) for _ in range(8)]
    for client in clients:
        client.sendall(head)
        assert client.recv(100).startswith(b"HTTP/1.1 100 ")
    status, message = refusal(capped.open("/", b"one byte too many"))
    assert status == 503
    assert "limit of 1024 MiB" in message
    clients[0].close()
    assert capped.post("/", b"hi") == b"hi"


def test_a_head_past_the_limit_is_refused(capped):
    status, message = refusal(capped.open("/", headers={"X-Long": "x" * MIB}))
    assert status == 431
    assert "limit of 128 KiB" in message


def test_connections_past_the_limit_are_refused_until_one_leaves(capped):
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))
    with contextlib.ExitStack() as stack:
        clients = [stack.enter_context(capped.socket()) for _ in range(2048)]
        status, message = refusal(capped.open("/"))
        assert (status, message) == (503, "gatepost: the limit of 2048 connections is reached")
        for client in clients[:10]:
            client.sendall(b"GET / HTTP/1.0\r\n\r\n")
            assert read_response(client).status == 200
            client.close()
        assert capped.post("/", b"hi") == b"hi"


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_ends_the_trace_cleanly_with_an_exchange_open(proxy, upstream, number):
    left = threading.Event()

    def answer(peer, request):
        peer.begin_stream()
        peer.chunk(b"so far")
        peer.await_departure()
        left.set()

    upstream.answer = answer
    response = proxy.open("/")
    assert response.read1() == b"so far"
    proxy.process.send_signal(number)
    assert proxy.process.wait(PATIENCE) == 0
    assert left.wait(PATIENCE)
    with pytest.raises(http.client.IncompleteRead):
        response.read()
    assert [event["kind"] for event in proxy.events()] == ["start", "exchange", "end"]
    assert proxy.body("response", 1) == b"so far"


@pytest.mark.parametrize(
    ("args", "complaint"),
    [
        ([], "--upstream URL"),
        (["--upstream", "api.example.com"], "http:// or https://"),
        (["--upstream", "http://127.0.0.1:1/?key=secret"], "cannot hold a query"),
        (["--upstream", "http://127.0.0.1:1", "--listen", "localhost"], "expected HOST:PORT"),
        (["--upstream", "http://127.0.0.1:1", "--listen", ":70000"], "expected HOST:PORT"),
        (["--upstream", "http://127.0.0.1:1", "--harness", "codx"], '"codex"'),
        (["--forward", "https://api.example.com"], "takes a host name"),
        (["--forward", "api.example.com", "--listen", "0.0.0.0:0"], "loopback only"),
    ],
)
def test_bad_options_are_explained_and_leave_no_trace(gatepost, args, complaint):
    done = gatepost.run("proxy", "-o", "t.trace.zst", *args, status=2, timeout=PATIENCE)
    assert complaint in done.stderr
    assert "secret" not in done.stderr
    assert not (gatepost.folder / "t.trace.zst").exists()


def test_a_port_in_use_is_named(gatepost, upstream):
    address = f"127.0.0.1:{upstream.port}"
    done = gatepost.run("proxy", "--listen", address, "--upstream", upstream.url, status=3)
    assert f"cannot listen on {address}: Address already in use" in done.stderr


def test_with_no_output_the_trace_goes_to_the_store(gatepost, upstream):
    process = gatepost.start("proxy", "--upstream", upstream.url, "--harness", "codex")
    assert process.stdout.readline().startswith("listening on http://127.0.0.1:")
    process.terminate()
    stderr = process.communicate(timeout=PATIENCE)[1]
    (trace,) = (gatepost.folder / "data").rglob("*.trace.zst")
    assert str(trace) in stderr
    assert (
        json.loads(gatepost.run("show", trace, "--json").stdout.split("\n")[0])["harness"]
        == "codex"
    )


def test_a_locked_index_holds_up_no_traffic(gatepost, upstream):
    with Proxy(gatepost, "--upstream", upstream.url):
        gatepost.run("ls")
    (index,) = (gatepost.folder / "data").rglob("index.sqlite")
    with contextlib.closing(sqlite3.connect(index)) as other:
        other.execute("BEGIN EXCLUSIVE")
        with Proxy(gatepost, "--upstream", upstream.url, trace="locked.trace.zst") as proxy:
            assert proxy.post("/", b"hello") == b"hello"
            assert len(proxy.events("exchange")) == 1
