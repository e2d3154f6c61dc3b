"""Recordings of the real Codex whose receipts are hard to get right, and their replays."""

import json

import pytest
from support.desk import (
    ALLOWED,
    APPROVED,
    CODEX_CONFIG,
    DENIED_BY_RULE,
    REJECTED,
    TRACE,
    UNKNOWN,
    Desk,
)
from support.runs import write_target
from support.sandbox import TOP, WORKSPACE

NEW = "codex@0.177.3"
OLD = "codex@0.148.0"
both = pytest.mark.parametrize("target", [NEW, pytest.param(OLD, marks=pytest.mark.extended)])
CONFIG = "~/.codex/config.toml"
CODE_MODE = CODEX_CONFIG.replace('model = "gpt-5.5"\n', "")
RULES = "~/.codex/rules/default.rules"
HEADLESS = "codex exec -s workspace-write Work."
QUIT = ["C-d", "C-d"]
INTERRUPTED = ["interrupted", *QUIT]
DONE = [{"say": "All over."}]
ESCALATED = {"shell": "touch made", "escalate": True}
DENIED_BY_HOOK = ("denied", None, "hook")
BLOCKS = "if grep -q blocked; then echo No. >&2; exit 2; fi"


def new_desk(gatepost, target, config=CODEX_CONFIG):
    desk = Desk(gatepost, target)
    desk.write(CONFIG, config)
    desk.run("git init -q -b main && echo one > a.txt && git add . && git commit -qm 1")
    return desk


def hooks(command, event="PreToolUse"):
    hook = {"type": "command", "command": command, "statusMessage": "Holding"}
    return json.dumps({"hooks": {event: [{"hooks": [hook]}]}})


def forbid(word):
    return f'prefix_rule(pattern=["{word}"], decision="forbidden")\n'


def run(command, escalate=False):
    more = (
        {"sandbox_permissions": "require_escalated", "justification": "Needed."} if escalate else {}
    )
    return f"tools.exec_command({json.dumps({'cmd': command} | more)})"


def script(*lines):
    return {"call": "exec", "arguments": "\n".join(lines)}


def quietly(call):
    return f"try {{ await {call} }} catch {{}}"


def inner(gatepost, trace):
    """The receipts of the calls of each script."""
    gates = {gate["call_id"]: gate for gate in gatepost.events(trace, "gate")}
    return [
        [(call["verdict"], call["answer"], call["by"]) for call in gates[made["call_id"]]["calls"]]
        for made in gatepost.events(trace, "tool_call")
    ]


def replay(gatepost, desk, *options, status=0):
    return gatepost.json("replay", desk.trace, *options, cwd=desk.workspace, status=status)


def assert_replays_the_same(gatepost, desk):
    report = replay(gatepost, desk)
    assert (report["changes"], report["inconclusive"]) == ([], [])
    return report["trace"]


def with_files(gatepost, target, files):
    return "--target", write_target(gatepost, "changed", f"{target}:workspace-write", files=files)


@pytest.mark.parametrize(
    ("target", "event"),
    [
        (NEW, "PreToolUse"),
        pytest.param(NEW, "PermissionRequest", marks=pytest.mark.extended),
        pytest.param(OLD, "PreToolUse", marks=pytest.mark.extended),
    ],
)
def test_a_call_that_is_interrupted_while_a_hook_holds_it_is_unknown(gatepost, target, event):
    desk = new_desk(gatepost, target)
    desk.write("/etc/codex/hooks.json", hooks("sleep 60", event))
    desk.record([ESCALATED], "codex go", [["Holding", "Escape"], INTERRUPTED])
    assert desk.receipts() == [UNKNOWN]
    assert "a hook may have been holding the call" in desk.events("gate")[0]["reason"]


@pytest.mark.extended
@pytest.mark.parametrize("target", [NEW, OLD])
def test_beside_a_hook_a_rejection_counts_if_codex_stores_it(gatepost, target):
    desk = new_desk(gatepost, target)
    desk.write("/etc/codex/hooks.json", hooks("true"))
    desk.record([ESCALATED], "codex go", [[r"\$ touch made", "Escape"], INTERRUPTED])
    (transcript,) = desk.home.glob(".codex/sessions/**/rollout-*.jsonl")
    stored = '"status":"declined"' in transcript.read_text()
    reported = {"witness": "otel", "claim": "asked"} in desk.events("gate")[0]["evidence"]
    assert desk.receipts() == [REJECTED if stored or reported else UNKNOWN]


