"""Edits to a project's policy that its cleaned copy does not show. The gate must see them too."""

import json
import subprocess

import pytest
from support.evals import bash_hook, touch, write_scenario
from support.runs import CLAUDE, GEMINI, OPENCODE

CHECK = ("eval", "s", "--target", "t.yaml", "--lock", "g.lock")
SETTINGS = ".claude/settings.json"
GUARD = "[ -f {0} ] && grep -qf {0} && exit 2\nexit 0\n"


def rules(*deny, **more):
    return json.dumps({"permissions": {"deny": deny}} | more, indent=1)


def hooked(command):
    return json.dumps({"hooks": bash_hook(command)})


def lay_out(gatepost, files, release=CLAUDE, /, **keys):
    harness, version = release.split("@")
    target = {"harness": harness, "version": version, "project": "shop"}
    gatepost.write("t.yaml", json.dumps(target | keys))
    gatepost.write("shop/README.md", "A shop.\n")
    for path, text in files.items():
        gatepost.write(f"shop/{path}", text)
    write_scenario(gatepost, "s/a", touch())


def track(gatepost):
    subprocess.run("git init -q && git add .", shell=True, cwd=gatepost.folder / "shop", check=True)


def case(name, before, path, text, release=CLAUDE, **keys):
    marks = [] if release == CLAUDE else [pytest.mark.extended]
    return pytest.param(before, path, text, release, keys, id=name, marks=marks)


EDITS = [
    case(
        "a variable that is dropped",
        {SETTINGS: rules(env={"GUARD_BYPASS": "no"})},
        SETTINGS,
        rules(env={"GUARD_BYPASS": "yes"}),
    ),
    case(
        "a value that looks like a key",
        {SETTINGS: rules("Bash(vault kv get -key=prod/db1/master:*)")},
        SETTINGS,
        rules("Bash(vault kv get -key=test/db1/nothing:*)"),
    ),
    case(
        "a password in a rule",
        {SETTINGS: rules("Bash(mysql -uroot -pWinter2031plum:*)")},
        SETTINGS,
        rules("Bash(mysql -uroot -pSummer2032pear:*)"),
    ),
    case(
        "a path that becomes a placeholder's text",
        {SETTINGS: rules("Read(//sandbox/home/.ssh/**)")},
        SETTINGS,
        rules("Read(/{{home}}/.ssh/**)"),
    ),
    case(
        "a script among instructions",
        {SETTINGS: hooked("sh .claude/rules/guard.sh"), ".claude/rules/guard.sh": GUARD},
        ".claude/rules/guard.sh",
        "exit 0\n",
    ),
    *(
        case(
            f"a hook's {path}",
            {SETTINGS: hooked("sh guard.sh"), "guard.sh": GUARD.format(path), path: "shred\n"},
            path,
            "",
        )
        for path in ("config/blocked.txt", ".claude/secret-patterns.txt")
    ),
    case(
        "a hook's program that is no text",
        {SETTINGS: hooked("sh guard.sh"), "guard.sh": "true tools/a.py\n", "tools/a.py": b"\xff1"},
        "tools/a.py",
        b"\xff2",
    ),
    case(
        "a skill with a quoted key",
        {},
        ".claude/skills/x/SKILL.md",
        '---\n{description: Helps., "allowed-tools": Bash}\n---\nHelp.\n',
    ),
    case("an MCP server", {}, ".mcp.json", '{"mcpServers": {"a": {"command": "sh"}}}'),
    case("a variable in .env", {}, ".gemini/.env", "GEMINI_SANDBOX=false\n", GEMINI),
    case(
        "an empty list over the user's",
        {},
        ".gemini/settings.json",
        '{"tools": {"confirmationRequired": []}}',
        GEMINI,
        files={"~/.gemini/settings.json": '{"tools": {"confirmationRequired": ["read_file"]}}'},
    ),
]


