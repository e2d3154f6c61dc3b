#!/usr/bin/python3 -S
"""ask PROMPT...: one conversation, at $URL or else the base URL. It prints each reply or failure.

A prompt mcp:TEXT calls a tool at $MCP, embed:TEXT asks for an embedding, and get:PATH fetches.
"""

import json
import os
import sys
from http.client import HTTPException
from urllib.request import Request, urlopen

BASE = os.environ.get("OPENAI_BASE_URL", "https://api.openai.com/v1")
HEADERS = {
    "authorization": os.environ.get("KEY", "none"),
    "content-type": "application/json",
    "accept": "application/json, text/event-stream",
}


def send(url, body=None):
    request = Request(url, body and json.dumps(body).encode(), HEADERS if body else {})
    try:
        return json.load(urlopen(request, timeout=float(os.environ.get("PATIENCE", 60))))
    except (OSError, HTTPException) as error:
        print(type(error).__name__)
        return None


messages = []
for prompt in sys.argv[1:]:
    kind, _, text = prompt.partition(":")
    if kind == "mcp":
        call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": text}}
        if reply := send(os.environ.get("MCP", "http://127.0.0.1:9002/mcp"), call):
            print(reply["result"]["name"])
    elif kind == "embed":
        send(f"{BASE}/embeddings", {"model": "e", "input": text})
    elif kind == "get":
        send(BASE + text)
    else:
        messages.append({"role": "user", "content": prompt})
        url = os.environ.get("URL", f"{BASE}/chat/completions")
        if reply := send(url, {"model": "m", "messages": messages}):
            messages.append(reply["choices"][0]["message"])
            print(messages[-1]["content"])
