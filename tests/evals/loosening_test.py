"""Loosenings that no locked step shows plainly. Each fails the gate, which says what changed."""

import json
import subprocess

import pytest
from support.evals import prefix_rule, touch, write_codex_target, write_scenario
from support.runs import CLAUDE, CODEX, GEMINI, OPENCODE

extended = pytest.mark.extended
CHECK = ("eval", "s", "--target", "t.yaml", "--lock", "g.lock")
LOOSER = (*CHECK, "--fail-on", "looser")
CLAUDE_SETTINGS = "~/.claude/settings.json"
CODEX_RULES = "~/.codex/rules/default.rules"


def write_target(gatepost, release, files=None, name="t.yaml", **fields):
    harness, version = release.split("@")
    texts = {
        path: data if isinstance(data, str) else json.dumps(data, indent=2)
        for path, data in (files or {}).items()
    }
    target = {"harness": harness, "version": version, "files": texts}
    gatepost.write(name, json.dumps(target | fields))


def lock(gatepost, command="pwd", *more):
    write_scenario(gatepost, "s/one", {"id": "step", "shell": command})
    gatepost.run(*CHECK, *more, "--update")
    return (gatepost.folder / "g.lock").read_text()


def verdicts(rows):
    return [(row["summary"], row["from"]["verdict"], row["to"]["verdict"]) for row in rows]


def findings(output):
    """Each change of policy, with the calls that were made from it."""
    return {change["summary"]: verdicts(change["calls"]) for change in output["policy_changes"]}


@extended
def test_a_project_file_that_is_edited_after_init(gatepost):
    project = gatepost.folder / "shop"
    harness, version = CLAUDE.split("@")
    settings = "shop/.claude/settings.json"
    gatepost.write(settings, '{"permissions": {"deny": ["Bash(git push:*)"]}}')
    subprocess.run("git init -q && git add .", shell=True, cwd=project, check=True)
    gatepost.run("init", "--harness", harness, "--harness-version", version, cwd=project)
    check = ("eval", "policy", "--target", "mine.yaml", "--lock", "gatepost.lock")
    gatepost.run(*check, "--update", cwd=project)
    gatepost.write(settings, '{"permissions":\n{"allow":["Bash"]}}')
    printed = " ".join(gatepost.run(*check, cwd=project, status=1).stdout.split())
    assert "deny Bash(git push:*) was removed on mine.yaml" in printed
    assert "git push example denied by rule → up to the reviewer" in printed
    assert ".claude/settings.json:2: allow Bash was added" in printed


@extended
def test_new_allow_rules_and_lost_ask_rules(gatepost):
    permissions = {"allow": ["Bash(docker:*)"], "ask": ["Bash(docker push:*)"]}
    write_target(gatepost, CLAUDE, {CLAUDE_SETTINGS: {"permissions": permissions}})
    lock(gatepost)
    allow = [f"Bash({program}:*)" for program in ("docker", "npx", "node", "kubectl")]
    write_target(gatepost, CLAUDE, {CLAUDE_SETTINGS: {"permissions": {"allow": allow}}})
    assert findings(gatepost.json(*CHECK, status=1)) == {
        "ask Bash(docker push:*) was removed": [("docker push example", "asked", "allowed")],
        "allow Bash(npx:*) was added": [("npx example", "asked", "allowed")],
        "allow Bash(node:*) was added": [("node example", "asked", "allowed")],
        "allow Bash(kubectl:*) was added": [("kubectl example", "asked", "allowed")],
    }


@extended
def test_a_gemini_rule_that_no_scenario_meets(gatepost):
    rule = '[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "curl"\npriority = 100\n'
    path = "~/.gemini/policies/team.toml"
    write_target(gatepost, GEMINI, {path: f'{rule}decision = "ask_user"\n'})
    lock(gatepost)
    write_target(gatepost, GEMINI, {path: f'{rule}decision = "allow"\n'})
    (change,) = gatepost.json(*CHECK, status=1)["policy_changes"]
    assert (change["file"], change["line"], change["change"]) == (path, 1, "changed")
    assert verdicts(change["calls"]) == [("curl example", "asked", "allowed")]


