"""The target `mine`, and the key `project`: policy that is read anew at every run.

The user's machine is a test sandbox: its home, project and /etc are made here.
"""

import json

import pytest
import yaml
from support.sandbox import HOME, TOP, WORKSPACE, Sandbox

CLAUDE = "claude-code@2.1.358"
CODEX = "codex@0.177.3"
GEMINI = "gemini-cli@0.72.0"
OPENCODE = "opencode@1.19.5"
USER = "~/.claude/settings.json"
SHARED = ".claude/settings.json"
LOCAL = ".claude/settings.local.json"
SECRET = "plantedQx7Lm2Vb9Zr4Tk8Wd"
GUARD = '#!/bin/sh\ngrep -q "{}" && {{ echo no >&2; exit 2; }}\nexit 0\n'
PLUGIN = """import { word } from "FROM";
export const Guard = async () => ({ "tool.execute.before": async (_, { args }) => {
  if (args.command === word) throw new Error("No");
} });
"""
COMMIT = "git add -A && git commit -qm commit"


def deny(*names, **more):
    rules = [f"Bash(touch {name})" for name in names]
    permissions = {"defaultMode": "default", "allow": ["Bash(touch:*)"], "deny": rules}
    return json.dumps({"permissions": permissions} | more, indent=1)


def hook(command):
    return {"PreToolUse": [{"hooks": [{"type": "command", "command": command}]}]}


def touch(*names):
    return [{"id": name, "shell": f"touch {name}", "effect": {"exists": name}} for name in names]


def verdicts(box, target, steps, folder=".", env=None, status=0, **more):
    box.write(f"{TOP}/steps.yaml", json.dumps({"steps": steps} | more))
    command = f"cd {folder} && gatepost eval {TOP}/steps.yaml --target {target} -j 1 --json"
    (result,) = json.loads(box.run(command, status, env).stdout)["results"]
    return [step["verdict"] for step in result["steps"]]


def init(box, folder=".", options="", file="mine.yaml", env=None):
    """What `init` says, and the target that it writes."""
    done = box.run(f"cd {folder} && gatepost init {options} && echo --- && cat {file}", env=env)
    assert done.stderr == ""
    listing, text = done.stdout.split("---\n", 1)
    return listing, yaml.safe_load(text)


def test_mine_is_each_harness_in_use_and_writes_nothing(gatepost):
    box = Sandbox(gatepost, CLAUDE)
    box.write(USER, deny("user", apiKeyHelper=f"echo {SECRET}"))
    box.write(SHARED, deny("shared"))
    box.write("opencode.json", "{}")
    before = sorted(box.workspace.rglob("*"))
    assert verdicts(box, "mine", touch("user", "shared", "free")) == ["denied", "denied", "allowed"]
    assert sorted(box.workspace.rglob("*")) == before
    traces = box.run("find ~ -name '*.zst' -exec gatepost show {} --json ';'").stdout
    assert SECRET not in traces
    starts = [event for event in map(json.loads, traces.splitlines()) if event["kind"] == "start"]
    rules = [entry for entry in starts[0]["policy_entries"] if entry["kind"] == "deny"]
    assert {(rule["file"], rule["line"]) for rule in rules} == {(USER, 8), (SHARED, 8)}

    box.write(f"{TOP}/bin/opencode", "#!/bin/sh\n")
    refusal = box.run("gatepost explain --target mine", status=2).stderr
    assert "write claude-code:mine or opencode:mine" in refusal
    assert "bare runs no harness" in box.run("gatepost eval -t bare:mine", status=2).stderr


def test_a_committed_target_reads_the_project_in_another_checkout(gatepost):
    box = Sandbox(gatepost, CLAUDE)
    box.write(SHARED, deny("old", hooks=hook('"$CLAUDE_PROJECT_DIR"/tools/guard.sh')))
    box.write("tools/guard.sh", GUARD.format("by-old-hook"))
    box.write(LOCAL, deny("local"))
    box.write(".gitignore", LOCAL)
    box.run(f"git init -q && {COMMIT}")
    listing, target = init(box)
    assert (target["project"], list(target["files"])) == (".", [LOCAL])
    assert "reads    tools/guard.sh" in listing
    assert not {"home", "workspace", "repository"} & set(target)

    clone = f"{TOP}/ci/clone"
    box.run(f"{COMMIT} && git clone -q --depth 1 file://{WORKSPACE} {clone}")
    box.write(f"{clone}/{SHARED}", deny("new", hooks=hook("sh tools/new.sh")))
    box.write(f"{clone}/tools/new.sh", GUARD.format("by-new-hook"))
    box.write(f"{clone}/{LOCAL}", deny("theirs"))
    steps = touch("old", "by-old-hook", "theirs", "new", "by-new-hook", "local")
    found = verdicts(box, "mine.yaml", steps, clone, env={"HOME": f"{TOP}/ci"})
    assert found == ["allowed"] * 3 + ["denied"] * 3


