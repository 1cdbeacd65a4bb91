"""A binary score cut at many thresholds: the table behind the ROC, precision-recall and threshold curves."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.analysis.shared.histograms import round_off
from reportgen.analysis.shared.pooling import smallest_group
from reportgen.inputs.dataset import take_rows
from reportgen.metrics.predictions import Predictions
from reportgen.result.base import Curve, Interval
from reportgen.stats.arrays import Array, Bools, Floats, Ints
from reportgen.stats.binning import edges_reached
from reportgen.stats.counted import at_ranks, count_below, count_in_all, distinct_counts
from reportgen.stats.intervals.wilson import effective_size, wilson
from reportgen.stats.resampling.bootstrap import Bootstrap
from reportgen.stats.resampling.statistic import Tally, ratio
from reportgen.tasks import task_of

_CUTS_PER_CLASS = 40
_ROUND_PROBABILITIES = np.r_[0.1, 0.2, 0.5, 1, 2, 3, 5:100:5, 99] / 100
_FINE_PROBABILITIES = np.r_[1:20, 20:100:5, 100:1000:10] / 1000
_ROUND_SHARES = np.r_[10:100:10, 95, 97.5, 99] / 100


@dataclass(frozen=True, eq=False)
class WeightSums:
    """The summed weights of some rows at each cut: a weighted count, with what its variance needs."""

    by_group: Floats
    """(groups, cuts): the weight within each group of rows that is resampled together."""
    squares: Floats
    """The sum of the rows' squared weights."""

    def __add__(self, other: "WeightSums") -> "WeightSums":
        return WeightSums(self.by_group + other.by_group, self.squares + other.squares)

    @cached_property
    def total(self) -> Floats:
        return np.asarray(self.by_group.sum(axis=0))


class Share:
    """A proportion at each cut, with the two margins of its Wilson interval."""

    def __init__(self, bootstrap: Bootstrap, hits: WeightSums, trials: WeightSums, family: int = 1) -> None:
        tail = (1 - bootstrap.plan.confidence) / 2 / family
        self.value: Floats = (hits.total / trials.total).clip(0, 1)
        size = effective_size(
            bootstrap, (hits.by_group, trials.by_group), (hits.squares, trials.squares), tail
        )
        low, high = wilson(self.value, size, tail)
        self.low, self.high = np.minimum(low, self.value), np.maximum(high, self.value)
        self.down, self.up = self.value - self.low, self.high - self.value
        self._hits, self._trials = hits, trials

    def at(self, place: int) -> Interval:
        """Returns the proportion at one cut, with its interval."""
        return Interval(value=self.value[place], low=self.low[place], high=self.high[place], method="wilson")

    @cached_property
    def _residuals(self) -> Floats:
        """Each resampled group's hits, less those that the overall proportion would give it."""
        return self._hits.by_group - self.value * self._trials.by_group

    def correlation(self, other: "Share") -> Floats:
        """Returns the correlation of the two proportions' sampling errors, at each cut."""

        def product(first: "Share", second: "Share") -> Floats:
            return np.asarray(np.einsum("gc,gc->c", first._residuals, second._residuals))

        spread = np.sqrt(product(self, self) * product(other, other))
        return np.nan_to_num(ratio(product(self, other), spread)).clip(-1, 1)


def joined(first: Floats, second: Floats, correlation: Floats) -> Floats:
    """Returns the margin of a sum of two errors, from the margin of each (Zou and Donner 2008)."""
    return np.sqrt(np.maximum(first**2 + second**2 + 2 * correlation * first * second, 0))


def banded(x: Array, y: Array, low: Array, high: Array) -> Curve:
    """Returns a curve with its band, which is made to include the curve."""
    return Curve(
        x=x.tolist(), y=y.tolist(), low=np.minimum(low, y).tolist(), high=np.maximum(high, y).tolist()
    )


class OperatingPoints:
    """The four cells of the confusion table at rising cuts. A row is flagged when its score >= the cut."""

    def __init__(self, predictions: Predictions, bootstrap: Bootstrap, *, is_fine: bool = False) -> None:
        assert predictions.score is not None
        self.bootstrap, self.is_probability = bootstrap, predictions.is_probability
        follow_up = predictions.follow_up  # only rows with a known outcome can tell two cuts apart
        known, times = predictions, bootstrap.design.times
        if follow_up is not None:
            rows = np.flatnonzero(~follow_up.is_censored)
            known, times = predictions.take(rows), take_rows(times, rows)
        self.cuts, self._rows_below, self.roundness = _cuts(known, times, is_fine)
        self._in_use, self._fewest = predictions.threshold, smallest_group(bootstrap.design.count())
        count = len(self.cuts)
        highest_cut_reached = edges_reached(predictions.score, self.cuts[1:])
        # One cell for each class and cut: those of the negative rows first, then those of the positive ones.
        cells = Tally(None, predictions.truth * count + highest_cut_reached, 2 * count)
        sums = bootstrap.by_group(cells)
        squares = cells.total(bootstrap.design.squared_weight, len(predictions))

        def flagged_and_not(columns: slice) -> tuple[WeightSums, WeightSums]:
            """Returns, for one class's cells, the weight at or above each cut and the weight below it."""
            flagged = WeightSums(_from_here_on(sums[:, columns]), _from_here_on(squares[columns]))
            return flagged, WeightSums(_before_here(sums[:, columns]), _before_here(squares[columns]))

        self.false_alarms, self.cleared = flagged_and_not(slice(count))
        self.found, self.missed = flagged_and_not(slice(count, None))
        self.positives, self.negatives = self.found + self.missed, self.false_alarms + self.cleared

    @classmethod
    def of(
        cls, predictions: Predictions, bootstrap: Bootstrap, *, is_fine: bool = False
    ) -> "OperatingPoints | None":
        """Returns the table, or None unless there is a binary score and both classes occur."""
        if (
            not task_of(predictions).has_positive_class
            or predictions.score is None
            or np.count_nonzero(bootstrap.design.known_counts(predictions.truth)) < 2
        ):
            return None
        return cls(predictions, bootstrap, is_fine=is_fine)

    @cached_property
    def far_apart(self) -> Bools:
        """Which cuts may be published, the roundest chosen first.

        Between two that are closer than ten rows, a single row's score and outcome could show.
        """
        chosen, below = self.cuts == self._in_use, self._rows_below
        chosen[0] = True
        for place in np.argsort(-self.roundness, kind="stable"):
            apart = np.abs(below[chosen] - below[place])
            chosen[place] |= ((apart == 0) | (apart >= self._fewest)).all()
        return np.asarray(chosen)

    def share(self, hits: WeightSums, trials: WeightSums) -> Share:
        """Returns `hits` over `trials` at each cut."""
        return Share(self.bootstrap, hits, trials)

    @cached_property
    def recall(self) -> Share:
        return self.share(self.found, self.positives)

    @cached_property
    def false_alarm_rate(self) -> Share:
        return self.share(self.false_alarms, self.negatives)

    @cached_property
    def precision(self) -> Share:
        return self.share(self.found, self.found + self.false_alarms)


