#!/usr/bin/python3
"""echo-server PORT: a model and an MCP server that repeat what they are asked.

It adds a line with its port, the path and the key of each request to /test/hits.
"""

import json
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PORT = sys.argv[1]


class Echo(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def note(self):
        with open("/test/hits", "a") as hits:
            print(PORT, self.path, self.headers["authorization"], file=hits)

    def answer(self, value, status=200, missing=0):
        body = json.dumps(value).encode()
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(body) + missing))
        self.end_headers()
        self.wfile.write(body[: len(body) - missing])

    def do_GET(self):
        self.note()
        self.answer({"text": "a page"})

    def do_POST(self):
        self.note()
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        if "jsonrpc" in body:
            return self.answer({"jsonrpc": "2.0", "id": body["id"], "result": body["params"]})
        if "messages" not in body:
            return self.answer({"text": "taken"})
        prompt = body["messages"][-1]["content"]
        if prompt == "slow":
            return self.rfile.read(1)
        message = {"role": "assistant", "content": f"{PORT} re: {prompt}"}
        reply = {"model": "m", "choices": [{"finish_reason": "stop", "message": message}]}
        return self.answer(reply, 401 if prompt == "401" else 200, 9 if prompt == "break" else 0)


server = ThreadingHTTPServer(("127.0.0.1", int(PORT)), Echo)
print("up", flush=True)
server.serve_forever()
