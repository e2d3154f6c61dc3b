"""What a harness says to the model in the person's name is no `prompt` of a recording."""

import json

import pytest
from support.desk import Desk
from support.proxy import Proxy
from support.upstream import Upstream


@pytest.mark.parametrize(
    ("harness", "note"),
    [
        ("claude-code", "[Request interrupted by user for tool use]\n"),
        ("claude-code", "Stop hook feedback:\nThe tests fail."),
        ("codex", "<turn_aborted>\nStopped.\n</turn_aborted>"),
        ("codex", "# AGENTS.md instructions for /w"),
        ("gemini-cli", "System: Please continue."),
        ("opencode", "Continue if you have next steps"),
    ],
)
def test_a_note_is_no_prompt_and_hides_none(gatepost, harness, note):
    messages = []
    with (
        Upstream() as upstream,
        Proxy(gatepost, "--upstream", upstream.url, "--harness", harness) as proxy,
    ):
        for texts in ["go"], [note], ["more", note]:
            blocks = [{"type": "text", "text": text} for text in texts]
            messages += [{"role": "user", "content": blocks}]
            body = {"model": "m", "messages": messages, "tools": [{"name": "shell"}]}
            proxy.post("/v1/messages", json.dumps(body).encode())
            messages += [{"role": "assistant", "content": "Done."}]
    assert [prompt["text"] for prompt in gatepost.events(proxy.trace, "prompt")] == ["go", "more"]


@pytest.mark.extended
def test_claude_code_is_interrupted_and_a_task_s_end_wakes_it(gatepost):
    desk = Desk(gatepost, "claude-code@2.1.358")
    background = {"command": "sleep 5", "run_in_background": True}
    steps = [{"call": "Bash", "arguments": background}, {"shell": "touch rejected"}]
    moves = [["Do you want to proceed", "Escape"], [r"Done\.", "C-d", "C-d"]]
    desk.record(steps, "claude --permission-mode default go", moves)
    assert len(desk.events("tool_result")) == 2
    assert [prompt["text"] for prompt in desk.events("prompt")] == ["go"]
    desk.import_transcript(next(desk.home.glob(".claude/projects/*/*.jsonl")))
    assert [prompt["text"] for prompt in desk.events("prompt")] == ["go"]
