"""Metrics of the marks that items already have. `pred` is an item's mean over its samples."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np
from scipy.special import gammaln

from reportgen.metrics.baselines import Guess, Truths
from reportgen.metrics.checked import Corrected
from reportgen.metrics.confusion import ACCURACY
from reportgen.metrics.definition import Definition
from reportgen.metrics.errors import MeanError
from reportgen.metrics.predictions import Predictions
from reportgen.stats.arrays import Array, Floats
from reportgen.stats.intervals.quantiles import Ends, critical, student
from reportgen.stats.intervals.route import Route
from reportgen.stats.resampling.bootstrap import Draws
from reportgen.stats.resampling.statistic import UNBOUNDED, Mean, Statistic
from reportgen.wording import N_, _

_IMAGINED_ITEMS = 0.3
"""This many times z² items are imagined at each end of the scale."""


@dataclass(frozen=True)
class Marks:
    """What all the systems' marks share."""

    is_right_or_wrong: bool = False
    fewest_samples: int = 1
    most_samples: int = 1
    is_lower_better: bool = False
    is_from_0_to_1: bool = False
    """Every mark lies from 0 to 1, which is then taken to be their scale."""
    is_contest: bool = False
    """The marks are wins, ties and losses against an opponent, as 1, ½ and 0."""
    is_checked: bool = False
    """They are a judge's, and `parts["checked"]` holds people's, with NaN where nobody checked."""
    measure: str | None = None
    """Their name as a metric, unless they are the item score."""
    others: tuple["Marks", ...] = ()
    """The items' further kinds of marks, which `marks_of` gives."""


def joined_marks(kinds: Sequence[Predictions]) -> Predictions:
    """Returns one system's first kind of marks, with the other kinds kept among its parts."""
    first, *others = kinds
    parts = dict(first.parts)
    for place, other in enumerate(others):
        own = {"mean": np.asarray(other.pred), **other.parts}
        parts |= {f"{place}/{name}": values for name, values in own.items()}
    return replace(first, parts=parts, form=replace(first.form, others=tuple(other.form for other in others)))


def marks_of(model: Predictions, measure: str | None) -> Predictions:
    """Returns the system with this measure's marks as its predictions, or for None with its item scores."""
    if model.form.measure == measure:
        return model
    place = [kind.measure for kind in model.form.others].index(measure)
    start = f"{place}/"
    parts = {
        name.removeprefix(start): values for name, values in model.parts.items() if name.startswith(start)
    }
    return replace(model, pred=parts.pop("mean"), parts=parts, form=model.form.others[place])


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


def _mean_score(model: Predictions, weight: Floats | None, measure: str | None = None) -> Statistic:
    """Returns the mean mark, as the statistic whose interval suits this kind of marks."""
    model = marks_of(model, measure)
    assert model.pred is not None
    if model.form.is_checked:
        bounds = (0.0, 1.0) if model.form.is_from_0_to_1 else UNBOUNDED
        return Corrected(model.pred, model.parts["checked"], weight, bounds)
    if model.form.is_contest:
        return MeanShare(model.pred, weight)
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
    if marks.is_from_0_to_1:
        metric = replace(metric, limits=(0, 1))
    if marks.is_contest:
        plain = N_("Share of contests won, with a tie as half")
        metric = replace(metric, label=N_("Win rate"), plain=plain, baseline=_level_with_the_opponent)
    if marks.measure is not None:
        formula = partial(_mean_score, measure=marks.measure)
        return replace(metric, name=marks.measure, label=marks.measure, formula=formula, is_measure=True)
    if not marks.is_right_or_wrong:
        return metric
    plain = (
        N_("Share of answers marked 1") if marks.is_lower_better else N_("Share of answers that are right")
    )
    return replace(metric, plain=plain)


def _level_with_the_opponent(_truths: Truths) -> Guess:
    return Guess(_("winning as often as losing"), fixed=0.5)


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
