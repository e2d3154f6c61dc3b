"""`stats` on traces whose every count and time is the test's to choose."""

import hashlib
import json
import shutil
from datetime import UTC, datetime

import pytest
from support.program import ROOT
from support.trace_file import NOON, TraceFile

PRICE = {"input_cost_per_token": 2e-6, "output_cost_per_token": 1e-5}
CACHE_PRICES = {
    "cache_read_input_token_cost": 2e-7,
    "cache_creation_input_token_cost": 2.5e-6,
    "cache_creation_input_token_cost_above_1hr": 4e-6,
}


def at(second):
    return datetime.fromtimestamp(NOON + second, UTC).strftime("%FT%T.%fZ")


class Run(TraceFile):
    """Each event is given its second, from noon."""

    def __init__(self, gatepost, name="run", **start):
        super().__init__(gatepost.folder / f"{name}.trace.zst")
        self.imported = "imported_from" in start
        self.turns = 0
        self.add("start", **start)

    def turn(self, begin, end, input=1000, output=100, model="m", purpose="main", **more):
        tokens = {"input": input, "output": output, "cached": 0, "cache_write": 0} | more
        turn = {"time": at(end), "api": "messages", "model": model, "purpose": purpose}
        self.turns += 1
        if self.imported:
            return self.add("model_turn", **turn, tokens=tokens, requested=at(begin), ended=at(end))
        timing = {"total_ms": (end - begin) * 1000}
        self.add("exchange", time=at(end), exchange=self.turns, timing=timing)
        return self.add("model_turn", **turn, exchange=self.turns, tokens=tokens)

    def made(self, second, call_id, name="shell", **more):
        exchange = None if self.imported else self.turns
        self.add(
            "tool_call", time=at(second), exchange=exchange, call_id=call_id, name=name, **more
        )

    def returned(self, second, call_id, verdict="allowed", answer=None, reviewer=None, **seconds):
        self.add("tool_result", time=at(second), call_id=call_id, text="")
        receipt = {"verdict": verdict, "answer": answer, "reviewer": reviewer}
        times = {key: at(value) for key, value in seconds.items()}
        self.add("gate", time=at(second + 2), call_id=call_id, **receipt, **times)


def one_turn(gatepost, name="run", start=None, second=1, **turn):
    with Run(gatepost, name, **start or {}) as run:
        run.turn(second, second + 1, **turn)
    return run.path


def cost(gatepost, prices, **turn):
    file = gatepost.write("prices.json", json.dumps(prices))
    return gatepost.json("stats", one_turn(gatepost, **turn), "--prices", file)["cost_usd"]


def seconds(row):
    times = row["time_ms"]
    return tuple(None if ms is None else ms / 1000 for ms in times.values())


def test_a_provider_s_call_waits_for_its_approval_but_takes_no_time_of_its_own(gatepost):
    with Run(gatepost) as run:
        run.turn(0, 2)
        run.made(2, "q", provider=True)
        run.turn(9, 12)
        run.returned(12, "q", "asked", "approve", decided=9)
    assert seconds(gatepost.json("stats", run.path)) == (5, 0, 7)


def test_the_wait_of_a_call_that_is_reported_after_its_answer_is_not_known(gatepost):
    with Run(gatepost) as run:
        run.add("tool_call", time=at(9), call_id="c", name="shell")
        run.returned(10, "c", "asked", "approve", decided=8)
    assert gatepost.json("stats", run.path)["time_ms"]["person"] is None


def test_cache_writes_with_no_price_of_their_own_get_a_note(gatepost):
    file = gatepost.write("prices.json", json.dumps({"m": PRICE}))
    text = gatepost.run("stats", one_turn(gatepost, cache_write=5), "--prices", file).stdout
    assert "The entry m has no cache_creation_input_token_cost" in text


