"""Records of what refitting a recipe on resampled training sets shows."""

from typing import Literal

from reportgen.result.base import Code, Curve, Histogram, Interval, Outcome, Part, Range, Record

HIGH_BIAS = Code("high-bias")
HIGH_VARIANCE = Code("high-variance")
OVERFITTING = Code("overfitting")
FAILED_REFITS = Code("failed-refits")
REFITS_CUT_SHORT = Code("refits-cut-short")

Loss = Literal["squared", "zero_one", "brier", "log"]
MeasuredOn = Literal["held-out rows", "out-of-bag rows", "repeated folds"]
TRAINING_ROWS = "training rows"
"""What a learning curve runs over, where others name a parameter."""


class RefitScore(Record):
    model: str
    metric: str
    apparent: float | None
    oob_mean: float | None
    oob_range: Range | None
    """2.5% to 97.5% across refits: a spread, not a confidence interval."""
    point632: float | None
    point632_plus: float | None
    leave_one_out: float | None = None
    """The leave-one-out bootstrap, from which .632 and .632+ are made."""
    no_information: float | None = None
    """The score of the same predictions paired with the truths at random."""
    bagged: float | None = None
    """The score of each row's averaged out-of-bag prediction."""
    expected: Interval | None = None
    """Corrected resampled-t interval for the recipe's expected score."""
    holdout_mean: float | None = None
    holdout_range: Range | None = None
    histogram: Histogram | None = None
    """Of out-of-bag scores; under a time order, of holdout scores."""
    moves: float | None = None
    """Half the width of `holdout_range`: how far another training sample moves the score."""
    out_of_bag: list[float | None] = []
    held_out: list[float | None] = []
    """Each refit's scores."""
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
    """With `data_variance`, the two parts of `variance`; only when the model's seed was varied."""
    measured_on: MeasuredOn | None = None
    reason: str | None = None


class RefitComparison(Interval):
    """`model` minus `against` on the same training sets; the interval is a corrected resampled t."""

    model: str
    against: str
    metric: str
    outcome: Outcome | None
    histogram: Histogram | None = None
    """Of the differences, refit by refit."""
    win_share: float | None = None
    """Share of refits in which `model` is the better; ties count half."""
    spread_ratio: Interval | None = None
    """Standard deviation of `model`'s scores across refits over that of `against`; below 1 is steadier."""


class TrainingRow(Record):
    row: int
    effect: float
    """Mean loss (`RecipeStudy.training_rows_loss`) on other rows with this row in the bag, less that without
    it: above zero, the row does harm. Under clusters the row stands for its whole cluster."""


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


class Saving(Record):
    """What some change to a recipe would take off a loss, measured on rows that neither side trained on."""

    loss: Loss | Literal["ranking"]
    """'ranking' is 1 - ROC AUC."""
    before: float
    after: float
    saved: Interval
    """before - after."""
    trivial: float
    """The loss of a model that ignores its input."""


class ReferenceModel(Record):
    """A flexible model on the same columns and rows. If it beats the recipe's bias, that is not noise."""

    description: str
    over_bias: list[Saving] = []
    """Against the average of the recipe's refits, which is free of their variance."""
    over_total: Saving | None = None
    """Against single refits."""
    reason: str | None = None


class Overfit(Record):
    """One fit's score on its own training rows, beside what the recipe scores on rows it has not seen."""

    metric: str
    training: float
    unseen: Interval
    no_information: float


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
    training_rows_loss: Loss | None = None
    curves: list[BiasVarianceCurve] = []
    stopped_early: bool = False
    """The time budget ran out."""
    fit_hung: bool = False
    """It ran out during a fit that took far longer than the first."""
    copies_rows: bool = True
    """A training set can hold several copies of a row."""
    from_folds: bool = False
    """Nothing was refitted: these are repeats of the user's cross-validation."""
    is_bagged: bool = False
    savings_on: MeasuredOn | None = None
    inner_validation: str | None = None
    """The part of the recipe that splits its training rows again, such as 'GridSearchCV'."""
    bagging: list[Saving] = []
    """From single refits to their average: the net variance."""
    reference: ReferenceModel | None = None
    overfit: Overfit | None = None


class Stability(Record):
    recipes: list[RecipeStudy]
    comparisons: list[RefitComparison] = []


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


class StabilityPart(Part):
    refits: list[RefitScore] = []
    decompositions: list[Decomposition] = []
    stability: Stability | None = None
    more_data: list[MoreData] = []
    remedies: list[Remedy] = []
    """For each recipe, the most helpful first."""
