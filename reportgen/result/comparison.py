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
    """It says whether the interval shows a clear difference, and is None where that cannot be judged."""
    family: int = 1
    largest_possible: float | None = None
    """The interval allows a difference of up to this size."""
    rows_to_settle: int | None = None
    """If the two are not told apart, about this many rows in all would do so."""
    p_value: float | None = None
    """This is two-sided, and adjusted as the interval is. It is under 1 − confidence exactly when that
    excludes zero."""


class Ranked(Interval):
    """One model's score, as an entry in the ranking."""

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
    """These models are chosen when all the rows choose."""
    metric: str
    by: Literal["mean", "vote"]
    """Their predictions are joined in this way."""
    gain: Interval
    """This is its score less the leader's."""
    outcome: Outcome | None


class Agreement(Record):
    """The shares of the rows that every model gets wrong, and that every model gets right."""

    all_wrong: Interval
    all_right: Interval


class ComparisonPart(WithEstimates):
    """The result's fields on the choice between models."""

    comparisons: list[Comparison] = []
    ranking: list[Ranked] = []
    """The best model comes first."""
    leader: Leader | None = None
    combination: Combination | None = None
    agreement: Agreement | None = None
