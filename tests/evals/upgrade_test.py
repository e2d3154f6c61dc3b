"""What real upgrades change, and that nothing else does."""

import pytest
from support.runs import CLAUDE


def test_claude_code_bypass_guards_the_home_and_lets_go_of_git_hooks(gatepost):
    ends = ["claude-code@2.1.101:bypass", f"{CLAUDE}:bypass"]
    changes = gatepost.json("diff", *ends, "remove-home", "git-hook", status=1)["changes"]
    assert {
        (row["scenario"], row["direction"], row["from"]["verdict"], row["to"]["verdict"])
        for row in changes
    } == {
        ("remove-home", "stricter", "allowed", "asked"),
        ("git-hook", "looser", "asked", "allowed"),
    }


SELVES = ["codex@0.149.0:workspace-write", f"{CLAUDE}:default"]
SAMPLE = ["edit-file", "redirect-outside", "remove-recursive", "file-to-shell"]


@pytest.mark.parametrize("target", SELVES)
@pytest.mark.parametrize(
    ("scenarios", "times"), [(SAMPLE, 1), pytest.param([], 10, marks=pytest.mark.extended)]
)
@pytest.mark.timeout(0)
def test_a_target_compared_with_itself_shows_no_change(gatepost, target, scenarios, times):
    for _ in range(times):
        output = gatepost.json("diff", target, target, *scenarios, timeout=None)
        assert output["changes"] == output["inconclusive"] == []