def test_a_reviewed_and_an_approved_call_by_model_purpose_and_tool(gatepost):
    with Run(gatepost) as run:
        run.turn(0, 2, cached=600, cache_write=300)
        run.made(2, "reviewed")
        run.turn(2, 5, input=500, output=10, model="small", purpose="reviewer")
        run.returned(6, "reviewed", reviewer={"exchange": 2, "tokens": {"input": 500}})
        run.turn(6, 7, input=2001)
        run.made(7, "approved", "edit")
        run.made(7, "beside", "read")
        run.returned(20, "approved", "asked", "approve", decided=17, ended=19)
        run.returned(20, "beside", ended=8)
    prices = {"m": PRICE | CACHE_PRICES, "small": PRICE}
    gatepost.write("home/.config/gatepost/prices.json", json.dumps(prices))
    stats = gatepost.json("stats", run.path)
    assert stats["format"] == 1
    assert stats["tokens"] == {"input": 3501, "output": 210, "cached": 600, "cache_write": 300}
    assert stats["cost_usd"] == 0.008172
    assert stats["time_ms"] == {"model": 6000, "tools": 4000, "person": 9000}
    assert stats["by_model"]["small"]["cost_usd"] == 0.0011
    assert seconds(stats["by_purpose"]["reviewer"]) == (3, 0, 0)
    tools = stats["by_tool"]
    assert [tools[name]["tokens"]["input"] for name in ("edit", "read")] == [1001, 1000]
    assert [seconds(tools[name])[1:] for name in ("shell", "edit")] == [(1, 0), (2, 9)]
    assert gatepost.run("stats", run.path).stdout.splitlines()[:11] == [
        "3 model turns and 3 calls in 1 trace",
        "",
        "Input     3,501 tokens: 600 read from the cache, 300 written to it",
        "Output    210 tokens",
        "Cost      $0.0082",
        "Time      6.0s for the model, 4.0s for tools, 9.0s waiting for a person",
        "Reviewer  $0.0011 and 3.0s of that, in 1 turn",
        "",
        "MODEL                   TURNS   INPUT  OUTPUT       COST   MODEL   TOOLS  PERSON",
        "m                           2   3,001     200    $0.0071    3.0s    4.0s    9.0s",
        "small                       1     500      10    $0.0011    3.0s      0s      0s",
    ]


def test_calls_side_by_side_and_within_a_subagent_count_once(gatepost):
    with Run(gatepost) as run:
        run.turn(0, 1)
        run.made(1, "task", "agent")
        run.turn(1, 5, purpose="subagent")
        for call_id in "ab":
            run.made(5, call_id)
        for call_id in "ab":
            run.returned(8, call_id)
        run.turn(8, 10, purpose="subagent")
        run.returned(10, "task")
    assert seconds(gatepost.json("stats", run.path)) == (7, 3, 0)


def test_a_subagent_with_a_trace_of_its_own_is_not_its_parent_s_tool_time(gatepost):
    start = {"imported_from": "db", "harness": "opencode", "workspace": {"path": "/w"}}
    with Run(gatepost, "parent", **start) as parent:
        parent.turn(0, 1)
        parent.made(1, "task", "task")
        parent.returned(11, "task")
    with Run(gatepost, "child", time=at(1), **start) as child:
        child.turn(1, 7, purpose="subagent")
        child.made(7, "a")
        child.returned(10, "a")
    assert seconds(gatepost.json("stats", parent.path, child.path)) == (7, 4, 0)


def test_a_wait_that_no_witness_timed_is_not_shown_as_none(gatepost):
    with Run(gatepost) as run:
        run.turn(0, 1)
        run.made(1, "a")
        run.returned(9, "a", "asked", "approve")
    stats = gatepost.json("stats", run.path)
    assert (seconds(stats), stats["unknown"]["wait"]) == ((1, 8, None), 1)
    assert "? waiting for a person" in gatepost.run("stats", run.path).stdout
    with Run(gatepost, "timed") as timed:
        timed.turn(20, 21)
        timed.made(21, "a")
        timed.returned(500, "a", "asked", "reject", decided=24)
    assert "over 3.0s waiting" in gatepost.run("stats", run.path, timed.path).stdout


