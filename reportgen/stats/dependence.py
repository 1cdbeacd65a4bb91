"""The design effect: how much clusters, time blocks and uneven weights widen a score interval."""

import numpy as np

from reportgen.stats.arrays import Array, Floats
from reportgen.stats.bootstrap import Bootstrap
from reportgen.stats.quantiles import critical, student


def guessed_effect(bootstrap: Bootstrap, rows_per_unit: Array | float = np.inf) -> Floats:
    """1 + (m − 1)ρ, for the m rows of a unit that the metric counts, and ρ as the rows' losses show it."""
    together = np.clip(rows_per_unit, 1, max(bootstrap.rows_per_unit, 1))
    return np.asarray(1 + bootstrap.design.correlation * (together - 1))


def design_effect(
    bootstrap: Bootstrap,
    tail: float,
    *,
    measured: Array | float,
    trust: Array | float,
    rows: Array | float,
    units: Array | float,
) -> Floats:
    """The factor on the variance that `rows` independent rows would give, when they lie in `units` units.

    `measured` is that factor by the jackknife. Few events cannot show how far rows go together, so as
    `trust` falls from 1 to 0 a low measure moves to the guess. Few units widen it further, by Student's t.
    """
    guess = guessed_effect(bootstrap, rows / units)
    effect = np.maximum(measured, trust * measured + (1 - trust) * guess)
    if bootstrap.design.codes is None:
        return np.asarray(effect)
    everywhere = bootstrap.effective_units
    freedom = np.sqrt(np.minimum(units, everywhere) * everywhere) - 1
    return np.asarray(effect * (student(tail, freedom) / critical(tail)) ** 2)


def trust_in(events: Array | float, half_at: float = 3.0) -> Floats:
    return np.asarray(events / (events + half_at))