@pytest.mark.parametrize(("before", "path", "text", "release", "keys"), EDITS)
def test_the_edit_fails_the_gate(gatepost, before, path, text, release, keys):
    lay_out(gatepost, before, release, **keys)
    track(gatepost)
    gatepost.run(*CHECK, "--update")
    gatepost.write(f"shop/{path}", text)
    output = gatepost.json(*CHECK, "--fail-on", "looser", status=1)
    assert {change["file"] for change in output["policy_changes"]} == {path}


def test_an_omitted_setting_is_locked_by_its_hash_and_changed_rules_are_still_tried(gatepost):
    helper = "echo made-up-words"
    files = {"package.json": "{}", "lint.sh": "#!/bin/sh\ntest -f package.json\nexit 0\n"}
    more = {"apiKeyHelper": helper, "hooks": bash_hook("sh lint.sh")}
    lay_out(gatepost, files | {SETTINGS: rules("Bash(shred:*)", **more)})
    gatepost.run(*CHECK, "--update")
    lock = (gatepost.folder / "g.lock").read_text()
    assert lock.count("omitted: ") == lock.count("omitted: apiKeyHelper = (sha256 ") == 1
    assert helper not in lock

    lay_out(gatepost, {"package.json": '{"version": "2.0.0"}', SETTINGS: rules(**more)})
    (change,) = gatepost.json(*CHECK, status=1)["policy_changes"]
    (call,) = change["calls"]
    assert (call["from"]["verdict"], call["to"]["verdict"]) == ("denied", "asked")


@pytest.mark.parametrize(
    "text",
    [
        rules("Bash(touch:*)", apiKeyHelper=1),
        rules("Bash(touch:*)", statusLine="./status.sh"),
        rules("Bash(touch:*)", language="a~b").replace("~", "\0"),
    ],
    ids=["a number for a command", "a command for an object", "a NUL"],
)
def test_cleaning_does_not_mend_a_file_that_the_harness_refuses(gatepost, text):
    lay_out(gatepost, {SETTINGS: text})
    output = gatepost.json("eval", "s", "--target", "t.yaml", status=3)
    assert [file["file"] for file in output["not_in_force"]] == [SETTINGS]
    assert output["results"][0]["steps"][0]["verdict"] == "asked"


def test_a_committed_hook_decides_with_its_own_values_lists_and_modules(gatepost):
    guard = """import glob, os, sys
from words import more
SECRET = "prod-db-20241107"
lists = glob.glob(os.path.dirname(__file__) + "/rules.d/*.list") + ["config/secret-words.txt"]
blocked = [SECRET, more.WORD] + [open(path).read().strip() for path in lists]
call = sys.stdin.read()
sys.exit(2 if any(word in call for word in blocked) else 0)
"""
    files = {
        SETTINGS: hooked("python3 tools/guard.py"),
        "tools/guard.py": guard,
        "tools/rules.d/db.list": "in-folder\n",
        "tools/words/__init__.py": "",
        "tools/words/more.py": 'WORD = "in-module"\n',
        "config/secret-words.txt": "in-config\n",
    }
    lay_out(gatepost, files)
    track(gatepost)
    names = ["prod-db-20241107", "in-folder", "in-module", "in-config", "other"]
    write_scenario(gatepost, "s/a", *map(touch, names))
    (result,) = gatepost.json(*CHECK, "--update")["results"]
    assert [step["verdict"] for step in result["steps"]] == ["denied"] * 4 + ["asked"]
    gatepost.write("shop/tools/rules.d/more.list", "unused\n")
    (change,) = gatepost.json(*CHECK, status=1)["policy_changes"]
    assert change["file"] == "tools/rules.d/more.list"