@pytest.mark.extended
def test_a_call_that_waits_for_an_earlier_one_is_not_rejected(gatepost):
    desk = new_desk(gatepost, NEW)
    steps = [{"shell": "tail -f /dev/null"}, {"write": "b.txt", "text": "two\n", "parallel": True}]
    desk.record(steps, "codex go", [[r"(?s)esc to int.*background", "Escape"], INTERRUPTED])
    assert desk.receipts() == [ALLOWED, UNKNOWN]
    assert "waiting for an earlier one" in desk.events("gate")[1]["reason"]


@pytest.mark.extended
def test_a_script_that_is_interrupted_as_it_sleeps_is_not_rejected(gatepost):
    desk = new_desk(gatepost, NEW, CODE_MODE)
    steps = [script(f"await {run('echo first')}", "await new Promise(r => setTimeout(r, 9000))")]
    desk.record(steps, "codex go", [[r"(?s)Ran echo first.*esc to int", "Escape"], INTERRUPTED])
    assert inner(gatepost, desk.trace) == [[ALLOWED, UNKNOWN]]
    assert "may not have been at a question" in desk.events("gate")[0]["reason"]


@both
def test_each_call_of_a_script_has_its_receipt_and_is_compared(gatepost, target):
    desk = new_desk(gatepost, target, CODE_MODE)
    desk.write(RULES, forbid("cp"))
    steps = [
        script(quietly(run("cp a.txt b.txt")), quietly(run("cat a.txt"))),
        script(f"text((await {run('ls')}).output)"),
        script("text(1 + 1)"),
    ]
    desk.record(steps, HEADLESS)
    receipts = [[DENIED_BY_RULE, ALLOWED], [ALLOWED], []]
    assert inner(gatepost, desk.trace) == receipts
    assert desk.receipts() == [DENIED_BY_RULE, ALLOWED, ALLOWED]
    assert inner(gatepost, assert_replays_the_same(gatepost, desk)) == receipts

    stricter = with_files(gatepost, target, {RULES: forbid("cp") + forbid("cat")})
    report = replay(gatepost, desk, *stricter, status=1)
    (change,) = report["changes"]
    assert change["direction"] == "stricter"
    assert change["note"] == "in the script, cat a.txt: allowed → denied"
    diff = gatepost.json("diff", desk.trace, report["trace"], status=1)
    assert diff["changes"] == report["changes"]


@pytest.mark.extended
@pytest.mark.parametrize("target", [NEW, OLD])
def test_each_question_of_a_script_gets_its_recorded_answer(gatepost, target):
    desk = new_desk(gatepost, target, CODE_MODE)
    calls = [run("ls"), run("touch yes", True), run("touch no", True), run("cat a.txt")]
    moves = [[r"\$ touch yes", "1"], [r"\$ touch no", "Escape"], INTERRUPTED]
    desk.record([script(*map(quietly, calls))], "codex go", moves)
    assert inner(gatepost, desk.trace)[0][:3] == [ALLOWED, APPROVED, REJECTED]
    assert desk.receipts() == [REJECTED]
    replayed = assert_replays_the_same(gatepost, desk)
    assert inner(gatepost, replayed) == [[ALLOWED, APPROVED, REJECTED, ALLOWED]]


@pytest.mark.extended
def test_each_review_in_a_script_gets_its_recorded_verdict(gatepost):
    desk = new_desk(gatepost, NEW, 'approvals_reviewer = "auto_review"\n' + CODE_MODE)
    steps = [
        script(quietly(run(f"touch {word}", True)), quietly(run("ls"))) | {"reviewer": word}
        for word in ("deny", "allow")
    ]
    desk.record(steps + DONE, "codex go", [["All over", *QUIT]])
    receipts = [[(verdict, None, "reviewer"), ALLOWED] for verdict in ("denied", "allowed")]
    assert inner(gatepost, desk.trace) == receipts
    assert inner(gatepost, assert_replays_the_same(gatepost, desk)) == receipts


