"""Intervals for the mean of a recipe's training runs, with the luck of both the rows and the seeds.

Rows and runs are crossed, as in a two-way analysis of variance. The rows' part comes from each run's own
interval, so that it keeps the metric's method for thin samples. The seeds' part is Welch's (1947).
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.result.base import Interval, Range
from reportgen.stats.arrays import Floats
from reportgen.stats.intervals.quantiles import Ends, critical, student
from reportgen.stats.resampling.bootstrap import Draws, difference
from reportgen.stats.resampling.runs import RunDraws, variance_of

METHOD = "rows and runs"


def has_runs(draws: Draws) -> bool:
    """Returns whether these are the draws of a mean over runs, or of a difference with one."""
    return any(isinstance(side, RunDraws) for side in draws.sides)


def single_runs(draws: Draws) -> list[Draws]:
    """Returns the draws of each run, or of differences in which each run takes part. Else `draws` alone."""
    if not has_runs(draws):
        return [draws]
    sides = [side.runs if isinstance(side, RunDraws) else (side,) for side in draws.sides]
    if not draws.parts:
        return list(sides[0])
    first, second = sides
    places = range(max(len(first), len(second)))
    return [difference(first[place % len(first)], second[place % len(second)]) for place in places]


@dataclass(frozen=True)
class Variances:
    """The sources of variance in a mean over runs, or in a difference with one."""

    of_rows: float
    """What resampling the rows shows."""
    between_runs: float
    """What the spread of the runs' scores shows."""
    in_both: float
    """Each of the two above holds this, and it must count only once."""
    freedom: float
    """The degrees of freedom of `between_runs`."""

    @classmethod
    def of(cls, draws: Draws) -> "Variances":
        """Returns the variances of draws that have runs on at least one side."""
        groups = [side for side in draws.sides if isinstance(side, RunDraws)]
        first, *second = (
            side.of_rows if isinstance(side, RunDraws) else side.replicates for side in draws.sides
        )
        between = np.array([group.between_runs for group in groups])
        each = np.array([len(group.runs) - 1 for group in groups])
        # Satterthwaite's formula flatters a small group whose runs happen to agree, so that group limits it.
        freedom = float(len(groups) * each.min())
        if between.any():
            freedom = min(freedom, float(1 / ((between / between.sum()) ** 2 / each).sum()))
        of_rows = variance_of(first - second[0] if second else first)
        return cls(
            of_rows, float(between.sum()), min(sum(group.in_both for group in groups), of_rows), freedom
        )

    def added_by_seeds(self, tail: float) -> float:
        """Returns what the seeds add to the square of the rows' margin."""
        of_seeds = float(student(tail, self.freedom)) ** 2 * self.between_runs
        return max(of_seeds - critical(tail) ** 2 * self.in_both, 0)

    def left_with_endless_rows(self, tail: float) -> float:
        """Returns the square of the margin that only more runs could remove."""
        return float(student(tail, self.freedom)) ** 2 * max(self.between_runs - self.in_both, 0)

    def margin_with(self, times: float, tail: float) -> float:
        """Returns the plain margin that so many times the runs would give, on the same rows."""
        grown = Variances(
            self.of_rows - self.in_both * (1 - 1 / times),
            self.between_runs / times,
            self.in_both / times,
            self.freedom * times,
        )
        return math.sqrt(critical(tail) ** 2 * grown.of_rows + grown.added_by_seeds(tail))


def ends_of_runs(draws: Draws, singles: Sequence[tuple[Draws, Ends]], tail: float) -> Ends:
    """Returns the ends of a mean over runs, given each of `single_runs` with its own ends."""
    variances = Variances.of(draws)
    of_one = float(np.mean([variance_of(single.replicates) for single, _ends in singles]))
    kept = min(math.sqrt(variances.of_rows / of_one), 1) if of_one else 1.0
    added = variances.added_by_seeds(tail)

    def around_the_mean(ends: Sequence[Range]) -> Range:
        own: Floats = np.abs(np.array(ends) - [[single.value] for single, _ends in singles]).mean(axis=0)
        # Averaging evens out the rows on which the runs differ. It does nothing for rows that the sample
        # lacks, which is what a margin beyond the plain one allows for.
        beyond_plain = np.maximum(own - critical(tail) * math.sqrt(of_one), 0)
        down, up = np.sqrt(np.minimum(np.hypot(kept * own, beyond_plain), own) ** 2 + added)
        return draws.value - float(down), draws.value + float(up)

    each = [ends for _single, ends in singles]
    low, high = around_the_mean([(ends.low, ends.high) for ends in each])
    noise = float(np.mean([ends.noise for ends in each]))
    joint = Ends(low, high, METHOD, noise, is_resampled=any(ends.is_resampled for ends in each))
    if not any(ends.before_allowance for ends in each):
        return joint
    return replace(
        joint,
        before_allowance=around_the_mean([ends.before_allowance or (ends.low, ends.high) for ends in each]),
        allowance=next((ends.allowance for ends in each if ends.allowance), None),
        mean_loss=float(np.mean(losses)) if (losses := [e.mean_loss for e in each if e.mean_loss]) else None,
    )


def mean_of_intervals(runs: Sequence[Interval], tail: float, bounds: Range) -> Interval:
    """Returns the mean of the runs' finished intervals on the same rows, widened for the seeds.

    Without the resamples, it takes the runs to share all the luck of the rows, which errs on the wide side.
    """
    if lacking := next((run for run in runs if run.value is None or run.ends is None), None):
        return Interval(value=None, reason=lacking.reason)
    figures = np.array([(run.value, run.low, run.high) for run in runs], dtype=float)
    value, low, high = figures.mean(axis=0)
    of_seeds = float(student(tail, len(runs) - 1)) * figures[:, 0].std(ddof=1) / math.sqrt(len(runs))
    return Interval(
        value=value,
        low=max(value - math.hypot(value - low, of_seeds), bounds[0]),
        high=min(value + math.hypot(high - value, of_seeds), bounds[1]),
        method=METHOD,
        unreliable=next((run.unreliable for run in runs if run.unreliable), None),
    )