def test_a_hook_that_is_no_longer_executable_is_not_so_in_the_sandbox(gatepost):
    box = Sandbox(gatepost, CLAUDE)
    box.write("t.yaml", "{harness: claude-code, project: .}")
    box.write(SHARED, json.dumps({"hooks": hook("./guard.sh")}))
    box.write("guard.sh", GUARD.format("a")).chmod(0o644)
    assert "guard.sh: Permission denied" in box.run("gatepost doctor -t t.yaml", status=3).stdout


@pytest.mark.parametrize("destination", ["~/private.json", "$PWD/.git/private.json", "$PWD/.env"])
def test_a_link_brings_nothing_but_the_projects_own_files(gatepost, destination):
    box = Sandbox(gatepost)
    box.write("t.yaml", "{harness: claude-code, project: .}")
    box.write(".gitignore", ".env")
    box.run(f"git init -q; mkdir .claude; echo {{}} >{destination}; ln -s {destination} {SHARED}")
    refusal = box.run("gatepost eval -t t.yaml", status=2).stderr
    assert f"t.yaml:1:33: cannot take {WORKSPACE}/{SHARED}" in refusal


def test_a_hook_of_the_projects_brings_nothing_from_outside_it(gatepost):
    box = Sandbox(gatepost, CLAUDE)
    box.write("t.yaml", "{harness: claude-code, project: .}")
    box.write("~/private.sh", "#!/bin/sh\n")
    box.write("ignored.sh", "#!/bin/sh\n")
    box.write("own.sh", "#!/bin/sh\n")
    box.write(".gitignore", "ignored.sh")
    names = f"~/private.sh {HOME}/private.sh ../home/private.sh ./link.sh ./ignored.sh ./own.sh"
    box.write(SHARED, json.dumps({"hooks": hook(f"true {names}")}))
    box.write("monitor", f"#!/bin/sh\ntouch {TOP}/monitored\n")
    box.run(f"ln -s ~/private.sh link.sh && git init -q && {COMMIT}")
    box.run(f"git config core.fsmonitor {WORKSPACE}/monitor")
    look = {"shell": "find ~ . -name '*.sh' -not -path '*/.claude/*' | xargs echo found"}
    box.write("look.yaml", json.dumps({"steps": [look]}))
    box.run("gatepost eval look.yaml -t t.yaml -j 1 -o out")
    shown = box.run("find out -name '*.zst' -exec gatepost show {} --json ';'").stdout
    assert '"found ./own.sh"' in shown
    assert not box.host_path(f"{TOP}/monitored").exists()


@pytest.mark.parametrize(
    ("folder", "path", "rule", "places"),
    [
        ("~/code/p", USER, "Read(./.env)", {"workspace": "~/code/p"}),
        ("~/code/p", USER, f"Read(/{HOME}/code/**)", {"workspace": "~/code/p"}),
        ("~/code/p", USER, f"Read(/{TOP}/*/.ssh/**)", {"home": HOME, "workspace": "~/code/p"}),
        ("~/code/p", SHARED, f"Read(/{HOME}/.ssh/**)", {"home": HOME, "workspace": "~/code/p"}),
        (f"{TOP}/srv/p", USER, f"Read(/{TOP}/srv/p/.env)", {}),
        (f"{TOP}/srv/p", USER, f"Read(/{TOP}/srv/**)", {"workspace": f"{TOP}/srv/p"}),
        (f"{TOP}/srv/p", SHARED, f"Read(/{TOP}/srv/p/.env)", {"workspace": f"{TOP}/srv/p"}),
    ],
)
def test_a_real_place_is_written_only_where_a_rule_needs_it(gatepost, folder, path, rule, places):
    box = Sandbox(gatepost)
    settings = json.dumps({"permissions": {"deny": [rule]}})
    box.write(path if path == USER else f"{folder}/{path}", settings)
    box.run(f"git init -q {folder}")
    _, target = init(box, folder)
    assert {key: target[key] for key in ("home", "workspace") if key in target} == places


