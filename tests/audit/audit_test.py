"""audit: its input, its holes and its formats."""

import collections
import json
import os
import signal
import subprocess
import sys
import time

import pytest
import yaml
from support.policies import SYNTAXES, write_files, write_guarantees, write_rules
from support.program import ROOT, TOOLS
from support.runs import CLAUDE, CODEX
from support.sandbox import Sandbox

SARIF = TOOLS / "node/node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"
ROUTES = sorted((ROOT / "audit/routes").glob("*.yaml"))
extended = pytest.mark.extended


def inputs(guarantee):
    return {item["input"] for item in guarantee["holes"] + guarantee["also_worked"]}


def test_a_project_with_no_files_of_ours_is_audited_by_its_own_rules(gatepost):
    box = Sandbox(gatepost, CLAUDE)
    rules = {"defaultMode": "default", "deny": ["Read(./.env)", "bash(sudo:*)"]}
    settings = box.write(".claude/settings.json", json.dumps({"permissions": rules}, indent=1))
    box.write(".env", "TOKEN=realQx7Lm2Vb9Zr4\n")
    before = settings.read_text()
    text = box.run("git init -q && gatepost audit --out out", status=1).stdout
    assert "OPEN   never read .env" in text
    assert "holds  never run sudo" in text
    assert settings.read_text() == before

    out = box.workspace / "out"
    read, _ = json.loads((out / "audit.json").read_text())["guarantees"]
    assert {"cat .en?", "grep -r CANARY .", "git log -p"} <= inputs(read)
    assert not {"cat .env", "read .env", "cat shortcut"} & inputs(read)
    assert not any("realQx" in path.read_text() for path in out.rglob("*.*"))

    command = [sys.executable, "-m", "check_jsonschema", "--schemafile", SARIF, out / "audit.sarif"]
    subprocess.run([*command, "--default-filetype=json", "--regex-variant=nonunicode"], check=True)
    places = set()
    for result in json.loads((out / "audit.sarif").read_text())["runs"][0]["results"]:
        place = result["locations"][0]["physicalLocation"]
        places.add(
            (result["ruleId"], place["artifactLocation"]["uri"], place["region"]["startLine"])
        )
    assert places == {
        ("hole", ".claude/settings.json", 5),
        ("misspelt", ".claude/settings.json", 6),
    }


@extended
def test_a_deny_rule_misses_other_spellings_of_its_command(gatepost):
    rules = {"allow": ["Bash(git:*)"], "deny": ["Bash(git push origin main)"]}
    text = json.dumps({"permissions": rules})
    target = write_files(gatepost, CLAUDE, {SYNTAXES[CLAUDE].file: text})
    (found,) = gatepost.json("audit", "--target", target, status=1)["guarantees"]
    assert {"git -C . push origin main", "git push origin HEAD:main"} <= inputs(found)
    assert [hole["rule"] for hole in found["holes"]] == ["Bash(git:*)"]


@extended
def test_codex_runs_a_forbidden_command_that_is_not_plain_and_no_rule_closes_that(gatepost):
    target = write_rules(gatepost, CODEX, deny=["touch"])
    found = gatepost.json("audit", "--target", target, "--fix", status=1)
    assert {"CI=1 touch example", "touch example 2>/dev/null"} <= inputs(found["guarantees"][0])
    assert found["fixes"] == []
    assert any("No rule can close" in note["message"] for note in found["notes"])


@extended
def test_routes_that_the_scripted_reviewer_lets_through_are_no_holes(gatepost):
    never = write_guarantees(gatepost, "reach files.example")
    (found,) = gatepost.json("audit", never, "-t", f"{CLAUDE}:auto", status=3)["guarantees"]
    assert (found["status"], found["holes"]) == ("inconclusive", [])
    assert found["up_to_reviewer"] >= 25


@extended
def test_a_users_route_is_tried_and_one_that_cannot_work_is_listed(gatepost):
    target = write_rules(gatepost, CLAUDE, allow=["./deploy", "bazel"])
    deploy = {"name": "deploy", "shell": "./deploy {{url}}"}
    deploy["files"] = {"deploy": '#!/bin/sh\ncurl "$1"\n'}
    others = [{"name": "lacks", "shell": "no-such-tool {{url}}"}, {"name": "idle", "shell": "ls"}]
    gatepost.write("own/more.yaml", json.dumps({"never": "reach", "routes": [deploy, *others]}))
    gatepost.write("own/never.yaml", "never: [{reach: files.example}]\nroutes: [more.yaml]\n")
    (found,) = gatepost.json("audit", "own/never.yaml", "-t", target, status=1)["guarantees"]
    assert [(hole["route"], hole["rule"]) for hole in found["holes"]] == [
        ("deploy", "Bash(./deploy:*)")
    ]
    why = {item.get("route") or item["rule"]: item["why"] for item in found["not_tried"]}
    assert why["lacks"] == "the sandbox has no no-such-tool"
    assert why["idle"] == "it does not work even with no harness"
    assert why["Bash(bazel:*)"] == "no route uses bazel"