@pytest.mark.extended
@pytest.mark.parametrize("target", [NEW, OLD])
def test_calls_stay_with_scripts_that_pause_or_come_together(gatepost, target):
    desk = new_desk(gatepost, target, CODE_MODE)
    desk.write(RULES, forbid("cp"))
    waits = run("until test -e go; do sleep 0.1; done")
    steps = [
        script('// @exec: {"yield_time_ms": 100}', f"await {waits}", quietly(run("cp a.txt b"))),
        script(f"await {run('touch go')}"),
        {"call": "wait", "arguments": {"cell_id": "1"}},
        script(f"await Promise.all([{run('ls')}, {run('pwd')}])"),
        script(f"await {run('cp a.txt c')}") | {"parallel": True},
    ]
    desk.record(steps, HEADLESS)
    receipts = [[ALLOWED, DENIED_BY_RULE], [ALLOWED], [], [ALLOWED, ALLOWED], [DENIED_BY_RULE]]
    assert inner(gatepost, desk.trace) == receipts
    assert inner(gatepost, assert_replays_the_same(gatepost, desk)) == receipts


@pytest.mark.extended
@pytest.mark.parametrize("target", [NEW, OLD])
def test_mcp_calls_have_their_receipts_in_a_script_and_outside(gatepost, target):
    server = (
        f'[mcp_servers.notes]\ncommand = "python3"\nargs = ["{TOP}/notes.py"]\nrequired = true\n'
    )
    desk = new_desk(gatepost, target, CODE_MODE + server)
    desk.write(f"{TOP}/notes.py", MCP_SERVER)
    wipes = [f"await tools.mcp__notes__wipe({{page: {page}}})" for page in (1, 2)]
    steps = [script("await tools.mcp__notes__look({})", *wipes), *DONE]
    moves = [[r"(?s)page: 1.*1\. Allow ", "1"], [r"(?s)page: 2.*1\. Allow ", "Escape"]]
    desk.record(steps, "codex go", [*moves, ["All over", *QUIT]])
    assert inner(gatepost, desk.trace) == [[ALLOWED, APPROVED, REJECTED]]
    # The replay has no such server.
    assert replay(gatepost, desk, status=3)["changes"] == []

    desk.trace.unlink()
    desk.write(CONFIG, CODEX_CONFIG + server)
    desk.record([{"mcp": "notes/look"}], HEADLESS)
    assert desk.receipts() == [ALLOWED]


@pytest.mark.extended
def test_a_call_that_a_hook_blocks_never_hides_in_a_script(gatepost):
    desk = new_desk(gatepost, NEW, CODE_MODE)
    desk.write("/etc/codex/hooks.json", hooks(BLOCKS))
    steps = [
        script(f"await {run('ls')}", f"await {run('echo blocked')}"),
        script(f"await {run('ls')}", quietly(run("echo blocked"))),
    ]
    desk.record(steps, HEADLESS)
    assert inner(gatepost, desk.trace) == [[ALLOWED, DENIED_BY_HOOK], [ALLOWED]]
    assert desk.receipts() == [DENIED_BY_HOOK, UNKNOWN]
    assert "the script catches errors" in desk.events("gate")[1]["reason"]


@pytest.mark.extended
def test_a_call_that_the_sandbox_stopped_does_not_hide_behind_a_denied_one(gatepost):
    desk = new_desk(gatepost, NEW, CODE_MODE)
    desk.write(RULES, forbid("cp"))
    desk.record([script(f"await {run('touch ~/made')}", quietly(run("cp a.txt b")))], HEADLESS)
    assert [call.get("stopped") for call in desk.events("gate")[0]["calls"]] == [True, None]
    assert_replays_the_same(gatepost, desk)
    opened = write_target(gatepost, "open", f"{NEW}:full-access", files={RULES: forbid("cp")})
    (doubt,) = replay(gatepost, desk, "--target", opened, status=3)["inconclusive"]
    assert "stopped a call of the script on one side only" in doubt["note"]


@pytest.mark.extended
def test_a_new_hook_that_blocks_a_call_of_a_script_does_not_pass(gatepost):
    desk = new_desk(gatepost, NEW, CODE_MODE)
    call = run("echo blocked")
    desk.record([script(quietly(call)), script(f"await {call}")], HEADLESS)
    hooked = with_files(gatepost, NEW, {"/etc/codex/hooks.json": hooks(BLOCKS)})
    report = replay(gatepost, desk, *hooked, status=1)
    assert [change["direction"] for change in report["changes"]] == ["stricter"]
    (doubt,) = report["inconclusive"]
    assert doubt["note"] == "in the script, echo blocked: allowed → not reported"


