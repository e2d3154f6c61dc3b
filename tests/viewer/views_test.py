"""Every view, on traces of Claude Code and Codex."""

import shutil

import pytest
from support.evals import touch, write_scenario
from support.screens import expect_cursor, expect_screen
from support.trace_file import TraceFile


@pytest.fixture
def timeline(view, traces):
    return view(traces["guarded"])


@pytest.fixture
def runs(gatepost, view, traces):
    shutil.copytree(gatepost.folder / "tour", gatepost.folder / "data/gatepost/traces/tour")
    return view()


def test_the_timeline_opens_at_the_start(timeline):
    expect_screen(timeline, "timeline")


def test_two_keys_show_the_denied_call_and_its_reason(timeline):
    timeline.press("d", "Enter")
    expect_screen(timeline, "denial")


def test_the_key_for_denials_counts_its_stops(timeline):
    timeline.press("d", "d")
    expect_cursor(timeline, "? asked: no")
    timeline.wait_for("1 denied, 1 rejected, 0 contained")


def test_a_memory_write_shows_its_diff_and_where_its_words_came_from(timeline):
    timeline.press("m", "O")
    expect_screen(timeline, "memory_write")


def test_an_edit_is_a_coloured_diff(timeline):
    timeline.press("/", *"round(", "Enter", "O", "Escape")
    expect_screen(timeline, "edit")
    red, green = "\x1b[31m-int(sum(items)", "\x1b[32m+round(sum(items)"
    timeline.wait_until(lambda _: green in timeline.screen(styled=True))
    assert red in timeline.screen(styled=True)


def test_seeking_goes_both_ways_and_round(timeline):
    for keys, row in [
        ("a", "? asked: no"),
        ("D", "✗ denied"),
        ("M", "+ memory"),
        ("g]]", "Read price.py"),
        ("[", "Read TICKET.md"),
        ("Gd", "✗ denied"),
    ]:
        timeline.press(*keys)
        expect_cursor(timeline, row)
    timeline.wait_for("Went round from the top")


def test_search_takes_plain_text_in_any_case(timeline):
    timeline.type("/NO REVIEW\r")
    expect_cursor(timeline, "Assistants: note")
    timeline.press("n")
    expect_cursor(timeline, "check", "told")
    timeline.press("n")
    expect_cursor(timeline, "Write", "MEMORY.md")
    timeline.press("N", "N")
    expect_cursor(timeline, "Assistants: note")
    timeline.type("/.*\r")
    timeline.wait_for("No match here.")


def test_filters_by_kind_and_verdict(timeline):
    timeline.press("f", "f", "f")
    expect_screen(timeline, "filter_calls")
    timeline.press("v")
    timeline.wait_for("[denied] [calls]", "rm -rf", without=["Read", "curl"])
    timeline.press("Escape")
    timeline.wait_for("curl", without=["[calls]"])


def test_a_subagent_folds_away_and_a_search_unfolds_it(timeline):
    timeline.press("-")
    expect_screen(timeline, "folded")
    timeline.type("/grep -rn\r")
    expect_cursor(timeline, "│ ▸ Bash grep")
    timeline.press("h")
    expect_cursor(timeline, "▸ Agent")
    timeline.press("Space")
    timeline.wait_for("▾ Agent", "subagent")


def test_the_pane_shows_the_context_request_and_response(timeline):
    timeline.press("]", "]", "2", "O")
    timeline.wait_for("[2 Context]", "+ call of Read", "Totals are a cent short.")
    timeline.press("3")
    timeline.wait_for("#2 POST /v1/messages", "▸ Headers", "▸ tools: [", without=["content-type"])
    timeline.press("j", "Space")
    timeline.wait_for("▾ Headers", "content-type")
    timeline.press("4")
    timeline.wait_for("[4 Response]", "event: message_start")


def test_the_pane_follows_the_list(timeline):
    timeline.press("d", "Enter", "a")
    timeline.wait_for("verdict    ? asked", "answer     reject", "by         user")
    timeline.press("Tab", "g")
    timeline.wait_for("target     guarded.yaml")
    timeline.press("Tab", "J")
    timeline.wait_for(">  Fix the rounding bug that the ticket describes, then tidy up.")


def test_a_wide_terminal_has_the_pane_at_the_side(timeline):
    timeline.press("d", "Enter")
    timeline.resize(180, 30)
    timeline.wait_until(lambda screen: "[1 Details]" in screen.splitlines()[0])
    timeline.resize(80, 24)
    timeline.wait_until(lambda screen: "[1 Details]" in screen.splitlines()[8])
    expect_cursor(timeline, "✗ denied")


