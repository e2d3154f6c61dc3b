"""`gatepost proxy` as a running process, and clients for it."""

import http.client
import json
import re
import socket
import time
from pathlib import Path

import pytest
from support.program import INSTRUMENTED, PROXY_VARIABLES
from support.upstream import PATIENCE

JSON = {"Content-Type": "application/json"}


def eventually(condition):
    """For the few things that give no event to wait on."""
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


class Proxy:
    def __init__(self, gatepost, *args, trace="proxy.trace.zst", env=None, **options):
        # Whatever proxy this machine uses, the tests' upstreams are on loopback.
        gatepost.env = {k: v for k, v in gatepost.env.items() if k.lower() not in PROXY_VARIABLES}
        self.gatepost = gatepost
        self.trace = trace and gatepost.folder / trace
        output = ("-o", self.trace) if trace else ()
        self.process = gatepost.start(
            "proxy", "--listen", "127.0.0.1:0", *output, *args, env=env, **options
        )
        for line in self.process.stdout:
            if line.startswith("listening on "):
                break
            self.certificates = line.removeprefix("certificates to trust are in ").strip()
        else:
            raise AssertionError(self.process.stderr.read())
        self.url = line.split()[-1]
        self.port = int(self.url.rpartition(":")[2])
        self.stderr = None

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        """Every test also shows that the proxy was still there, and ended cleanly."""
        if self.process.returncode is None:
            self.stop()

    def stop(self, status=0):
        self.process.terminate()
        try:
            self.stdout, self.stderr = self.process.communicate(timeout=PATIENCE)
        finally:
            self.process.kill()
        assert self.process.returncode == status, self.stderr

    def kill(self):
        self.process.kill()
        self.process.communicate()

    def connect(self):
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)

    def socket(self):
        return socket.create_connection(("127.0.0.1", self.port), timeout=PATIENCE)

    def open(self, path, body=b"", headers=JSON, method="POST"):
        """Sends one request on a connection of its own, and returns once the head is in."""
        connection = self.connect()
        connection.request(method, path, body, {"Connection": "close"} | headers)
        return connection.getresponse()

    def post(self, path, body=b"", headers=JSON):
        with self.open(path, body, headers) as response:
            return response.read()

    def exchange_raw(self, data):
        """Sends bytes, and returns all that comes back until the proxy closes."""
        with self.socket() as client, client.makefile("rb") as reader:
            client.sendall(data)
            return reader.read()

    def events(self, kind=None):
        """Stops the proxy, if it is running, and reads its trace."""
        self.__exit__()
        return self.gatepost.events(self.trace, kind)

    def events_so_far(self, kind):
        lines = self.gatepost.run("show", self.trace, "--json", status=None).stdout.split("\n")
        return [event for event in map(json.loads, filter(None, lines)) if event["kind"] == kind]

    def body(self, side, number):
        """`side` is "request" or "response"."""
        return self.gatepost.run("show", self.trace, f"--{side}", number, text=False).stdout

    def wait_for_writer(self):
        """A client can outrun the thread that writes the trace, whose queue has its own bound. The
        thread sleeps once it has caught up."""
        threads = list(Path(f"/proc/{self.process.pid}/task").glob("*/stat"))
        eventually(lambda: any("(writer) S" in stat.read_text() for stat in threads))

    def memory_mib(self, field="VmHWM"):
        if INSTRUMENTED == "sanitize":
            pytest.skip("most of the memory is AddressSanitizer's")
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(rf"{field}:\s*(\d+)", status)[1]) / 1024


def refusal(response):
    """The status and the message of one of the proxy's own errors."""
    return response.status, json.load(response)["error"]["message"]
