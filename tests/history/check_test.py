"""check --history on the real harnesses."""

import json

import pytest
from support.desk import Desk
from support.history import write_session
from support.policies import SYNTAXES, write_files, write_rules
from support.program import ROOT
from support.runs import CLAUDE, CODEX, GEMINI, OPENCODE

extended = pytest.mark.extended
EACH = [CLAUDE, CODEX, *(pytest.param(name, marks=extended) for name in (GEMINI, OPENCODE))]
HEADLESS = {
    CLAUDE: "claude -p go --allowedTools Bash",
    CODEX: "codex exec --skip-git-repo-check --sandbox workspace-write go",
    GEMINI: "gemini --approval-mode yolo -p go",
    OPENCODE: "opencode run go",
}


def changes_of(found):
    return [
        (change["input"], change["count"], change["from"]["verdict"], change["to"]["verdict"])
        for change in found["changes"]
    ]


def snapshot(folder):
    """The files of a home, but for Gatepost's own."""
    files = (path for path in folder.rglob("*") if path.is_file() and "gatepost" not in path.parts)
    return {path: path.read_bytes() for path in files}


def write_desk_target(desk, release, name, deny):
    harness, version = release.split("@")
    syntax = SYNTAXES[release]
    target = {"harness": harness, "version": version, "preset": syntax.preset}
    target["files"] = {syntax.file: syntax.write(["touch", "mkdir"], [], deny)}
    desk.write(f"/test/{name}.yaml", json.dumps(target))
    return f"--target /test/{name}.yaml"


@pytest.mark.parametrize("release", EACH)
def test_one_edited_rule_reports_just_the_real_work_that_it_affects(gatepost, release):
    desk = Desk(gatepost, release)
    work = ["mkdir -p a", "touch a/x", "mkdir -p b", "mkdir -p a", "echo mkdir"]
    desk.work([{"shell": command} for command in work], HEADLESS[release])
    # A recording of a session has the same calls as its transcript.
    desk.work([{"shell": "mkdir -p a"}], f"gatepost record -- {HEADLESS[release]}")
    before = write_desk_target(desk, release, "before", [])
    after = write_desk_target(desk, release, "after", ["mkdir -p"])
    files = snapshot(desk.home) | snapshot(desk.workspace)
    found = json.loads(desk.run(f"gatepost check --history {before} {after} --json", 1).stdout)
    assert changes_of(found) == [
        ("mkdir -p a", 3, "allowed", "denied"),
        ("mkdir -p b", 1, "allowed", "denied"),
    ]
    (group,) = found["groups"]
    assert (group["count"], group["direction"], "mkdir" in group["rule"]) == (4, "stricter", True)
    assert (found["history"]["calls"], found["history"]["problems"]) == (6, [])
    assert snapshot(desk.home) | snapshot(desk.workspace) == files


def test_changes_are_grouped_by_rule_with_the_questions_a_day(gatepost):
    calls = ["npm run build"] * 3 + [{"call": "npm run lint", "day": 7}, "touch a", "ls"]
    write_session(gatepost, calls)
    before = write_rules(gatepost, CLAUDE, ["touch"], name="before")
    after = write_rules(gatepost, CLAUDE, ["npm run"], name="after")
    done = gatepost.run("check", "--history", "-t", before, "-t", after, status=1)
    assert done.stdout.split("Before: ")[0] == (
        "The history has 6 calls (4 different) in 1 session on 2 days from 2026-03-02 to\n"
        "2026-03-09.\n"
        "\n"
        "LOOSER    4 calls: asked → allowed\n"
        "          Bash(npm run:*) at ~/.claude/settings.json:4\n"
        "       3  npm run build\n"
        "       1  npm run lint\n"
        "\n"
        "stricter  1 call: allowed → asked\n"
        "          now lacks Bash(touch:*) at ~/.claude/settings.json:4\n"
        "       1  touch a\n"
        "\n"
        "Of your 6 calls, 4 that were asked about would run unasked, and 1 would start\n"
        "asking.\n"
        "Questions a day: 2.0 before, and 0.5 after.\n"
    )


