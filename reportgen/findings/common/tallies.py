"""Judges a tally, which sets what a model predicted for some rows against what happened in them."""

import math

from reportgen.findings.common.sizes import firmly_excludes
from reportgen.result.audit import Result
from reportgen.result.base import Interval
from reportgen.result.digits import percent
from reportgen.result.scores import Tallied
from reportgen.stats.intervals.power import Doubt
from reportgen.wording import _

FIRM = 0.997
"""The confidence that a warning needs, whatever the audit's own is."""

RATIO_THAT_MATTERS = 1.2
"""It matters if an outcome is this many times as common, or as rare, as expected."""

SHARE_OF_THE_MEAN, SHARE_OF_THE_ERROR = 0.1, 0.5
"""A mean error matters from this share of the mean truth, or of the mean absolute error."""

FEWEST_UNFORESEEN = 3
"""Where every probability is exactly 0, which may be a rounded one, this many events are clearly too many."""

_UNITS_IN_A_CELL = 10
"""Truths that are so many times their predictions may be totals over many units of exposure."""


def risk_ratio(tally: Tallied, ratio: float) -> float:
    """Returns the factor by which the event, or else its absence, is most off if O/E is `ratio`.

    O/E is observed over expected events. Both outcomes count: 98% where 99% was stated is an O/E near 1, but
    the other outcome is then twice as common as expected.
    """
    happened, stated = min(ratio * tally.predicted, 1), tally.predicted
    return max(_factor_between(happened, stated), _factor_between(1 - happened, 1 - stated))


def _factor_between(first: float, second: float) -> float:
    """Returns the larger share over the smaller."""
    smaller, larger = sorted((first, second))
    if smaller:
        return larger / smaller
    return math.inf if larger else 1


def size_of_miss(tally: Tallied, value: float | None, result: Result) -> float:
    """Returns the size of an O/E or a mean error of `value`, on a scale where it matters from 1 up."""
    if value is None:
        return math.inf
    if tally.exposure is not None:
        return (_factor_between(value, 1) - 1) / SHARE_OF_THE_MEAN
    if tally.typical_error is None:  # only predicted numbers have one, so `value` is an O/E
        return (risk_ratio(tally, value) - 1) / (RATIO_THAT_MATTERS - 1)
    least = SHARE_OF_THE_ERROR * tally.typical_error
    if is_amount(result) and tally.observed:
        least = min(least, SHARE_OF_THE_MEAN * tally.observed)
    return abs(value) / least if least else 0.0


def is_amount(result: Result) -> bool:
    """Returns whether the truth is never negative, so that an error can be told as a share of its mean."""
    return bool(result.rates or (result.residuals and result.residuals.is_amount))


def _may_lack_exposure(result: Result) -> bool:
    """Returns whether the truths look like counts, or like cells' totals beside rates for one unit."""
    record = result.residuals
    if record is None or record.is_count or record.overall is None:
        return bool(record and record.is_count)
    largest_rate = min(1, record.overall.observed / _UNITS_IN_A_CELL)
    return record.is_amount and 0 < record.overall.predicted < largest_rate


def if_rates(result: Result) -> str | None:
    """Returns a sentence for counts that were audited as plain numbers, and may have had an exposure."""
    if not _may_lack_exposure(result):
        return None
    return _(
        "If the rows were counted over an exposure, such as years of cover, audit the predicted rates with "
        "it (--exposure): without it this finding may not hold."
    )


def unless_rates(result: Result, *, in_a_slice: bool = False) -> str | None:
    """Returns a caveat if the predictions of counts are off in level, as rates without their exposure are.

    A slice that is off needs it even where the whole is right, since its exposure may differ.
    """
    overall = result.residuals.overall if result.residuals else None
    if not (overall and _may_lack_exposure(result) and (in_a_slice or is_clearly_off(overall, result, FIRM))):
        return None
    return _(
        "That takes them for expected counts; if they are rates, such as claims a year, it does not hold."
    )


def ideal_value(tally: Tallied) -> float:
    """Returns 1 for an O/E, and 0 for a mean error."""
    return 1.0 if tally.typical_error is None else 0.0


def is_clearly_off(tally: Tallied, result: Result, confidence: float, ideal: float | None = None) -> bool:
    """Returns whether the tally differs from `ideal` beyond chance, allowing for its family.

    By default the ideal is a perfect match of predictions and outcomes.
    """
    if tally.expected_events == 0:
        return (tally.events or 0) >= FEWEST_UNFORESEEN
    low, high = tally.adjusted or (None, None)
    ideal = ideal_value(tally) if ideal is None else ideal
    adjusted = Interval(value=tally.value, low=low, high=high)
    return not tally.unreliable and firmly_excludes(adjusted, ideal, result, confidence, tally.family)


def could_be_off(tally: Tallied, result: Result) -> bool:
    """Returns whether the interval fails to rule out a miss that matters."""
    return (
        not tally.ends
        or bool(tally.unreliable)
        or any(size_of_miss(tally, end, result) >= 1 for end in tally.ends)
    )


def doubt_about(tally: Tallied, result: Result) -> Doubt:
    """Returns the doubt that the tally leaves, from which the rows that would settle it follow."""
    return Doubt(tally, lambda value: size_of_miss(tally, value, result) >= 1, ideal_value(tally))


def how_far_off(tally: Tallied, result: Result) -> str:
    """Returns words such as 'too low' or '12% too high'."""
    is_low = tally.predicted < tally.observed
    if not (is_amount(result) and tally.observed):
        return _("too low") if is_low else _("too high")
    share = percent(abs(tally.predicted / tally.observed - 1))
    return _("{share} too low", share=share) if is_low else _("{share} too high", share=share)


MEAN_ERROR_THAT_MATTERS = (
    f"{SHARE_OF_THE_ERROR:.0%} of the mean absolute error, or, where no truth is negative, "
    f"{SHARE_OF_THE_MEAN:.0%} of the mean truth; for rates, O/E is off by a factor of "
    f"{1 + SHARE_OF_THE_MEAN:g}"
)
"""The test of `size_of_miss` for numbers in words, for docs/findings.md."""
