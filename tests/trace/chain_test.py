"""A body may rest on any number of earlier ones, and a hostile chain is refused or read in full."""

import json
import random

import pytest
from support.trace_file import TraceFile


@pytest.fixture
def trace(gatepost):
    with TraceFile(gatepost.folder / "chain.trace.zst") as file:
        yield file


def request(gatepost, trace, number):
    return gatepost.run("show", trace.path, "--request", number).stdout


def test_a_chain_of_thousands_over_many_frames_is_read_from_anywhere(gatepost, trace):
    filler, body, bodies = "x" * 9000, "", {}
    for number in range(1, 3001):
        added = f"turn {number};"
        trace.exchange([(0, len(body)), added] if body else [added], [filler], number - 1)
        bodies[number] = body = body + added
    trace.close()
    assert gatepost.json("verify", trace.path)["exchanges"] == 3000
    for number in (1, 202, 1400, 3000):
        assert request(gatepost, trace, number) == bodies[number]


def test_bodies_of_branching_chains_are_the_same_in_order_and_alone(gatepost, trace):
    chance = random.Random(1)
    bodies = ["", "abcdefghij" * 30]
    trace.exchange([bodies[1]], [])
    for number in range(2, 400):
        base = max(number - chance.choice([1, 1, 2, 8, 100]), 1)
        starts = [chance.randrange(len(bodies[base]) // 2) for _ in range(2)]
        ranges = [(start, min(len(bodies[base]) - start, 400)) for start in starts]
        trace.exchange([ranges[0], f"<{number}>", ranges[1]], [], base)
        bodies.append(f"<{number}>".join(bodies[base][at : at + size] for at, size in ranges))
    trace.close()
    lines = gatepost.run("show", trace.path, "--all", "--json").stdout.splitlines()
    assert [json.loads(line)["request_body"] for line in lines] == bodies[1:]
    assert request(gatepost, trace, 399) == bodies[399]


def test_a_body_of_millions_of_single_bytes_is_rebuilt(gatepost, trace):
    trace.exchange(["a", "b"], [])
    for power in range(1, 23):
        trace.exchange([(0, 1 << power), (0, 1 << power)], [], power)
    trace.close()
    assert gatepost.json("verify", trace.path)["state"] == "whole"
    assert request(gatepost, trace, 23) == "ab" * (1 << 22)


@pytest.mark.parametrize("side", ["request", "response"])
@pytest.mark.parametrize(
    ("pieces", "base"),
    [
        ([(0, 5)], 1),
        ([(4, 1)], 1),
        ([(0, 0)], 1),
        ([(0, 1)], 0),
        ([(0, 1)], 2),
        ([(0, 1)], 3),
        ([(0, 1)], 9),
    ],
    ids=["too long", "past the end", "empty", "no base", "itself", "a cycle", "base missing"],
)
def test_a_range_that_leads_nowhere_is_corrupt(gatepost, trace, side, pieces, base):
    trace.exchange(["four"], ["four"])
    trace.exchange(**{"request": [], "response": [], side: pieces}, base=base)
    trace.exchange([(0, 1)], [(0, 1)], 2)
    trace.close()
    problem = f"the {side} of exchange 2 cannot be rebuilt"
    assert problem in gatepost.run("verify", trace.path, status=1).stdout
    assert problem in gatepost.run("show", trace.path, f"--{side}", 2, status=2).stderr
