"""How far is a judge off, were the checked items a random part, and would more checks be worth making?"""

import math
from typing import Any

import numpy as np
from scipy.special import stdtr

from reportgen.analysis.shared.context import Context
from reportgen.analysis.shared.scoring import ScoredModel, bootstrap_within
from reportgen.errors import InputError, flag
from reportgen.inputs.names import quote
from reportgen.metrics.checked import Corrected
from reportgen.metrics.marks import marks_of, mean_score_of
from reportgen.metrics.predictions import Predictions
from reportgen.result.base import SMALLEST_GROUP, Interval
from reportgen.result.checked import CheckedPart, Judge
from reportgen.stats.arrays import Array
from reportgen.stats.intervals.compare import rounded_rows
from reportgen.stats.intervals.interval import interval_of
from reportgen.stats.resampling.bootstrap import Bootstrap, difference
from reportgen.stats.resampling.statistic import Mean, Tally

_LEAST_GAIN = 0.9
"""More checks are worth making only if they take the margin below this share of today's."""


def applies(context: Context) -> bool:
    """Returns whether people have checked a judge's marks."""
    return context.is_scored and not context.task.has_truth and context.settings.checked is not None


def measure(context: Context) -> CheckedPart:
    """Returns what the checks show for each system."""
    systems = {context.reviewed: context.predictions} | context.rivals
    return CheckedPart(
        judges=[_judge(name, marks_of(model, None), context) for name, model in systems.items()]
    )


def _judge(name: str, model: Predictions, context: Context) -> Judge:
    """Returns the judge's own mean and its bias, the test of the checks, and what more of them would buy."""
    bootstrap, metric = context.bootstrap, mean_score_of(model.form)
    scored = ScoredModel(model, bootstrap, [metric])
    corrected = scored.draws[metric].statistic
    assert isinstance(corrected, Corrected)
    judge, checked, weight = corrected.judge, corrected.checked, corrected.row_weights
    if corrected.count(checked) < SMALLEST_GROUP:
        raise InputError(
            f"{flag('checked')} holds people's marks for {corrected.count(checked):.0f} of the items of "
            f"{quote(name)}. Correcting a judge takes at least {SMALLEST_GROUP}, and 50 or more are better."
        )
    is_on_one_scale = metric.bounds[0] <= judge.min() and judge.max() <= metric.bounds[1]
    (uncorrected,) = bootstrap.run([Mean(judge, bootstrap.design.weight)])
    correction = interval_of(difference(scored.draws[metric], uncorrected))
    of_checked = bootstrap_within(context.rows, checked, model, bootstrap)
    others = np.flatnonzero(~corrected.is_checked)
    comparison = {}
    if corrected.count(others) >= SMALLEST_GROUP:
        comparison = {
            "on_checked": np.average(judge[checked], weights=weight[checked]),
            "on_others": np.average(judge[others], weights=weight[others]),
            "p_value": _chance_if_random(corrected, bootstrap),
        }
    return Judge(
        model=name,
        checked=round(corrected.count(checked)),
        corrected=scored.interval(metric),
        uncorrected=interval_of(uncorrected),
        people_alone=scored.part(checked, of_checked, [metric]).interval(metric),
        bias=_reversed(correction) if is_on_one_scale else None,
        trust=corrected.trust,
        **comparison,
        **_with_more_checks(corrected, scored.interval(metric)),
    )


def _reversed(gap: Interval) -> Interval:
    """Returns the interval of the same difference, taken the other way round."""
    if gap.value is None or gap.ends is None:
        return Interval(value=gap.value and -gap.value, reason=gap.reason)
    low, high = gap.ends
    return Interval(value=-gap.value, low=-high, high=-low, method=gap.method, unreliable=gap.unreliable)


def _chance_if_random(corrected: Corrected, bootstrap: Bootstrap) -> float:
    """Returns the p-value of the checked items against the others, by the judge's marks and their spread.

    People who check the doubtful items leave the mean as it is, and only narrow the spread.
    """
    judge = corrected.judge
    distance = np.abs(judge - np.average(judge, weights=corrected.weight))
    series = [judge, distance] if len(np.unique(judge)) > 2 else [judge]
    return min(len(series) * min(_p_value(values, corrected, bootstrap) for values in series), 1.0)


def _p_value(values: Array, corrected: Corrected, bootstrap: Bootstrap) -> float:
    """Returns the two-sided p-value for equal means among the checked items and the others."""
    if not np.ptp(values):
        return 1.0
    weight, squared_weight = corrected.row_weights, bootstrap.design.squared_weight
    centred = values - np.average(values, weights=weight)
    others, checked = corrected.totals[:2]
    contrast = np.where(corrected.is_checked, 1 / checked, -1 / others)
    # The spread is that of all the items, since a few checked ones may all have one mark.
    squares = contrast**2 if squared_weight is None else contrast**2 * squared_weight
    variance = np.average(centred**2, weights=weight) * squares.sum()
    if bootstrap.design.codes is not None:
        by_unit = bootstrap.by_group(Tally(contrast * centred))[:, 0]
        variance = max(variance, by_unit @ by_unit)
    t = abs(weight @ (contrast * centred)) / math.sqrt(variance)
    return 2 * float(stdtr(max(corrected.checked_units(bootstrap) - 1, 1), -t))


def _with_more_checks(corrected: Corrected, score: Interval) -> dict[str, Any]:
    """Returns the fields on more checks. Their part of the variance goes as 1 / checked − 1 / all."""
    checked, items = corrected.count(corrected.checked), corrected.count()
    if score.ends is None or checked == items:
        return {}
    margin, share = (score.ends[1] - score.ends[0]) / 2, corrected.share_from_checks
    fields = {"margin_with_all": margin * math.sqrt(1 - share)}
    # Once the checks bring no more variance than the choice of items, the rest can buy little.
    aim = max(1 / 4, 2 * (1 - share))
    if aim >= _LEAST_GAIN**2:
        return fields
    unchecked = 1 / checked - 1 / items
    in_all = 1 / (1 / items + unchecked * (aim - (1 - share)) / share)
    more = min(rounded_rows(in_all - checked) or items, items - checked)
    left = 1 - share + share * (1 / (checked + more) - 1 / items) / unchecked
    return fields | {"more_checks": round(more), "margin_with_more": margin * math.sqrt(left)}
