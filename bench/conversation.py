"""A synthetic coding conversation in the Anthropic Messages API, as a harness would send it.

Over 40 turns the request grows from 55 to 290 KB. The text is the prose and source of Python's own
standard library, so it compresses as real work does. Like a real harness, each request resends
everything, moves its cache marker to the newest message, and has a new nonce in its system prompt.
"""

import base64
import itertools
import json
import random
import string
import sysconfig
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from pydoc_data.topics import topics
from typing import Any

PATH = "/v1/messages?beta=true"
MODEL = "bench-model"
HEADERS = {
    "Content-Type": "application/json",
    "Accept": "application/json",
    "anthropic-version": "2023-06-01",
    "x-api-key": "dummy-key-for-benchmarks",
}
FIRST_BYTES = 55_000
GROWTH_BYTES = (290_000 - FIRST_BYTES) // 39
TOOL_NAMES = ("Bash", "Read", "Edit", "Write", "Glob", "Grep", "Fetch", "Search", "Plan", "Task")
CACHE_MARKER = {"cache_control": {"type": "ephemeral"}}

Json = dict[str, Any]


@dataclass(frozen=True)
class Turn:
    request: bytes
    events: tuple[bytes, ...]  # the response, one server-sent event each
    call_id: str
    tool: str
    arguments: Json

    @property
    def response(self) -> bytes:
        return b"".join(self.events)


def compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


class Material:
    """Hands out text, never the same passage twice until it has run out."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        files = sorted(Path(sysconfig.get_path("stdlib")).glob("[a-z]*.py"))
        self.random.shuffle(files)
        self.lines = self.numbered_lines(files)
        self.words = itertools.cycle(" ".join(topics.values()).split())

    @staticmethod
    def numbered_lines(files: list[Path]) -> Iterator[str]:
        for file in itertools.cycle(files):
            for number, line in enumerate(file.read_text("utf-8", "replace").split("\n"), 1):
                yield f"{number}\t{line}\n"

    def prose(self, size: int) -> str:
        return self.take((f"{word} " for word in self.words), size)

    def source(self, size: int) -> str:
        return self.take(self.lines, size)

    @staticmethod
    def take(pieces: Iterator[str], size: int) -> str:
        """Whole pieces that fill about `size` bytes of JSON."""
        taken = []
        while size > 0:
            taken.append(next(pieces))
            size -= len(compact(taken[-1]).encode()) - 2
        return "".join(taken)

    def identifier(self, prefix: str) -> str:
        return prefix + "".join(self.random.choices(string.ascii_letters + string.digits, k=22))


def tool(name: str, material: Material) -> Json:
    keys = ("command", "file_path", "description")
    properties = {key: {"type": "string", "description": material.prose(120)} for key in keys}
    return {
        "name": name,
        "description": material.prose(3100),
        "input_schema": {"type": "object", "properties": properties},
    }


def event(kind: str, **fields: object) -> bytes:
    return f"event: {kind}\ndata: {compact({'type': kind, **fields})}\n\n".encode()


def block_events(index: int, start: Json, kind: str, key: str, text: str) -> Iterator[bytes]:
    yield event("content_block_start", index=index, content_block=start)
    for at in range(0, len(text), 16):
        yield event(
            "content_block_delta", index=index, delta={"type": kind, key: text[at : at + 16]}
        )
    yield event("content_block_stop", index=index)


def reply_events(message_id: str, text: str, call: Json, input_tokens: int) -> Iterator[bytes]:
    usage = {"input_tokens": input_tokens, "output_tokens": 1}
    message = {"id": message_id, "type": "message", "role": "assistant", "model": MODEL}
    yield event("message_start", message=message | {"content": [], "usage": usage})
    yield from block_events(0, {"type": "text", "text": ""}, "text_delta", "text", text)
    arguments = compact(call["input"])
    yield from block_events(1, call | {"input": {}}, "input_json_delta", "partial_json", arguments)
    usage = {"output_tokens": (len(text) + len(arguments)) // 4}
    yield event("message_delta", delta={"stop_reason": "tool_use"}, usage=usage)
    yield event("message_stop")


def picture(size: int, material: Material) -> Json:
    """A real one is compressed already, and so is as good as random."""
    data = base64.b64encode(material.random.randbytes(size)).decode()
    return {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": data}}


def conversation(turns: int = 40, seed: int = 0, picture_bytes: int = 0) -> Iterator[Turn]:
    """The same turns for the same seed; conversations of different seeds share only their tools.

    With `picture_bytes`, each tool result is a screenshot of that size.
    """
    material = Material(seed)
    tools = [tool(name, material) for name in TOOL_NAMES]
    instructions = {"type": "text", "text": material.prose(16_000)} | CACHE_MARKER
    session = material.identifier("session_")
    messages: list[Json] = []

    def request(newest: Json) -> bytes:
        nonce = {"type": "text", "text": f"request={material.random.getrandbits(20):05x};"}
        body = {
            "model": MODEL,
            "messages": [*messages, {"role": "user", "content": [newest | CACHE_MARKER]}],
            "system": [nonce, instructions],
            "tools": tools,
            "metadata": {"user_id": session},
            "max_tokens": 32000,
            "stream": True,
        }
        return compact(body).encode()

    newest, key = {"type": "text", "text": ""}, "text"
    for number in range(turns):
        spread = material.random.uniform(-0.4, 0.4) if number not in (0, turns - 1) else 0
        wanted = FIRST_BYTES + int((number + spread) * GROWTH_BYTES)
        newest[key] = material.source(max(wanted - len(request(newest)), 200))
        if picture_bytes and number:
            newest[key] = [picture(picture_bytes, material)]
        body = request(newest)

        text = material.prose(material.random.randint(100, 500))
        arguments = {"command": f"cat -n src/part_{number}.py", "description": material.prose(40)}
        call_id = material.identifier("toolu_01")
        call = {"type": "tool_use", "id": call_id, "name": "Bash", "input": arguments}
        events = reply_events(material.identifier("msg_01"), text, call, len(body) // 4)
        yield Turn(body, tuple(events), call_id, "Bash", arguments)

        messages.append({"role": "user", "content": [newest]})
        messages.append({"role": "assistant", "content": [{"type": "text", "text": text}, call]})
        newest, key = {"tool_use_id": call_id, "type": "tool_result", "content": ""}, "content"
