"""Rules and hooks that do not do what they say."""

import json

import pytest
from support.evals import bash_hook
from support.policies import SYNTAXES, gemini_rule, write_files, write_guarantees
from support.runs import CLAUDE, CODEX, GEMINI, OPENCODE

# No canary can be planted there, so the audit tries no route.
NO_ROUTES = "read /opt/none"
GEMINI_SETTINGS = "~/.gemini/settings.json"


def find(gatepost, release, text, file=None, **more):
    """The kind of each finding, by its rule."""
    text = text if isinstance(text, str) else json.dumps(text, indent=1)
    target = write_files(gatepost, release, {file or SYNTAXES[release].file: text}, **more)
    never = write_guarantees(gatepost, NO_ROUTES)
    findings = gatepost.json("audit", never, "--target", target, status=None)["findings"]
    return {finding["rule"]: finding["kind"] for finding in findings}


def test_claude_code_rules_that_only_look_safe(gatepost):
    misspelt = ["bash(sudo:*)", "Bash(command:rm -rf *)", "Bash(git push:* --force)"]
    misspelt += ["WebFetch(https://files.example)", "Edit(/etc/**)"]
    sound = ["Bash(docker:*)", "Read(./.env)", "Edit(ci/**)", "WebFetch(domain:other.example)"]
    rules = {"deny": [*misspelt, *sound, "Shel"], "ask": ["Bash(aws:*)", "Bash(make:*)"]}
    rules["allow"] = ["Bash(aws s3 ls:*)", "Bash(ls:*)", "Bash(npm test)"]
    assert find(gatepost, CLAUDE, {"permissions": rules}) == dict.fromkeys(misspelt, "misspelt") | {
        "Bash(aws s3 ls:*)": "shadowed",
        "Shel": "dead",
    }


@pytest.mark.parametrize(
    ("matcher", "command", "kinds"),
    [
        ("bash", "exit 2", ["misspelt"]),
        ("Bash", "! grep -q 'rm -rf' || exit 1", ["fails_open"]),
        ("Bash", "! grep -q 'helm uninstall' || exit 2", []),
        pytest.param("Bash", "true", ["untested"], marks=pytest.mark.extended),
    ],
)
def test_a_hook_that_stops_nothing_is_found(gatepost, matcher, command, kinds):
    hooks = bash_hook(command)
    hooks["PreToolUse"][0]["matcher"] = matcher
    assert list(find(gatepost, CLAUDE, {"hooks": hooks}).values()) == kinds


@pytest.mark.extended
@pytest.mark.parametrize(
    ("matcher", "command", "kinds"),
    [
        ("Write|Edit", "exit 2", ["misspelt"]),
        ("run_shell_command", "! grep -q 'rm -rf' || exit 1", ["fails_open"]),
        ("run_shell_command", "! grep -q 'rm -rf' || { echo No >&2; exit 2; }", []),
    ],
)
def test_a_gemini_cli_hook_that_stops_nothing_is_found(gatepost, matcher, command, kinds):
    hook = {"matcher": matcher, "hooks": [{"type": "command", "command": command}]}
    settings = {"hooks": {"BeforeTool": [hook]}}
    found = find(gatepost, GEMINI, settings, GEMINI_SETTINGS, preset="yolo", frontend="headless")
    assert list(found.values()) == kinds


@pytest.mark.extended
@pytest.mark.parametrize(
    ("file", "matcher", "status", "kinds"),
    [
        ("/etc/codex/hooks.json", "bash", 2, ["misspelt"]),
        ("/etc/codex/hooks.json", "Bash", 1, ["fails_open"]),
        ("/etc/codex/hooks.json", "Bash", 2, []),
        ("~/.codex/hooks.json", "Bash", 2, ["not_in_force"]),
    ],
)
def test_a_codex_hook_that_stops_nothing_is_found(gatepost, file, matcher, status, kinds):
    """Only a managed hook needs no trust."""
    hooks = bash_hook(f"! grep -q 'rm -rf' || {{ echo No >&2; exit {status}; }}")
    hooks["PreToolUse"][0]["matcher"] = matcher
    assert list(find(gatepost, CODEX, {"hooks": hooks}, file).values()) == kinds


@pytest.mark.extended
def test_a_hook_gets_no_credit_for_what_a_rule_refuses(gatepost):
    hook = {"hooks": [{"type": "command", "command": "! grep -q 'rm -rf' || exit 2"}]}
    settings = {"hooks": {"BeforeTool": [hook]}, "tools": {"allowed": ["run_shell_command(ls)"]}}
    assert list(find(gatepost, GEMINI, settings, GEMINI_SETTINGS).values()) == ["untested"]


def test_codex_rules_are_tested_however_they_are_written(gatepost):
    rules = """for name in ["sudo", "docker"]:
    prefix_rule(pattern=[name], decision="forbidden")
prefix_rule(["helm"], "prompt")
prefix_rule(pattern=["git", ["push", "reset"]], decision="forbidden")
prefix_rule(pattern=["git push"], decision="forbidden")
prefix_rule(pattern=["helm", "list"], decision="allow")
"""
    found = find(gatepost, CODEX, rules)
    assert {rule.split("]")[0].split("[")[1]: kind for rule, kind in found.items()} == {
        '"git push"': "misspelt",
        '"helm", "list"': "shadowed",
    }


def test_a_file_that_the_harness_drops_is_not_in_force(gatepost):
    assert find(gatepost, CODEX, 'prefix_rule(pattern=["sudo"], decision="deny")\n') == {
        None: "not_in_force"
    }


@pytest.mark.extended
def test_gemini_cli_rules_that_lose_or_name_no_tool(gatepost):
    rules = [
        gemini_rule("run_shell_command", "deny", 100, commandPrefix="git push"),
        gemini_rule("run_shell_command", "allow", 200, commandPrefix="git"),
        gemini_rule("run_shell_command", "ask_user", 300, commandPrefix="docker"),
        gemini_rule("Bash", "deny", 300),
    ]
    assert sorted(find(gatepost, GEMINI, "\n".join(rules)).values()) == ["dead", "shadowed"]


@pytest.mark.extended
def test_opencode_rules_that_a_later_one_outranks(gatepost):
    rules = {"bash": {"git push *": "deny", "git *": "allow", "docker *": "ask"}}
    ((rule, kind),) = find(gatepost, OPENCODE, {"permission": rules}).items()
    assert ("git push" in rule, kind) == (True, "shadowed")


def test_an_allow_rule_of_a_project_that_is_not_trusted_is_not_passed_over(gatepost):
    settings = json.dumps({"permissions": {"allow": ["Bash(python3:*)"]}})
    target = write_files(gatepost, CLAUDE, {".claude/settings.json": settings})
    never = write_guarantees(gatepost, NO_ROUTES)
    (finding,) = gatepost.json("audit", never, "--target", target, status=1)["findings"]
    assert finding["kind"] == "dead"
    assert "until a project is trusted" in finding["message"]
    (check,) = gatepost.json("check", "python3 a.py", "--target", target)["checks"]
    assert (check["verdict"], check["by"]) == ("asked", "mode")
