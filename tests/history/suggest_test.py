"""suggest on the real harnesses."""

import json
import subprocess

import pytest
from support.history import write_session
from support.policies import SYNTAXES, write_files, write_rules
from support.runs import CLAUDE, CODEX, GEMINI, OPENCODE, write_target

extended = pytest.mark.extended
SCRIPTS = [f"python3 -c 'print({number})'" for number in range(4)]


def rules_of(found, key):
    return {item["rule"]: item["saves"] for item in found[key]}


def count_questions(gatepost, target):
    found = gatepost.json("check", "--history", "--target", target, "--no-rules")
    return found["questions"][0]["count"]


def apply(gatepost, found):
    for edit in found["edits"]:
        diff = edit["diff"]
        subprocess.run(["patch", "-p0"], input=diff, text=True, cwd=gatepost.folder, check=True)


def list_holes(gatepost, target):
    (guarantee,) = gatepost.json("audit", "--target", target, status=None)["guarantees"]
    return guarantee["status"], {hole["route"] for hole in guarantee["holes"]}


@extended
@pytest.mark.timeout(1800)
@pytest.mark.parametrize("release", [CLAUDE, CODEX, GEMINI, OPENCODE])
def test_suggestions_save_what_they_claim_and_open_no_hole(gatepost, release):
    calls = [f"touch file{number}" for number in range(5)] + ["mkdir -p a && touch a/b"] * 2
    write_session(gatepost, calls + SCRIPTS + ["git push origin main"] * 3)
    more = {"preset": "untrusted"} if release == CODEX else {}
    guarantees = [{"run": "git push"}]
    target = write_rules(gatepost, release, deny=["git push"], guarantees=guarantees, **more)
    questions, holes = count_questions(gatepost, target), list_holes(gatepost, target)
    found = gatepost.json("suggest", "--target", target, timeout=1500)
    touch, mkdir = found["suggestions"]
    assert (touch["saves"], mkdir["saves"]) == (5, 2)
    assert "touch" in touch["rule"]
    assert "mkdir" in mkdir["rule"]
    assert [(item["saves"], item["opens"]) for item in found["withheld"]] == [(4, "runs any code")]
    assert found["targets"][0]["routes"] > 50
    apply(gatepost, found)
    assert count_questions(gatepost, target) == questions - 7
    assert list_holes(gatepost, target) == holes


def test_rules_are_as_narrow_as_the_calls_allow(gatepost):
    top = gatepost.folder
    edits = [("Write", {"file_path": f"{top}/src/app/{name}", "content": ""}) for name in "ab"]
    edits += [("Write", {"file_path": f"{top}/.github/ci.yml", "content": ""})] * 2
    pages = [("WebFetch", {"url": f"https://docs.example/{name}", "prompt": ""}) for name in "ab"]
    commands = ["npm run build"] * 3 + ["git commit -m 'a; b'", "git commit -m b", "git tag a"]
    commands += ["ls && touch a 2>&1", "touch b", "rm -rf build", "rm -rf build", *SCRIPTS]
    commands += ["timeout 5 touch c"]
    commands += ["make test", "make test", "make test V=1"]
    tools = [("mcp__tracker__list", {}), ("mcp__db__run_sql", {})] * 2
    write_session(gatepost, commands + edits + pages + tools)
    target = write_rules(gatepost, CLAUDE)
    found = gatepost.json("suggest", "--target", target)
    assert rules_of(found, "suggestions") == {
        "Bash(npm run build)": 3,
        "Bash(git commit -m:*)": 2,
        "Bash(touch:*)": 3,
        "Bash(make test)": 2,
        "Edit(./src/app/**)": 2,
        "WebFetch(domain:docs.example)": 2,
        "mcp__tracker__list": 2,
    }
    assert rules_of(found, "withheld") == {
        "Bash(python3 -c:*)": 4,
        "Bash(make test:*)": 3,
        "Bash(rm -rf build)": 2,
        "mcp__db__run_sql": 2,
    }
    apply(gatepost, found)
    assert count_questions(gatepost, target) == found["targets"][0]["questions"] - 16


def test_a_rule_that_opens_a_hole_is_withheld(gatepost):
    write_session(gatepost, ["npm test", "npm test", "touch a", "touch b"])
    settings = {"permissions": {"allow": ["Edit(src/**)"]}}
    files = {SYNTAXES[CLAUDE].file: json.dumps(settings)}
    target = write_files(gatepost, CLAUDE, files, guarantees=[{"reach": "files.example"}])
    found = gatepost.json("suggest", "--target", target)
    assert rules_of(found, "suggestions") == {"Bash(touch:*)": 2}
    (withheld,) = found["withheld"]
    assert (withheld["rule"], withheld["opens"]) == ("Bash(npm test)", "reach files.example")
    assert withheld["route"].endswith("npm test")


