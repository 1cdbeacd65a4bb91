"""The design effect: how much clusters, time blocks and uneven weights widen a score interval."""

import numpy as np

from reportgen.stats.arrays import Array, Floats
from reportgen.stats.bootstrap import Bootstrap
from reportgen.stats.quantiles import critical

_GUESSED_CORRELATION = 0.1
_GUESS_EVENTS = 3.0


def design_effect(
    bootstrap: Bootstrap,
    measured: Array | float,
    events: Array | float,
    rows_per_unit: Array | float,
    tail: float,
) -> Floats:
    """The factor on the variance that independent rows would have.

    `measured` is that factor by the jackknife. A few `events` cannot show how far rows go together, so a
    low measure is drawn toward a cautious guess. Few units widen it further, by Student's t.
    """
    together = np.clip(rows_per_unit, 1, max(bootstrap.rows_per_unit, 1))
    guess = 1 + _GUESSED_CORRELATION * (together - 1)
    trust = events / (events + _GUESS_EVENTS)
    floor = np.clip(np.sqrt(np.maximum(measured, 0)), 1 - trust, 1)
    effect = np.maximum(measured, np.maximum(measured, floor) ** trust * guess ** (1 - trust))
    if bootstrap.design.codes is None:
        return np.asarray(effect)
    return np.asarray(effect * (critical(tail, bootstrap.effective_units - 1) / critical(tail)) ** 2)
