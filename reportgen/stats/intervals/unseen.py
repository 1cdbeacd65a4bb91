"""What a sample may lack: the largest errors of a long tail, and the rarest classes.

Such a sample looks both better and steadier than the truth, and no resample of it can show that. So the
side of the interval that faces what is missing is lengthened, by as much as the sample's own tail suggests.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from reportgen.stats.arrays import Bools, Floats, Ints
from reportgen.stats.intervals.dependence import guessed_effect
from reportgen.stats.intervals.quantiles import Ends
from reportgen.stats.resampling.bootstrap import Draws
from reportgen.stats.resampling.statistic import ratio

# The constants were set on the tables of benchmarks/real_data that are not held back.
RARITY = 60
"""The error that is allowed for comes once in this many samples."""
STEEPEST_INDEX = 0.7
"""Real tails flatten far out, so the index of the losses is extrapolated only up to this..."""
WILD_INDEX = 1.1
"""...but for what it has beyond this, as medical costs do."""
CHANCE_IN_INDEX = 0.5
"""Standard errors by which an index may exceed that of normal errors before the tail counts as long."""
FULL_EXCESS = 0.14
"""The index's further excess at which a margin may grow by all of `MOST_GROWTH`."""
MOST_GROWTH = {2: 2.5, 1: 0.6}
"""By the power of the error in the loss."""

_FEWEST_IN_TAIL = 4
_MANY_UNITS = 100


def largest_at(ranks: Ints, values: Floats, times: Floats | None) -> Floats:
    """Return the values at these rising ranks, where 0 is the largest and each occurs `times` times."""
    if times is None:
        return np.asarray(-np.sort(np.partition(-values, ranks[-1])[: ranks[-1] + 1])[ranks])
    order = np.argsort(-values)
    return values[order[np.searchsorted(times[order].cumsum(), ranks, "right")]]


@dataclass(frozen=True)
class Tail:
    """Hill's (1975) estimate for the largest `count` of some sizes, beside that for normal errors."""

    count: int
    start: float
    index: float
    normal_index: float

    @classmethod
    def of(cls, sizes: Floats, times: Floats | None = None, together: float = 1.0) -> "Tail | None":
        """Return the tail of the positive sizes, or None if they are too few to have one.

        Each size occurs `times` times. If `together` rows tell only as much as one, one in that many is used.
        """
        sizes, times = sizes[sizes > 0], None if times is None else times[sizes > 0]
        rows = round((len(sizes) if times is None else times.sum()) / together)
        count = int(min(rows / 5, 3 * math.sqrt(rows)))
        if count < _FEWEST_IN_TAIL:
            return None
        ranks = np.round(np.arange(count + 1) * together).astype(np.intp)
        top = largest_at(ranks, sizes, times)
        normal = -ndtri((np.arange(count + 1) + 0.5) / rows / 2)
        index, normal_index = (float(np.log(values[:-1] / values[-1]).mean()) for values in (top, normal))
        return cls(count, float(top[-1]), index, normal_index)

    def growth(self, power: int) -> float:
        """Return the most by which a margin may be lengthened, as a share of it."""
        excess = self.index - self.normal_index * (1 + CHANCE_IN_INDEX / math.sqrt(self.count))
        return MOST_GROWTH[power] * min(max(excess / FULL_EXCESS, 0), 1)

    def unseen_loss(self, power: int) -> float:
        """Return the loss, size ** power, that comes once in `RARITY` samples (Weissman 1978)."""
        index = min(power * self.index, STEEPEST_INDEX) + min(max(power * self.index - WILD_INDEX, 0), 1)
        return float(self.start**power * (RARITY * self.count) ** index)


def lengthened(ends: Ends, value: float, shift: float, growth: float) -> Ends:
    """Return the ends with the margin on the side of `shift` made longer, by at most the share `growth`.

    The margin and the shift are added in squares, as independent errors are.
    """
    margin = abs((ends.high if shift > 0 else ends.low) - value)
    longer = min(math.hypot(margin, shift), (1 + growth) * margin)
    if not longer > margin:
        return ends
    allowance = "a long tail" if longer > 1.1 * margin else ends.allowance
    if shift > 0:
        return replace(ends, high=value + longer, allowance=allowance)
    return replace(ends, low=value - longer, allowance=allowance)


def unseen_loss(losses: Floats, power: int, draws: Draws) -> tuple[float, float, Bools]:
    """Return the loss to allow for, the most by which it may lengthen a margin, and the rows in the tail."""
    sizes, together, design = np.abs(losses) ** (1 / power), 1.0, draws.bootstrap.design
    if design.units >= _MANY_UNITS:
        together = float(guessed_effect(draws.bootstrap))  # of many small clusters a whole one may be missing
    elif design.codes is not None:
        # That a few large clusters differ in scale is no tail, and the resamples already show it.
        totals = np.bincount(design.codes, sizes if design.times is None else sizes * design.times)
        scale = totals / design.counts(design.codes)
        sizes = np.nan_to_num(ratio(sizes * totals.sum() / design.count(), scale[design.codes]))
    if (tail := Tail.of(sizes, design.times, together)) is None:
        return 0.0, 0.0, np.zeros(len(sizes), dtype=bool)
    return together * tail.unseen_loss(power), tail.growth(power), sizes >= tail.start


def with_unseen_influence(ends: Ends, draws: Draws, level: float) -> Ends:
    """Return the ends of a user's function, lengthened on each side that has a long tail.

    Such a function has no row losses, so its jackknife values stand in for squared errors.
    """
    for sign in (1, -1):
        influence = sign * draws.influence
        if tail := Tail.of(np.sqrt(np.maximum(influence - influence.min(), 0))):
            ends = lengthened(ends, draws.value, sign * level * tail.unseen_loss(2), tail.growth(2))
    return ends
