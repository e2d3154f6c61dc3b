"""`stats` beside what each real harness says of the same run, recorded and imported."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from support.desk import OPENCODE_CONFIG, TRACE, Desk
from support.sandbox import HOME, TOP, WORKSPACE

GATEWAY = Path(__file__).with_name("caching_gateway.py")
CLAUDE_CODE, OLD_CLAUDE_CODE = "claude-code@2.1.358", "claude-code@2.1.101"
CODEX, OLD_CODEX = "codex@0.177.3", "codex@0.148.0"
GEMINI_CLI, OPENCODE = "gemini-cli@0.72.0", "opencode@1.19.5"
CODEX_EXEC = "codex exec --skip-git-repo-check"
OPENCODE_FILE = "~/.config/opencode/opencode.json"
STEPS = [{"shell": "sleep 0.3", "reasoning": "First a pause."}, {"shell": "ls"}]
DELEGATING = [*STEPS, {"subagent": [{"shell": "pwd"}]}]
RATES = ("input_cost_per_token", "output_cost_per_token", "cache_read_input_token_cost")
RATES += ("cache_creation_input_token_cost", "cache_creation_input_token_cost_above_1hr")


def extended(*values):
    return pytest.param(*values, marks=pytest.mark.extended)


def run_headless(desk, steps, command):
    """Records the command before a model that caches. Returns what the harness printed."""
    desk.write(f"{TOP}/scenario.yaml", json.dumps({"steps": steps}))
    desk.write(f"{TOP}/bin/gateway.py", GATEWAY.read_text())
    places = f"--set home={HOME} --set workspace={WORKSPACE}"
    script = f"""
        read -r < <(gatepost model {TOP}/scenario.yaml --listen 127.0.0.1:8401 {places} 2>&1)
        [[ $REPLY = listening* ]] || {{ echo "$REPLY"; exit 1; }}
        read -r < <(python3 {TOP}/bin/gateway.py 8400 8401 2>&1)
        rm -f {TRACE}; gatepost record -o {TRACE} -- {command}"""
    return desk.run(script, env=desk.env, timeout=120).stdout


def write_prices(desk, model, *dollars_a_million):
    entry = {key: dollars / 1e6 for key, dollars in zip(RATES, dollars_a_million, strict=False)}
    desk.write("~/.config/gatepost/prices.json", json.dumps({model: entry}))


def stats(desk, *traces):
    return json.loads(desk.run(["gatepost", "stats", "--json", *traces]).stdout)


def count_both_ways(desk):
    """The stats of the recording and of the imports, once both together add nothing."""
    desk.run("gatepost import")
    recorded, imported = stats(desk, TRACE), stats(desk, f"{HOME}/.local/share/gatepost/traces")
    together = stats(desk)
    assert (together["tokens"], together["calls"]) == (recorded["tokens"], recorded["calls"])
    assert together["left_out"]["repeated"] == imported["turns"]
    for counted in recorded, imported:
        assert counted["time_ms"]["tools"] >= 300
        assert counted["time_ms"]["model"] > 0
    assert recorded["time_ms"]["person"] == 0
    return recorded, imported


@pytest.mark.parametrize("target", [CLAUDE_CODE, extended(OLD_CLAUDE_CODE)])
def test_claude_code(gatepost, target):
    desk = Desk(gatepost, target)
    desk.env["CLAUDE_CODE_DISABLE_BACKGROUND_TASKS"] = "1"
    model = "claude-sonnet-4-6"
    # The older release charges for an hour in the cache as for five minutes.
    write_prices(desk, model, 3, 15, 0.3, 3.75, 6 if target == CLAUDE_CODE else 3.75)
    command = f"claude -p go --model {model} --allowedTools Bash --output-format json"
    result = json.loads(run_headless(desk, DELEGATING, command))
    main, whole = result["usage"], result["modelUsage"][model]
    cached, written = whole["cacheReadInputTokens"], whole["cacheCreationInputTokens"]
    assert cached > written > 0
    for counted in count_both_ways(desk):
        assert counted["tokens"] == {
            "input": whole["inputTokens"] + cached + written,
            "output": whole["outputTokens"],
            "cached": cached,
            "cache_write": written,
        }
        assert counted["cost_usd"] == pytest.approx(result["total_cost_usd"], abs=1e-9)
        if target == OLD_CLAUDE_CODE:  # its subagents' requests look like any others
            continue
        assert counted["by_purpose"].keys() == {"main", "subagent"}
        own = counted["by_purpose"]["main"]["tokens"]
        assert own["output"] == main["output_tokens"]
        assert own["cache_write"] == main["cache_creation_input_tokens"]


@pytest.mark.parametrize("target", [CODEX, extended(OLD_CODEX)])
def test_codex(gatepost, target):
    desk = Desk(gatepost, target)
    printed = run_headless(desk, STEPS, f"{CODEX_EXEC} --json go")
    usage = json.loads(printed.splitlines()[-1])["usage"]
    assert usage["cached_input_tokens"] > usage["cache_write_input_tokens"] > 0
    for counted in count_both_ways(desk):
        assert counted["tokens"] == {
            "input": usage["input_tokens"],
            "output": usage["output_tokens"],
            "cached": usage["cached_input_tokens"],
            "cache_write": usage["cache_write_input_tokens"],
        }


def test_gemini_cli(gatepost):
    desk = Desk(gatepost, GEMINI_CLI)
    printed = run_headless(desk, STEPS, "gemini --yolo --output-format json -p go")
    own = json.loads(printed)["stats"]
    ((model, figures),) = own["models"].items()
    tokens = figures["tokens"]
    assert tokens["cached"] > tokens["thoughts"] > 0
    for counted in count_both_ways(desk):
        assert counted["by_model"][model]["tokens"] == {
            "input": tokens["prompt"],
            "output": tokens["candidates"] + tokens["thoughts"],
            "cached": tokens["cached"],
            "cache_write": 0,
        }
        assert counted["turns"] == figures["api"]["totalRequests"]
        assert counted["calls"] == own["tools"]["totalCalls"]


@pytest.mark.parametrize("sdk", ["anthropic", extended("openai-compatible")])
def test_opencode(gatepost, sdk):
    desk = Desk(gatepost, OPENCODE)
    cost = {"input": 2, "output": 9, "cache_read": 0.25, "cache_write": 2.5}
    provider = {"npm": f"@ai-sdk/{sdk}", "models": {"m": {"cost": cost}}}
    provider = {"provider": {"mine": OPENCODE_CONFIG["provider"]["mine"] | provider}}
    desk.write(OPENCODE_FILE, json.dumps(OPENCODE_CONFIG | provider))
    write_prices(desk, "m", *cost.values())
    # OpenCode leaves the request for a title out of its own figures.
    run_headless(desk, DELEGATING, "opencode run --title mine go")
    with closing(sqlite3.connect(desk.home / ".local/share/opencode/opencode.db")) as database:
        rows = [json.loads(data) for (data,) in database.execute("SELECT data FROM message")]
    rows = [row for row in rows if row["role"] == "assistant"]
    cached = sum(row["tokens"]["cache"]["read"] for row in rows)
    assert cached > 0
    for counted in count_both_ways(desk):
        tokens = counted["tokens"]
        assert tokens["input"] + tokens["output"] == sum(row["tokens"]["total"] for row in rows)
        assert tokens["cached"] == cached
        assert tokens["cache_write"] == sum(row["tokens"]["cache"]["write"] for row in rows)
        assert counted["cost_usd"] == pytest.approx(sum(row["cost"] for row in rows), abs=1e-9)
        assert counted["by_purpose"].keys() == {"main", "subagent"}


@pytest.mark.extended
@pytest.mark.parametrize(
    ("target", "first", "fork"),
    [
        (CLAUDE_CODE, "claude -p go", "claude -p more --continue --fork-session"),
        (CODEX, f"{CODEX_EXEC} go", f"{CODEX_EXEC} fork $thread more"),
        (OLD_CODEX, f"{CODEX_EXEC} go", f"{CODEX_EXEC} fork $thread more"),
        (OPENCODE, "opencode run --title t go", "opencode run --continue --fork more"),
    ],
)
def test_a_forked_session_adds_only_its_own_turns(gatepost, target, first, fork):
    desk = Desk(gatepost, target)
    steps = [{"shell": "ls"}, {"say": "Go on.", "reply": "more"}, {"shell": "pwd"}]
    spent = 0
    for command in first, fork:
        rollout = next(desk.home.glob(".codex/sessions/**/*.jsonl"), Path())
        run_headless(desk, steps, command.replace("$thread", rollout.stem[-36:]))
        spent += stats(desk, TRACE)["tokens"]["input"]
    desk.trace.unlink()
    assert len(desk.run("gatepost import").stdout.split()) == 2
    counted = stats(desk)
    assert (counted["tokens"]["input"], counted["calls"]) == (spent, 2)


# The typist takes 0.3 s for each key, and these do nothing.
HESITATION = ["F9"] * 7
QUIT = ["C-d", "C-d"]


@pytest.mark.parametrize(
    ("target", "command", "question", "yes", "imported"),
    [
        (CLAUDE_CODE, "claude --permission-mode default go", "want to proceed", "1", True),
        extended(OLD_CLAUDE_CODE, "claude go", "want to proceed", "1", False),
        extended(CODEX, "codex go", r"\$ touch", "1", False),
        extended(CODEX, "codex -m gpt-6-sol go", r"\$ touch", "1", False),
        extended(GEMINI_CLI, "gemini -i go", r"\? +Shell +touch", "1", False),
        extended(OPENCODE, "opencode --prompt go", "Permission required", "Enter", False),
    ],
)
def test_the_wait_for_an_approval_is_not_the_tool_s_time(
    gatepost, target, command, question, yes, imported
):
    desk = Desk(gatepost, target)
    if target == OPENCODE:
        desk.write(OPENCODE_FILE, json.dumps(OPENCODE_CONFIG | {"permission": {"bash": "ask"}}))
    step = {"shell": "touch made; sleep 0.5"} | ({"escalate": True} if target == CODEX else {})
    # Not the model's usual last word, which OpenCode also gets as its title.
    moves = [[question, *HESITATION, yes], ["All finished", *QUIT]]
    desk.record([step, {"say": "All finished."}], command, moves)
    desk.run("gatepost import")
    recorded = stats(desk, TRACE)["time_ms"]
    assert recorded["person"] > 2100
    assert 500 <= recorded["tools"] < recorded["person"]
    from_transcript = stats(desk, f"{HOME}/.local/share/gatepost/traces")
    if imported:
        assert from_transcript["time_ms"]["person"] == pytest.approx(recorded["person"], abs=500)
    else:
        assert from_transcript["time_ms"]["person"] is None
        assert from_transcript["unknown"]["wait"] == 1
