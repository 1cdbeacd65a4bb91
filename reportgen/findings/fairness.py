"""Findings on protected groups. They say what was measured, and nothing of what the law allows."""

import math
from collections.abc import Iterator

from reportgen.findings.common.rule import Concern, Priority, Rule, Undecided
from reportgen.findings.common.sizes import firmly_excludes
from reportgen.result.audit import Result
from reportgen.result.digits import percent, with_span
from reportgen.result.fairness import GROUP_DISPARITY, MEASURE_NAMES, Disparity
from reportgen.result.phrases import where
from reportgen.result.scores import Slice
from reportgen.result.unsettled import why_unsettled
from reportgen.wording import N_, _, listed, n_, sentences

FIRM = 0.99
RATIO_THAT_MATTERS = 0.8
GAP_THAT_MATTERS = 0.05

_TOLD = {
    "recall_gap": N_("Among {events}, {rate} are flagged where {group}, and {theirs} where {reference}."),
    "false_positive_gap": N_(
        "Among those who are not {events}, {rate} are wrongly flagged where {group}, and {theirs} where "
        "{reference}."
    ),
    "precision_gap": N_(
        "Among those flagged, {rate} are {events} where {group}, and {theirs} where {reference}."
    ),
    "flagged": N_(
        "The favourable decision, to be flagged, goes to {rate} where {group}, and to {theirs} where "
        "{reference}."
    ),
    "unflagged": N_(
        "The favourable decision, not to be flagged, goes to {rate} where {group}, and to {theirs} where "
        "{reference}."
    ),
}


def _ratio(first: float, second: float) -> float:
    return min(first, second) / max(first, second) if max(first, second) > 0 else 1


def _matters(one: Disparity, value: float) -> bool:
    if one.is_ratio:
        return _ratio(value, 1) < RATIO_THAT_MATTERS
    theirs = one.reference_rate.value or 0
    own = min(max(theirs + value, 0), 1)
    return (
        abs(value) >= GAP_THAT_MATTERS
        and min(_ratio(own, theirs), _ratio(1 - own, 1 - theirs)) < RATIO_THAT_MATTERS
    )


def _could_matter(one: Disparity) -> bool:
    return bool(one.unreliable) or not one.ends or any(_matters(one, end) for end in one.ends)


def _clear(result: Result) -> list[Disparity]:
    """Those of the decision itself first, the least favoured group leading; then the widest."""
    clear = [
        one
        for one in result.fairness
        if not one.unreliable
        and firmly_excludes(one, float(one.is_ratio), result, FIRM, one.family)
        and _matters(one, one.value or 0)
    ]
    # A reference group that never gets the favourable decision leaves no ratio, but a gap all the same.
    clear += [
        one
        for one in result.fairness
        if one.is_ratio
        and one.value is None
        and (one.rate.low or 0) * RATIO_THAT_MATTERS > (one.reference_rate.high or 1)
    ]
    ratios = sorted(
        (one for one in clear if one.is_ratio), key=lambda one: math.inf if one.value is None else one.value
    )
    return ratios + sorted((one for one in clear if not one.is_ratio), key=lambda one: -abs(one.value or 0))


def _told(one: Disparity, result: Result) -> str:
    return _(
        _TOLD[result.protected[0].favourable if one.is_ratio else one.measure],
        rate=percent(one.rate.value or 0),
        theirs=percent(one.reference_rate.value or 0),
        group=where(Slice(column=one.column, value=one.group)),
        reference=_("it is “{value}”", value=one.against),
    )


def _group_disparity(result: Result) -> Iterator[Concern]:
    if not (clear := _clear(result)):
        if open_ := [one for one in result.fairness if _could_matter(one)]:
            one = min(open_, key=lambda one: not one.clearly_differs_from(float(one.is_ratio)))
            part = Slice(column=one.column, value=one.group)
            raise Undecided(why_unsettled(part, _(MEASURE_NAMES[one.measure]), one, float(one.is_ratio)))
        if too_small := sum(column.too_small for column in result.protected):
            raise Undecided(
                n_("{n} group has too few scored rows.", "{n} groups have too few scored rows.", too_small)
            )
        return
    first = clear[0]
    groups = list(dict.fromkeys(Slice(column=one.column, value=one.group) for one in clear))
    also = [one for one in clear[1:] if (one.column, one.group) == (first.column, first.group)]
    yield Concern(
        severity="warning",
        model=result.reviewed,
        message=sentences(
            _told(first, result),
            also and _told(also[0], result),
            len(groups) > 1
            and _("There are differences too where {others}.", others=listed(map(where, groups[1:]), 2)),
        ),
        advice=_(
            "Have those who answer for the decision review it. The audit measures the difference; it does "
            "not say what causes it, or whether it is justified or lawful."
        ),
        evidence=_(
            "Against the reference group, allowing for the number of groups: {each}.",
            each="; ".join(
                f"{one.column} = {one.group}, {_(MEASURE_NAMES[one.measure])} "
                f"{with_span(one, signed=not one.is_ratio)}"
                for one in clear[:6]
            ),
        ),
        slices=groups,
    )


RULES: tuple[Rule, ...] = (
    Rule(
        code=GROUP_DISPARITY,
        question=N_("Do the protected groups get like decisions, and like mistakes?"),
        fires_when=(
            f"With --protected, a group differs from the reference at {FIRM:.0%}, adjusted for the number "
            f"of groups: in the rate of the favourable decision, by a ratio beyond {RATIO_THAT_MATTERS} "
            f"either way; or in recall, false positives or precision, by {GAP_THAT_MATTERS} and by that "
            "ratio in the rate or its complement."
        ),
        check=_group_disparity,
        applies=lambda result: bool(result.protected),
        undecided_when="An end of an interval is of that size, a rate is undefined, or a group is too small.",
        priority=Priority.OVERSIGHT,
    ),
)
