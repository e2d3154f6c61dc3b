"""A program in a tmux server of its own, to type at and to read the screen of."""

import os
import shlex
import subprocess
import tempfile
import time
from pathlib import Path

from support.program import BINARY

PATIENCE = 60
PROMPT = "shell$"


class Terminal:
    """Starts at a shell's prompt, with `gatepost` on PATH and the environment of `gatepost`."""

    def __init__(self, gatepost, columns=80, lines=24, env=None):
        # A socket's path must be short.
        self.private = tempfile.TemporaryDirectory(prefix="tmux-", dir="/tmp")
        self.env = gatepost.env | {"TZ": "UTC", "PS1": f"{PROMPT} "} | (env or {})
        self.env["PATH"] = f"{BINARY.resolve().parent}:{self.env['PATH']}"
        self.term = self.env.get("TERM", "tmux-256color")
        settings = "set -g status off\nset -g escape-time 0\n"
        Path(self.private.name, "conf").write_text(settings)
        self.tmux(
            "new-session", "-d", "-x", columns, "-y", lines, "-c", gatepost.folder, "sh", "-i"
        )
        self.wait_for(PROMPT)

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        self.tmux("kill-server")
        self.private.cleanup()

    def tmux(self, *args):
        own = ["-u", "-S", f"{self.private.name}/socket", "-f", f"{self.private.name}/conf"]
        return subprocess.run(
            ["tmux", *own, *map(str, args)],
            env=self.env,
            check=True,
            capture_output=True,
            text=True,
        ).stdout

    def type(self, text):
        self.tmux("send-keys", "-l", "--", text)

    def press(self, *keys):
        """Keys by tmux's names: j, Enter, Escape, C-d."""
        self.tmux("send-keys", "--", *keys)

    def roll_wheel(self, down):
        """One notch, in the encoding that the program has asked for."""
        button = 64 + down
        sgr = self.state("mouse_sgr_flag") == "1"
        self.type(f"\x1b[<{button};5;5M" if sgr else f"\x1b[M{chr(32 + button)}%%")

    def view(self, *args):
        """Starts the viewer. When it ends, the shell says with which status."""
        words = shlex.join([f"TERM={self.term}", "gatepost", "view", *map(str, args)])
        self.type(f"clear; {words}; echo status $?\n")

    def resize(self, columns, lines):
        self.tmux("resize-window", "-x", columns, "-y", lines)

    def state(self, name):
        """One of tmux's format variables, such as alternate_on."""
        return self.tmux("display-message", "-p", f"#{{{name}}}").strip()

    def signal(self, number):
        """Signals the program that the shell is running."""
        shell = self.state("pane_pid")
        os.kill(int(Path(f"/proc/{shell}/task/{shell}/children").read_text()), number)

    def screen(self, styled=False):
        """With `styled`, colours and attributes are in it as escape sequences."""
        return self.tmux("capture-pane", "-p", *(["-e", "-N"] if styled else []))

    def wait_until(self, condition):
        """Returns the first screen that meets the condition and has been drawn to its end."""
        deadline = time.monotonic() + PATIENCE
        while not (condition(screen := self.screen()) and screen == self.screen()):
            assert time.monotonic() < deadline, f"the screen stayed:\n{screen}"
            time.sleep(0.01)
        return screen

    def wait_for(self, *texts, without=()):
        return self.wait_until(
            lambda screen: (
                all(text in screen for text in texts)
                and not any(text in screen for text in without)
            )
        )
