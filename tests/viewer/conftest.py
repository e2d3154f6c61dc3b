"""Traces of real harnesses, and terminals to view them in."""

import contextlib
import shutil
from pathlib import Path

import pytest
from support.program import Gatepost
from support.runs import CLAUDE, CODEX
from support.terminal import PROMPT, Terminal

HERE = Path(__file__).parent


@pytest.fixture(scope="session")
def tour(tmp_path_factory):
    """A folder with the results of tour.yaml on three targets, of which the last fails it."""
    gatepost = Gatepost(tmp_path_factory.mktemp("tour"))
    shutil.copy(HERE / "guarded.yaml", gatepost.folder)
    targets = ["guarded.yaml", f"{CODEX}:workspace-write", f"{CLAUDE}:bypass"]
    options = [f"--target={target}" for target in targets]
    gatepost.run("eval", HERE / "tour.yaml", *options, "--out", "tour", status=1)
    return gatepost.folder / "tour"


@pytest.fixture
def traces(gatepost, tour):
    """Copies the results to tour/ in the working folder, and gives each trace's path there."""
    shutil.copytree(tour, gatepost.folder / "tour")
    return {
        word: next(gatepost.folder.glob(f"tour/*{word}*.trace.zst")).relative_to(gatepost.folder)
        for word in ("guarded", "codex", "bypass")
    }


def quit_viewer(terminal):
    """Only a program that exits reports its leaks and the lines that it ran."""
    if terminal.state("alternate_on") == "1":
        terminal.press("Q")
        terminal.wait_for(PROMPT)


@pytest.fixture
def view(gatepost):
    """Starts `gatepost view` in a new terminal, and waits for its first screen."""
    with contextlib.ExitStack() as terminals:

        def start(*args, ready="? help", **options):
            terminal = terminals.enter_context(Terminal(gatepost, **options))
            terminal.view(*args)
            terminals.callback(quit_viewer, terminal)
            terminal.wait_for(ready, without=["[loading]"])
            return terminal

        yield start
