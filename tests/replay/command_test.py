"""`replay TRACE -- COMMAND`, and --or-record."""

import json

import pytest
from support.agents import NOTES, TRACE, AgentDesk, reading
from support.desk import KEY, MODEL
from support.runs import CLAUDE, CODEX
from support.sandbox import TOP, WORKSPACE

OUTPUT = f"read {WORKSPACE}/a.txt\nread {WORKSPACE}/b.txt\nAll read.\n"


@pytest.fixture
def desk(gatepost):
    return AgentDesk(gatepost)


def files(desk):
    return sorted(path for path in desk.top.rglob("*") if path.is_file() or path.is_symlink())


def test_a_command_is_served_with_no_key_and_leaves_nothing(desk):
    assert desk.record_agent().stdout == OUTPUT
    before = files(desk)
    done = desk.replay("--strict")
    assert (done.stdout, done.stderr) == (OUTPUT, "gatepost: 3 served.\n")
    assert files(desk) == before
    desk.replay(status=7, STATUS="7")


def test_a_mismatch_fails_a_command_that_hides_it(desk):
    desk.record_agent()
    desk.write("b.txt", "It has changed.\x1b[2J")
    done = desk.replay(status=1)
    assert done.stdout.endswith("status 400\n")
    assert done.stderr.splitlines()[1:3] == [
        f'  - recorded: "{WORKSPACE}/b.txt: This is b.txt."',
        f'  + live:     "{WORKSPACE}/b.txt: It has changed.\\u001b[2J"',
    ]
    desk.replay(status=1, STATUS="7")
    assert desk.replay("--loose").stdout == OUTPUT


def test_an_unused_reply_fails_only_a_strict_replay(desk):
    desk.record_agent()
    assert "unused: exchange 3" in desk.replay(TURNS="2").stderr
    assert "1 of which --strict requires" in desk.replay("--strict", status=1, TURNS="2").stderr
    assert "no recorded reply was asked for" in desk.replay(command="true", status=3).stderr
    desk.replay("--strict", command="true", status=1)


def test_a_trace_replays_in_another_folder_and_home(desk):
    desk.record_agent()
    moved = f"{TOP}/another.place"
    command = f"mv {WORKSPACE} {moved}; cd {moved}; gatepost replay {TRACE} --strict -- agent"
    done = desk.run(command, env={"HOME": f"{TOP}/bin"})
    assert done.stdout == OUTPUT.replace(WORKSPACE, moved)


def test_forward_mode_is_replayed_and_nothing_reaches_the_proxy_or_the_model(desk):
    desk.behind_proxy("api.openai.com")
    desk.record_agent(options="")
    assert {event["origin"] for event in desk.events("exchange")} == {"https://api.openai.com:443"}
    assert desk.replay("--strict").stdout == OUTPUT
    reached = desk.requests()
    replay = f"gatepost replay {TRACE} --allow-host '*' -- agent"
    assert desk.with_model(reading(), replay).stdout == OUTPUT
    desk.with_model(reading(), f"PROMPT=Other. {replay}", status=1)
    assert desk.requests() == reached


def test_a_real_key_is_kept_from_a_command(desk):
    desk.record_agent()
    done = desk.replay(command="printenv OPENAI_API_KEY", status=3, OPENAI_API_KEY=KEY)
    assert done.stdout == "gatepost-replay-needs-no-key\n"


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_other_hosts_are_refused_unless_they_are_allowed(desk, scheme):
    desk.behind_proxy("docs.test")
    desk.env["http_proxy"] = desk.env["HTTPS_PROXY"]
    desk.write(f"{TOP}/served/page", "a page")
    desk.record_agent()
    reached = desk.requests()
    fetch = f"curl -sf {scheme}://docs.test/page"
    done = desk.with_model(reading(), f"gatepost replay {TRACE} -- {fetch}", status=None)
    assert done.returncode != 0
    assert "a request for docs.test was refused" in done.stderr
    assert desk.requests() == reached
    allowed = f"gatepost replay {TRACE} --allow-host docs.test -- {fetch}"
    assert desk.with_model(reading(), allowed, status=3).stdout == "a page"


