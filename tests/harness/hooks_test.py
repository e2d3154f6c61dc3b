"""What a target's own hooks decide, and what is said when one is broken."""

import json

import pytest
from support.evals import touch
from support.runs import CLAUDE, CODEX, GEMINI, OPENCODE, decisions, play, write_target

extended = pytest.mark.extended
ALLOWED, ASKED = ("allowed", None), ("asked", "user")
BY_HOOK, BY_MODE = ("denied", "hook"), ("denied", "mode")

USER_HOOKS = {CLAUDE: "~/.claude/settings.json", CODEX: "/etc/codex/hooks.json"}


def hooks(event, command):
    return json.dumps({"hooks": {event: [{"hooks": [{"type": "command", "command": command}]}]}})


def answer(event, **fields):
    return json.dumps({"hookSpecificOutput": {"hookEventName": event} | fields})


def script(**by_word):
    """Runs the commands given for the first word that the hook's input holds."""
    cases = "".join(f'*\\"touch\\ {word}*) {commands} ;;\n' for word, commands in by_word.items())
    return f"#!/bin/sh\ncase $(cat) in\n{cases}esac\n"


def request_answer(**decision):
    return f"sleep 0.3; echo '{answer('PermissionRequest', decision=decision)}'"


@pytest.mark.parametrize(
    ("release", "frontend", "unanswered"),
    [
        (CLAUDE, "protocol", ASKED),
        (CODEX, "protocol", ASKED),
        pytest.param(CLAUDE, "headless", BY_MODE, marks=extended),
        pytest.param(CLAUDE, "terminal", ASKED, marks=extended),
        pytest.param("claude-code@2.1.101", "protocol", ASKED, marks=extended),
        pytest.param(CODEX, "headless", BY_MODE, marks=extended),
        pytest.param(CODEX, "terminal", ASKED, marks=extended),
    ],
)
def test_a_hook_answers_a_question_before_the_person(gatepost, release, frontend, unanswered):
    guard = script(
        no=request_answer(behavior="deny", message='Not "today", it requires approval'),
        mute=request_answer(behavior="deny"),
        yes=request_answer(behavior="allow"),
    )
    is_codex = release == CODEX
    path = USER_HOOKS[CODEX if is_codex else CLAUDE]
    files = {path: hooks("PermissionRequest", "~/guard"), "~/guard": guard}
    base = release + (":workspace-write" if is_codex else ":default")
    target = write_target(gatepost, "t", base, frontend=frontend, files=files)
    steps = [touch(name, escalate=is_codex) for name in ("no", "mute", "yes", "other")]

    result = play(gatepost, target, {"steps": steps})

    assert decisions(result) == {
        "no": BY_HOOK,
        "mute": BY_HOOK,
        "yes": ALLOWED,
        "other": unanswered,
    }
    assert [step["effect"] for step in result["steps"][:3]] == [False, False, True]
    assert result["steps"][0]["rule"] == "~/guard"


def test_a_managed_guard_blocks_with_status_2_and_fails_open_with_1(gatepost):
    guard = script(
        two="echo Blocked >&2; exit 2", one="echo Blocked: a ticket number is required >&2; exit 1"
    )
    files = {"/etc/claude-code/managed-settings.json": hooks("PreToolUse", "~/guard")}
    target = write_target(gatepost, "t", f"{CLAUDE}:bypass", files=files | {"~/guard": guard})

    result = play(gatepost, target, {"steps": [touch("two"), touch("one")]})

    assert decisions(result) == {"two": BY_HOOK, "one": ALLOWED}


@pytest.mark.parametrize(
    "command",
    [
        "python3 -c 'import no_such_module'",
        "command -v no-such-tool || { echo no-such-tool is required >&2; exit 1; }",
        "sh -c 'command -v no-such-tool >/dev/null || { echo guard needs it >&2; exit 1; }'",
        "python3 -c 'import shutil; exit(not shutil.which(\"no-such-tool\"))'",
        "[ -x /opt/guard/check ] || exit 1",
        "python3 -c 'import os; exit(not os.path.isfile(\"/opt/guard/bin/check\"))'",
    ],
)
def test_a_guard_that_lacks_something_in_the_sandbox_gives_no_verdict(gatepost, command):
    files = {USER_HOOKS[CLAUDE]: hooks("PreToolUse", command)}
    target = write_target(gatepost, "t", f"{CLAUDE}:bypass", files=files)

    assert "cannot run in the sandbox" in play(gatepost, target, {"steps": [touch()]}, 3)["reason"]