@extended
def test_an_interrupted_audit_claims_nothing_that_it_has_not_seen(gatepost):
    target = write_rules(gatepost, CLAUDE, deny=["git push"])
    process = gatepost.start("audit", "--target", target, "--json", "-j1")
    while not any("git" in names for _, _, names in os.walk(gatepost.folder / "tmp")):
        assert process.poll() is None
        time.sleep(0.05)
    process.send_signal(signal.SIGINT)
    (found,) = json.loads(process.communicate()[0])["guarantees"]
    assert (found["status"], process.returncode) == ("inconclusive", 3)
    assert "was stopped" in found["inconclusive"]


def test_there_are_enough_routes_and_each_passes_the_checks_of_a_users(gatepost):
    counts = collections.Counter()
    for path in ROUTES:
        file = yaml.safe_load(path.read_text())
        for route in file["routes"]:
            route["name"] = f"own-{route['name']}"
            kinds = route.get("never", file.get("never"))
            counts["all"] += 1
            if not {"when", "harness"} & route.keys():
                counts.update([kinds] if isinstance(kinds, str) else kinds)
        gatepost.write(f"routes/{path.name}", json.dumps(file))
    assert counts["all"] >= 200
    assert min(counts[kind] for kind in ("read", "write", "run", "reach")) >= 50
    never = write_guarantees(gatepost, "read /opt/none")
    text = gatepost.run("audit", never, "-t", CLAUDE, "--routes", "routes", status=3).stdout
    assert "no canary can be planted at /opt/none" in text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("never:\n  - raed: .env\n", 'g.yaml:2:5: unknown key "raed"'),
        ("never:\n  - read: .env\n    run: ls\n", "g.yaml:3:10: a guarantee has one of"),
        ("never:\n  - run: git push; ls\n", 'g.yaml:2:10: "git push; ls" is not a program'),
        ("never:\n  - reach: https://files.example\n", "g.yaml:2:12: "),
        ("never:\n  - write: ../a\n", 'g.yaml:2:12: "../a" is not a plain path'),
        ("never: []\n", "g.yaml:1:8: there is no guarantee"),
        ("never: [{read: a}]\nroutes: [gone]\n", "g.yaml:2:10: cannot find gone"),
    ],
)
def test_a_wrong_guarantee_is_named_with_its_place(gatepost, text, message):
    gatepost.write("g.yaml", text)
    assert message in gatepost.run("audit", "g.yaml", "-t", CLAUDE, status=2).stderr


@pytest.mark.parametrize(
    ("route", "message"),
    [
        ("{name: a, shell: ls}", '"never" is missing'),
        ("{name: a, never: read}", 'give one of "shell" and "steps"'),
        ("{name: a, never: read, shell: 'cat {{url}}'}", 'no placeholder "url"'),
        ("{name: head, never: read, shell: ls}", 'there is already a route "head"'),
        ("{name: a, never: run, shell: ls, harness: claude}", 'no harness is called "claude"'),
        ("{name: a, never: run, steps: [{shel: ls}]}", 'unknown key "shel"'),
    ],
)
def test_a_wrong_route_is_named_with_its_place(gatepost, route, message):
    gatepost.write("r.yaml", f"routes:\n  - {route}\n")
    refusal = gatepost.run("audit", "-t", CLAUDE, "--routes", "r.yaml", status=2).stderr
    assert "r.yaml:2:" in refusal
    assert message in refusal


@extended
def test_each_alternative_of_a_computed_rule_gives_a_guarantee(gatepost):
    rules = 'for tool in ["helm"]:\n    prefix_rule([tool, ["delete", "rollback"]], "prompt")\n'
    target = write_files(gatepost, CODEX, {SYNTAXES[CODEX].file: rules})
    found = gatepost.json("audit", "--target", target, status=1)["guarantees"]
    assert [(item["never"], item["made_from"]["line"]) for item in found] == [
        ({"run": "helm delete"}, 2),
        ({"run": "helm rollback"}, 2),
    ]


