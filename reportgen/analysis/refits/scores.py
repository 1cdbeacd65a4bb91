"""Scores across refits: their spread, and the .632 and .632+ estimates of Efron and Tibshirani (1997)."""

import math

import numpy as np

from reportgen.analysis.refits.moments import Moments
from reportgen.analysis.shared.scoring import score_of
from reportgen.inputs.dataset import take_rows
from reportgen.metrics.definition import Definition
from reportgen.result.base import Histogram, Range
from reportgen.stats.arrays import Floats


def defined(value: float) -> float | None:
    """Returns the value, or None if it is NaN or infinite."""
    return float(value) if math.isfinite(value) else None


def for_storing(scores: Floats) -> list[float | None]:
    """Returns the scores to eight digits, which keeps the JSON small, with None for undefined ones."""
    return [defined(float(f"{score:.8g}")) for score in scores.tolist()]


def mean_and_range(scores: Floats) -> tuple[float | None, Range | None]:
    """Returns the mean of the defined scores, and the range that holds the middle 95% of them."""
    scores = scores[np.isfinite(scores)]
    if not len(scores):
        return None, None
    low, high = np.quantile(scores, [0.025, 0.975]).tolist()
    return float(scores.mean()), (low, high)


def histogram(values: Floats) -> Histogram | None:
    """Returns a histogram of the defined values in 5 to 30 bins, or None if they are all the same."""
    values = values[np.isfinite(values)]
    if not len(values) or np.ptp(values) <= 1e-9 * np.abs(values).max():
        return None
    bins = min(30, max(5, round(1.5 * math.sqrt(len(values)))))
    counts, edges = np.histogram(values, bins)
    return Histogram(edges=edges.tolist(), counts=counts.tolist())


def leave_one_out(metric: Definition, moments: Moments, round_mean: float) -> float:
    """Returns the leave-one-out bootstrap score, from each row's mean loss while it was out of bag.

    A metric that is no mean of the rows' losses takes `round_mean`, the mean of the refits' scores.
    """
    if metric.row_loss is None:
        return round_mean
    rows, info = np.flatnonzero(moments.count), metric.info
    mean_loss = moments.over_rows(moments.mean_loss(metric.row_loss, rows), rows)
    return info.best - info.sign * mean_loss


def bagged_score(metric: Definition, moments: Moments) -> float:
    """Returns the score of each row's averaged out-of-bag prediction."""
    rows = np.flatnonzero(moments.count)
    return score_of(metric, moments.averaged(rows), take_rows(moments.weight, rows))


def point632(apparent: float, unseen: float) -> float:
    """Returns the .632 estimate, from the score on the training rows and the leave-one-out score.

    0.632 is 1 − 1/e, the share of the rows that a bootstrap sample holds.
    """
    return 0.368 * apparent + 0.632 * unseen


def point632_plus(apparent: float, unseen: float, chance: float, *, higher_is_better: bool) -> float:
    """Returns the .632+ estimate, which leans further to the leave-one-out score as the model overfits.

    `chance` is the no-information score.
    """
    if higher_is_better:
        return -point632_plus(-apparent, -unseen, -chance, higher_is_better=False)
    capped = min(unseen, chance)
    overfitting = (capped - apparent) / (chance - apparent) if capped > apparent else 0.0
    correction = (capped - apparent) * 0.368 * 0.632 * overfitting / (1 - 0.368 * overfitting)
    return point632(apparent, unseen) + correction