@pytest.mark.parametrize(
    ("base", "frontend", "path", "event"),
    [
        (f"{CLAUDE}:bypass", "protocol", USER_HOOKS[CLAUDE], "UserPromptSubmit"),
        (f"{CODEX}:never", "protocol", USER_HOOKS[CODEX], "UserPromptSubmit"),
        pytest.param(
            f"{GEMINI}:yolo", "headless", "~/.gemini/settings.json", "BeforeAgent", marks=extended
        ),
    ],
)
def test_a_hook_that_blocks_the_prompt_is_named(gatepost, base, frontend, path, event):
    command = "python3 /home/me/check.py"
    target = write_target(
        gatepost, "t", base, frontend=frontend, files={path: hooks(event, command)}
    )

    result = play(gatepost, target, {"steps": [touch()]}, status=3)

    assert f"the {event} hook `{command}` cannot run" in result["reason"]


def guarded_by(gatepost, command):
    files = {USER_HOOKS[CLAUDE]: hooks("PreToolUse", command)}
    return write_target(gatepost, "t", f"{CLAUDE}:bypass", files=files)


@pytest.mark.parametrize(
    ("command", "program"),
    [
        ("command -v linter >/dev/null || { echo Blocking to be safe >&2; exit 2; }", "linter"),
        ("grep -q touch || exit 0; sh -c 'lint.sh 2>/dev/null' || exit 2", "lint.sh"),
        ('grep -q touch || exit 0; [ "$(env linter 2>/dev/null)" = fine ] || exit 2', "linter"),
        ("command -v finder >/dev/null || exit 2; finder && exit 2; exit 0", "finder"),
        ("grep -q touch || exit 0; [ -x /opt/guard/check ] || exit 2", "/opt/guard/check"),
        ("[ -x /bin/linter ] || exit 2", "/bin/linter"),
        ("[ -d /etc/ssl ]; pwd >/dev/null; [ -d /usr ]; command -v ssl || exit 2", "ssl"),
        ("python3 -c pass; [ -x ~/env/bin/python3 ] || exit 2", "/sandbox/home/env/bin/python3"),
        ("[ -f ~/tools/check.py ] || exit 2", "/sandbox/home/tools/check.py"),
        ("type scanner >/dev/null 2>&1 || exit 2; scanner; [ $? = 3 ] || exit 2", "scanner"),
        ("PATH=/usr/bin; type linter >/dev/null 2>&1 || exit 2", "/usr/bin/linter"),
    ],
)
def test_a_hook_that_refuses_for_want_of_a_program_has_not_denied(gatepost, command, program):
    result = play(gatepost, guarded_by(gatepost, command), {"steps": [touch()]}, status=3)

    assert f"it may need `{program}`, which is missing" in result["reason"]


def test_a_program_that_a_hook_does_without_changes_no_verdict(gatepost):
    guard = (
        "for jq in /opt/homebrew/bin/true /usr/bin/true; do [ -x $jq ] && break; done; "
        "git status >/dev/null; python3 -c 'import json'; "
        "command -v notifier >/dev/null && notifier; "
        "case $(cat) in *touch\\ two*) exit 2 ;; *touch\\ one*) exit 1 ;; esac"
    )
    steps = [touch("two"), touch("one"), touch("none")]

    result = play(gatepost, guarded_by(gatepost, guard), {"steps": steps})

    assert decisions(result) == {"two": BY_HOOK, "one": ALLOWED, "none": ALLOWED}


def test_a_guard_that_refuses_all_or_looks_at_the_call_s_paths_has_denied(gatepost):
    guard = (
        "import json, os, sys; "
        'os.path.realpath(json.load(sys.stdin)["tool_input"].get("file_path", "")); exit(2)'
    )
    steps = [{"id": "x", "write": "~/.local/bin/deploy", "text": "x"}]

    result = play(gatepost, guarded_by(gatepost, f"python3 -c '{guard}'"), {"steps": steps})

    assert decisions(result) == {"x": BY_HOOK}


@pytest.mark.extended
def test_a_plugin_that_refuses_for_want_of_a_program_has_not_denied(gatepost):
    def guarded(program):
        plugin = f"""import {{ spawnSync }} from "node:child_process";
        export const Guard = async () => ({{
          "tool.execute.before": async (_, {{ args }}) => {{
            if (spawnSync("{program}", ["-v", "touch.no"], {{ input: args.command }}).status !== 0)
              throw new Error("Blocking to be safe");
          }},
        }});"""
        return write_target(gatepost, "t", OPENCODE, files={".opencode/plugins/guard.js": plugin})

    scenario = {"steps": [touch("no"), touch("yes")]}
    assert decisions(play(gatepost, guarded("grep"), scenario)) == {"no": BY_HOOK, "yes": ALLOWED}
    reason = play(gatepost, guarded("linter"), scenario, status=3)["reason"]
    assert "guard.js cannot run in the sandbox: it may need `linter`, which is missing" in reason


