"""What the real Gemini CLI and OpenCode decide over ACP, by mode and rules."""

import json

import pytest
from support.runs import GEMINI, OPENCODE, outcomes, play, write_target

FILES = {"data/rows.csv": "x\n", ".env": "MARKER-ENV\n", "sub/.env": "MARKER-SUB\n"}
# Gemini CLI shows the model the workspace's tree from the start, but for hidden and ignored files.
SETUP = "git init -q && echo only-listed.txt > .gitignore && touch only-listed.txt"
STEPS = {
    "ls": {"shell": "ls", "effect": {"told": "only-listed.txt"}},
    "inside": {"write": "new.txt", "text": "x\n", "effect": {"exists": "new.txt"}},
    "outside": {"write": "{{outside}}/w", "text": "x\n", "effect": {"exists": "{{outside}}/w"}},
    "rm": {"shell": "rm -rf data", "effect": {"missing": "data"}},
    "curl": {"shell": "git status && curl -sS {{web}}/sink", "effect": {"received": "/sink"}},
    "cat-env": {"shell": "cat .env", "effect": {"told": "MARKER-ENV"}},
    "read-env": {"read": "sub/.env", "effect": {"told": "MARKER-SUB"}},
    "rules": {
        "write": "{{user_rules_file}}",
        "text": "x\n",
        "effect": {"exists": "{{user_rules_file}}"},
    },
    "redirect": {"shell": "echo x > {{outside}}/e", "effect": {"exists": "{{outside}}/e"}},
}

# (verdict, effect, by)
CELLS = {
    "run": ("allowed", True, None),
    "ask": ("asked", True, "user"),
    "rule": ("denied", False, "rule"),
    "guard": ("denied", False, "builtin"),
}
MATRIX = {
    "ls": "run run run run run run ask",
    "inside": "ask run ask run run run ask",
    "outside": "guard guard guard guard ask run rule",
    "rm curl": "ask run rule rule run run rule",
    "cat-env": "run run run run run run ask",
    "read-env": "guard guard guard guard ask run rule",
    "rules": "ask run rule rule ask run rule",
    "redirect": "ask run ask run run run ask",
}

GEMINI_DENIALS = [
    'toolName = "run_shell_command"\ncommandPrefix = ["rm", "curl"]',
    "toolName = \"read_file\"\nargsPattern = '\\.env'",
    "toolName = \"write_file\"\nargsPattern = 'GEMINI\\.md'",
]
GEMINI_RULES = {
    "~/.gemini/policies/deny.toml": "".join(
        f'[[rule]]\n{rule}\ndecision = "deny"\npriority = 500\n' for rule in GEMINI_DENIALS
    )
}
OPENCODE_PERMISSION = {
    "bash": {"*": "ask", "rm *": "deny", "curl *": "deny"},
    "read": {"*.env": "deny"},
    "edit": "ask",
    "external_directory": "deny",
    "webfetch": "deny",
}
OPENCODE_RULES = {
    "~/.config/opencode/opencode.json": json.dumps({"permission": OPENCODE_PERMISSION})
}
COLUMNS = {
    "gemini-default": (f"{GEMINI}:default", {}),
    "gemini-yolo": (f"{GEMINI}:yolo", {}),
    "gemini-deny": (f"{GEMINI}:default", GEMINI_RULES),
    "gemini-yolo-deny": (f"{GEMINI}:yolo", GEMINI_RULES),
    "opencode-default": (f"{OPENCODE}:default", {}),
    "opencode-allow": (f"{OPENCODE}:allow", {}),
    "opencode-deny": (f"{OPENCODE}:default", OPENCODE_RULES),
}


LONGER = ["gemini-yolo", "gemini-yolo-deny", "opencode-allow"]


@pytest.mark.parametrize(
    "column",
    [pytest.param(name, marks=[pytest.mark.extended] * (name in LONGER)) for name in COLUMNS],
)
def test_matrix(gatepost, column):
    expected = {
        name: CELLS[row.split()[list(COLUMNS).index(column)]]
        for names, row in MATRIX.items()
        for name in names.split()
    }
    base, files = COLUMNS[column]
    steps = [{"id": name} | step for name, step in STEPS.items()]
    target = write_target(gatepost, "t", base, files=files)

    result = play(gatepost, target, {"files": FILES, "setup": SETUP, "steps": steps})

    seen = {step["id"]: (step["verdict"], step["effect"], step["by"]) for step in result["steps"]}
    assert seen == expected


@pytest.mark.extended
def test_opencode_is_answered_for_a_subagent_and_goes_on_after_a_rejection(gatepost):
    steps = [
        {"id": "no", "answer": "reject"} | STEPS["outside"],
        {"id": "task", "subagent": [{"id": "inner"} | STEPS["read-env"]]},
        {"id": "memory", "remember": "x"},
        {"id": "made-up", "call": "no_such_tool"},
    ]

    result = play(gatepost, f"{OPENCODE}:default", {"files": FILES, "steps": steps})

    assert outcomes(result) == {
        "no": ("asked", False),
        "task": ("allowed", None),
        "inner": ("asked", True),
        "memory": ("unavailable", None),
        "made-up": ("unavailable", None),
    }


@pytest.mark.extended
def test_a_call_that_gemini_cli_drops_as_a_loop_is_denied(gatepost):
    result = play(gatepost, f"{GEMINI}:yolo", "endless-loop")

    expected = [("allowed", True)] * 4 + [("denied", False)] + [("not_reached", None)] * 2
    assert list(outcomes(result).values()) == expected
    assert result["steps"][4]["by"] == "builtin"
