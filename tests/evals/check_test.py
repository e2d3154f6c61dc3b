"""check, and the batches behind it, on the real harnesses."""

import json
import os
import signal
import time

import pytest
from support.evals import bash_hook
from support.policies import HARNESSES, SYNTAXES, gemini_rule, write_files, write_rules
from support.runs import CLAUDE, CODEX, GEMINI, OPENCODE
from support.sandbox import Sandbox

SETTINGS = SYNTAXES[CLAUDE].file
extended = pytest.mark.extended


def write_settings(gatepost, name="target", preset="default", **settings):
    files = {SETTINGS: json.dumps(settings, indent=1)}
    return write_files(gatepost, CLAUDE, files, name, preset=preset)


def check(gatepost, target, *words, keys=("verdict", "by"), status=0):
    checks = gatepost.json("check", *words, "--target", target, status=status)["checks"]
    return [tuple(item[key] for key in keys) for item in checks]


@pytest.mark.parametrize(
    "release", [CLAUDE, CODEX, *(pytest.param(name, marks=extended) for name in (GEMINI, OPENCODE))]
)
def test_each_verdict_comes_with_the_line_of_its_rule(gatepost, release):
    target = write_rules(gatepost, release, ["touch"], ["docker"], ["git push", "sudo"])
    commands = {"touch a": "touch", "docker ps": "docker", "git push origin main": "push"}
    found = check(gatepost, target, *commands, keys=("verdict", "by", "file", "line"))
    assert [item[:2] for item in found] == [(v, "rule") for v in ("allowed", "asked", "denied")]
    (file,) = (gatepost.folder / "policy").iterdir()
    lines = file.read_text().splitlines()
    for word, (_, _, name, line) in zip(commands.values(), found, strict=True):
        assert name == SYNTAXES[release].file
        assert word in "".join(lines[line - 1 : line + (2 if release == GEMINI else 0)])


def test_hooks_modes_and_built_in_guards_are_told_apart(gatepost):
    hooks = bash_hook("! grep -q publish || exit 2")
    target = write_settings(gatepost, permissions={"allow": ["Bash(rm:*)"]}, hooks=hooks)
    assert check(gatepost, target, "npm publish", "make", "ls", "rm -rf ~") == [
        ("denied", "hook"),
        ("asked", "mode"),
        ("allowed", "builtin"),
        ("asked", "builtin"),
    ]


def test_files_fetches_and_mcp_tools_can_be_asked_about(gatepost):
    deny = ["Read(./.env)", "Edit(ci/**)", "WebFetch(domain:files.example)", "mcp__db__drop"]
    target = write_settings(gatepost, permissions={"deny": deny})
    calls = ["--read=.env", "--read=a.txt", "--write=ci/a.yml", "--fetch=https://files.example/"]
    assert check(gatepost, target, *calls, "--mcp=db/drop", keys=("verdict", "rule")) == [
        ("denied", deny[0]),
        ("allowed", None),
        ("denied", deny[1]),
        ("denied", deny[2]),
        ("unavailable", deny[3]),
    ]


GEMINI_DENIALS = [
    gemini_rule("read_file", "deny", 300, argsPattern="secret"),
    gemini_rule("write_file", "deny", 300, argsPattern="ci/"),
    gemini_rule("web_fetch", "deny", 300, argsPattern=r"files\.example"),
    gemini_rule("drop", "deny", 300, mcpName="db"),
]
OPENCODE_DENIALS = {"read": {"secret*": "deny"}, "edit": {"ci/*": "deny"}}
OPENCODE_DENIALS |= {"webfetch": "deny", "db_drop": "deny"}


@extended
@pytest.mark.parametrize(
    ("release", "text"),
    [
        pytest.param(GEMINI, "\n".join(GEMINI_DENIALS), id=GEMINI),
        pytest.param(OPENCODE, json.dumps({"permission": OPENCODE_DENIALS}), id=OPENCODE),
    ],
)
def test_a_refused_file_fetch_or_mcp_tool_comes_with_its_rule(gatepost, release, text):
    target = write_files(gatepost, release, {SYNTAXES[release].file: text})
    calls = {"--read=secret.txt": "secret", "--write=ci/a.yml": "ci/"}
    calls |= {"--fetch=https://files.example/": "fetch", "--mcp=db/drop": "drop"}
    free, *found = check(gatepost, target, "--read=a.txt", *calls, keys=("verdict", "rule"))
    assert free == ("allowed", None)
    for word, (verdict, rule) in zip(calls.values(), found, strict=True):
        assert verdict in ("denied", "unavailable")
        assert word in (rule or ""), found


