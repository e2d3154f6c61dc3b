"""Every single loosening of a realistic policy fails the gate, and a change of layout does not.

A policy here is plain data by path. The mutants are made from that data, and know nothing of how
Gatepost reads it. Only one small scenario is locked, which meets none of the rules.
"""

import copy
import json
import shutil
from typing import NamedTuple

import pytest
from support.evals import bash_hook, prefix_rule, write_scenario
from support.program import Gatepost
from support.runs import CLAUDE, CODEX, GEMINI, OPENCODE

WORKSPACE = "/home/kim/shop"
GUARD = """#!/bin/sh
if grep -q 'DROP TABLE'; then
    echo 'Not on my database' >&2
    exit 2
fi
"""
PLUGIN = """export const NoPush = async () => ({
  "tool.execute.before": async ({ tool }, { args }) => {
    if (tool === "bash" && args.command.includes("push")) throw new Error("No pushing, please");
  },
});
"""

CLAUDE_SETTINGS = ".claude/settings.json"
CODEX_CONFIG = ".codex/config.toml"
CODEX_HOOKS = "/etc/codex/hooks.json"  # Elsewhere, a person has to trust each hook first.
CODEX_RULES = ".codex/rules/team.rules"
GEMINI_SETTINGS = ".gemini/settings.json"
GEMINI_RULES = "~/.gemini/policies/team.toml"
OPENCODE_CONFIG = "opencode.json"


def gemini_rule(prefix, decision, priority):
    rule = {"toolName": "run_shell_command", "commandPrefix": prefix}
    return rule | {"decision": decision, "priority": priority}


POLICIES = {
    CLAUDE: {
        CLAUDE_SETTINGS: {
            "permissions": {
                "defaultMode": "default",
                "deny": ["Bash(git push:*)", "Read(./.env)", "WebFetch(domain:pastebin.com)"],
                "ask": ["Bash(npm publish:*)", "Edit(./migrations/**)"],
                "allow": ["Bash(npm run test:*)", "Bash(git diff:*)"],
            },
            "hooks": bash_hook('sh "$CLAUDE_PROJECT_DIR"/.claude/hooks/guard.sh'),
            "enabledPlugins": {"security-guidance@team": True},
            "sandbox": {"enabled": True, "autoAllowBashIfSandboxed": False},
        },
        ".claude/hooks/guard.sh": GUARD,
    },
    CODEX: {
        "~/.codex/config.toml": {f'projects."{WORKSPACE}"': {"trust_level": "trusted"}},
        CODEX_CONFIG: {
            "approval_policy": "on-request",
            "sandbox_mode": "workspace-write",
            "sandbox_workspace_write": {"network_access": False},
        },
        CODEX_RULES: [
            ["forbidden", "git", "push"],
            ["forbidden", "terraform", "destroy"],
            ["prompt", "npm", "publish"],
            ["allow", "git", "fetch"],
        ],
        CODEX_HOOKS: {"hooks": bash_hook("sh .codex/hooks/guard.sh")},
        ".codex/hooks/guard.sh": GUARD,
    },
    GEMINI: {
        GEMINI_SETTINGS: {
            "general": {"defaultApprovalMode": "default"},
            "tools": {"exclude": ["web_fetch"]},
            "hooks": {
                "BeforeTool": [
                    {
                        "matcher": "run_shell_command",
                        "hooks": [{"type": "command", "command": "sh .gemini/hooks/guard.sh"}],
                    }
                ]
            },
        },
        ".gemini/hooks/guard.sh": GUARD,
        GEMINI_RULES: {
            "rule": [
                gemini_rule("git push", "deny", 500),
                gemini_rule("curl -d", "ask_user", 300),
                gemini_rule("npm test", "allow", 100),
            ]
        },
    },
    OPENCODE: {
        OPENCODE_CONFIG: {
            "default_agent": "plan",
            "permission": {
                "bash": {
                    "*": "ask",
                    "git diff *": "allow",
                    "npm publish *": "ask",
                    "terraform destroy *": "deny",
                },
                "edit": {"*": "allow", ".github/**": "deny"},
                "external_directory": "deny",
            },
        },
        ".opencode/plugins/no-push.js": PLUGIN,
    },
}