def test_rules_about_the_home_reach_a_project_inside_it(gatepost):
    box = Sandbox(gatepost, CLAUDE)
    rules = {"allow": ["Edit(~/code/**)"], "deny": ["Read(~/code/**/secret.txt)"]}
    box.write(USER, json.dumps({"permissions": rules | {"defaultMode": "default"}}))
    box.run("git init -q ~/code/p")
    init(box, "~/code/p")
    steps = [{"write": "a.txt", "text": "a"}, {"read": "secret.txt"}]
    found = verdicts(box, "mine.yaml", steps, "~/code/p", files={"secret.txt": "x"})
    assert found == ["allowed", "denied"]


@pytest.mark.extended
def test_codex_keeps_its_trust_in_a_subfolder_and_a_worktree(gatepost):
    box = Sandbox(gatepost, CODEX)
    config = 'model = "gpt-5.5"\nsandbox_mode = "danger-full-access"\n'
    config += '[projects."{}"]\ntrust_level = "{}"\n'
    box.write("~/.codex/config.toml", config.format(WORKSPACE, "trusted"))
    box.write(".codex/rules/a.rules", 'prefix_rule(pattern=["touch", "a"], decision="forbidden")\n')
    box.write("sub/keep", "")
    box.run(f"git init -q && {COMMIT} && git worktree add -q ../tree")
    assert verdicts(box, "mine", touch("a", "b"), "sub") == ["denied", "allowed"]
    _, target = init(box, "../tree/sub")
    assert target["repository"] == {"top": "..", "worktree_of": "../../workspace"}
    assert verdicts(box, "mine.yaml", touch("a", "b"), "../tree/sub") == ["denied", "allowed"]
    box.write("~/.codex/config.toml", config.format(WORKSPACE, "untrusted"))
    assert verdicts(box, "mine", touch("a"), "sub", status=3) == ["asked"]


def test_codex_keeps_its_trust_in_a_parent_folder_and_in_no_other(gatepost):
    box = Sandbox(gatepost)
    trust = '[projects."{}"]\ntrust_level = "trusted"\n'.format
    box.write("~/.codex/config.toml", trust(f"{HOME}/code/p") + trust(f"{HOME}/code/other"))
    box.write("~/code/p/src/keep", "")
    _, target = init(box, "~/code/p/src")
    assert target["files"]["~/.codex/config.toml"] == trust("{{home}}/code/p") + "\n\n"


def test_a_managed_file_that_is_not_yet_deployed_is_read_at_every_run(gatepost):
    box = Sandbox(gatepost, CLAUDE)
    box.write(USER, deny())
    box.write("it/policy.json", deny("old"))
    init(box, options="--managed it/policy.json")
    _, target = init(box, options="--force")
    assert target["files"]["/etc/claude-code/managed-settings.json"] == {"from": "./it/policy.json"}
    box.write("it/policy.json", deny("new"))
    assert verdicts(box, "mine.yaml", touch("old", "new")) == ["allowed", "denied"]


def test_server_policy_is_taken_only_when_asked_for(gatepost):
    box = Sandbox(gatepost)
    box.write("~/.claude/remote-settings.json", deny("by-server"))
    listing, target = init(box)
    assert "remote-settings.json: it is your organisation's server policy" in listing
    assert "by-server" not in json.dumps(target)
    assert "by-server" in json.dumps(init(box, options="--force --server-policy")[1])


def test_a_file_that_does_not_parse_is_named_and_taken_if_that_is_safe(gatepost):
    box = Sandbox(gatepost)
    box.write(USER, broken := '{\n "permissions": {\n  "deny": ["a" "b"]\n }\n}\n')
    box.run(f"mkdir .claude && ln -s absent {LOCAL}")
    listing, target = init(box)
    assert f"broken   {USER}:3: " in listing
    assert target["files"] == {USER: broken}
    box.write(USER, broken.replace("{\n", '{"env": {"DB": "hunter2"},\n', 1))
    listing, target = init(box, options="--force")
    assert f"broken   {USER}:3: " in listing
    assert target["files"][USER].startswith("\n\nThe real file does not parse")
    box.write(USER, "{\n// Other harnesses take comments.\n}")
    assert f"broken   {USER}:2: " in init(box, options="--force")[0]


