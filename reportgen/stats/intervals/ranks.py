"""Intervals for statistics of ranks, which the bootstrap gets wrong on few rows."""

import math
from collections.abc import Callable
from typing import Protocol, cast

import numpy as np

from reportgen.stats.arrays import Floats
from reportgen.stats.intervals.dependence import design_effect, trust_in
from reportgen.stats.intervals.quantiles import Ends, bca, critical
from reportgen.stats.resampling.bootstrap import Draws

_EVEN_STEPS = np.linspace(0, 1, 301)[1:-1]
_TOWARD_AN_EDGE = _EVEN_STEPS**2 * (3 - 2 * _EVEN_STEPS)
"""Shares of the way from the estimate to 0 or to 1 at which θ is tried, closest together at both ends."""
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
    """Returns the score interval, every θ with |estimate − θ| ≤ z √variance(θ), of a statistic from 0 to 1.

    `variance` is a model, and is scaled to the sample's variance as far as that is credible. `pairs` counts
    the pairs of a positive and a negative row. `rows` and `units` are those of the smallest class.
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
    # On each side of the estimate, find the θ whose distance is the critical value.
    low, high = (
        float(np.interp(critical(tail), distances, values))
        for distances, values in zip(np.split(distance[1:], 2), np.split(candidates[1:], 2), strict=True)
    )
    # BCa mends the end near 1, which a score interval keeps too far away after few misranked rows.
    return Ends(low, high, "score").holding(bca(draws, tail))


def from_both_sides(draws: Draws, tail: float) -> Ends:
    """Returns a difference's interval from each side's own (Zou and Donner 2008), shortened by pairing."""
    first, second = draws.sides
    first_ends, second_ends = (
        cast(_HasOwnEnds, side.statistic).own_ends(side, tail) for side in (first, second)
    )
    unpaired_variance = first.ordered.var() + second.ordered.var() if len(draws.ordered) else 0
    variance_ratio = draws.ordered.var() / unpaired_variance if unpaired_variance > 0 else 1.0
    trust = float(trust_in(draws.informative_units, 1))
    if variance_ratio == 0 and first.informative_units >= HALF_TRUSTED:
        trust = 1  # the two agree on every resample though each varies: they rank the rows alike
    # With little trust in the measured ratio of variances, move towards that for a correlation of ½.
    shortening = math.sqrt(max(variance_ratio, variance_ratio**trust * 0.5 ** (1 - trust)))
    down = shortening * math.hypot(first.value - first_ends.low, second_ends.high - second.value)
    up = shortening * math.hypot(first_ends.high - first.value, second.value - second_ends.low)
    return Ends(draws.value - down, draws.value + up, "mover")
