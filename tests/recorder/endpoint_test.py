"""The reporting endpoint, and the examples that use it."""

import json
import sys

import pytest
from support.desk import ALLOWED, APPROVED, DENIED_BY_RULE, MODEL, REJECTED, Desk
from support.program import ROOT
from support.proxy import Proxy
from support.upstream import Upstream

EVENTS = "/gatepost/v1/events"
CALL = {"kind": "tool_call", "call_id": "c", "name": "refund"}
DECISION = {"kind": "decision", "call_id": "c"}


@pytest.fixture
def proxy(gatepost):
    with Upstream() as upstream, Proxy(gatepost, "--upstream", upstream.url) as proxy:
        yield proxy
        assert upstream.last is None


def report(proxy, *events):
    return json.loads(proxy.post(EVENTS, "\n".join(map(json.dumps, events))))


def test_each_verdict_can_be_reported(proxy):
    verdicts = ["allowed", "asked", "denied", "contained", "unavailable"]
    events = [DECISION | {"call_id": verdict, "verdict": verdict} for verdict in verdicts]
    assert report(proxy, *events) == {"accepted": 5}
    assert [gate["verdict"] for gate in proxy.events("gate")] == verdicts


def test_a_receipt_keeps_the_details_and_has_no_verdict_without_a_report(proxy):
    details = {"by": "reviewer", "rule": "limit", "reason": "too much", "reviewer": {"model": "m"}}
    report(proxy, CALL, CALL | {"call_id": "d"}, DECISION | {"verdict": "denied"} | details)
    denied, silent = proxy.events("gate")
    assert denied.items() >= details.items()
    assert silent["verdict"] == "unknown"


def test_a_report_cannot_say_that_traffic_was_lost_or_carried(proxy):
    report(proxy, {"kind": "warning", "message": "m", "lost": True, "carried": True})
    (event,) = proxy.events("warning")
    assert not event.keys() & {"lost", "carried"}


def test_a_report_cannot_speak_for_one_of_our_own_witnesses(proxy):
    event = DECISION | {"verdict": "asked", "witness": "approver"}
    assert "is Gatepost's own" in report(proxy, event)["error"]


def test_a_memory_write_gets_its_diff_and_cannot_pass_for_an_observed_one(proxy):
    write = {"kind": "memory_write", "path": "notes", "before": "a\n", "after": "b\n"}
    report(proxy, write | {"reported": False, "seq": 99})
    (event,) = proxy.events("memory_write")
    assert (event["change"], event["reported"], event["seq"]) == ("modified", True, 2)
    assert event["diff"].endswith("-a\n+b\n")


@pytest.mark.parametrize(
    ("event", "complaint"),
    [
        ({"kind": "end"}, 'unknown kind "end"'),
        (DECISION, '"verdict" is missing'),
        (DECISION | {"verdict": "denyed"}, '"denied"'),
        (CALL | {"call_id": 1}, '"call_id" must be a string'),
        (DECISION | {"verdict": "asked", "decided": "soon"}, '"decided" must be a time'),
        (3, "not a JSON object"),
    ],
)
def test_one_bad_event_refuses_the_whole_body(proxy, event, complaint):
    error = report(proxy, CALL, event)["error"]
    assert error.startswith("event 2: ")
    assert complaint in error
    assert proxy.events("tool_call") == []


def test_a_web_page_cannot_report(proxy):
    assert proxy.open(EVENTS, json.dumps(CALL), {"Origin": "https://example.com"}).status == 403
    assert proxy.events("tool_call") == []


@pytest.mark.parametrize("example", ["openai_agents_sdk.py", "langgraph_agent.py"])
def test_an_sdk_agent_reports_its_decisions_and_its_memory(gatepost, example):
    desk = Desk(gatepost, mounts=[sys.prefix, ROOT / "examples"])
    desk.env |= {"OPENAI_BASE_URL": f"{MODEL}/v1", "OPENAI_API_KEY": "dummy"}
    steps = [{"call": "remember", "arguments": {"note": "Ann wants a refund."}}]
    steps += [{"call": "refund", "arguments": {"amount": amount}} for amount in (20, 5000, 30)]
    moves = [[r"Refund 20\?", "y", "Enter"], [r"Refund 30\?", "n", "Enter"]]
    desk.record(steps, f"{sys.executable} {ROOT}/examples/reporting/{example} Help", moves)
    assert desk.receipts() == [ALLOWED, APPROVED, DENIED_BY_RULE, REJECTED]
    assert [result["text"] == "Refunded." for result in desk.events("tool_result")] == [0, 1, 0, 0]
    assert desk.memory_writes() == [("notes", "memory", 0)]
    assert desk.events("memory_write")[0]["diff"].endswith("+Ann wants a refund.\n")
