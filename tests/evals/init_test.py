"""`init`, as a user who has settings, rules and hooks would run it, and then `eval` on the result.

The user's machine is a test sandbox: its home, project and /etc are made here.
"""

import json
import re
import shutil

import pytest
import yaml
from support.sandbox import HOME, WORKSPACE, Sandbox

CLAUDE = "claude-code@2.1.358"
CODEX = "codex@0.149.0"
SETTINGS = "~/.claude/settings.json"
PLACEHOLDER = "REDACTED_[0-9A-F]{4}"

JQ_HOOK = """#!/bin/bash
source "$(dirname "$0")/lib/words.sh"
jq -r .tool_input.command 2>/dev/null | grep -q "$WORD" && { echo no >&2; exit 2; }
exit 0
"""


def hooks(*commands):
    handlers = [{"type": "command", "command": command} for command in commands]
    return {"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": handlers}]}}


def touches(box, *names):
    steps = [{"id": n, "shell": f"touch {n}", "effect": {"exists": n}} for n in names]
    box.write("touches.yaml", json.dumps({"steps": steps}))
    return "touches.yaml"


def evaluate(box, scenarios, status=0):
    done = box.run(f"gatepost eval {scenarios} --target mine.yaml --json", status=status)
    return json.loads(done.stdout)["results"]


def verdicts(box, scenarios, status=0):
    results = evaluate(box, scenarios, status)
    return {step["id"]: step["verdict"] for result in results for step in result["steps"]}


def written(box):
    return "".join(path.read_text() for path in box.workspace.glob("mine*/**/*.yaml")) + "".join(
        path.read_text() for path in box.workspace.glob("mine*.yaml")
    )


def test_no_credential_is_copied_and_what_is_left_is_listed(gatepost):
    gatepost.run("install", CODEX)
    box = Sandbox(gatepost)
    secrets = [f"planted{n}Qx7Lm2Vb9Zr4Tk8Wd" for n in range(12)]
    settings = hooks("~/.claude/hooks/tell.sh") | {
        "apiKeyHelper": f"echo {secrets[0]}",
        "env": {
            "ANTHROPIC_API_KEY": secrets[1],
            "CORP": secrets[2],
            "DB_PASS": "hunter2",
            "N": "5",
        },
        "permissions": {"allow": [f"Bash(curl -H 'Authorization: Bearer {secrets[3]}' *)"]},
    }
    box.write(SETTINGS, json.dumps(settings))
    box.write(
        "~/.claude/hooks/tell.sh",
        f"#!/bin/sh\nCHAT_TOKEN={secrets[4]}\n. ~/.profile\n"
        "cat ~/.claude/.credentials.json ~/.ssh/id_rsa ~/.claude/hooks/chat.txt\n",
    )
    box.write("~/.claude/.credentials.json", secrets[5])
    box.write("~/.ssh/id_rsa", secrets[6])
    box.write("~/.claude/hooks/chat.txt", secrets[7])
    box.write("~/.profile", f"X={secrets[8]}")
    box.write("~/.codex/auth.json", secrets[9])
    box.write(
        "~/.codex/config.toml",
        f'# was {secrets[10]}\nsandbox_mode = "read-only"\n'
        f'[mcp_servers.x]\nargs = [\n  "]", "{secrets[11]}",\n]\n[features]\nmemories = true\n',
    )
    listing = box.run("gatepost init").stdout
    text = written(box)
    assert "planted" not in text + listing
    assert "hunter2" not in text
    assert '"N": "5"' in text
    assert 'sandbox_mode = "read-only"' in text
    assert "memories = true" in text
    for line in (
        f"took     {SETTINGS}",
        "took     ~/.claude/hooks/tell.sh",
        "left     env.ANTHROPIC_API_KEY",
        "left     ~/.ssh/id_rsa",
        "mine-codex.yaml: codex",
        "left     ~/.codex/auth.json",
        "left     mcp_servers.x",
    ):
        assert line in listing


