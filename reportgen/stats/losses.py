"""Metrics of the size of each row's error."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from reportgen.stats.arrays import Array, Floats
from reportgen.stats.predictions import Predictions
from reportgen.stats.statistic import ROW_WEIGHT, Mean, Smooth, Statistic, Tally, ratio

NON_NEGATIVE = (0.0, np.inf)
CLIP = float(np.finfo(float).eps)
"""Log loss keeps probabilities this far from 0 and 1, as scikit-learn does."""


def residuals(predictions: Predictions) -> Floats:
    assert predictions.pred is not None
    return np.subtract(predictions.pred, predictions.truth, dtype=float)


def true_class_probability(predictions: Predictions) -> Floats:
    score = predictions.score
    assert score is not None
    if score.ndim == 1:
        return np.where(predictions.truth == 1, score, 1 - score)
    return score[np.arange(len(score)), predictions.truth]


def brier_losses(predictions: Predictions) -> Floats:
    score, right = predictions.score, true_class_probability(predictions)
    assert score is not None
    return (1 - right) ** 2 if score.ndim == 1 else np.maximum(np.vecdot(score, score) - 2 * right + 1, 0)


def log_losses(predictions: Predictions) -> Floats:
    return -np.log(np.clip(true_class_probability(predictions), CLIP, 1 - CLIP))


def row_losses(predictions: Predictions) -> Floats:
    """A robust loss for each row, for asking whether errors go together."""
    if predictions.task == "regression":
        return np.abs(residuals(predictions))
    if predictions.is_probability:
        return 1 - true_class_probability(predictions)
    if predictions.pred is not None:
        return np.not_equal(predictions.pred, predictions.truth).astype(float)
    assert predictions.score is not None
    score = predictions.score
    if score.ndim > 1:
        return np.not_equal(score.argmax(axis=1), predictions.truth).astype(float)
    rank = np.searchsorted(np.sort(score), score) / len(score)
    return np.asarray(np.abs(predictions.truth - rank))


def brier(predictions: Predictions, weight: Floats | None) -> Statistic:
    return Mean(brier_losses(predictions), weight, (0.0, 1.0 if predictions.task == "binary" else 2.0))


def log_loss(predictions: Predictions, weight: Floats | None) -> Statistic:
    return Mean(log_losses(predictions), weight, NON_NEGATIVE)


def mae(predictions: Predictions, weight: Floats | None) -> Statistic:
    return Mean(np.abs(residuals(predictions)), weight, NON_NEGATIVE)


def mean_error(predictions: Predictions, weight: Floats | None) -> Statistic:
    return Mean(residuals(predictions), weight)


def mape(predictions: Predictions, weight: Floats | None) -> Statistic:
    statistic = Mean(ratio(np.abs(residuals(predictions)), np.abs(predictions.truth)), weight, NON_NEGATIVE)
    statistic.undefined = "a true value is zero"
    return statistic


def rmse(predictions: Predictions, weight: Floats | None) -> Statistic:
    def combine(sums: Floats) -> Floats:
        return np.sqrt(ratio(np.maximum(sums[:, 1], 0), sums[:, 0]))

    tallies = [ROW_WEIGHT, Tally(residuals(predictions) ** 2)]
    return Smooth(len(predictions), weight, tallies, combine, NON_NEGATIVE)


def r2(predictions: Predictions, weight: Floats | None) -> Statistic:
    def combine(sums: Floats) -> Floats:
        total, squared_error, first, second = sums.T
        spread = second - ratio(first**2, total)
        return 1 - ratio(squared_error, np.where(spread > 1e-12 * second, spread, 0))

    centred = predictions.truth - np.average(predictions.truth, weights=weight)
    tallies = [ROW_WEIGHT, Tally(residuals(predictions) ** 2), Tally(centred), Tally(centred**2)]
    statistic = Smooth(len(predictions), weight, tallies, combine, (-np.inf, 1.0))
    statistic.undefined = "the true values are all the same"
    return statistic


class MedianError(Statistic):
    """The weighted median of absolute errors. Linearised through the share of rows in the lower half."""

    bounds = NON_NEGATIVE
    is_linearised = True

    def __init__(self, predictions: Predictions, weight: Floats | None) -> None:
        super().__init__(len(predictions), weight)
        errors = np.abs(residuals(predictions))
        self._order = np.argsort(errors)
        self._sorted = errors[self._order]

    def exact(self, weights: Array) -> Floats:
        running = weights.take(self._order, axis=1).cumsum(axis=1)
        half = running[:, -1:] / 2
        below = (running >= half * (1 - 1e-12)).argmax(axis=1)
        above = (running > half * (1 + 1e-12)).argmax(axis=1)
        return np.asarray((self._sorted[below] + self._sorted[above]) / 2)

    @cached_property
    def _places(self) -> Floats:
        """The share of the weight below the middle of each sorted row."""
        weights = self.row_weights[self._order]
        return np.asarray((weights.cumsum() - weights / 2) / weights.sum())

    def quantile(self, share: Floats) -> Floats:
        return np.interp(share, self._places, self._sorted)

    @cached_property
    def tallies(self) -> Sequence[Tally]:
        side = np.empty(self.rows)
        side[self._order] = np.where(self._places < 0.5, -0.5, 0.5)
        return ROW_WEIGHT, Tally(side - np.average(side, weights=self.weight))

    def share(self, sums: Floats) -> Floats:
        """The quantile of these rows at which a resample has its median."""
        return 0.5 + ratio(sums[:, 1], sums[:, 0])

    def combine(self, sums: Floats) -> Floats:
        return self.quantile(self.share(sums)) + (self.value - float(self.quantile(np.array(0.5))))
