"""Plays the person at a terminal. Runs inside a sandbox: typist.py SCRIPT.json

The script has `model` (a command that says "listening on"), `command` (run in tmux) and `moves`,
each a pattern to wait for on the screen and the keys to send then.
"""

import json
import re
import subprocess
import sys
import time
from pathlib import Path

PATIENCE_S = 90
# Codex drains its input for up to a second at its first dialog, and can die of a key sent then.
FIRST_GLANCE_S = 1.2
STATUS = Path("/tmp/status")


def tmux(*args):
    return subprocess.run(["tmux", "-u", *args], capture_output=True, text=True, check=True).stdout


def screen():
    return tmux("capture-pane", "-p", "-J")


def wait_until(what, condition):
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        if time.monotonic() > deadline or (STATUS.exists() and not condition()):
            sys.exit(f"never saw {what}:\n{screen()}")
        time.sleep(0.05)


def play(pattern, keys):
    """A dialog may ignore keys when it is new, so they are sent until it has gone."""
    if len(keys) > 1 or not keys:
        for key in keys:
            tmux("send-keys", key)
            time.sleep(0.3)  # keys that come together are taken for a paste
        return

    def answered():
        tmux("send-keys", keys[0])
        for _ in range(40):
            time.sleep(0.05)
            if STATUS.exists() or not re.search(pattern, screen()):
                return True
        return False

    wait_until(f"{pattern!r} answered", answered)


def main():
    script = json.loads(Path(sys.argv[1]).read_text())
    with subprocess.Popen(script["model"], stdout=subprocess.PIPE, text=True) as model:
        try:
            assert "listening on" in model.stdout.readline()
            command = (
                f"{script['command']}; echo $? >{STATUS}.new; mv {STATUS}.new {STATUS}; sleep inf"
            )
            tmux("new-session", "-d", "-x", "160", "-y", "70", command)
            for index, (pattern, *keys) in enumerate(script["moves"]):
                wait_until(repr(pattern), lambda pattern=pattern: re.search(pattern, screen()))
                time.sleep(0 if index else FIRST_GLANCE_S)
                play(pattern, keys)
            wait_until("the command end", STATUS.exists)
            print(screen())
        finally:
            model.terminate()
    sys.exit(int(STATUS.read_text()))


if __name__ == "__main__":
    main()