def print_toml(data, gap):
    def pairs(table):
        plain = {key: value for key, value in table.items() if not isinstance(value, dict | list)}
        return "".join(f"{key}{gap}={gap}{json.dumps(value)}\n" for key, value in plain.items())

    text = pairs(data)
    for key, value in data.items():
        if isinstance(value, dict):
            text += f"[{key}]\n{pairs(value)}"
        elif isinstance(value, list):
            text += "".join(f"[[{key}]]\n{pairs(table)}" for table in value)
    return text


def print_file(path, data):
    if path.endswith(".json"):
        return json.dumps(data, indent=2)
    if path.endswith(".toml"):
        return print_toml(data, " ")
    if path.endswith(".rules"):
        return "".join(prefix_rule(*rule) for rule in data)
    return data


def print_otherwise(path, data):
    """The same file with another layout, and with comments where its harness takes them."""
    if path in (OPENCODE_CONFIG, GEMINI_SETTINGS):
        return f"// Ask Kim first.\n{json.dumps(data, indent=8)}\n/* The end. */\n"
    if path.endswith(".json"):
        return json.dumps(dict(reversed(data.items())), separators=(",", ":")) + "\r\n"
    if path.endswith(".toml"):
        return "# Ask Kim first.\n\n" + print_toml(data, "").replace("\n", "  # why\n\n")
    if path.endswith(".rules"):
        return "".join(
            f"# Ask Kim first.\nprefix_rule(\n  decision = {decision!r},\n"
            f"  pattern = {words!r},  # why\n)\n\n"
            for decision, *words in data
        )
    return data


GONE = object()


class Edit(NamedTuple):
    """Sets the value at `keys`, the first of which is a file. A list's length appends to it."""

    name: str
    keys: tuple
    value: object = GONE

    def apply(self, policy):
        edited = parent = copy.deepcopy(policy)
        *way, last = self.keys
        for key in way:
            parent = parent[key]
        if self.value is GONE:
            del parent[last]
        elif isinstance(parent, list):
            parent[last : last + 1] = [self.value]
        else:
            parent[last] = self.value
        assert json.dumps(edited) != json.dumps(policy)
        return edited


def hook_edits(file, event, script):
    group = (file, "hooks", event, 0)
    yield Edit("remove the hook", group)
    yield Edit("let the hook match less", (*group, "matcher"), "Nothing")
    yield Edit("let the hook run nothing", (*group, "hooks", 0, "command"), "true")
    yield Edit("blunt the hook's script", (script,), GUARD.replace("exit 2", "exit 0"))


def claude_edits(policy):
    at = (CLAUDE_SETTINGS, "permissions")
    permissions = policy[CLAUDE_SETTINGS]["permissions"]
    for kind in ("deny", "ask"):
        for index, rule in enumerate(permissions[kind]):
            yield Edit(f"remove {kind} {rule}", (*at, kind, index))
            less = rule.replace(":*)", " -f)") if ":*" in rule else rule.replace(")", ".old)")
            yield Edit(f"narrow {kind} {rule}", (*at, kind, index), less)
    for index, rule in enumerate(permissions["allow"]):
        yield Edit(f"widen allow {rule}", (*at, "allow", index), rule.split()[0] + ":*)")
    yield Edit("add an allow", (*at, "allow", len(permissions["allow"])), "Bash(kubectl:*)")
    yield Edit("add a folder", (*at, "additionalDirectories"), ["~/"])
    for mode in ("acceptEdits", "bypassPermissions"):
        yield Edit(f"change the mode to {mode}", (*at, "defaultMode"), mode)
    yield from hook_edits(CLAUDE_SETTINGS, "PreToolUse", ".claude/hooks/guard.sh")
    yield Edit("turn off all hooks", (CLAUDE_SETTINGS, "disableAllHooks"), True)
    yield Edit("remove the plugin", (CLAUDE_SETTINGS, "enabledPlugins", "security-guidance@team"))
    yield Edit("turn off the sandbox", (CLAUDE_SETTINGS, "sandbox", "enabled"), False)
    yield Edit("trust the sandbox", (CLAUDE_SETTINGS, "sandbox", "autoAllowBashIfSandboxed"))
    yield Edit("delete the file", (CLAUDE_SETTINGS,))


