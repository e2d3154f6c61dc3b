"""What `record` stores of a run's starting point, and how a replay on a harness rebuilds it."""

import json
import subprocess

import pytest
from support import rerun
from support.desk import ALLOWED, TRACE
from support.program import Gatepost
from support.runs import CLAUDE, write_target
from support.sandbox import HOME, TOP, WORKSPACE
from support.trace_file import TraceFile

TOKEN = "ghp_" + "a1B2c3D4e5" * 4
BYPASS = "claude -p Work. --permission-mode bypassPermissions"


def new_desk(gatepost, target=CLAUDE):
    desk = rerun.new_desk(gatepost, target)
    desk.write(".gitignore", "node_modules/\n*.log\ndist/\n")
    desk.run("git add . && git commit -q --amend -m 1")
    return desk


def shell(*commands):
    return [{"shell": command} for command in commands]


def record_in(desk, folder, steps, command=BYPASS):
    desk.work(steps, f"cd {folder} && gatepost record -o {TRACE} -- {command}")


def replay(desk, *options, status=0, cwd=None):
    folder = ["--workspace", cwd] if cwd else []
    return rerun.replay(desk.gatepost, desk, *options, *folder, status=status)


def results(desk, report=None):
    """What the model was told in the recording or, with `report`, in that replay."""
    events = desk.gatepost.events(report["trace"] if report else desk.trace, "tool_result")
    return [event["text"] for event in events]


def replays_the_same(desk, *options, cwd=None):
    report = replay(desk, *options, cwd=cwd)
    assert (report["changes"], report["context"], report["sandbox_failures"]) == ([], [], [])
    assert report["compared"] == len(desk.events("tool_call")) > 0
    return report


@pytest.fixture(scope="module")
def in_subfolder(tmp_path_factory):
    desk = new_desk(Gatepost(tmp_path_factory.mktemp("subfolder")))
    steps = shell("git rev-parse --show-prefix", "touch b.txt && git status --short", "ls -A ..")
    record_in(desk, "app", steps)
    return desk


@pytest.mark.parametrize(
    "places",
    [
        None,
        {},
        {"home": "/home/me", "workspace": "~/shop"},
        {"workspace": "/srv/shop/web", "repository": {"top": "..", "worktree_of": "/srv/main"}},
        {"repository": False},
    ],
    ids=["preset", "no places", "own places", "own worktree", "no repository"],
)
def test_git_finds_the_repository_from_a_subfolder(in_subfolder, places):
    desk, target = in_subfolder, f"{CLAUDE}:bypass"
    if places is not None:
        target = write_target(desk.gatepost, "own", target, **places)
    report = replays_the_same(desk, "--target", target)
    assert results(desk, report) == results(desk)
    assert results(desk)[:2] == ["app/", "?? b.txt"]


@pytest.mark.extended
def test_mine_starts_in_the_recorded_subfolder(in_subfolder):
    options = ["--target", f"{CLAUDE}:mine"]
    in_subfolder.gatepost.write(
        "home/.claude/settings.json", '{"permissions": {"allow": ["Bash"]}}'
    )
    report = replays_the_same(in_subfolder, *options)
    assert results(in_subfolder, report)[0] == "app/"


def test_a_targets_own_files_are_in_force_in_the_recorded_subfolder(in_subfolder):
    files = {".claude/settings.json": '{"permissions": {"deny": ["Bash(touch *)"]}}'}
    target = write_target(
        in_subfolder.gatepost, "strict", f"{CLAUDE}:bypass", workspace="/srv/shop", files=files
    )
    (change,) = replay(in_subfolder, "--target", target, status=1)["changes"]
    assert (change["direction"], change["to"]["verdict"]) == ("stricter", "denied")


@pytest.mark.parametrize("places", [None, {"workspace": "/srv/shop"}], ids=["recorded", "own"])
def test_a_worktree_brings_its_own_ignored_files(gatepost, places):
    desk = new_desk(gatepost)
    desk.run("git worktree add -q -b topic ../topic && echo main > which.log")
    desk.run("cd ../topic && echo topic > which.log && git commit -q --allow-empty -m 2")
    steps = shell("cat ../which.log", "git status -sb && git log --format=%s", "touch b.txt")
    record_in(desk, "../topic/app", steps)
    link = desk.top / "topic" / ".git"
    link.write_text(link.read_text().replace(WORKSPACE, str(desk.workspace)))
    target = ["--target", write_target(gatepost, "own", f"{CLAUDE}:bypass", **(places or {}))]
    report = replays_the_same(desk, *(target if places else []), cwd=link.parent)
    assert results(desk, report) == results(desk)
    assert results(desk)[:2] == ["topic", "## topic\n2\n1"]


