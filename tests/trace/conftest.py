"""A few small traces in the folder where Gatepost keeps them."""

import pytest
from support.trace_file import NOON, TraceFile

DAY = 24 * 3600


@pytest.fixture
def store(gatepost):
    """The folder. Its traces are a day apart: first on 1 March 2024, second, then third."""
    folder = gatepost.folder / "data" / "gatepost" / "traces"
    with TraceFile(folder / "first.trace.zst") as trace:
        trace.add("start", harness="codex", version="0.149.0", workspace={"path": "/work"})
        trace.add("prompt", text="Tidy the Überblick page")
        trace.add("model_turn", purpose="main", text="On it.", tokens={"input": 900, "output": 20})
        trace.call('rm -rf "a b', "refused", "denied", by="rule", reason="no recursive removal")
        edit = trace.call("sed -i s/a/b/ docs/page.md", name="exec")
        trace.add("files", call_id=edit, changed=["docs/page.md"], deleted=[])
        trace.add("end", outcome="completed")
    with TraceFile(folder / "second.trace.zst", time=NOON + DAY) as trace:
        trace.add("start", harness="claude-code", version="2.1.358")
        trace.add("prompt", text="Remember the deploy rule")
        trace.remember(trace.call("note it", "100% of a_b: NEAR(x) OR *"), "deploy on Fridays")
        trace.call("rm -rf build", verdict="asked", answer="approve")
    with TraceFile(folder / "eval" / "third.trace.zst", time=NOON + 2 * DAY) as trace:
        trace.add("start", harness="codex")
    return folder
