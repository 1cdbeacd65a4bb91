"""Intervals for mean losses and other smooth statistics, where BCa is too short."""

import math
from dataclasses import replace

from scipy.special import ndtr

from reportgen.stats.intervals.quantiles import Ends, bca, student, studentised
from reportgen.stats.resampling.bootstrap import Draws

FEW_UNITS = 36
"""Below this, skew is hard to tell from chance, and a false skew cuts one margin short."""
MOST_BEYOND_BCA = 1.2
"""Studentising takes a few large losses for the start of a long tail, which a bounded loss lacks."""
MOST_BEYOND_BCA_BY_CLUSTER = 1.5
"""A resample without the two or three clusters that carry the loss has a t of any size."""


def jackknife_t(draws: Draws, tail: float) -> Ends:
    """Returns the estimate ± Student's t times the jackknife's standard error."""
    margin = float(student(tail, draws.bootstrap.effective_units - 1)) * math.sqrt(draws.variance)
    return Ends(draws.value - margin, draws.value + margin, "jackknife t")


def bias_aware_t(draws: Draws, tail: float) -> Ends:
    """Returns the jackknife t interval, widened to hold the same interval corrected for bias."""
    ends = jackknife_t(draws, tail)
    return ends.holding(replace(ends, low=ends.low - draws.bias, high=ends.high - draws.bias))


def expanded_bca(draws: Draws, tail: float) -> Ends | None:
    """Returns BCa at the level that Student's t asks for, as Hesterberg (2015) does for percentiles."""
    units = draws.bootstrap.effective_units
    z = float(student(tail, units - 1)) * math.sqrt(units / max(units - 1, 1))
    ends = bca(draws, float(ndtr(-min(z, 8))))  # no replicate lies further out
    return ends and replace(ends, method="expanded bca")


def mean_interval(draws: Draws, tail: float, *, is_bounded: bool = False) -> Ends:
    """Returns the studentised interval, checked against steadier ones where it is known to go wrong.

    For a difference, or on few units, it is no shorter than the t interval. For a bounded loss, or with
    clusters, it reaches only so far beyond BCa.
    """
    ends = studentised(draws, tail)
    if ends is None:
        ends = jackknife_t(draws, tail)
    elif draws.parts or draws.bootstrap.design.independent_units < FEW_UNITS:
        ends = ends.holding(jackknife_t(draws, tail))
    elif is_bounded and (limit := bca(draws, tail)):
        ends = replace(ends, high=min(ends.high, limit.stretched(draws.value, MOST_BEYOND_BCA).high))
    if draws.bootstrap.design.codes is not None and (limit := expanded_bca(draws, tail)):
        limit = limit.stretched(draws.value, MOST_BEYOND_BCA_BY_CLUSTER).holding(jackknife_t(draws, tail))
        ends = replace(ends, low=max(ends.low, limit.low), high=min(ends.high, limit.high))
    return ends
