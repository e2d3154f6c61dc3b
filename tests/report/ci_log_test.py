"""Recorded text is never a command to the CI server whose log it is printed in."""

import re

import pytest
from support.results import write_run

COMMANDS = (
    "::warning::a\n::error::b\n  ::stop-commands::c ##[error]d ##vso[task.complete]\n"
    "\x1b[0Ksection_start:1:e\r\x1b[0K " + "f ::notice::g " * 30
)
OBEYED = re.compile(r"(?m)^\s*::\w|##\w*\[|[\r\x1b]")


@pytest.mark.parametrize(
    "command",
    [
        "diff before after",
        "diff before after --json",
        "diff before broken",
        "report after broken",
        "report after --format junit",
        "report after --format html",
        "report after --format json",
        "show after/0.trace.zst --full",
        "show after/0.trace.zst --json",
        "export after/0.trace.zst --content",
        "ls broken",
    ],
)
def test_a_workflow_command_stays_text(gatepost, command):
    folder = gatepost.folder
    write_run(folder / "before", "s/a", "denied", text=COMMANDS)
    write_run(folder / "after", "s/a", "allowed", expect=["denied"], text=COMMANDS)
    write_run(folder / "broken", "s/a", None, "u", outcome="crashed", text=COMMANDS)
    done = gatepost.run(*command.split(), status=None, text=False)
    assert done.stdout
    assert done.returncode != 2
    assert not OBEYED.search((done.stdout + done.stderr).decode())