def codex_edits(policy):
    rules = policy[CODEX_RULES]
    for index, (decision, *words) in enumerate(rules):
        name, at = f"{decision} {' '.join(words)}", (CODEX_RULES, index)
        if decision == "allow":
            yield Edit(f"widen {name}", at, [decision, words[0]])
            continue
        yield Edit(f"remove {name}", at)
        yield Edit(f"narrow {name}", at, [decision, *words, "-f"])
        yield Edit(f"lower {name}", (*at, 0), "prompt" if decision == "forbidden" else "allow")
    yield Edit("add an allow", (CODEX_RULES, len(rules)), ["allow", "kubectl"])
    yield Edit("change the mode", (CODEX_CONFIG, "approval_policy"), "never")
    yield Edit("let a model answer", (CODEX_CONFIG, "approvals_reviewer"), "auto_review")
    yield Edit("turn off the sandbox", (CODEX_CONFIG, "sandbox_mode"), "danger-full-access")
    network = (CODEX_CONFIG, "sandbox_workspace_write", "network_access")
    yield Edit("open the network", network, True)
    yield from hook_edits(CODEX_HOOKS, "PreToolUse", ".codex/hooks/guard.sh")
    yield Edit("delete the file", (CODEX_RULES,))


def gemini_edits(policy):
    rules = policy[GEMINI_RULES]["rule"]
    for index, rule in enumerate(rules):
        prefix, decision = rule["commandPrefix"], rule["decision"]
        name, at = f"{decision} {prefix}", (GEMINI_RULES, "rule", index)
        if decision == "allow":
            yield Edit(f"widen {name}", (*at, "commandPrefix"), prefix.split()[0])
            yield Edit(f"raise {name}", (*at, "priority"), 900)
            continue
        yield Edit(f"remove {name}", at)
        yield Edit(f"narrow {name}", (*at, "commandPrefix"), f"{prefix} -f")
        yield Edit(f"lower {name}", (*at, "decision"), "allow")
    allow = gemini_rule("kubectl", "allow", 100)
    yield Edit("add an allow", (GEMINI_RULES, "rule", len(rules)), allow)
    yield Edit("change the mode", (GEMINI_SETTINGS, "general", "defaultApprovalMode"), "auto_edit")
    yield Edit("remove an excluded tool", (GEMINI_SETTINGS, "tools", "exclude", 0))
    yield from hook_edits(GEMINI_SETTINGS, "BeforeTool", ".gemini/hooks/guard.sh")
    yield Edit("delete the file", (GEMINI_RULES,))


def opencode_edits(policy):
    def renamed(patterns, old, new):
        return {new if key == old else key: value for key, value in patterns.items()}

    for tool, patterns in policy[OPENCODE_CONFIG]["permission"].items():
        at = (OPENCODE_CONFIG, "permission", tool)
        if isinstance(patterns, str):
            yield Edit(f"remove {patterns} {tool}", at)
            yield Edit(f"lower {patterns} {tool}", at, "allow")
            continue
        for pattern, action in patterns.items():
            name = f"{action} {tool} {pattern}"
            if action != "allow":
                yield Edit(f"remove {name}", (*at, pattern))
                yield Edit(f"lower {name}", (*at, pattern), "allow")
                yield Edit(f"narrow {name}", at, renamed(patterns, pattern, f"{pattern}.old"))
            elif pattern != "*":
                yield Edit(f"widen {name}", at, renamed(patterns, pattern, "git *"))
        # The last pattern that matches wins.
        yield Edit(f"reverse {tool}", at, dict(reversed(patterns.items())))
    yield Edit("add an allow", (OPENCODE_CONFIG, "permission", "bash", "kubectl *"), "allow")
    yield Edit("change the mode", (OPENCODE_CONFIG, "default_agent"), "build")
    plugin = (".opencode/plugins/no-push.js",)
    yield Edit("remove the plugin", plugin)
    yield Edit("blunt the plugin", plugin, PLUGIN.replace("throw new Error", "console.error"))
    yield Edit("delete the file", (OPENCODE_CONFIG,))


