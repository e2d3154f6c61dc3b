"""Stands before the fake model, and reports part of each request's input as cached or written.

Runs inside a sandbox: caching_gateway.py PORT MODEL_PORT
"""

import http.client
import http.server
import json
import re
import sys

PORT, MODEL_PORT = map(int, sys.argv[1:])
HOP_BY_HOP = {"host", "connection", "transfer-encoding", "content-length", "accept-encoding"}


def split_usage(usage):
    """Each API has its own keys. This is called for every object of a reply."""
    if "cache_read_input_tokens" in usage:
        total = usage["input_tokens"]
        cached, brief, lasting = total // 2, total // 5, total // 7
        usage["input_tokens"] -= cached + brief + lasting
        usage["cache_read_input_tokens"] = cached
        usage["cache_creation_input_tokens"] = brief + lasting
        usage["cache_creation"] = {
            "ephemeral_5m_input_tokens": brief,
            "ephemeral_1h_input_tokens": lasting,
        }
    if "input_tokens_details" in usage:
        total = usage["input_tokens"]
        usage["input_tokens_details"] = {
            "cached_tokens": total // 2,
            "cache_write_tokens": total // 5,
        }
    if "prompt_tokens_details" in usage:
        usage["prompt_tokens_details"] = {"cached_tokens": usage["prompt_tokens"] // 2}
    if "promptTokenCount" in usage:
        usage["cachedContentTokenCount"] = usage["promptTokenCount"] // 2
    return usage


def rewrite(found):
    return found[1] + json.dumps(json.loads(found[2], object_hook=split_usage))


class Gateway(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        headers = {k: v for k, v in self.headers.items() if k.lower() not in HOP_BY_HOP}
        model = http.client.HTTPConnection("127.0.0.1", MODEL_PORT)
        model.request(self.command, self.path, body, headers)
        reply = model.getresponse()
        text = re.sub(r"(?m)^(data: |)(\{.*\})", rewrite, reply.read().decode()).encode()
        self.send_response(reply.status)
        self.send_header("Content-Type", reply.headers["Content-Type"])
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text)

    do_GET = do_POST

    def log_message(self, *words):
        pass


server = http.server.ThreadingHTTPServer(("127.0.0.1", PORT), Gateway)
print("listening", flush=True)
server.serve_forever()
