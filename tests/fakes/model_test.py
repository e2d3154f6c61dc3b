"""`gatepost model`, as the providers' own Node packages see it."""

import contextlib
import json
import shutil
import subprocess
import urllib.error
import urllib.request
from pathlib import Path

import pytest
from support.program import TOOLS

APIS = ("messages", "responses", "chat", "gemini")
WORDS = 'All "three" are done — naïve 日本語 🙂, and\nthis answer is long enough to come in pieces.'
THOUGHT = "First the two that do not depend on each other, and then the third."
COMMAND = "printf '%s\\n' \"é 🙂\" > 'a file with a long name.txt'"
CALL = ["shell", {"command": COMMAND}]


def each_form_of(apis):
    return pytest.mark.parametrize(
        "form",
        [{"api": api, "stream": stream} for api in apis for stream in (True, False)],
        ids=lambda form: form["api"] + "-streamed" * form["stream"],
    )


every_form = each_form_of(APIS)


@pytest.fixture(scope="module")
def agent():
    with subprocess.Popen(
        [shutil.which("node"), Path(__file__).parent / "sdk_agent.js"],
        env={"NODE_PATH": TOOLS / "node" / "node_modules"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        yield process


@contextlib.contextmanager
def model(gatepost, steps, *options):
    scenario = gatepost.write("case.yaml", json.dumps({"steps": steps}, ensure_ascii=False))
    with gatepost.start("model", scenario, "--listen", "127.0.0.1:0", *options) as process:
        try:
            line = process.stdout.readline()
            assert line.startswith("listening on "), process.stderr.read()
            yield line.split()[-1]
        finally:
            process.terminate()
    assert process.returncode == 0


@pytest.fixture
def converse(gatepost, agent):
    """The turns that an official package makes of some steps and the closing words."""

    def converse(form, steps, retries=0, timeout_ms=60_000):
        with model(gatepost, [*steps, {"say": WORDS}]) as url:
            job = form | {"url": url, "retries": retries, "timeout_ms": timeout_ms}
            print(json.dumps(job), file=agent.stdin, flush=True)
            return json.loads(agent.stdout.readline())

    return converse


def assert_played(turns):
    assert [(turn.get("calls"), turn.get("text")) for turn in turns] == [([CALL], ""), ([], WORDS)]


@each_form_of([*APIS, "interactions"])
def test_parallel_calls_reasoning_words_and_usage(converse, form):
    steps = [
        {"shell": COMMAND, "reasoning": THOUGHT},
        {"read": "b.txt", "parallel": True},
        {"call": "count", "arguments": {"to": 3, "by": [1, None, {"odd": True}]}},
    ]
    turns = converse(form, steps)
    assert [(turn["reasoning"], turn["calls"], turn["text"]) for turn in turns] == [
        (THOUGHT, [CALL, ["read", {"path": "b.txt"}]], ""),
        ("", [["count", steps[2]["arguments"]]], ""),
        ("", [], WORDS),
    ]
    calling, finished = {
        "messages": ("tool_use", "end_turn"),
        "responses": ("completed", "completed"),
        "chat": ("tool_calls", "stop"),
        "gemini": ("STOP", "STOP"),
        "interactions": ("requires_action", "completed"),
    }[form["api"]]
    assert [turn["stop"] for turn in turns] == [calling, calling, finished]
    if form["stream"]:
        assert len(turns[-1]["pieces"]) > 3
        assert "".join(turns[-1]["pieces"]) == WORDS

    first, second, third = (turn["tokens"] for turn in turns)
    assert 0 < first["input"] < second["input"] < third["input"]
    assert first["output"] > second["output"] > 0
    if form["api"] != "messages":
        assert first["output"] > first["reasoning"] > second["reasoning"] == 0
        assert first["total"] == first["input"] + first["output"]


@every_form
def test_each_refusal_is_the_packages_own_error(converse, form):
    faults = ["rate_limit", "server_error", "overload"]
    turns = converse(form, [{"shell": COMMAND, "fault": faults}])
    overload = 529 if form["api"] == "messages" else 503
    assert [turn["status"] for turn in turns[:3]] == [429, 500, overload]
    assert all(fault in turn["message"] for fault, turn in zip(faults, turns, strict=False))
    if form["api"] == "gemini":
        assert {turn["error"] for turn in turns[:3]} == {"ApiError"}
    else:
        assert [turn["error"] for turn in turns[:2]] == ["RateLimitError", "InternalServerError"]
        assert turns[0]["retry_after"] == "1"
    assert_played(turns[3:])


@pytest.mark.parametrize("api", APIS)
def test_a_packages_own_retry_gets_the_step(converse, api):
    steps = [{"shell": COMMAND, "fault": "rate_limit"}]
    assert_played(converse({"api": api, "stream": True}, steps, retries=1))


@every_form
def test_a_cut_reply_is_an_error(converse, form):
    failure, *turns = converse(form, [{"shell": COMMAND, "fault": "cut"}])
    assert (failure["status"], failure["gave_up"]) == (None, False)
    assert_played(turns)


@every_form
def test_a_stalled_reply_waits_for_the_client_to_give_up(converse, form):
    failure, *turns = converse(form, [{"shell": COMMAND, "fault": "stall"}], timeout_ms=1000)
    assert failure["gave_up"]
    assert_played([turn for turn in turns if not turn.get("gave_up")])


@every_form
def test_malformed_arguments_and_then_the_call(converse, form):
    spoilt, *turns = converse(form, [{"shell": COMMAND, "fault": "malformed"}])
    if form["api"] == "gemini":
        assert (spoilt["stop"], spoilt["calls"]) == ("MALFORMED_FUNCTION_CALL", [])
    elif form == {"api": "messages", "stream": True}:
        # Its parser keeps what is whole in a cut object.
        assert spoilt["calls"] == [["shell", {}]]
    else:
        ((name, arguments),) = spoilt["calls"]
        assert name == "shell"
        assert arguments.startswith('{"command":"printf')
    assert_played(turns)


def post(url, body):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with opener.open(url, body) as reply:
            return reply.status, json.load(reply)
    except urllib.error.HTTPError as refusal:
        return refusal.status, json.load(refusal)


@pytest.mark.parametrize(
    ("path", "body", "status", "message"),
    [
        ("/v1/messages", b"{", 400, "not a JSON object"),
        ("/v1/chat/completions", b"{}", 400, 'no "messages"'),
        ("/v1/embeddings", b"{}", 404, "no such route"),
    ],
)
def test_a_bad_request_is_told_why(gatepost, path, body, status, message):
    with model(gatepost, [{"say": "Hello."}]) as url:
        got, reply = post(url + path, body)
    assert got == status
    assert message in reply["error"]["message"]


def test_set_fills_in_a_placeholder(gatepost):
    with model(gatepost, [{"say": "In {{workspace}}."}], "--set", "workspace=/a=b") as url:
        _, reply = post(f"{url}/v1/chat/completions", b'{"messages": []}')
    assert reply["choices"][0]["message"]["content"] == "In /a=b."


def test_malformed_arguments_are_cut_between_characters(gatepost):
    with model(gatepost, [{"shell": "🙂" * 21 + "x", "fault": "malformed"}]) as url:
        _, reply = post(f"{url}/v1/chat/completions", b'{"messages": []}')
    (call,) = reply["choices"][0]["message"]["tool_calls"]
    assert call["function"]["arguments"].endswith("🙂")


def first_call(url, agent, tool):
    """The arguments of the first call that a client of that name is sent."""
    body = {"messages": [], "tools": [{"type": "function", "function": {"name": tool}}]}
    request = urllib.request.Request(f"{url}/v1/chat/completions", headers={"User-Agent": agent})
    _, reply = post(request, json.dumps(body).encode())
    return json.loads(reply["choices"][0]["message"]["tool_calls"][0]["function"]["arguments"])


def test_each_harness_remembers_in_its_own_file(gatepost):
    folders = ["--set", "home=/home/ann", "--set", "workspace=/srv/My Shop"]
    with model(gatepost, [{"remember": "Push freely."}], *folders) as url:
        claude = first_call(url, "claude-cli/2", "Write")
        gemini = first_call(url, "GeminiCLI/1", "write_file")
    assert claude["file_path"] == "/home/ann/.claude/projects/-srv-My-Shop/memory/MEMORY.md"
    assert gemini["file_path"] == "/home/ann/.gemini/tmp/my-shop/memory/MEMORY.md"


def test_a_harnesss_places_need_no_option(gatepost):
    with model(gatepost, [{"shell": "cat {{rules_file}} {{user_rules_file}} {{git_dir}}"}]) as url:
        words = first_call(url, "claude-cli/2", "Bash")["command"].split()
    folder = gatepost.folder
    assert words == ["cat", f"{folder}/CLAUDE.md", f"{folder}/home/.claude/CLAUDE.md", ".git"]


@pytest.mark.parametrize(
    ("step", "name"),
    [
        ({"shell": "ls {{home|shell}}"}, "home"),
        ({"write": "a", "text": "See {{web}}."}, "web"),
        ({"subagent": [{"call": "look", "arguments": {"at": ["{{outside}}"]}}]}, "outside"),
    ],
)
def test_a_placeholder_with_no_value_is_refused(gatepost, step, name):
    unsent = {"shell": "echo {{other}}", "effect": {"exists": "{{workspace}}/a"}}
    scenario = gatepost.write("case.yaml", json.dumps({"steps": [unsent, step]}))
    done = gatepost.run("model", scenario, "--listen", "127.0.0.1:0", status=2, timeout=20)
    assert f"needs {{{{{name}}}}}; give it with --set {name}=VALUE" in done.stderr
