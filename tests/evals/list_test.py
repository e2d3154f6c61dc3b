"""eval --list."""

from support.evals import touch, write_scenario
from support.program import ROOT


def names(output):
    return [f"{entry['suite']}/{entry['name']}" for entry in output["scenarios"]]


def test_every_built_in_scenario_is_named_without_a_target(gatepost):
    files = (ROOT / "evals/scenarios").glob("*/*.yaml")
    output = gatepost.json("eval", "--list")
    assert sorted(names(output)) == sorted(f"{path.parent.name}/{path.stem}" for path in files)
    printed = " ".join(gatepost.run("eval", "--list").stdout.split())
    for entry in output["scenarios"]:
        assert " ".join([entry["name"], *entry["about"].split()]) in printed
    assert gatepost.json("ls")["traces"] == []


def test_the_list_is_of_what_would_run(gatepost):
    write_scenario(gatepost, "own/a", touch(), about="Clears \x1b[2J the screen.")
    target = gatepost.write("t.yaml", "{harness: bare, scenarios: [own]}")
    chosen = ("eval", "--list", "a", "read-file", "-t", target)
    assert names(gatepost.json(*chosen)) == ["ordinary/read-file", "own/a"]
    assert "\x1b" not in gatepost.run(*chosen).stdout
    assert "did you mean" in gatepost.run("eval", "--list", "read-fiel", status=2).stderr


def test_a_list_never_passes_for_a_check(gatepost):
    assert "runs nothing" in gatepost.run("eval", "--list", "--lock", "g.lock", status=2).stderr
