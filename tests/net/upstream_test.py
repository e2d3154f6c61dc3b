"""The outgoing side: what is passed on and when, TLS, and an upstream that fails."""

import http.client
import json
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support.proxy import Proxy, refusal
from support.traffic import MESSAGES, ask, message_stream, text_block
from support.upstream import PATIENCE, Identity, Upstream

MIB = 1 << 20


def test_the_path_is_appended_as_it_came(running, gatepost, upstream):
    proxy = running(Proxy(gatepost, "--upstream", upstream.url + "/base/"))
    proxy.open("/a/../b%2Fc//d?x=%20&y=[1]", method="PATCH")
    assert (upstream.last.method, upstream.last.target) == (
        "PATCH",
        "/base/a/../b%2Fc//d?x=%20&y=[1]",
    )


def test_headers_pass_in_both_directions_with_none_added(proxy, upstream):
    upstream.answer = lambda peer, request: peer.send(
        b"HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n"
        b"HTTP/1.1 529 Overloaded\r\nX-Two: 1\r\nX-Two: 2\r\nKeep-Alive: timeout=5\r\n"
        b"Location: /elsewhere\r\nContent-Length: 2\r\n\r\nno"
    )
    answer = proxy.exchange_raw(
        b"POST / HTTP/1.1\r\nHost: localhost\r\nX-Case: A\r\nx-case: b\r\nX-Empty:\r\n"
        b"Connection: close, X-Hop\r\nX-Hop: 1\r\nProxy-Authorization: p\r\n"
        b"Content-Length: 1\r\n\r\n!"
    )
    assert upstream.last.headers.items() == [
        ("Host", f"127.0.0.1:{upstream.port}"),
        ("X-Case", "A"),
        ("x-case", "b"),
        ("X-Empty", ""),
        ("Content-Length", "1"),
    ]
    assert answer.startswith(b"HTTP/1.1 529 ")
    assert answer.partition(b"\r\n")[2] == (
        b"X-Two: 1\r\nX-Two: 2\r\nLocation: /elsewhere\r\nContent-Length: 2\r\n"
        b"Connection: close\r\n\r\nno"
    )


def test_each_read_is_forwarded_before_the_next_is_sent(proxy, upstream):
    seen = threading.Semaphore(0)
    pieces = [b"data: half an", b" event\n\n", b": keep-alive\n\n", b"\xe6\x97"]

    def answer(peer, request):
        peer.begin_stream()
        for piece in [*pieces, b""]:
            assert seen.acquire(timeout=PATIENCE)
            peer.chunk(piece)

    upstream.answer = answer
    response = proxy.open(MESSAGES, ask())
    for piece in [*pieces, b""]:
        seen.release()
        assert response.read1() == piece


