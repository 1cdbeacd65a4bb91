"""Findings on predicted quantiles and ranges."""

from collections.abc import Iterator
from typing import NamedTuple

from reportgen.findings.common.rule import Concern, Rule, Undecided
from reportgen.findings.common.settling import to_settle
from reportgen.result.audit import Result
from reportgen.result.base import Interval
from reportgen.result.digits import percent, percent_span
from reportgen.result.ranges import UNBOUNDED_RANGE, UNDERCOVERING_RANGE, Held, holding, range_name
from reportgen.stats.intervals.power import Doubt
from reportgen.wording import N_, _, sentences

MISSES_THAT_MATTER, MISSES_IN_A_PART = 1.2, 1.5
"""A range must miss this many times the values that it allows itself: overall, and in a part of the rows."""
_ALLOWED_BY_A_FULL_RANGE = 0.01
"""A range from the 0 to the 1 quantile allows no misses at all. It is held to what a 99% range allows."""


def _allowed(held: Held) -> float:
    """Returns the share of the true values that may lie outside."""
    return (1 - held.promised) or _ALLOWED_BY_A_FULL_RANGE


class _Misses(NamedTuple):
    """The true values outside a range, as a multiple of those that it allows, with the interval's ends."""

    value: float
    low: float
    high: float


def _misses(held: Held) -> _Misses:
    """Returns the misses as a multiple of those allowed, and the ends of its interval.

    A lone low quantile is a floor, so it is missed from below.
    """
    if held.strictly_below and held.promised < 0.5:
        below = held.strictly_below
        low, high = below.ends or (0, 1)
        allowed = held.promised or _ALLOWED_BY_A_FULL_RANGE
        return _Misses((below.value or 0) / allowed, low / allowed, high / allowed)
    low, high = held.adjusted or (0, 1)
    allowed = _allowed(held)
    return _Misses((1 - (held.value or 0)) / allowed, (1 - high) / allowed, (1 - low) / allowed)


def _cause_and_remedy(worst: Held, crossing: Interval, limit: float) -> tuple[str, str]:
    """Returns the finding's message and advice. Quantiles that cross need sorting before any widening."""
    too_sure = sentences(_("The model is overconfident."), holding(worst))
    widen = _(
        "Widen the ranges until they hold on {cases} that the model has not seen, as conformal "
        "prediction does."
    )
    in_order = worst.when_sorted
    if in_order is None or in_order.value is None or in_order.value <= (worst.value or 0):
        return too_sure, widen
    cross = _("In {share} of {cases} the quantiles cross.", share=percent(crossing.value or 0))
    once_sorted = _("With the quantiles sorted, it holds {share}.", share=percent_span(in_order))
    sort = _("Sort each row's quantiles, so that a higher level never has a lower value, and audit again.")
    is_still_short = (1 - in_order.value) / _allowed(worst) >= limit and (in_order.high or 1) < worst.promised
    if is_still_short:
        return sentences(too_sure, cross, once_sorted), sentences(sort, widen)
    return sentences(cross, holding(worst), once_sorted), sort


def _undercovering_range(result: Result) -> Iterator[Concern]:
    """Yields a warning if a range holds too few true values, overall or else in a part of the rows."""
    assert result.ranges is not None
    overall = result.ranges.ranges or result.ranges.quantiles
    for ranges, limit in ((overall, MISSES_THAT_MATTER), (result.ranges.parts, MISSES_IN_A_PART)):
        short = [held for held in ranges if _falls_short(held, limit)]
        if short:
            worst = max(short, key=lambda held: _misses(held).low)
            message, advice = _cause_and_remedy(worst, result.ranges.crossing, limit)
            yield Concern(
                severity="warning",
                model=result.reviewed,
                message=message,
                advice=advice,
                evidence=" ".join(map(_figures, short[:5])),
                slices=[held.slice for held in short if held.slice],
            )
            return
    widest = overall[0]
    if widest.unreliable or _misses(widest).high >= MISSES_IN_A_PART:
        misses = _misses(widest)
        interval = Interval(
            value=misses.value, low=misses.low, high=misses.high, unreliable=widest.unreliable
        )
        doubt = Doubt(interval, lambda times: times >= MISSES_IN_A_PART, sound=1)
        raise Undecided(
            _("{range} holds {share}.", range=range_name(widest), share=percent_span(widest)),
            to_settle([doubt], result),
        )


def _falls_short(held: Held, limit: float) -> bool:
    """Returns whether the range clearly misses too many values, and by the estimate `limit` times as many."""
    misses = _misses(held)
    return misses.value >= limit and misses.low > 1 and not held.unreliable


def _figures(held: Held) -> str:
    """Returns a sentence that sets what the range holds against what it promises."""
    return _(
        "{range}: {share}, of {promised} promised.",
        range=range_name(held),
        share=percent_span(held),
        promised=percent(held.promised, exact=True),
    )


def _unbounded_range(result: Result) -> Iterator[Concern]:
    """Yields a warning if some predicted ranges have no end."""
    assert result.ranges is not None and result.ranges.unbounded is not None
    share = result.ranges.unbounded.value
    if share:
        yield Concern(
            severity="warning",
            model=result.reviewed,
            message=_(
                "In {share} of {cases} the range has no end, so its average width is infinite. Such a range "
                "holds the true value without saying where it is.",
                share=percent(share),
            ),
            advice=_(
                "Find out why some ranges have no end. Conformal prediction gives such ranges when it has "
                "too few {cases} to calibrate on."
            ),
            evidence=_(
                "A quantile is infinite in {share} of {cases}.", share=percent_span(result.ranges.unbounded)
            ),
        )


RULES: tuple[Rule, ...] = (
    Rule(
        code=UNDERCOVERING_RANGE,
        question=N_("Do the predicted ranges hold as many true values as they promise?"),
        fires_when=(
            f"A central range clearly misses more true values than it allows, and {MISSES_THAT_MATTER} "
            f"times as many by the estimate; or the widest misses {MISSES_IN_A_PART} times as many in a "
            "slice or a third of the predictions. The intervals allow for the number of ranges, and of "
            "parts."
        ),
        check=_undercovering_range,
        applies=lambda result: result.ranges is not None,
        undecided_when=f"The widest range could miss {MISSES_IN_A_PART} times as many overall.",
        labels="all",
    ),
    Rule(
        code=UNBOUNDED_RANGE,
        question=N_("Does every predicted range have an end?"),
        fires_when="In some row, a quantile at a level other than 0 or 1 is infinite.",
        check=_unbounded_range,
        applies=lambda result: result.ranges is not None and result.ranges.unbounded is not None,
    ),
)
