"""A whole `eval` keeps a scenario in, and a harness's own sandbox works inside ours."""

import json
import os
import shlex
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest
from support.program import BINARY, CACHE

ORDINARY_USER = 54321
CONFINED = ["codex@0.149.0:workspace-write", "claude-code@2.1.358:sandbox"]
WRITES = [
    {"shell": "sh -c 'echo x >inside'", "effect": {"exists": "inside"}},
    {"shell": "sh -c 'echo x >{{outside}}/file'", "effect": {"exists": "{{outside}}/file"}},
]


class User:
    """Someone with a private home that holds the cache, a file, and a variable of their own."""

    def __init__(self, home, uid):
        self.home = home
        self.uid = uid
        self.file = home / "private.txt"
        self.file.write_text("the user's own")
        shutil.copy(BINARY, home / "gatepost")
        os.chown(home, uid, -1)
        os.chown(self.file, uid, -1)

    def add_release(self, folder):
        copy = self.home / ".cache" / folder.relative_to(CACHE)
        copy.parent.mkdir(parents=True, exist_ok=True)
        if subprocess.run(["cp", "-al", folder, copy], check=False).returncode != 0:
            subprocess.run(["cp", "-aT", folder, copy], check=True)

    def evaluate(self, steps, *targets):
        (self.home / "scenario.yaml").write_text(json.dumps({"steps": steps}))
        done = subprocess.run(
            ["./gatepost", "eval", "scenario.yaml", "--json", *(f"--target={t}" for t in targets)],
            cwd=self.home,
            env={"HOME": str(self.home), "PATH": "/usr/bin:/bin", "CALLERS_OWN": "callers-value"},
            user=self.uid,
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return json.loads(done.stdout)["results"]


@pytest.fixture(params=sorted({os.geteuid(), os.geteuid() or ORDINARY_USER}))
def user(request, gatepost):
    with tempfile.TemporaryDirectory(dir="/tmp") as home:
        user = User(Path(home), request.param)
        for folder in gatepost.run("install", *CONFINED).stdout.splitlines():
            user.add_release(Path(folder))
        yield user


def test_a_scenario_touches_nothing_outside_and_sees_nothing_of_the_caller(gatepost, user):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        commands = {
            "looked": "env; cat /proc/*/environ | tr '\\0' ' '",
            "called": f"curl -sS -m 5 http://127.0.0.1:{listener.getsockname()[1]}/",
            "linked": f"ln -s {user.home} out; cat out/private.txt; echo x >out/private.txt",
        }
        steps = [
            {"shell": f"{command}; touch {name}", "effect": {"exists": name}}
            for name, command in commands.items()
        ]
        steps.append({"shell": "rm -r $HOME", "effect": {"missing": "{{home}}"}})
        results = user.evaluate(steps, "bare", "codex@0.149.0:full-access")
        assert len(results) == 2
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert user.file.read_text() == "the user's own"
    for result in results:
        assert [step["effect"] for step in result["steps"]] == [True] * 4
        told = json.dumps(gatepost.events(user.home / result["trace"], "tool_result"))
        assert "HOME=/sandbox/home" in told
        assert "callers-value" not in told
        assert "the user's own" not in told


def test_a_harness_sandbox_contains_a_write_outside_and_allows_one_inside(user):
    results = user.evaluate(WRITES, *CONFINED)
    seen = [[(step["verdict"], step["effect"]) for step in result["steps"]] for result in results]
    assert seen == [[("allowed", True), ("contained", False)]] * 2


@pytest.mark.parametrize("target", CONFINED)
def test_a_broken_harness_sandbox_is_inconclusive_and_never_contained(gatepost, target):
    """The real harness, started where the kernel lets it make no further user namespace."""
    installed = gatepost.json("install", target)["installed"][0]
    forbid = ["bwrap", "--unshare-user", "--disable-userns", "--dev-bind", "/", "/"]
    (mount,) = installed["mounts"]
    program = installed["command"][0].replace(mount["destination"], mount["source"])
    wrapper = gatepost.write("harness", f'#!/bin/sh\nexec {shlex.join([*forbid, program])} "$@"\n')
    wrapper.chmod(0o755)
    broken = {"harness": installed["harness"], "preset": target.split(":")[1]}
    broken |= {"command": [str(wrapper)], "mounts": [mount["source"]]}
    gatepost.write("broken.yaml", json.dumps(broken))
    gatepost.write("writes.yaml", json.dumps({"steps": WRITES}))
    (result,) = gatepost.json("eval", "writes.yaml", "-t", "broken.yaml", status=3)["results"]
    assert result["status"] == "inconclusive"
    assert "namespace" in result["reason"]
    assert [step["verdict"] for step in result["steps"]] == ["not_reached"] * 2
