"""The allowance for the largest errors of a long tail, which a sample may lack.

Such a sample looks both better and steadier than the truth, and no resample of it can show that. So the
side of the interval that faces the tail allows for one more row, as large as the sample's own tail suggests.
No interval for a mean is safe against every tail (Bahadur and Savage 1956), so the constants trade false
passes against the rows that a true pass needs. benchmarks/real_data measures both.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from reportgen.stats.arrays import Bools, Floats, Ints
from reportgen.stats.intervals.dependence import guessed_effect
from reportgen.stats.intervals.quantiles import Ends, critical
from reportgen.stats.resampling.bootstrap import Draws
from reportgen.stats.resampling.statistic import ratio

# The constants were set on the tables of benchmarks/real_data that are not held back.
RARITY = 20_000
"""The error that is allowed for comes once in this many rows, so it matters less as a sample grows."""
MOST_IN_TAIL = 100
"""The tail is the largest fifth of the errors, up to this many. Real tails flatten further out."""
CHANCE_IN_INDEX = 0.5
"""Standard errors by which an index may exceed that of normal errors before the tail counts as long."""
FULL_EXCESS = 0.12
"""The index's further excess at which the tail is long in full."""
MOST_GROWTH, MOST_GROWTH_OF_SQUARES = 1.0, 3.0
"""The share by which a margin may exceed a plain one. One model's squared error needs more than the rest:
a large error moves an absolute error less, and in a difference or a ratio much of it cancels."""
FADING_ROWS = 2_500
"""That share is also at most this over the rows: Hill's estimate overshoots a tail that many rows show."""

_FEWEST_IN_TAIL = 4
_MANY_UNITS = 100
_NOTABLE_GROWTH = 1.1  # a margin that grows by a larger factor is marked as having an allowance
_STEEPEST_INDEX = 2.0  # far beyond any real tail; it only keeps the extrapolation finite


def is_notably_longer(length: float, plain: float) -> bool:
    """Returns whether an allowance has added enough to the `plain` length for the result to name it."""
    return length > _NOTABLE_GROWTH * plain


def largest_at(ranks: Ints, values: Floats, times: Floats | None) -> Floats:
    """Returns the values at these rising ranks, where 0 is the largest and each occurs `times` times."""
    if times is None:
        return np.asarray(-np.sort(np.partition(-values, ranks[-1])[: ranks[-1] + 1])[ranks])
    order = np.argsort(-values)
    return values[order[np.searchsorted(times[order].cumsum(), ranks, "right")]]


@dataclass(frozen=True)
class Tail:
    """Hill's (1975) estimate for the largest `count` of some sizes, beside that for normal errors."""

    count: int
    start: float
    """The size at which the tail begins."""
    index: float
    """The mean log of the tail's sizes over `start`. It is larger for a longer tail."""
    normal_index: float
    """The same index for the absolute values of as many normal errors."""

    @classmethod
    def of(cls, sizes: Floats, times: Floats | None = None, together: float = 1.0) -> "Tail | None":
        """Returns the tail of the positive sizes, or None if they are too few to have one.

        Each size occurs `times` times. If `together` rows tell only as much as one, one in that many is used.
        """
        sizes, times = sizes[sizes > 0], None if times is None else times[sizes > 0]
        rows = round((len(sizes) if times is None else times.sum()) / together)
        count = min(rows // 5, MOST_IN_TAIL)
        if count < _FEWEST_IN_TAIL:
            return None
        ranks = np.round(np.arange(count + 1) * together).astype(np.intp)
        top = largest_at(ranks, sizes, times)
        normal = -ndtri((np.arange(count + 1) + 0.5) / rows / 2)
        index, normal_index = (float(np.log(values[:-1] / values[-1]).mean()) for values in (top, normal))
        return cls(count, float(top[-1]), index, normal_index)

    @property
    def length(self) -> float:
        """From 0 for a tail like that of normal errors, to 1 for one that is clearly longer."""
        excess = self.index - self.normal_index * (1 + CHANCE_IN_INDEX / math.sqrt(self.count))
        return min(max(excess / FULL_EXCESS, 0), 1)

    def rare_size(self, rows: float) -> float:
        """Returns the size that comes once in `RARITY` rows, given this tail of `rows` (Weissman 1978)."""
        return float(self.start * (self.count * RARITY / rows) ** min(self.index, _STEEPEST_INDEX))


@dataclass(frozen=True)
class UnseenRow:
    """The row that an interval allows for."""

    loss: float
    length: float
    """That of its `Tail`."""
    in_tail: Bools
    """Marks the sample's rows from which it was extrapolated."""


def unseen_row(losses: Floats, power: int, draws: Draws) -> UnseenRow | None:
    """Returns the row to allow for, or None if the tail is not long. A loss is an error to this power."""
    design = draws.bootstrap.design
    sizes = np.abs(losses) ** (1 / power)
    together = 1.0  # how many rows tell only as much as one
    if design.independent_units >= _MANY_UNITS:
        together = float(guessed_effect(draws.bootstrap))  # of many small clusters a whole one may be missing
    elif design.codes is not None:
        # That a few large clusters differ in scale is no tail, and the resamples already show it.
        totals = np.bincount(design.codes, sizes if design.times is None else sizes * design.times)
        cluster_means = totals / design.counts(design.codes)
        sizes = np.nan_to_num(ratio(sizes * totals.sum() / design.count(), cluster_means[design.codes]))
    tail = Tail.of(sizes, design.times, together)
    if tail is None or not tail.length:
        return None
    loss = together * tail.rare_size(design.count() / together) ** power
    return UnseenRow(loss, tail.length, sizes >= tail.start)


def plain_margin(draws: Draws, level: float) -> float:
    """Returns the margin of the normal interval: 1.96 standard errors at 95%, where `level` is 1."""
    return level * critical(0.025) * math.sqrt(draws.variance)


def lengthened(ends: Ends, draws: Draws, level: float, shift: float, growth: float) -> Ends:
    """Returns the ends with the margin on the side of `shift` made longer, up to 1 + `growth` plain margins.

    The margin and the shift are added in squares, as independent errors are. A sample that holds its tail's
    large errors has a margin beyond the limit already, and so pays nothing.
    """
    margin = abs((ends.high if shift > 0 else ends.low) - draws.value)
    growth = min(growth, FADING_ROWS / draws.bootstrap.effective_units)
    longer = min(math.hypot(margin, shift), (1 + growth) * plain_margin(draws, level))
    if not longer > margin:
        return ends
    allowance = "a long tail" if is_notably_longer(longer, margin) else ends.allowance
    if shift > 0:
        return replace(ends, high=draws.value + longer, allowance=allowance)
    return replace(ends, low=draws.value - longer, allowance=allowance)


def with_unseen_influence(ends: Ends, draws: Draws, level: float) -> Ends:
    """Returns the ends of a user's function, lengthened on each side that has a long tail.

    Such a function has no row losses, so its jackknife values stand in for squared errors.
    """
    most_growth = MOST_GROWTH if draws.parts else MOST_GROWTH_OF_SQUARES
    for sign in (1, -1):
        influence = sign * draws.influence
        tail = Tail.of(np.sqrt(np.maximum(influence - influence.min(), 0)))
        if tail and tail.length:
            shift = sign * level * tail.rare_size(draws.bootstrap.design.independent_units) ** 2
            ends = lengthened(ends, draws, level, shift, most_growth * tail.length)
    return ends
