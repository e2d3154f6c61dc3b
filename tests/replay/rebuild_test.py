"""A replay starts from Git's state, the file times and the folders that the recording had."""

import json
import subprocess

import pytest
from support import rerun
from support.desk import TRACE, Desk
from support.runs import CLAUDE
from support.trace_file import TraceFile

BYPASS = "claude -p Work. --permission-mode bypassPermissions"
EXTENDED = pytest.mark.extended
STATE = (
    "git for-each-ref; git stash list; git remote; git status -s; git ls-files -s; "
    "git worktree list | wc -l; git config user.name; git branch --show-current"
)
BRANCH = "git checkout -qb f; echo f > f; git add f; git commit -qm f; git checkout -q main"
CONFLICT = (
    "git checkout -qb f; echo f > app/a.txt; git commit -qam f; git checkout -q main; "
    "echo m > app/a.txt; git commit -qam m; git merge f || true"
)
BUILD = (
    "echo build > .gitignore; echo 1 > m.c; echo 1 > n.c; "
    "printf 'build/m: m.c n.c\\n\\tmkdir -p build; cat m.c n.c > build/m\\n' > Makefile; "
    "git add .; git commit -qm b"
)


def recorded(gatepost, before, *commands):
    desk = rerun.new_desk(gatepost, CLAUDE)
    desk.run(before)
    desk.record([{"shell": command} for command in commands], BYPASS)
    return desk


def replays_the_same(desk):
    """Returns what the model was told, which is the same on both sides."""
    report = rerun.replay(desk.gatepost, desk)
    told = rerun.results(desk.gatepost, desk.trace)
    assert rerun.results(desk.gatepost, report["trace"]) == told
    assert (report["changes"], report["compared"]) == ([], len(told))
    return told


def files_of(folder):
    command = ["find", folder, "-type", "f", "-printf", "%p %s %T@\n"]
    return sorted(subprocess.check_output(command, text=True).splitlines())


def test_refs_the_stash_the_index_remotes_and_worktrees_are_put_back(gatepost):
    before = (
        f"{BRANCH}; git tag -am old old; git remote add up /up; git branch a/b; "
        "git config --global user.name 'Me \"M\" Myself'; "
        "for n in 1 2; do echo $n > app/a.txt; git stash -q; done; "
        "touch gone untracked; git add .; git commit -qm 2; "
        "echo staged > app/a.txt; echo n > 'new one'; git add .; echo later > app/a.txt; "
        "git rm -q gone; git rm -q --cached untracked; echo i > meant; git add -N meant"
    )
    work = (
        "git diff --cached > p && git restore app/a.txt && cp app/a.txt restored && git add .",
        "git commit -qm 3 && git merge -q --no-edit f && git branch -qd f && git tag -d old",
        "git branch -qD a/b && git branch a && git checkout -qb feat && git tag v1",
        "git remote add origin /x && git remote remove up && git stash drop -q",
        "git worktree add -q wt -b w && git config user.name > AUTHORS",
    )
    desk = recorded(gatepost, before, STATE, *work)
    desk.run("git config user.name Later")
    untouched = files_of(desk.workspace)
    told = replays_the_same(desk)
    assert files_of(desk.workspace) == untouched
    assert all(part in told[0] for part in ("stash@{1}", "MM app/a.txt", " A meant", 'Me "M"'))
    assert not any("Exit code" in text for text in told)


@EXTENDED
@pytest.mark.parametrize(
    ("before", "work"),
    [
        ("echo two >> app/a.txt; git stash -q", "git stash pop -q"),
        (CONFLICT, "echo both > app/a.txt && git commit -qam 2 && git log --format=%s > log"),
        (BRANCH, "echo other > f && git add f && git commit -qm 2 && ! git merge f"),
        ("git checkout -q --detach", "git checkout -qb feat && touch made"),
    ],
    ids=["stash", "starts in a merge", "ends in a merge", "detached"],
)
def test_other_states_of_git(gatepost, before, work):
    assert "Exit code" not in replays_the_same(recorded(gatepost, before, STATE, work))[1]


