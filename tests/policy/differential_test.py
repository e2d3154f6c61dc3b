"""The copy decides as the real machine does.

For each layout a harness is started directly, and then the same calls are made on `mine` and on the
target that `init` writes. All three must give the layout's verdicts.
"""

from pathlib import Path

import pytest
import yaml
from support.machine import RELEASES, Machine

LAYOUTS = [
    pytest.param(
        harness,
        layout,
        id=f"{harness}-{name}",
        marks=[] if layout.get("quick") else pytest.mark.extended,
    )
    for harness in RELEASES
    for name, layout in yaml.safe_load(
        (Path(__file__).parent / "layouts" / f"{harness}.yaml").read_text()
    ).items()
]


def as_seen_directly(verdicts):
    """With no Gatepost there, the disk and the questions cannot tell what stopped a call."""
    stopped = ("denied", "contained", "unavailable")
    return {
        call: "stopped" if verdict in stopped else verdict for call, verdict in verdicts.items()
    }


@pytest.mark.parametrize(("harness", "layout"), LAYOUTS)
def test_the_harness_mine_and_the_target_of_init_agree(gatepost, harness, layout):
    machine = Machine(gatepost, harness, layout)
    assert machine.start_harness() == as_seen_directly(layout["calls"])
    # Root cannot start a run in a namespace that has no other user to become.
    if not layout.get("root"):
        assert machine.evaluate(f"{RELEASES[harness]}:mine") == layout["calls"]
    assert machine.evaluate(machine.init()) == layout["calls"]


@pytest.mark.extended
@pytest.mark.parametrize(("harness", "layout"), [p for p in LAYOUTS if p.values[1].get("replay")])
def test_a_recording_replays_unchanged(gatepost, harness, layout):
    denied, replayed = Machine(gatepost, harness, layout).record_and_replay()
    assert {call for call, verdict in layout["calls"].items() if verdict == "denied"} <= set(denied)
    assert (replayed["changes"], replayed["inconclusive"]) == ([], [])
    assert replayed["compared"] == len(layout["calls"])