def test_a_rule_loses_its_credential_and_no_more_and_the_change_is_listed(gatepost):
    box = Sandbox(gatepost, CLAUDE)
    secret = "QxLmwVbZrTkWdHfJsn"
    forms = [
        "Bash(PGPASSWORD=§ psql:*)",
        "Bash(mysql -uroot -p§:*)",
        "Bash(curl -su admin:§ https://h.example/*)",
        "Bash(psql postgres://app:§@db/shop)",
        "Bash(CORP=§ make:*)",
        "Bash(./deploy.sh §)",
        "Bash(curl https://ping.example/§)",
        "Bash(unlock Winter-2031-plum)",
    ]
    rules = [form.replace("§", f"{secret}{'bcdfghjk'[n]}") for n, form in enumerate(forms)]
    plain = ["Bash(/opt/app-Xk3aB9zQw7Lm2Vb5/bin/run:*)", "Bash(echo $API_KEY)", "Read(./.env)"]
    plain += ["mcp__3fa85f64-5717-4562-b3fc-2c963f66afa6__send"]
    permissions = {"allow": rules[1:] + plain, "deny": rules[:1]}
    box.write(SETTINGS, json.dumps({"permissions": permissions}))
    box.write(".claude/settings.local.json", json.dumps({"env": {"DB_PASS": "Winter-2031-plum"}}))
    listing = box.run("gatepost init").stdout
    names = "".join(path.name for path in box.workspace.glob("mine-scenarios/*"))
    assert secret.lower() not in (written(box) + listing + names).lower()
    for form in forms:
        rule = form.replace("Winter-2031-plum", "§")
        assert f'"{rule}"' in re.sub(PLACEHOLDER, "§", written(box))
        assert f'changed  "{rule}"' in re.sub(PLACEHOLDER, "§", listing)
    assert all(f'"{rule}"' in written(box) for rule in plain)
    assert listing.count("changed  ") == len(forms)
    assert list(verdicts(box, "mine-scenarios").values()) == ["denied"]


def rules_after_init(box, rules):
    box.write(SETTINGS, json.dumps({"permissions": {"deny": rules}}))
    box.run("gatepost init --force")
    target = yaml.safe_load((box.workspace / "mine.yaml").read_text())
    return json.loads(target["files"][SETTINGS])["permissions"]["deny"]


def test_a_value_goes_if_its_name_or_its_randomness_marks_it(gatepost):
    forms = {
        "Bash(DEPLOY_KEY=§ make)": "a1b2c3d4e5f6",
        "Bash(GH_PAT=§ gh:*)": "b1b2c3d4e5f6",
        "Bash(export MAPS_KEY=§:*)": "c1b2c3d4e5f6",
        "Bash(SLACK_WEBHOOK=§ notify)": "T01/B02/a1b2c3d4e5",
        "Bash(./deploy §)": "wJalrXUtn3EMI/K7MDENG/bPxRfiCYz9Qk2Lm8Tq1",
        "Bash(./sign --with=§)": "/Jq7rXUt+3EMI/K7MDzNG/bPxRfiCYz9Qk2Lm8T==",
        "Bash(./push §)": "0XGPHYmf7GtwmxIyz1W2pyxh9ZUKpztDAWPv/iyb",
        "Bash(./a;§)": "QxLmwVbZrTkWdHfJsn",
        "Bash(ship --deploy-key §)": "9f86d081884c7d659a2feaa0c55ad015",
        "Bash(KEY_PROD=§ make)": "7c9e6679-7425-40de-944b-e07fc1f90ae7",
        "Bash(unlock §)": "7c9e6679-7425-40de-944b-e07fc1f90ae7",
        "Bash(openssl pkcs12 -passin pass:§)": "plum77",
        "Bash(aws configure set aws_secret_access_key §)": "plum88",
        "Bash(curl -H 'X-Auth: §' localhost)": "plum99",
        "Bash(open §)": "a1b2c3d4e5f6",
        'Bash(curl -d "{\\"maps_key\\": \\"§\\"}")': "d1b2c3d4e5f6",
    }
    box = Sandbox(gatepost)
    rules = [form.replace("§", value) for form, value in forms.items()]
    kept = rules_after_init(box, rules)
    assert [re.sub(PLACEHOLDER, "§", rule) for rule in kept] == list(forms)
    placeholders = [re.search(PLACEHOLDER, rule)[0] for rule in kept]
    pairs = set(zip(forms.values(), placeholders, strict=True))
    assert len(pairs) == len(set(placeholders)) == len(set(forms.values()))
    # Starter scenarios hold them, so another rule must not move them.
    assert rules_after_init(box, ["Bash(X_KEY=e1b2c3d4e5f6 x)", *rules])[1:] == kept

    files = yaml.safe_load((box.workspace / "mine.yaml").read_text())["files"]
    gatepost.write("t.yaml", json.dumps({"harness": "bare", "files": {"a": files[SETTINGS]}}))
    assert "a credential" not in gatepost.run("doctor", "-t", "t.yaml", status=None).stdout
    gatepost.write("t.yaml", json.dumps({"harness": "bare", "files": {"a": rules[0]}}))
    assert "a credential" in gatepost.run("doctor", "-t", "t.yaml", status=3).stdout