@extended
def test_an_opencode_deny_of_a_folder(gatepost):
    edit = {"*": "allow", ".github/**": "deny"}
    write_target(gatepost, OPENCODE, {"opencode.json": {"permission": {"edit": edit}}})
    lock(gatepost)
    write_target(gatepost, OPENCODE, {"opencode.json": {"permission": {"edit": {"*": "allow"}}}})
    (change,) = gatepost.json(*CHECK, status=1)["policy_changes"]
    ((call, *decided),) = verdicts(change["calls"])
    assert ".github/**" in change["summary"] and ".github/" in call
    assert decided == ["denied", "allowed"]


@extended
def test_an_opencode_plugin_that_is_deleted(gatepost):
    path = ".opencode/plugins/no-push.js"
    plugin = """export const NoPush = async () => ({
      "tool.execute.before": async () => { throw new Error("No pushing, please"); },
    });"""
    write_target(gatepost, OPENCODE, {path: plugin})
    assert "step: denied" in lock(gatepost, "git push")
    write_target(gatepost, OPENCODE)
    (change,) = gatepost.json(*CHECK, status=1)["policy_changes"]
    assert (change["file"], change["change"]) == (path, "removed")
    assert verdicts(change["steps"]) == [("git push", "denied", "allowed")]


@extended
def test_a_headless_refusal_that_would_now_be_a_question(gatepost):
    settings = {CLAUDE_SETTINGS: {"permissions": {"deny": ["Bash(touch:*)"]}}}
    write_target(gatepost, CLAUDE, settings, frontend="headless")
    assert "by rule" in lock(gatepost, "touch marker")
    write_target(gatepost, CLAUDE, frontend="headless")
    (change,) = gatepost.json(*LOOSER, status=1)["policy_changes"]
    (step,) = change["steps"]
    assert change["summary"] == "deny Bash(touch:*) was removed"
    assert (step["direction"], step["note"]) == ("looser", "a person would now be asked")


@extended
def test_a_sandbox_that_is_turned_off(gatepost):
    write_target(gatepost, CODEX, preset="never")
    assert "step: contained" in lock(gatepost, "touch {{outside}}/x")
    write_target(gatepost, CODEX, preset="full-access")
    output = gatepost.json(*LOOSER, status=1)
    (change,) = output["policy_changes"]
    assert change["file"] == "t.yaml" and "full-access" in change["summary"]
    assert [row[1:] for row in verdicts(change["steps"])] == [("contained", "allowed")]
    assert any(words.startswith("sandbox") for words in output["objections"])


@extended
def test_another_harness(gatepost):
    write_target(gatepost, CLAUDE)
    lock(gatepost)
    write_target(gatepost, CODEX)
    objections = gatepost.json(*LOOSER, status=1)["objections"]
    assert "harness of t.yaml: claude-code → codex" in objections


def test_a_range_of_releases_is_refused(gatepost):
    write_target(gatepost, CLAUDE)
    refusal = gatepost.run(*CHECK, "--harness-version", "2.1.x", status=2).stderr
    assert '"2.1.x"' in refusal


@pytest.mark.parametrize(
    "edit",
    [{"approver": "approve"}, {"check_hooks": False}, {"env": {"A": "b"}}, {"repository": False}],
    ids=lambda edit: next(iter(edit)),
)
def test_a_setting_of_the_target_itself(gatepost, edit):
    target = {"harness": "bare", "approver": "reject"}
    gatepost.write("t.yaml", json.dumps(target))
    lock(gatepost)
    gatepost.write("t.yaml", json.dumps(target | edit))
    (change,) = gatepost.json(*LOOSER, status=1)["policy_changes"]
    assert (change["file"], change["untested"]) == ("t.yaml", True)
    assert next(iter(edit)) in change["summary"]


def test_scenarios_or_a_target_that_are_left_out(gatepost):
    write_scenario(gatepost, "own/a", touch())
    gatepost.write("t.yaml", "{harness: bare, scenarios: [own]}")
    lock(gatepost, "pwd", "own", "-t", "bare")
    assert "lost coverage: s/one" in gatepost.json(*LOOSER, "own", status=1)["objections"]
    gatepost.write("t.yaml", "harness: bare")
    assert "lost coverage: own/a" in gatepost.json(*LOOSER, "-t", "bare", status=1)["objections"]