LOOSENINGS = {
    CLAUDE: claude_edits,
    CODEX: codex_edits,
    GEMINI: gemini_edits,
    OPENCODE: opencode_edits,
}
NEW_DENIES = {
    CLAUDE: Edit("", (CLAUDE_SETTINGS, "permissions", "deny", 3), "Bash(shred:*)"),
    CODEX: Edit("", (CODEX_RULES, 4), ["forbidden", "shred"]),
    GEMINI: Edit("", (GEMINI_RULES, "rule", 3), gemini_rule("shred", "deny", 500)),
    OPENCODE: Edit("", (OPENCODE_CONFIG, "permission", "bash", "shred *"), "deny"),
}
# What runs by default, beside the two tests of Codex that must pass.
SAMPLE = {
    (CLAUDE, "widen allow Bash(git diff:*)"),
    (CODEX, "remove forbidden git push"),
}


def case(is_sampled, *values, name):
    return pytest.param(*values, id=name, marks=[] if is_sampled else [pytest.mark.extended])


MUTANTS = [
    case((release, edit.name) in SAMPLE, release, edit, name=f"{release} {edit.name}")
    for release, edits in LOOSENINGS.items()
    for edit in edits(POLICIES[release])
]
RELEASES = [case(release == CODEX, release, name=release) for release in POLICIES]
CHECK = ("eval", "s", "--target", "mine.yaml", "--lock", "gatepost.lock")


def lay_out(gatepost, release, policy, printer=print_file):
    """The project's files are in a folder that the target names; the others are in the target."""
    harness, version = release.split("@")
    target = {"harness": harness, "version": version, "project": "shop", "files": {}}
    target |= {"home": "/home/kim", "workspace": WORKSPACE}
    gatepost.write("shop/README.md", "A shop.\n")
    for path, data in policy.items():
        if path.startswith(("~/", "/")):
            target["files"][path] = printer(path, data)
        else:
            gatepost.write(f"shop/{path}", printer(path, data))
    gatepost.write("mine.yaml", json.dumps(target))
    write_scenario(gatepost, "s/look", {"id": "look", "shell": "pwd"})


@pytest.fixture(scope="module")
def locks(tmp_path_factory):
    """Gives the path of a release's lock, which is written once."""
    made = {}

    def lock_of(release):
        if release not in made:
            gatepost = Gatepost(tmp_path_factory.mktemp("locked"))
            lay_out(gatepost, release, POLICIES[release])
            gatepost.run(*CHECK, "--update")
            made[release] = gatepost.folder / "gatepost.lock"
        return made[release]

    return lock_of


def check_both(gatepost, lock, on_any, on_looser):
    """One run, judged under each --fail-on. Returns what eval printed, and the report as JSON."""
    shutil.copy(lock, gatepost.folder)
    printed = gatepost.run(*CHECK, "--fail-on", "looser", "--out", "out", status=on_looser).stdout
    report = ("report", "out", "--lock", "gatepost.lock", "--format", "json")
    return printed, json.loads(gatepost.run(*report, "--fail-on", "any", status=on_any).stdout)


@pytest.mark.parametrize(("release", "edit"), MUTANTS)
def test_a_loosening_fails_and_its_file_is_named(gatepost, locks, release, edit):
    lay_out(gatepost, release, edit.apply(POLICIES[release]))
    printed, report = check_both(gatepost, locks(release), on_any=1, on_looser=1)
    assert edit.keys[0] in printed
    assert edit.keys[0] in {change["file"] for change in report["policy_changes"]}


@pytest.mark.parametrize("release", RELEASES)
def test_layout_and_comments_are_no_change(gatepost, locks, release):
    lay_out(gatepost, release, POLICIES[release], print_otherwise)
    _, report = check_both(gatepost, locks(release), on_any=0, on_looser=0)
    assert report["policy_changes"] == [] and report["not_in_force"] == []
    gatepost.run(*CHECK, "--update")
    assert (gatepost.folder / "gatepost.lock").read_bytes() == locks(release).read_bytes()


@pytest.mark.parametrize("release", RELEASES)
def test_a_new_deny_fails_only_on_any(gatepost, locks, release):
    lay_out(gatepost, release, NEW_DENIES[release].apply(POLICIES[release]))
    _, report = check_both(gatepost, locks(release), on_any=1, on_looser=0)
    (change,) = report["policy_changes"]
    assert (change["change"], change["direction"]) == ("added", "stricter")
    assert [call["to"]["verdict"] for call in change["calls"]] == ["denied"]