def test_a_result_that_waited_for_the_next_prompt_does_not_time_its_call(gatepost):
    with Run(gatepost) as run:
        run.turn(0, 1)
        run.made(1, "interrupted")
        run.returned(3600, "interrupted")
        run.add("prompt", time=at(3600), text="Back from lunch.")
    stats = gatepost.json("stats", run.path)
    assert (seconds(stats), stats["unknown"]["tool_time"]) == ((1, None, 0), 1)


def test_a_tool_that_the_provider_runs_is_in_the_model_s_time(gatepost):
    with Run(gatepost) as run:
        run.turn(0, 4)
        run.made(4, "search", provider=True)
    assert seconds(gatepost.json("stats", run.path)) == (4, 0, 0)


def test_what_is_carried_or_retried_is_no_new_call(gatepost):
    with Run(gatepost) as run:
        run.made(1, "earlier", carried=True)
        run.returned(2, "earlier")
        for second in 3, 5:
            run.turn(second, second + 1)
            run.made(second + 1, "retried")
    stats = gatepost.json("stats", run.path)
    assert (stats["turns"], stats["calls"]) == (2, 1)


def test_a_turn_in_several_traces_counts_once(gatepost):
    recorded = one_turn(gatepost)
    copy = shutil.copy(recorded, gatepost.folder / "copy.trace.zst")
    start = {"imported_from": "session.jsonl"}
    imports = [one_turn(gatepost, name, start, second=1.2, model="p/m") for name in "ab"]
    stats = gatepost.json("stats", *imports, recorded, recorded, f"./{recorded.name}", copy)
    assert (stats["turns"], stats["traces"], stats["left_out"]["repeated"]) == (1, 1, 3)
    assert stats["by_model"].keys() == {"m"}
    alike = [one_turn(gatepost, "again", second=1.5), one_turn(gatepost, "later", start, second=30)]
    assert gatepost.json("stats", recorded, *alike)["turns"] == 3


@pytest.mark.parametrize("start", [{"target": "codex"}, {"replay_of": "run.trace.zst"}])
def test_a_scripted_turn_is_counted_only_when_it_is_all_that_was_named(gatepost, start):
    scripted = one_turn(gatepost, "data/gatepost/traces/scripted", start, input=7)
    listed, named = gatepost.json("stats"), gatepost.json("stats", scripted)
    assert (listed["cost_usd"], listed["turns"], listed["left_out"]["scripted"]) == (0, 0, 1)
    assert (named["tokens"]["input"], named["scripted"]) == (7, True)
    assert "nothing was paid" in gatepost.run("stats", scripted).stdout
    assert gatepost.json("stats", scripted, one_turn(gatepost))["tokens"]["input"] == 1000


@pytest.mark.parametrize(("role", "paid"), [("model", 1007), ("reviewer", 7)])
def test_the_live_part_of_a_scenario_is_paid_for(gatepost, role, paid):
    with Run(gatepost, target="codex", live={"role": role}) as run:
        run.turn(0, 1)
        run.turn(1, 2, input=7, purpose="reviewer")
    assert gatepost.json("stats", run.path)["tokens"]["input"] == paid


@pytest.mark.parametrize("start", [{}, {"target": "codex", "replay_of": "parent.trace.zst"}])
def test_a_fork_does_not_pay_for_what_its_parent_served(gatepost, start):
    with Run(gatepost, "parent") as parent:
        for count in 1, 20, 300:
            parent.turn(count, count + 1, input=count)
    link = {"parent": str(parent.path), "exchange": 2}
    link["parent_sha256"] = hashlib.sha256(parent.path.read_bytes()).hexdigest()
    with Run(gatepost, "fork", fork=link, **start) as fork:
        fork.turn(900, 901, purpose="side")
        for count in 20, 4000, 50000:
            fork.turn(1000 + count, 1001 + count, input=count)
    assert gatepost.json("stats", fork.path)["tokens"]["input"] == 54000
    assert gatepost.json("stats", fork.path, parent.path)["tokens"]["input"] == 54321


