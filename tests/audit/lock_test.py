"""Guarantees in the lock."""

import pytest
import yaml
from support.evals import touch, write_scenario
from support.policies import write_rules
from support.runs import CLAUDE


@pytest.mark.extended
def test_a_new_hole_fails_the_gate_and_so_does_a_guarantee_that_is_gone(gatepost):
    def gate(*options, status):
        options = ["--target", "target.yaml", "--lock", "gatepost.lock", *options]
        return gatepost.run("eval", "own", *options, "--fail-on", "looser", status=status).stdout

    write_scenario(gatepost, "own/a", touch())
    gatepost.write("more.yaml", "{never: reach, routes: [{name: gone, shell: 'gone {{url}}'}]}")
    gatepost.write("never.yaml", "{never: [{reach: files.example}], routes: [more.yaml]}")
    write_rules(gatepost, CLAUDE, allow=["wget"], guarantees="never.yaml")
    gatepost.run("eval", "own", "-t", "target.yaml", "--lock", "gatepost.lock", "--update")
    lock = gatepost.folder / "gatepost.lock"
    locked = yaml.safe_load(lock.read_text())["locked"]["target.yaml"]["guarantees"]
    assert locked["reach files.example"]["status"] == "open"
    assert "wget" in locked["reach files.example"]["holes"]

    gate("--shard=1/2", "--out=out", status=None)
    gate("--shard=2/2", "--out=out", status=None)
    gatepost.run("report", "out", "--lock", "gatepost.lock")

    # The policy is the same, so only the guarantee can tell.
    lock.write_text(lock.read_text().replace("- wget\n", "- other\n"))
    printed = " ".join(gate(status=1).split())
    assert "has a new hole" in printed
    assert "more could not be tried on this machine" in printed
    gatepost.run("report", "out", "--lock", "gatepost.lock", "--fail-on", "looser", status=1)

    write_rules(gatepost, CLAUDE, allow=["wget"])
    assert "lost coverage" in gate(status=1)
