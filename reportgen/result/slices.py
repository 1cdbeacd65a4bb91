"""Records of how the model does in the slices that the user named."""

from reportgen.result.base import Code, Interval, Outcome, Range, Record
from reportgen.result.scores import Estimate, Slice, Tallied, WithEstimates

WEAK_SLICE = Code("weak-slice")
SLICE_MISCALIBRATED = Code("slice-miscalibrated")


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


class SlicesPart(WithEstimates):
    slice_columns: list[SliceColumn] = []
    slice_gaps: list[SliceGap] = []
    slice_calibration: list[SliceCalibration] = []
    spreads: list[Spread] = []
