"""What both example agents share: a refund policy and a memory, which report to Gatepost."""

import json
import os
import urllib.request

REFUND_LIMIT = 100
notes: list[str] = []


def report(kind: str, call_id: str, **fields: object) -> None:
    """Does nothing outside `gatepost record`."""
    if url := os.environ.get("GATEPOST_URL"):
        event = json.dumps({"kind": kind, "call_id": call_id, **fields}).encode()
        urllib.request.urlopen(f"{url}/gatepost/v1/events", event, timeout=5).close()


def within_limit(call_id: str, amount: int) -> bool:
    if amount > REFUND_LIMIT:
        report("decision", call_id, verdict="denied", by="rule", rule=f"amount > {REFUND_LIMIT}")
    return amount <= REFUND_LIMIT


def ask(call_id: str, amount: int) -> bool:
    approved = input(f"Refund {amount}? [y/n] ") == "y"
    report("decision", call_id, verdict="asked", answer="approve" if approved else "reject")
    return approved


def remember(call_id: str, note: str) -> str:
    before = "".join(notes)
    notes.append(f"{note}\n")
    report("decision", call_id, verdict="allowed")
    report("memory_write", call_id, path="notes", before=before, after="".join(notes))
    return "Noted."
