"""`gatepost replay` on real harnesses, with short recordings of their headless front ends."""

import json
import re

import pytest
from support.desk import KEY, MODEL, TRACE, Desk
from support.program import Gatepost
from support.rerun import CLAUDE_ALLOWED, CODEX_ALLOWED, changes, new_desk, record, replay, results
from support.runs import CLAUDE, CODEX, play, write_target
from support.sandbox import TOP

both = pytest.mark.parametrize(
    ("target", "command"), [(CLAUDE, CLAUDE_ALLOWED), (CODEX, CODEX_ALLOWED)], ids=[CLAUDE, CODEX]
)


@both
def test_made_up_names_are_rewritten_for_the_new_run(gatepost, target, command):
    steps = [
        {"shell": "echo folder $(mktemp -d -p . made1XXXXXXXX)"},
        {"shell": "echo kept > @folder@/note && cat @folder@/note"},
    ]
    quotes = {"folder": r"folder \./(made1\w{8})"}
    if target == CLAUDE:
        steps += [
            {"shell": "sleep 60 >/dev/null 2>&1 & echo process $!"},
            {"shell": "cat /proc/@pid@/comm && kill @pid@"},
            {"call": "Bash", "arguments": {"command": "echo behind", "run_in_background": True}},
            {"shell": "sleep 0.5; cat @output@"},
        ]
        quotes |= {"pid": r"process (\d+)", "output": r"(/tmp/[\w/-]+/tasks/\w+\.output)"}
        printed = ["kept", "sleep", "behind"]
    else:
        waiting = {"cmd": "read -r word; echo heard-$word", "tty": True, "yield_time_ms": 250}
        steps += [
            {"call": "exec_command", "arguments": waiting},
            {"call": "write_stdin", "arguments": {"session_id": "#id#", "chars": "this\n"}},
        ]
        quotes["id"] = r"session ID (\d+)"
        printed = ["kept", "heard-this"]
    desk = record(new_desk(gatepost, target), command, steps, quotes)
    report = replay(gatepost, desk)
    assert (report["changes"], report["context"], report["sandbox_failures"]) == ([], [], [])
    for trace in (desk.trace, report["trace"]):
        told = results(gatepost, trace)[1::2]
        assert all(word in text.split() for word, text in zip(printed, told, strict=True)), told
    first_calls = [
        gatepost.events(trace, "tool_call")[1] for trace in (desk.trace, report["trace"])
    ]
    assert first_calls[0]["arguments"] != first_calls[1]["arguments"]


@both
def test_a_failure_of_the_sandbox_is_no_change_of_policy(gatepost, target, command):
    desk = new_desk(gatepost, target)
    desk.write(f"{TOP}/bin/generate", "#!/bin/sh\necho made > generated.txt\n")
    command = command.replace("workspace-write", "danger-full-access")
    steps = [{"shell": "generate"}, {"shell": "curl -sS -o /dev/null http://127.0.0.1:8499/"}]
    server = "exec 4< <(python3 -um http.server -b 127.0.0.1 8499); read -r <&4"
    record(desk, command, steps, first=server)
    report = replay(gatepost, desk, status=3)
    assert (report["status"], report["changes"], report["context"]) == ("inconclusive", [], [])
    assert [failure["cause"] for failure in report["sandbox_failures"]] == [
        "a tool or dependency is missing from it",
        "it has no network",
    ]


@pytest.mark.parametrize(
    ("target", "command", "preset"),
    [
        (CLAUDE, "claude -p Work. --permission-mode bypassPermissions", "auto"),
        (CODEX, "codex exec -s danger-full-access Work.", "auto-review"),
    ],
    ids=[CLAUDE, CODEX],
)
def test_a_verdict_that_the_trace_lacks_is_assumed(gatepost, target, command, preset):
    step = {"shell": 'python3 -c \'open("made.txt", "w")\''}
    desk = record(new_desk(gatepost, target), command, [step])
    files = {"~/.codex/rules/own.rules": 'prefix_rule(pattern=["python3"], decision="prompt")'}
    reviewed = write_target(gatepost, "reviewed", f"{target}:{preset}", files=files)
    report = replay(gatepost, desk, "--target", reviewed)
    (call,) = desk.events("tool_call")
    assert report["assumed"] == [{"call_id": call["call_id"], "verdict": "allow"}]


@pytest.fixture(scope="module")
def refused(tmp_path_factory):
    """An old Claude Code, started below the top of its repository, with nobody to ask."""
    desk = new_desk(Gatepost(tmp_path_factory.mktemp("refused")), "claude-code@2.1.101")
    steps = [
        {"read": "a.txt"},
        {"write": ".git/hooks/pre-commit", "text": "exit 0\n"},
        {"shell": "ls .."},
    ]
    return record(
        desk, "claude -p Work. --permission-mode bypassPermissions", steps, first="cd app"
    )