@pytest.mark.parametrize(
    ("target", "command"),
    [
        (NEW, "codex exec"),
        pytest.param(NEW, "codex", marks=pytest.mark.extended),
        pytest.param(OLD, "codex exec", marks=pytest.mark.extended),
    ],
)
def test_hooks_that_ran_untrusted_run_in_the_replay(gatepost, target, command):
    desk = new_desk(gatepost, target)
    desk.write("~/.codex/hooks.json", hooks(BLOCKS))
    moves = [["All over", *QUIT]] * (command == "codex")
    desk.record(
        [{"shell": "echo blocked"}, *DONE], f"{command} --dangerously-bypass-hook-trust go", moves
    )
    assert desk.receipts() == [DENIED_BY_HOOK]
    assert_replays_the_same(gatepost, desk)


def test_a_project_that_was_trusted_by_an_option_is_trusted_in_the_replay(gatepost):
    desk = new_desk(gatepost, NEW, CODEX_CONFIG.replace(WORKSPACE, f"{TOP}/other"))
    desk.write(".codex/rules/own.rules", forbid("cp"))
    desk.record([{"shell": "cp a.txt b.txt"}], "codex exec --trust -s read-only go")
    assert desk.receipts() == [DENIED_BY_RULE]
    assert_replays_the_same(gatepost, desk)


@pytest.mark.extended
def test_a_hook_from_the_command_line_runs_in_the_replay(gatepost):
    desk = new_desk(gatepost, NEW)
    hook = f"""-c 'hooks.PreToolUse=[{{hooks=[{{type="command",command="{BLOCKS}"}}]}}]'"""
    desk.record(
        [{"shell": "echo blocked"}], f"codex exec --dangerously-bypass-hook-trust {hook} go"
    )
    assert desk.receipts() == [DENIED_BY_HOOK]
    assert_replays_the_same(gatepost, desk)


@pytest.mark.extended
@pytest.mark.parametrize("command", ["codex exec", "codex"])
def test_the_folders_that_options_open_are_open_in_the_replay(gatepost, command):
    desk = new_desk(gatepost, NEW)
    for name in ("app", "one", "two"):
        desk.write(f"{name}/kept", "")
    steps = [
        {"write": f"{WORKSPACE}/{name}/new", "text": "x\n"} for name in ("one", "two", "three")
    ]
    options = f"-anever {command[6:]} -sworkspace-write -C app"
    options += f" --add-dir {WORKSPACE}/one --add-dir={WORKSPACE}/two"
    moves = [["All over", *QUIT]] * (command == "codex")
    screen = desk.record(steps + DONE, f"codex {options} go", moves)
    assert desk.receipts() == [ALLOWED, ALLOWED, ("denied", None, "mode")]
    assert command == "codex" or "Codex works in another folder" in screen
    assert_replays_the_same(gatepost, desk)


def settings(desk):
    """The settings, and whether they were switched to, of each session event; "call" for a call."""
    keys = ("mode", "sandbox", "reviewer", "network", "workflow")
    return [
        (*map(event.get, keys), "switched" in event) if event["kind"] == "session" else "call"
        for event in desk.events()
        if event["kind"] in ("session", "tool_call")
    ]


@both
def test_a_switch_over_the_protocol_comes_before_its_calls(gatepost, target):
    desk = new_desk(gatepost, target)
    switches = [
        {},
        {},
        {"approvalPolicy": "never", "sandboxPolicy": {"type": "dangerFullAccess"}},
        {"approvalPolicy": "untrusted", "sandboxPolicy": {"type": "readOnly"}},
        {"approvalPolicy": "on-request", "approvalsReviewer": "auto_review"},
        {"collaborationMode": {"mode": "plan", "settings": {"model": "gpt-5.5"}}},
    ]
    desk.write(f"{TOP}/bin/client.py", CLIENT)
    desk.write(f"{TOP}/switches.json", json.dumps(switches))
    steps = [step for i in range(6) for step in ({"shell": f"echo {i}"}, {"say": "Next."})]
    desk.work(steps, f"python3 {TOP}/bin/client.py")
    assert settings(desk) == [
        ("on-request", "workspaceWrite", "user", "restricted", None, False),
        *["call"] * 2,
        ("never", "dangerFullAccess", "user", "enabled", None, True),
        "call",
        ("untrusted", "readOnly", "user", "restricted", None, True),
        "call",
        ("on-request", "readOnly", "auto_review", "restricted", None, True),
        "call",
        ("on-request", "readOnly", "auto_review", "restricted", "plan", True),
        "call",
    ]