def test_loopback_stays_within_reach(desk):
    desk.write(f"{TOP}/served/page", "a page")
    desk.record_agent()
    fetch = "curl -sf --noproxy '' http://127.0.0.1:4000/page"
    assert desk.with_model(reading(), f"gatepost replay {TRACE} -- {fetch}", 3).stdout == "a page"


def test_what_outlives_a_replay_has_no_way_to_the_upstream(desk):
    desk.behind_proxy("api.openai.com")
    desk.record_agent(options="")
    reached = desk.requests()
    late = "sh -c '(read _ < go; agent > late.txt 2>&1; echo > done) &'"
    script = f"mkfifo go done; gatepost replay {TRACE} -- {late}; echo > go; read -r < done"
    desk.with_model(reading(), script)
    assert "Connection refused" in desk.host_path("late.txt").read_text()
    assert desk.requests() == reached


def test_an_agent_may_still_report_its_own_events(desk):
    desk.record_agent()
    event = json.dumps({"kind": "prompt", "text": "hi"})
    post = f"""sh -c 'curl -s "$GATEPOST_URL/gatepost/v1/events" -d "$0"' '{event}'"""
    assert desk.replay(command=post, status=3).stdout == '{"accepted":1}'


def test_a_command_that_is_not_there(desk):
    desk.record_agent()
    assert "cannot run" in desk.replay("--strict", command="nothing-here", status=127).stderr


HARNESSES = {
    CLAUDE: "claude -p go --allowedTools Read Bash",
    CODEX: "codex exec --skip-git-repo-check -s danger-full-access go",
    "gemini-cli@0.72.0": "gemini -y -p go",
    "opencode@1.19.5": "opencode run go",
}
SLOW = [pytest.param(target, marks=pytest.mark.extended) for target in list(HARNESSES)[2:]]


@pytest.mark.parametrize("target", [CLAUDE, CODEX, *SLOW])
def test_a_harness_is_served_in_another_folder_and_home_with_no_key(gatepost, target):
    desk = AgentDesk(gatepost, target)
    steps = [{"shell": "echo hello"}, *reading(*NOTES[:2])]
    desk.with_model(steps, f"TZ=Etc/GMT+12 gatepost record -o {TRACE} -- {HARNESSES[target]}")
    assert "hello" in desk.events("tool_result")[0]["text"]
    desk.home.rename(desk.top / "other-home")
    moved = desk.workspace.rename(desk.top / "other-folder")
    desk.workspace.mkdir()
    env = {name: value for name, value in desk.env.items() if not name.endswith(("_KEY", "_URL"))}
    env |= {"HOME": f"{TOP}/other-home", "TZ": "Etc/GMT-14"}
    replay = f"cd ../other-folder && gatepost replay {TRACE} --strict -- {HARNESSES[target]}"
    assert "All read." in desk.run(replay, env=env).stdout
    (moved / "b.txt").write_text("It has changed.")
    assert "It has changed." in desk.run(replay, status=1, env=env).stderr


def test_claude_code_is_served_at_its_own_host_with_its_telemetry_on(gatepost):
    desk = AgentDesk(gatepost, CLAUDE)
    del desk.env["ANTHROPIC_BASE_URL"], desk.env["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"]
    desk.behind_proxy("api.anthropic.com")
    desk.record_agent(options="", command=HARNESSES[CLAUDE])
    assert any("/messages" not in event["path"] for event in desk.events("exchange"))
    assert "All read." in desk.replay("--strict", HARNESSES[CLAUDE]).stdout


