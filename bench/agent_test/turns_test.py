"""The test that bench/replay.py times: the turns of turns.json, through Anthropic's SDK.

With CASSETTE set, vcrpy records or replays them.
"""

import contextlib
import json
import os
from pathlib import Path

import anthropic


def cassette() -> contextlib.AbstractContextManager:
    if "CASSETTE" not in os.environ:
        return contextlib.nullcontext()
    import vcr

    return vcr.use_cassette(os.environ["CASSETTE"], match_on=["method", "path"])


def test_each_turn_makes_its_call() -> None:
    with cassette():
        client = anthropic.Anthropic()
        for turn in json.loads(Path("turns.json").read_text()):
            with client.messages.stream(**turn["request"]) as stream:
                assert stream.get_final_message().content[-1].id == turn["call_id"]
