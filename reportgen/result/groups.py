"""Records of where the model fails: in slices that were asked for or found, and over time."""

from reportgen.result.base import Interval, Outcome, Range, Record
from reportgen.result.performance import Estimate, Slice, Tallied


class SliceColumn(Record):
    """What the slices of a --by column do not show."""

    column: str
    pooled: str | None = None
    """The slice that stands for several values."""
    not_shown: int = 0
    """Values that have enough rows for a figure, and no slice of their own."""
    estimates: list[Estimate] = []
    """Of those, for the metrics that are required in every slice."""
    too_small: int = 0
    """Values with too few scored rows for any figure, or with none."""
    largest_too_small: int = 0
    """In rows, scored or not."""
    is_cut_into_ranges: bool = False
    """It holds whole numbers, whose values are judged though its slices are ranges."""


class SliceGap(Interval):
    """The reviewed model's metric on a slice minus that elsewhere, adjusted for `family` slices."""

    metric: str
    slice: Slice
    n: int
    family: int
    outcome: Outcome | None
    inside: float | None = None
    outside: float | None = None
    """The metric on the slice, and on the other rows."""
    within_others: bool = False
    """`outside` is the mean of the other slices' own values, since pooling them would raise it."""
    expected: float | None = None
    """What the slice would score if the model were as sound there as elsewhere, given how hard it is."""
    has_one_score: bool = False
    """All its rows do, though other slices' vary: a fallback, which no difficulty excuses."""
    events: int | None = None
    """Its true cases."""


class SliceCalibration(Tallied):
    """Events over expected events in a slice; for numbers, the mean error."""

    metric: str
    slice: Slice


class Spread(Record):
    """How a metric varies between centres, beyond the luck of each one's rows."""

    column: str
    metric: str
    centres: int
    typical: float
    deviation: float
    """The standard deviation of the centres' true values."""
    at_a_new_one: Range
    """Where the true value at a new centre will lie, at the audit's confidence."""


class FoundSlice(Interval):
    """A weak slice from --search. The value and the interval allow for its having been searched for."""

    conditions: list[Slice]
    n: int
    metric: str
    apparent: float
    """The value before that correction."""
    outside: float
    expected: float
    """What rows with the same predictions score in general."""
    is_unexpected: bool
    """It is clearly worse than that too."""
    events: int | None = None
    expected_events: float | None = None


class Search(Record):
    columns: list[str]
    left_out: dict[str, str] = {}
    """Column to reason."""
    candidates: int
    could_miss: float | None = None
    """In a slice of a twentieth of the rows, an error up to this many times the usual one could go unseen."""


class Period(Interval):
    label: str
    """When it starts."""
    n: int


class Timeline(Record):
    metric: str
    periods: list[Period]
    shift: Interval
    """The later rows' metric minus the earlier rows'."""
    outcome: Outcome | None
    later_from: str | None = None
    """When the later rows start."""
    earlier: float | None = None
    later: float | None = None
    family: int = 1
    """The shift is the clearest of this many cuts, and its interval allows for that."""
