import contextlib

import pytest
from support.proxy import Proxy
from support.upstream import Identity, Upstream


@pytest.fixture
def running():
    """Takes a context manager, and leaves it when the test ends."""
    with contextlib.ExitStack() as stack:
        yield stack.enter_context


@pytest.fixture
def upstream(running):
    """Echoes each request's body, until the test sets `answer`."""
    return running(Upstream())


@pytest.fixture
def proxy(running, gatepost, upstream):
    return running(Proxy(gatepost, "--upstream", upstream.url))


@pytest.fixture(scope="session")
def identity(tmp_path_factory):
    return Identity(tmp_path_factory.mktemp("identity"))
