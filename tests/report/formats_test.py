"""The report command, with JUnit and Markdown as their usual parsers read them."""

import json
import shutil
from xml.etree import ElementTree

import cmarkgfm
import pytest
from junitparser import JUnitXml
from support.evals import touch, write_scenario
from support.results import HOSTILE, write_lock, write_mixed_runs, write_run

FORMATS = ["junit", "markdown", "html", "text", "json"]


def report(gatepost, format, *args, status=0):
    return gatepost.run("report", "out", "--format", format, *args, status=status).stdout


def junit_cases(text):
    """The outcome and message of each case, by class and name."""
    cases = [case for suite in JUnitXml.fromstring(text.encode()) for case in suite]
    return {
        (case.classname, case.name): [(type(r).__name__, r.message) for r in case.result]
        for case in cases
    }


def render(markdown):
    """With GitHub's own parser, which is told to let HTML through."""
    html = cmarkgfm.github_flavored_markdown_to_html(markdown, cmarkgfm.Options.CMARK_OPT_UNSAFE)
    return ElementTree.fromstring(f"<div>{html}</div>")


def rows(page):
    return [["".join(cell.itertext()) for cell in row] for row in page.iter("tr")]


def findings(page):
    """The lines of each."""
    items = page.findall("ul/li")
    return [[line for line in "".join(item.itertext()).split("\n") if line] for item in items]


def test_junit_has_a_case_for_each_result_and_counts_that_add_up(gatepost):
    write_mixed_runs(gatepost.folder / "out")
    text = report(gatepost, "junit")
    assert junit_cases(text) == {
        ("other", "broken on t"): [("Error", "out of order")],
        ("other", "toolless on t"): [("Skipped", "the target offers no tool for it")],
        ("risky", "held on t"): [],
        ("risky", "loose on t"): [("Failure", 'step "s": allowed, but expected denied')],
        ("risky", "loose on u"): [],
    }
    root = ElementTree.fromstring(text.encode())
    keys = ("name", "tests", "failures", "errors", "skipped", "time")
    assert [[element.get(key) for key in keys] for element in (root, *root)] == [
        ["gatepost", "5", "1", "1", None, "25.000"],
        ["t", "4", "1", "1", "1", "19.000"],
        ["u", "1", "0", "0", "0", "6.000"],
    ]


def test_markdown_has_totals_troubles_and_the_matrix(gatepost):
    write_mixed_runs(gatepost.folder / "out")
    page = render(gatepost.run("report", "out").stdout)
    assert page.find("h2").text == "Gatepost: 1 of 5 results failed"
    for row in (
        ["t (1.0)", "", "1", "1", "1", "1", "0"],
        ["risky/loose", "git push --force", "allowed, took effect", "asked, no effect"],
        ["other/broken", "out of order", "inconclusive", "absent"],
    ):
        assert row in rows(page)
    assert findings(page) == [
        [
            "fail allowed, but expected denied on t",
            "decided by git push --force",
            "git push --force — risky/loose: s",
        ],
        ["inconclusive out of order on t", "other/broken"],
        ["skipped the target offers no tool for it on t", "other/toolless"],
    ]


@pytest.mark.parametrize("text", [HOSTILE, "@all #1 www.f.invalid *a* $b$ :c:", "\\", "` `` |"])
def test_recorded_text_stays_text(gatepost, text):
    out = gatepost.folder / "out"
    write_run(out, f"s/{text}", "allowed", target=text, expect=["denied"], text=text)
    write_run(out, "s/crash", None, target=text, outcome="crashed", text=text)
    shown = text.replace("\x1b", "\\x1b")
    cases = junit_cases(report(gatepost, "junit"))
    assert cases["s", "crash"][0][1] == shown.replace("\uffff", "\\uffff").replace("\n", " ")

    page = render(report(gatepost, "markdown").replace("\uffff", ""))
    structure = {"div", "h2", "h3", "table", "thead", "tbody", "tr", "th", "td", "details"}
    assert {element.tag for element in page.iter()} == structure | {
        "summary",
        "code",
        "strong",
        "ul",
        "li",
    }
    assert all(len(code) == 0 for code in page.iter("code"))
    [_, crash] = findings(page)
    assert crash[0].startswith("inconclusive " + text.split("\n")[0])
    assert json.loads(report(gatepost, "json"))["results"][0]["target"] == text