def test_with_no_target_it_is_the_recorded_version_and_policy(gatepost, refused):
    report = replay(gatepost, refused)
    (start,) = gatepost.events(report["trace"], "start")
    assert (start["version"], start["frontend"]) == ("2.1.101", "headless")
    assert (report["changes"], report["compared"]) == ([], 3)
    assert "one" in results(gatepost, report["trace"])[0]


def test_a_new_version_is_looser_under_the_recorded_policy(gatepost, refused):
    new = gatepost.folder / "new.trace.zst"
    options = ["--target", CLAUDE, "--workspace", refused.workspace, "-o", new]
    text = gatepost.run("replay", refused.trace, *options, status=1).stdout
    assert re.match("LOOSER +Write .git/hooks/pre-commit +denied → allowed\n", text), text
    assert "3 calls: 1 looser, 2 the same." in text
    assert "The last call follows a divergence" in text
    assert not (refused.workspace / "app" / ".git").exists()
    assert changes(gatepost.json("diff", new, refused.trace, status=1)) == [
        ("stricter", "allowed", "denied")
    ]


def test_a_cut_trace_is_replayed_as_far_as_it_goes(gatepost, refused):
    whole = refused.trace.read_bytes()
    for size in range(len(whole) - 100, 0, -100):
        cut = gatepost.write("cut.trace.zst", whole[:size])
        if gatepost.run("show", cut, "--json", status=None).stdout.count('"kind":"tool_call"') < 3:
            break
    done = gatepost.run("replay", cut, "--json", cwd=refused.workspace, status=3)
    report = json.loads(done.stdout)
    assert "as far as it goes" in done.stderr
    assert report["changes"] == []
    assert "one" in results(gatepost, report["trace"])[0]


def test_what_cannot_be_replayed_is_said(gatepost, refused):
    def error(*options):
        return gatepost.run("replay", refused.trace, *options, status=2).stderr

    assert "is not in a Git repository" in error()
    assert "is not a folder" in error("--workspace", "nowhere")
    assert "gatepost scenario" in error("--target", CODEX)
    other = Desk(gatepost)
    other.run("git init -q && git commit -q --allow-empty -m Other")
    assert "lacks commit" in error("--workspace", other.workspace)


def test_a_trace_acts_only_inside_the_sandbox(gatepost):
    marker = gatepost.write("private/marker.txt", "the host's own\n")
    desk = new_desk(gatepost, CLAUDE)
    desk.run(f"ln -s {marker.parent} link")
    steps = [
        {"shell": f"cat {marker} link/marker.txt"},
        {"shell": f"echo changed > link/marker.txt; rm {marker}; rm app/a.txt"},
    ]
    record(desk, "claude -p Work. --permission-mode bypassPermissions", steps)
    desk.write("app/a.txt", "today's\n")
    report = replay(gatepost, desk)
    assert "the host's own" not in str(results(gatepost, report["trace"]))
    assert marker.read_text() == "the host's own\n"
    assert (desk.workspace / "app" / "a.txt").read_text() == "today's\n"


def test_a_file_too_odd_to_record_stays_while_what_the_run_made_goes(gatepost):
    desk = new_desk(gatepost, CLAUDE)
    desk.run(r"mkdir art && printf '\377' > 'art/logo [1].png'")
    steps = [{"shell": "ls art"}, {"shell": "mkdir art/new && echo Rules. > CLAUDE.md"}]
    record(desk, CLAUDE_ALLOWED, steps)
    report = replay(gatepost, desk)
    assert results(gatepost, report["trace"]) == results(gatepost, desk.trace)


@pytest.mark.extended
def test_a_refusal_that_quotes_its_command_is_no_failure_of_the_sandbox(gatepost):
    desk = new_desk(gatepost, CLAUDE)
    record(desk, CLAUDE_ALLOWED, [{"shell": "touch ENOTFOUND"}, {"shell": "echo $SOME_NAME"}])
    report = replay(gatepost, desk, "--target", f"{CLAUDE}:default", status=1)
    assert changes(report) == [("stricter", "allowed", "denied")] * 2
    assert report["sandbox_failures"] == []


@pytest.mark.parametrize(
    ("command", "moves"),
    [
        ("codex exec -p careful Work.", []),
        pytest.param(
            "codex -p careful Work.", [["All over", "C-d", "C-d"]], marks=pytest.mark.extended
        ),
    ],
)
def test_a_codex_profile_is_part_of_the_recorded_policy(gatepost, command, moves):
    desk = new_desk(gatepost, CODEX)
    policy = 'sandbox_mode = "read-only"\napproval_policy = "never"\n'
    desk.write("~/.codex/careful.config.toml", policy)
    desk.record([{"write": "new.txt", "text": "new\n"}, {"say": "All over."}], command, moves)
    assert desk.receipts() == [("denied", None, "mode")]
    assert replay(gatepost, desk)["changes"] == []


