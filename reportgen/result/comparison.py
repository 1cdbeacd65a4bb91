"""Records of the choice between models."""

from typing import Literal

from reportgen.result.base import Interval, Outcome, Record
from reportgen.result.scores import WithEstimates


class Comparison(Interval):
    """`model` minus `against`, on the same resamples. The interval is adjusted for `family` comparisons."""

    model: str
    against: str
    metric: str
    outcome: Outcome | None
    family: int = 1
    largest_possible: float | None = None
    rows_to_settle: int | None = None
    p_value: float | None = None
    """Two-sided, and adjusted as the interval is: under 1 − confidence exactly when that excludes zero."""


class Ranked(Interval):
    model: str
    metric: str
    could_be_best: bool
    """No other model is clearly better, allowing for their number."""


class Leader(Interval):
    """The first of the ranking, with its score corrected for having been picked."""

    model: str
    metric: str
    optimism: float
    from_refits: bool = False
    """The ranking is of recipes' expected scores, and not of single fits on the held-out rows."""


class Combination(Interval):
    """The score of a few models together. Each half of the rows is scored by the set that the other chose."""

    members: list[str]
    """Those that all the rows choose."""
    metric: str
    by: Literal["mean", "vote"]
    gain: Interval
    """Its score less the leader's."""
    outcome: Outcome | None


class Agreement(Record):
    """Shares of the rows."""

    all_wrong: Interval
    all_right: Interval


class ComparisonPart(WithEstimates):
    comparisons: list[Comparison] = []
    ranking: list[Ranked] = []
    leader: Leader | None = None
    combination: Combination | None = None
    agreement: Agreement | None = None
