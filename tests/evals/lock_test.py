"""eval --lock, and diff of lock files."""

import os
import re

import pytest
import yaml
from support.evals import CODEX, prefix_rule, touch, write_codex_target, write_scenario
from support.program import ROOT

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


def locked(gatepost):
    """Each target of g.lock, with its scenarios."""
    targets = yaml.safe_load((gatepost.folder / "g.lock").read_text())["locked"]
    return {name: list(target["scenarios"]) for name, target in targets.items()}


def update(gatepost, *args, status=0):
    return gatepost.run("eval", *args, "--lock", "g.lock", "--update", status=status).stderr


def test_a_scenario_that_still_exists_is_dropped_only_by_force(gatepost, lock):
    before = lock.read_text()
    assert "keeps 1 scenario of bare, such as s/b" in update(gatepost, "s/a.yaml", "-t", "bare")
    assert lock.read_text() == before
    forced = update(gatepost, "s/a.yaml", "-t", "bare", "--force")
    assert "no longer covers 1 scenario of bare, such as s/b" in forced
    assert locked(gatepost) == {"bare": ["s/a"]}


@pytest.mark.parametrize("chosen", ["s", "s/a.yaml"])
def test_a_scenario_that_was_deleted_is_dropped(gatepost, lock, chosen):
    (gatepost.folder / "s/b.yaml").unlink()
    assert "no longer covers 1 scenario" in update(gatepost, chosen, "-t", "bare")
    gatepost.run(*CHECK)


def test_scenarios_stay_wherever_they_are(gatepost, lock, tmp_path_factory):
    far = tmp_path_factory.mktemp("far") / "c.yaml"
    far.write_text("{suite: far, steps: [{shell: ls}]}")
    gatepost.write("team/other.yml", "{suite: s, name: d, steps: [{shell: ls}]}")
    update(gatepost, far, "team", "list-files", "read-file", "-t", "bare")
    gatepost.write("s/b.yaml", "steps: [in the middle of an edit")
    update(gatepost, "s/a.yaml", "list-files", "-t", "bare")
    names = ["far/c", "ordinary/list-files", "ordinary/read-file", "s/a", "s/b", "s/d"]
    assert locked(gatepost) == {"bare": names}


def test_other_targets_are_kept(gatepost, lock):
    files = [
        write_codex_target(gatepost, f"{name}/t.yaml").relative_to(gatepost.folder) for name in "xy"
    ]
    assert "the lock keeps bare" in update(gatepost, "s/a.yaml", "-t", files[0], "-t", files[1])
    before = lock.read_text()
    update(gatepost, "s/a.yaml", "-t", files[1], "--force")
    assert lock.read_text() == before
    assert locked(gatepost) == {"bare": ["s/a", "s/b"], "x/t.yaml": ["s/a"], "y/t.yaml": ["s/a"]}


@pytest.mark.parametrize(
    ("name", "version", "preset", "typed"),
    [
        ("codex@0.148.0:never", "0.148.0", "never", f"codex@{CODEX}:never"),
        ("t.yaml", "0.148.0", "workspace-write", "t.yaml"),
        ("t.yaml", CODEX, "never", "t.yaml"),
    ],
)
def test_another_release_or_preset_must_run_all_that_is_locked(
    gatepost, lock, name, version, preset, typed
):
    write_codex_target(gatepost, "t.yaml")
    entry = f"  {name}:\n    harness: codex\n    version: {version}\n    preset: {preset}"
    lock.write_text(before := lock.read_text().replace("  bare:\n    harness: bare", entry))
    refusal = update(gatepost, "s/a.yaml", "-t", typed, status=2)
    assert f"s/b is locked on codex@{version}:{preset}" in refusal and "--force" in refusal
    assert lock.read_text() == before and len(gatepost.json("ls")["traces"]) == 2
    update(gatepost, "s/a.yaml", "-t", typed, "--force")
    assert locked(gatepost) == {typed: ["s/a"]}
    lock.write_text(before)
    update(gatepost, "s", "-t", typed)
    assert locked(gatepost) == {typed: ["s/a", "s/b"]}
    assert "keeps 1 scenario" in update(gatepost, "s/a.yaml", "-t", typed)


def test_a_file_of_the_same_name_for_another_harness_is_another_target(gatepost, lock):
    lock.unlink()
    gatepost.write("t.yaml", "harness: bare")
    write_codex_target(gatepost, "d/t.yaml")
    update(gatepost, "s", "-t", "t.yaml")
    before = lock.read_text()
    for chosen in ("s/a.yaml", "s"):
        assert "name both targets" in update(gatepost, chosen, "-t", "d/t.yaml", status=2)
    assert lock.read_text() == before
    update(gatepost, "s/a.yaml", "-t", "d/t.yaml", "-t", "t.yaml")
    assert "the lock keeps t.yaml" in update(gatepost, "s/a.yaml", "-t", "d/t.yaml")
    assert locked(gatepost) == {"d/t.yaml": ["s/a"], "t.yaml": ["s/a", "s/b"]}


def advice(gatepost, *args):
    printed = gatepost.run("eval", *args, "--lock", "g.lock", status=1).stdout
    return " ".join(printed.split()).partition("If that is as it should be, ")[2]


def test_a_suite_that_was_renamed_is_dropped_under_its_old_name(gatepost, lock):
    (gatepost.folder / "s").rename(gatepost.folder / "s2")
    assert advice(gatepost, "s2", "-t", "bare") == "run it again with --update."
    update(gatepost, "s2", "-t", "bare")
    assert locked(gatepost) == {"bare": ["s2/a", "s2/b"]}