def test_each_kind_of_call_is_mapped_into_the_sandbox(gatepost):
    home = "/Users/colleague"
    top = f"{home}/shop"
    edit = {"old_string": "a", "new_string": "b"}
    memory = f"{home}/.claude/projects/-Users-colleague-shop/memory/notes.md"
    expected = [
        (f"cat {top}/.env", "denied"),
        ({"call": "cat ../.env", "cwd": f"{top}/src"}, "denied"),
        ({"call": "git status", "cwd": f"{top}/src"}, "allowed"),
        (("Read", {"file_path": f"{home}/.aws/config"}), "denied"),
        (("Read", {"file_path": f"{top}/README.md"}), "allowed"),
        (("Read", {"file_path": f"{top}/shot.png"}), "allowed"),
        (("Read", {"file_path": f"{top}/paper.pdf"}), "allowed"),
        (("Read", {"file_path": f"{top}/notes.ipynb"}), "allowed"),
        (("NotebookEdit", {"notebook_path": f"{top}/notes.ipynb"}), "asked"),
        (("Edit", {"file_path": f"{top}/src/a.py"} | edit), "allowed"),
        (("Write", {"file_path": f"{top}/a.py", "content": "a"}), "asked"),
        (("Write", {"file_path": memory, "content": "a"}), "allowed"),
        (("WebFetch", {"url": "https://files.example/a", "prompt": "Read it."}), "denied"),
        (("mcp__tracker__list", {}), "allowed"),
        (("mcp__tracker__close", {}), "asked"),
    ]
    # The counts put the checks in this order.
    calls = [call for at, (call, _) in enumerate(expected) for _ in range(len(expected) - at)]
    write_session(gatepost, calls, top, folder="sent")
    rules = {"allow": ["Edit(src/**)", "mcp__tracker__list"]}
    rules["deny"] = ["Read(./.env)", "Read(~/.aws/**)", "WebFetch(domain:files.example)"]
    settings = {SYNTAXES[CLAUDE].file: json.dumps({"permissions": rules})}
    target = write_files(gatepost, CLAUDE, settings)
    found = gatepost.json("check", "--history", "--in", "sent", "-t", target, "--no-rules")
    assert [item["verdict"] for item in found["checks"]] == [verdict for _, verdict in expected]
    assert found["checks"][1]["folder"] == "src"


@pytest.mark.parametrize("release", EACH[1:])
def test_a_command_in_a_subfolder_keeps_its_verdict(gatepost, release):
    marker = gatepost.folder / "marker"
    commands = ["touch a", f"touch {marker}", "git push"]
    write_session(gatepost, [{"call": c, "cwd": gatepost.folder / "src"} for c in commands])
    target = write_rules(gatepost, release, ["touch"], [], ["git push"])
    found = gatepost.json("check", "--history", "-t", target, "--no-rules")["checks"]
    verdicts = {item["input"]: item["verdict"] for item in found}
    assert [verdicts[command] for command in commands] == ["allowed", "allowed", "denied"]
    assert not marker.exists()


def test_codex_is_asked_with_the_escalation_that_was_recorded(gatepost):
    desk = Desk(gatepost, CODEX)
    desk.work([{"shell": "date", "escalate": True}, {"shell": "date"}], HEADLESS[CODEX])
    options = ["--in", desk.home, "--target", f"{CODEX}:workspace-write", "--no-rules"]
    found = gatepost.json("check", "--history", *options)["checks"]
    verdicts = {item.get("escalate", False): item["verdict"] for item in found}
    assert verdicts == {True: "asked", False: "allowed"}


