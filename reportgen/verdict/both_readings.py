"""Withholds a pass that holds for the audited groups but not for new ones.

When rows with one value of a column go wrong together, the audit can be read in two ways: for these groups,
or for groups like them. Until the user chooses with --cluster, a pass must hold in both readings.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from reportgen.result.audit import Result
from reportgen.result.base import Interval, Record, stretch
from reportgen.result.changes import Change
from reportgen.result.scores import Estimate, MetricInfo
from reportgen.result.verdicts import Requirement
from reportgen.verdict.bounds import worst_of
from reportgen.wording import _, quoted, sentences


@dataclass(frozen=True)
class Reading:
    """The same audit, judged with one column's groups resampled."""

    column: str
    has_gaps: bool
    """Some of the column's cells are empty."""
    requirements: list[Requirement]


def with_readings(result: Result, readings: Iterable[Reading]) -> Result:
    """Returns the result with only those passes that hold in every reading.

    A reading costs as much as the audit, so none is drawn from `readings` once no pass is left.
    """
    remaining, requirements = iter(readings), result.requirements
    while any(requirement.verdict == "pass" for requirement in requirements):
        reading = next(remaining, None)
        if reading is None:
            break
        requirements = [
            _withheld(current, other, reading)
            if current.verdict == "pass" and other.verdict != "pass"
            else current
            for current, other in zip(requirements, reading.requirements, strict=True)
        ]
    if requirements == result.requirements:
        return result
    verdict = worst_of(requirement.verdict for requirement in requirements)
    return result.model_copy(update={"requirements": requirements, "verdict": verdict})


def _withheld(passed: Requirement, for_new_groups: Requirement, reading: Reading) -> Requirement:
    """Returns a passed requirement as inconclusive, with the other reading's figures and what settles it."""
    column = quoted(reading.column)
    doubt = _(
        "But rows with the same {column} tend to go wrong together, and it is not shown for new values of "
        "{column}.",
        column=column,
    )
    if reading.has_gaps:
        advice = _(
            'Fill in the blank cells and resample by “{column}” (--cluster "{column}"), or declare '
            "the rows independent (--cluster none).",
            column=reading.column,
        )
    else:
        advice = _(
            'Say whether the model will meet new ones (--cluster "{column}"), or only these '
            "(--cluster none).",
            column=reading.column,
        )
    for_new = _("For new ones: {explanation}", explanation=for_new_groups.explanation)
    explanation = sentences(passed.explanation, doubt, for_new, advice)
    return passed.model_copy(
        update={
            "verdict": "inconclusive",
            "explanation": explanation,
            "is_plain": False,
            "depends_on_groups": reading.column,
        }
    )


def with_wider_intervals(result: Result, design_effect: float) -> Result:
    """Returns the result with every interval stretched as for `design_effect` times the variance."""
    if design_effect <= 1:
        return result
    metrics = {metric.name: metric for metric in result.metrics}

    def widened(part: Any) -> Any:
        """Returns any field of the result, with the intervals inside it stretched."""
        if isinstance(part, list):
            return [widened(item) for item in part]
        if not isinstance(part, Record):
            return part
        copy = part.model_copy(update={name: widened(value) for name, value in part})
        return _stretched(copy, design_effect**0.5, metrics) if isinstance(copy, Interval) else copy

    wider: Result = widened(result)
    return wider


def _stretched(interval: Interval, factor: float, metrics: Mapping[str, MetricInfo]) -> Interval:
    """Returns the interval with its margins `factor` times as long. A score stays in its metric's range."""
    if interval.value is None or interval.ends is None:
        return interval
    low, high = stretch(interval.ends, interval.value, factor)
    metric = metrics.get(interval.metric) if isinstance(interval, Estimate) else None
    if metric and metric.lowest is not None:
        low = max(low, metric.lowest)
    if metric and metric.highest is not None:
        high = min(high, metric.highest)
    if isinstance(interval, Change) and interval.unadjusted:
        unadjusted = stretch(interval.unadjusted, interval.value, factor)
        return interval.model_copy(update={"low": low, "high": high, "unadjusted": unadjusted})
    return interval.model_copy(update={"low": low, "high": high})
