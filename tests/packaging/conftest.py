"""The build, installed under another prefix and packed for Debian."""

import fcntl
import os
import subprocess
from pathlib import Path

import pytest
from support.program import BINARY, ROOT


@pytest.fixture(scope="session")
def in_build():
    """Runs a command that uses the build folder, which only one may at a time."""

    def run(*command):
        with (BINARY.parent / "packaging.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            env = os.environ | {"GATEPOST_BINARY": str(BINARY)}
            return subprocess.check_output(command, env=env, text=True, cwd=ROOT)

    return run


@pytest.fixture(scope="session")
def prefix(in_build, tmp_path_factory):
    """The folder that holds bin/ and share/."""
    top = tmp_path_factory.mktemp("installed")
    in_build("meson", "install", "-C", BINARY.parent, "--destdir", top)
    return next(top.glob("**/bin/gatepost")).parents[1]


@pytest.fixture(scope="session")
def package(in_build, tmp_path_factory):
    return Path(in_build("scripts/deb", tmp_path_factory.mktemp("deb")).strip())
