"""Records of whether predicted quantiles and ranges hold what they promise."""

from typing import Literal

from reportgen.result.base import Code, Interval, Part, Range, Record
from reportgen.result.digits import percent, percent_span
from reportgen.result.phrases import where
from reportgen.result.scores import Slice
from reportgen.wording import N_, _

UNDERCOVERING_RANGE = Code("undercovering-range")
UNBOUNDED_RANGE = Code("unbounded-range")


class Held(Interval):
    """The share of true values inside a predicted range, or at or below a quantile."""

    levels: list[float]
    """These are the levels of the range's two quantiles, or of the one quantile."""
    promised: float
    """The levels promise this share."""
    n: int
    adjusted: Range | None = None
    """These ends allow for the number of such shares that are judged together."""
    strictly_below: Interval | None = None
    """For a quantile, this share lies strictly below it, with adjusted ends. It is less than the value where
    truths equal the quantile, as counts do."""
    width: Interval | None = None
    """This is the range's average width."""
    when_sorted: Interval | None = None
    """The range would hold this share with each row's quantiles sorted. It is set only where that differs."""
    slice: Slice | None = None
    size: Literal["smallest", "middle", "largest"] | None = None
    """If set, the figures are of this third of the predictions."""


class Ranges(Record):
    """How many true values each predicted quantile and range holds."""

    quantiles: list[Held]
    ranges: list[Held]
    """The widest range comes first."""
    parts: list[Held]
    """These are of the widest range, by the size of the prediction and by slice."""
    crossing: Interval
    """In this share of the rows, a higher quantile lies below a lower one."""
    unbounded: Interval | None = None
    """This share of the rows has an infinite quantile, at a level other than 0 and 1."""


class RangesPart(Part):
    """The result's fields on predicted quantiles and ranges."""

    ranges: Ranges | None = None


def range_name(held: Held) -> str:
    """Returns the name of a range or a quantile, or of the part of the rows that its figures are for."""
    levels = [percent(level, exact=True) for level in held.levels]
    if held.slice:
        return where(held.slice)
    if held.size:
        return _(_SIZES[held.size])
    if len(levels) == 1:
        return _("The {level} quantile", level=levels[0])
    return _("The range from {low} to {high}", low=levels[0], high=levels[1])


def holding(held: Held) -> str:
    """Returns a sentence on the share of the true values that a range or a quantile holds."""
    words = {"promised": percent(held.promised, exact=True), "share": percent_span(held)}
    claim = (
        _("Its {promised} range holds {share} of the true values", **words)
        if len(held.levels) > 1
        else _("Its {promised} quantile is at or above {share} of the true values", **words)
    )
    if held.slice:
        return _("{claim} where {where}.", claim=claim, where=where(held.slice))
    if held.size:
        return _("{claim} in {part}.", claim=claim, part=range_name(held))
    return _("{claim}.", claim=claim)


_SIZES = {
    "smallest": N_("the smallest third of the predictions"),
    "middle": N_("the middle third of the predictions"),
    "largest": N_("the largest third of the predictions"),
}
