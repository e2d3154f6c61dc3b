"""Plays an editor that sends one prompt: acp_editor.py KIND,KIND,... COMMAND...

Each question is answered with the option of the next kind.
"""

import json
import os
import subprocess
import sys

kinds = sys.argv[1].split(",")
agent = subprocess.Popen(sys.argv[2:], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def send(**message):
    print(json.dumps({"jsonrpc": "2.0"} | message), file=agent.stdin, flush=True)


def request(method, **params):
    send(id=0, method=method, params=params)
    for message in map(json.loads, agent.stdout):
        if "method" not in message:
            return message["result"]
        if message["method"] == "session/request_permission":
            options = {
                option["kind"]: option["optionId"] for option in message["params"]["options"]
            }
            outcome = {"outcome": "selected", "optionId": options[kinds.pop(0)]}
            send(id=message["id"], result={"outcome": outcome})


request("initialize", protocolVersion=1, clientCapabilities={})
session = request("session/new", cwd=os.getcwd(), mcpServers=[])["sessionId"]
request("session/prompt", sessionId=session, prompt=[{"type": "text", "text": "go"}])
agent.communicate()
