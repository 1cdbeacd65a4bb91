"""Scores across refits: their spread, and the .632 and .632+ estimates of Efron and Tibshirani (1997)."""

import math

import numpy as np

from reportgen.analysis.refits.moments import Moments
from reportgen.analysis.scoring import score_of
from reportgen.inputs.dataset import take_rows
from reportgen.metrics.definition import Definition
from reportgen.result.base import Histogram, Range
from reportgen.stats.arrays import Floats


def defined(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def each(scores: Floats) -> list[float | None]:
    return [defined(float(f"{score:.8g}")) for score in scores.tolist()]


def mean_and_range(scores: Floats) -> tuple[float | None, Range | None]:
    scores = scores[np.isfinite(scores)]
    if not len(scores):
        return None, None
    low, high = np.quantile(scores, [0.025, 0.975]).tolist()
    return float(scores.mean()), (low, high)


def histogram(values: Floats) -> Histogram | None:
    values = values[np.isfinite(values)]
    if not len(values) or np.ptp(values) <= 1e-9 * np.abs(values).max():
        return None
    counts, edges = np.histogram(values, min(30, max(5, round(1.5 * math.sqrt(len(values))))))
    return Histogram(edges=edges.tolist(), counts=counts.tolist())


def leave_one_out(metric: Definition, moments: Moments, round_mean: float) -> float:
    """Err1: each row's mean out-of-bag loss, averaged. Other metrics take the mean of the rounds' scores."""
    if metric.row_loss is None:
        return round_mean
    rows, info = np.flatnonzero(moments.count), metric.info
    return info.best - info.sign * moments.over_rows(moments.mean_loss(metric.row_loss, rows), rows)


def bagged_score(metric: Definition, moments: Moments) -> float:
    rows = np.flatnonzero(moments.count)
    return score_of(metric, moments.averaged(rows), take_rows(moments.weight, rows))


def point632(apparent: float, unseen: float) -> float:
    return 0.368 * apparent + 0.632 * unseen


def point632_plus(apparent: float, unseen: float, chance: float, *, higher_is_better: bool) -> float:
    if higher_is_better:
        return -point632_plus(-apparent, -unseen, -chance, higher_is_better=False)
    capped = min(unseen, chance)
    rate = (capped - apparent) / (chance - apparent) if capped > apparent else 0.0
    return point632(apparent, unseen) + (capped - apparent) * 0.368 * 0.632 * rate / (1 - 0.368 * rate)
