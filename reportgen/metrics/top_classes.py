"""Top-K accuracy: how often the true class is among the K with the highest scores."""

import re
from dataclasses import replace
from functools import cache, partial

import numpy as np

from reportgen.metrics.baselines import Truths
from reportgen.metrics.confusion import ACCURACY
from reportgen.metrics.definition import Definition
from reportgen.metrics.marks import as_answers
from reportgen.metrics.predictions import Predictions
from reportgen.stats.arrays import Bools, Floats
from reportgen.stats.resampling.statistic import Statistic
from reportgen.wording import N_


def _misses(k: int, model: Predictions) -> Bools:
    """Returns which rows' class is not among the first k. Of equal scores the later class comes first.

    That is scikit-learn's rule for ties.
    """
    assert model.score is not None
    truth = model.truth[:, None]
    own = np.take_along_axis(model.score, truth, axis=1)
    is_later = np.arange(model.score.shape[1]) > truth
    return np.asarray(((model.score > own) | ((model.score == own) & is_later)).sum(axis=1) >= k)


def _top_accuracy(k: int, model: Predictions, weight: Floats | None) -> Statistic:
    return ACCURACY.formula(as_answers(~_misses(k, model)), weight)


@cache
def top_accuracy(k: int) -> Definition:
    """Returns the metric top-k accuracy."""
    return replace(
        ACCURACY,
        name=f"top_{k}_accuracy",
        label=N_("Top-{k} accuracy"),
        plain=N_("Share of {cases} whose class is among its first {k} choices"),
        tasks=("multiclass",),
        default_tasks=(),
        needs="scores",
        formula=partial(_top_accuracy, k),
        baseline=Truths.base_rate,
        row_loss=partial(_misses, k),
        choices=k,
    )


def top_accuracy_named(name: str) -> Definition | None:
    """Returns the metric for a name such as `top_5_accuracy` or `top5_accuracy`, or None for any other."""
    match = re.fullmatch(r"top_?([1-9]\d{0,3})_accuracy", name)
    return top_accuracy(int(match[1])) if match else None
