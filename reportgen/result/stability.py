"""Records of what refitting a recipe on resampled training sets shows."""

from typing import Literal

from reportgen.result.base import Histogram, Interval, Outcome, Range, Record

Loss = Literal["squared", "zero_one", "brier", "log"]


class RefitScore(Record):
    model: str
    metric: str
    apparent: float | None
    oob_mean: float | None
    oob_range: Range | None
    """2.5% to 97.5% across refits: a spread, not a confidence interval."""
    point632: float | None
    point632_plus: float | None
    bagged: float | None = None
    """The score of each row's averaged out-of-bag prediction."""
    expected: Interval | None = None
    """Corrected resampled-t interval for the recipe's expected score."""
    holdout_mean: float | None = None
    holdout_range: Range | None = None
    histogram: Histogram | None = None
    """Of out-of-bag scores; under a time order, of holdout scores."""
    skipped_rounds: int = 0
    reason: str | None = None


class Decomposition(Record):
    """total = bias + net_variance. The bias includes the noise."""

    model: str
    loss: Loss
    total: float | None
    bias: float | None
    variance: float | None
    net_variance: float | None
    data_variance: float | None = None
    seed_variance: float | None = None
    reason: str | None = None


class RefitComparison(Interval):
    """`model` minus `against` on the same training sets; the interval is a corrected resampled t."""

    model: str
    against: str
    metric: str
    outcome: Outcome | None
    histogram: Histogram | None = None
    win_share: float | None = None
    spread_ratio: Interval | None = None


class TrainingRow(Record):
    row: int
    effect: float
    """Mean score with the row in the bag, less that without it."""


class CurvePoint(Record):
    label: str
    total: float
    bias: float
    net_variance: float
    score: float | None


class BiasVarianceCurve(Record):
    over: str
    """'training rows', or a parameter's name."""
    loss: Loss
    metric: str
    points: list[CurvePoint]


class RecipeStudy(Record):
    """How one recipe's refits went, and what they say beyond the scores."""

    model: str
    requested: int
    made: int
    failed: int = 0
    first_error: str | None = None
    warnings: list[str] = []
    scheme: str
    """In words, how the training sets were drawn."""
    in_bag_share: float
    in_bag_theory: float
    instability: Histogram | None = None
    """Rows by how often their label flips across refits; for regression, by their predictions' deviation."""
    training_rows: list[TrainingRow] = []
    curves: list[BiasVarianceCurve] = []


class Stability(Record):
    recipes: list[RecipeStudy]
    comparisons: list[RefitComparison] = []