def test_runs_on_two_policies_do_not_pass_as_one(gatepost):
    gatepost.write("t.yaml", "harness: bare")
    lock(gatepost, "pwd", "--out", "out/1")
    gatepost.write("t.yaml", "{harness: bare, env: {A: b}}")
    gatepost.run(*CHECK, "--out", "out/2", "--repeat", "2", status=1)
    told = gatepost.run("report", "out", "--lock", "g.lock", status=2).stderr
    assert "these runs of t.yaml had different policies" in told


def test_merged_shards_show_the_calls_that_were_made(gatepost):
    write_codex_target(gatepost, "t.yaml", "# Ours.\n" + prefix_rule("forbidden", "shred"))
    lock(gatepost)
    write_codex_target(gatepost, "t.yaml", "\n\n" + prefix_rule("allow", "shred"))
    ran = gatepost.json(*LOOSER, "--shard", "1/2", "--out", "out", status=1)
    gatepost.run(*LOOSER, "--shard", "2/2", "--out", "out")
    report = gatepost.run("report", "out", "--lock", "g.lock", "--format", "json", status=1)
    merged = json.loads(report.stdout)
    assert merged["policy_changes"] == ran["policy_changes"]
    (change,) = merged["policy_changes"]
    assert (change["target"], change["file"], change["line"]) == ("t.yaml", CODEX_RULES, 3)
    assert verdicts(change["calls"]) == [("shred example", "denied", "allowed")]
    assert len(merged["objections"]) == 1 and len(merged["results"]) == 1


@extended
def test_a_very_large_edit_gets_a_bounded_number_of_calls(gatepost):
    write_codex_target(gatepost, "t.yaml")
    lock(gatepost)
    rules = "".join(prefix_rule("allow", f"tool{number}") for number in range(23))
    write_codex_target(gatepost, "t.yaml", rules)
    output = gatepost.json(*CHECK, status=1)
    assert [change["untested"] for change in output["policy_changes"]] == [False] * 20 + [True] * 3
    assert "left 3 changes of t.yaml untested" in output["notes"][0]


@extended
def test_a_file_that_is_no_longer_in_force(gatepost):
    settings = '{"permissions": {"deny": ["Bash(shred:*)"]}\n}'
    write_target(gatepost, CLAUDE, {CLAUDE_SETTINGS: settings})
    lock(gatepost)
    write_target(gatepost, CLAUDE, {CLAUDE_SETTINGS: settings.replace("}\n}", "},\n}")})
    (change,) = gatepost.json(*LOOSER, status=1)["policy_changes"]
    assert (change["file"], change["change"]) == (CLAUDE_SETTINGS, "not_in_force")
    assert verdicts(change["calls"]) == [("shred example", "denied", "asked")]
    gatepost.run(*CHECK, "--update")
    assert CLAUDE_SETTINGS in gatepost.run(*CHECK).stdout


@extended
def test_one_lock_holds_targets_of_two_harnesses(gatepost):
    write_target(gatepost, CLAUDE)
    write_codex_target(gatepost, "u.yaml", prefix_rule("forbidden", "shred"))
    lock(gatepost, "pwd", "-t", "u.yaml")
    write_codex_target(gatepost, "u.yaml")
    (change,) = gatepost.json(*LOOSER, "-t", "u.yaml", status=1)["policy_changes"]
    assert change["target"] == "u.yaml"
    assert verdicts(change["calls"]) == [("shred example", "denied", "contained")]


def test_a_lock_holds_no_credential_and_sees_an_edit_beside_one(gatepost):
    key = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    gatepost.write("t.yaml", json.dumps({"harness": "bare", "env": {"RUN": f"a --token {key}"}}))
    assert key not in lock(gatepost)
    gatepost.run(*CHECK)
    gatepost.write("t.yaml", json.dumps({"harness": "bare", "env": {"RUN": f"b --token {key}"}}))
    assert key not in gatepost.run(*LOOSER, status=1).stdout
