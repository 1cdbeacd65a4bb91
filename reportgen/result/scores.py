"""Records that several topics share: a metric, a slice of the rows, and a score."""

from typing import Literal

from reportgen.result.base import Histogram, Interval, Part, Range, Record


class MetricInfo(Record):
    """A metric's names, its range, and which way is better."""

    name: str
    """Options and other records use this name, such as 'roc_auc'."""
    label: str
    """Tables show this name, such as 'ROC AUC'."""
    plain: str
    """Page one shows these words, such as 'Ranks a true case above a non-case'."""
    direction: Literal["higher", "lower"] | None
    """This way is better. It is None for a metric that is best at some value in between."""
    lowest: float | None = None
    highest: float | None = None
    perfect: float | None = None
    """This is the best score, if that is not a limit of the range."""
    given: Literal["labels", "scores", "numbers"] | None = None
    """For a user's own function, this is the kind of prediction that it received."""
    is_measure: bool = False
    """It is the mean of a column of marks, and has that column's name."""

    @property
    def sign(self) -> int:
        """Returns 1 or -1, such that a score times the sign is better when higher."""
        return 1 if self.direction == "higher" else -1

    @property
    def best(self) -> float:
        """Returns the score of a perfect model."""
        return (self.highest if self.direction == "higher" else self.lowest) or self.perfect or 0.0

    def shortfall(self, value: float) -> float:
        """Returns how far `value` is from a perfect score."""
        return abs(value - self.best)


class Slice(Record):
    """The rows in which one column has one value, or lies in one range."""

    column: str
    value: str


MISSING = "(missing)"
"""The value of the slice that holds a column's empty cells."""


class Estimate(Interval):
    """One model's score on one metric, over all the scored rows or one slice of them."""

    model: str
    metric: str
    slice: Slice | None = None
    """This is None for all the scored rows."""
    n: int
    """This many rows were scored."""
    histogram: Histogram | None = None
    """This shows the scores of the resamples. It is kept for the model under review on all rows."""


class Tallied(Interval):
    """What happened in some rows, against what was predicted.

    The value is observed over expected events (O/E), or for numbers the mean error.
    """

    label: str | None = None
    """Where there are several classes, this one's rows are the events."""
    n: int
    observed: float
    """This is the mean of the truth, by weight where there are weights."""
    predicted: float
    """This is the mean of the predictions, by weight where there are weights."""
    events: int | None = None
    """This many rows are events, without weights. For rates it is the total of the counts."""
    expected_events: float | None = None
    """The probabilities, or the rates times their exposures, add up to this, without weights. With censoring
    it counts only the events that would have been seen."""
    exposure: float | None = None
    """For rates, the rows have this much exposure, without weights."""
    actual_total: float | None = None
    """For rates, the counts or amounts add up to this, without weights."""
    typical_error: float | None = None
    """This is the mean absolute error. Only predicted numbers have one."""
    adjusted: Range | None = None
    """These ends allow for `family` groups of rows being judged together."""
    family: int = 1


class WithEstimates(Part):
    """The part of a topic that scores a model. The result has all such topics' estimates in one list."""

    estimates: list[Estimate] = []
    """Those without a slice are the scores that are judged; `judged` says of what."""
    fit_estimates: list[Estimate] = []
    """Where recipes are judged, these are the scores of one fit of each on the held-out rows."""