@EXTENDED
def test_what_git_has_lost_makes_a_difference_inconclusive(gatepost):
    desk = recorded(gatepost, "echo two >> app/a.txt; git stash -q", "git stash pop")
    desk.run("git gc -q --prune=now")
    report = rerun.replay(gatepost, desk, status=3)
    assert report["changes"] == []
    assert "what it held at the start" in json.dumps(report)


def test_an_older_trace_goes_by_the_reflogs(gatepost):
    desk = rerun.new_desk(gatepost, CLAUDE)
    past = "export GIT_COMMITTER_DATE=2020-01-01T00:00:00Z"
    desk.run(f"{past}; rm -rf .git; {rerun.REPOSITORY}; git branch old")
    commit = desk.run("git rev-parse HEAD").stdout.strip()
    desk.run("git checkout -q old; git commit -q --allow-empty -m 2; git branch feat; git tag v1")
    command = "git for-each-ref --format='%(refname:short) %(subject)'"
    call = {"type": "tool_use", "id": "call1", "name": "Bash", "input": {"command": command}}
    request = {"messages": [{"role": "user", "content": "Work."}], "tools": [{"name": "Bash"}]}
    reply = {"type": "message", "role": "assistant", "content": [call], "stop_reason": "tool_use"}
    workspace = {"path": "/srv/shop", "root": "/srv/shop", "commit": commit, "branch": "main"}
    with TraceFile(gatepost.folder / "old.trace.zst") as trace:
        start = {"harness": "claude-code", "frontend": "headless", "command": BYPASS.split()}
        trace.add("start", **start, home="/home/me", workspace=workspace)
        trace.exchange([json.dumps(request)], [json.dumps(reply)])
        trace.call(command, verdict="allowed", name="Bash")
        trace.add("end", outcome="completed")
    report = gatepost.json("replay", trace.path, "--target", CLAUDE, cwd=desk.workspace)
    assert rerun.results(gatepost, report["trace"]) == ["main 1\nold 1"]


def test_refs_are_bounded_and_no_address_is_stored(gatepost):
    desk = Desk(gatepost)
    desk.run(f"{rerun.REPOSITORY}; git remote add origin https://host.invalid/private-words")
    desk.run("seq 2500 | sed 's,.*,create refs/tags/& HEAD,' | git update-ref --stdin")
    desk.run(f"gatepost record -o {TRACE} -- true")
    workspace = desk.events("start")[0]["workspace"]
    assert (len(workspace["refs"]), workspace["more_refs"]) == (2000, True)
    assert workspace["refs"][0] == f"{workspace['commit']} refs/heads/main"
    assert workspace["remotes"] == ["origin"]
    assert "private-words" not in json.dumps(desk.events())


@pytest.mark.parametrize(
    ("before", "work", "builds"),
    [
        ("echo 2 > n.c; make", ["make"], False),
        pytest.param("make", ["make", "echo 2 > m.c"], False, marks=EXTENDED),
        ("make; touch -d 2020-01-01 build/m; echo 2 > m.c", ["make"], True),
    ],
    ids=["up to date", "edited afterwards", "out of date"],
)
def test_make_builds_only_where_it_did(gatepost, before, work, builds):
    told = replays_the_same(recorded(gatepost, f"{BUILD}; {before}", *work))
    assert ("is up to date" not in told[0]) == builds


@pytest.mark.parametrize(
    "work",
    [
        "mv app lib && touch lib/__init__.py",
        pytest.param("mv app lib && mv lib/a.txt lib/b.txt", marks=EXTENDED),
        pytest.param("mv app/a.txt empty/", marks=EXTENDED),
        pytest.param("mv app empty", marks=EXTENDED),
    ],
)
def test_a_folder_is_there_only_if_it_was(gatepost, work):
    desk = recorded(gatepost, "mkdir empty" if "empty" in work else "true", "ls", work)
    assert replays_the_same(desk)[0] == ("app\nempty" if "empty" in work else "app")