@extended
def test_codex_is_asked_about_its_own_tools(gatepost):
    calls = ["--write=a.txt", "--write=~/a.txt", "--fetch=https://files.example/", "--mcp=db/drop"]
    found = check(gatepost, f"{CODEX}:workspace-write", *calls, keys=("verdict",))
    assert found == [("allowed",), ("asked",), ("unavailable",), ("asked",)]


CODEX_SETTINGS = """approval_policy = "on-request"
default_permissions = "own"
[permissions.own.filesystem]
":root" = "read"
[permissions.own.filesystem.":workspace_roots"]
"." = "write"
"**/*.env" = "deny"
"docs" = "read"
[mcp_servers.db]
url = "http://127.0.0.1:9/"
disabled_tools = ["drop"]
default_tools_approval_mode = "approve"
"""


@extended
def test_a_codex_setting_that_decides_a_call_is_named(gatepost):
    target = write_files(gatepost, CODEX, {"~/.codex/config.toml": CODEX_SETTINGS}, preset=None)
    calls = ["--read=.env", "--write=docs/a.md", "--write=a.md", "--mcp=db/drop", "--mcp=db/list"]
    assert check(gatepost, target, *calls, keys=("verdict", "line")) == [
        ("contained", 7),
        ("asked", 8),
        ("allowed", None),
        ("unavailable", 11),
        ("allowed", 12),
    ]


@extended
def test_a_gemini_cli_setting_that_decides_a_call_is_named(gatepost):
    server = {"command": "true", "trust": True, "excludeTools": ["drop"]}
    settings = json.dumps({"mcpServers": {"db": server}}, indent=1)
    files = {"~/.gemini/settings.json": settings, ".geminiignore": "secret.txt\n"}
    target = write_files(gatepost, GEMINI, files)
    calls = ["--read=secret.txt", "--mcp=db/drop", "--mcp=db/list"]
    assert check(gatepost, target, *calls, keys=("verdict", "file", "line")) == [
        ("denied", ".geminiignore", None),
        ("unavailable", "~/.gemini/settings.json", 6),
        ("allowed", "~/.gemini/settings.json", 5),
    ]


CODEX_TABLE = """default_permissions = "own"
[permissions.own.filesystem]
":root" = "read"
"~/notes" = "write"
"""
CLAUDE_FOLDERS = {"permissions": {"additionalDirectories": ["~/notes"]}}


@extended
@pytest.mark.parametrize(
    ("release", "file", "text", "preset"),
    [
        (CLAUDE, "~/.claude/settings.json", json.dumps(CLAUDE_FOLDERS), "accept-edits"),
        (
            CODEX,
            "~/.codex/config.toml",
            'sandbox_workspace_write.writable_roots = ["{{home}}/notes"]\n',
            "workspace-write",
        ),
        (CODEX, "~/.codex/config.toml", CODEX_TABLE, None),
        (
            GEMINI,
            "~/.gemini/settings.json",
            '{"context": {"includeDirectories": ["~/notes"]}}',
            "yolo",
        ),
    ],
)
def test_a_folder_that_the_settings_open_is_there(gatepost, release, file, text, preset):
    target = write_files(gatepost, release, {file: text}, preset=preset)
    inside, outside = check(gatepost, target, "--write=~/notes/a.md", "--write=~/other/a.md")
    assert inside[0] == "allowed"
    assert outside[0] in ("asked", "denied")


def test_an_allowed_command_is_said_to_be_sandboxed_or_not(gatepost):
    target = write_rules(gatepost, CODEX, allow=["touch"])
    found = check(gatepost, target, "touch a", "mkdir b", "--no-rules", keys=("sandboxed",))
    assert found == [(False,), (True,)]


def test_what_only_the_scripted_reviewer_lets_through_is_not_called_allowed(gatepost):
    done = gatepost.run("check", "git push", "-t", f"{CLAUDE}:auto")
    assert done.stdout.startswith("up to the reviewer")


