"""Records of item scores, of several labels a row, and of predicted ranges."""

from typing import Literal

from reportgen.result.base import Interval, Outcome, Range, Record
from reportgen.result.performance import Slice


class SolvedApart(Record):
    """Items that one of two systems solves and the other does not."""

    against: str
    only_reviewed: int
    only_other: int


class Teamwork(Interval):
    """The mean score of several systems used together."""

    way: Literal["vote", "routing", "hindsight"]
    members: list[str] = []
    column: str | None = None
    """By whose value the items are routed."""
    gain: Interval
    """Over the best single system."""
    outcome: Outcome | None


class Items(Record):
    is_right_or_wrong: bool
    samples: tuple[int, int]
    """The fewest and the most that an item has."""
    sampling_share: float | None = None
    """Of the variance of the reviewed system's score; the rest comes from which items were chosen."""
    solved_by_none: int | None = None
    """In any sample."""
    solved_by_all: int | None = None
    """In every sample."""
    apart: list[SolvedApart] = []
    teamwork: list[Teamwork] = []


class LabelScores(Record):
    label: str
    n: int
    """The rows that have it."""
    precision: Interval
    recall: Interval
    f1: Interval
    auc: Interval | None = None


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


class LastValue(Record):
    """The model against repeating the series' previous value, on the rows that have one."""

    metric: str
    rows: int
    naive: float
    own: float
    lead: Interval
    outcome: Outcome | None
    series: str | None = None
