"""Nothing moves unnoticed. Whether these figures are right is for the other tests and the studies."""

import pytest

from tests.pins.pinned import AUDITS, INTERVALS, about, figures_of, has_moved, read


def test_the_ends_of_every_interval():
    assert list(filter(has_moved, INTERVALS)) == []


def test_every_route_is_pinned():
    assert {pin[0] for pin in read("intervals").values()} >= {
        *("wilson", "order statistics", "bca", "bca (grouped)", "score", "jackknife t", "studentised"),
        *("newcombe", "mover", "expanded bca"),
    }


@pytest.mark.parametrize("name", AUDITS)
def test_a_whole_result(name):
    assert figures_of(AUDITS[name]()) == {path: about(pin, 1e-4) for path, pin in read(name).items()}