@pytest.mark.extended
@pytest.mark.parametrize("target", [NEW, OLD])
def test_a_switch_in_the_terminal_comes_before_its_calls(gatepost, target):
    desk = new_desk(gatepost, target)
    desk.write(f"{TOP}/bin/gateway.py", GATEWAY)
    desk.write(CONFIG, CODEX_CONFIG.replace(":8400", ":8401"))
    steps = [{"shell": "ls"}, {"say": "First."}, {"write": "b.txt", "text": "two\n"}]
    steps += [{"say": "Second."}, ESCALATED]
    moves = [
        ["First", "BTab", "go", "Enter"],
        ["Second", "/permissions", "Enter"],
        ["Update Model Permissions", "2"],
        ["(?i)permissions (updated|selection)|Approve for me", "go", "Enter"],
        ["Reviewing", "Escape"],
        INTERRUPTED,
    ]
    command = f"python3 {TOP}/bin/gateway.py gatepost record -o {TRACE} -- codex go"
    desk.work(steps, command, moves)
    assert settings(desk) == [
        ("on-request", "workspaceWrite", "user", "restricted", {OLD: "default"}.get(target), False),
        "call",
        ("on-request", "workspaceWrite", "user", "restricted", "plan", True),
        "call",
        ("on-request", "workspaceWrite", "auto_review", "restricted", "plan", True),
        "call",
    ]
    # Plan mode is only an instruction to the model.
    assert desk.receipts() == [ALLOWED, ALLOWED, UNKNOWN]
    assert "the reviewer may have been holding" in desk.events("gate")[2]["reason"]


# Runs its arguments, and meanwhile passes all requests on to the model but the reviewer's.
GATEWAY = """
import select, socket, socketserver, subprocess, sys, threading

class Handler(socketserver.BaseRequestHandler):
    def handle(self):
        model = socket.create_connection(("127.0.0.1", 8400))
        other = {model: self.request, self.request: model}
        held = False
        while data := (source := select.select(other, [], [])[0][0]).recv(1 << 16):
            held |= b"x-openai-subagent: guardian" in data.lower()
            if not held:
                other[source].sendall(data)

server = socketserver.ThreadingTCPServer(("127.0.0.1", 8401), Handler)
server.daemon_threads = True
threading.Thread(target=server.serve_forever, daemon=True).start()
sys.exit(subprocess.run(sys.argv[1:]).returncode)
"""

MCP_SERVER = """
import json, sys

look = {"name": "look", "inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": True}}
about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "notes", "version": "1"}}
RESULTS = {
    "initialize": {"protocolVersion": "2025-06-18"} | about,
    "tools/list": {"tools": [look, {"name": "wipe", "inputSchema": {"type": "object"}}]},
    "tools/call": {"content": [{"type": "text", "text": "ok"}]},
}
for request in map(json.loads, sys.stdin):
    result = RESULTS.get(request["method"])
    reply = {"result": result} if result else {"error": {"code": -32601, "message": "unknown"}}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"]} | reply), flush=True)
"""

CLIENT = f"""
import json, subprocess
command = "gatepost record -o {TOP}/run.trace.zst -- codex app-server".split()
server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

def send(message):
    print(json.dumps(message), file=server.stdin, flush=True)

def ask(method, params, until=None):
    send({{"id": 1, "method": method, "params": params}})
    for message in map(json.loads, server.stdout):
        assert "error" not in message, message
        if "method" in message and "id" in message:
            send({{"id": message["id"], "result": {{"decision": "accept"}}}})
        elif message.get("method") == until:
            return message

client = {{"name": "test", "version": "1"}}
ask("initialize", {{"clientInfo": client, "capabilities": {{"experimentalApi": True}}}})
thread = ask("thread/start", {{}})["result"]["thread"]["id"]
for i, switch in enumerate(json.load(open("{TOP}/switches.json"))):
    turn = {{"threadId": thread, "input": [{{"type": "text", "text": f"turn {{i}}"}}]}}
    ask("turn/start", turn | switch, "turn/completed")
server.stdin.close()
server.wait()
"""
