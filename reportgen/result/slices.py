"""Records of how the model does in the slices that the user named."""

from reportgen.result.base import Code, Interval, Outcome, Range, Record
from reportgen.result.scores import Estimate, Slice, Tallied, WithEstimates

WEAK_SLICE = Code("weak-slice")
SLICE_MISCALIBRATED = Code("slice-miscalibrated")


class SliceColumn(Record):
    """What the slices of a --by column do not show."""

    column: str
    pooled: str | None = None
    """This slice stands for several values."""
    not_shown: int = 0
    """This many values have enough rows for a figure, and no slice of their own."""
    estimates: list[Estimate] = []
    """These are those values' scores, on the metrics that are required in every slice."""
    too_small: int = 0
    """This many values have too few scored rows for any figure, or none."""
    largest_too_small: int = 0
    """The largest of those has this many rows, scored or not."""
    is_cut_into_ranges: bool = False
    """It holds whole numbers, whose values are judged though its slices are ranges."""


class SliceGap(Interval):
    """The reviewed model's metric on a slice minus that elsewhere, adjusted for `family` slices."""

    metric: str
    slice: Slice
    n: int
    family: int
    outcome: Outcome | None
    """It says whether the interval shows a clear difference, and is None where that cannot be judged."""
    inside: float | None = None
    """The slice has this score."""
    outside: float | None = None
    """The other rows have this score, but see `within_others`."""
    within_others: bool = False
    """`outside` is the mean of the other slices' own values, since pooling them would raise it."""
    expected: float | None = None
    """The slice would score this if the model were as sound there as elsewhere, given how hard it is."""
    has_one_score: bool = False
    """All its rows get one score, though other slices' vary. That is a fallback, which no difficulty
    excuses."""
    events: int | None = None
    """The slice has this many rows of the positive class."""
    is_band: bool = False
    """The slice is a band of the model's own score. Any model falls short there, so it has no `outcome`."""


class SliceCalibration(Tallied):
    """Observed over expected events in a slice, or for numbers the mean error there."""

    metric: str
    slice: Slice


class Spread(Record):
    """How a metric varies between centres, beyond the luck of each one's rows."""

    column: str
    metric: str
    centres: int
    typical: float
    """A typical centre has this value."""
    deviation: float
    """The centres' true values have this standard deviation."""
    at_a_new_one: Range
    """The true value at a new centre will lie in this range, at the audit's confidence."""


class SlicesPart(WithEstimates):
    """The result's fields on slices."""

    slice_columns: list[SliceColumn] = []
    slice_gaps: list[SliceGap] = []
    slice_calibration: list[SliceCalibration] = []
    spreads: list[Spread] = []
