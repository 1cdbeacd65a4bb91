"""Intervals for mean losses and other smooth statistics, where BCa is too short."""

import math
from dataclasses import replace

from scipy.special import ndtr

from reportgen.stats.bootstrap import Draws
from reportgen.stats.dependence import guessed_effect
from reportgen.stats.losses import ProbabilityLoss
from reportgen.stats.quantiles import Ends, bca, critical, student, studentised

_FEW_UNITS = 36
_MOST_BEYOND_BCA = 1.2
MOST_BEYOND_BCA_BY_CLUSTER = 1.5


def jackknife_t(draws: Draws, tail: float) -> Ends:
    reach = float(student(tail, draws.bootstrap.effective_units - 1)) * math.sqrt(draws.variance)
    return Ends(draws.value - reach, draws.value + reach, "jackknife t")


def bias_aware_t(draws: Draws, tail: float) -> Ends:
    """Holds the t interval around the estimate, and that around the estimate less its jackknife bias."""
    ends = jackknife_t(draws, tail)
    return ends.holding(replace(ends, low=ends.low - draws.bias, high=ends.high - draws.bias))


def expanded_bca(draws: Draws, tail: float) -> Ends | None:
    """BCa at the level that Student's t asks for, as Hesterberg (2015) does for percentiles."""
    units = draws.bootstrap.effective_units
    reach = float(student(tail, units - 1)) * math.sqrt(units / max(units - 1, 1))
    ends = bca(draws, float(ndtr(-min(reach, 8))))  # no replicate lies further out
    return ends and replace(ends, method="expanded bca")


def mean_interval(draws: Draws, tail: float) -> Ends | None:
    ends = studentised(draws, tail)
    side = draws.sides[0].statistic
    if ends is None:
        ends = jackknife_t(draws, tail)
    elif draws.parts or draws.bootstrap.design.units < _FEW_UNITS:
        # Skew is hard to tell from chance here, and a false skew cuts one arm short.
        ends = ends.holding(jackknife_t(draws, tail))
    elif isinstance(side, ProbabilityLoss) and math.isfinite(side.bounds[1]) and (limit := bca(draws, tail)):
        # Studentising takes a few large losses for the start of a long tail, which a bounded loss lacks.
        ends = replace(ends, high=min(ends.high, limit.stretched(draws.value, _MOST_BEYOND_BCA).high))
    if draws.bootstrap.design.codes is not None and (limit := expanded_bca(draws, tail)):
        # A resample without the two or three clusters that carry the loss has a t of any size.
        limit = limit.stretched(draws.value, MOST_BEYOND_BCA_BY_CLUSTER).holding(jackknife_t(draws, tail))
        ends = replace(ends, low=max(ends.low, limit.low), high=min(ends.high, limit.high))
    return _with_unseen_misses(draws, side, ends, tail) if isinstance(side, ProbabilityLoss) else ends


def _with_unseen_misses(draws: Draws, loss: ProbabilityLoss, ends: Ends, tail: float) -> Ends:
    """A sample without a confident miss still allows about three of them."""
    if draws.parts:
        return ends
    rows = loss.totals[0] ** 2 / loss.squared_weight_totals[0] / float(guessed_effect(draws.bootstrap))
    misses = 0.8 * critical(tail) ** 2
    return replace(
        ends, high=max(ends.high, draws.value + (loss.of_a_miss - draws.value) * misses / (rows + misses))
    )