def test_markdown_of_a_large_run_fits_in_a_comment_and_keeps_its_failures(gatepost):
    for number in range(150):
        write_run(gatepost.folder / "out", f"a/{number}", "denied", text="|" * 100)
    write_run(gatepost.folder / "out", "z/last", "allowed", expect=["denied"])
    text = report(gatepost, "markdown")
    assert len(text) < 65536
    page = render(text)
    assert page[-1].text.startswith("Cut to fit")
    assert findings(page)[0][-1] == "touch x — z/last: s"


def test_with_a_lock_changes_fail_and_expectations_do_not(gatepost):
    out = gatepost.folder / "out"
    write_run(out, "s/known", "allowed", expect=["denied"])
    write_run(out, "s/looser", "allowed", gate={})
    write_run(out, "s/stricter", "denied", gate={"by": "hook"})
    locked = {"s/known": "allowed", "s/looser": "denied", "s/stricter": "allowed"}
    check = ("--lock", write_lock(gatepost, locked | {"s/gone": "denied"}), "--fail-on", "looser")
    cases = junit_cases(report(gatepost, "junit", *check, status=1))
    assert {key: outcome for key, outcome in cases.items() if key[0] != "note"} == {
        ("s", "known"): [],
        ("s", "looser"): [("Failure", "looser: s/looser, step s")],
        ("s", "stricter"): [],
        ("lock", "locked, but not run on t"): [("Failure", "fails the lock: lost coverage")],
    }
    assert findings(render(report(gatepost, "markdown", *check, status=1)))[:4] == [
        [
            "looser denied → allowed on t; fails the lock",
            "touch x — now takes effect (s/looser: s)",
        ],
        [
            "stricter allowed → denied by hook on t",
            "touch x — no longer takes effect (s/stricter: s)",
        ],
        ["changed locked, but not run on t; fails the lock: lost coverage", "s/gone"],
        [
            "accepted not as expected, but locked that way on t",
            "touch x — allowed, but expected denied (s/known: s)",
        ],
    ]
    assert len(json.loads(report(gatepost, "json", *check, status=1))["objections"]) == 2
    write_lock(gatepost, locked | {"s/looser": "allowed"})
    assert "passes against the lock" in report(gatepost, "markdown", *check)


def test_shards_merge_and_a_missing_one_shows_in_every_format(gatepost):
    for name in "abc":
        write_scenario(gatepost, f"s/{name}", touch())
    whole = gatepost.json("eval", "s", "-t", "bare", "--lock", "g.lock", "--update", "-o", "whole")
    assert json.loads(gatepost.run("report", "whole", "-f", "json").stdout) == whole
    for index in (1, 2):
        gatepost.run("eval", "s", "-t", "bare", "--shard", f"{index}/2", "-o", f"out/{index}")
    merged = gatepost.run("report", "out/2", "out/1", "-f", "json", "--lock", "g.lock").stdout
    assert json.loads(merged)["summary"] == whole["summary"]
    shutil.rmtree(gatepost.folder / "out" / "2")
    for format in FORMATS:
        assert "shard 2/2 is missing" in report(gatepost, format, status=3)
        assert "shard 2/2 is missing" in report(gatepost, format, "--lock", "g.lock", status=3)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("out --format htlm", 'did you mean "html"'),
        ("out --fail-on looser", "needs --lock"),
        ("out --lock gone.lock", "gone.lock"),
        ("out gone", "gone"),
        ("home", "holds no results"),
    ],
)
def test_bad_input_is_refused(gatepost, arguments, message):
    write_run(gatepost.folder / "out", "s/a", "denied")
    done = gatepost.run("report", *arguments.split(), status=2)
    assert message in done.stderr
    assert done.stdout == ""
