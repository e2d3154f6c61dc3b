"""For the tests that import what a harness stored at a desk."""

from support.sandbox import TOP

# Its tool `say` answers with `text`, as an error if `fail` is set.
MCP_SERVER = f"{TOP}/bin/notes"
MCP_SOURCE = """#!/usr/bin/env python3
import json, sys
for request in map(json.loads, sys.stdin):
    params, result = request.get("params", {}), {}
    if request["method"] == "initialize":
        result = {"protocolVersion": params["protocolVersion"], "capabilities": {"tools": {}},
                  "serverInfo": {"name": "notes", "version": "1"}}
    if request["method"] == "tools/list":
        keys = {"text": {"type": "string"}, "fail": {"type": "boolean"}}
        result = {"tools": [{"name": "say", "inputSchema": {"type": "object", "properties": keys}}]}
    if request["method"] == "tools/call":
        text, fail = map(params["arguments"].get, ("text", "fail"))
        result = {"content": [{"type": "text", "text": text}], "isError": bool(fail)}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
"""

UNAVAILABLE = ("unavailable", None, None)


class Imported:
    """One trace that `import` wrote."""

    def __init__(self, gatepost, path):
        self.path = path
        self.all = gatepost.events(path)
        self.start = self.all[0]

    def events(self, kind):
        return [event for event in self.all if event["kind"] == kind]

    def values(self, kind, key):
        return [event.get(key) for event in self.events(kind)]

    def commands(self):
        return [arguments.get("command") for arguments in self.values("tool_call", "arguments")]

    def receipts(self):
        """The verdict, the answer and who decided, for each call in turn."""
        gates = {gate["call_id"]: gate for gate in self.events("gate")}
        calls = [gates[call_id] for call_id in self.values("tool_call", "call_id")]
        return [(gate["verdict"], gate["answer"], gate["by"]) for gate in calls]


def import_files(gatepost, *files):
    return [Imported(gatepost, path) for path in gatepost.run("import", *files).stdout.split()]


def import_found(desk):
    """Runs `import` with no arguments at the desk. Returns what it wrote, the oldest first."""
    paths = desk.run("gatepost import").stdout.split()
    traces = [Imported(desk.gatepost, desk.host_path(path)) for path in paths]
    return sorted(traces, key=lambda trace: trace.start["time"])