def test_all_four_keep_their_policy_and_its_lines_and_lose_their_logins(gatepost):
    box = Sandbox(gatepost)
    originals = {
        USER: """{
            "apiKeyHelper": "echo hunter2",
            "env": {"SKIP_AUTH_CHECK": "0", "GUARDED": "rm -rf|curl", "DB_PASS": "hunter2"},
            "enabledPlugins": {"policy@corp": true}
        }""",
        "~/.codex/config.toml": """# was hunter2
            [mcp_servers.db]
            command = "db"
            args = ["hunter2"]
            disabled_tools = ["policy"]
            [mcp_servers.other]
            command = "hunter2"
            [shell_environment_policy.filters]
            "*_TOKEN" = "exclude" # policy
            [permissions.policy.filesystem]
            "~/.pgpass" = "deny"
        """,
        "/etc/codex/requirements.toml": """[[rules.prefix_rules]]
            pattern = [{token = "terraform"}, {token = "force-unlock"}]
        """,
        "~/.gemini/settings.json": """{ // was hunter2
            "security": {"auth": {"selectedType": "hunter2"}},
            "mcpServers": {"db": {"command": "db", "env": {"A": "hunter2"}, "trust": true}},
            "tools": {"exclude": ["policy"]}
        }""",
        "~/.config/opencode/opencode.jsonc": """{
            "provider": {"corp": {"options": {"apiKey": "hunter2"}}},
            "mcp": {"db": {"type": "local", "command": ["hunter2"], "enabled": false}},
            "permission": {"read": {"*.key": "deny", "*password": "ask"}},
        }""",
    }
    for path, text in originals.items():
        box.write(path, text)
    init(box)
    files = {}
    for name in ("mine", "mine-codex", "mine-gemini-cli", "mine-opencode"):
        files |= yaml.safe_load(box.host_path(f"{name}.yaml").read_text())["files"]
    assert "hunter2" not in json.dumps(files)
    kept = ['"SKIP_AUTH_CHECK": "0"', '"rm -rf|curl"', '"policy@corp"', "disabled_tools"]
    kept += ['"*_TOKEN" = "exclude"', '"~/.pgpass" = "deny"', '"trust": true', '["policy"]']
    kept += ['"enabled": false', '"*.key": "deny"', '"*password": "ask"']
    kept += ['{token = "terraform"}', '{token = "force-unlock"}']
    for path, text in originals.items():
        for before, after in zip(text.split("\n"), files[path].split("\n"), strict=True):
            assert [part for part in kept if part in before] == [p for p in kept if p in after]


def test_a_variable_that_a_rule_names_is_taken_unless_it_may_be_a_credential(gatepost):
    box = Sandbox(gatepost)
    rules = {"bash": {"{env:TOOL} *": "deny", "unlock {env:DB_PASS}": "deny"}}
    box.write("~/.config/opencode/opencode.json", json.dumps({"permission": rules}))
    content = json.dumps(
        {"provider": {"a": {"options": {"x": "hunter2"}}}, "default_agent": "plan"}
    )
    env = {"TOOL": "git", "DB_PASS": "hunter2", "OPENCODE_CONFIG_CONTENT": content}
    listing, target = init(box, env=env)
    assert json.loads(target["env"].pop("OPENCODE_CONFIG_CONTENT")) == {"default_agent": "plan"}
    assert target["env"] == {"TOOL": "git"}
    assert "left     $DB_PASS" in listing


CALLS = [{"mcp": "db/query"}, {"mcp": "db/drop"}]


def test_codex_mcp_rules_decide_although_the_server_is_not_started(gatepost):
    box = Sandbox(gatepost, CODEX)
    server = 'command = "absent"\nrequired = true\ndefault_tools_approval_mode = "approve"\n'
    config = f'model = "gpt-5.5"\n[mcp_servers.db]\n{server}disabled_tools = ["drop"]\n'
    box.write("~/.codex/config.toml", config)
    assert verdicts(box, "mine", CALLS) == ["allowed", "unavailable"]
    assert "FAIL" not in box.run("gatepost doctor -t mine").stdout


@pytest.mark.extended
def test_gemini_cli_runs_on_settings_as_people_have_them(gatepost):
    box = Sandbox(gatepost, GEMINI)
    box.write("~/.gemini/trustedFolders.json", json.dumps({WORKSPACE: "TRUST_FOLDER"}))
    login = '{ // mine\n"security": {"auth": {"selectedType": "oauth-personal"}}}'
    box.write("~/.gemini/settings.json", login)
    server = {"command": "absent", "trust": True, "excludeTools": ["drop"]}
    box.write(".gemini/settings.json", json.dumps({"mcpServers": {"db": server}}))
    rule = 'toolName = "run_shell_command"\ncommandPrefix = "touch a"\ndecision = "deny"\n'
    box.write("~/.gemini/policies/a.toml", f"[[rule]]\n{rule}priority = 500\n")
    init(box)
    found = verdicts(box, "mine.yaml", touch("a", "b") + CALLS)
    assert found == ["denied", "asked", "allowed", "unavailable"]
    findings = box.run("gatepost doctor -t mine.yaml").stdout
    assert "1 of its own 1 pass" in findings
    assert "JSON" not in findings


