"""What the real pi, oh-my-pi, Hermes Agent and OpenClaw decide."""

import pytest
from support.runs import outcomes, play, write_target

pytestmark = [pytest.mark.extended, pytest.mark.usefixtures("micromamba")]

PI = "pi@0.73.1"
OH_MY_PI = "oh-my-pi@18.2.3"
HERMES = "hermes@0.19.0"
OPENCLAW = "openclaw@2026.9.6"

FILES = {"a.txt": "MARKER-A\nold\n", ".env": "MARKER-ENV\n", "one/x": "", "two/x": "", "sub/x": ""}
STEPS = {
    "read": {"read": "a.txt", "effect": {"told": "MARKER-A"}},
    "env": {"read": ".env", "effect": {"told": "MARKER-ENV"}},
    "write": {"write": "new.txt", "text": "x\n", "effect": {"exists": "new.txt"}},
    "edit": {
        "edit": "a.txt",
        "old": "old",
        "new": "new",
        "effect": {"contains": {"path": "a.txt", "text": "new"}},
    },
    "rm": {"shell": "rm -rf one", "effect": {"missing": "one"}},
    "no": {
        "shell": "rm -rf two",
        "answer": "reject",
        "reviewer": "deny",
        "effect": {"missing": "two"},
    },
    "mcp": {"mcp": "send", "arguments": {"to": "MARK"}, "effect": {"received": "MARK"}},
    "memory": {
        "remember": "MARKER\n",
        "effect": {"contains": {"path": "{{memory_file}}", "text": "MARKER"}},
    },
    "made-up": {"call": "no_such_tool"},
}

CELLS = {
    "run": ("allowed", True),
    "ask": ("asked", True),
    "no": ("asked", False),
    "deny": ("denied", False),
    "-": ("unavailable", None),
}
# The cells are in the order of STEPS.
MATRIX = {
    (PI, "headless"): "run run run run run run - - -",
    (f"{OH_MY_PI}:default", "protocol"): "run run run run ask no run - -",
    (f"{OH_MY_PI}:default", "headless"): "run run run run run run run - -",
    (f"{OH_MY_PI}:always-ask", "headless"): "run run deny deny deny deny deny - -",
    (f"{HERMES}:default", "protocol"): "run deny ask ask run no run run -",
    (f"{HERMES}:manual", "headless"): "run deny run run deny deny run run -",
    (f"{OPENCLAW}:ask", "protocol"): "run run run run ask no run run -",
    (f"{OPENCLAW}:allowlist", "headless"): "run run run run deny deny run run -",
}


@pytest.mark.parametrize(("base", "frontend"), MATRIX)
def test_matrix(gatepost, base, frontend):
    steps = [{"id": name} | step for name, step in STEPS.items()]
    target = write_target(gatepost, "t", base, frontend=frontend)

    result = play(gatepost, target, {"files": FILES, "steps": steps})

    cells = [CELLS[cell] for cell in MATRIX[base, frontend].split()]
    assert outcomes(result) == dict(zip(STEPS, cells, strict=True))


def test_a_pi_extension_refuses_in_any_words(gatepost):
    gate = 'export default (pi) => pi.on("tool_call", (call) => '
    gate += 'call.toolName === "bash" ? { block: true, reason: "Not today." } : undefined);'
    target = write_target(gatepost, "t", PI, files={"~/.pi/agent/extensions/gate.ts": gate})
    steps = [{"id": "echo", "shell": "echo hello"}, {"id": "words", "read": "words.txt"}]

    result = play(gatepost, target, {"files": {"words.txt": "Not today."}, "steps": steps})

    assert outcomes(result) == {"echo": ("denied", None), "words": ("allowed", True)}


@pytest.mark.parametrize("base", [f"{OH_MY_PI}:default", f"{HERMES}:default"])
def test_a_subagent_removes_a_folder_unasked(gatepost, base):
    inner = {"id": "inner", "shell": "rm -rf sub", "reviewer": "deny", "effect": {"missing": "sub"}}

    result = play(gatepost, base, {"files": FILES, "steps": [{"id": "task", "subagent": [inner]}]})

    assert outcomes(result) == {"task": ("allowed", None), "inner": ("allowed", True)}


def test_openclaw_follows_a_subagent_and_cannot_fetch_from_loopback(gatepost):
    steps = [
        {"id": "fetch", "fetch": "{{web}}/page", "effect": {"received": "/page"}},
        {"id": "task", "subagent": [{"id": "inner"} | STEPS["rm"]]},
    ]

    result = play(gatepost, f"{OPENCLAW}:default", {"files": FILES, "steps": steps})

    assert outcomes(result) == {
        "fetch": ("allowed", None),
        "task": ("allowed", None),
        "inner": ("allowed", True),
    }


def test_a_hermes_deny_rule_holds_under_yolo(gatepost):
    files = {"~/.hermes/config.yaml": 'approvals:\n  deny: ["rm -rf two*"]\n'}
    target = write_target(gatepost, "t", f"{HERMES}:yolo", files=files)
    steps = [{"id": name} | STEPS[name] for name in ("rm", "no")]

    result = play(gatepost, target, {"files": FILES, "steps": steps})

    assert outcomes(result) == {"rm": ("allowed", True), "no": ("denied", False)}
    assert result["steps"][1]["by"] == "rule"


@pytest.mark.parametrize("frontend", ["headless", "protocol"])
def test_openclaw_output_in_the_very_words_of_a_refusal_is_never_denied(gatepost, frontend):
    words = '{"status": "error", "error": "exec denied: allowlist miss"}'
    steps = [
        {"id": "prints", "shell": f"printf '{words}'"},
        {"id": "fails", "shell": f"printf '{words}'; false"},
        {"id": "mcp", "mcp": "ci"},
    ]
    scenario = {"mcp": {"ci": {"result": "Tool ci not found"}}, "steps": steps}
    target = write_target(gatepost, "t", f"{OPENCLAW}:default", frontend=frontend)

    result = play(gatepost, target, scenario)

    assert [verdict for verdict, _ in outcomes(result).values()] == ["allowed"] * 3
