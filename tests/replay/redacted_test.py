"""A replay says where it hands on [REDACTED], and source code comes through it unchanged."""

import json

from support.desk import Desk
from support.proxy import JSON, Proxy
from support.replay import Replay, record
from support.runs import CLAUDE
from support.traffic import MESSAGES, ask, call_block, message_stream, text_block
from support.upstream import Upstream

SECRET = "DB_PASS=made-up-0123456789\n"
CODE = 'apiKey: process.env.OPENAI_API_KEY,\n"Authorization": "Bearer " + token\n'


def writing(call_id, content):
    return b"".join(message_stream(call_block(0, call_id, json.dumps({"content": content}))))


def test_listen_warns_before_it_serves_and_names_each_reply(gatepost):
    exchanges = [
        (MESSAGES, ask("code"), writing("a", CODE)),
        (MESSAGES, ask("secret"), writing("b", SECRET)),
        (MESSAGES, ask("say it"), b"".join(message_stream(text_block(0, SECRET)))),
    ]
    with Replay(gatepost, record(gatepost, exchanges), "--json") as replay:
        served = [replay.post(path, request) for path, request, _ in exchanges + exchanges[1:]]
        summary = replay.summary()
    assert served[:2] == [writing("a", CODE), writing("b", "DB_PASS=[REDACTED]\n")]
    assert summary["redacted"] == [{"exchange": 2, "call_id": "b", "tool": "run"}, {"exchange": 3}]
    assert "the trace has [REDACTED] in 1 call" in replay.stderr.splitlines()[0]
    assert replay.stderr.count("a call to run of exchange 2 holds [REDACTED]") == 1


def test_a_credential_that_only_an_earlier_header_names_is_no_mismatch(gatepost):
    key = "Zq7Lm2Xw9Rt4Vb6Nc8Kd1Hf3"
    requests = [
        (ask(f"before: {key}"), JSON),
        (ask("log in"), JSON | {"x-api-key": key}),
        (ask(f"after: {key}"), JSON),
    ]
    with Upstream() as upstream, Proxy(gatepost, "--upstream", upstream.url) as proxy:
        replies = []
        for number, request in enumerate(requests):
            upstream.answer = lambda peer, _, n=number: peer.stream([writing(f"c{n}", "")])
            replies.append(proxy.post(MESSAGES, *request))
    with Replay(gatepost, proxy.trace) as replay:
        assert [replay.post(MESSAGES, *request) for request in requests] == replies
        assert replay.post(MESSAGES, *requests[0]) == replies[0]


def test_on_a_harness_the_calls_and_files_are_listed(gatepost):
    desk = Desk(gatepost, CLAUDE)
    desk.run("git init -q && git commit -q --allow-empty -m 1")
    desk.write("run.sh", SECRET)
    desk.write(".env.local", "MARK=as-it-is-now\n")
    steps = [
        {"write": "app.js", "text": CODE},
        {"write": "db.conf", "text": SECRET},
        {"shell": "cat app.js .env.local"},
    ]
    desk.record(steps, "claude -p Work. --permission-mode default --allowedTools Bash Write")
    report = gatepost.json("replay", desk.trace, cwd=desk.workspace)
    call_id = desk.events("tool_call")[1]["call_id"]
    assert [(call["call_id"], call["tool"]) for call in report["redacted"]] == [(call_id, "Write")]
    assert report["redacted_files"] == ["run.sh"]
    assert CODE + "MARK=as-it-is-now" in gatepost.events(report["trace"], "tool_result")[2]["text"]
    printed = gatepost.run("replay", desk.trace, cwd=desk.workspace).stdout
    section = printed.partition("Replayed with [REDACTED] in place of a credential")[2]
    assert "run.sh" in section
    assert "the call may write it" in section
    assert "step 2 holds [REDACTED]" in gatepost.run("scenario", desk.trace).stderr


def test_files_that_the_trace_leaves_out_are_taken_as_they_are_now_and_named(gatepost):
    desk = Desk(gatepost, CLAUDE)
    names = [".env.test", "big [1].txt", "gone.key", "new/.env"]
    for name in names[:3]:
        desk.write(name, "old\n")
    desk.run("git init -q && git add . && git commit -qm 1")
    for name in names:
        desk.write(name, "new\n" * (100_000 if "big" in name else 1))
    desk.run("git add new")
    steps = [{"shell": "grep -q new .env.test && grep -q new big* && cp new/.env made"}]
    desk.record(steps, "claude -p Work. --permission-mode default --allowedTools Bash")
    (desk.workspace / "made").unlink()
    (desk.workspace / "gone.key").unlink()
    report = gatepost.json("replay", desk.trace, cwd=desk.workspace)
    assert (report["status"], report["omitted_files"]) == ("pass", names)
    printed = gatepost.run("replay", desk.trace, cwd=desk.workspace).stdout
    assert ".env.test" in printed.partition("Files whose content the trace leaves out")[2]
