"""Records of whether predicted quantiles and ranges hold what they promise."""

from typing import Literal

from reportgen.result.base import Code, Interval, Part, Range, Record
from reportgen.result.scores import Slice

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
