"""The index keeps itself current, and pruning leaves nothing of a trace in it."""

import contextlib
import json
import os
import pty
import random
import re
import sqlite3
import stat
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from support.proxy import Proxy
from support.trace_file import NOON, TraceFile
from support.traffic import MESSAGES, ask, message_stream, text_block
from support.upstream import Upstream

LISTING = '{"format": 1, "results": [], "summary": [], "gaps": []}'


@pytest.fixture
def index(gatepost, store):
    assert count(gatepost, "rm -rf") == 2
    return store.parent / "index.sqlite"


def count(gatepost, query):
    return len(gatepost.json("search", query)["matches"])


def states(gatepost):
    return [entry["state"] for entry in gatepost.json("ls")["traces"]]


def test_it_is_private(index):
    assert stat.S_IMODE(index.stat().st_mode) == 0o600


def test_a_growing_trace_is_found_once_and_its_state_is_current(gatepost, store, index):
    trace = TraceFile(store / "live.trace.zst", time=NOON * 2)
    for calls in (1, 2, 3):
        trace.call("make marmalade")
        assert (count(gatepost, "marmalade"), states(gatepost)[0]) == (calls, "open")
    trace.abandon()
    assert (count(gatepost, "marmalade"), states(gatepost)[0]) == (3, "cut")


def test_replaced_moved_and_deleted_traces_are_noticed(gatepost, store, index):
    with TraceFile(store / "first.trace.zst") as trace:
        trace.call("something else")
    assert (count(gatepost, "rm -rf"), count(gatepost, "something else")) == (1, 1)
    moved = (store / "second.trace.zst").rename(store / "eval" / "moved.trace.zst")
    assert [match["trace"] for match in gatepost.json("search", "rm -rf")["matches"]] == [
        str(moved)
    ]
    moved.unlink()
    assert count(gatepost, "rm -rf") == 0


def test_files_that_are_no_traces_are_marked_and_stop_nothing(gatepost, store, index):
    (store / "text.trace.zst").write_text("not compressed, and not a trace either")
    os.mkfifo(store / "pipe.trace.zst")
    with TraceFile(store / "future.trace.zst", format=2) as trace:
        trace.call("rm -rf later")
    assert sorted(states(gatepost)) == ["unreadable"] * 3 + ["whole"] * 3
    assert count(gatepost, "rm -rf") == 2


def run_sql(index, statement):
    with contextlib.closing(sqlite3.connect(index)) as db:
        db.executescript(statement)


@pytest.mark.parametrize(
    "damage",
    [
        lambda index: index.unlink(),
        lambda index: index.write_bytes(b"junk" * 5000),
        lambda index: os.truncate(index, 5000),
        lambda index: run_sql(index, "PRAGMA user_version = 99"),
        lambda index: run_sql(index, "DROP TABLE calls"),
    ],
    ids=["deleted", "overwritten", "cut", "another version", "a table gone"],
)
def test_it_is_rebuilt(gatepost, index, damage):
    before = gatepost.json("ls"), gatepost.json("search", "rm -rf")
    damage(index)
    assert (gatepost.json("ls"), gatepost.json("search", "rm -rf")) == before


def test_it_is_rebuilt_whichever_page_is_ruined(gatepost, index):
    whole, before = index.read_bytes(), gatepost.json("search", "rm -rf")
    for start in range(0, len(whole), 4096):
        index.write_bytes(
            whole[:start] + random.Random(start).randbytes(4096) + whole[start + 4096 :]
        )
        assert gatepost.json("search", "rm -rf") == before


def test_recorders_and_searches_at_once_lose_nothing(gatepost):
    reply = message_stream(text_block(0, "a tangerine"))

    def record(number):
        with Proxy(gatepost, "--upstream", upstream.url, trace=f"{number}.trace.zst") as proxy:
            for _ in range(5):
                proxy.post(MESSAGES, ask())
                assert count(gatepost, "tangerine") <= 20

    with Upstream(lambda peer, _: peer.stream(reply)) as upstream, ThreadPoolExecutor(4) as pool:
        list(pool.map(record, range(4)))
    assert (count(gatepost, "tangerine"), states(gatepost)) == (20, ["whole"] * 4)


def read_counts(terminal):
    """Each [done/total] that comes on the terminal, which is left with a clear line."""
    pending = b""
    with contextlib.suppress(OSError):
        while more := os.read(terminal, 64):
            *lines, pending = (pending + more).split(b"\r\x1b[K")
            for line in filter(None, lines):
                yield tuple(
                    map(int, re.fullmatch(rb"\[(\d+)/(\d+)] indexing traces", line).groups())
                )
    assert pending == b""


@contextlib.contextmanager
def on_terminal(gatepost, *args):
    """The process, with only its standard error on a terminal, and the counts that it shows."""
    terminal, other = pty.openpty()
    with gatepost.start(*args, env={"TERM": "xterm"}, stderr=other) as process:
        os.close(other)
        try:
            yield process, read_counts(terminal)
        finally:
            process.kill()
            os.close(terminal)


@pytest.mark.parametrize("command", [("ls",), ("search", "rm -rf")])
def test_a_terminal_shows_progress_while_traces_are_indexed(gatepost, store, command):
    for expected in ([(0, 3), (1, 3), (2, 3)], []):
        with on_terminal(gatepost, *command, "--json") as (process, counts):
            assert list(counts) == expected
            assert json.load(process.stdout) == gatepost.json(*command)


