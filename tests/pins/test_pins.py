"""Nothing moves unnoticed. Whether these figures are right is for the other tests and the studies."""

import pytest

from tests.pins.pinned import AUDITS, INTERVALS, figures_of, pin_of, read

PINS = read("intervals")


def has_moved(name):
    return pin_of(INTERVALS[name]()) != pytest.approx(PINS[name], rel=1e-5, abs=1e-9)


def test_the_ends_of_every_interval():
    assert list(filter(has_moved, INTERVALS)) == []


def test_every_route_is_pinned():
    assert {pin[0] for pin in PINS.values()} >= {
        *("wilson", "order statistics", "bca", "bca (grouped)", "score", "jackknife t", "studentised"),
        *("newcombe", "mover", "expanded bca"),
    }


@pytest.mark.parametrize("name", AUDITS)
def test_a_whole_result(name):
    assert figures_of(AUDITS[name]()) == pytest.approx(read(name), rel=1e-4, abs=1e-7)