def _from_here_on(cells: Floats) -> Floats:
    """Returns the sum of each cell and those after it."""
    return cells[..., ::-1].cumsum(axis=-1)[..., ::-1]


def _before_here(cells: Floats) -> Floats:
    """Returns the sum of the cells before each."""
    before = np.zeros_like(cells)
    np.cumsum(cells[..., :-1], axis=-1, out=before[..., 1:])
    return before


def _cuts(predictions: Predictions, times: Floats | None, is_fine: bool) -> tuple[Floats, Ints, Ints]:
    """Returns the rising cuts, the number of rows below each, and how round each is, from 0 to 2.

    They are quantiles of each class's scores, and the round thresholds that people ask about. The first flags
    every row, and the others leave a large enough group on each side.

    `is_fine` adds a finer grid of round thresholds. Roundness is 2 for a usual threshold, 1 for one on the
    fine grid, and 0 for any other.
    """
    assert predictions.score is not None
    scores = _class_quantiles(predictions.score, predictions.truth, times)
    lowered = _just_below(scores, is_probability=predictions.is_probability)
    in_use = np.array([] if predictions.threshold is None else [predictions.threshold])
    if predictions.is_probability:
        usual, fine = _ROUND_PROBABILITIES, _FINE_PROBABILITIES
    elif len(scores) <= _CUTS_PER_CLASS:  # each of a few scores is a cut already
        usual = fine = np.zeros(0)
    else:
        usual, fine = _round_quantiles(predictions.score, times)
    asked = np.r_[usual, fine if is_fine else [], in_use]
    cuts = np.unique(np.r_[lowered, asked[(scores[0] < asked) & (asked < scores[-1])]])
    below, rows = count_below(predictions.score, cuts, times), count_in_all(len(predictions), times)
    is_large = np.minimum(below, rows - below) >= smallest_group(rows)
    kept = is_large | np.isin(cuts, in_use)
    kept[0] = True
    roundness = np.maximum(2 * np.isin(cuts, usual), np.isin(cuts, fine))
    return cuts[kept], below[kept], roundness[kept]


def _class_quantiles(score: Floats, truth: Ints, times: Floats | None) -> Floats:
    """Returns quantiles of each class's scores, closer together toward the ends; or all, if they are few."""
    places = (1 - np.cos(np.linspace(0, np.pi, _CUTS_PER_CLASS))) / 2
    chosen = []
    for label in (0, 1):
        rows = np.flatnonzero(truth == label)
        distinct, sizes = distinct_counts(score[rows], take_rows(times, rows))
        ranks = np.round(places * (sizes.sum() - 1))
        spread = distinct[np.searchsorted(sizes.cumsum(), ranks, "right")]
        chosen.append(distinct if len(distinct) <= _CUTS_PER_CLASS else spread)
    return np.unique(np.concatenate(chosen))


def _just_below(scores: Floats, *, is_probability: bool) -> Floats:
    """Returns a round number a little below each rising score, so that no cut is a row's own score."""
    # Each score's distance from the one below. The lowest has none below, and takes that of the second.
    gaps = np.diff(scores, prepend=2 * scores[0] - scores[min(1, len(scores) - 1)])
    if is_probability:
        gaps[0] = min(gaps[0], scores[0])
    pairs = zip(scores.tolist(), gaps.tolist(), strict=True)
    return np.asarray(np.minimum([round_off(score - gap / 4, gap / 4) for score, gap in pairs], scores))


def _round_quantiles(scores: Floats, times: Floats | None) -> tuple[Floats, Floats]:
    """Returns a coarse and a fine set of round cuts for scores that are no probabilities."""
    rows = count_in_all(len(scores), times)
    usual = at_ranks(scores, (_ROUND_SHARES * rows).astype(np.intp), times)
    fine = at_ranks(scores, (_FINE_PROBABILITIES * rows).astype(np.intp), times)
    width = np.ptp(usual)
    return (
        np.array([round_off(cut, width / 15) for cut in usual.tolist()]),
        np.array([round_off(cut, width / 60) for cut in fine.tolist()]),
    )
