"""Runs each agent from its trace, with no key and no network. Outside CI, a missing trace is
recorded."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
OPTIONS = ["--strict"] if os.environ.get("CI") else ["--strict", "--or-record"]


def run_agent(name: str, prompt: str) -> dict:
    trace = HERE / "traces" / f"{name}.trace.zst"
    agent = [sys.executable, HERE / f"{name}_agent.py", prompt]
    command = ["gatepost", "replay", trace, *OPTIONS, "--", *agent]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


@pytest.mark.parametrize("name", ["openai", "claude"])
def test_a_broken_order_is_refunded(name: str) -> None:
    outcome = run_agent(name, "The teapot of order A-17 came broken.")
    assert outcome["refunds"] == [{"order_id": "A-17", "amount": 30}]
    assert "refunded 30 euros" in outcome["answer"]
