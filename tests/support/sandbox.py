"""Runs commands that start a real harness outside `eval`, such as `gatepost record -- codex`.

    box = Sandbox(gatepost, "codex@0.149.0")
    box.write("~/.codex/config.toml", "...")
    box.run("gatepost model s.yaml --listen 127.0.0.1:8400 & gatepost record ... -- codex exec hi")
    trace = box.workspace / "run.trace.zst"

Each call gets a bubblewrap of its own: loopback alone, an empty environment, an unprivileged user.
So a server and its client must be started by one command. Files under `box.top` last between calls.
"""

import os
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

from support.program import BINARY, CACHE, INSTRUMENT_ENV, INSTRUMENTED

TOP = "/test"
HOME = f"{TOP}/home"
WORKSPACE = f"{TOP}/workspace"
NOBODY = 65534

SHIM = BINARY.parent / "sandbox" / "gatepost-shim"
PROGRAMS = {"claude-code": "claude", "gemini-cli": "gemini", "oh-my-pi": "omp"}
SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib64"]
SYSTEM += [f"/etc/{name}" for name in ("alternatives", "ssl/certs", "terminfo")]
ETC = {
    "passwd": f"user:x:1000:1000::{HOME}:/bin/bash\n",
    "group": "user:x:1000:\n",
    "hosts": "127.0.0.1 localhost\n",
    "gitconfig": "[user]\nname = Test\nemail = test@example.invalid\n",
}


class Sandbox:
    """`gatepost` is on PATH inside, and so is the harness of `target`, by its usual name.

    `mounts` are host paths to show read-only where they are. The cache of installed harnesses is
    there too, read-only, so `gatepost eval` works inside on whatever is installed.
    """

    def __init__(self, gatepost, target=None, mounts=()):
        self.top = Path(tempfile.mkdtemp(prefix="sandbox-", dir=gatepost.folder))
        self.home = self.top / "home"
        self.workspace = self.top / "workspace"
        for name in ("home", "workspace", "bin", "etc"):
            (self.top / name).mkdir()
        for name, text in ETC.items():
            self.write(f"/etc/{name}", text)
        (CACHE / "gatepost").mkdir(parents=True, exist_ok=True)
        self.mounts = [(BINARY, "/opt/bin/gatepost"), (CACHE / "gatepost", "/opt/cache/gatepost")]
        self.mounts += [(Path(path).resolve(), path) for path in mounts]
        self.path = [f"{TOP}/bin", "/opt/bin"]
        if target:
            self._add_harness(gatepost.json("install", target)["installed"][0])

    def _add_harness(self, installed):
        self.mounts += [(mount["source"], mount["destination"]) for mount in installed["mounts"]]
        self.path += installed["path"]
        self.command = installed["command"]
        name = PROGRAMS.get(installed["harness"], installed["harness"])
        if self.command[:-1] in ([], ["node"]):
            (self.top / "bin" / name).symlink_to(self.command[-1])
        else:
            self.write(f"{TOP}/bin/{name}", f'#!/bin/sh\nexec {shlex.join(self.command)} "$@"\n')

    def host_path(self, path):
        """Where a path from the workspace, ~/, /etc/ or TOP is on the host."""
        if path.startswith("~/"):
            return self.home / path[2:]
        if path.startswith("/"):
            return self.top / path.removeprefix(TOP).lstrip("/")
        return self.workspace / path

    def write(self, path, text):
        """Writes a file, executable if it starts with #!, and returns its path on the host."""
        file = self.host_path(path)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        file.chmod(0o755 if text.startswith("#!") else 0o644)
        return file

    def _argv(self, command, env):
        argv = [shutil.which("bwrap"), "--unshare-all", "--unshare-user", "--die-with-parent"]
        argv += ["--uid", "1000", "--gid", "1000", "--proc", "/proc", "--dev", "/dev"]
        argv += ["--tmpfs", "/tmp", "--bind", self.top, TOP]
        mounts = [(path, path) for path in SYSTEM if os.path.exists(path)]
        mounts += [(entry, f"/etc/{entry.name}") for entry in (self.top / "etc").iterdir()]
        for source, destination in mounts + self.mounts:
            argv += ["--ro-bind", source, destination]
        if INSTRUMENTED:
            argv += ["--bind", BINARY.parent, BINARY.parent]
        argv += ["--chdir", WORKSPACE]
        usual = {"HOME": HOME, "USER": "user", "SHELL": "/bin/bash", "LANG": "C.UTF-8"}
        usual |= {"TERM": "xterm-256color", "XDG_CACHE_HOME": "/opt/cache"}
        usual["PATH"] = ":".join([*self.path, "/usr/bin", "/bin"])
        for name, value in (usual | INSTRUMENT_ENV | (env or {})).items():
            argv += ["--setenv", name, value]
        if os.geteuid() == 0:
            subprocess.run(["chown", "-hR", f"{NOBODY}:{NOBODY}", self.top], check=True)
            argv = [SHIM, "drop", *argv]
        words = ["bash", "-c", command] if isinstance(command, str) else command
        return [str(word) for word in (*argv, *words)]

    def start(self, command, env=None, **options):
        """Starts shell text or a list of words. Killing the process ends all that is inside."""
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(
            self._argv(command, env),
            env={},
            start_new_session=True,
            **({"text": True} | pipes | options),
        )

    def run(self, command, status=0, env=None, timeout=600, input=""):
        """Runs a command to its end and checks the exit status, unless that is None."""
        done = subprocess.run(
            self._argv(command, env),
            env={},
            start_new_session=True,
            input=input,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=timeout,
            check=False,
        )
        assert status is None or done.returncode == status, (
            f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
        )
        return done