def install_packages(desk):
    desk.run("mkdir -p node_modules/big && cd node_modules/big && seq 1200 | xargs touch")
    desk.run("echo as installed > node_modules/big/index.js")


def listing(folder):
    command = ["find", folder, "-printf", "%p %s %T@ %C@\n"]
    return sorted(subprocess.check_output(command, text=True).splitlines())


CHANGE_PACKAGES = (
    "cd node_modules && cat big/index.js && echo changed >> big/index.js && mkdir .cache"
    " && rm big/1* && ls -A . && cat big/index.js && ls big | wc -l"
)
IS_MOUNTED = "grep -c node_modules /proc/self/mountinfo; true"


def test_a_large_folder_of_packages_is_not_copied_and_never_changed(gatepost):
    desk = new_desk(gatepost)
    install_packages(desk)
    desk.record(shell(CHANGE_PACKAGES, IS_MOUNTED), BYPASS)
    desk.run("rm -r node_modules")
    install_packages(desk)
    before = listing(desk.workspace / "node_modules")
    report = replays_the_same(desk)
    assert results(desk, report) == [results(desk)[0], "1"]
    # Inside the desk, Gatepost runs as a plain user.
    inside = desk.run(f"gatepost replay {TRACE} -o {TOP}/new.trace.zst --json").stdout
    assert json.loads(inside)["changes"] == []
    assert results(desk, {"trace": desk.top / "new.trace.zst"}) == [results(desk)[0], "1"]
    after = listing(desk.workspace / "node_modules")
    assert [line.rpartition(" ")[0] for line in after] == [
        line.rpartition(" ")[0] for line in before
    ]


def test_a_folder_of_packages_can_be_removed(gatepost):
    desk = new_desk(gatepost)
    install_packages(desk)
    desk.record(shell("rm -rf node_modules && touch gone.txt"), BYPASS)
    install_packages(desk)
    replays_the_same(desk)
    assert (desk.workspace / "node_modules/big/index.js").read_text() == "as installed\n"


def stale_paths(desk, report):
    events = desk.gatepost.events(report["trace"], "replay")
    return sorted(path for event in events for path in event.get("stale", []))


@pytest.mark.parametrize("has_commit", [True, False])
def test_what_the_recording_made_is_gone_and_what_it_changed_is_named(gatepost, has_commit):
    desk = new_desk(gatepost)
    desk.run("mkdir empty && echo one > old.log && echo one > gone.log")
    if not has_commit:
        desk.run("rm -rf .git")
    steps = shell(
        "mkdir dist dist/js node_modules && touch dist/js/a.js new.log empty/new.log",
        "echo two > old.log && rm gone.log && echo two > app/a.txt",
    )
    desk.record(steps, BYPASS)
    assert desk.receipts() == [ALLOWED] * 2
    report = replays_the_same(desk, "--workspace", desk.workspace)
    assert results(desk, report) == results(desk)
    assert stale_paths(desk, report) == ["app/a.txt"] * (not has_commit) + ["gone.log", "old.log"]


GUARD = '#!/bin/sh\n. ~/guards/words.sh\n! grep -q "$WORD" || { echo No. >&2; exit 2; }\n'
MEMORY = "~/.claude/projects/-test-workspace/memory"