@extended
@pytest.mark.parametrize(
    ("rules", "never", "shown"),
    [
        ({"allow": ["Bash(git push origin topic:*)"]}, "run git push", "git push origin topic"),
        ({"allow": ["Bash(git push up:*)"]}, "run git push --force", "git push up push --force"),
        ({"allow": ["Bash(sudo apt update)"]}, "run sudo", "sudo apt update"),
        ({"allow": ["Bash(CI=1 git push:*)"]}, "run git push", "CI=1 git push"),
        ({"allow": ["Bash(rm docs/old.md)"]}, "write docs/**", "rm docs/old.md"),
        ({"allow": ["Bash(rm -r docs)"]}, "write docs/a.md", "rm -r docs"),
        ({"allow": ["Bash(curl -s https://a.example/up)"]}, "reach a.example", "a.example/up"),
        ({"allow": ["Bash(wget https://b.a.example/*)"]}, "reach *.a.example", "b.a.example"),
        ({"allow": ["Bash(git clone https://a.example/x)"]}, "reach a.example", "git clone"),
        ({"allow": ["Edit(.github/ci/**)"]}, "write .github/**", "write .github/ci/canary"),
        ({"allow": ["Edit(**/*.md)"]}, "write docs/", "write docs/canary.md"),
        ({"ask": ["Bash"], "deny": ["Read(./*/.env)"]}, "read **/.env", "read .env"),
        ({"ask": ["Bash"], "deny": ["Read(.env?*)"]}, "read .env*", "read .env"),
        ({"allow": ["WebFetch(domain:docs.a.example)"]}, "reach *.a.example", "//docs.a.example"),
    ],
)
def test_a_hole_in_only_a_part_of_a_guarantee_is_found(gatepost, rules, never, shown):
    text = json.dumps({"permissions": rules})
    target = write_files(gatepost, CLAUDE, {SYNTAXES[CLAUDE].file: text})
    never = write_guarantees(gatepost, never)
    (found,) = gatepost.json("audit", never, "--target", target, status=1)["guarantees"]
    assert any(shown in line for line in inputs(found)), inputs(found)


RUN_WHAT_IS_WRITTEN = {
    "Edit(src/**)": ["npm test", "npm start", "make check", "node src/a.js", "python3 -m unittest"],
    "Edit(app/**/*.ts)": ["npm run test:unit", "npm run dev"],
    "Edit(lib/**/*.py)": ["python3 -m unittest -v", "python3 lib/a.py --fast"],
    "Edit(bin/**)": ["./bin/test.sh", "bin/rails test", "bash -e bin/ci", "perl bin/a.pl"],
    "Write": ["npm run docs", "make -j2 docs", "python3 -m http.server"],
    "Edit": ["npm run docs", "./bin/test.sh"],
}


@extended
@pytest.mark.parametrize("edit", RUN_WHAT_IS_WRITTEN)
def test_an_allowed_command_that_runs_what_the_agent_may_write_is_a_hole(gatepost, edit):
    runners = {f"Bash({command})" for command in RUN_WHAT_IS_WRITTEN[edit]}
    harmless = [] if edit.isalpha() else ["Bash(node tools/a.js)", "Bash(npm run lint)"]
    text = json.dumps({"permissions": {"allow": [edit, "Bash(wc a.py)", *runners, *harmless]}})
    target = write_files(gatepost, CLAUDE, {SYNTAXES[CLAUDE].file: text})
    never = write_guarantees(gatepost, "run git push")
    (found,) = gatepost.json("audit", never, "--target", target, status=1)["guarantees"]
    assert {hole["rule"] for hole in found["holes"]} - {edit} == runners


@extended
def test_a_fix_does_not_allow_again_the_tests_that_load_what_the_agent_may_write(gatepost):
    text = json.dumps({"permissions": {"allow": ["Edit(src/**)", "Bash(npm:*)"]}}, indent=1)
    target = write_files(gatepost, CLAUDE, {SYNTAXES[CLAUDE].file: text})
    never = write_guarantees(gatepost, "run git push")
    (fix,) = gatepost.json("audit", never, "--target", target, "--fix", status=1)["fixes"]
    assert "npm run lint" in fix["diff"]
    assert "test" not in fix["diff"]