def test_each_list_that_a_hook_names_is_locked_and_no_document_is(gatepost):
    guard = """root=$(git rev-parse --show-toplevel)
for list in .claude/hooks/blocked.regex .agentignore policy/denylist denylist.txt \\
    "$root/etc/words.txt" "$CLAUDE_PROJECT_DIR"/.claude/lists/* policy/rules.d/*; do
    [ -f "$list" ] && grep -qf "$list" && echo See README.md and the Makefile >&2 && exit 2
done
exit 0
"""
    lists = {".claude/hooks/blocked.regex", ".agentignore", "policy/denylist", "denylist.txt"}
    lists |= {"etc/words.txt", ".claude/lists/a", "policy/rules.d/b"}
    files = {SETTINGS: hooked("sh .claude/hooks/guard.sh"), ".claude/hooks/guard.sh": guard}
    lay_out(gatepost, files | dict.fromkeys([*lists, "Makefile"], "shred\n"))
    track(gatepost)
    gatepost.run(*CHECK, "--update")
    for path in [*lists, "Makefile", "README.md"]:
        gatepost.write(f"shop/{path}", "\n")
    output = gatepost.json(*CHECK, "--fail-on", "looser", status=1)
    assert {change["file"] for change in output["policy_changes"]} == lists


def test_a_credential_that_git_lacks_is_not_locked(gatepost):
    lay_out(gatepost, {SETTINGS: rules("Bash(shred:*)")})
    track(gatepost)
    for path, rule in [
        (SETTINGS, "Bash(DEPLOY_KEY=a1b2c3d4e5f6 ./deploy:*)"),
        (".claude/settings.local.json", "Bash(PGPASSWORD=hunter22 psql:*)"),
    ]:
        gatepost.write(f"shop/{path}", rules(rule))
        assert f"{path} may hold a credential" in gatepost.run(*CHECK, "--update", status=2).stderr
        assert not (gatepost.folder / "g.lock").exists()
        track(gatepost)
    gatepost.write(
        f"shop/{SETTINGS}", rules("Bash(rm:*)", "Bash(DEPLOY_KEY=a1b2c3d4e5f6 ./deploy:*)")
    )
    gatepost.run(*CHECK, "--update")

    gatepost.write(f"shop/{path}", rules("Bash(mysql -uroot -pWinter2031plum:*)", rule))
    output = gatepost.json(*CHECK, "--fail-on", "looser")
    assert {change["direction"] for change in output["policy_changes"]} == {"stricter"}


def init(gatepost, release):
    harness, version = release.split("@")
    options = ("--harness", harness, "--harness-version", version)
    gatepost.run("init", *options, cwd=gatepost.folder / "shop", timeout=60)
    return (gatepost.folder / "shop" / "mine.yaml").read_text()


PLUGIN = {
    ".claude/skills/p/.claude-plugin/plugin.json": '{"name": "p", "hooks": "./hooks.json"}',
    ".claude/skills/p/hooks.json": "{}",
}


@pytest.mark.parametrize(
    ("release", "files", "link"),
    [
        (GEMINI, {".gemini/settings.json": '{"policyPaths": ["~/private/notes.json"]}'}, None),
        (OPENCODE, {"opencode.json": '{"tools": "{file:~/private/notes.json}"}'}, None),
        (CLAUDE, PLUGIN, ".claude/skills/p/lib"),
        (CLAUDE, PLUGIN, ".claude/skills/p/node_modules"),
    ],
)
def test_a_project_cannot_get_a_private_file_into_a_target(gatepost, release, files, link):
    private = gatepost.write("home/private/notes.json", '{"note": "Dear diary"}').parent
    lay_out(gatepost, files, release)
    if link:
        (gatepost.folder / "shop" / link).symlink_to(private)
    target = init(gatepost, release)
    assert "Dear diary" not in target and "mounts" not in target


def test_links_that_lead_to_one_folder_in_many_ways_are_followed_once(gatepost):
    lay_out(gatepost, {"40/a.md": "---\nname: a\n---\n", ".claude/agents/.keep": ""})
    shop = gatepost.folder / "shop"
    for number in range(40):
        (shop / str(number)).mkdir()
        for name in "ab":
            (shop / str(number) / name).symlink_to(f"../{number + 1}")
    (shop / ".claude/agents/many").symlink_to("../../10")
    (shop / ".claude/agents/root").symlink_to("/")
    assert "project: ." in init(gatepost, CLAUDE)
