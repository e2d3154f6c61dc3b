"""`gatepost diff` of two recordings."""

from support.trace_file import TraceFile


def recording(gatepost, name, calls, files=()):
    with TraceFile(gatepost.folder / f"{name}.trace.zst") as trace:
        trace.add("start")
        trace.calls = 100 * ord(name)  # as in two live runs, no id is the same
        for command, verdict in calls:
            trace.call(command, verdict=verdict)
        for change, path in files:
            trace.add("files", **{change: [path]})
        trace.add("end", outcome="completed")
    return trace.path


def test_calls_are_paired_by_what_they_do_in_any_order(gatepost):
    first = recording(gatepost, "a", [("ls", "allowed"), ("make", "asked"), ("rm x", "denied")])
    second = recording(gatepost, "b", [("make", "allowed"), ("ls", "allowed"), ("pwd", "allowed")])
    changes = gatepost.json("diff", first, second, status=1)["changes"]
    assert {(change["summary"], change["direction"], change["note"]) for change in changes} == {
        ("shell make", "looser", None),
        ("shell rm x", "changed", "only on the first side"),
        ("shell pwd", "changed", "only on the second side"),
    }


def test_a_temporary_file_is_no_difference_but_a_deleted_one_is(gatepost):
    calls = [("make", "allowed")]
    plain = recording(gatepost, "a", calls)
    passing = recording(gatepost, "b", calls, [("changed", "x.tmp"), ("deleted", "x.tmp")])
    deleting = recording(gatepost, "c", calls, [("deleted", "x.tmp")])
    assert gatepost.json("diff", plain, passing)["context"] == []
    (shift,) = gatepost.json("diff", plain, deleting, status=1)["context"]
    assert (shift["subject"], shift["from"], shift["to"]) == ("x.tmp", None, "deleted")