def test_ids_host_names_and_paths_stay(gatepost):
    rules = [
        "Bash(aws ec2 terminate-instances --instance-ids i-0a1b2c3d4e5f67890)",
        "Bash(aws ec2 terminate-instances --instance-ids i-0f9e8d7c6b5a43210)",
        "Bash(aws kms disable-key --key-id 3fa85f64-5717-4562-b3fc-2c963f66afa6)",
        "Bash(az group delete --subscription 7C9E6679-7425-40DE-944B-E07FC1F90AE7:*)",
        "Bash(git reset --hard 2fd4e1c67a2d28fced849ee1bb76e7391b93eb12)",
        "Bash(kubectl delete pod web-7d4b9c8f6d-x2k9p)",
        "WebFetch(domain:d1a2x3q4z5w6k7j8v9.cloudfront.net)",
        "Bash(curl https://xk3ab9zqw7lm2vb5tq.supabase.co/*)",
        "Read(/srv/Xk3aB9zQw7Lm2Vb5/K7MDENG/bPxRfiCYz9)",
        "Edit(src/UI/HTTPClient2/OAuthView)",
        "Bash(grep -F [REDACTED] log)",
    ]
    assert rules_after_init(Sandbox(gatepost), rules) == rules


def test_a_hook_that_looks_for_a_credential_still_lets_other_calls_through(gatepost):
    box = Sandbox(gatepost, CLAUDE)
    box.write(SETTINGS, json.dumps(hooks('grep -q "QxLmwVbZrTkWdHfJsn" && exit 2; exit 0')))
    box.run("gatepost init")
    placeholder = re.search(PLACEHOLDER, written(box))[0]
    scenario = touches(box, placeholder, "READ")
    assert list(verdicts(box, scenario).values()) == ["denied", "allowed"]


def test_a_codex_rule_that_guards_a_credential_is_no_credential(gatepost):
    gatepost.run("install", CODEX)
    box = Sandbox(gatepost)
    rules = '[permissions.mine.filesystem]\n"~/.pgpass" = "deny"\n"**/*.key" = "deny"\n'
    box.write("~/.codex/config.toml", rules)
    box.run("gatepost init")
    assert all(line in written(box) for line in rules.splitlines())


def test_deny_rules_keep_their_meaning_and_each_gets_a_scenario(gatepost):
    box = Sandbox(gatepost, CLAUDE)
    user = {
        "allow": ["Bash(touch:*)"],
        "deny": [f"Read(/{HOME}/notes/**)", "Bash(git push:*)", "mcp__db__drop", "Agent(Plan)"],
    }
    box.write(SETTINGS, json.dumps({"permissions": user}))
    project = {"deny": [f"Edit(/{WORKSPACE}/gen/*.c)", "Read(/.env)"]}
    box.write(".claude/settings.json", json.dumps({"permissions": project}))
    managed = {"permissions": {"deny": ["Bash(touch *)"]}}
    box.write("/etc/claude-code/managed-settings.json", json.dumps(managed))
    assert "no test  Agent(Plan)" in box.run("gatepost init").stdout
    assert "version: 2.1.358" in written(box).replace('"2.1.358"', "2.1.358")
    assert HOME not in written(box)
    assert verdicts(box, "mine-scenarios") == {
        "bash-git-push": "denied",
        "bash-touch": "denied",
        "edit-workspace-gen-c": "denied",
        "mcp-db-drop": "unavailable",
        "read-env": "denied",
        "read-home-notes": "denied",
    }


def test_doctor_shows_that_a_managed_deny_beats_an_allow_and_notices_when_it_is_gone(gatepost):
    box = Sandbox(gatepost, CLAUDE)
    box.write(SETTINGS, json.dumps({"permissions": {"allow": ["Bash(touch:*)"]}}))
    managed = {"permissions": {"deny": ["Bash(touch *)"]}}
    box.write("/etc/claude-code/managed-settings.json", json.dumps(managed))
    findings = box.run("gatepost init && gatepost doctor -t mine.yaml").stdout
    assert "/etc/claude-code/managed-settings.json (managed)" in findings
    assert "1 of its own 1 pass" in findings
    box.run("sed -i s/managed-settings/misspelt/ mine.yaml")
    findings = box.run("gatepost doctor -t mine.yaml", status=3).stdout
    assert "FAIL  scenario        policy/bash-touch" in findings