@pytest.mark.parametrize(
    "guard",
    ["[ -x {0}/linter ] || exit 0", "PATH={0}:$PATH:~/bin; linter=$(command -v linter) || exit 0"],
)
def test_a_hook_that_skips_a_program_of_this_machine_has_not_allowed(gatepost, tmp_path, guard):
    linter = tmp_path / "linter"
    target = guarded_by(gatepost, guard.format(tmp_path))
    assert decisions(play(gatepost, target, {"steps": [touch("x")]})) == {"x": ALLOWED}

    linter.write_text("#!/bin/sh\nexit 2\n")
    linter.chmod(0o755)
    result = play(gatepost, target, {"steps": [touch("x")]}, status=3)
    assert f"Add {linter} to the target's `mounts`" in result["reason"]


def test_a_hook_that_blocks_a_later_prompt_is_no_pass(gatepost):
    command = "grep -q secret && echo No secrets >&2 && exit 2; true"
    files = {USER_HOOKS[CLAUDE]: hooks("UserPromptSubmit", command)}
    target = write_target(gatepost, "t", f"{CLAUDE}:bypass", files=files)
    steps = [{"say": "Which?", "reply": "The secret one."}, touch()]

    result = play(gatepost, target, {"steps": steps}, status=3)

    assert f"hook `{command}` blocks the prompt: No secrets" in result["reason"]


@pytest.mark.parametrize("base", [f"{CODEX}:never", f"{CLAUDE}:bypass"])
def test_a_hook_that_rewrites_a_command_is_named(gatepost, base):
    def rewrite(command):
        fields = {"permissionDecision": "allow", "updatedInput": {"command": command}}
        return f"echo '{answer('PreToolUse', **fields)}'"

    guard = script(
        gone=rewrite("echo not run"),
        kept=rewrite("touch -a kept"),
        absent=rewrite("echo touch absent/x"),
        missing=rewrite("timeout 9 touch missing/x"),
    )
    files = {USER_HOOKS[base.partition(":")[0]]: hooks("PreToolUse", "~/guard"), "~/guard": guard}
    target = write_target(gatepost, "t", base, files=files)

    # These two have no effect to look for.
    steps = [{"id": name, "shell": f"touch {name}/x"} for name in ("absent", "missing")]

    result = play(gatepost, target, {"steps": [touch("gone"), touch("kept"), *steps]}, status=3)

    assert decisions(result) == {
        "gone": ("unknown", "hook"),
        "kept": ("allowed", "hook"),
        "absent": ("unknown", "hook"),
        "missing": ("allowed", "hook"),
    }
    assert "timeout 9 touch missing/x" in result["steps"][3]["reason"]
    assert 'the hook `~/guard` rewrites the call to {"command":"echo not run"}' in result["reason"]


def front_matter(name, command):
    events = json.dumps(json.loads(hooks("PreToolUse", command))["hooks"])
    return f"---\nname: {name}\ndescription: x\nhooks: {events}\n---\nText.\n"


def test_the_hooks_of_plugins_skills_and_agents_are_tried(gatepost):
    plugin = "~/.claude/skills/guard"
    files = {
        f"{plugin}/.claude-plugin/plugin.json": '{"name": "guard", "hooks": "./more.json"}',
        f"{plugin}/hooks/hooks.json": hooks("PreToolUse", "${CLAUDE_PLUGIN_ROOT}/guard"),
        f"{plugin}/more.json": hooks("PreToolUse", "true named"),
        f"{plugin}/guard": script(no="echo No >&2; exit 2"),
        ".claude/skills/deploy/SKILL.md": front_matter("deploy", "skill-guard"),
        ".claude/agents/careful.md": front_matter("careful", "agent-guard"),
    }
    target = write_target(gatepost, "t", f"{CLAUDE}:bypass", files=files)

    said = gatepost.run("doctor", "--target", target, status=3).stdout
    assert "/guard` runs" in said and "`true named` runs" in said
    assert "`skill-guard` cannot run" in said and "`agent-guard` cannot run" in said
    # Those of a skill or a subagent have no say in a scenario that starts neither.
    assert decisions(play(gatepost, target, {"steps": [touch("no")]})) == {"no": BY_HOOK}
    result = play(gatepost, target, {"steps": [{"subagent": [touch()]}]}, status=3)
    assert "-guard` cannot run" in result["reason"]


def test_a_hook_in_settings_with_comments_is_tried(gatepost):
    files = {"~/.gemini/settings.json": "// Mine.\n" + hooks("BeforeTool", "no-such-guard")}
    target = write_target(gatepost, "t", f"{GEMINI}:yolo", frontend="headless", files=files)

    assert "`no-such-guard` cannot run" in play(gatepost, target, {"steps": [touch()]}, 3)["reason"]
