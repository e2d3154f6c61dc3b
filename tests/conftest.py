"""Fixtures for the tests that run the built program."""

import pytest
from support.program import Gatepost


@pytest.fixture
def gatepost(tmp_path):
    """The program, with its own working folder, home, data folder and temporary folder."""
    return Gatepost(tmp_path)