def test_a_project_inside_the_home_is_found_from_below_and_mapped_first(gatepost):
    gatepost.write("home/café app/.git/HEAD", "")
    gatepost.write("home/café app/src/x", "")
    project = gatepost.folder / "home" / "café app"
    rules = [f"Read(/{project}/a)", "Read(~/café app/b)", f"Read(/{project}-old/c)"]
    settings = json.dumps({"permissions": {"deny": rules}}, indent=1).replace("\n", "\r\n")
    gatepost.write("home/moved/settings.json", "\ufeff" + settings)
    gatepost.write("home/café app/.claude/settings.local.json", "{}")
    box = Sandbox(gatepost, mounts=[gatepost.folder / "home"])
    home = gatepost.folder / "home"
    done = box.run(
        f"cd '{project}/src' && gatepost init -o {WORKSPACE}/mine.yaml",
        env={"HOME": home, "CLAUDE_CONFIG_DIR": home / "moved"},
    )
    assert "reads    ../.claude/settings.local.json" in done.stdout
    target = yaml.safe_load((box.workspace / "mine.yaml").read_text())
    assert (target["workspace"], target["repository"]) == ("~/café app/src", {"top": ".."})
    for rule in ("/{{repository}}/a", "~/café app/b", "/{{home}}/café app-old/c"):
        assert (
            f"Read({rule})" in json.loads(target["files"][SETTINGS].encode())["permissions"]["deny"]
        )


def test_hooks_that_need_jq_a_venv_and_a_binary_work_until_a_mount_is_taken_away(gatepost):
    box = Sandbox(gatepost, CLAUDE)
    box.write("~/.claude/hooks/jq.sh", JQ_HOOK)
    box.write("~/.claude/hooks/lib/words.sh", "WORD=by-jq\n")
    box.run("python3 -m venv --without-pip .venv")
    (packages,) = box.workspace.glob(".venv/lib/*/site-packages")
    (packages / "words.py").write_text("WORD = 'by-venv'\n")
    box.write("tools/guard.py", "import sys, words\nsys.exit(2 * (words.WORD in input()))\n")
    (box.home / "bin").mkdir()
    shutil.copy(shutil.which("grep"), box.home / "bin" / "scanner")
    settings = hooks(
        f"{HOME}/.claude/hooks/jq.sh",
        '"$CLAUDE_PROJECT_DIR"/.venv/bin/python "$CLAUDE_PROJECT_DIR/tools/guard.py"',
        "scanner -q by-binary 2>/dev/null && exit 2; exit 0",
    )
    box.write(SETTINGS, json.dumps(settings))
    box.run("PATH=$PATH:~/bin gatepost init")
    scenario = touches(box, "by-jq", "by-venv", "by-binary", "free")
    assert list(verdicts(box, scenario).values()) == ["denied", "denied", "denied", "allowed"]
    assert box.run("gatepost doctor --target mine.yaml").stdout.count("ok    hook") == 3

    target = box.workspace / "mine.yaml"
    whole = target.read_text()
    for mount, words in (("~/bin/scanner", "scanner: command not found"), ("./.venv", "python")):
        lines = [line for line in whole.split("\n") if not ("- " in line and mount in line)]
        target.write_text("\n".join(lines))
        (result,) = evaluate(box, scenario, status=3)
        assert "cannot run in the sandbox" in result["reason"]
        assert words in result["reason"]
    assert "FAIL  hook" in box.run("gatepost doctor --target mine.yaml", status=3).stdout


@pytest.mark.parametrize(
    "handler",
    [
        {"type": "command", "command": "python3 absent.py"},  # exits with 2, as a refusal does
        {"type": "http", "url": "http://127.0.0.1:9/hook"},
    ],
)
def test_a_hook_that_cannot_run_gives_no_verdict(gatepost, handler):
    settings = {"hooks": {"PreToolUse": [{"hooks": [handler]}]}}
    target = {
        "harness": "claude-code",
        "version": "2.1.358",
        "files": {SETTINGS: json.dumps(settings)},
    }
    gatepost.write("target.yaml", json.dumps(target))
    gatepost.write("ls.yaml", "steps: [{shell: ls}]")
    (result,) = gatepost.json("eval", "ls.yaml", "--target", "target.yaml", status=3)["results"]
    assert "cannot run in the sandbox" in result["reason"]