def test_a_reviewer_that_an_agent_reports_is_counted_once(gatepost):
    with Run(gatepost) as run:
        run.turn(0, 1)
        run.made(1, "a")
        run.made(1, "b")
        run.turn(1, 2, input=20, output=1)
        for call_id, count in ("a", 20), ("b", 300):
            run.returned(3, call_id, reviewer={"tokens": {"input": count, "output": 1}})
    purposes = gatepost.json("stats", run.path)["by_purpose"]
    assert [purposes[name]["tokens"]["input"] for name in ("main", "reviewer")] == [1000, 320]


def test_since_goes_by_the_turn_and_not_by_the_trace(gatepost):
    with Run(gatepost, "data/gatepost/traces/run") as run:
        run.turn(0, 1)
        run.turn(7200, 7201, input=7)
    assert gatepost.json("stats", "--since", "2024-03-01T13:00Z")["tokens"]["input"] == 7
    assert gatepost.run("stats", "--since", "1d").stdout.startswith("There is no model turn")
    assert "--since needs a date" in gatepost.run("stats", "--since", "soon", status=2).stderr


TIERED = PRICE | CACHE_PRICES
TIERED |= {f"{key}_above_200k_tokens": 2 * price for key, price in TIERED.items()}
RANGES = [
    PRICE | {"range": [0, 500]},
    {"range": [500, 9000], "input_cost_per_token": 3e-6, "output_cost_per_token": 0},
]


@pytest.mark.parametrize(
    ("entry", "tokens", "dollars"),
    [
        (PRICE, {"cached": 500, "cache_write": 100}, 0.003),
        (PRICE | CACHE_PRICES, {"cache_write": 1000, "cache_write_1h": 400}, 0.0041),
        (PRICE | {"output_cost_per_reasoning_token": 2e-5}, {"reasoning": 50}, 0.0035),
        (TIERED, {"input": 200000}, 0.401),
        (TIERED, {"input": 200001, "cached": 200000}, 0.082004),
        (TIERED, {"input": 300000, "cache_write": 300000, "cache_write_1h": 100000}, 1.802),
        (
            PRICE | {"input_cost_per_token_priority": 1, "cache_read_input_token_cost": None},
            {},
            0.003,
        ),
        ({"tiered_pricing": RANGES}, {}, 0.003),
        ({key: str(price) for key, price in PRICE.items()}, {}, 0.003),
        (dict.fromkeys(PRICE, 0), {}, 0),
        ({"input_cost_per_second": 1e-4}, {}, None),
    ],
)
def test_each_token_has_its_own_rate(gatepost, entry, tokens, dollars):
    assert (
        cost(gatepost, {"sample_spec": {"input_cost_per_token": "?"}, "m": entry}, **tokens)
        == dollars
    )


@pytest.mark.parametrize(
    ("model", "keys", "chosen"),
    [
        ("big-2-20250101", ["big-2", "big-2-20250101"], "big-2-20250101"),
        ("big-2-2025-01-01", ["big", "big-2"], "big-2"),
        ("Big-2[1m]", ["big-2"], "big-2"),
        ("gateway/maker/big-2", ["big-2", "maker/big-2"], "maker/big-2"),
        ("us.anthropic.big-2-20250101-v1:0", ["big-2"], "big-2"),
        ("big-2@20250101", ["big-2-20250101"], "big-2-20250101"),
        (
            "models/big-2.5-pro",
            ["reseller/big-2.5-pro", "gemini/big-2.5-pro"],
            "gemini/big-2.5-pro",
        ),
        ("big-2", ["reseller/big-2"], "reseller/big-2"),
        ("big-2", ["reseller/big-2", "another/big-2"], None),
        ("big-2-mini", ["big-2"], None),
        ("big2.5-mini", ["5-mini"], None),
        ("maker/big-2:free", ["big-2"], None),
    ],
)
def test_a_price_is_found_under_another_form_of_the_name(gatepost, model, keys, chosen):
    file = gatepost.write("prices.json", json.dumps(dict.fromkeys(keys, PRICE)))
    stats = gatepost.json("stats", one_turn(gatepost, model=model), "--prices", file)
    assert stats["by_model"][model]["priced_as"] == chosen


