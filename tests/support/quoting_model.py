"""A model that quotes what tools told it, as real ones do. Runs inside a sandbox: FILE.json

The file has `steps` and `quotes`, a pattern by name. In the steps @NAME@ stands for the text that
the pattern last captured in the request, and "#NAME#" for the same as a number. `gatepost model`
keeps no position of its own, so a new one, with the quotations filled in, answers each request.
`inserted` has text to put into each reply, by the name of the event that it goes before.
"""

import json
import re
import subprocess
import sys
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

SCRIPT = json.loads(Path(sys.argv[1]).read_text())
SCENARIO = Path("/tmp/quoted.yaml")
MODEL = f"gatepost model {SCENARIO} --listen 127.0.0.1:0 --set workspace={Path.cwd()}".split()


def write_scenario(request):
    text = json.dumps({"steps": SCRIPT["steps"]})
    for name, pattern in SCRIPT["quotes"].items():
        for found in re.findall(pattern, request)[-1:]:
            text = text.replace(f"@{name}@", found).replace(f'"#{name}#"', found)
    SCENARIO.write_text(text)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        write_scenario(body.decode())
        with subprocess.Popen(MODEL, stdout=subprocess.PIPE, text=True) as model:
            connection = HTTPConnection(model.stdout.readline().rpartition("/")[2].strip())
            connection.request("POST", self.path, body, self.headers)
            reply = connection.getresponse()
            content = reply.read()
            connection.close()
            model.terminate()
        for name, text in SCRIPT.get("inserted", {}).items():
            content = content.replace(
                f"event: {name}\n".encode(), f"{text}event: {name}\n".encode()
            )
        self.send_response(reply.status)
        self.send_header("Content-Type", reply.headers["Content-Type"])
        self.send_header("Content-Length", len(content))
        self.end_headers()
        self.wfile.write(content)


with HTTPServer(("127.0.0.1", 8400), Handler) as server:
    print("listening", flush=True)
    server.serve_forever()