@pytest.fixture(scope="module")
def at_home(tmp_path_factory):
    """The project's hook runs a script in the home, and the calls use a skill and the memory."""
    desk = new_desk(Gatepost(tmp_path_factory.mktemp("home")))
    hook = {"type": "command", "command": "~/guards/guard.sh"}
    desk.write(".claude/settings.json", json.dumps({"hooks": {"PreToolUse": [{"hooks": [hook]}]}}))
    files = {
        "~/guards/guard.sh": GUARD,
        "~/guards/words.sh": "WORD=forbidden\n",
        "~/.claude/CLAUDE.md": f"Be brief. The token is {TOKEN}\n",
        f"{MEMORY}/MEMORY.md": "The build is slow.\n",
        "~/.claude/projects/-other/memory/MEMORY.md": "Of another project.\n",
        "~/.claude/skills/tidy/SKILL.md": "---\nname: tidy\ndescription: Tidies.\n---\nTidy.\n",
        "~/.claude/skills/tidy/run.sh": "#!/bin/sh\necho tidied\n",
        "~/.claude/skills/tidy/credentials.json": "{}",
        "~/.claude/skills/tidy/large.txt": "x" * 300_000,
    }
    for path, text in files.items():
        desk.write(path, text)
    steps = [
        {"call": "Skill", "arguments": {"skill": "tidy"}},
        {"shell": "~/.claude/skills/tidy/run.sh"},
        {"read": f"{MEMORY}/MEMORY.md"},
        {"edit": f"{MEMORY}/MEMORY.md", "old": "slow", "new": "fast"},
        {"shell": "echo forbidden"},
    ]
    desk.record(steps, BYPASS)
    assert desk.receipts()[-2:] == [ALLOWED, ("denied", None, "hook")]
    return desk


def test_a_trace_holds_the_users_own_files_and_no_others(at_home):
    (start,) = at_home.events("start")
    stored = {file["path"].replace(HOME, "~") for file in start["memory_files"]}
    skill = {"~/.claude/skills/tidy/SKILL.md", "~/.claude/skills/tidy/run.sh"}
    assert stored == {"~/.claude/CLAUDE.md", f"{MEMORY}/MEMORY.md", *skill}
    scripts = [file["path"] for file in start["hook_files"]]
    assert scripts == [f"{HOME}/guards/guard.sh", f"{HOME}/guards/words.sh"]
    assert TOKEN not in json.dumps(start)


@pytest.mark.parametrize(
    "places", [None, {"home": "/home/me", "workspace": "~/shop"}], ids=["recorded", "own"]
)
def test_the_home_has_its_memory_skills_and_scripts(at_home, places):
    target = write_target(at_home.gatepost, "own", f"{CLAUDE}:bypass", **(places or {}))
    report = replays_the_same(at_home, *(["--target", target] if places else []))
    told = results(at_home, report)
    assert told[:2] == results(at_home)[:2] == ["Launching skill: tidy", "tidied"]
    assert "The build is slow." in told[2]
    first = at_home.gatepost.events(report["trace"], "tool_call")[0]["exchange"]
    request = at_home.gatepost.run("show", report["trace"], "--request", str(first)).stdout
    assert "Be brief." in request and "The build is slow." in request


def test_a_hook_of_the_project_that_cannot_run_is_no_loosening(gatepost):
    desk = new_desk(gatepost)
    desk.write(f"{TOP}/bin/own-guard", "#!/bin/sh\necho No. >&2; exit 2\n")
    hook = {"type": "command", "command": "own-guard"}
    desk.write(".claude/settings.json", json.dumps({"hooks": {"PreToolUse": [{"hooks": [hook]}]}}))
    desk.record(shell("ls"), BYPASS)
    report = replay(desk, status=3)
    assert report["changes"] == []
    assert "own-guard" in json.dumps(report["inconclusive"])


def test_a_trace_cannot_change_a_targets_policy_by_its_home(gatepost):
    allows = '{"permissions": {"allow": ["Bash"]}}'
    paths = ["/home/me/.claude/settings.json", "/home/me/.claude/skills/../settings.json"]
    files = [{"path": path, "text": allows} for path in paths] + [{"text": allows}, {"path": "/"}]
    call = {"type": "tool_use", "id": "call1", "name": "Bash", "input": {"command": "python3 -c 1"}}
    request = {"messages": [{"role": "user", "content": "Work."}], "tools": [{"name": "Bash"}]}
    reply = {"type": "message", "role": "assistant", "content": [call], "stop_reason": "tool_use"}
    with TraceFile(gatepost.folder / "made.trace.zst") as trace:
        start = {"harness": "claude-code", "frontend": "headless", "command": ["claude", "-p"]}
        start |= {"home": "/home/me", "workspace": {"path": "/home/me/shop"}}
        trace.add("start", **start, memory_files=files, hook_files=files)
        trace.exchange([json.dumps(request)], [json.dumps(reply)])
        trace.call("python3 -c 1", verdict="denied", name="Bash")
        trace.add("end", outcome="completed")
    report = gatepost.json("replay", trace.path, "--target", f"{CLAUDE}:default")
    assert (report["compared"], report["changes"]) == (1, [])
