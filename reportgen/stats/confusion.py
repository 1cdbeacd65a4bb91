"""Metrics of a confusion matrix. Their sums are, for each class: rows right, rows true, rows predicted."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from reportgen.stats.arrays import Array, Floats
from reportgen.stats.predictions import Predictions
from reportgen.stats.statistic import Statistic, Tally, ratio

Share = Callable[[Floats, Floats, Floats], tuple[Array, Array]]


@lru_cache(maxsize=2)  # the same objects for all of a model's metrics, so they are summed once
def _confusion_tallies(predictions: Predictions) -> tuple[Tally, ...]:
    truth, pred, classes = predictions.truth, predictions.pred, predictions.n_classes
    return Tally(truth == pred, truth, classes), Tally(None, truth, classes), Tally(None, pred, classes)


class ConfusionMetric(Statistic):
    bounds = (0.0, 1.0)

    def __init__(self, predictions: Predictions, weight: Floats | None) -> None:
        super().__init__(len(predictions), weight)
        self.predictions = predictions

    @property
    def tallies(self) -> Sequence[Tally]:
        return _confusion_tallies(self.predictions)

    def split(self, sums: Floats) -> tuple[Floats, Floats, Floats]:
        """Right, true and predicted, each with a last axis over the classes."""
        k = self.predictions.n_classes
        return sums[..., :k], sums[..., k : 2 * k], sums[..., 2 * k :]

    def rarest_outcome(self) -> float:
        """The fewest rows right, or wrong, in any class that occurs."""
        right, true, _ = self.split(self.totals)
        occurs = true > 0
        rows_per_weight = true[occurs] / self.split(self.squared_weight_totals)[1][occurs]
        return float((np.minimum(right, true - right)[occurs] * rows_per_weight).min())


class Proportion(ConfusionMetric):
    """Hits among a set of rows."""

    def __init__(self, predictions: Predictions, weight: Floats | None, share: Share, undefined: str) -> None:
        super().__init__(predictions, weight)
        self._share, self.undefined = share, undefined

    def hits_and_trials(self, sums: Floats) -> tuple[Array, Array]:
        return self._share(*self.split(sums))

    def from_share(self, share: Floats) -> Floats:
        return share

    def combine(self, sums: Floats) -> Floats:
        return self.from_share(ratio(*self.hits_and_trials(sums)))


def accuracy(predictions: Predictions, weight: Floats | None) -> Proportion:
    return Proportion(predictions, weight, lambda right, true, _: (right.sum(-1), true.sum(-1)), "no rows")


def recall_of(label: int, predictions: Predictions, weight: Floats | None) -> Proportion:
    missing = f"no row is truly {'positive' if label else 'negative'}"
    return Proportion(predictions, weight, lambda right, true, _: (right[:, label], true[:, label]), missing)


def precision_of(label: int, predictions: Predictions, weight: Floats | None) -> Proportion:
    missing = f"no row is predicted {'positive' if label else 'negative'}"
    return Proportion(predictions, weight, lambda right, _, said: (right[:, label], said[:, label]), missing)


class F1(Proportion):
    """F1 = 2J / (1 + J), where J = TP / (TP + FP + FN) is a proportion."""

    def __init__(self, predictions: Predictions, weight: Floats | None) -> None:
        super().__init__(
            predictions,
            weight,
            lambda right, true, said: (right[:, 1], true[:, 1] + said[:, 1] - right[:, 1]),
            "no row is positive or predicted positive",
        )

    def from_share(self, share: Floats) -> Floats:
        return 2 * share / (1 + share)


class _ClassMean(ConfusionMetric):
    def averaged_classes(self) -> tuple[Floats, float] | None:
        return (self.predictions.class_rows, 0.0) if self.predictions.n_classes > 2 else None


class BalancedAccuracy(_ClassMean):
    """Mean recall of the classes that occur. A resample that lacks one of them is undefined."""

    undefined = "the rows hold only one class"

    def combine(self, sums: Floats) -> Floats:
        right, true, _ = self.split(sums)
        occurs = self.split(self.totals)[1] > 0
        if occurs.sum() < 2:
            return np.full(len(sums), np.nan)
        return np.asarray(ratio(right[:, occurs], true[:, occurs]).mean(axis=1))


class MacroF1(_ClassMean):
    """Mean F1 of the classes that occur or are predicted."""

    def combine(self, sums: Floats) -> Floats:
        right, true, said = self.split(sums)
        _, all_true, all_said = self.split(self.totals)
        f1 = ratio(2 * right, true + said)
        # A class that is never true scores 0 however often it is predicted.
        return np.asarray(f1[:, all_true > 0].sum(axis=1) / np.count_nonzero(all_true + all_said))


class Mcc(ConfusionMetric):
    """Matthews correlation, in Gorodkin's form for any number of classes."""

    bounds = (-1.0, 1.0)
    undefined = "the truth or the prediction has only one class"

    def combine(self, sums: Floats) -> Floats:
        right, true, said = self.split(sums)
        true_share, said_share = (part / part.sum(axis=1, keepdims=True) for part in (true, said))
        agreement = right.sum(axis=1) / true.sum(axis=1) - (true_share * said_share).sum(axis=1)
        spread = (1 - (true_share**2).sum(axis=1)) * (1 - (said_share**2).sum(axis=1))
        return ratio(agreement, np.sqrt(np.maximum(spread, 0)))
