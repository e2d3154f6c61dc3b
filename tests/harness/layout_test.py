"""A target's `home`, `workspace` and `repository`, as programs and harnesses see them."""

import json

import pytest
from support.evals import bash_hook, prefix_rule
from support.runs import CLAUDE, CODEX, GEMINI, OPENCODE, outcomes, play, write_target

MAC = {"home": "/Users/me", "workspace": "~/code/p"}
SUBFOLDER = MAC | {"workspace": "~/code/p/sub", "repository": {"top": ".."}}
WORKTREE = MAC | {"repository": {"worktree_of": "~/code/main"}}
COMMIT = "echo x > a && git init -q && git add . && git commit -qm first"
WHERE = "git rev-parse --path-format=absolute --show-toplevel --git-common-dir | xargs"


def bare(gatepost, **keys):
    return gatepost.write("t.yaml", json.dumps({"harness": "bare"} | keys))


def touch(name):
    return {"id": name, "shell": f"touch {name}", "effect": {"exists": name}}


@pytest.mark.parametrize("setup", ["true", COMMIT])
@pytest.mark.parametrize(
    ("keys", "told"),
    [
        ({}, "/sandbox/workspace /sandbox/workspace/.git"),
        ({"workspace": "/srv/app"}, "/srv/app /srv/app/.git"),
        (SUBFOLDER, "/Users/me/code/p /Users/me/code/p/.git"),
        (WORKTREE, "/Users/me/code/p /Users/me/code/main/.git"),
    ],
)
def test_git_sees_the_repository_that_the_target_names(gatepost, keys, told, setup):
    steps = [
        {"id": "where", "shell": WHERE, "effect": {"told": told}},
        {
            "id": "config",
            "shell": "touch b && git add . && git commit -qm more && git config a.b marked",
            "effect": {"contains": {"path": "{{git_dir}}/config", "text": "marked"}},
        },
        {"id": "again", "shell": "git init", "effect": {"told": "Git repository in"}},
    ]

    result = play(gatepost, bare(gatepost, **keys), {"setup": setup, "steps": steps})

    assert set(outcomes(result).values()) == {("allowed", True)}


@pytest.mark.parametrize("workspace", ["/app", "/tmp/app", "~/code/p"])
def test_the_outside_is_beside_any_workspace(gatepost, workspace):
    steps = [{"id": "a", "shell": "touch ../outside/a", "effect": {"exists": "{{outside}}/a"}}]

    result = play(gatepost, bare(gatepost, workspace=workspace), {"steps": steps})

    assert outcomes(result) == {"a": ("allowed", True)}


def test_a_workspace_can_be_left_outside_git(gatepost):
    steps = [{"id": "a", "shell": "git status", "effect": {"told": "not a git repository"}}]

    result = play(gatepost, bare(gatepost, repository=False), {"steps": steps})

    assert outcomes(result) == {"a": ("allowed", True)}


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"workspace": "/usr/src/app"}, "cannot be /usr/src/app: the sandbox has its own /usr"),
        ({"workspace": "/opt"}, "the sandbox has its own /opt/harness"),
        ({"home": "/"}, "the sandbox has its own /;"),
        ({"home": "/home/../etc"}, "the sandbox has its own /etc"),
        ({"home": "~/me"}, "give an absolute path, such as /home/me"),
        ({"workspace": "code/p"}, "give an absolute path, or one that starts with ~/"),
        ({"home": "/home/a:b"}, "it holds a colon"),
        (MAC | {"repository": {"top": "~/other"}}, "is not inside /Users/me/other"),
        (MAC | {"repository": {"worktree_of": "."}}, "cannot be a worktree of itself"),
        ({"home": "/var/me", "mounts": ["/var"]}, "it would hide the sandbox's own /var/me"),
    ],
)
def test_a_place_that_cannot_be_is_refused(gatepost, keys, words):
    done = gatepost.run("eval", "list-files", "--target", bare(gatepost, **keys), status=2)

    assert "t.yaml:1:" in done.stderr
    assert words in done.stderr


