"""Fixtures for the tests that run the built program."""

import shutil
from pathlib import Path

import pytest
from support.program import Gatepost


def pytest_addoption(parser):
    about = "how often each harness is compared with itself, and a tight policy is audited"
    parser.addoption("--comparisons", type=int, default=1, help=about)


@pytest.fixture
def gatepost(tmp_path):
    """The program, with its own working folder, home, data folder and temporary folder."""
    return Gatepost(tmp_path)


@pytest.fixture
def micromamba(gatepost):
    """Lets the program install a pinned Node.js."""
    found = shutil.which("micromamba")
    assert found, "this test needs micromamba on PATH"
    gatepost.env["PATH"] += f":{Path(found).parent}"
