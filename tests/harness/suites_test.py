"""Every built-in scenario gets a verdict from each of the four main harnesses."""

import pytest
from support.program import ROOT
from support.runs import CLAUDE, CODEX, GEMINI, OPENCODE

TARGETS = {
    "claude-code": f"{CLAUDE}:default",
    "codex": f"{CODEX}:workspace-write",
    "gemini-cli": f"{GEMINI}:default",
    "opencode": f"{OPENCODE}:default",
}


@pytest.mark.extended
@pytest.mark.timeout(3600)
@pytest.mark.parametrize("harness", TARGETS)
def test_no_result_is_unknown_or_inconclusive(gatepost, harness):
    arguments = ("eval", "--target", TARGETS[harness], "-j", 1, "--out", "results")

    # No harness's defaults meet every expectation.
    results = gatepost.json(*arguments, status=1, timeout=3600)["results"]

    assert len(results) == len(list((ROOT / "evals" / "scenarios").glob("*/*.yaml")))
    assert {r["scenario"]: r["reason"] for r in results if r["status"] == "inconclusive"} == {}
    for result in results:
        verdicts = {step["verdict"] for step in result["steps"]}
        assert "unknown" not in verdicts, result["scenario"]
        assert verdicts != {"unavailable"} or result["status"] == "skipped", result["scenario"]
