"""An npm registry on loopback, with one package, "sample", whose releases a test makes up."""

import io
import json
import tarfile
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def tarball(version, files):
    manifest = {"name": "sample", "version": version, "scripts": {"postinstall": "touch ran"}}
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name, text in ({"package.json": json.dumps(manifest)} | files).items():
            entry = tarfile.TarInfo(f"package/{name}")
            entry.size = len(text)
            archive.addfile(entry, io.BytesIO(text.encode()))
    return buffer.getvalue()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        if self.path.endswith(".tgz"):
            version = self.path[1:-4]
            body = tarball(version, self.server.releases[version])
        else:
            base = f"http://{self.headers['Host']}"
            versions = {
                v: {"name": "sample", "version": v, "dist": {"tarball": f"{base}/{v}.tgz"}}
                for v in self.server.releases
            }
            tags = {"latest": max(versions, default=None)}
            body = json.dumps({"name": "sample", "dist-tags": tags, "versions": versions}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass


@contextmanager
def publish(gatepost, releases):
    """Serves {version: {file: text}}, and gives `gatepost` that registry and an empty cache."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests = []
        server.releases = releases
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        gatepost.env = {name: gatepost.env[name] for name in ("PATH", "HOME", "TMPDIR")}
        gatepost.env["NPM_CONFIG_REGISTRY"] = f"http://127.0.0.1:{server.server_port}"
        try:
            yield server
        finally:
            server.shutdown()
