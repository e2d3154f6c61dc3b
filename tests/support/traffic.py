"""Small model requests and streams, written out by hand."""

import json

MESSAGES = "/v1/messages"
CHAT = "/v1/chat/completions"
RESPONSES = "/v1/responses"
GEMINI = "/v1beta/models/m:streamGenerateContent?alt=sse"


def encode(value):
    return json.dumps(value, ensure_ascii=False).encode()


def sse(value):
    name = f"event: {value['type']}\n".encode() if "type" in value else b""
    return name + b"data: " + encode(value) + b"\n\n"


def ask(text="hello", **more):
    """A request that both Messages and Chat Completions accept."""
    message = {"role": "user", "content": text}
    return encode({"model": "m", "stream": True, "messages": [message]} | more)


def block(index, start, *deltas):
    return [
        {"type": "content_block_start", "index": index, "content_block": start},
        *({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas),
        {"type": "content_block_stop", "index": index},
    ]


def text_block(index, *pieces):
    deltas = ({"type": "text_delta", "text": piece} for piece in pieces)
    return block(index, {"type": "text", "text": ""}, *deltas)


def call_block(index, call_id, arguments):
    start = {"type": "tool_use", "id": call_id, "name": "run", "input": {}}
    return block(index, start, {"type": "input_json_delta", "partial_json": arguments})


def message_stream(*blocks):
    """The events of a reply in the Messages API."""
    message = {"id": "msg_1", "role": "assistant", "model": "m", "content": []}
    events = [
        {"type": "message_start", "message": message},
        *(event for events in blocks for event in events),
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}},
        {"type": "message_stop"},
    ]
    return [sse(event) for event in events]


def chat_stream(*deltas):
    choices = [{"index": 0, "delta": delta} for delta in deltas]
    choices.append({"index": 0, "delta": {}, "finish_reason": "stop"})
    return [*(sse({"model": "m", "choices": [choice]}) for choice in choices), b"data: [DONE]\n\n"]


def response_events(call_id):
    """A reply in the Responses API whose last event, as some servers send it, has no output."""
    call = {"type": "function_call", "call_id": call_id, "name": "run", "arguments": '{"a":1}'}
    response = {"id": f"resp_{call_id}", "model": "m", "output": []}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "output_index": 0, "item": call},
        {"type": "response.completed", "response": response | {"status": "completed"}},
    ]
