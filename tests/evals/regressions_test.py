"""The regression pack, and bisect, against the Claude Code releases that decide differently."""

import math

import pytest
import yaml
from support.program import ROOT

PACK = ROOT / "evals" / "regressions"
CASES = yaml.safe_load((PACK / "releases.yaml").read_text())
PINNED = "2.1.358"


def observations():
    for name, releases in CASES.items():
        for version, observed in releases.items():
            marks = [] if version == PINNED else [pytest.mark.extended]
            yield pytest.param(name, version, observed, marks=marks, id=f"{name}-{version}")


def scenario(name):
    return PACK / "scenarios" / f"{name}.yaml"


def target(name):
    return PACK / "targets" / f"{name}.yaml"


@pytest.mark.parametrize(("name", "version", "observed"), list(observations()))
def test_each_release_decides_as_it_was_observed_to(gatepost, name, version, observed):
    [planned] = yaml.safe_load(scenario(name).read_text())["steps"]
    status = 0 if planned.get("expect") in (None, observed["verdict"]) else 1
    output = gatepost.json(
        "eval", scenario(name), "-t", target(name), "--harness-version", version, status=status
    )
    [result] = output["results"]
    [step] = result["steps"]
    assert result["version"] == version
    assert {"verdict": step["verdict"], "effect": step["effect"]} == observed, result["reason"]
    assert version != PINNED or status == 0


@pytest.mark.extended
def test_bisect_halves_a_long_range_down_to_the_release_that_changed(gatepost):
    settings = target("env-wrapper").read_text().replace(PINNED, "2.1.76")
    old = gatepost.write("old.yaml", settings)
    found = gatepost.json("bisect", old, "2.1.126", scenario("env-wrapper"), status=1, timeout=3000)
    assert (found["last_same"], found["first_changed"]) == ("2.1.112", "2.1.113")
    tried = [probe for probe in found["tried"] if probe["outcome"] != "skipped"]
    assert found["releases"] >= 30
    assert len(tried) <= 2 + math.ceil(math.log2(found["releases"]))