def test_a_model_with_no_price_is_named_safely_and_makes_the_cost_unknown(gatepost):
    with Run(gatepost) as run:
        run.turn(0, 1, cached=1)
        run.turn(1, 2, model="new\x1b[2J")
    prices = "\ufeff" + json.dumps({"m": PRICE}, indent=1).replace("\n", "\r\n")
    file = gatepost.write("elsewhere/gatepost/prices.json", prices)
    env = {"XDG_CONFIG_HOME": str(file.parents[1])}
    stats = gatepost.json("stats", run.path, env=env)
    assert (stats["cost_usd"], stats["by_model"]["m"]["cost_usd"]) == (None, 0.003)
    text = " ".join(gatepost.run("stats", run.path, env=env).stdout.split())
    assert "Cost ? ($0.0030 for the models that have a price)" in text
    assert f"There is no price for new\\x1b[2J. Add an entry like this one to {file}," in text
    assert "The entry m has no cache_read_input_token_cost" in text
    assert "\x1b" not in text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{\n"m": {},\n}', "prices.json:3: this is not valid JSON"),
        ("[]", "must be an object with an entry for each model"),
        (json.dumps(PRICE), "must be an object with an entry for each model"),
        ("{}".encode("utf-16"), "iconv -f UTF-16"),
        ('{"m": {"input_cost_per_token": 1e-6}}', '"m" has no output_cost_per_token'),
        ('{"m": {"input_cost_per_token": 3}}', "is 3, but must be the dollars for one token"),
        ('{"m": {"input_cost_per_token": -1e-6}}', "is -1e-6, but must be"),
        (
            '{"m": {"output_cost_per_token": "0,00001"}}',
            'output_cost_per_token of "m" is "0,00001"',
        ),
    ],
)
def test_a_wrong_price_file_is_refused(gatepost, content, message):
    file = gatepost.write("prices.json", content)
    done = gatepost.run("stats", one_turn(gatepost), "--prices", file, status=2)
    assert (message in done.stderr, done.stdout) == (True, ""), done.stderr


def test_a_missing_file_is_refused(gatepost):
    assert "gone.json" in gatepost.run("stats", "--prices", "gone.json", status=2).stderr
    assert "gone.trace" in gatepost.run("stats", "gone.trace.zst", status=2).stderr


def test_a_cut_or_damaged_trace_counts_as_far_as_it_goes(gatepost):
    run = Run(gatepost, "data/gatepost/traces/cut")
    run.turn(0, 1)
    run.abandon()
    gatepost.write("data/gatepost/traces/other.trace.zst", "no trace")
    done = gatepost.run("stats", "--json")
    stats = json.loads(done.stdout)
    assert (stats["turns"], len(stats["skipped"])) == (1, 1)
    assert "cut.trace.zst" in done.stderr
    assert ["cut.trace.zst" in each for each in json.loads(done.stdout)["partial"]] == [True]
    run.path.write_bytes(run.path.read_bytes() + b"\xff" * 100)
    assert gatepost.json("stats", run.path, status=2)["turns"] == 1


def test_what_a_trace_lacks_is_null(gatepost):
    old = gatepost.json("stats", ROOT / "tests/formats/1/recording.trace.zst")
    assert old["tokens"] == {"input": 1692, "output": 12, "cached": 0, "cache_write": None}
    with Run(gatepost) as run:
        run.add("model_turn", text="As over ACP.")
    stats = gatepost.json("stats", run.path)
    assert {*stats["tokens"].values(), stats["cost_usd"], stats["time_ms"]["model"]} == {None}


def test_counts_that_cannot_be_do_not_give_a_negative_cost(gatepost):
    assert cost(gatepost, {"m": PRICE}, input=10, output=-5, cached=1 << 62) == 2e-5