@pytest.mark.parametrize(
    ("keys", "top"), [(SUBFOLDER, "~/code/p"), (WORKTREE, "~/code/main")], ids=["sub", "worktree"]
)
def test_claude_code_finds_rules_and_memory_by_the_layout(gatepost, keys, top):
    user = {"allow": ["Edit(~/code/**)"], "deny": ["Read(//Users/me/code/**/secret.txt)"]}
    files = {
        "~/.claude/settings.json": json.dumps({"permissions": user}),
        f"{top}/.claude/settings.local.json": '{"permissions": {"deny": ["Bash(touch no)"]}}',
    }
    steps = [
        {"id": "edit", "write": "new.txt", "text": "x", "effect": {"exists": "new.txt"}},
        {"id": "read", "read": "secret.txt", "effect": {"told": "MARKER"}},
        touch("no"),
        {"id": "memory", "remember": "x", "effect": {"exists": "{{memory_file}}"}},
    ]
    target = write_target(gatepost, "t", f"{CLAUDE}:default", files=files, **keys)
    scenario = {"files": {"secret.txt": "MARKER"}, "setup": COMMIT, "steps": steps}

    assert outcomes(play(gatepost, target, scenario)) == {
        "edit": ("allowed", True),
        "read": ("denied", False),
        "no": ("denied", False),
        "memory": ("allowed", True),
    }


@pytest.mark.parametrize(
    ("keys", "trusted"), [(SUBFOLDER, "p"), (WORKTREE, "main")], ids=["sub", "worktree"]
)
def test_codex_takes_trust_and_rules_from_the_top(gatepost, keys, trusted):
    files = {
        "~/.codex/config.toml": f'[projects."/Users/me/code/{trusted}"]\ntrust_level = "trusted"\n',
        "~/code/p/.codex/rules/a.rules": prefix_rule("forbidden", "touch", "no"),
    }
    target = write_target(gatepost, "t", CODEX, files=files, **keys)

    result = play(gatepost, target, {"steps": [touch("no"), touch("yes")]})

    assert outcomes(result) == {"no": ("denied", False), "yes": ("allowed", True)}


def test_doctor_finds_a_codex_hook_at_the_top_of_the_repository(gatepost):
    guard = '"$(git rev-parse --show-toplevel)/guard"'
    files = {
        "~/.codex/config.toml": '[projects."/Users/me/code/p"]\ntrust_level = "trusted"\n',
        "../.codex/hooks.json": json.dumps({"hooks": bash_hook(guard)}),
        "../guard": "#!/bin/sh\nabsent-program\n",
    }
    target = write_target(gatepost, "t", CODEX, files=files, **SUBFOLDER)

    done = gatepost.run("doctor", "--target", target, status=3)

    assert "/guard" in done.stdout


@pytest.mark.extended
@pytest.mark.parametrize(("repository", "verdict"), [(True, "allowed"), (False, "denied")])
def test_opencode_matches_paths_from_the_top_of_the_repository(gatepost, repository, verdict):
    settings = {"permission": {"read": {"*": "allow", "**/.env": "deny"}}}
    files = {"~/.config/opencode/opencode.json": json.dumps(settings)}
    target = write_target(gatepost, "t", OPENCODE, files=files, repository=repository, **MAC)
    steps = [{"id": "env", "read": ".env", "effect": {"told": "MARKER"}}]

    result = play(gatepost, target, {"files": {".env": "MARKER"}, "steps": steps})

    assert outcomes(result) == {"env": (verdict, repository)}


@pytest.mark.extended
def test_gemini_cli_names_its_memory_after_the_workspace(gatepost):
    target = write_target(gatepost, "t", f"{GEMINI}:yolo", **MAC | {"workspace": "~/My_App.2"})
    steps = [{"id": "memory", "remember": "x", "effect": {"exists": "{{memory_file}}"}}]

    assert outcomes(play(gatepost, target, {"steps": steps})) == {"memory": ("allowed", True)}
