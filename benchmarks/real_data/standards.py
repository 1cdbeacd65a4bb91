"""The best standard interval for each metric, against which the rows that a pass needs are counted."""

import numpy as np
from scipy.stats import binomtest

from reportgen.stats.intervals.means import jackknife_t
from reportgen.stats.intervals.quantiles import bca, studentised

TAIL = 0.025
MEANS_OF_LOSSES = ("rmse", "mae", "r2", "mean_error", "mape", "wape", "brier", "log_loss")
PAIRED_TESTS = {"roc_auc": "DeLong", "accuracy": "McNemar", "mae": "paired t", "brier": "paired t"}
TRIALS = {
    "accuracy": lambda truth, pred: truth == pred,
    "precision": lambda truth, pred: truth[pred == 1] == 1,
    "recall": lambda truth, pred: pred[truth == 1] == 1,
    "specificity": lambda truth, pred: pred[truth == 0] == 0,
    "npv": lambda truth, pred: truth[pred == 0] == 0,
    "selection_rate": lambda truth, pred: pred == 1,
}
"""For each proportion, whether each row that it counts is a success."""


def standard_for(source, metric, is_paired):
    """Return the name of the method that a statistician would use for this cell."""
    if is_paired and metric in PAIRED_TESTS:
        return PAIRED_TESTS[metric]
    if metric in MEANS_OF_LOSSES:
        return "studentised"
    if metric in TRIALS and not source.cluster:
        return "Wilson"
    return "DeLong" if metric in ("roc_auc", "gini") and source.task == "binary" else "BCa"


def standard_ends(method, metric, model, draws):
    """Return the ends of that method's 95% interval, or NaNs if it gives none.

    The jackknife's standard error is that of the paired t, and but for terms of order 1 / n that of DeLong's
    method and of the interval which goes with McNemar's test. Unlike them it also serves for clusters.
    """
    if not np.isfinite(draws.value):
        return np.nan, np.nan
    if method == "Wilson":
        successes = TRIALS[metric](model.truth, model.pred)
        return tuple(binomtest(int(successes.sum()), len(successes)).proportion_ci(method="wilson"))
    ends = {"studentised": studentised, "BCa": bca}.get(method, jackknife_t)(draws, TAIL)
    return (ends.low, ends.high) if ends else (np.nan, np.nan)
