"""Records of the choice between models, and of what would improve one."""

from typing import Literal

from reportgen.result.base import Curve, Interval, Outcome, Record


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


class MoreData(Record):
    model: str
    metric: str
    outcome: Literal["helps", "little", "unclear"]
    gain: Interval = Interval(value=None)
    """The share of the distance from a perfect score that four times the rows would take off, projected."""
    curve: Curve | None = None
    """The metric by training rows."""


class Remedy(Record):
    """A change that was measured to help a recipe. All of a recipe's are shares of the same loss."""

    model: str
    change: Literal["more data", "bagging", "a flexible model"]
    saves: float


class FoldScores(Record):
    model: str
    metric: str
    values: list[float | None]


class Folds(Record):
    """Predictions from cross-validation."""

    columns: list[str]
    labels: list[str]
    repeats: float
    """Predictions of a case, on average."""
    scores: list[FoldScores]
