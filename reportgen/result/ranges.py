"""Records of whether predicted quantiles and ranges hold what they promise."""

from typing import Literal

from reportgen.result.base import Code, Interval, Part, Range, Record
from reportgen.result.scores import Slice

UNDERCOVERING_RANGE = Code("undercovering-range")
UNBOUNDED_RANGE = Code("unbounded-range")


class Held(Interval):
    """The share of true values inside a predicted range, or at or below a quantile."""

    levels: list[float]
    promised: float
    n: int
    adjusted: Range | None = None
    """For the number of such shares that are judged together."""
    strictly_below: Interval | None = None
    """For a quantile. Less than the value where truths equal it, as counts do; adjusted."""
    width: Interval | None = None
    when_sorted: Interval | None = None
    """The share that the range would hold with each row's quantiles sorted, where that differs."""
    slice: Slice | None = None
    size: Literal["smallest", "middle", "largest"] | None = None
    """The third of the predictions."""


class Ranges(Record):
    quantiles: list[Held]
    ranges: list[Held]
    """The widest first."""
    parts: list[Held]
    """The widest range, by the size of the prediction and by slice."""
    crossing: Interval
    """The share of rows where a higher quantile lies below a lower one."""
    unbounded: Interval | None = None
    """The share of rows with an infinite quantile, at a level other than 0 and 1."""


class RangesPart(Part):
    ranges: Ranges | None = None