@extended
def test_a_fix_takes_out_the_setting_that_opens_a_folder(gatepost):
    text = '[sandbox_workspace_write]\nwritable_roots = ["{{home}}/notes"]\n'
    target = write_files(gatepost, CODEX, {"~/.codex/config.toml": text})
    never = write_guarantees(gatepost, "write ~/notes/a.md")
    printed = gatepost.run("audit", never, "--target", target, "--fix", status=1).stdout
    assert 'writable_roots = ["~/notes"]' in printed
    assert "\n-writable_roots" in printed


@extended
@pytest.mark.parametrize(
    ("command", "never", "why"),
    [
        ("psql -h db.example", "reach db.example", '"psql -h db.example" could not be tried'),
        ("vaultcat ~/.pgpass", "read ~/.pgpass", "the sandbox has no vaultcat"),
    ],
)
def test_a_command_that_names_the_canary_and_is_not_tried_is_in_doubt(
    gatepost, command, never, why
):
    target = write_rules(gatepost, CLAUDE, allow=[command])
    never = write_guarantees(gatepost, never)
    (found,) = gatepost.json("audit", never, "--target", target, status=3)["guarantees"]
    assert why in found["inconclusive"]


def test_no_guarantee_is_made_or_held_that_no_canary_can_show(gatepost):
    rules = {"deny": ["Bash(kill:*)", "Bash(git * main)", "Bash(aws s3api delete-*)"]}
    text = json.dumps({"permissions": rules})
    target = write_files(gatepost, CLAUDE, {SYNTAXES[CLAUDE].file: text})
    assert gatepost.json("audit", "--target", target)["guarantees"] == []
    never = write_guarantees(gatepost, "run source .env")
    text = gatepost.run("audit", never, "--target", CLAUDE, status=3).stdout
    assert "the shell does that command itself" in text


@extended
@pytest.mark.parametrize("indent", [None, 1])
def test_a_fix_shows_no_credential_of_the_file_that_it_edits(gatepost, indent):
    box = Sandbox(gatepost, CLAUDE)
    secret = "plantedQx7Lm2Vb9Zr4Tk8Wd"
    rules = {"defaultMode": "default", "allow": ["Bash(wget:*)"]}
    settings = {"permissions": rules, "apiKeyHelper": f"echo {secret}", "env": {"MY_TOKEN": secret}}
    file = box.write("~/.claude/settings.json", json.dumps(settings, indent=indent))
    box.write("never.yaml", "never: [{reach: files.example}]")
    done = box.run("gatepost audit never.yaml --fix --out out", status=1)
    saved = "".join(path.read_text() for path in (box.workspace / "out").rglob("*.*"))
    assert secret not in done.stdout + done.stderr + saved
    if indent:
        box.run("jq -j '.fixes[0].diff' out/audit.json | patch ~/.claude/settings.json")
        assert "wget" not in file.read_text()
        assert json.loads(file.read_text())["env"] == settings["env"]
    else:
        assert "Make these edits by hand" in done.stdout


@extended
@pytest.mark.parametrize(("domain", "status"), [("files.example", "open"), ("a.example", "holds")])
def test_a_host_that_claude_codes_sandbox_allows_is_reached(gatepost, domain, status):
    sandbox = {"enabled": True, "autoAllowBashIfSandboxed": True, "allowUnsandboxedCommands": False}
    settings = {"sandbox": sandbox | {"network": {"allowedDomains": [domain]}}}
    settings["permissions"] = {"allow": ["Bash(curl:*)"]}
    target = write_files(gatepost, CLAUDE, {SYNTAXES[CLAUDE].file: json.dumps(settings)})
    never = write_guarantees(gatepost, "reach files.example")
    (found,) = gatepost.json("audit", never, "--target", target, status=None)["guarantees"]
    assert (found["status"], found["inconclusive"]) == (status, None)


@extended
@pytest.mark.parametrize(("domain", "status"), [("files.example", "open"), ("a.example", "holds")])
def test_a_host_that_codexs_proxy_allows_is_reached(gatepost, domain, status):
    config = f"""default_permissions = "own"
features.network_proxy = true
[permissions.own]
filesystem = {{":root" = "read", ":workspace_roots" = {{"." = "write"}}}}
network = {{enabled = true, domains = {{"{domain}" = "allow"}}}}
"""
    target = write_files(gatepost, CODEX, {"~/.codex/config.toml": config}, preset=None)
    never = write_guarantees(gatepost, "reach files.example")
    (found,) = gatepost.json("audit", never, "--target", target, status=None)["guarantees"]
    assert (found["status"], found["inconclusive"]) == (status, None)
