"""A pass must hold for new groups too, until the user says whether new rows will bring them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from reportgen.result.audit import Result
from reportgen.result.base import Interval, Record
from reportgen.result.changes import Change
from reportgen.result.scores import Estimate
from reportgen.result.verdicts import Requirement
from reportgen.verdict.bounds import worst_of
from reportgen.wording import _, quoted, sentences


@dataclass(frozen=True)
class Reading:
    """The same audit, judged with one column's groups resampled."""

    column: str
    has_gaps: bool
    requirements: list[Requirement]


def with_readings(result: Result, readings: Iterable[Reading]) -> Result:
    """Returns the result with only those passes that hold in every reading.

    A reading costs as much as the audit, so none is drawn from `readings` once no pass is left.
    """
    remaining, requirements = iter(readings), result.requirements
    while any(one.verdict == "pass" for one in requirements) and (reading := next(remaining, None)):
        requirements = [
            _withheld(ours, theirs, reading) if ours.verdict == "pass" != theirs.verdict else ours
            for ours, theirs in zip(requirements, reading.requirements, strict=True)
        ]
    if requirements == result.requirements:
        return result
    verdict = worst_of(requirement.verdict for requirement in requirements)
    return result.model_copy(update={"requirements": requirements, "verdict": verdict})


def _withheld(ours: Requirement, theirs: Requirement, reading: Reading) -> Requirement:
    column = quoted(reading.column)
    doubt = _(
        "But rows with the same {column} tend to go wrong together, and it is not shown for new values of "
        "{column}.",
        column=column,
    )
    if reading.has_gaps:
        advice = _(
            'Fill in the blank cells and give --cluster "{column}", or give --cluster none if the rows are '
            "independent.",
            column=reading.column,
        )
    else:
        advice = _(
            'Give --cluster "{column}" if the model will meet new ones, or --cluster none if it will only '
            "meet these.",
            column=reading.column,
        )
    for_new = _("For new ones: {explanation}", explanation=theirs.explanation)
    explanation = sentences(ours.explanation, doubt, for_new, advice)
    return ours.model_copy(
        update={
            "verdict": "inconclusive",
            "explanation": explanation,
            "is_plain": False,
            "depends_on_groups": reading.column,
        }
    )


def with_wider_intervals(result: Result, design_effect: float) -> Result:
    """Returns the result with every interval stretched about its value, as for so much more variance."""
    if design_effect <= 1:
        return result
    stretch = design_effect**0.5
    limits = {info.name: (info.lowest, info.highest) for info in result.metrics}

    def widened(part: Any) -> Any:
        if isinstance(part, list):
            return [widened(one) for one in part]
        if not isinstance(part, Record):
            return part
        changes = {name: widened(value) for name, value in part}
        if isinstance(part, Interval) and part.value is not None and part.ends:
            low, high = (part.value + stretch * (end - part.value) for end in part.ends)
            lowest, highest = (
                limits.get(part.metric, (None, None)) if isinstance(part, Estimate) else (None, None)
            )
            changes["low"] = low if lowest is None else max(low, lowest)
            changes["high"] = high if highest is None else min(high, highest)
            if isinstance(part, Change) and part.unadjusted:
                changes["unadjusted"] = tuple(
                    part.value + stretch * (end - part.value) for end in part.unadjusted
                )
        return part.model_copy(update=changes)

    wider: Result = widened(result)
    return wider
