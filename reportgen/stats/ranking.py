"""Metrics of how scores rank the rows: ROC AUC and average precision."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from reportgen.stats.arrays import Array, Bools, Floats, Ints
from reportgen.stats.predictions import Predictions
from reportgen.stats.statistic import ROW_WEIGHT, Smooth, Statistic, Tally, ratio

_FEW_POSITIVES = 150


@dataclass(frozen=True, eq=False)
class Ranking:
    """Positive and negative rows, each from the highest score down, and where the positives stand."""

    positives: Ints
    negatives: Ints
    negatives_above: Ints
    negatives_at_or_above: Ints
    positives_at_or_above: Ints

    @classmethod
    def of(cls, is_positive: Bools, score: Floats) -> "Ranking":
        falling = -score
        order = np.argsort(falling)
        positive_in_order = is_positive[order]
        positives, negatives = order[positive_in_order], order[~positive_in_order]
        of_positives, of_negatives = falling[positives], falling[negatives]
        return cls(
            positives,
            negatives,
            np.searchsorted(of_negatives, of_positives, "left"),
            np.searchsorted(of_negatives, of_positives, "right"),
            np.searchsorted(of_positives, of_positives, "right"),
        )

    @cached_property
    def has_ties(self) -> bool:
        return not np.array_equal(self.negatives_above, self.negatives_at_or_above)

    def outranked_by(self, weights: Array) -> tuple[Array, Array]:
        """For each positive, the weight of negatives above it, ties counting half; and that of them all."""
        running = _running_sum(weights.take(self.negatives, axis=1))
        above = running.take(self.negatives_above, axis=1)
        if self.has_ties:
            above = (above + running.take(self.negatives_at_or_above, axis=1)) / 2
        return above, running[:, -1]

    def reaching(self, places: Ints, amounts: Floats, length: int) -> Floats:
        """For each of `length` sorted rows, the sum of `amounts` whose place lies past it."""
        return np.bincount(places, amounts, length + 1)[::-1].cumsum()[::-1][1:].astype(float, copy=False)


def _running_sum(weights: Array) -> Array:
    """Column j holds the sum of the first j columns."""
    running = np.empty((len(weights), weights.shape[1] + 1), dtype=weights.dtype)
    running[:, 0] = 0
    np.cumsum(weights, axis=1, out=running[:, 1:])
    return running


@lru_cache(maxsize=2)  # a model's metrics share one sort
def _rankings(predictions: Predictions) -> tuple[Ranking, ...]:
    """One for the positive class, or one for each class that occurs."""
    truth, score = predictions.truth, predictions.score
    assert score is not None
    if score.ndim == 1:
        return (Ranking.of(truth == 1, score),)
    return tuple(Ranking.of(truth == k, score[:, k]) for k in np.flatnonzero(np.bincount(truth)))


class _RankMetric(Statistic):
    """Linearised as the mean, over classes, of a mean over that class's rows, plus a term for all rows."""

    bounds = (0.0, 1.0)
    is_linearised = True

    def __init__(self, predictions: Predictions, weight: Floats | None) -> None:
        super().__init__(len(predictions), weight)
        self.rankings = _rankings(predictions)

    def _credit(self, ranking: Ranking, influence: Floats) -> Floats:
        """Each positive's score. Adds to `influence` what each row does to the others' scores."""
        raise NotImplementedError

    @cached_property
    def tallies(self) -> Sequence[Tally]:
        classes = len(self.rankings)
        cells, credit, influence = np.full(self.rows, classes), np.zeros(self.rows), np.zeros(self.rows)
        for k, ranking in enumerate(self.rankings):
            cells[ranking.positives] = k
            credit[ranking.positives] = self._credit(ranking, influence)
        influence *= self.row_weights.sum() / classes
        return (
            Tally(credit, cells, classes + 1),
            Tally(None, cells, classes + 1),
            ROW_WEIGHT,
            Tally(influence),
        )

    def class_weights(self, sums: Floats) -> Floats:
        """Of each ranked class, then of the other rows."""
        width = len(self.rankings) + 1
        return sums[:, width : 2 * width]

    def combine(self, sums: Floats) -> Floats:
        classes = len(self.rankings)
        own = ratio(sums[:, :classes], self.class_weights(sums)[:, :classes]).mean(axis=1)
        return np.asarray(own + ratio(sums[:, -1], sums[:, -2]))


