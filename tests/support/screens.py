"""Compares a terminal with the screens saved in tests/viewer/screens.

With GATEPOST_SAVE_SCREENS=1 it saves them instead: read the difference before committing it.
"""

import os
import re
import time

from support.program import ROOT

SCREENS = ROOT / "tests" / "viewer" / "screens"
# What differs from run to run, and what stands for it.
VARYING = [
    (r"\d\d:\d\d:\d\d", "hh:mm:ss"),
    (r"\d{4}-\d\d-\d\d", "yyyy-mm-dd"),
    (r"\d\d-\d\d \d\d:\d\d", "mm-dd hh:mm"),
    (r"\d+ tokens in, \d+ out", "N tokens in, N out"),
    (r" +\d+k ", "     Nk "),
    (r"\d+ bytes", "N bytes"),
    (r"Wall time: [\d.]+", "Wall time: N"),
    (r" +\d+%$", ""),
]


def steady(screen):
    for pattern, constant in VARYING:
        screen = re.sub(pattern, constant, screen, flags=re.MULTILINE)
    return screen


def expect_screen(terminal, name):
    path = SCREENS / f"{name}.txt"
    if os.environ.get("GATEPOST_SAVE_SCREENS"):
        time.sleep(1)
        path.write_text(steady(terminal.screen()))
    terminal.wait_until(lambda screen: steady(screen) == path.read_text())


def expect_cursor(terminal, *texts):
    """Waits until the first row that has a cursor holds the texts."""

    def arrived(screen):
        row = next((line for line in screen.splitlines() if line.startswith(">")), "")
        return all(text in row for text in texts)

    return terminal.wait_until(arrived)
