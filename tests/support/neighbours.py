"""Servers that a person may have, on a sandbox's loopback while a command runs: neighbours.py CMD

On port 4318, an OpenTelemetry collector that keeps each post in /test/exported. On port 3128, a
gateway whose every tunnel ends at the fake model, under the certificate in /test.
"""

import contextlib
import http.server
import json
import re
import select
import socket
import ssl
import subprocess
import sys
import threading


class Neighbour(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode("latin-1")
        post = {"path": self.path, "team": self.headers["x-team"], "body": body}
        with open("/test/exported", "a") as file:
            file.write(json.dumps(post) + "\n")
        self.send_response(200)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def do_CONNECT(self):
        self.send_response(200)
        self.end_headers()
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", 8400)) as model:
            tls.load_cert_chain("/test/certificate.pem", "/test/key.pem")
            client = tls.wrap_socket(self.connection, server_side=True)
            other = {client: model, model: client}
            while data := (source := select.select(other, [], [])[0][0]).recv(1 << 16):
                other[source].sendall(re.sub(rb"(?i)\r\nhost: .*", b"\r\nHost: 127.0.0.1\r", data))

    def log_message(self, *args):
        pass


if __name__ == "__main__":
    for port in (3128, 4318):
        server = http.server.ThreadingHTTPServer(("127.0.0.1", port), Neighbour)
        threading.Thread(target=server.serve_forever, daemon=True).start()
    sys.exit(subprocess.call(sys.argv[1:]))
