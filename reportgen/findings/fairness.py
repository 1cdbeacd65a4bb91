"""Findings on protected groups. They say what was measured, and nothing of what the law allows."""

import math
from collections.abc import Iterator
from functools import partial

from reportgen.findings.common.rule import Concern, Needs, Priority, Rule, Undecided
from reportgen.findings.common.settling import to_settle
from reportgen.findings.common.sizes import firmly_excludes
from reportgen.result.audit import Result
from reportgen.result.base import SMALLEST_GROUP
from reportgen.result.digits import percent, with_span
from reportgen.result.fairness import (
    GROUP_DISPARITY,
    MEASURE_NAMES,
    NEEDS_A_THRESHOLD,
    UNTESTED_DECISIONS,
    Disparity,
)
from reportgen.result.phrases import where
from reportgen.result.scores import Slice
from reportgen.result.unsettled import why_unsettled
from reportgen.stats.intervals.power import Doubt
from reportgen.wording import N_, _, listed, n_, sentences, with_figure

FIRM = 0.99
"""The confidence that a warning needs, whatever the audit's own is."""
RATIO_THAT_MATTERS = 0.8
"""A ratio of two rates matters below this, as in the four-fifths rule."""
GAP_THAT_MATTERS = 0.05
"""A difference between two rates must also be this large."""

_SENTENCES = {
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
    """Returns the smaller rate over the larger."""
    return min(first, second) / max(first, second) if max(first, second) > 0 else 1


def _parity(disparity: Disparity) -> float:
    """Returns the value at which the two groups are treated alike."""
    return 1.0 if disparity.is_ratio else 0.0


def _matters(disparity: Disparity, value: float) -> bool:
    """Returns whether the disparity would matter if it were `value`.

    A ratio must break the four-fifths rule, either way round. A gap must be large in itself, and break that
    rule in the two rates or in their complements.
    """
    if disparity.is_ratio:
        return _ratio(value, 1) < RATIO_THAT_MATTERS
    reference_rate = disparity.reference_rate.value or 0
    group_rate = min(max(reference_rate + value, 0), 1)
    worse_ratio = min(_ratio(group_rate, reference_rate), _ratio(1 - group_rate, 1 - reference_rate))
    return abs(value) >= GAP_THAT_MATTERS and worse_ratio < RATIO_THAT_MATTERS


def _could_matter(disparity: Disparity) -> bool:
    """Returns whether the interval fails to rule out a disparity that matters."""
    return (
        bool(disparity.unreliable)
        or not disparity.ends
        or any(_matters(disparity, end) for end in disparity.ends)
    )


def _clear_disparities(result: Result) -> list[Disparity]:
    """Returns the disparities that are both firm and large.

    Those in the decision itself come first, led by the least favoured group. The others follow by size.
    """
    clear = [
        disparity
        for disparity in result.fairness
        if not disparity.unreliable
        and firmly_excludes(disparity, _parity(disparity), result, FIRM, disparity.family)
        and _matters(disparity, disparity.value or 0)
    ]
    # A reference group that never gets the favourable decision leaves no ratio, but a gap all the same.
    clear += [
        disparity
        for disparity in result.fairness
        if disparity.is_ratio
        and disparity.value is None
        and (disparity.rate.low or 0) * RATIO_THAT_MATTERS > (disparity.reference_rate.high or 1)
    ]
    ratios = sorted(
        (disparity for disparity in clear if disparity.is_ratio),
        key=lambda disparity: math.inf if disparity.value is None else disparity.value,
    )
    return ratios + sorted(
        (disparity for disparity in clear if not disparity.is_ratio),
        key=lambda disparity: -abs(disparity.value or 0),
    )


def _sentence(disparity: Disparity, result: Result) -> str:
    """Returns a sentence that gives the group's rate and the reference group's."""
    return _(
        _SENTENCES[result.protected[0].favourable if disparity.is_ratio else disparity.measure],
        rate=percent(disparity.rate.value or 0),
        theirs=percent(disparity.reference_rate.value or 0),
        group=where(Slice(column=disparity.column, value=disparity.group)),
        reference=_("it is “{value}”", value=disparity.against),
    )


def _figure(disparity: Disparity) -> str:
    """Returns the name of the measure, and its value with the interval."""
    return f"{_(MEASURE_NAMES[disparity.measure])} {with_span(disparity, signed=not disparity.is_ratio)}"


def _rule_out(result: Result) -> None:
    """Raises Undecided unless a disparity that matters is ruled out for every group."""
    if result.has_idle_threshold:
        raise Undecided(_(UNTESTED_DECISIONS), Needs(other=_(NEEDS_A_THRESHOLD)))
    unsettled = [disparity for disparity in result.fairness if _could_matter(disparity)]
    if unsettled:
        # The reason names a clear difference if there is one.
        first = min(unsettled, key=lambda each: not each.clearly_differs_from(_parity(each)))
        group = Slice(column=first.column, value=first.group)
        doubts = [Doubt(each, partial(_matters, each), _parity(each), each.family) for each in unsettled]
        raise Undecided(
            why_unsettled(group, _(MEASURE_NAMES[first.measure]), first, _parity(first)),
            to_settle(doubts, result),
        )
    too_small = sum(column.too_small for column in result.protected)
    if too_small:
        raise Undecided(
            n_("{n} group has too few scored rows.", "{n} groups have too few scored rows.", too_small),
            Needs(other=_("Each group needs at least {n} scored {cases}.", n=SMALLEST_GROUP)),
        )


def _group_disparity(result: Result) -> Iterator[Concern]:
    """Yields one warning that leads with the gravest disparity, and names the other groups that have one."""
    clear = _clear_disparities(result)
    if not clear:
        _rule_out(result)
        return
    first = clear[0]
    groups = list(dict.fromkeys(Slice(column=disparity.column, value=disparity.group) for disparity in clear))
    of_same_group = [
        disparity
        for disparity in clear[1:]
        if (disparity.column, disparity.group) == (first.column, first.group)
    ]
    described = [first, *of_same_group[:1]]
    yield Concern(
        severity="warning",
        model=result.reviewed,
        message=sentences(
            *(_sentence(disparity, result) for disparity in described),
            len(groups) > 1
            and _("There are differences too where {others}.", others=listed(map(where, groups[1:]), 2)),
        ),
        advice=_(
            "Refer it to those responsible for the decision. The audit measures the difference; it does not "
            "say what causes it, or whether it is justified or lawful."
        ),
        evidence=sentences(
            _(
                "Against the reference group, allowing for the number of groups: {each}.",
                each=with_figure(f"{first.column} = {first.group}", listed(map(_figure, described))),
            ),
            len(clear) > len(described) and _("The other differences are under “Protected groups”."),
        ),
        slices=groups,
    )


RULES: tuple[Rule, ...] = (
    Rule(
        code=GROUP_DISPARITY,
        question=N_("Do the protected groups have similar selection and error rates?"),
        fires_when=(
            f"With --protected, a group differs from the reference at {FIRM:.0%}, adjusted for the number "
            f"of groups: in the rate of the favourable decision, by a ratio beyond {RATIO_THAT_MATTERS} "
            f"either way; or in recall, false positives or precision, by {GAP_THAT_MATTERS} and by that "
            "ratio in the rate or its complement."
        ),
        check=_group_disparity,
        applies=lambda result: bool(result.protected),
        undecided_when=(
            "An end of an interval is of that size, a rate is undefined, a group is too small, or the "
            "default threshold gives nearly every row the same decision."
        ),
        priority=Priority.OVERSIGHT,
    ),
)
