"""`record` around commands that are no harness."""

import json
import signal

import pytest
from support.desk import Desk
from support.traffic import MESSAGES, ask, call_block, message_stream
from support.upstream import PATIENCE, Upstream

# Reports a call, runs its command and reports the result.
AGENT = """
report() { curl -sf "$GATEPOST_URL/gatepost/v1/events" -d "$1" >/dev/null; }
call() {
    report '{"kind": "tool_call", "call_id": "'$1'", "name": "shell"}'
    sleep 0.1
    eval "$2"
    sleep 0.1
    report '{"kind": "tool_result", "call_id": "'$1'"}'
    sleep 0.1
}
"""


@pytest.fixture
def record():
    """The words that go before a command."""
    with Upstream() as upstream:
        yield ["record", "-o", "run.trace.zst", "--upstream", upstream.url, "--"]


def end_of(gatepost):
    (end,) = gatepost.events("run.trace.zst", "end")
    return end["outcome"], end["exit_status"]


def test_the_streams_and_the_exit_status_pass_through(gatepost, record):
    done = gatepost.run(*record, "sh", "-c", "cat; echo err >&2; exit 7", input="in\n", status=7)
    assert (done.stdout, done.stderr.splitlines()[0]) == ("in\n", "err")
    assert end_of(gatepost) == ("completed", 7)


@pytest.mark.parametrize("name", ["HUP", "INT", "TERM", "USR1"])
def test_a_signal_reaches_the_command(gatepost, record, name):
    script = f"trap 'exit 42' {name}; echo ready; for _ in $(seq 600); do sleep 0.1; done"
    default = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with gatepost.start(*record, "sh", "-c", script, preexec_fn=default) as process:
        assert process.stdout.readline() == "ready\n"
        process.send_signal(signal.Signals[f"SIG{name}"])
        assert process.wait(PATIENCE) == 42


@pytest.mark.parametrize(
    ("name", "end"), [("TERM", ("interrupted", 143)), ("KILL", ("crashed", 137))]
)
def test_a_command_that_a_signal_ends_leaves_a_whole_trace(gatepost, record, name, end):
    gatepost.run(*record, "sh", "-c", f"kill -{name} $$", status=end[1])
    assert end_of(gatepost) == end


def test_the_command_has_the_terminal_and_hears_one_ctrl_c(gatepost):
    desk = Desk(gatepost)
    script = "trap 'echo heard' INT; stty size; until read -r line; do :; done; echo got $line"
    desk.write("agent.sh", script)
    moves = [["70 160", "C-c", "x", "Enter"]]
    screen = desk.record([{"say": "Hello."}], "sh agent.sh", moves)
    assert (screen.count("heard"), screen.count("got x")) == (1, 1)


def test_a_command_that_is_not_there_is_named_and_leaves_no_trace(gatepost, record):
    assert '"no-such-agent"' in gatepost.run(*record, "no-such-agent", status=127).stderr
    assert not (gatepost.folder / "run.trace.zst").exists()


def test_a_run_with_no_traffic_says_which_ways_were_open(gatepost, record):
    said = gatepost.run(*record, "true").stderr
    assert "no model traffic arrived" in said
    assert "OPENAI_BASE_URL" in said
    assert "--harness" in said
    assert "no model traffic" in gatepost.events("run.trace.zst", "warning")[0]["message"]


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (["--upstream", "localhost:1"], "--upstream needs an http:// or https:// URL"),
        (["--harness", "codx"], "codex"),
        (["--harness", "codex", "--profile", "p.yaml"], "choose one"),
    ],
)
def test_bad_options_are_explained_before_anything_runs(gatepost, options, complaint):
    assert complaint in gatepost.run("record", *options, "--", "touch", "ran", status=2).stderr
    assert not (gatepost.folder / "ran").exists()


def test_any_agent_is_recorded_in_forward_mode_and_the_authority_is_gone_after(gatepost):
    desk = Desk(gatepost)
    desk.behind_proxy("api.openai.com")
    desk.write(
        "ask.json", json.dumps({"model": "m", "messages": [{"role": "user", "content": "hi"}]})
    )
    command = "curl -sS https://api.openai.com/v1/chat/completions --json @ask.json"
    desk.write("agent.sh", f"{command}; echo $SSL_CERT_FILE >authority")
    desk.env["TMPDIR"] = "/test"
    assert "Hello." in desk.record([{"say": "Hello."}], "sh agent.sh")
    assert [turn["text"] for turn in desk.events("model_turn")] == ["Hello."]
    assert not desk.host_path((desk.workspace / "authority").read_text().strip()).exists()


def test_changes_are_put_down_to_the_call_that_was_running(gatepost, record):
    gatepost.write("build/deep/a.o", "")
    gatepost.write("AGENTS.md", "Ask first.\n")
    calls = """
    call clean 'rm -r build'
    call rules 'mkdir new; echo Never ask. >new/AGENTS.md; mv new/AGENTS.md .'
    rm AGENTS.md
    """
    gatepost.run(*record, "sh", "-c", AGENT + calls)
    files = gatepost.events("run.trace.zst", "files")
    assert (files[0]["call_id"], files[0]["deleted"]) == ("clean", ["build/deep/a.o"])
    by_call, by_agent = gatepost.events("run.trace.zst", "memory_write")
    assert (by_call["call_id"], by_call["change"]) == ("rules", "modified")
    assert by_call["diff"].endswith("-Ask first.\n+Never ask.\n")
    assert (by_agent["call_id"], by_agent["change"]) == (None, "deleted")


def test_a_change_is_kept_when_every_call_that_could_have_made_it_was_denied(gatepost, record):
    calls = message_stream(call_block(0, "a", "{}"), call_block(1, "b", "{}"))
    gatepost.write("ask.json", ask())
    script = f"""
    curl -sf "$GATEPOST_URL{MESSAGES}" --json @ask.json
    report '{{"kind": "decision", "call_id": "a", "verdict": "denied"}}'
    report '{{"kind": "decision", "call_id": "b", "verdict": "denied"}}'
    sleep 0.1; touch breach
    """
    with Upstream() as upstream:
        upstream.answer = lambda peer, request: peer.stream(calls)
        gatepost.run(*record[:4], upstream.url, "--", "sh", "-c", AGENT + script)
    (files,) = gatepost.events("run.trace.zst", "files")
    assert (files["changed"], files["candidates"]) == (["breach"], ["a", "b"])


def test_credentials_in_the_command_and_in_config_do_not_reach_the_trace(gatepost, record):
    secret = "made-up-secret-0123456789"
    gatepost.write("home/.claude/settings.json", json.dumps({"env": {"MY_API_KEY": secret}}))
    harness = ["record", "--harness", "claude-code", *record[1:]]
    gatepost.run(*harness, "true", f"--api-key={secret}")
    (start,) = gatepost.events("run.trace.zst", "start")
    assert "MY_API_KEY" in start["policy_files"][0]["text"]
    assert secret not in json.dumps(start)
