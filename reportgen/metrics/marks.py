"""Metrics of the marks that items already have. `pred` is an item's mean over its samples."""

import math
import re
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np
from scipy.special import gammaln

from reportgen.metrics.confusion import ACCURACY
from reportgen.metrics.definition import Definition
from reportgen.metrics.errors import MeanError
from reportgen.metrics.predictions import Predictions
from reportgen.stats.arrays import Array, Floats
from reportgen.stats.intervals.quantiles import Ends, critical, student
from reportgen.stats.intervals.route import Route
from reportgen.stats.resampling.bootstrap import Draws
from reportgen.stats.resampling.statistic import Mean, Statistic
from reportgen.wording import N_

_IMAGINED_ITEMS = 0.3
"""This many times z² items are imagined at each end of the scale."""


@dataclass(frozen=True)
class Marks:
    """What all the systems' marks share."""

    is_right_or_wrong: bool
    fewest_samples: int
    most_samples: int
    is_lower_better: bool = False
    is_from_0_to_1: bool = False
    """Every mark lies from 0 to 1, which is then taken to be their scale."""


class MeanMark(MeanError):
    """The mean of marks on a scale from 0 to 1. The truth is 0, so a mark is its own error."""

    bounds = (0.0, 1.0)


class MeanShare(Mean, Route):
    """The mean of numbers from 0 to 1 that often lie at those ends."""

    def __init__(self, shares: Array, weight: Floats | None) -> None:
        super().__init__(shares, weight, (0.0, 1.0))

    def on_a_thin_sample(self, draws: Draws, tail: float) -> Ends:
        return with_imagined_rows(draws, tail)


def with_imagined_rows(draws: Draws, tail: float) -> Ends:
    """Returns Student's interval with about a row added at each bound, as Agresti and Coull do."""
    units, imagined = draws.bootstrap.effective_units, _IMAGINED_ITEMS * critical(tail) ** 2
    bounds, total = np.array(draws.statistic.bounds), units + 2 * imagined
    centre = (units * draws.value + imagined * bounds.sum()) / total
    # The sum of squares about the new centre: the rows' spread, their mean's shift, and the imagined rows.
    squares = (
        units**2 * draws.variance
        + units * (draws.value - centre) ** 2
        + imagined * ((bounds - centre) ** 2).sum()
    )
    margin = float(student(tail, max(units - 1, 1))) * math.sqrt(squares) / total
    return Ends(centre - margin, centre + margin, "adjusted t")


def as_answers(is_right: Array) -> Predictions:
    """Returns marks of right or wrong as a classifier whose truth is always 1, so that accuracy applies."""
    return Predictions("binary", np.ones(len(is_right), np.intp), is_right.astype(np.intp), n_classes=2)


def _mean_score(model: Predictions, weight: Floats | None) -> Statistic:
    """Returns the mean mark, as the statistic whose interval suits this kind of marks."""
    assert model.pred is not None
    if not model.form.is_right_or_wrong:
        return MeanMark(model, weight) if model.form.is_from_0_to_1 else MeanError(model, weight)
    if model.form.most_samples == 1:
        return ACCURACY.formula(as_answers(model.pred), weight)
    return MeanShare(model.pred, weight)


def _pass_at(k: int, model: Predictions, weight: Floats | None) -> Statistic:
    """Returns pass@k, the mean of 1 − C(n − c, k) / C(n, k) for c right of n (Chen and others 2021)."""
    assert model.pred is not None
    samples = model.parts["samples"]
    wrong = (samples * (1 - model.pred)).round()
    log_all_wrong = gammaln(wrong + 1) - gammaln(np.maximum(wrong - k, 0) + 1)
    log_all_wrong -= gammaln(samples + 1) - gammaln(samples - k + 1)
    return MeanShare(np.where(wrong < k, 1, -np.expm1(log_all_wrong)).clip(0, 1), weight)


MEAN_SCORE = Definition(
    name="mean_score",
    label=N_("Mean score"),
    plain=N_("Average mark of an item"),
    better="higher",
    limits=(None, None),
    tasks=("item_scores",),
    needs="numbers",
    formula=_mean_score,
    baseline=None,
)


@cache
def mean_score_of(marks: Marks) -> Definition:
    """Returns the mean score, with the direction, limits and words that suit these marks."""
    metric = replace(MEAN_SCORE, better="lower" if marks.is_lower_better else "higher")
    if not marks.is_right_or_wrong:
        return replace(metric, limits=(0, 1)) if marks.is_from_0_to_1 else metric
    plain = (
        N_("Share of answers marked 1") if marks.is_lower_better else N_("Share of answers that are right")
    )
    return replace(metric, limits=(0, 1), plain=plain)


@cache
def pass_at(k: int) -> Definition:
    """Returns the metric pass@k."""
    return replace(
        MEAN_SCORE,
        name=f"pass_at_{k}",
        label=f"pass@{k}",
        plain=N_("Share of items solved within that many tries"),
        limits=(0, 1),
        formula=partial(_pass_at, k),
        needs_samples=k,
        default_tasks=(),
    )


def pass_at_named(name: str) -> Definition | None:
    """Returns the metric for a name such as `pass@5` or `pass_at_5`, or None for any other name."""
    match = re.fullmatch(r"pass(?:_at_|@)([1-9]\d{0,5})", name)
    return pass_at(int(match[1])) if match else None


METRICS = (MEAN_SCORE,)
