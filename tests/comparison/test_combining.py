"""The sentence on combining the models says which way the difference from the leader goes."""

import pytest

from reportgen.render.sections.comparison import combining
from tests.render.made_up import interval, small


@pytest.mark.parametrize(
    ("outcome", "gain", "opening"),
    [
        ("better", 0.05, "Combining helps:"),
        ("worse", -0.05, "Combining does worse:"),
        ("indistinguishable", -0.01, "Combining shows no clear gain:"),
    ],
)
def test_a_clear_loss_is_not_called_unclear(outcome, gain, opening):
    difference = interval(gain, gain - 0.02, gain + 0.02)
    combination = interval(
        metric="roc_auc", members=["new", "old"], by="mean", gain=difference, outcome=outcome
    )
    assert combining(small(combination=combination)).startswith(opening)
