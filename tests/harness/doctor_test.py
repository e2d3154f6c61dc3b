"""`doctor` names the fix for what the machine lacks."""

import shutil

import pytest
from support.sandbox import Sandbox

PROGRAMS = ["bwrap", "node", "npm", "git", "curl"]


def test_a_fit_machine_passes_as_this_user_and_as_an_ordinary_one(gatepost):
    assert "ok    nested sandbox" in gatepost.run("doctor").stdout
    assert "ok    nested sandbox" in Sandbox(gatepost).run("gatepost doctor").stdout


@pytest.mark.parametrize(
    ("program", "package"), [("bwrap", "bubblewrap"), ("node", "nodejs"), ("npm", "npm")]
)
def test_a_missing_program_gets_its_package(gatepost, program, package):
    box = Sandbox(gatepost)
    for name in set(PROGRAMS) - {program}:
        (box.top / "bin" / name).symlink_to(shutil.which(name, path="/usr/bin"))
    done = box.run(["/opt/bin/gatepost", "doctor"], env={"PATH": "/test/bin"}, status=3)
    assert f"FAIL  {program}" in done.stdout
    assert f"apt install {package}" in done.stdout


@pytest.mark.parametrize(("release", "is_old"), [("v18.20.4", True), ("v20.0.0", False)])
def test_an_old_node_gets_a_note(gatepost, release, is_old):
    box = Sandbox(gatepost)
    box.write("/test/bin/node", f"#!/bin/sh\necho {release}\n")
    said = box.run("gatepost doctor").stdout
    assert (f"{release}; some harnesses need 20 or later" in said) == is_old


def test_forbidden_user_namespaces_get_their_fix(gatepost):
    forbid = "bwrap --unshare-user --disable-userns --dev-bind / /"
    done = Sandbox(gatepost).run(f"{forbid} gatepost doctor", status=3)
    assert "FAIL  sandbox" in done.stdout
    assert "allow user namespaces" in done.stdout
