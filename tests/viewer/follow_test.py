"""Recordings that are still being written, and those that ended badly."""

import pytest
from support.screens import expect_cursor
from support.trace_file import TraceFile

HELD = """
prompt: Wait, then clear up.
steps:
  - shell: echo before the wait
  - shell: sleep 4
  - shell: echo after the wait
  - say: All finished.
"""


@pytest.fixture
def growing(gatepost):
    with TraceFile(gatepost.folder / "run.trace.zst") as trace:
        trace.add("start", harness="test")
        trace.call("first")
        yield trace


def test_a_real_run_is_followed_to_its_end(gatepost, view):
    terminal = view(ready="No traces yet")
    scenario = gatepost.write("held.yaml", HELD)
    with gatepost.start("eval", scenario, "--target", "codex@0.177.3:full-access") as running:

        def listed(screen):
            terminal.press("r")
            return "[open] held" in screen

        terminal.wait_until(listed)
        terminal.type("fheld\r\r")
        terminal.wait_for("Follow [open]", "sleep 4", without=["after the wait"])
        terminal.wait_for("Timeline", "echo after the wait", "All finished.", without=["[open]"])
        expect_cursor(terminal, "completed")
        running.communicate()
    assert running.returncode == 0


def test_moving_stops_following_and_the_last_row_starts_it_again(view, growing):
    terminal = view(growing.path)
    growing.call("second", "its result")
    expect_cursor(terminal, "its result")
    terminal.press("g")
    terminal.wait_for("Timeline [open]")
    growing.call("third", verdict="denied")
    terminal.wait_for("1 denied", "third")
    expect_cursor(terminal, "start")
    terminal.press("G")
    terminal.wait_for("Follow [open]")
    growing.add("end", outcome="completed")
    growing.close()
    terminal.wait_for("Timeline  ")
    expect_cursor(terminal, "completed")


def test_opening_the_pane_stops_following(view, growing):
    terminal = view(growing.path)
    terminal.press("Enter")
    terminal.wait_for("Timeline [open]", "call1")
    growing.call("second", verdict="denied")
    terminal.wait_for("1 denied", "call1", without=["call2"])


def test_an_open_pane_gains_the_receipt(view, growing):
    growing.add("tool_call", call_id="late", name="shell", arguments={"command": "waiting"})
    terminal = view(growing.path)
    terminal.press("F", "Enter")
    terminal.wait_for("no receipt")
    growing.add("gate", call_id="late", verdict="denied", by="hook", reason="not today")
    terminal.wait_for("verdict    ✗ denied", "not today")


def test_the_memory_view_grows(view, growing):
    terminal = view(growing.path)
    terminal.press("W")
    terminal.wait_for("0 writes")
    growing.remember("call1", "a late note")
    terminal.wait_for("1 write", "+ a late note")


def test_a_recorder_that_dies_leaves_a_trace_marked_as_cut(view, growing):
    terminal = view(growing.path)
    growing.abandon()
    terminal.wait_for("Timeline [cut]", "first")


def test_a_damaged_trace_is_shown_up_to_the_damage_and_marked(view, growing):
    offset = growing.file.tell() + 12
    growing.call("second")
    growing.close()
    data = bytearray(growing.path.read_bytes())
    data[offset] ^= 0x55
    growing.path.write_bytes(data)
    view(growing.path, ready="[corrupt]").wait_for("first", without=["second"])