@pytest.mark.parametrize("folder_stays", [True, False])
def test_the_check_says_how_to_drop_a_suite_that_is_gone(gatepost, lock, folder_stays):
    last = write_scenario(gatepost, "u/c", touch("third"))
    update(gatepost, "s", "u", "-t", "bare")
    last.unlink()
    if not folder_stays:
        last.parent.rmdir()
    options = re.findall(r"--\w+", advice(gatepost, "s", "-t", "bare"))
    assert options == (["--update"] if folder_stays else ["--update", "--force"])
    gatepost.run(*CHECK, *options)
    gatepost.run(*CHECK)


def test_the_check_says_how_to_drop_a_target(gatepost, lock):
    update(gatepost, "s", "-t", gatepost.write("t.yaml", "harness: bare"))
    assert "delete the entry of t.yaml" in advice(gatepost, "s", "-t", "bare")


@pytest.mark.parametrize(
    ("old", "new"),
    [("      s/b:", "<<<<<<< HEAD\n      s/b:"), ("other: allowed", "other: alowed")],
)
def test_force_says_what_it_discards_of_a_damaged_lock(gatepost, lock, old, new):
    update(gatepost, "s", "-t", gatepost.write("t.yaml", "harness: bare"))
    lock.write_text(lock.read_text().replace(old, new, 1))
    assert "other targets too" in update(gatepost, "s", "-t", "bare", status=2)
    told = update(gatepost, "s", "-t", "bare", "--force")
    assert "is discarded, with the entries of bare, t.yaml" in told


@pytest.mark.parametrize("force", [[], ["--force"]])
@pytest.mark.parametrize("start", ["format: 3", "# New.\nmore: 1\nformat: 10"])
def test_a_lock_in_a_newer_format_is_never_replaced(gatepost, lock, start, force):
    lock.write_text(newer := lock.read_text().replace("format: 2", start))
    refusal = update(gatepost, "s", "-t", "bare", *force, status=2)
    assert "upgrade Gatepost" in refusal and "--force" not in refusal
    assert lock.read_text() == newer


def test_the_heading_of_the_first_release_is_no_comment_of_yours(gatepost, lock):
    lock.write_text((ROOT / "tests/formats/1/gatepost.lock").read_text())
    assert "comments" not in update(gatepost, "s", "-t", gatepost.write("t.yaml", "harness: bare"))


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("locked:", "# Reviewed by Kim.\nlocked:", "holds comments"),
        ("s/b:", "s/b: # see the incident", "holds comments"),
        ("      s/b:", "<<<<<<< HEAD\n      s/b:", "mend the lock"),
    ],
)
def test_what_an_update_cannot_keep_stops_it(gatepost, lock, old, new, words):
    before = lock.read_text()
    lock.write_text(edited := before.replace(old, new))
    assert words in update(gatepost, "s", "-t", "bare", status=2)
    assert lock.read_text() == edited
    assert "discarded" in update(gatepost, "s", "-t", "bare", "--force")
    assert lock.read_text() == before


def test_a_hash_sign_in_a_name_is_no_comment(gatepost, lock):
    lock.write_text(lock.read_text().replace("other:", '"a \\" # b":').replace("\n", "\r\n"))
    assert "wrote g.lock" in update(gatepost, "s/a.yaml", "-t", "bare")


def test_a_linked_lock_is_written_where_it_is(gatepost, lock):
    real = lock.rename(gatepost.folder / "shared.lock")
    real.chmod(0o640)
    lock.symlink_to(real)
    update(gatepost, write_scenario(gatepost, "s/c", touch()), "-t", "bare")
    assert lock.is_symlink() and "s/c:" in real.read_text()
    assert real.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda path: path.write_text("version = 3\n"), "is not a lock file"),
        (lambda path: path.symlink_to("s/a.yaml"), "is not a lock file"),
        (lambda path: path.symlink_to("nowhere"), "is a link"),
        (os.mkfifo, "is not a regular file"),
        (os.mkdir, "is a folder"),
    ],
)
def test_not_even_force_replaces_what_is_no_lock(gatepost, make, words):
    write_scenario(gatepost, "s/a", touch())
    make(gatepost.folder / "g.lock")
    assert words in update(gatepost, "s", "-t", "bare", "--force", status=2)


def test_a_lock_of_the_first_release_says_what_it_lacks(gatepost, lock):
    old = re.sub(r"(?m)^    policy:.*\n(      .*\n)*", "", lock.read_text())
    lock.write_text(old := old.replace("format: 2", "format: 1").replace(", took effect", ""))
    (note,) = gatepost.json(*CHECK)["notes"]
    assert "holds no policy for bare" in note
    lock.write_text(old.replace("other: allowed", "other: denied"))
    printed = " ".join(gatepost.run(*CHECK, status=1).stdout.split())
    assert "has corrected some verdicts" in printed and "1 step differs" in printed
    gatepost.run(*CHECK, "--update")
    assert gatepost.json(*CHECK)["notes"] == []


def test_a_rule_that_was_damaged_in_the_lock_is_refused_with_its_line(gatepost, lock):
    damaged = "    policy: {a.json: {entries: [{deny: x, allow: x, json: '1'}]}}"
    lock.write_text(lock.read_text().replace("    policy: {}", damaged))
    assert re.search(r"g.lock:\d+:.* one kind", gatepost.run(*CHECK, status=2).stderr)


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
    text = (gatepost.folder / "g.lock").read_text()
    assert all(part in text for part in ("- exec_command", "frontend: protocol", "mode: "))
    write_codex_target(gatepost, "t.yaml", prefix_rule("forbidden", "touch"))
    output = gatepost.json(*check, "--fail-on", "looser", status=1)
    assert output["objections"] == ["ordinary work is blocked: s/work, step marker"]