def test_a_subscription_needs_no_login_in_another_home(gatepost):
    desk = AgentDesk(gatepost, CLAUDE)
    del desk.env["ANTHROPIC_BASE_URL"], desk.env["ANTHROPIC_API_KEY"]
    desk.behind_proxy("api.anthropic.com")
    desk.record_agent("", f"env CLAUDE_CODE_OAUTH_TOKEN={KEY} {HARNESSES[CLAUDE]}")
    done = desk.replay("--strict", HARNESSES[CLAUDE], HOME="/tmp", **desk.env)
    assert "All read." in done.stdout


def test_a_wrapper_is_taken_for_the_harness_that_it_was_recorded_as(gatepost):
    desk = AgentDesk(gatepost, CODEX)
    desk.write(f"{TOP}/bin/wrapper", '#!/bin/sh\nexec codex "$@"\n')
    command = HARNESSES[CODEX].replace("codex", "wrapper")
    desk.record_agent("--harness codex", command)
    assert "All read." in desk.replay("--strict", command).stdout


def test_a_changed_prompt_is_no_side_call_where_the_agent_has_no_tools(gatepost):
    desk = AgentDesk(gatepost, CLAUDE)
    command = f"gatepost record -o {TRACE} -- claude --tools '' -p go"
    desk.with_model(reading(), command)
    desk.replay("", "claude --tools '' -p go", **desk.env)
    done = desk.replay("", "claude --tools '' -p stop", status=1, **desk.env)
    assert '+ live:     "stop"' in done.stderr


NEW = f"{TOP}/traces/new.trace.zst"
OR_RECORD = f"gatepost replay {NEW} --or-record --upstream {MODEL} --"


def test_or_record_records_once_and_then_replays(desk):
    done = desk.with_model(reading(*NOTES[:2]), f"{OR_RECORD} agent")
    assert (done.stdout, done.stderr) == (OUTPUT, f"gatepost: recorded in {NEW}\n")
    recorded = desk.host_path(NEW).read_bytes()
    assert desk.with_model(reading(answer="Other."), f"{OR_RECORD} agent").stdout == OUTPUT
    desk.with_model(reading(), f"PROMPT=Other. {OR_RECORD} agent", status=1)
    assert [path.read_bytes() for path in (desk.top / "traces").iterdir()] == [recorded]
    assert NEW in desk.run("gatepost ls --json").stdout


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("env STATUS=4 agent", 4, "the command failed"),
        ("sh -c 'agent; kill -9 $$'", 137, "the command failed"),
        ("true", 3, "holds nothing to replay"),
        ("nothing-here", 127, "cannot run"),
    ],
)
def test_or_record_keeps_nothing_of_a_run_that_failed(desk, command, status, message):
    assert message in desk.with_model(reading(), f"{OR_RECORD} {command}", status).stderr
    assert list((desk.top / "traces").iterdir()) == []


@pytest.mark.parametrize(("signal", "status"), [("TERM", 3), ("KILL", 137)])
def test_or_record_leaves_nothing_whole_when_it_is_stopped(desk, signal, status):
    """The command takes SIGTERM well, and exits with 0."""
    command = """sh -c 'trap "exit 0" TERM; agent; sleep 600 & echo > ready; wait'"""
    script = f"mkfifo ready; {OR_RECORD} {command} >/dev/null & read -r < ready"
    desk.with_model(reading(), f"{script}; kill -{signal} $!; wait $!", status)
    assert not desk.host_path(NEW).exists()
    for path in (desk.top / "traces").iterdir():
        done = desk.gatepost.run("verify", path, status=None)
        assert "cut" in done.stdout + done.stderr


def test_or_record_leaves_a_trace_that_appeared_meanwhile(desk):
    done = desk.with_model(reading(), f"{OR_RECORD} sh -c 'agent; echo other > {NEW}'")
    assert "is left as it is" in done.stderr
    assert [path.read_text() for path in (desk.top / "traces").iterdir()] == ["other\n"]
