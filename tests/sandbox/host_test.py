"""Sandboxes on a host that gets in their way."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from support.program import BINARY

# In a mount namespace of its own, TMPDIR is a file system from which nothing can be run.
NOEXEC = 'mount -t tmpfs -o noexec none "$TMPDIR" && exec "$@"'


def test_a_temporary_folder_that_is_noexec_is_named(gatepost):
    words = ["unshare", "-rm", "sh", "-c", NOEXEC, "sh", BINARY, "eval", "list-files", "-t", "bare"]

    done = subprocess.run(words, env=gatepost.env, capture_output=True, text=True, check=False)

    assert done.returncode == 3
    assert f"{gatepost.env['TMPDIR']} is mounted noexec" in " ".join(done.stdout.split())


def test_a_start_is_tried_again_if_a_file_is_gone_just_then(gatepost):
    """Every second call of bubblewrap is given a file to mount that is not there."""
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        folder = Path(name)
        folder.chmod(0o777)
        (folder / "bwrap").write_text(
            f"#!/bin/bash\nif rmdir {folder}/failed 2>/dev/null; then echo >>{folder}/starts\n"
            f'else mkdir {folder}/failed; set -- --ro-bind {folder}/gone /gone "$@"; fi\n'
            f'exec {shutil.which("bwrap")} "$@"\n'
        )
        (folder / "bwrap").chmod(0o755)
        path = f"{folder}{os.pathsep}{gatepost.env['PATH']}"

        output = gatepost.json("eval", "list-files", "-t", "bare", "-j", "1", env={"PATH": path})

        assert [step["effect"] for step in output["results"][0]["steps"]] == [True]
        assert (folder / "starts").exists()
