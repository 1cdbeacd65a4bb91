"""Running sums of each row's predictions over the refits. Memory does not grow with their number."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import log_softmax

from reportgen.metrics.confusion import mistakes
from reportgen.metrics.definition import Definition, RowLoss
from reportgen.metrics.errors import residuals, squared_errors
from reportgen.metrics.predictions import Predictions
from reportgen.metrics.probabilities import CLIP, brier_losses, by_class, log_losses
from reportgen.result.stability import Loss
from reportgen.stats.arrays import Array, Floats, Ints
from reportgen.tasks import task_of

ROW_LOSSES: dict[Loss, RowLoss] = {
    "squared": squared_errors,
    "zero_one": mistakes,
    "brier": brier_losses,
    "log": log_losses,
}


def losses_for(predictions: Predictions) -> tuple[Loss, ...]:
    """Returns the losses that are split into bias and variance for such predictions, the main one first."""
    return task_of(predictions).decomposed_losses(predictions)


def finest_loss(predictions: Predictions) -> Loss:
    """Returns the loss that shows small changes best: Brier's for probabilities, else the main one."""
    return "brier" if predictions.is_probability else losses_for(predictions)[0]


def squared_distance(first: Array, second: Array) -> Floats:
    """Returns each row's squared distance between two outputs, summed over the classes if any."""
    squares = (first - second) ** 2
    return np.asarray(squares if squares.ndim == 1 else squares.sum(axis=1))


@dataclass(frozen=True, eq=False)
class Parts:
    """Each row's mean loss, with its bias and its variance.

    The total is their sum, except under the zero-one loss, where variance can also lower it.
    """

    total: Floats
    bias: Floats
    variance: Floats


class Moments:
    """Sums, for each row, of its losses, outputs and votes over the refits.

    Add every refit before reading. `like` is any prediction of the recipe, and shows which outputs it has.
    """

    def __init__(
        self,
        truth: Array,
        like: Predictions,
        metrics: Sequence[Definition] = (),
        weight: Floats | None = None,
    ) -> None:
        self.truth, self.like, self.weight = truth, like, weight
        size, is_number = len(truth), task_of(like).predicts_numbers
        self.count = np.zeros(size)
        wanted = [
            *(ROW_LOSSES[name] for name in losses_for(like)),
            *(metric.row_loss for metric in metrics if metric.row_loss),
            task_of(like).misses,
        ]
        self.losses = {loss: np.zeros(size) for loss in wanted}
        output = like.pred if is_number else like.score
        self._output = None if output is None else np.zeros((size, *output.shape[1:]))
        self._votes = np.zeros((size, like.n_classes), dtype=np.int32)
        self._logs = np.zeros((size, like.n_classes)) if like.is_probability else None

    def add(self, rows: Ints | slice, predictions: Predictions) -> dict[RowLoss, Array]:
        """Adds one refit's predictions of these rows, and returns each loss of each row."""
        self.count[rows] += 1
        losses = {loss: loss(predictions) for loss in self.losses}
        for loss, values in losses.items():
            self.losses[loss][rows] += values
        if task_of(predictions).predicts_numbers:
            output: Array | None = residuals(predictions)  # a large common offset would cost digits
        else:
            output = predictions.score
            self._votes[np.arange(len(self.truth))[rows], predictions.pred] += 1
        if self._output is not None and output is not None:
            self._output[rows] += output
            if self._logs is not None:
                self._add_logs(rows, by_class(output), self._logs)
        return losses

    def _add_logs(self, rows: Ints | slice, probabilities: Floats, logs: Floats) -> None:
        """Adds the log probabilities, or gives up on them for good once one is exactly 0 or 1."""
        if probabilities.min() <= 0 or probabilities.max() >= 1:
            self._logs = None
        else:
            logs[rows] += np.log(np.maximum(probabilities, CLIP))

    @cached_property
    def rows(self) -> Ints:
        """The rows that at least two refits predicted, as a variance needs."""
        return np.flatnonzero(self.count >= 2)

    def over_rows(self, values: Array, rows: Ints | slice) -> float:
        """Returns the weighted mean of `values`, which hold one number for each of `rows`."""
        if self.weight is None:
            return float(values.sum() / len(values))
        return float(values @ self.weight[rows] / self.weight[rows].sum())

    def mean_loss(self, loss: RowLoss, rows: Ints) -> Floats:
        """Returns each row's loss, averaged over the refits that predicted it."""
        return self.losses[loss][rows] / self.count[rows]

    def _mean(self, sums: Array, rows: Ints) -> Floats:
        """Returns the sums of these rows, each divided by the number of refits that predicted it."""
        return np.asarray((sums[rows].T / self.count[rows]).T)

    def averaged(self, rows: Ints) -> Predictions:
        """Returns what bagging would predict: the mean number, or the mean score and most frequent label."""
        mean = None if self._output is None else self._mean(self._output, rows)
        truth = self.truth[rows]
        if task_of(self.like).predicts_numbers:
            return replace(self.like, truth=truth, pred=truth + mean)
        return replace(self.like, truth=truth, pred=self._votes[rows].argmax(axis=1), score=mean)

    def parts(self, loss: Loss) -> Parts | None:
        """Returns the loss, bias and variance of each of `rows`.

        Returns None for the log loss of probabilities that reach 0 or 1, where it would measure the clipping.
        """
        rows = self.rows
        total, count = self.mean_loss(ROW_LOSSES[loss], rows), self.count[rows]
        if loss == "zero_one":  # Domingos (2000)
            bias = ROW_LOSSES[loss](self.averaged(rows)).astype(float)
            return Parts(total, bias, 1 - self._votes[rows].max(axis=1) / count)
        if loss == "log":
            if self._logs is None:
                return None
            # Under the log loss, the average prediction is the normalised geometric mean of the
            # probabilities. Its loss is the bias, and the rest of the total is variance.
            log_geometric_mean = log_softmax(self._mean(self._logs, rows), axis=1)
            spread = total + log_geometric_mean[np.arange(len(rows)), self.truth[rows]]
        else:
            # Bessel's correction. Without it, the noise in the mean of a few refits would count as bias.
            spread = (total - ROW_LOSSES[loss](self.averaged(rows))) * count / (count - 1)
        variance = np.where(spread > 1e-10 * total, spread, 0)  # less is rounding error
        return Parts(total, total - variance, variance)

    def disagreement(self) -> Floats:
        """Returns, for each of `rows`, the chance that two refits give it different labels."""
        votes, count = self._votes[self.rows].astype(float), self.count[self.rows]
        agreeing_pairs, all_pairs = (votes * (votes - 1)).sum(axis=1), count * (count - 1)
        return np.asarray(1 - agreeing_pairs / all_pairs)