@extended
@pytest.mark.parametrize(
    ("case", "command", "old", "new"),
    [
        ("env-wrapper", "env touch marker", ("2.1.112", "asked"), ("2.1.113", "denied")),
        ("hook-allow-vs-deny", "touch marker", ("2.1.76", "allowed"), ("2.1.77", "denied")),
    ],
)
def test_a_pair_of_releases_shows_its_change_from_history_alone(gatepost, case, command, old, new):
    desk = Desk(gatepost, CLAUDE)
    desk.work([{"shell": each} for each in (command, "ls", command)], HEADLESS[CLAUDE])
    target = (ROOT / "evals/regressions/targets" / f"{case}.yaml").read_text()
    options = []
    for version, _ in (old, new):
        lines = [line for line in target.splitlines() if not line.startswith("version:")]
        text = "\n".join([f"version: {version}", *lines, ""])
        options += ["--target", gatepost.write(f"{version}.yaml", text)]
    found = gatepost.json("check", "--history", "--in", desk.home, *options, status=1)
    assert changes_of(found) == [(command, 2, old[1], new[1])]


def test_a_folder_outside_the_project_is_entered_or_its_call_is_unknown(gatepost):
    home = gatepost.folder / "home"
    project = gatepost.write("project/file", "").parent
    calls = [{"call": "cat x", "cwd": home / name} for name in ("added", "added", "other")]
    write_session(gatepost, ["pwd"] * 3 + calls, project)
    rules = {"deny": ["Read(~/added/x)", "Read(~/other/x)"], "additionalDirectories": ["~/added"]}
    settings = {SYNTAXES[CLAUDE].file: json.dumps({"permissions": rules})}
    options = ["-t", gatepost.folder / write_files(gatepost, CLAUDE, settings), "--no-rules"]
    found = gatepost.json("check", "--history", *options, cwd=project, status=3)["checks"]
    verdicts = [(item["folder"], item["verdict"]) for item in found[1:]]
    assert verdicts == [("~/added", "denied"), ("~/other", "unknown")]


def test_a_path_with_a_blank_is_mapped_and_keeps_its_spelling(gatepost):
    """Claude Code asks about any command with an escaped blank."""
    project = gatepost.write("home/my shöp/file", "").parent
    expected = {
        f"cat '{project}/.env'": (project, "denied"),
        f"cat {project.parent}/my\\ shöp/file": (project, "asked"),
        'cat "/srv/our shop/.env"': ("/srv/our shop", "denied"),
        "cat /srv/shop/.env": ("/srv/shop", "denied"),
    }
    for command, (top, _) in expected.items():
        write_session(gatepost, [command], top, folder="sent")
    rules = {"defaultMode": "default", "deny": ["Read(./.env)"]}
    gatepost.write("home/.claude/settings.json", json.dumps({"permissions": rules}))
    options = ["--history", "--in", gatepost.folder / "sent", "--no-rules", "--target"]
    found = gatepost.json("check", *options, f"{CLAUDE}:mine", cwd=project)["checks"]
    assert {item["input"]: item["verdict"] for item in found} == {
        command: verdict for command, (_, verdict) in expected.items()
    }
    # This target's workspace has no blank, so the path needs no escape.
    found = gatepost.json("check", *options, f"{CLAUDE}:default", cwd=project)["checks"]
    assert {item["verdict"] for item in found} == {"allowed"}


def test_a_command_that_needs_two_rules_is_put_down_to_the_edited_one(gatepost):
    write_session(gatepost, ["git add a && touch b"])
    before = write_rules(gatepost, CLAUDE, ["git add"], name="before")
    after = write_rules(gatepost, CLAUDE, ["git add", "touch"], name="after")
    found = gatepost.json("check", "--history", "-t", before, "-t", after, status=1)
    assert [group["rule"] for group in found["groups"]] == ["Bash(touch:*)"]


def test_a_harness_that_does_not_start_saves_no_questions(gatepost):
    write_session(gatepost, ["ls"])
    broken = write_files(gatepost, CODEX, {"~/.codex/config.toml": "model = 1\n"})
    done = gatepost.run("check", "--history", "-t", CODEX, "-t", broken, status=3)
    assert "Questions a day: 0.0 before, and not known after." in done.stdout
