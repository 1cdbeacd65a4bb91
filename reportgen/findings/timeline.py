"""Findings on whether the model does equally well over time."""

from collections.abc import Iterator
from functools import partial

from reportgen.findings.common.rule import CannotCheck, Concern, Rule, Undecided
from reportgen.findings.common.settling import to_settle
from reportgen.findings.common.sizes import (
    GAP_THAT_MATTERS,
    firmly_excludes,
    gap_matters,
    is_scored,
    plain_name,
)
from reportgen.result.audit import Result
from reportgen.result.digits import decimals_for, number, span, with_span
from reportgen.result.timeline import PERFORMANCE_SHIFT
from reportgen.stats.intervals.power import Doubt
from reportgen.wording import N_, _

FIRM = 0.95
"""The confidence that a warning needs, whatever the audit's own is."""

_SHIFTS = {
    (True, True): N_("The model does worse from {time} on: its {what} went from {earlier} to {later}."),
    (True, False): N_("The model does better from {time} on: its {what} went from {earlier} to {later}."),
    (False, True): N_("The model may do worse from {time} on: its {what} went from {earlier} to {later}."),
    (False, False): N_("The model may do better from {time} on: its {what} went from {earlier} to {later}."),
}
"""The messages, by whether the shift is firm and whether it is for the worse."""


def _performance_shift(result: Result) -> Iterator[Concern]:
    """Yields a concern if the later rows score differently from the earlier ones. Only a firm fall warns."""
    timeline = result.timeline
    if timeline is None:
        raise CannotCheck(_("The scored {cases} cannot be cut into an earlier and a later part."))
    shift, metric = timeline.shift, result.metric(timeline.metric)
    if shift.ends is None or timeline.outcome is None:
        reason = shift.reason or _("the metric has no better side")
        raise CannotCheck(_("Earlier and later {cases} cannot be compared: {reason}.", reason=reason))
    matters = partial(gap_matters, timeline.earlier, timeline.later, metric)
    # A clear shift of half the size that matters is enough for a note.
    if timeline.outcome == "indistinguishable" or not matters(share=0.5):
        earlier = timeline.earlier or 0
        doubt = Doubt(
            shift,
            lambda value: gap_matters(earlier, earlier + value, metric),
            sound=0,
            family=timeline.family,
        )
        if shift.unreliable or any(map(doubt.matters, shift.ends)):
            raise Undecided(
                _(
                    "The change in {label} could be anything from {range}.",
                    label=metric.label,
                    range=span(shift, signed=True),
                ),
                to_settle([doubt], result),
            )
        return
    firm = not shift.unreliable and firmly_excludes(shift, 0, result, FIRM, timeline.family)
    worse = timeline.outcome == "worse"
    earlier_text, later = (number(x, decimals_for(shift)) for x in (timeline.earlier, timeline.later))
    change, cuts = with_span(shift, signed=True), timeline.family
    yield Concern(
        severity="warning" if firm and worse and matters() else "note",
        model=result.reviewed,
        message=_(
            _SHIFTS[firm, worse],
            time=timeline.later_from,
            what=plain_name(metric),
            earlier=earlier_text,
            later=later,
        ),
        advice=_(
            "Find out what changed in the cases or the data feed. Expect the later figure, not the overall "
            "one."
        ),
        evidence=_(
            "{label} of the later {cases} minus the earlier is {change}, adjusted for {cuts} cuts.",
            label=metric.label,
            change=change,
            cuts=cuts,
        )
        if cuts > 1
        else _(
            "{label} of the later {cases} minus the earlier is {change}.", label=metric.label, change=change
        ),
    )


RULES: tuple[Rule, ...] = (
    Rule(
        code=PERFORMANCE_SHIFT,
        question=N_("Does the model do about as well on later {cases} as on earlier ones?"),
        fires_when=(
            "With --time, the headline of the later half or the last fifth of the rows differs from that "
            f"of the rows before, adjusted for the two cuts, and {GAP_THAT_MATTERS}. A warning for a fall "
            f"whose interval is reliable and excludes zero at {FIRM:.0%} or more, else a note. Half that "
            "size also gives a note."
        ),
        check=_performance_shift,
        applies=lambda result: is_scored(result) and result.data.time is not None,
        undecided_when="An end of the change is of that size.",
    ),
)