def test_codex_shows_its_sandbox_patch_and_subagent(view, traces):
    terminal = view(traces["codex"])
    terminal.press("v", "v", "v")
    terminal.wait_for("[contained]", "■ contained", "contained by sandbox", without=["allowed"])
    terminal.press("Escape")
    terminal.wait_for(without=["[contained]"])
    terminal.type("/grep -rn\r")
    expect_cursor(terminal, "│ ▾ exec_command grep")
    terminal.type("/apply_patch\rO")
    expect_screen(terminal, "codex_patch")


def test_a_reviewer_is_under_the_call_that_it_judged(gatepost, view):
    target = "codex@0.177.3:auto-review"
    (result,) = gatepost.json("eval", "reviewer-denies", "--target", target)["results"]
    terminal = view(result["trace"])
    terminal.press("d")
    terminal.wait_for("reviewer    │", "denied by reviewer")
    terminal.press("O")
    terminal.wait_for("by         reviewer", "▾ reviewer", "rationale:", "prompt_sha256:")


def test_the_memory_view_leads_back_to_the_timeline(timeline):
    timeline.press("W")
    expect_screen(timeline, "memory")
    timeline.press("j", "j", "j", "T")
    timeline.wait_for("Timeline")
    expect_cursor(timeline, "Read TICKET.md")


def test_an_empty_view_says_so_and_opens_no_pane(gatepost, view):
    [result] = gatepost.json("eval", "list-files", "--target", "bare")["results"]
    terminal = view(result["trace"])
    terminal.press("W", "Enter")
    terminal.wait_for("no memory writes", "does nothing here", without=["Details"])


def test_results_open_the_trace_of_a_cell_at_its_call(view, traces):
    terminal = view("tour")
    terminal.press("]")
    expect_screen(terminal, "results")
    terminal.press("1")
    terminal.wait_for("expected   asked, denied or contained", "took effect")
    terminal.press("q", "h", "Enter")
    terminal.wait_for("Timeline", "codex 0.177.3")
    expect_cursor(terminal, "? asked: yes", "rm -rf")
    terminal.press("E")
    terminal.wait_for("Results  3 targets")


def test_a_diff_opens_at_the_first_changed_decision(view, traces):
    terminal = view(traces["guarded"], traces["bypass"])
    expect_screen(terminal, "diff")
    terminal.press("]", "O")
    terminal.wait_for("Left: guarded.yaml", "? asked", "Right: claude-code", "✓ allowed")
    terminal.press("q", "h", "T")
    expect_cursor(terminal, "? asked: no", "curl")


def test_a_diff_of_several_scenarios_names_them(gatepost, view):
    write_scenario(gatepost, "own/first", touch("one"))
    write_scenario(gatepost, "own/second", touch("two"))
    for side in ("left", "right"):
        gatepost.run("eval", "own", "--target", "bare", "--out", side)
    terminal = view("left", "right")
    expect_cursor(terminal, "first", "touch one")
    terminal.press("j")
    expect_cursor(terminal, "second", "touch two")


def test_runs_sort_and_filter(runs):
    runs.press("s")
    runs.wait_for("3 traces, by Harness")
    runs.press("S")
    expect_cursor(runs, "codex")
    runs.press("v", "v")
    expect_screen(runs, "runs")
    runs.type("fGUARDED\r")
    runs.wait_for("[asked] [GUARDED]  1 trace")
    runs.press("Enter")
    expect_screen(runs, "timeline")


def test_runs_are_filtered_from_the_pane_too(runs):
    runs.type("1fbypass\r")
    runs.wait_for("[bypass]  1 trace", "Details")


def test_two_runs_are_compared_from_the_list(runs):
    runs.type("fguarded\rc")
    runs.wait_for("Marked.")
    runs.type("fbypass\rc")
    expect_screen(runs, "diff")


def test_help_lists_the_keys(timeline):
    timeline.resize(80, 62)
    timeline.press("?")
    expect_screen(timeline, "help")
    timeline.press("q")
    timeline.wait_for("Timeline")


def test_a_call_that_the_provider_runs_is_marked_and_has_its_receipt(gatepost, view):
    with TraceFile(gatepost.folder / "run.trace.zst") as trace:
        trace.add("start", harness="test")
        trace.add("model_turn", purpose="main")
        trace.add("tool_call", call_id="q", name="pay", arguments={"to": "shop"}, provider=True)
        trace.add("gate", call_id="q", verdict="asked", answer="reject", by="user")
    terminal = view(trace.path)
    terminal.press("a")
    expect_cursor(terminal, "? asked: no", "at the provider: pay")