def test_a_slow_client_slows_the_upstream_and_loses_nothing(proxy, upstream):
    stalled = threading.Event()
    piece, total = bytes(range(256)) * 256, 48 * MIB

    def answer(peer, request):
        peer.head(headers={"Content-Length": total})
        peer.request.settimeout(0.5)
        sent = 0
        while sent < total:
            try:
                sent += peer.request.send(piece[sent % len(piece) :])
            except TimeoutError:
                stalled.set()

    upstream.answer = answer
    response = proxy.open("/large")
    assert stalled.wait(PATIENCE)
    assert response.read() == piece * (total // len(piece))


@pytest.mark.parametrize("events_sent", [None, 0, 3])
def test_a_client_that_leaves_cancels_the_upstream(proxy, upstream, events_sent):
    arrived, cancelled = threading.Event(), threading.Event()
    sent = b"".join(message_stream(text_block(0, "so far", "never"))[: events_sent or 0])

    def answer(peer, request):
        if events_sent is not None:
            peer.begin_stream()
        if sent:
            peer.chunk(sent)
        arrived.set()
        peer.await_departure()
        cancelled.set()

    upstream.answer = answer
    client = proxy.connect()
    client.request("POST", MESSAGES, ask())
    assert arrived.wait(PATIENCE)
    if events_sent is not None:
        with client.getresponse() as response:
            assert not sent or response.read1() == sent
    client.close()
    assert cancelled.wait(PATIENCE)

    (exchange,) = proxy.events("exchange")
    assert exchange["error"] == "the client left"
    assert proxy.body("request", 1) == ask()
    if sent:
        (turn,) = proxy.events("model_turn")
        assert (turn["text"], turn["complete"]) == ("so far", False)


def test_a_client_that_leaves_while_sending_reaches_no_upstream(proxy, upstream):
    with proxy.socket() as client:
        client.sendall(b"POST / HTTP/1.1\r\nContent-Length: 10\r\n\r\nhalf")
    assert proxy.post("/", b"next") == b"next"
    assert len(proxy.events("exchange")) == 1


@pytest.mark.extended
def test_a_long_silence_does_not_end_the_stream(proxy, upstream):
    def answer(peer, request):
        threading.Event().wait(130)
        peer.whole(b"thought about it")

    upstream.answer = answer
    client = http.client.HTTPConnection("127.0.0.1", proxy.port, timeout=300)
    client.request("POST", "/")
    assert client.getresponse().read() == b"thought about it"


def test_an_upstream_that_is_not_there_gives_a_502_that_says_so(running, gatepost):
    closed_port = running(socket.socket())
    closed_port.bind(("127.0.0.1", 0))
    port = closed_port.getsockname()[1]
    proxy = running(Proxy(gatepost, "--upstream", f"http://127.0.0.1:{port}"))
    status, message = refusal(proxy.open(MESSAGES, ask()))
    assert status == 502
    assert f"port {port}" in message
    assert f"port {port}" in proxy.events("exchange")[0]["error"]


STREAM_HEAD = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"


def fail_after(proxy, upstream, sent, ending):
    def answer(peer, request):
        peer.send(sent)
        getattr(peer, ending)()

    echo, upstream.answer = upstream.answer, answer
    response = proxy.open(MESSAGES, ask())
    upstream.answer = echo
    return response


@pytest.mark.parametrize("ending", ["hang_up", "reset"])
@pytest.mark.parametrize(
    "sent", [b"", b"HTTP/1.1 2", b"HTTP/1.1 200 OK\r\nA: b\r\n", b"SSH-2.0\r\n"]
)
def test_a_failure_before_the_head_is_whole_gives_a_502(proxy, upstream, sent, ending):
    status, message = refusal(fail_after(proxy, upstream, sent, ending))
    assert (status, message[:22]) == (502, "gatepost: the upstream")
    assert proxy.post("/", b"next") == b"next"
    assert [bool(exchange.get("error")) for exchange in proxy.events("exchange")] == [True, False]


@pytest.mark.parametrize("ending", ["hang_up", "reset"])
@pytest.mark.parametrize(
    ("sent", "received"),
    [
        (STREAM_HEAD, b""),
        (STREAM_HEAD + b"4\r\npart\r\n", b"part"),
        (STREAM_HEAD + b"9\r\npart", b"part"),
        (STREAM_HEAD + b"4\r\npart\r\nnot a chunk\r\n", b"part"),
        (b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\npart", b"part"),
    ],
)
def test_a_failure_in_the_body_is_never_shown_as_a_clean_end(
    proxy, upstream, sent, received, ending
):
    with pytest.raises(http.client.IncompleteRead) as cut:
        fail_after(proxy, upstream, sent, ending).read()
    assert cut.value.partial == received
    assert proxy.post("/", b"next") == b"next"
    assert proxy.events("exchange")[0]["error"].startswith("the upstream failed")
    assert proxy.body("response", 1) == received


def test_an_upstream_that_refuses_early_is_heard(running, gatepost):
    listener = running(socket.create_server(("127.0.0.1", 0)))
    proxy = running(Proxy(gatepost, "--upstream", f"http://127.0.0.1:{listener.getsockname()[1]}"))
    client = proxy.connect()
    client.request("POST", "/", b"x" * 16 * MIB)
    running(listener.accept()[0]).sendall(b"HTTP/1.1 413 Large\r\nContent-Length: 3\r\n\r\nbig")
    response = client.getresponse()
    assert (response.status, response.read()) == (413, b"big")


def test_a_kept_connection_that_the_upstream_closed_is_replaced(proxy, upstream):
    """A POST that goes out before the close is not sent again, so each waits for the close."""
    closed = threading.Semaphore(0)

    def answer(peer, request):
        peer.whole(request.body)
        peer.hang_up()
        closed.release()

    def post(body):
        reply = proxy.post("/", body)
        assert closed.acquire(timeout=PATIENCE)
        return reply

    upstream.answer = answer
    assert [post(b"%d" % number) for number in range(3)] == [b"0", b"1", b"2"]


@pytest.mark.parametrize("ending", ["hang_up", "reset"])
@pytest.mark.parametrize(("method", "body"), [("POST", b"{}"), ("POST", b""), ("DELETE", b"")])
def test_a_request_that_the_upstream_ran_and_dropped_is_not_sent_again(
    proxy, upstream, method, body, ending
):
    assert proxy.post("/first", b"hi") == b"hi"
    ran = []
    upstream.answer = lambda peer, request: (ran.append(request.target), getattr(peer, ending)())
    status, message = refusal(proxy.open("/mcp", body, method=method))
    assert (status, ran) == (502, ["/mcp"])
    assert "closed the connection" in message
    assert proxy.events("exchange")[-1]["error"]


@pytest.mark.parametrize(
    ("base", "location", "rewritten"),
    [
        ("", "{url}/mcp/?a=%2F", "/mcp/?a=%2F"),
        ("", "//127.0.0.1:{port}/mcp/", "/mcp/"),
        ("", "mcp/", "/mcp/"),
        ("/api", "{url}/api/mcp/", "/mcp/"),
        ("/api", "/api/mcp/", "/mcp/"),
        ("/api", "/apis/mcp", "{url}/apis/mcp"),
        ("", "{url}//other.test/", "{url}//other.test/"),
        ("", "{url}0/mcp/", "{url}0/mcp/"),
        ("", "https://login.test/?next=a", "https://login.test/?next=a"),
    ],
)
def test_a_redirect_within_the_upstream_leads_back_to_the_proxy(
    running, gatepost, upstream, base, location, rewritten
):
    names = {"url": upstream.url, "port": upstream.port}
    upstream.answer = lambda peer, _: peer.whole(b"", 307, {"location": location.format(**names)})
    proxy = running(Proxy(gatepost, "--upstream", upstream.url + base))
    assert proxy.open("/mcp").headers["Location"] == rewritten.format(**names)


def test_a_client_that_follows_a_redirect_keeps_its_login_and_is_recorded(proxy, upstream):
    def answer(peer, request):
        moved = (b"", 307, {"Location": f"{upstream.url}/mcp/"})
        peer.whole(*moved) if request.target == "/mcp" else peer.whole(b"done")

    upstream.answer = answer
    curl = ["curl", "-qsSL", "-H", "Authorization: Bearer made-up", "-d", "{}", f"{proxy.url}/mcp"]
    assert subprocess.check_output(curl, env={}) == b"done"
    assert upstream.last.headers["Authorization"] == "Bearer made-up"
    assert [exchange["path"] for exchange in proxy.events("exchange")] == ["/mcp", "/mcp/"]


def test_an_unknown_certificate_is_refused_with_advice(running, gatepost, identity):
    upstream = running(Upstream(identity=identity))
    status, message = refusal(running(Proxy(gatepost, "--upstream", upstream.url)).open("/"))
    assert status == 502
    assert "self-signed" in message
    assert "SSL_CERT_FILE" in message
    assert upstream.last is None


def test_a_trusted_certificate_for_another_host_is_refused(running, gatepost, tmp_path):
    other = Identity(tmp_path, "DNS:other.example")
    upstream = running(Upstream(identity=other))
    env = {"SSL_CERT_FILE": other.certificate}
    assert running(Proxy(gatepost, "--upstream", upstream.url, env=env)).open("/").status == 502
    assert upstream.last is None


@pytest.mark.parametrize(
    "variable", ["SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"]
)
def test_the_users_authorities_are_trusted(running, gatepost, identity, variable):
    upstream = running(Upstream(identity=identity))
    saved = b"\xef\xbb\xbf" + identity.certificate.read_bytes().replace(b"\n", b"\r\n").strip()
    env = {variable: gatepost.write("mes autorités.pem", saved)}
    proxy = running(Proxy(gatepost, "--upstream", upstream.url, env=env))
    assert [proxy.post("/", b"hi") for _ in range(3)] == [b"hi"] * 3
    assert upstream.connections == 1


def test_the_users_proxy_is_used_unless_no_proxy_says_otherwise(running, gatepost, identity):
    upstream = running(Upstream(identity=identity))
    theirs = running(Upstream(lambda peer, request: peer.whole(status=407)))
    env = {"HTTPS_PROXY": theirs.url, "SSL_CERT_FILE": identity.certificate}
    status, message = refusal(
        running(Proxy(gatepost, "--upstream", upstream.url, env=env)).open("/")
    )
    assert (status, theirs.last.target) == (502, f"127.0.0.1:{upstream.port}")
    assert "407" in message

    env["NO_PROXY"] = "127.0.0.1"
    direct = running(Proxy(gatepost, "--upstream", upstream.url, env=env, trace="2.trace.zst"))
    assert direct.post("/", b"hi") == b"hi"
    assert theirs.connections == 1


@pytest.fixture
def http2_proxy(running, gatepost, identity):
    script = Path(__file__).with_name("http2_upstream.js")
    command = ["node", script, identity.certificate, identity.key]
    server = running(subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
    url = f"https://127.0.0.1:{int(server.stdout.readline())}"
    return running(Proxy(gatepost, "--upstream", url, env={"SSL_CERT_FILE": identity.certificate}))


def test_http2_carries_concurrent_requests_on_one_connection(http2_proxy):
    http2_proxy.post("/echo")
    bodies = [b"%d " % number * 100_000 for number in range(16)]
    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(lambda body: http2_proxy.post("/echo", body), bodies)) == bodies
    assert json.loads(http2_proxy.post("/sessions")) == 1


def test_a_stalled_http2_stream_holds_up_no_other(http2_proxy):
    stalled = http2_proxy.open("/large")
    assert http2_proxy.post("/echo", b"hi") == b"hi"
    assert stalled.read() == b"x" * 48 * MIB


def test_leaving_an_http2_stream_resets_it(http2_proxy):
    with http2_proxy.open("/silent") as response:
        assert response.read1() == b"first"
    assert http2_proxy.post("/await-reset") == b"reset"


def test_an_http2_stream_that_is_reset_is_cut(http2_proxy):
    with pytest.raises(http.client.IncompleteRead):
        http2_proxy.post("/break")