class Auc(_RankMetric):
    """The chance that a positive outranks a negative; for several classes the mean of each against the rest.

    The linearisation is by DeLong's placement values.
    """

    undefined = "the rows hold only one class"

    def averaged_classes(self) -> tuple[Floats, float] | None:
        rows = np.array([len(ranking.positives) for ranking in self.rankings], dtype=float)
        return (rows, 0.5) if len(rows) > 1 else None

    def exact(self, weights: Array) -> Floats:
        misranked = np.zeros(len(weights))
        for ranking in self.rankings:
            above, negative_weight = ranking.outranked_by(weights)
            positive = weights.take(ranking.positives, axis=1)
            misranked += ratio(np.einsum("ij,ij->i", positive, above), positive.sum(axis=1) * negative_weight)
        return 1 - misranked / len(self.rankings)

    def _credit(self, ranking: Ranking, influence: Floats) -> Floats:
        above, negative_weight = ranking.outranked_by(self.row_weights[None])
        share = self.row_weights[ranking.positives] / self.row_weights[ranking.positives].sum()
        misranked = above[0] / negative_weight
        outranks = sum(
            ranking.reaching(places, share / 2, len(ranking.negatives))
            for places in (ranking.negatives_above, ranking.negatives_at_or_above)
        )
        influence[ranking.negatives] += (share @ misranked - outranks) / negative_weight
        return np.asarray(1 - misranked)

    def combine(self, sums: Floats) -> Floats:
        if len(self.rankings) > 1:
            return super().combine(sums)
        # Dividing by the negatives' own weight makes leaving one row out exact.
        positive, negative = self.class_weights(sums).T
        _, all_negative = self.class_weights(self.totals[None])[0]
        return ratio(sums[:, 0], positive) + ratio(sums[:, -1] * all_negative / self.totals[-2], negative)


def _mean_precision(positive: Array, true: Array, flagged: Array) -> Floats:
    precision = true / np.maximum(flagged, np.finfo(float).tiny)
    return ratio(np.vecdot(positive, precision), positive.sum(axis=1))


class AveragePrecision(_RankMetric):
    """The mean, over positives, of the precision among rows that score at least as high."""

    undefined = "the rows hold only one class"

    def _flagged(self, weights: Array) -> tuple[Array, Array, Array]:
        (ranking,) = self.rankings
        positive = weights.take(ranking.positives, axis=1)
        true = _running_sum(positive).take(ranking.positives_at_or_above, axis=1)
        negative = _running_sum(weights.take(ranking.negatives, axis=1))
        return positive, true, true + negative.take(ranking.negatives_at_or_above, axis=1)

    def exact(self, weights: Array) -> Floats:
        if not len(self.rankings[0].negatives):
            return np.full(len(weights), np.nan)
        return _mean_precision(*self._flagged(weights))

    def for_groups(self) -> Statistic:
        """With few positives the metric is far from linear, but is exactly a function of a few sums."""
        (ranking,) = self.rankings
        cuts, cut_of_positive = np.unique(ranking.positives_at_or_above, return_inverse=True)
        if len(cuts) > _FEW_POSITIVES:
            return self
        steps = len(cuts)
        negatives_flagged = ranking.negatives_at_or_above[cuts - 1]
        cells = np.empty(self.rows, dtype=np.intp)
        cells[ranking.positives] = cut_of_positive
        between_cuts = np.diff(negatives_flagged, prepend=0, append=len(ranking.negatives))
        cells[ranking.negatives] = steps + np.arange(steps + 1).repeat(between_cuts)

        def combine(sums: Floats) -> Floats:
            positive, negative = sums[:, :steps], sums[:, steps:-1]
            true = positive.cumsum(axis=1)
            return _mean_precision(positive, true, true + negative.cumsum(axis=1))

        return Smooth(self.rows, self.weight, [Tally(None, cells, 2 * steps + 1)], combine)

    def cost_of_a_top_negative(self) -> float:
        """The fall if one more negative of typical weight outranked every row."""
        positive, true, flagged = (part[0] for part in self._flagged(self.row_weights[None]))
        extra = self.row_weights[self.rankings[0].negatives].mean()
        return float(np.average(true / flagged - true / (flagged + extra), weights=positive))

    def _credit(self, ranking: Ranking, influence: Floats) -> Floats:
        positive, true, flagged = (part[0] for part in self._flagged(self.row_weights[None]))
        precision = ratio(true, flagged)
        pull = positive / positive.sum() / flagged
        for rows, places, amounts in (
            (ranking.positives, ranking.positives_at_or_above, pull * (1 - precision)),
            (ranking.negatives, ranking.negatives_at_or_above, -pull * precision),
        ):
            influence[rows] += ranking.reaching(places, amounts, len(rows))
        return precision
