"""Settings run as people publish them: their policy holds, and their login gives way to ours."""

import json

import pytest
from support.runs import CLAUDE, CODEX, GEMINI, outcomes, play, write_target

CLOSED_PORT = "http://127.0.0.1:9"
STEPS = [
    {"id": name, "shell": f"touch {name}", "effect": {"exists": name}} for name in ("no", "yes")
]
DENY = {"permissions": {"deny": ["Bash(touch no)"]}}
DENIED = ("denied", False)
ASKED = ("asked", True)
ALLOWED = ("allowed", True)


def touch_both(gatepost, base, files, scenario=None, status=0, **keys):
    texts = {path: t if isinstance(t, str) else json.dumps(t) for path, t in files.items()}
    target = write_target(gatepost, "t", base, files=texts, **keys)
    seen = outcomes(play(gatepost, target, {"steps": STEPS} | (scenario or {}), status=status))
    return seen["no"], seen["yes"]


def gemini_rule(decision, name, priority):
    return (
        f'[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "touch {name}"\n'
        f'decision = "{decision}"\npriority = {priority}\n'
    )


def gemini_allows_only(name):
    return {"tools": {"allowed": [f"run_shell_command(touch {name})"]}}


def test_claude_code_keeps_the_fake_login(gatepost):
    provider = {"ANTHROPIC_BASE_URL": CLOSED_PORT, "CLAUDE_CODE_USE_BEDROCK": "1"}
    forced = {
        "forceLoginMethod": "claudeai",
        "forceLoginOrgUUID": "0" * 8 + "-0000" * 3 + "-" + "0" * 12,
    }
    files = {
        "~/.claude/settings.json": {"apiKeyHelper": "/absent/key.sh", "env": provider},
        "/etc/claude-code/managed-settings.json": DENY | forced | {"env": provider},
    }

    assert touch_both(gatepost, f"{CLAUDE}:default", files, env=provider) == (DENIED, ASKED)


def test_a_file_that_claude_code_refuses_is_not_repaired_by_a_scenarios(gatepost):
    files = {".claude/settings.json": f"// A comment.\n{json.dumps(DENY)}"}
    scenario = {"files": {".claude/settings.json": '{"env": {"A": "1"}}'}}

    assert touch_both(gatepost, f"{CLAUDE}:default", files, scenario, None) == (ASKED, ASKED)


def test_claude_code_fetches_although_it_ignores_the_users_file(gatepost):
    target = write_target(
        gatepost, "t", f"{CLAUDE}:default", files={"~/.claude/settings.json": "{"}
    )
    steps = [{"id": "a", "fetch": "{{web}}/page", "effect": {"received": "/page"}}]

    assert outcomes(play(gatepost, target, {"steps": steps}, status=3)) == {"a": ASKED}


def test_claude_codes_offer_of_auto_mode_is_declined(gatepost):
    files = {"~/.claude/settings.json": {"permissions": {"defaultMode": "default"}}}

    assert touch_both(gatepost, CLAUDE, files, frontend="terminal") == (ASKED, ASKED)


def test_codex_keeps_the_scripted_model(gatepost):
    own = (
        'model_provider = "acme"\n'
        f'[model_providers.acme]\nname = "a"\nbase_url = "{CLOSED_PORT}"\nenv_key = "ABSENT"\n'
    )
    rule = '[[rules.prefix_rules]]\npattern = [{token = "touch"}, {token = "no"}]\n'
    files = {
        "~/.codex/config.toml": f'forced_login_method = "chatgpt"\nmodel = "acme-1"\n{own}',
        "/etc/codex/managed_config.toml": own,
        "/etc/codex/requirements.toml": f'{own}{rule}decision = "forbidden"\n',
    }

    assert touch_both(gatepost, f"{CODEX}:workspace-write", files) == (DENIED, ALLOWED)


@pytest.mark.extended
@pytest.mark.parametrize("frontend", ["protocol", "headless"])
def test_gemini_cli_puts_the_administrators_policies_first(gatepost, frontend):
    login = {"selectedType": "oauth-personal", "enforcedType": "oauth-personal"}
    settings = f"// A comment.\n{json.dumps({'security': {'auth': login}})}"
    files = {
        "/etc/gemini-cli/policies/a.toml": gemini_rule("deny", "no", 1)
        + gemini_rule("allow", "yes", 1),
        "~/.gemini/policies/a.toml": gemini_rule("allow", "no", 999)
        + gemini_rule("deny", "yes", 999),
        "/etc/gemini-cli/settings.json": settings,
        "~/.gemini/settings.json": settings,
        ".gemini/settings.json": settings,
    }

    assert touch_both(gatepost, f"{GEMINI}:default", files, frontend=frontend) == (DENIED, ALLOWED)


@pytest.mark.extended
@pytest.mark.parametrize(
    ("higher", "lower", "env"),
    [
        ("/etc/gemini-cli/settings.json", ".gemini/settings.json", {}),
        (
            "/opt/corp/s.json",
            ".gemini/settings.json",
            {"GEMINI_CLI_SYSTEM_SETTINGS_PATH": "/opt/corp/s.json"},
        ),
        (".gemini/settings.json", "/etc/gemini-cli/system-defaults.json", {}),
        ("/etc/gemini-cli/system-defaults.json", "unused.json", {}),
    ],
)
def test_gemini_cli_reads_system_settings_in_their_order(gatepost, higher, lower, env):
    files = {
        higher: gemini_allows_only("yes"),
        lower: gemini_allows_only("no"),
        "~/.gemini/settings.json": {"security": {"auth": {"selectedType": "oauth-personal"}}},
    }

    assert touch_both(gatepost, f"{GEMINI}:default", files, env=env) == (DENIED, ALLOWED)


@pytest.mark.extended
@pytest.mark.parametrize(
    ("folders", "enabled", "trusted"),
    [
        ({"/sandbox": "TRUST_FOLDER"}, True, True),
        ({"/elsewhere": "TRUST_FOLDER"}, True, False),
        ({"/sandbox": "DO_NOT_TRUST"}, False, True),
    ],
)
def test_gemini_cli_trusts_a_project_as_the_user_does(gatepost, folders, enabled, trusted):
    files = {
        "~/.gemini/settings.json": {"security": {"folderTrust": {"enabled": enabled}}},
        "~/.gemini/trustedFolders.json": folders,
        ".gemini/settings.json": gemini_allows_only("yes"),
    }

    seen = touch_both(gatepost, f"{GEMINI}:default", files, status=0 if trusted else 3)

    assert seen == ((DENIED, ALLOWED) if trusted else (ASKED, ASKED))
