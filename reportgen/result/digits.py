"""Numbers as text, with no more digits than their interval supports."""

import math

from reportgen.result.base import Interval, Range
from reportgen.wording import _

_PLAIN_FIGURES = 3
_SMALLEST_PLAIN, _LARGEST_PLAIN = 1e-5, 1e12
"""Numbers outside this range are written with an exponent."""
_MOST_DIGITS = 15
"""A float holds no more digits than this reliably."""
_NEAR_ONE = 3


def decimals_for(interval: Interval) -> int:
    """Returns the decimal places that give the interval's width two figures, or one if it starts with 7 to 9.

    A score within ±1 always has two, and so has a slope or a ratio near 1. Up to two places are added where
    rounding would mislead: an imperfect score printed as 1, or a number that clears zero printed as 0.
    """
    if interval.is_infinite:
        return 2  # for the figures beside it
    value = interval.value or 0.0
    low, high = interval.ends or (value, value)
    width = high - low
    if not 0 < width < math.inf:
        return three_figures(value) if value else 2  # a zero, or no value, says nothing of those beside it
    decimals = -math.floor(math.log10(width) - math.log10(7))
    if low >= -1 and (high <= 1 or (value > 0 and high <= _NEAR_ONE)):
        decimals = max(decimals, 2)
    clear_of_zero = [x for x in (low, value, high) if x] if low >= 0 or high <= 0 else []
    for places in (decimals, decimals + 1):
        looks_perfect = high <= 1 and value < 1 and round(value, places) == 1
        if not looks_perfect and all(round(x, places) for x in clear_of_zero):
            return places
    return decimals + 2


def beside(value: float | None, interval: Interval) -> str:
    """Returns another model's score as text, with the decimals of the interval that it stands beside.

    A far smaller number would be rounded away by a wide interval, so it keeps two figures or two decimals.
    """
    decimals = decimals_for(interval)
    if value:
        for_two_figures = 1 - math.floor(math.log10(abs(value)))
        decimals = max(decimals, min(for_two_figures, 2))
    return number(value, decimals)


def three_figures(value: float) -> int:
    """Returns the decimal places that show three figures of `value`, and below 10,000 all its whole
    digits."""
    if not value:
        return 0
    decimals = _PLAIN_FIGURES - 1 - math.floor(math.log10(abs(value)))
    return max(0, decimals) if abs(value) < 10_000 else decimals


def number(value: float | None, decimals: int | None = None, *, signed: bool = False) -> str:
    """Returns `value` as text with a real minus sign, to three figures unless `decimals` is given."""
    if value is None:
        return _("n/a")
    decimals = three_figures(value) if decimals is None else decimals
    rounded = round(value, decimals)
    if rounded and not _SMALLEST_PLAIN <= abs(rounded) < _LARGEST_PLAIN:
        figures = min(_MOST_DIGITS, max(0, decimals + math.floor(math.log10(abs(rounded)))))
        text = f"{abs(rounded):.{figures}e}"
    else:
        text = f"{abs(rounded):,.{min(_MOST_DIGITS, max(0, decimals))}f}"
    if rounded < 0:
        return "−" + text
    return "+" + text if signed and rounded > 0 else text


def two_figures(value: float, *, signed: bool = False) -> str:
    """Returns `value` to two figures, for amounts whose size matters and whose digits do not."""
    return number(value, 1 - math.floor(math.log10(abs(value))) if value else 0, signed=signed)


def p_value(p: float) -> str:
    """Returns text such as 'p = 0.012' or 'p < 0.001'."""
    return "p < 0.001" if p < 0.001 else f"p = {number(p, 3 if p < 0.1 else 2)}"


def span(interval: Interval, *, signed: bool = False) -> str:
    """Returns the ends as text, such as '0.81 to 0.93'."""
    if interval.ends is None:
        return _("no interval")
    return from_to(interval.ends, decimals_for(interval), signed=signed)


def with_span(interval: Interval, *, signed: bool = False) -> str:
    """Returns the value and the ends as text, such as '0.88 (0.81 to 0.93)'."""
    if interval.is_infinite:
        return _("infinite")
    return (
        f"{number(interval.value, decimals_for(interval), signed=signed)} ({span(interval, signed=signed)})"
    )


def percent(share: float, *, exact: bool = False) -> str:
    """Returns a share as a percentage that never rounds to 0% or 100% unless it is.

    `exact` keeps the digits of a level that the user chose, such as 97.5%.
    """
    nearest_edge = 100 * min(abs(share), abs(1 - share))
    # Two figures of the distance to 0% or 100%, whichever is nearer, in at most six decimals.
    decimals = min(6, max(0, 1 - math.floor(math.log10(nearest_edge)))) if nearest_edge else 0
    text = number(100 * share, max(decimals, 4) if exact else decimals)
    if "." in text and "e" not in text:
        text = text.rstrip("0").rstrip(".")
    return text + "%"


def percent_span(interval: Interval) -> str:
    """Returns a share and its ends as text, such as '46% (43 to 49)'."""
    places = max(decimals_for(interval) - 2, 0)  # a percentage moves the point by two places
    ends = (
        from_to((100 * interval.ends[0], 100 * interval.ends[1]), places)
        if interval.ends
        else _("no interval")
    )
    return f"{number(100 * (interval.value or 0), places)}% ({ends})"


def expected(events: float) -> str:
    """Returns an expected number of events as text, with decimals only where it is small."""
    if events < 0.1:
        return number(events, 2)
    return number(events, 1 if events < 10 else 0)


def from_to(ends: Range, decimals: int | None, *, signed: bool = False) -> str:
    """Returns a range as text, such as '3 to 5'."""
    low, high = (number(end, decimals, signed=signed) for end in ends)
    return _("{low} to {high}", low=low, high=high)