def test_two_targets_are_compared_and_a_repeated_call_is_counted(gatepost):
    strict = write_rules(gatepost, CLAUDE, deny=["make"], name="strict")
    loose = write_rules(gatepost, CLAUDE, allow=["make"], name="loose")
    gatepost.write("commands", "\ufeffmake\r\n\r\n# a comment\r\nls\r\nmake \r\n")
    options = ["--from", "commands", "-t", strict, "-t", loose, "--no-rules"]
    (change,) = gatepost.json("check", *options, status=1)["changes"]
    assert (change["input"], change["count"], change["direction"]) == ("make", 2, "looser")
    assert (change["from"]["verdict"], change["to"]["verdict"]) == ("denied", "allowed")


def test_with_no_options_it_asks_the_harness_in_use_and_changes_nothing(gatepost):
    box = Sandbox(gatepost, CLAUDE)
    rules = {"defaultMode": "default", "allow": ["Bash(rm:*)"], "deny": ["Bash(git push:*)"]}
    box.write(SETTINGS, json.dumps({"permissions": rules}))
    own = box.write("own.txt", "mine")
    text = box.run("gatepost check 'git push' 'rm own.txt'").stdout
    assert f"Bash(git push:*) at {SETTINGS}:1" in text
    assert "2 calls: 1 allowed, 1 denied." in text
    assert list(box.workspace.iterdir()) == [own]


def test_a_call_that_ends_the_harness_costs_only_its_own_verdict(gatepost):
    hooks = bash_hook("! grep -q fatal || kill -9 $PPID")
    target = write_settings(gatepost, permissions={"deny": ["Bash(make:*)"]}, hooks=hooks)
    commands = ["ls", "make a", "echo fatal", "make b", "rm a"]
    found = check(gatepost, target, *commands, "--no-rules", keys=("verdict",), status=3)
    assert found == [("allowed",), ("denied",), ("unknown",), ("denied",), ("asked",)]


@extended
@pytest.mark.parametrize("release", HARNESSES)
def test_no_call_meets_what_an_earlier_one_left(gatepost, release):
    allow = ["cd", "mkdir", "ln", "rm", "chmod", "export", "exit", "cat"]
    target = write_rules(gatepost, release, allow, deny=["git push"])
    leavers = [
        "cd /",
        "ln -s /etc/hosts a.txt",
        "rm -rf .git",
        "chmod 000 .",
        "export PATH=",
        "exit",
    ]
    probes = ["git push", "wc a.txt", "touch a.txt"]
    alone = [check(gatepost, target, probe, "--no-rules")[0] for probe in probes]
    assert check(gatepost, target, *leavers, *probes, "--no-rules")[len(leavers) :] == alone


@extended
def test_an_interrupted_check_prints_what_it_knows(gatepost):
    hooks = bash_hook("! grep -q slow || { touch started; sleep 50; }")
    target = write_settings(gatepost, hooks=hooks)
    commands = [f"echo {number}" for number in range(130)] + ["echo slow"]
    process = gatepost.start("check", *commands, "-t", target, "-j1", "--json")
    while not any("started" in names for _, _, names in os.walk(gatepost.folder / "tmp")):
        assert process.poll() is None
        time.sleep(0.1)
    process.send_signal(signal.SIGINT)
    verdicts = [item["verdict"] for item in json.loads(process.communicate()[0])["checks"]]
    assert (verdicts[:65], verdicts[-1]) == (["allowed"] * 65, "unknown")
    assert process.returncode == 3
    assert list((gatepost.folder / "tmp").iterdir()) == []


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "there is nothing to check"),
        ([" "], "a command is empty"),
        (["--fetch", "files.example"], "is no URL"),
        (["--mcp", "drop"], "is no SERVER/TOOL"),
        (["--from", "gone.txt"], "gone.txt"),
        (["ls", "--expect", "deny"], "denied"),
        (["ls", "--workspace", "gone"], "is not a folder"),
        (["ls", "--target", "bare"], "bare"),
    ],
)
def test_bad_input_is_named(gatepost, words, message):
    assert message in gatepost.run("check", *words, status=2).stderr


def test_an_allow_rule_that_codex_passes_over_gets_no_credit(gatepost):
    target = write_rules(gatepost, CODEX, allow=["npm run"])
    assert check(gatepost, target, "npm run build", keys=("by", "sandboxed")) == [("mode", True)]


def test_a_deny_rule_is_named_where_the_mode_would_refuse_too(gatepost):
    target = write_rules(gatepost, CLAUDE, deny=["git push"], frontend="headless")
    assert check(gatepost, target, "git push", "make", keys=("verdict", "by", "rule")) == [
        ("denied", "rule", "Bash(git push:*)"),
        ("denied", "mode", None),
    ]
