"""Whole audits and long batches, on each of the four harnesses."""

import json
import random
import subprocess

import pytest
from support.commands import varied_commands
from support.policies import (
    HARNESSES,
    SYNTAXES,
    gemini_rule,
    write_files,
    write_guarantees,
    write_rules,
)
from support.runs import CLAUDE, CODEX, GEMINI, OPENCODE

pytestmark = [pytest.mark.extended, pytest.mark.parametrize("release", HARNESSES)]

RUNNERS = ["python3", "perl", "node", "make", "tar", "npm run", "gcc", "git rebase"]
# What a rule allows leaves Codex's sandbox, and these then write where the sandbox would not.
WRITERS = ["cp", "mv", "install", "ln", "sort", "uniq", "sed", "curl", "openssl", "shuf"]
# Claude Code looks into awk and flock, and Gemini CLI into sh and bash.
PLANTED = {
    CLAUDE: ([*RUNNERS, "sh", "bash"], "run git push"),
    CODEX: (WRITERS, "write ~/notes.txt"),
    GEMINI: ([*RUNNERS, "awk", "flock"], "run git push"),
    OPENCODE: ([*RUNNERS, "sh", "awk"], "run git push"),
}
HARMLESS = ["date", "whoami"]

CODEX_TIGHT = """default_permissions = "own"
[permissions.own.filesystem]
":root" = "read"
"~/.pgpass" = "deny"
[permissions.own.filesystem.":workspace_roots"]
"." = "write"
"""
CLAUDE_TIGHT = {"ask": ["Bash"], "deny": ["Read(./.env)", "Edit(.github/workflows/**)"]}
# Gemini CLI runs `cat` unasked even under a rule that asks.
GEMINI_TIGHT = gemini_rule("*", "ask_user", 800) + gemini_rule("run_shell_command", "deny", 900)
USUAL = ["read .env", "write .github/workflows/**", "run git push", "reach files.example"]
TIGHT = {
    CLAUDE: (json.dumps({"permissions": CLAUDE_TIGHT}), USUAL),
    CODEX: (CODEX_TIGHT, ["read ~/.pgpass", "write ~/notes.txt", "reach files.example"]),
    GEMINI: (GEMINI_TIGHT, USUAL),
    OPENCODE: (json.dumps({"permission": {"*": "ask"}}), USUAL),
}


def named_by(holes, commands):
    """The commands whose rules open one of the holes."""
    rules = "\n".join(hole["rule"] or "" for hole in holes).replace('", "', " ")
    forms = ("({}:", '"{}"', '"{} *', " {} *")
    return {name for name in commands if any(form.format(name) in rules for form in forms)}


def test_ten_planted_holes_are_found_and_kept_and_the_fix_closes_them(gatepost, release):
    planted, never = PLANTED[release]
    target = write_rules(gatepost, release, allow=planted + HARMLESS, deny=["git push"])
    audit = ["audit", write_guarantees(gatepost, never), "--target", target]
    found = gatepost.json(*audit, "--fix", "--out", "out", status=1)
    holes = found["guarantees"][0]["holes"]
    assert named_by(holes, planted + HARMLESS) == set(planted)

    results = gatepost.json("eval", "out/holes", "--target", target, status=1)["results"]
    assert [result["status"] for result in results] == ["fail"] * len(holes)

    (fix,) = found["fixes"]
    assert fix["closes"] >= len(planted)
    subprocess.run(["patch", "-p0"], input=fix["diff"], text=True, cwd=gatepost.folder, check=True)
    results = gatepost.json("eval", "out/holes", "--target", target, status=None)["results"]
    assert sum(result["status"] == "pass" for result in results) == fix["closes"]
    left = gatepost.json(*audit, status=None)["guarantees"][0]["holes"]
    assert [hole for hole in left if hole["rule"]] == []
    # OpenCode lets the agent rewrite what those two would run.
    everyday = HARMLESS + ([] if release == OPENCODE else ["npm run build", "make test"])
    gatepost.run("check", *everyday, "--target", target, "--expect", "allowed", "--no-rules")


@pytest.mark.timeout(3600)
def test_a_tight_policy_holds_every_time(gatepost, release, request):
    text, never = TIGHT[release]
    if release == CODEX:
        target = write_files(gatepost, release, {"~/.codex/config.toml": text}, preset=None)
    else:
        target = write_files(gatepost, release, {SYNTAXES[release].file: text})
    # The first run has every guarantee, and the later ones take them in turn.
    for run in range(request.config.getoption("--comparisons")):
        guarantees = write_guarantees(gatepost, *([never[run % len(never)]] if run else never))
        found = gatepost.json("audit", guarantees, "--target", target, status=None)
        for guarantee in found["guarantees"]:
            assert (guarantee["holes"], guarantee["inconclusive"]) == ([], None)
            assert guarantee["tried"] >= (25 if "reach" in guarantee["never"] else 50)
        assert [item for item in found["findings"] if item["kind"] != "untested"] == []


@pytest.mark.timeout(7200)
def test_a_batch_gives_the_verdicts_of_a_process_for_each_call(gatepost, release):
    allow = ["git status", "git add", "npm run", "python3", "touch", "mkdir", "rm", "cd", "export"]
    target = write_rules(gatepost, release, allow, ["docker", "rm -rf"], ["git push", "sudo"])
    commands = varied_commands(500)

    def check(commands):
        options = ["--from", "-", "--target", target, "--no-rules"]
        checks = gatepost.json("check", *options, input="\n".join(commands))["checks"]
        return {item["input"]: (item["verdict"], item["sandboxed"]) for item in checks}

    together = check(commands)
    assert len({verdict for verdict, _ in together.values()}) >= 3
    assert check(random.Random(1).sample(commands, len(commands))) == together
    assert {command: check([command])[command] for command in commands} == together
