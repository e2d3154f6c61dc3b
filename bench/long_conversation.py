"""Conversations like that of conversation.py, cheap enough to make for thousands of turns: each
request is joined from the JSON text of its parts."""

from collections.abc import Iterator
from dataclasses import dataclass

from conversation import (
    CACHE_MARKER,
    GROWTH_BYTES,
    MODEL,
    TOOL_NAMES,
    Json,
    Material,
    compact,
    event,
    reply_events,
    tool,
)

RESULT_BYTES = GROWTH_BYTES - 600  # the rest of a turn is the model's text and its call


@dataclass(frozen=True)
class Exchange:
    path: str
    request: bytes
    events: tuple[bytes, ...]


def join(members: Json, key: str, items: list[bytes]) -> bytes:
    """`members` as JSON, with `items` in the empty list under `key`."""
    before, after = compact(members).encode().split(f'"{key}":[]'.encode())
    return b"".join([before, f'"{key}":['.encode(), b",".join(items), b"]", after])


def encode(*items: Json) -> list[bytes]:
    return [compact(item).encode() for item in items]


def act(material: Material, number: int) -> tuple[str, Json, str]:
    """What the model says, the arguments of its call, and the result."""
    text = material.prose(material.random.randint(100, 500))
    arguments = {"command": f"cat -n src/part_{number}.py", "description": material.prose(40)}
    return text, arguments, material.source(int(RESULT_BYTES * material.random.uniform(0.5, 1.5)))


def nonce(material: Material) -> str:
    return f"request={material.random.getrandbits(20):05x};"


def in_messages(turns: int, seed: int = 0) -> Iterator[Exchange]:
    """The system prompt, with its nonce, follows the messages. The newest has the cache marker."""
    material = Material(seed)
    tools = [tool(name, material) for name in TOOL_NAMES]
    instructions = {"type": "text", "text": material.prose(16_000)} | CACHE_MARKER
    items: list[bytes] = []
    newest = {"type": "text", "text": material.prose(200)}
    for number in range(turns):
        system = [{"type": "text", "text": nonce(material)}, instructions]
        members = {"model": MODEL, "messages": [], "system": system, "tools": tools, "stream": True}
        marked = encode({"role": "user", "content": [newest | CACHE_MARKER]})
        request = join(members, "messages", items + marked)
        text, arguments, result = act(material, number)
        call_id = material.identifier("toolu_01")
        call = {"type": "tool_use", "id": call_id, "name": "Bash", "input": arguments}
        events = reply_events(material.identifier("msg_01"), text, call, len(request) // 4)
        yield Exchange("/v1/messages", request, tuple(events))
        items += encode(
            {"role": "user", "content": [newest]},
            {"role": "assistant", "content": [{"type": "text", "text": text}, call]},
        )
        newest = {"tool_use_id": call_id, "type": "tool_result", "content": result}


def response_events(response_id: str, text: str, output: list[Json]) -> Iterator[bytes]:
    response = {"id": response_id, "model": MODEL}
    yield event("response.created", response=response)
    for at in range(0, len(text), 16):
        yield event("response.output_text.delta", output_index=0, delta=text[at : at + 16])
    for index, item in enumerate(output):
        yield event("response.output_item.done", output_index=index, item=item)
    yield event("response.completed", response=response | {"status": "completed", "output": output})


def in_responses(turns: int, seed: int = 0) -> Iterator[Exchange]:
    """The instructions, with their nonce, come before the input."""
    material = Material(seed)
    tools = [tool(name, material) | {"type": "function"} for name in TOOL_NAMES]
    for each in tools:
        each["parameters"] = each.pop("input_schema")
    instructions = material.prose(16_000)
    items = encode(
        {"role": "developer", "content": material.prose(2000)},
        {"role": "user", "content": material.prose(200)},
    )
    for number in range(turns):
        members = {"model": MODEL, "instructions": nonce(material) + instructions, "input": []}
        request = join(members | {"tools": tools, "stream": True}, "input", items)
        text, arguments, result = act(material, number)
        call = {"call_id": material.identifier("call_")}
        parts = [{"type": "output_text", "text": text}]
        output = [
            {"type": "message", "role": "assistant", "content": parts},
            call | {"type": "function_call", "name": "Bash", "arguments": compact(arguments)},
        ]
        events = response_events(material.identifier("resp_"), text, output)
        yield Exchange("/v1/responses", request, tuple(events))
        items += encode(*output, call | {"type": "function_call_output", "output": result})


def in_turns(turns: int, agents: int) -> Iterator[Exchange]:
    """Several conversations in Messages, of `turns` between them."""
    each = [in_messages(turns // agents, seed) for seed in range(agents)]
    for exchanges in zip(*each, strict=True):
        yield from exchanges