def test_a_short_first_search_writes_nothing_to_a_log(gatepost, store):
    assert gatepost.run("search", "rm -rf").stderr == ""


def test_an_interrupted_search_keeps_what_it_has_indexed(gatepost, store):
    """Its progress is more than a terminal holds, so it cannot end while nobody reads that."""
    total = 8000
    for number in range(total - 3):
        os.link(store / "first.trace.zst", store / f"{number}.trace.zst")
    with on_terminal(gatepost, "search", "rm -rf") as (_, counts):
        next(counts)
        time.sleep(1)  # longer than it goes without a commit
        next(done for done, _ in counts if done > total // 2)
    with on_terminal(gatepost, "search", "rm -rf", "-n", 1) as (_, counts):
        [(_, left), *_] = counts
    assert 0 < left < total
    assert count(gatepost, "rm -rf") == total - 1


def age(*paths):
    for path in paths:
        os.utime(path, (NOON, NOON), follow_symlinks=False)


def test_prune_deletes_old_traces_their_text_and_emptied_evals(gatepost, store, index):
    old = [store / "first.trace.zst", store / "eval" / "third.trace.zst"]
    age(*old)
    (store / "eval" / "results.json").write_text(LISTING)
    assert b"recursive removal" in index.read_bytes()
    dry = gatepost.run("prune", "--older-than", "90d", "--dry-run")
    assert sorted(dry.stdout.split()) == sorted(map(str, old))
    assert all(path.exists() for path in old)
    done = gatepost.run("prune", "--older-than", "90d")
    assert (done.stdout, "deleted 2 traces" in done.stderr) == (dry.stdout, True)
    assert [path.name for path in store.iterdir()] == ["second.trace.zst"]
    assert b"recursive removal" not in index.read_bytes()


def test_prune_spares_open_recordings_and_traces_kept_elsewhere(gatepost, store):
    with TraceFile(gatepost.folder / "mine" / "kept.trace.zst") as kept:
        kept.call("keep me")
    (store / "folder").symlink_to(kept.path.parent)
    (store / "link.trace.zst").symlink_to(kept.path)
    with TraceFile(store / "live.trace.zst") as live:
        live.call("still going")
        age(kept.path, live.path, store / "link.trace.zst")
        assert gatepost.run("prune", "--older-than", "1d").stdout == ""
    assert kept.path.exists() and live.path.exists()


def test_prune_needs_an_age(gatepost, store):
    assert "--older-than 90d" in gatepost.run("prune", status=2).stderr
    assert 'not "90"' in gatepost.run("prune", "--older-than", "90", status=2).stderr
    assert len(states(gatepost)) == 3


def test_prune_does_not_take_months_for_minutes(gatepost, store):
    age(store / "first.trace.zst")
    assert "not months" in gatepost.run("prune", "--older-than", "6m", status=2).stderr
    assert len(states(gatepost)) == 3


def test_a_trace_in_a_folder_named_like_the_store_is_listed(gatepost):
    beside = gatepost.folder / "data" / "gatepost" / "traces-kept"
    beside.mkdir(parents=True)
    with (
        Upstream(lambda peer, _: None) as upstream,
        Proxy(gatepost, "--upstream", upstream.url, trace=beside / "a.trace.zst"),
    ):
        pass
    assert states(gatepost) == ["whole"]


@pytest.mark.parametrize("ahead", [timedelta(days=1), timedelta(days=400), timedelta(minutes=2)])
def test_prune_refuses_the_future(gatepost, store, ahead):
    gatepost.env["TZ"] = "UTC"
    when = (datetime.now(UTC) + ahead).strftime("%F" if ahead.days else "%FT%R")
    assert "is in the future" in gatepost.run("prune", "--older-than", when, status=2).stderr
    assert len(states(gatepost)) == 3


def test_prune_takes_today_and_keeps_what_was_written_today(gatepost, store):
    age(store / "first.trace.zst")
    today = datetime.fromtimestamp((store / "second.trace.zst").stat().st_mtime - 1, UTC)
    gatepost.run("prune", "--older-than", today.strftime("%F"), env={"TZ": "UTC"})
    assert len(states(gatepost)) == 2


@pytest.mark.parametrize("listing", ['{"results": [1]}', LISTING[:-1] + ', "sha256": "edited"}'])
def test_prune_spares_what_gatepost_did_not_write(gatepost, store, listing):
    kept = [store / "notes.trace.zst", store / "eval" / "results.json"]
    for path in kept:
        path.write_text(listing)
    age(*kept, store / "eval" / "third.trace.zst")
    assert "deleted 1 trace," in gatepost.run("prune", "--older-than", "1d").stderr
    assert [path.read_text() for path in kept] == [listing] * 2


@pytest.mark.parametrize("linked", [False, True])
def test_another_database_in_its_place_is_left_alone(gatepost, index, linked):
    index.unlink()
    other = gatepost.folder / "shop.sqlite" if linked else index
    run_sql(other, "CREATE TABLE orders (item)")
    if linked:
        index.symlink_to(other)
    before = other.read_bytes()
    assert "another program's database" in gatepost.run("ls", status=2).stderr
    assert index.read_bytes() == before


def test_it_is_rebuilt_where_a_link_leads(gatepost, index):
    moved = index.rename(gatepost.folder / "on another disk")
    index.symlink_to(moved)
    run_sql(moved, "PRAGMA user_version = 1")
    assert count(gatepost, "rm -rf") == 2
    assert index.is_symlink() and b"recursive removal" in moved.read_bytes()
