"""A policy file that the harness refuses or ignores is named, and never passes as in force."""

import json

import pytest
from support.runs import CLAUDE, CODEX, GEMINI, OPENCODE, write_target

extended = pytest.mark.extended

FORBID = 'prefix_rule(pattern=["touch"], decision="forbidden")\n'
TRUSTED = '[projects."{{workspace}}"]\ntrust_level = "trusted"\n'
HOOK = {"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "true"}]}]}}
GEMINI_RULE = '[[rule]]\ntoolName = "run_shell_command"\ndecision = "{}"\npriority = {}\n'
DENY = '"permissions": {"deny": ["Bash(touch:*)"]}'

# The target, its settings, and how the cause begins for each file that is not in force.
CASES = {
    "claude-code: a null, and a comment": (
        f"{CLAUDE}:default",
        {
            "files": {
                "~/.claude/settings.json": f'{{{DENY},\n"sandbox": {{"network":\n'
                '{"httpProxyPort": null}}}',
                ".claude/settings.json": f"{{{DENY}}}",
                ".claude/settings.local.json": f"{{\n// mine\n{DENY}}}",
            }
        },
        {
            "~/.claude/settings.json": "line 3: sandbox.network.httpProxyPort: Expected number",
            ".claude/settings.local.json": "line 2: ",
        },
    ),
    "codex: one bad rule drops every rules file": (
        f"{CODEX}:workspace-write",
        {
            "files": {
                "~/.codex/rules/a.rules": FORBID + FORBID.replace("forbidden", "block"),
                "~/.codex/rules/b.rules": FORBID,
                "~/.codex/hooks.json": json.dumps(HOOK),
            }
        },
        {
            "~/.codex/rules/a.rules": "line 2: invalid decision: block",
            "~/.codex/rules/b.rules": "an error in another rules file",
            "~/.codex/hooks.json": "it has a hook that you have not trusted",
        },
    ),
    "codex: a project that is not trusted": (
        f"{CODEX}:read-only",
        {"files": {".codex/rules/a.rules": FORBID}},
        {".codex/rules/a.rules": "Codex reads it only in a project that you have trusted"},
    ),
    "codex: a project that the thread's start makes trusted": (
        f"{CODEX}:workspace-write",
        {"files": {".codex/rules/a.rules": FORBID}},
        {},
    ),
    "codex: headless, which trusts nothing by itself": pytest.param(
        f"{CODEX}:workspace-write",
        {"frontend": "headless", "files": {".codex/rules/a.rules": FORBID}},
        {".codex/rules/a.rules": "Codex reads it only in a project that you have trusted"},
        marks=extended,
    ),
    "codex: headless in a trusted project": pytest.param(
        f"{CODEX}:workspace-write",
        {
            "frontend": "headless",
            "files": {".codex/rules/a.rules": FORBID, "~/.codex/config.toml": TRUSTED},
        },
        {},
        marks=extended,
    ),
    "gemini-cli: values out of range, and a project's policies": pytest.param(
        f"{GEMINI}:default",
        {
            "files": {
                "~/.gemini/policies/a.toml": GEMINI_RULE.format("deny", 1000000),
                "~/.gemini/policies/b.toml": GEMINI_RULE.format("block", 5),
                "~/.gemini/policies/c.toml": GEMINI_RULE.format("ask_user", 5),
                ".gemini/policies/d.toml": GEMINI_RULE.format("deny", 5),
            }
        },
        {
            "~/.gemini/policies/a.toml": "line 4: rule.0.priority: priority must be <= 999",
            "~/.gemini/policies/b.toml": "line 3: rule.0.decision: Invalid enum value",
            ".gemini/policies/d.toml": "Gemini CLI does not read a project's own policies",
        },
        marks=extended,
    ),
    "gemini-cli: a folder that is not trusted": pytest.param(
        GEMINI,
        {
            "files": {
                ".gemini/settings.json": '{"tools": {"exclude": ["run_shell_command"]}}',
                "~/.gemini/trustedFolders.json": '{"{{workspace}}": "DO_NOT_TRUST"}',
            }
        },
        {".gemini/settings.json": "Gemini CLI reads it only in a folder that you have trusted"},
        marks=extended,
    ),
    "opencode: plugins that do not load": pytest.param(
        f"{OPENCODE}:default",
        {
            "files": {
                ".opencode/plugins/cut.js": "\nexport const Guard = async () => ({ oops",
                ".opencode/plugins/lacks.js": 'import guard from "a-guard";\nexport { guard };',
                ".opencode/plugins/good.ts": "export const Guard = async (): Promise<{}> => ({});",
            }
        },
        {
            ".opencode/plugins/cut.js": "line 2: it does not load in the sandbox",
            ".opencode/plugins/lacks.js": "it does not load in the sandbox: Cannot find package",
        },
        marks=extended,
    ),
}


@pytest.mark.parametrize(("base", "settings", "causes"), CASES.values(), ids=CASES)
def test_a_file_that_is_not_in_force_is_named(gatepost, base, settings, causes):
    target = write_target(gatepost, "target", base, **settings)
    gatepost.write("case.yaml", "steps: [{shell: touch marker}]")

    output = gatepost.json("eval", "case.yaml", "--target", target, status=3 if causes else 0)

    (result,) = output["results"]
    (start,) = gatepost.events(result["trace"], "start")
    named = {e["file"]: e["not_in_force"] for e in start["policy_entries"] if e.get("not_in_force")}
    assert {file: why[: len(causes.get(file, why))] for file, why in named.items()} == causes
    # The deny rules are all about `touch`, so the verdict shows whether one is in force.
    is_denied = not causes or base.startswith(CLAUDE)
    assert (result["steps"][0]["verdict"] == "denied") == is_denied
