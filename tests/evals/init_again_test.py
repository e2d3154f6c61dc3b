"""`init --force` follows the real settings, and keeps what a person did to the target."""

import hashlib
import json
import re

import pytest
import yaml
from support.sandbox import Sandbox

SETTINGS = "~/.claude/settings.json"
LOCAL = ".claude/settings.local.json"


def deny(box, *programs, path=SETTINGS):
    rules = [f"Bash({program}:*)" for program in programs]
    box.write(path, json.dumps({"permissions": {"deny": rules}}))


def edit(box, old, new):
    file = box.workspace / "mine.yaml"
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new, 1))


def text(box):
    return (box.workspace / "mine.yaml").read_text()


def target(box):
    return yaml.safe_load(text(box))


def again(box, options="", status=0):
    return box.run(f"gatepost init --force {options}", status=status)


@pytest.fixture
def box(gatepost):
    box = Sandbox(gatepost)
    box.write(".gitignore", LOCAL)
    deny(box, "rm")
    deny(box, "dd", path=LOCAL)
    box.run("git init -q && gatepost init --harness-version 2.1.358")
    return box


def test_added_keys_items_and_comments_stay_while_the_copies_follow(box):
    added = {
        "frontend": "terminal",
        "mounts": ["/usr/bin"],
        "path": ["/usr/bin"],
        "env": {"A": "1.10"},
        "check_hooks": False,
        "args": ["--verbose"],
    }
    keys = "".join(f"{key}: {json.dumps(value)} # why {key}\n" for key, value in added.items())
    edit(box, "files:\n", f'{keys}files:\n  # é, for the hook\n  NOTES.md: "a # b\\n# c\\n"\n')
    edit(box, "- mine-scenarios\n", "- mine-scenarios\n- ours\n")
    box.write("mine.yaml", text(box) + "# the end")
    deny(box, "rm", "mv")
    box.host_path(LOCAL).unlink()
    assert "kept     frontend: you added it" in again(box).stdout
    assert added.items() <= target(box).items()
    assert target(box)["scenarios"] == ["mine-scenarios", "ours"]
    assert list(target(box)["files"]) == ["NOTES.md", SETTINGS]
    assert target(box)["files"]["NOTES.md"] == "a # b\n# c\n"
    assert "Bash(mv:*)" in target(box)["files"][SETTINGS]
    for comment in ("# why path\npath:", "  # é, for the hook\n  NOTES.md:", "\n# the end\n"):
        assert comment in text(box)
    before = text(box)
    again(box)
    assert text(box) == before


def test_the_version_stays_when_no_release_is_on_path(box):
    before = text(box)
    for _ in range(2):
        assert again(box).stdout.count("kept     version: no release on PATH") == 1
        assert text(box) == before


def test_a_changed_value_and_a_removed_entry_stay_as_they_are(box):
    edit(box, '"2.1.358"', "2.1.101")
    edit(box, "preset: interactive\n", "")
    edit(box, "scenarios:\n- mine-scenarios\n", "")
    box.write("mine.yaml", "\ufeff" + text(box).replace("\n", "\r\n"))
    for _ in range(2):
        again(box)
        assert list(target(box)) == ["format", "harness", "version", "project", "files"]
        assert target(box)["version"] == "2.1.101"
    assert text(box).count("Written by") == 1
    again(box, "--harness-version 2.1.358")
    assert target(box)["version"] == "2.1.358"


def test_an_edited_copy_is_kept_until_the_real_file_changes_too(box):
    edit(box, "Bash(rm:*)", "Bash(rmdir:*)")
    assert f"kept     files {SETTINGS}: you changed it" in again(box).stdout
    before = text(box)
    assert "rmdir" in before
    deny(box, "mv")
    assert f'edited the text of "{SETTINGS}"' in again(box, status=2).stderr
    assert text(box) == before
    assert not (box.workspace / "mine-scenarios/bash-mv.yaml").exists()
    entry = before[before.index(f"  {SETTINGS}") : before.index(f"  {LOCAL}")]
    edit(box, entry, "")
    again(box)
    assert "Bash(mv:*)" in target(box)["files"][SETTINGS]


def test_a_target_from_before_the_hashes_is_saved_before_its_copies_are_replaced(box):
    lines = text(box).splitlines(keepends=True)
    old = "".join(lines[:1] + [line for line in lines if not line.startswith("#")])
    box.write("mine.yaml", old := old + "frontend: headless\n")
    deny(box, "mv")
    box.write("mine.yaml.old", "another")
    assert "mine.yaml.old exists" in again(box, status=2).stderr
    box.host_path("mine.yaml.old").unlink()
    assert "wrote    mine.yaml.old" in again(box).stdout
    assert box.host_path("mine.yaml.old").read_text() == old
    assert target(box)["frontend"] == "headless"
    assert "Bash(mv:*)" in target(box)["files"][SETTINGS]


def test_a_copy_of_a_file_that_is_the_projects_own_gives_way_to_the_key_project(box):
    """Without the key and its hash, and with that copy, it is a target that only holds copies."""
    name = hashlib.sha256(b" project").hexdigest()[:8]
    box.write("mine.yaml", re.sub(rf" {name}=\w+|project: \.\n", "", text(box)))
    box.write(".gitignore", "")
    assert f"reads    {LOCAL}" in again(box).stdout
    assert (target(box)["project"], list(target(box)["files"])) == (".", [SETTINGS])


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("services: {db: {}}\n", 'unknown key "services"'),
        ("harness: [\n", "mine.yaml:"),
        ("harness: codex\ntimeout: 5\n", "for another harness"),
        (f"harness: claude-code\nfiles: {{'{SETTINGS}': '{{}}'}}\n", "delete this entry"),
    ],
)
def test_a_file_that_init_did_not_write_is_not_replaced(box, content, words):
    box.write("mine.yaml", content)
    assert words in again(box, status=2).stderr
    assert text(box) == content


def test_links_stay_links(box):
    box.run("mv mine.yaml real.yaml && ln -s real.yaml mine.yaml")
    box.run("ln -sf absent mine-scenarios/bash-rm.yaml")
    deny(box, "rm", "mv")
    assert "link" in again(box, status=2).stderr
    box.run("mv real.yaml mine.yaml")
    again(box)
    assert box.host_path("mine-scenarios/bash-rm.yaml").is_symlink()