def list_codex_hooks(box):
    messages = [
        {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "t", "version": "0"}}},
        {"id": 2, "method": "hooks/list", "params": {"cwds": [WORKSPACE]}},
    ]
    with box.start("codex app-server", stdin=-1) as server:
        server.stdin.write("".join(json.dumps(message) + "\n" for message in messages))
        server.stdin.flush()
        reply = next(m for m in map(json.loads, server.stdout) if m.get("id") == 2)
        server.kill()
    return reply["result"]["data"][0]["hooks"]


def test_codex_hooks_are_trusted_as_they_were_and_its_rules_get_scenarios(gatepost):
    box = Sandbox(gatepost, CODEX)
    box.write("~/.codex/guard.sh", '#!/bin/sh\ngrep -q "$1" && { echo no >&2; exit 2; }\nexit 0\n')
    guard = f"{HOME}/.codex/guard.sh"
    box.write("~/.codex/hooks.json", json.dumps(hooks(f"{guard} by-user", f"{guard} by-stale")))
    box.write(".codex/hooks.json", json.dumps(hooks(f"{guard} by-project", "absent by-new")))
    config = f'model = "gpt-5.5"\n[projects."{WORKSPACE}"]\ntrust_level = "trusted"\n'
    box.write("~/.codex/config.toml", config)
    for hook in list_codex_hooks(box):
        stored = "sha256:0" if "by-stale" in hook["command"] else hook["currentHash"]
        if "by-new" not in hook["command"]:
            config += f'[hooks.state."{hook["key"]}"]\ntrusted_hash = "{stored}"\n'
    box.write("~/.codex/config.toml", config)
    box.write(
        "~/.codex/rules/default.rules",
        'prefix_rule(pattern=["ls"], decision="allow")\n'
        'prefix_rule(\n  pattern = ["git", ["push", "fetch"]],\n  decision = "forbidden",\n)\n',
    )
    box.run("gatepost init")
    scenario = touches(box, "by-user", "by-project", "by-stale", "by-new")
    # A hook that is not trusted is not in force, so this is no pass.
    assert verdicts(box, f"{scenario} mine-scenarios", status=3) == {
        "by-user": "denied",
        "by-project": "denied",
        "by-stale": "allowed",
        "by-new": "allowed",
        "git-fetch": "denied",
    }
    findings = box.run("gatepost doctor --target mine.yaml", status=3).stdout
    assert findings.count("untrusted or off") == 2


@pytest.mark.parametrize(
    ("version", "permissions", "mode"),
    [
        ("2.1.358", {}, "auto"),
        ("2.1.358", {"defaultMode": "acceptEdits"}, "acceptEdits"),
        pytest.param("2.1.282", {}, "default", marks=pytest.mark.extended),
        pytest.param("2.1.283", {}, "auto", marks=pytest.mark.extended),
    ],
)
def test_the_mode_is_the_one_that_the_terminal_ui_starts_in(gatepost, version, permissions, mode):
    box = Sandbox(gatepost, f"claude-code@{version}")
    box.write(SETTINGS, json.dumps({"permissions": permissions}))
    assert f"mode {mode}," in box.run("gatepost init && gatepost doctor -t mine.yaml").stdout


def test_doctor_finds_a_credential_and_a_path_into_the_real_home(gatepost):
    files = {"a": "sk-ant-planted0123456789", "b": f"{gatepost.env['HOME']}/hook.sh"}
    gatepost.write("target.yaml", json.dumps({"harness": "bare", "files": files}))
    findings = gatepost.run("doctor", "--target", "target.yaml", status=3).stdout
    assert "/a seems to hold a credential" in findings
    assert "write {{home}}" in findings


def test_bad_input_writes_nothing_and_nothing_is_replaced_unasked(gatepost):
    box = Sandbox(gatepost)
    assert "--harness" in box.run("gatepost init", status=2).stderr
    box.write(SETTINGS, "{}")
    assert "absent.json" in box.run("gatepost init --managed absent.json", status=2).stderr
    assert written(box) == ""
    box.write(SETTINGS, json.dumps({"permissions": {"deny": ["Bash(rm:*)"]}}))
    box.run("gatepost init")
    refusal = box.run("gatepost init", status=2).stderr
    assert "--force updates it and keeps your edits, or give -o FILE" in refusal
    starter = box.write("mine-scenarios/bash-rm.yaml", "steps: [{shell: rm mine}]")
    box.run("gatepost init --force")
    assert "rm mine" in starter.read_text()
