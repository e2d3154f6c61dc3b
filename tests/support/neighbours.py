"""Servers that a person may have, on a sandbox's loopback while a command runs: neighbours.py CMD

| Port        | Is                                                                       |
| 3128, 3129  | Two proxies, behind which every host is a gateway                        |
| 3130        | A proxy that is itself reached over TLS                                  |
| 4000, 11434 | A gateway to the fake model                                              |
| 4443        | The same over TLS, under the certificate in /test                        |
| 4444        | The same, for clients that show the certificate in /test/client          |
| 4318        | An OpenTelemetry collector, which keeps each post in /test/exported      |

A gateway notes each request in /test/requests, and answers a GET of PATH with the file
/test/served/PATH if there is one. At the host of a cloud it is that cloud: it checks signatures,
and keeps each request whole in /test/arrived.
"""

import contextlib
import http.client
import http.server
import json
import re
import select
import socket
import ssl
import subprocess
import sys
import threading
from pathlib import Path
from urllib.parse import urlsplit

import clouds

TOP = Path("/test")
MODEL = ("127.0.0.1", 8400)
PROXIES = (3128, 3129, 3130)
TLS_PORTS = (3130, 4443, 4444)
CLIENT_CERTIFICATE_PORT = 4444
COLLECTOR_PORT = 4318
CLOUD_HOSTS = r"\.amazonaws\.com|\.api\.aws|(aiplatform|claude)\.googleapis|\.azure\.com|^cloud\."
TLS_HANDSHAKE = b"\x16"
HOP_BY_HOP = {"host", "connection", "transfer-encoding", "content-length", "proxy-authorization"}


def note(file, entry):
    with open(TOP / file, "a") as log:
        log.write(json.dumps(entry) + "\n")


def pump(one, two):
    other = {one: two, two: one}
    while data := (source := select.select(other, [], [])[0][0]).recv(1 << 16):
        other[source].sendall(data)


class Neighbour(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def setup(self):
        self.port = self.server.server_port
        self.way = {"proxy": None, "login": None, "tunnel": False, "tls": False, "client": False}
        if self.port in TLS_PORTS:
            self.start_tls()
        super().setup()

    def start_tls(self):
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(TOP / "certificate.pem", TOP / "key.pem")
        if self.port == CLIENT_CERTIFICATE_PORT:
            tls.verify_mode = ssl.CERT_REQUIRED
            tls.load_verify_locations(TOP / "client/certificate.pem")
        self.request = tls.wrap_socket(self.request, server_side=True)
        self.way |= {"tls": self.port not in PROXIES, "client": bool(self.request.getpeercert())}

    def note_proxy(self):
        self.way |= {"proxy": self.port, "login": self.headers["Proxy-Authorization"]}

    def do_CONNECT(self):
        self.note_proxy()
        self.way["tunnel"] = True
        self.port = int(self.path.rpartition(":")[2])
        self.send_response(200)
        self.end_headers()
        self.close_connection = False
        if isinstance(self.request, ssl.SSLSocket):
            # TLS inside TLS needs a socket of its own.
            outer, (inner, self.request) = self.request, socket.socketpair()
            self.disable_nagle_algorithm = False
            threading.Thread(target=pump, args=(outer, inner), daemon=True).start()
        if self.request.recv(1, socket.MSG_PEEK) == TLS_HANDSHAKE:
            self.start_tls()
        super().setup()

    def read_body(self):
        if self.headers["Transfer-Encoding"] != "chunked":
            return self.rfile.read(int(self.headers["Content-Length"] or 0))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size + 2)[:size]
        self.rfile.readline()
        return body

    def answer(self, status, body=b"", content_type="application/json"):
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def serve(self):
        body, url = self.read_body(), urlsplit(self.path)
        if url.scheme:
            self.note_proxy()
            self.path = url._replace(scheme="", netloc="").geturl()
        if (url.port or self.port) == COLLECTOR_PORT:
            post = {"path": self.path, "team": self.headers["x-team"], "proxy": self.way["proxy"]}
            note("exported", post | {"body": body.decode("latin-1")})
            return self.answer(200)
        keys = [self.headers[name] for name in ("Authorization", "x-api-key", "x-goog-api-key")]
        request = {"host": self.headers["Host"], "request": f"{self.command} {self.path}"}
        note("requests", request | self.way | {"key": next(filter(None, keys), None)})
        served = TOP / "served" / url.path.lstrip("/")
        if served.is_file():
            return self.answer(200, served.read_bytes())
        if self.headers["Upgrade"]:
            return self.pass_websocket()
        if re.search(CLOUD_HOSTS, self.headers["Host"]):
            return self.answer(*self.ask_cloud(body))
        return self.answer(*self.ask_model(body))

    do_GET = do_HEAD = do_POST = serve

    def pass_websocket(self):
        self.headers.replace_header("Host", MODEL[0])
        lines = [f"GET {self.path} HTTP/1.1", *map(": ".join, self.headers.items()), "", ""]
        self.close_connection = True
        with socket.create_connection(MODEL) as model:
            model.sendall("\r\n".join(lines).encode())
            pump(self.request, model)

    def ask_cloud(self, body):
        status, content_type, reply = clouds.serve(self.command, self.path, self.headers, body)
        request = {"method": self.command, "target": self.path, "headers": dict(self.headers)}
        request["body"] = body.decode(errors="replace")
        signed = self.headers.get("Authorization", "").startswith("AWS4")
        note("arrived", request | {"status": status, "signed": signed})
        return status, reply, content_type

    def ask_model(self, body):
        headers = {k: v for k, v in self.headers.items() if k.lower() not in HOP_BY_HOP}
        with contextlib.closing(http.client.HTTPConnection(*MODEL)) as model:
            model.request(self.command, self.path, body, headers)
            reply = model.getresponse()
            return reply.status, reply.read(), reply.headers["Content-Type"]

    def log_message(self, *args):
        pass


class Server(http.server.ThreadingHTTPServer):
    def handle_error(self, request, client_address):
        """Clients hang up, and refuse certificates."""
        if not isinstance(sys.exc_info()[1], OSError):
            super().handle_error(request, client_address)


if __name__ == "__main__":
    for port in (*PROXIES, 4000, 11434, 4443, CLIENT_CERTIFICATE_PORT, COLLECTOR_PORT):
        server = Server(("127.0.0.1", port), Neighbour)
        threading.Thread(target=server.serve_forever, daemon=True).start()
    sys.exit(subprocess.call(sys.argv[1:]))
