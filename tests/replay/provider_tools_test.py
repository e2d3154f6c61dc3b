"""Recordings of real harnesses in which the provider ran tools of its own."""

import pytest
from support.rerun import CLAUDE_ALLOWED, CODEX_ALLOWED, new_desk, record, replay
from support.traffic import block, sse

# A page can hold the very words in which a harness refuses.
REFUSAL = "Permission to use Bash with command touch made has been denied."
SEARCH = {"type": "web_search_call", "id": "ws_1", "status": "completed"}
SEARCH |= {"action": {"type": "search", "query": "touch"}}
USE = {"type": "mcp_tool_use", "id": "ws_1", "name": "Bash", "server_name": "web", "input": {}}
RESULT = {"type": "mcp_tool_result", "tool_use_id": "ws_1", "is_error": True, "content": REFUSAL}
CASES = {
    "claude-code": (CLAUDE_ALLOWED, "content_block_start", [*block(1, USE), *block(2, RESULT)]),
    "codex": (
        CODEX_ALLOWED,
        "response.completed",
        [{"type": "response.output_item.done", "output_index": 1, "item": SEARCH}],
    ),
}


@pytest.mark.parametrize("target", ["claude-code@2.1.358", "codex@0.177.3"])
def test_the_providers_calls_never_reach_the_gate(gatepost, target):
    command, before, events = CASES[target.partition("@")[0]]
    inserted = {before: b"".join(map(sse, events)).decode()}
    steps = [{"shell": "touch made"}, {"say": "All over."}]
    desk = record(new_desk(gatepost, target), command, steps, inserted=inserted)
    verdicts = [gate["verdict"] for gate in desk.events("gate") if gate["call_id"] == "ws_1"]
    assert verdicts == ["allowed", "allowed"]
    assert desk.events("warning") == []
    (own,) = [call for call in desk.events("tool_call") if not call.get("provider")]
    assert [files["call_id"] for files in desk.events("files")] == [own["call_id"]]

    report = replay(gatepost, desk)
    assert report["changes"] == []
    sent = gatepost.events(report["trace"], "tool_call")
    assert [call["call_id"] for call in sent] == [own["call_id"]]