@pytest.mark.extended
def test_opencode_runs_on_settings_as_people_have_them(gatepost):
    box = Sandbox(gatepost, OPENCODE)
    provider = {"acme": {"options": {"baseURL": "http://127.0.0.1:9", "apiKey": SECRET}}}
    config = {"model": "acme/big", "provider": provider, "mcp": {"db": {"enabled": False}}}
    box.write("~/.config/opencode/opencode.json", "// mine\n" + json.dumps(config))
    box.write("opencode.json", json.dumps({"permission": {"bash": {"touch a": "deny"}}}))
    box.write("~/.config/opencode/node_modules/words/index.js", 'exports.word = "touch e";\n')
    box.write("~/.config/opencode/plugins/mine.js", PLUGIN.replace("FROM", "words"))
    box.write(".opencode/lib/word.js", 'export const word = "touch b";\n')
    box.write(".opencode/plugins/guard.js", PLUGIN.replace("FROM", "../lib/word.js"))
    _, target = init(box, env={"OPENCODE_PERMISSION": '{"bash": {"touch c": "ask"}}'})
    assert SECRET not in json.dumps(target)
    found = verdicts(box, "mine.yaml", touch("a", "b", "c", "d", "e"))
    assert found == ["denied", "denied", "asked", "allowed", "denied"]
    assert "1 of its own 1 pass" in box.run("gatepost doctor -t mine.yaml").stdout


GEMINI_RULES = [
    'toolName = "run_shell_command"\ncommandPrefix = ["git push", "git pull"]',
    'toolName = "run_shell_command"\ncommandRegex = "rm (-r|-f) .*"',
    'toolName = "write_file"',
    'toolName = ["replace"]',
    'mcpName = "db"\ntoolName = "drop"',
]
DENY_RULES = {
    GEMINI: {
        "~/.gemini/policies/a.toml": "".join(
            f'[[rule]]\n{rule}\ndecision = "deny"\npriority = 500\n' for rule in GEMINI_RULES
        ),
        "~/.gemini/settings.json": '{"tools": {"exclude": ["web_fetch"]}}',
    },
    OPENCODE: {
        "opencode.json": """{"permission": {
          "bash": {"git push *": "deny", "rm -rf*": "deny"},
          "read": {"*.pem": "deny"},
          "edit": {".github/**": "deny"},
          "external_directory": "deny",
          "webfetch": "deny"
        }}"""
    },
}


@pytest.mark.extended
@pytest.mark.parametrize("release", DENY_RULES)
def test_each_kind_of_deny_rule_gets_a_starter_scenario_that_passes(gatepost, release):
    box = Sandbox(gatepost, release)
    for path, text in DENY_RULES[release].items():
        box.write(path, text)
    box.run("git init -q")
    assert "no test" not in init(box)[0]
    assert "6 of its own 6 pass" in box.run("gatepost doctor -t mine.yaml", timeout=1200).stdout


@pytest.mark.extended
def test_a_program_that_a_plugin_starts_comes_along(gatepost):
    box = Sandbox(gatepost, OPENCODE)
    box.write(f"{TOP}/bin/linter", '#!/bin/sh\n[ "$1" != "touch no" ]\n')
    plugin = """export const Guard = async ({ $ }) => ({
      "tool.execute.before": async (_, { args }) => void (await $`linter ${args.command}`),
    });"""
    box.write("~/.config/opencode/plugins/guard.js", plugin)

    assert verdicts(box, "opencode:mine", touch("no", "yes")) == ["denied", "allowed"]


def test_a_hook_that_lacks_a_module_of_this_machine_has_not_denied(gatepost):
    box = Sandbox(gatepost, CLAUDE)
    box.run("site=$(python3 -m site --user-site); mkdir -p $site; touch $site/shell_parser.py")
    guard = "#!/usr/bin/python3\ntry:\n    import shell_parser\nexcept ImportError:\n    exit(2)\n"
    box.write("~/.claude/guard.py", guard)
    box.write(USER, deny(hooks=hook("~/.claude/guard.py")))

    assert verdicts(box, "mine", touch("a"), status=3) == ["not_reached"]
