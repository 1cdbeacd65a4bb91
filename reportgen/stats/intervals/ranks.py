"""Intervals for statistics of ranks, which the bootstrap gets wrong on few rows."""

import math
from collections.abc import Callable
from typing import Protocol, cast

import numpy as np

from reportgen.stats.arrays import Floats
from reportgen.stats.intervals.dependence import design_effect, trust_in
from reportgen.stats.intervals.quantiles import Ends, bca, critical
from reportgen.stats.resampling.bootstrap import Draws

_TOWARD_AN_EDGE = np.linspace(0, 1, 301)[1:-1] ** 2 * (3 - 2 * np.linspace(0, 1, 301)[1:-1])
HALF_TRUSTED = 5.0
"""With so few units, or misranked pairs, the sample's variance and the modelled one count equally."""


class _HasOwnEnds(Protocol):
    def own_ends(self, draws: Draws, tail: float) -> Ends: ...


def rank_score(
    draws: Draws,
    tail: float,
    variance: Callable[[Floats], Floats],
    *,
    pairs: float,
    rows: float,
    units: float,
    classes: int,
) -> Ends:
    """A score interval: every θ with |estimate − θ| ≤ z √variance(θ), for a statistic between 0 and 1.

    The variance is scaled to the sample's, as far as is credible. `rows` and `units` are those of the
    smallest class.
    """
    value = min(max(draws.value, 0), 1)
    candidates = np.r_[value, value * (1 - _TOWARD_AN_EDGE), value + (1 - value) * _TOWARD_AN_EDGE]
    modelled = variance(candidates)
    observed = max(draws.variance, draws.ordered.var() if len(draws.ordered) else 0)
    effect = design_effect(
        draws.bootstrap,
        tail,
        measured=observed / modelled[0] if modelled[0] > 0 else 0.0,
        trust=trust_in(units * classes, HALF_TRUSTED) * trust_in(min(value, 1 - value) * pairs, HALF_TRUSTED),
        rows=rows,
        units=units,
    )
    distance = np.abs(candidates - value) / np.sqrt(np.maximum(effect * modelled, 1e-300))
    low, high = (
        float(np.interp(critical(tail), far, values))
        for far, values in zip(np.split(distance[1:], 2), np.split(candidates[1:], 2), strict=True)
    )
    # BCa mends the end near 1, which a score interval keeps too far away after few misranked rows.
    return Ends(low, high, "score").holding(bca(draws, tail))


def from_both_sides(draws: Draws, tail: float) -> Ends:
    """A paired interval from each side's own (Zou and Donner 2008), shortened by the pairing."""
    one, other = draws.sides
    first, second = (cast(_HasOwnEnds, side.statistic).own_ends(side, tail) for side in (one, other))
    apart = one.ordered.var() + other.ordered.var() if len(draws.ordered) else 0
    measured = draws.ordered.var() / apart if apart > 0 else 1.0
    trust = float(trust_in(draws.informative_units, 1))
    if measured == 0 and one.informative_units >= HALF_TRUSTED:
        trust = 1  # the two agree on every resample though each varies: they rank the rows alike
    share = math.sqrt(max(measured, measured**trust * 0.5 ** (1 - trust)))
    down = share * math.hypot(one.value - first.low, second.high - other.value)
    up = share * math.hypot(first.high - one.value, other.value - second.low)
    return Ends(draws.value - down, draws.value + up, "mover")
