"""Records that several topics share: a metric, a slice of the rows, and a score."""

from typing import Literal

from reportgen.result.base import Histogram, Interval, Part, Range, Record


class MetricInfo(Record):
    name: str
    label: str
    """For tables: 'ROC AUC'."""
    plain: str
    """For page one: 'Ranks a true case above a non-case'."""
    direction: Literal["higher", "lower"] | None
    """Which way is better."""
    lowest: float | None = None
    highest: float | None = None
    perfect: float | None = None
    """The best score, if that is not a limit of the range."""
    given: Literal["labels", "scores", "numbers"] | None = None
    """What a user's own function received."""

    @property
    def sign(self) -> int:
        """Times a score, it makes higher better."""
        return 1 if self.direction == "higher" else -1

    @property
    def best(self) -> float:
        return (self.highest if self.direction == "higher" else self.lowest) or self.perfect or 0.0

    def shortfall(self, value: float) -> float:
        """The distance from a perfect score."""
        return abs(value - self.best)


class Slice(Record):
    column: str
    value: str


MISSING = "(missing)"


class Estimate(Interval):
    model: str
    metric: str
    slice: Slice | None = None
    n: int
    histogram: Histogram | None = None
    """Of the resamples; kept for the model under review on all rows."""


class Tallied(Interval):
    """What happened in some rows against what was predicted: O/E, or for numbers the mean error."""

    label: str | None = None
    """The class whose rows are the events, where there are several."""
    n: int
    observed: float
    predicted: float
    """The means of the truth and of the prediction; by weight, where there are weights."""
    events: int | None = None
    expected_events: float | None = None
    """Among the rows as they are, without weights."""
    typical_error: float | None = None
    """For numbers, the mean absolute error."""
    adjusted: Range | None = None
    """The interval that allows for `family` groups of rows."""
    family: int = 1


class WithEstimates(Part):
    """The part of a topic that scores a model. The result has all such topics' estimates in one list."""

    estimates: list[Estimate] = []
