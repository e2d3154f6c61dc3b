#!/usr/bin/env python3
"""Starts a harness as an editor would, with none of Gatepost between. Runs inside a sandbox:

    editor.py HARNESS SCENARIO COMMAND...
    editor.py trust

`gatepost model` plays the scenario. Every question gets a yes. Prints the questions, and all that
the harness sent, as JSON. The second form trusts the hooks that Codex finds in the working folder.
"""

import json
import os
import signal
import subprocess
import sys

MODEL = "127.0.0.1:8400"
PATIENCE_S = 120


class Session:
    def __init__(self, command):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen(command, text=True, **pipes)
        self.questions, self.heard = [], []

    def send(self, **message):
        print(json.dumps(message), file=self.process.stdin, flush=True)

    def messages(self):
        for line in self.process.stdout:
            if line.startswith("{"):
                self.heard.append(json.loads(line))
                yield self.heard[-1]
        sys.exit(f"the harness ended early, after {self.heard[-3:]}")

    def call(self, method, params, answer=None, until=None):
        """A JSON-RPC request. Returns its result, or waits on for the notification `until`."""
        self.send(jsonrpc="2.0", id=method, method=method, params=params)
        for message in self.messages():
            if "method" not in message:
                assert "error" not in message, message
            elif "id" in message:
                self.send(jsonrpc="2.0", id=message["id"], result=answer(message))
            if message.get("method") == until:
                return message.get("result")


def claude_code(session):
    session.send(type="user", message={"role": "user", "content": "Go."})
    for message in session.messages():
        if message["type"] == "result":
            return
        if message["type"] == "control_request":
            session.questions.append(message["request"]["input"])
            yes = {"behavior": "allow", "updatedInput": message["request"]["input"]}
            reply = {"subtype": "success", "request_id": message["request_id"], "response": yes}
            session.send(type="control_response", response=reply)


def codex(session):
    def answer(request):
        session.questions.append(request["params"].get("command"))
        return {"decision": "accept"}

    session.call("initialize", {"clientInfo": {"name": "editor", "version": "1"}})
    session.send(method="initialized")
    thread = session.call("thread/start", {"cwd": os.getcwd()})["thread"]["id"]
    turn = {"threadId": thread, "input": [{"type": "text", "text": "Go."}]}
    session.call("turn/start", turn, answer, until="turn/completed")


def trust_codex_hooks():
    session = Session(["codex", "app-server"])
    session.call("initialize", {"clientInfo": {"name": "editor", "version": "1"}})
    [listed] = session.call("hooks/list", {})["data"]
    state = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in listed["hooks"]}
    edit = {"keyPath": "hooks.state", "value": state, "mergeStrategy": "upsert"}
    session.call("config/batchWrite", {"edits": [edit]})
    session.process.kill()


def acp(session):
    def answer(request):
        if request["method"] != "session/request_permission":
            return {}
        session.questions.append(request["params"]["toolCall"])
        [yes] = [o["optionId"] for o in request["params"]["options"] if o["kind"] == "allow_once"]
        return {"outcome": {"outcome": "selected", "optionId": yes}}

    session.call("initialize", {"protocolVersion": 1, "clientCapabilities": {}})
    started = session.call("session/new", {"cwd": os.getcwd(), "mcpServers": []})
    prompt = {"sessionId": started["sessionId"], "prompt": [{"type": "text", "text": "Go."}]}
    session.call("session/prompt", prompt, answer)


PROTOCOLS = {"claude-code": claude_code, "codex": codex, "gemini-cli": acp, "opencode": acp}


def main(harness, scenario, *command):
    places = ["--set", f"home={os.environ['HOME']}", "--set", f"workspace={os.getcwd()}"]
    serve = ["gatepost", "model", scenario, "--listen", MODEL, *places]
    model = subprocess.Popen(serve, stdout=subprocess.PIPE, text=True)
    assert "listening on" in model.stdout.readline()
    signal.alarm(PATIENCE_S)
    session = Session(command)
    try:
        PROTOCOLS[harness](session)
    finally:
        session.process.kill()
        model.terminate()
    print(json.dumps({"questions": session.questions, "heard": session.heard}))


if __name__ == "__main__":
    if sys.argv[1:] == ["trust"]:
        trust_codex_hooks()
    else:
        main(*sys.argv[1:])
