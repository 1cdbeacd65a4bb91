"""Scores across refits: their spread, and the .632 and .632+ estimates of Efron and Tibshirani (1997)."""

import math
from dataclasses import replace

import numpy as np

from reportgen.analysis.refits.ledger import Side
from reportgen.analysis.refits.moments import by_class
from reportgen.analysis.refits.series import score_of
from reportgen.inputs.dataset import take_rows
from reportgen.result.base import Histogram, Range
from reportgen.stats.arrays import Floats
from reportgen.stats.losses import CLIP
from reportgen.stats.metrics import Metric
from reportgen.stats.predictions import Predictions

_ROW_MEANS = {
    "accuracy": "zero_one",
    "brier": "brier",
    "log_loss": "log",
    "mae": "absolute",
    "mape": "absolute",
}
"""Metrics that are a mean over rows, and the loss that each is made of."""
_QUANTILES = 200


def defined(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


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


def leave_one_out(metric: Metric, side: Side, round_mean: float) -> float:
    """Err1: each row's mean out-of-bag loss, averaged. Other metrics take the mean of the rounds' scores."""
    if metric.name not in _ROW_MEANS:
        return round_mean
    rows = np.flatnonzero(side.moments.count)
    losses = side.moments.mean_loss(_ROW_MEANS[metric.name], rows)
    if metric.name == "mape":
        return side.mean(losses / np.abs(side.truth[rows]), rows) if side.truth.all() else math.nan
    return side.mean(1 - losses if metric.name == "accuracy" else losses, rows)


def bagged_score(metric: Metric, side: Side) -> float:
    rows = np.flatnonzero(side.moments.count)
    return score_of(metric, side.moments.averaged(rows), take_rows(side.weight, rows))


def point632(apparent: float, unseen: float) -> float:
    return 0.368 * apparent + 0.632 * unseen


def point632_plus(apparent: float, unseen: float, chance: float, *, higher_is_better: bool) -> float:
    if higher_is_better:
        return -point632_plus(-apparent, -unseen, -chance, higher_is_better=False)
    capped = min(unseen, chance)
    rate = (capped - apparent) / (chance - apparent) if capped > apparent else 0.0
    return point632(apparent, unseen) + (capped - apparent) * 0.368 * 0.632 * rate / (1 - 0.368 * rate)


def no_information(metric: Metric, fit: Predictions, weight: Floats | None) -> float:
    """γ: the score over all pairings of a truth with a prediction, without making the n² pairs."""
    if metric.info.direction is None or metric.is_users:
        return math.nan
    share = np.full(len(fit), 1 / len(fit)) if weight is None else weight / weight.sum()
    if fit.task == "regression":
        return _paired_numbers(metric, fit, share)
    true = np.bincount(fit.truth, share, fit.n_classes)
    if metric.needs == "labels":
        assert fit.pred is not None
        pairs = np.outer(true, np.bincount(fit.pred, share, fit.n_classes)).astype(float)
        truth, pred = np.nonzero(pairs)
        return score_of(metric, replace(fit, truth=truth, pred=pred, score=None), pairs[truth, pred])
    if metric.needs == "scores":
        return 0.5 if metric.name == "roc_auc" else float(true[1])
    assert fit.score is not None
    probabilities = by_class(fit.score)
    if metric.name == "log_loss":
        return float(-share @ np.log(probabilities.clip(CLIP, 1 - CLIP)) @ true)
    brier = float(share @ (np.vecdot(probabilities, probabilities) - 2 * probabilities @ true + 1))
    return brier / 2 if fit.task == "binary" else brier


def _paired_numbers(metric: Metric, fit: Predictions, share: Floats) -> float:
    assert fit.pred is not None
    centre = share @ fit.truth
    truth, pred = fit.truth - centre, fit.pred - centre
    if metric.name in ("rmse", "r2"):
        spread, error = float(share @ truth**2), float(share @ truth**2 + share @ pred**2)
        return math.sqrt(error) if metric.name == "rmse" else 1 - error / spread if spread else math.nan
    if metric.name in ("mae", "mape"):
        order = np.argsort(pred)
        below = np.searchsorted(pred[order], truth)
        mass, moment = (np.r_[0, values[order].cumsum()][below] for values in (share, share * pred))
        distance = truth * (2 * mass - 1) + share @ pred - 2 * moment
        if metric.name == "mae":
            return float(share @ distance)
        return float(share @ (distance / np.abs(fit.truth))) if fit.truth.all() else math.nan
    levels = (np.arange(_QUANTILES) + 0.5) / _QUANTILES
    truths, preds = (
        np.quantile(v, levels, weights=share, method="inverted_cdf") for v in (fit.truth, fit.pred)
    )
    return score_of(
        metric, replace(fit, truth=truths.repeat(_QUANTILES), pred=np.tile(preds, _QUANTILES)), None
    )
