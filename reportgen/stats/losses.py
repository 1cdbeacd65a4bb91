"""Metrics of the size of each row's error."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from reportgen.stats.arrays import Array, Floats
from reportgen.stats.predictions import Predictions
from reportgen.stats.statistic import ROW_WEIGHT, UNBOUNDED, Mean, Statistic, Tally, ratio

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
    return np.asarray(-np.log(np.clip(true_class_probability(predictions), CLIP, 1 - CLIP)))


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
        return np.asarray(score.argmax(axis=1) != predictions.truth, dtype=float)
    rank = np.searchsorted(np.sort(score), score) / len(score)
    return np.asarray(np.abs(predictions.truth - rank))


class ProbabilityLoss(Mean):
    """`of_a_miss` is the loss on a row whose true class was thought unlikely."""

    def __init__(self, losses: Floats, weight: Floats | None, highest: float, of_a_miss: float) -> None:
        super().__init__(losses, weight, (0.0, highest))
        self.losses, self.of_a_miss = losses, of_a_miss


def brier(predictions: Predictions, weight: Floats | None) -> Statistic:
    highest = 1.0 if predictions.task == "binary" else 2.0
    return ProbabilityLoss(brier_losses(predictions), weight, highest, highest * 0.75**2)


def log_loss(predictions: Predictions, weight: Floats | None) -> Statistic:
    return ProbabilityLoss(log_losses(predictions), weight, np.inf, -np.log(0.1))


class ErrorLoss(Statistic):
    """A mean over the errors of a regression."""

    bounds = NON_NEGATIVE
    is_squared = False

    def __init__(self, predictions: Predictions, weight: Floats | None) -> None:
        super().__init__(len(predictions), weight)
        self.truth, self.errors = predictions.truth, residuals(predictions)

    @cached_property
    def tallies(self) -> Sequence[Tally]:
        return ROW_WEIGHT, *map(Tally, self._summed())

    @cached_property
    def row_losses(self) -> Floats:
        return self.errors**2 if self.is_squared else np.abs(self.errors)

    def _summed(self) -> list[Floats]:
        return [self.row_losses]

    def change_with(self, loss: float) -> float:
        """How far the metric would move if one row of ordinary weight had that much more loss."""
        sums = self.totals.copy()
        sums[1] += loss * self.row_weights.mean()
        return float(self.combine(sums[None])[0]) - self.value

    def combine(self, sums: Floats) -> Floats:
        return ratio(sums[:, 1], sums[:, 0])


class MeanError(ErrorLoss):
    bounds = UNBOUNDED

    @cached_property
    def row_losses(self) -> Floats:
        return self.errors


class Mape(ErrorLoss):
    undefined = "a true value is zero"

    def __init__(self, predictions: Predictions, weight: Floats | None) -> None:
        super().__init__(predictions, weight)
        self.errors = ratio(self.errors, np.abs(self.truth))


class Rmse(ErrorLoss):
    is_squared = True

    def combine(self, sums: Floats) -> Floats:
        return np.sqrt(np.maximum(super().combine(sums), 0))


class R2(ErrorLoss):
    bounds = (-np.inf, 1.0)
    undefined = "the true values are all the same"
    is_squared = True

    def _summed(self) -> list[Floats]:
        centred = self.truth - np.average(self.truth, weights=self.weight)
        return [*super()._summed(), centred, centred**2]

    def combine(self, sums: Floats) -> Floats:
        total, squared_error, first, second = sums.T
        spread = second - ratio(first**2, total)
        return 1 - ratio(squared_error, np.where(spread > 1e-12 * second, spread, 0))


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
