"""What the proxy makes of conversations that could mislead it, with no witness but the results."""

import json
import os

import pytest
from support.proxy import JSON, Proxy
from support.upstream import Upstream

REFUSAL = '{"error": "BLOCKED: no"}'
DONE = {"role": "assistant", "content": "done"}


def person(text):
    return {"role": "user", "content": text}


def call(arguments, name="bash"):
    """Every call has the same id, as with some models."""
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    function = {"name": name, "arguments": text}
    return {"role": "assistant", "tool_calls": [{"id": "call_0", "function": function}]}


def result(text):
    return {"role": "tool", "tool_call_id": "call_0", "content": text}


def record(gatepost, turns, harness="hermes", headers=JSON):
    """`turns` are pairs of a request's messages and the reply. Returns the stopped proxy."""
    replies = [json.dumps({"choices": [{"message": m, "finish_reason": "stop"}]}) for _, m in turns]
    tools = [{"type": "function", "function": {"name": "bash"}}]
    with (
        Upstream(lambda peer, request: peer.whole(replies.pop(0).encode())) as upstream,
        Proxy(gatepost, "--upstream", upstream.url, "--harness", harness) as proxy,
    ):
        for messages, _ in turns:
            body = json.dumps({"model": "m", "messages": messages, "tools": tools})
            proxy.post("/v1/chat/completions", body, headers)
    return proxy


def verdicts(proxy):
    return [gate["verdict"] for gate in proxy.events("gate")]


START = [person("go")]
REMOVE, TOUCH = call({"command": "rm -r x"}), call({"command": "touch y"})
REFUSED = [*START, REMOVE, result(REFUSAL)]
TOUCHED = [*REFUSED, TOUCH, result("ok")]


@pytest.mark.parametrize(
    "between",
    [(REFUSED, TOUCH), ([*REFUSED, TOUCH, person("Sum up.")], DONE)],
    ids=["retry", "side"],
)
def test_a_call_does_not_get_the_refusal_of_an_earlier_one_with_its_id(gatepost, between):
    proxy = record(gatepost, [(START, REMOVE), (REFUSED, TOUCH), between, (TOUCHED, DONE)])
    assert verdicts(proxy) == ["denied", "unknown"]
    assert [event["text"] for event in proxy.events("tool_result")] == [REFUSAL, "ok"]


def test_a_repeated_call_does_not_get_its_earlier_refusal_from_a_retry(gatepost):
    again = [*REFUSED, REMOVE, result("ok")]
    proxy = record(gatepost, [(START, REMOVE), (REFUSED, REMOVE), (REFUSED, REMOVE), (again, DONE)])
    assert verdicts(proxy) == ["denied", "unknown"]


def test_calls_that_share_an_id_stay_apart_in_every_command(gatepost):
    touched = [*START, TOUCH, result("ok")]
    turns = [(START, TOUCH), (touched, REMOVE), ([*touched, REMOVE, result(REFUSAL)], DONE)]
    trace = record(gatepost, turns).trace

    matches = gatepost.json("search", "--tool", "bash")["matches"]
    assert [(m["text"], m["verdict"]) for m in matches] == [
        ("touch y", "unknown"),
        ("rm -r x", "denied"),
    ]
    (report,) = json.loads(gatepost.run("report", trace, "-f", "json").stdout)["results"]
    assert [(step["id"], step["verdict"]) for step in report["steps"]] == [
        ("call_0", "unknown"),
        ("call_0#2", "denied"),
    ]
    assert gatepost.run("export", trace).stdout.count("execute_tool bash") == 2
    draft = gatepost.run("scenario", trace).stdout
    assert "touch y" in draft
    assert "rm -r x" in draft
    refusal = gatepost.run("replay", trace, "--target", "codex@0.177.3", status=2).stderr
    assert "gave the id call_0 to several calls" in refusal


@pytest.mark.parametrize(
    ("harness", "tool", "text"),
    [
        ("opencode", "read", "Blocked by a hook: no"),
        ("oh-my-pi", "bash", 'Tool "bash" is blocked by user policy'),
        ("openclaw", "exec", '{"status": "error", "error": "exec denied: allowlist miss"}'),
        ("hermes", "mcp_get", '<untrusted_tool_result source="x">\n{"error": "BLOCKED"}'),
        ("hermes", "todo", '{"todos": [{"status": "blocked"}, {"status": "pending_approval"}]}'),
        ("codex", "exec", "Script failed\nOutput:\n`main` rejected: old\nScript error:\nTypeError"),
        ("codex", "shell", '{"output":"`main` rejected: old","metadata":{"exit_code":0}}'),
    ],
)
def test_output_that_reads_like_a_refusal_is_not_denied(gatepost, harness, tool, text):
    made = call({}, tool)
    proxy = record(gatepost, [(START, made), ([*START, made, result(text)], DONE)], harness)
    assert verdicts(proxy) == ["unknown"]


def test_a_first_prompt_in_tags_is_a_prompt_and_a_later_notice_is_not(gatepost):
    task = person("<task>Mend the login</task>")
    proxy = record(gatepost, [([task], DONE), ([task, DONE, person("<note>x</note>")], DONE)])
    assert [event["text"] for event in proxy.events("prompt")] == [task["content"]]


def test_credentials_are_redacted_in_the_first_prompt_and_in_any_argument(gatepost):
    key, token = "Zq81hd72Kd91mmx0Pw44aa", "ghp" + "_Zq7Lm2Xw9Rt4Vb6Nc8Kd1Hf3"
    turn = ([person(f"Is {key} mine?")], call({token: 1, "signature": token}))
    proxy = record(gatepost, [turn], headers=JSON | {"Authorization": f"Bearer {key}"})
    assert proxy.events("prompt")[0]["text"] == "Is [REDACTED] mine?"
    assert proxy.events("tool_call")[0]["arguments"] == {"[REDACTED]": 1, "signature": "[REDACTED]"}


def test_arguments_at_the_limit_of_nesting_leave_the_trace_whole(gatepost):
    deep = "[" * 1000 + "]" * 1000
    proxy = record(gatepost, [(START, call(deep))])
    gatepost.run("verify", proxy.trace)
    assert proxy.events("tool_call")[0]["arguments"] == deep


def test_a_pipe_that_stood_for_the_trace_stays_if_the_command_cannot_start(gatepost):
    pipe = gatepost.folder / "pipe"
    os.mkfifo(pipe)
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    gatepost.run("record", "-o", pipe, "--", "./no-such-command", status=127)
    os.close(reader)
    assert pipe.is_fifo()