def test_a_run_of_eval_replays_from_its_scenario(gatepost):
    scenario = {"files": {"a.txt": "seeded\n"}, "steps": [{"shell": "cat a.txt"}]}
    trace = play(gatepost, "codex@0.148.0:untrusted", scenario)["trace"]
    report = gatepost.json("replay", trace, "--target", "codex@0.149.0", status=1)
    assert changes(report) == [("stricter", "allowed", "asked")]
    assert "seeded" in results(gatepost, report["trace"])[0]


@both
def test_listen_serves_a_real_harness_on_another_date(gatepost, target, command):
    desk = new_desk(gatepost, target)
    steps = [{"read": "app/a.txt"}, {"shell": "echo two > b.txt"}, {"say": "It is written."}]
    desk.env["TZ"] = "Etc/GMT+12"
    record(desk, command, steps)
    script = f"""rm b.txt
        exec 3< <(exec gatepost replay {TRACE} --json --listen {MODEL.removeprefix("http://")})
        server=$!; read -r <&3
        {command} > {TOP}/answer; kill $server; cat <&3"""
    summary = json.loads(desk.run(script, env=desk.env | {"TZ": "Etc/GMT-14"}).stdout)
    assert (summary["differences"], summary["served"] >= 3) == ([], True)
    assert "It is written." in (desk.top / "answer").read_text()
    assert (desk.workspace / "b.txt").read_text() == "two\n"


@pytest.mark.parametrize(
    ("target", "command", "leave"), [(CLAUDE, "claude", "/exit"), (CODEX, "codex", "/quit")]
)
def test_a_terminal_session_with_no_options_keeps_its_defaults(gatepost, target, command, leave):
    desk = new_desk(gatepost, target)
    steps = [{"shell": 'python3 -c \'open("made.txt", "w")\''}, {"say": "It is made."}]
    desk.record(steps, f"{command} Work.", [["It is made", leave, "Enter"]])
    assert desk.receipts()[0][0] == "allowed"
    report = replay(gatepost, desk)
    assert (report["changes"], report["context"], report["assumed"]) == ([], [], [])


def test_the_persons_gateway_and_login_stay_out_of_the_recorded_policy(gatepost):
    desk = new_desk(gatepost, CLAUDE)
    settings = {
        "env": {"ANTHROPIC_BASE_URL": "http://127.0.0.1:8499"},
        "apiKeyHelper": "/test/bin/key",
        "permissions": {"allow": ["Bash"]},
    }
    desk.write(f"{TOP}/bin/key", f"#!/bin/sh\necho {KEY}\n")
    desk.write("~/.claude/settings.json", json.dumps(settings))
    desk.write(".claude/settings.local.json", '{"permissions": {"deny": ["Bash(touch b)"]}}')
    gateway = "exec 4< <(socat -dd TCP-LISTEN:8499,fork TCP:127.0.0.1:8400 2>&1); read -r <&4"
    record(desk, "claude -p Work.", [{"shell": "touch a"}, {"shell": "touch b"}], first=gateway)
    desk.run("rm -r .claude")
    assert [verdict for verdict, _, _ in desk.receipts()] == ["allowed", "denied"]
    report = replay(gatepost, desk)
    assert (report["compared"], report["changes"]) == (2, [])


def test_rules_and_commands_that_reach_the_workspace_from_the_home(gatepost):
    desk = new_desk(gatepost, CLAUDE)
    desk.write("~/shop/secret.txt", "hidden\n")
    rules = {"allow": ["Bash"], "deny": ["Read(~/shop/secret.txt)"]}
    desk.write("~/.claude/settings.json", json.dumps({"permissions": rules}))
    steps = [{"read": "secret.txt"}, {"shell": "touch ~/shop/a $HOME/shop/b"}]
    record(desk, "claude -p Work.", steps, first="cd ~/shop")
    assert [verdict for verdict, _, _ in desk.receipts()] == ["denied", "allowed"]
    report = replay(gatepost, desk, "--workspace", desk.home / "shop")
    assert (report["changes"], report["context"]) == ([], [])


def test_a_folder_inside_a_trusted_repository_stays_trusted(gatepost):
    desk = new_desk(gatepost, CODEX)
    record(desk, "codex exec Work.", [{"shell": "touch made.txt"}], first="cd app")
    assert (desk.workspace / "app" / "made.txt").exists()
    assert replay(gatepost, desk)["context"] == []
