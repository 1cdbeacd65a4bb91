"""A recipe's expected score and its difference from another's, with intervals, from repeated folds."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from reportgen.analysis.refits.folds import Folds, PooledScores
from reportgen.analysis.refits.sampling import on_rows
from reportgen.analysis.shared.scoring import ScoredModel
from reportgen.metrics.definition import Definition
from reportgen.result.base import Interval, Range
from reportgen.stats.arrays import Floats
from reportgen.stats.intervals.interval import interval_of
from reportgen.stats.intervals.retraining import FEWEST_SPLITS, corrected_t, no_narrower_than
from reportgen.stats.resampling.bootstrap import Bootstrap, difference
from reportgen.stats.resampling.statistic import UNBOUNDED
from reportgen.wording import _

MOST_FOLDS_COUNTED = 30
"""For a single recipe's score the corrected t is a little short, so further folds do not shorten it."""


class ExpectedScores:
    """What a recipe scores on new rows, on average over training samples and unset seeds.

    The estimate is the mean of the repeats' scores. Each side of its interval is the longer of two. One is
    the corrected t over the folds (Nadeau and Bengio 2003), which sees the luck of training. The other is
    that of one repeat's predictions taken as a test set, which sees rare classes, long tails and weights.
    `bootstrap` resamples all the rows that were dealt into folds.
    """

    def __init__(
        self, pooled: PooledScores, folds: Folds, metrics: Sequence[Definition], bootstrap: Bootstrap
    ) -> None:
        self._pooled, self._metrics, self.bootstrap = pooled, list(metrics), bootstrap
        self._tail = (1 - bootstrap.plan.confidence) / 2
        self.test_to_train = 1 / (folds.count - 1)
        """The rows that a fold tests over those that it trains on, which the corrected t needs."""

    @property
    def is_known(self) -> bool:
        """Whether enough folds were fitted to give expected scores."""
        return self._pooled.first_repeat is not None and len(self._pooled.by_fold) >= FEWEST_SPLITS

    @cached_property
    def as_test_set(self) -> ScoredModel:
        """One repeat's predictions, scored as if one model had made them all. It needs `is_known`."""
        assert self._pooled.first_repeat is not None
        rows, predictions = self._pooled.first_repeat
        return ScoredModel(predictions, on_rows(self.bootstrap, rows), self._metrics, is_part=True)

    def by_fold(self, metric: Definition) -> Floats:
        """Returns each fold's pseudo-value, which stands for its score."""
        return self._pooled.by_fold[:, self._metrics.index(metric)]

    def value(self, metric: Definition) -> float:
        """Returns the mean score of the repeats, or NaN if none has a finite one."""
        scores = self._pooled.by_repeat[:, self._metrics.index(metric)]
        known = scores[np.isfinite(scores)]
        return float(known.mean()) if len(known) else math.nan

    def score(self, metric: Definition) -> Interval:
        """Returns the expected score with its interval."""
        if not self.is_known:
            return _unknown()
        of_rows = self.as_test_set.interval(metric)
        if metric not in self._metrics:
            return of_rows
        folds = self.by_fold(metric)
        of_folds = corrected_t(folds, self.test_to_train, self._tail, most_counted=MOST_FOLDS_COUNTED)
        return _combined(self.value(metric), of_folds, of_rows, metric.bounds)

    def minus(self, other: "ExpectedScores", metric: Definition, family: int) -> Interval:
        """Returns this expected score less the other's, as one of `family` comparisons on the same folds."""
        if not (self.is_known and other.is_known):
            return _unknown()
        our_folds, other_folds = self.by_fold(metric), other.by_fold(metric)
        # A time budget can end between the two recipes' turns.
        gaps = our_folds[: len(other_folds)] - other_folds[: len(our_folds)]
        of_folds = corrected_t(gaps, self.test_to_train, self._tail / family)
        of_rows = Interval(value=None, reason=of_folds.reason)
        our_rows, other_rows = self.as_test_set, other.as_test_set
        are_paired = our_rows.bootstrap is other_rows.bootstrap  # unless a fold failed
        if are_paired and metric in our_rows.draws and metric in other_rows.draws:
            of_rows = interval_of(difference(our_rows.draws[metric], other_rows.draws[metric]), family)
        return _combined(self.value(metric) - other.value(metric), of_folds, of_rows, UNBOUNDED)


def _unknown() -> Interval:
    return Interval(value=None, reason=_("too few of the fits for cross-validation were made"))


def _combined(value: float, of_folds: Interval, of_rows: Interval, bounds: tuple[float, float]) -> Interval:
    """Returns an interval around `value` with the longer of the two margins on each side."""
    if math.isnan(value):
        return Interval(value=None, reason=of_rows.reason or of_folds.reason, is_infinite=of_rows.is_infinite)
    if of_folds.value is None:
        of_folds = Interval(value=value, reason=of_folds.reason)
    else:
        of_folds = of_folds.moved(value - of_folds.value)
    combined = no_narrower_than(of_folds, of_rows, bounds)
    return combined.model_copy(
        update={
            "allowance": of_rows.allowance,
            "allowance_shares": _allowance_shares(combined, of_folds, of_rows),
            "mean_loss": of_rows.mean_loss,
        }
    )


def _allowance_shares(combined: Interval, of_folds: Interval, of_rows: Interval) -> Range | None:
    """Returns how much of each margin is there only for what the rows may lack, such as a long tail.

    That is the share of the lower and of the upper margin that neither the folds nor the rows would give
    without their allowance.
    """
    if of_rows.allowance_shares is None or combined.value is None or combined.ends is None:
        return None
    assert of_rows.value is not None and of_rows.ends is not None
    shares = []
    for side in (0, 1):
        margin = abs(combined.ends[side] - combined.value)
        from_rows = abs(of_rows.ends[side] - of_rows.value) * (1 - of_rows.allowance_shares[side])
        from_folds = abs(of_folds.ends[side] - combined.value) if of_folds.ends else 0.0
        shares.append(max(1 - max(from_rows, from_folds) / margin, 0.0) if margin else 0.0)
    return shares[0], shares[1]