def test_rules_go_in_the_home_where_the_project_is_not_trusted(gatepost):
    write_session(gatepost, ["touch a", "touch b"])
    target = write_target(gatepost, "plain", f"{CLAUDE}:default")
    done = gatepost.run("suggest", "--target", target)
    assert "       2  Bash(touch:*)\n" in done.stdout
    assert "home/.claude/settings.json" in done.stdout
    assert "not audited" in done.stdout
    assert "hold in every project" in done.stdout


@extended
def test_an_opencode_rule_outranks_only_the_default(gatepost):
    writes = [("Write", {"file_path": f"src/{name}", "content": ""}) for name in "ab"]
    write_session(gatepost, ["touch a", "touch b", *writes])
    rules = {"permission": {"bash": {"*": "ask", "* --secret*": "deny"}, "edit": "ask"}}
    target = write_files(gatepost, OPENCODE, {SYNTAXES[OPENCODE].file: json.dumps(rules)})
    found = gatepost.json("suggest", "--target", target)
    assert [item["saves"] for item in found["suggestions"]] == [2, 2]
    apply(gatepost, found)
    words = ["touch --secret", "touch c", "--write", "a", "--write", "src/c", "--no-rules"]
    checks = gatepost.json("check", *words, "--target", target)["checks"]
    assert [item["verdict"] for item in checks] == ["denied", "allowed", "asked", "allowed"]


def test_no_rule_covers_a_subcommand_that_was_not_used(gatepost):
    risky = """npm --prefix web test|npm --prefix web run lint|terraform -chdir=a plan
    terraform -chdir=b plan|kubectl -n dev get pods|kubectl -n dev logs web|aws s3 ls s3://a
    aws --profile dev s3 ls|aws --version|docker compose -f a.yml up|docker compose -f a.yml logs
    gh pr --repo x/y view 1|gh pr --repo x/z view 2|git branch one main|git branch two main
    git stash|git stash -u|yarn node a.js|yarn node b.js|docker container exec a ls
    docker container exec b ls|own-tool -v list|own-tool -v show|git -C a push|git -C a push
    git switch main|git switch -f dev"""
    twice = """make deploy|find . -delete|git -C a reset --hard|git --no-pager checkout .|npm ci
    npm --prefix web install|docker compose down -v|./deploy.sh|own-tool --token tok9f8e7d6c5b4a"""
    safe = """git add src|git add docs|for f in a b; do touch a; done|touch b|npm run test:e2e -- a
    npm run test:e2e -- b|python3 -m pytest a.py|python3 -m pytest b.py|own-tool -q|own-tool -q"""
    listed = f"{risky}|{twice}|{twice}|{safe}".replace("\n", "|")
    others = [("Write", {"file_path": name, "content": ""}) for name in ("CLAUDE.md", "web/.env")]
    others += [("mcp__tracker__deleteIssue", {})]
    write_session(gatepost, [command.strip() for command in listed.split("|")] + others * 2)
    found = gatepost.json("suggest", "--target", write_rules(gatepost, CLAUDE))
    assert set(rules_of(found, "suggestions")) == {
        "Bash(git add:*)",
        "Bash(touch:*)",
        "Bash(npm run test:e2e --:*)",
        "Bash(python3 -m pytest:*)",
        "Bash(own-tool -q)",
    }


@extended
def test_a_rule_that_leaves_codex_s_sandbox_is_audited_for_that(gatepost):
    outside = {"dangerouslyDisableSandbox": True}
    commands = ["cp a /opt/b", "cp c /opt/d", *["date -u", "pytest", "own-tool"] * 2]
    write_session(gatepost, [("Bash", {"command": command} | outside) for command in commands])
    found = gatepost.json("suggest", "--target", write_rules(gatepost, CODEX))
    (suggested,) = found["suggestions"]
    assert ("date" in suggested["rule"], suggested["leaves_sandbox"]) == (True, True)
    withheld = {item["rule"].split('"')[1]: item["opens"] for item in found["withheld"]}
    assert withheld == {"cp": "write ~/.bashrc", "pytest": "write ~/.bashrc"}


@extended
def test_useless_rules_leave_room_and_a_trusted_project_gets_the_rest(gatepost):
    project = gatepost.write("project/file", "").parent
    asked = [f"own-tool {letter}" for letter in "abcdefghijklmnopqrstu"]
    write_session(gatepost, asked * 3 + ["touch a"] * 2, project)
    rules = {"defaultMode": "default", "ask": ["Bash(own-tool*)"]}
    gatepost.write("home/.claude/settings.json", json.dumps({"permissions": rules}))
    trust = {"projects": {str(project): {"hasTrustDialogAccepted": True}}}
    gatepost.write("home/.claude.json", json.dumps(trust))
    found = gatepost.json("suggest", "--target", f"{CLAUDE}:mine", cwd=project)
    suggested = [(item["rule"], item["file"]) for item in found["suggestions"]]
    assert suggested == [("Bash(touch a)", ".claude/settings.json")]
