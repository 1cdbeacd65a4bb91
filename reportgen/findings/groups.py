"""Findings on whether the model does equally well across groups and over time."""

from collections.abc import Iterator
from functools import partial

from reportgen.findings.rule import CannotCheck, Concern, Rule, Undecided
from reportgen.findings.sizes import firmly_excludes, is_bounded, is_scored, plain_name
from reportgen.result.audit import Result
from reportgen.result.base import Interval
from reportgen.result.digits import decimals_for, number, span, with_span
from reportgen.result.performance import MetricInfo, SliceGap
from reportgen.wording import N_, _, listed, n_, quoted, rows, sentences

FIRM = 0.95
RELATIVE_GAP = 0.2
ABSOLUTE_GAP = 0.02
_MOST_NAMED = 3

_SHIFTS = {
    (True, True): N_("The model does worse from {time} on: its {what} went from {earlier} to {later}."),
    (True, False): N_("The model does better from {time} on: its {what} went from {earlier} to {later}."),
    (False, True): N_("The model may do worse from {time} on: its {what} went from {earlier} to {later}."),
    (False, False): N_("The model may do better from {time} on: its {what} went from {earlier} to {later}."),
}
"""By whether the shift is firm, and for the worse."""


def _matters(first: float | None, second: float | None, metric: MetricInfo, share: float = 1) -> bool:
    if first is None or second is None:
        return False
    better, worse = sorted(metric.shortfall(value) for value in (first, second))
    return worse - better >= share * max(RELATIVE_GAP * better, ABSOLUTE_GAP if is_bounded(metric) else 0)


def _is_firm(gap: Interval, result: Result, family: int) -> bool:
    return gap.unreliable is None and firmly_excludes(gap, 0, result, FIRM, family)


def _where(gap: SliceGap) -> str:
    return _("{column} is “{value}”", column=gap.slice.column, value=gap.slice.value)


def _could_matter(gap: Interval, other: float | None, metric: MetricInfo) -> bool:
    """Whether the worse end of a gap to `other` is a loss that matters."""
    if other is None or gap.ends is None or gap.unreliable:
        return True
    worst = min(gap.ends, key=lambda end: metric.sign * end)
    return metric.sign * worst < 0 and _matters(other, other + worst, metric)


def _rule_out_weak_slices(result: Result, metric: MetricInfo) -> None:
    if open_ := [gap for gap in result.slice_gaps if _could_matter(gap, gap.outside, metric)]:
        raise Undecided(
            _(
                "In {count:,} of {slices} the rows are too few to rule out a gap that matters, such as where "
                "{where}.",
                count=len(open_),
                slices=n_("{n} slice", "{n} slices", len(result.slice_gaps)),
                where=_where(open_[0]),
            )
        )
    for column in result.slice_columns:
        if not column.is_cut_into_ranges and (unseen := column.not_shown + column.too_small):
            raise Undecided(
                n_(
                    "{n} value of {column} had no slice of its own.",
                    "{n} values of {column} had no slice of their own.",
                    unseen,
                    column=quoted(column.column),
                )
            )


def _weak_slice(result: Result) -> Iterator[Concern]:
    gaps = [gap for gap in result.slice_gaps if gap.ends and gap.outcome]
    if not gaps:
        raise CannotCheck(
            _("No slice has an interval for its gap to the other rows, in a metric with a better side.")
        )
    metric = result.metric(gaps[0].metric)
    weak = [gap for gap in gaps if gap.outcome == "worse" and _matters(gap.inside, gap.outside, metric)]
    firm = [gap for gap in weak if _is_firm(gap, result, gap.family)]
    shown = sorted(firm or weak, key=lambda gap: -abs(gap.value or 0))
    if not shown:
        _rule_out_weak_slices(result, metric)
        return
    worst, decimals = shown[0], decimals_for(shown[0])
    where, size, what = _where(worst), rows(worst.n), plain_name(metric)
    there, elsewhere = number(worst.inside, decimals), number(worst.outside, decimals)
    others = listed(map(_where, shown[1:]), most=_MOST_NAMED - 1)
    if firm:
        message = sentences(
            _(
                "The model does worse where {where} ({size}): its {what} is {there} there and {elsewhere} "
                "elsewhere.",
                where=where,
                size=size,
                what=what,
                there=there,
                elsewhere=elsewhere,
            ),
            others and _("It also does worse where {others}.", others=others),
        )
    else:
        message = sentences(
            _(
                "The model may do worse where {where} ({size}): its {what} is {there} there and {elsewhere} "
                "elsewhere.",
                where=where,
                size=size,
                what=what,
                there=there,
                elsewhere=elsewhere,
            ),
            others and _("It may also do worse where {others}.", others=others),
        )
    each = listed(
        (f"{gap.slice.column} = {gap.slice.value}, {with_span(gap, signed=True)}" for gap in shown), 5
    )
    yield Concern(
        "warning" if firm else "note",
        result.reviewed,
        message,
        _(
            "Find out what is different about these cases. Until then, do not rely on the overall figures "
            "for them."
        )
        if firm
        else _("Collect more rows of this kind; the evidence is not yet firm."),
        _(
            "{label} minus that of the other rows, adjusted for {slices}: {each}.",
            label=metric.label,
            slices=n_("{n} slice", "{n} slices", worst.family),
            each=each,
        ),
    )


