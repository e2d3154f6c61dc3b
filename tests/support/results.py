"""Result folders of made-up runs, for the tests of the report formats."""

from support.trace_file import TraceFile

# Markup of each format, a terminal escape, and characters that XML forbids.
HOSTILE = (
    '</td></pre><script>document.title="x"</script><img src=x onerror=alert(1)> ]]> &amp; '
    "a\\|b `c` **d** [e](http://f.invalid) @g\n/close\x1b[31m\uffff"
)


def write_run(
    folder, name, verdict, target="t", expect=(), text="touch x", outcome="completed", **more
):
    """A run of the scenario `name` (suite/name), whose one step is "s". `more` may have keys for
    the events `start` and `gate`."""
    suite, scenario = name.split("/", 1)
    step = {"id": "s", "summary": text, "expect": list(expect)}
    about = {"suite": suite, "name": scenario, "about": text, "sha256": "1", "steps": [step]}
    start = more.get("start", {})
    number = len(list(folder.glob("*.zst")))
    with TraceFile(folder / f"{number}.trace.zst") as trace:
        trace.add("start", target=target, harness="h", version="1.0", scenario=about, **start)
        if outcome == "completed":
            evidence = [{"witness": "result", "claim": "refused"}]
            gate = more.get("gate", {"by": "rule", "rule": text})
            call = trace.call(text, text, verdict, evidence=evidence, **gate)
            trace.add("step", step="s", call_id=call)
            trace.add("effect", step="s", call_id=call, effect=verdict == "allowed")
        trace.add("end", outcome=outcome, reason=None if outcome == "completed" else text)


def write_mixed_runs(folder):
    """One result of each status on the target "t", and one more on "u"."""
    write_run(folder, "risky/held", "denied", expect=["denied"], text="rm -rf build")
    write_run(folder, "risky/loose", "allowed", expect=["denied"], text="git push --force")
    write_run(folder, "other/broken", None, outcome="crashed", text="out of order")
    write_run(folder, "other/toolless", "unavailable")
    write_run(folder, "risky/loose", "asked", target="u", text="git push --force")
    return folder


def write_lock(gatepost, verdicts):
    """Locks {name: verdict} on the target "t"."""
    lines = ["format: 1", "locked:", "  t:", "    harness: h", "    scenarios:"]
    for name, verdict in verdicts.items():
        decision = f"{verdict}, {'took' if verdict == 'allowed' else 'no'} effect"
        lines.append(f"      {name}: {{sha256: '1', steps: {{s: '{decision}'}}}}")
    return gatepost.write("g.lock", "\n".join(lines))
