"""An agent on the standard library, which a test steers by its variables.

It reads the files that the model names, and prints what the model says at the end.
"""

import json
import os
import sys
import urllib.error
import urllib.request
from pathlib import Path

URL = os.environ.get("OPENAI_BASE_URL", "https://api.openai.com/v1") + "/chat/completions"
TOOL = {
    "name": "read",
    "parameters": {"type": "object", "properties": {"path": {"type": "string"}}},
}

headers = {"Authorization": f"Bearer {os.environ['OPENAI_API_KEY']}"}
messages = [
    {"role": "system", "content": f"You work in {Path.cwd()} for {Path.home()}."},
    {"role": "user", "content": os.environ.get("PROMPT", "Read the notes.")},
]
for _ in range(int(os.environ.get("TURNS", 10))):
    body = {"model": "m", "messages": messages, "tools": [{"type": "function", "function": TOOL}]}
    request = urllib.request.Request(URL, json.dumps(body).encode(), headers)
    try:
        message = json.load(urllib.request.urlopen(request))["choices"][0]["message"]
    except urllib.error.HTTPError as error:
        print(f"status {error.code}")
        break
    messages.append(message)
    if not message.get("tool_calls"):
        print(message["content"])
        break
    for call in message["tool_calls"]:
        path = Path(json.loads(call["function"]["arguments"])["path"]).resolve()
        print(f"read {path}")
        result = f"{path}: {path.read_text()}"
        messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})
sys.exit(int(os.environ.get("STATUS", 0)))