def _performance_shift(result: Result) -> Iterator[Concern]:
    timeline = result.timeline
    if timeline is None:
        raise CannotCheck(_("The scored rows cannot be cut into an earlier and a later part."))
    shift, metric = timeline.shift, result.metric(timeline.metric)
    if shift.ends is None or timeline.outcome is None:
        reason = shift.reason or _("the metric has no better side")
        raise CannotCheck(_("Earlier and later rows cannot be compared: {reason}.", reason=reason))
    matters = partial(_matters, timeline.earlier, timeline.later, metric)
    if timeline.outcome == "indistinguishable" or not matters(share=0.5):
        earlier = timeline.earlier or 0
        if shift.unreliable or any(_matters(earlier, earlier + end, metric) for end in shift.ends):
            raise Undecided(
                _(
                    "The change in {label} could be anything from {range}.",
                    label=metric.label,
                    range=span(shift, signed=True),
                )
            )
        return
    firm, worse = _is_firm(shift, result, timeline.family), timeline.outcome == "worse"
    earlier_text, later = (number(x, decimals_for(shift)) for x in (timeline.earlier, timeline.later))
    change, cuts = with_span(shift, signed=True), timeline.family
    yield Concern(
        "warning" if firm and worse and matters() else "note",
        result.reviewed,
        _(
            _SHIFTS[firm, worse],
            time=timeline.later_from,
            what=plain_name(metric),
            earlier=earlier_text,
            later=later,
        ),
        _(
            "Find out what changed in the cases or the data feed. Expect the later figure, not the overall "
            "one."
        ),
        _(
            "{label} of the later rows minus the earlier is {change}, adjusted for {cuts} cuts.",
            label=metric.label,
            change=change,
            cuts=cuts,
        )
        if cuts > 1
        else _("{label} of the later rows minus the earlier is {change}.", label=metric.label, change=change),
    )


_SIZE = (
    f"the worse side is {RELATIVE_GAP:.0%} further from a perfect score (and by {ABSOLUTE_GAP} or more, for "
    "a metric with a fixed range)"
)

RULES: tuple[Rule, ...] = (
    Rule(
        "weak-slice",
        N_("Does the model do about as well for every group of rows?"),
        "A slice's gap to the other rows in the headline, adjusted for the number of slices, lies wholly "
        f"on the worse side of zero, and {_SIZE}. A warning when the interval is reliable and "
        f"excludes zero at {FIRM:.0%} or more, else a note.",
        _weak_slice,
        lambda result: is_scored(result) and bool(result.slice_columns),
        undecided_when="The worse end of some slice's gap is of that size, or values were pooled or left "
        "out.",
    ),
    Rule(
        "performance-shift",
        N_("Does the model do about as well on later rows as on earlier ones?"),
        "With --time, the headline of the later half or the last fifth of the rows differs from that of "
        f"the rows before, adjusted for the two cuts, and {_SIZE}. A warning for a fall whose interval is "
        f"reliable and excludes zero at {FIRM:.0%} or more, else a note. Half that size also gives a note.",
        _performance_shift,
        lambda result: is_scored(result) and result.data.time is not None,
        undecided_when="An end of the change is of that size.",
    ),
)
