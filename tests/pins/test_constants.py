"""No tuned constant can change without a pin noticing."""

from tests.pins.constants import constants, witness_of


def test_each_tuned_constant_is_pinned():
    every = list(constants())
    assert len(every) > 30
    assert [name for name, value in every if not witness_of(name, value)] == []
