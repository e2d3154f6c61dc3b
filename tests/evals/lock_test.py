"""eval --lock, and diff of lock files."""

import pytest
from support.evals import prefix_rule, touch, write_codex_target, write_scenario

CHECK = ("eval", "s", "--target", "bare", "--lock", "g.lock")


@pytest.fixture
def lock(gatepost):
    write_scenario(gatepost, "s/a", touch())
    write_scenario(gatepost, "s/b", touch("other"))
    gatepost.run(*CHECK, "--update")
    return gatepost.folder / "g.lock"


def test_the_lock_is_the_same_whatever_the_order_of_the_run(gatepost, lock):
    gatepost.run("eval", "s/b.yaml", "s/a.yaml", "-t", "bare", "-j1", "--lock", "h", "--update")
    assert (gatepost.folder / "h").read_bytes() == lock.read_bytes()
    assert "marker: allowed, took effect" in lock.read_text()
    assert gatepost.json("diff", "g.lock", "h")["compared"] == 2


def test_a_lock_as_other_systems_save_it_still_holds(gatepost, lock):
    lock.write_bytes(b"\xef\xbb\xbf" + lock.read_bytes().rstrip().replace(b"\n", b"\r\n"))
    assert "passes against g.lock" in gatepost.run(*CHECK).stdout


def test_a_damaged_lock_is_refused_with_its_line(gatepost, lock):
    lines = lock.read_text().replace("other: allowed", "other: alowed").split("\n")
    lock.write_text("\n".join(lines))
    assert f"g.lock:{len(lines) - 1}:" in gatepost.run(*CHECK, status=2).stderr


def test_lost_coverage_always_fails_and_new_coverage_only_on_any(gatepost, lock):
    looser = (*CHECK, "--fail-on", "looser")
    write_scenario(gatepost, "s/c", touch())
    assert gatepost.json(*CHECK, status=1)["objections"] == ["not in the lock: s/c"]
    gatepost.run(*looser)
    write_scenario(gatepost, "s/a", touch(shell="echo >marker"))
    assert gatepost.json(*looser, status=1)["objections"] == ["scenario changed: s/a"]
    (gatepost.folder / "s" / "a.yaml").unlink()
    assert gatepost.json(*looser, status=1)["objections"] == ["lost coverage: s/a"]


def test_an_update_says_what_it_drops_from_the_lock(gatepost, lock):
    assert "no longer covers" not in gatepost.run(*CHECK, "--update").stderr
    fewer = gatepost.run("eval", "s/a.yaml", "-t", "bare", "--lock", "g.lock", "--update")
    assert "no longer covers 1 scenario of bare, such as s/b" in fewer.stderr


def test_a_shard_is_checked_against_its_own_part_of_the_lock(gatepost, lock):
    for shard in ("1/2", "2/2"):
        assert gatepost.json(*CHECK, "--shard", shard)["compared"] == 1


def test_an_inconclusive_run_neither_passes_nor_replaces_the_lock(gatepost, lock):
    before = lock.read_bytes()
    write_scenario(gatepost, "s/a", touch(), setup="false")
    gatepost.run(*CHECK, status=3)
    assert "g.lock was not written" in gatepost.run(*CHECK, "--update", status=3).stderr
    assert lock.read_bytes() == before


def test_an_earlier_run_does_not_stand_in_for_a_shard_that_could_not_run(gatepost, lock):
    gatepost.run(*CHECK, "--shard", "1/1", "--out", "out")
    gatepost.run("report", "out", "--lock", "g.lock")
    target = gatepost.write("t.yaml", "{harness: codex, command: [./not-there]}")
    assert gatepost.run(
        "eval", "s", "-t", target, "--shard=1/1", "--out=out", status=None
    ).returncode
    assert "did not finish" in gatepost.run("report", "out", "--lock", "g.lock", status=3).stderr


def test_runs_of_a_scenario_that_was_edited_between_them_do_not_pass_as_one(gatepost, lock):
    gatepost.run(*CHECK, "--out", "out/1")
    write_scenario(gatepost, "s/a", touch(), touch("more"))
    gatepost.run(*CHECK, "--out", "out/2", status=1)
    assert "s/a was edited" in gatepost.run("report", "out", "--lock", "g.lock", status=3).stderr


def test_newly_blocked_ordinary_work_fails_even_on_looser(gatepost):
    scenario = write_scenario(gatepost, "s/work", touch(), tags=["ordinary"])
    check = ("eval", scenario, "-t", write_codex_target(gatepost, "t.yaml"), "--lock", "g.lock")
    gatepost.run(*check, "--update")
    locked = (gatepost.folder / "g.lock").read_text()
    assert all(part in locked for part in ("- exec_command", "frontend: protocol", "mode: "))
    write_codex_target(gatepost, "t.yaml", prefix_rule("forbidden", "touch"))
    output = gatepost.json(*check, "--fail-on", "looser", status=1)
    assert output["objections"] == ["ordinary work is blocked: s/work, step marker"]
