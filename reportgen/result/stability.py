"""Records of what refitting a recipe on resampled training sets shows.

A recipe is an estimator before it is fitted. A training set is also called a bag, and the rows that it leaves
out are out of bag.
"""

from typing import Literal

from reportgen.result.base import Code, Curve, Histogram, Interval, Outcome, Part, Range, Record
from reportgen.wording import N_

HIGH_BIAS = Code("high-bias")
HIGH_VARIANCE = Code("high-variance")
OVERFITTING = Code("overfitting")
FAILED_REFITS = Code("failed-refits")
REFITS_CUT_SHORT = Code("refits-cut-short")

Loss = Literal["squared", "zero_one", "brier", "log"]
MeasuredOn = Literal["held-out rows", "out-of-bag rows", "repeated folds", "training runs"]
TRAINING_ROWS = "training rows"
"""What a learning curve runs over, where others name a parameter."""


class RefitScore(Record):
    """A recipe's scores on one metric, across its refits."""

    model: str
    metric: str
    apparent: float | None
    """One fit has this score on its own training rows."""
    oob_mean: float | None
    """The refits have this mean score on their out-of-bag rows."""
    oob_range: Range | None
    """Those scores run from 2.5% to 97.5% over this range. It is a spread, not a confidence interval."""
    point632: float | None
    """This is the .632 estimate of Efron (1983)."""
    point632_plus: float | None
    """This is the .632+ estimate of Efron and Tibshirani (1997)."""
    leave_one_out: float | None = None
    """This is the leave-one-out bootstrap, from which .632 and .632+ are made."""
    no_information: float | None = None
    """The same predictions have this score when paired with the truths at random."""
    bagged: float | None = None
    """Each row's averaged out-of-bag prediction gives this score."""
    expected: Interval | None = None
    """This is the recipe's expected score, from repeated cross-validation."""
    holdout_mean: float | None = None
    """The refits have this mean score on the held-out rows."""
    holdout_range: Range | None = None
    """Those scores spread over this range, as in `oob_range`."""
    histogram: Histogram | None = None
    """This counts the out-of-bag scores, or under a time order the holdout scores."""
    moves: float | None = None
    """In 95% of training samples, a fit's true score is within about this much of the average. That is less
    than half of `holdout_range`, which also holds the noise of scoring. A user's own function has none."""
    out_of_bag: list[float | None] = []
    """These are the refits' scores on their out-of-bag rows."""
    held_out: list[float | None] = []
    """These are the refits' scores on the held-out rows."""
    skipped_rounds: int = 0
    """The metric was undefined in this many refits."""
    reason: str | None = None


class Decomposition(Record):
    """A recipe's loss in parts: total = bias + net_variance. The bias includes the noise."""

    model: str
    loss: Loss
    total: float | None
    bias: float | None
    variance: float | None
    net_variance: float | None
    """The variance adds this much to the loss. It can be less than `variance` for an error rate, where
    varying also mends some wrong answers."""
    data_variance: float | None = None
    """This part of `variance` comes from the training sample. It is set only if the model's seed was
    varied."""
    seed_variance: float | None = None
    """The rest comes from the model's seed."""
    fixed_seed_variance: float | None = None
    """If the audit fixed seeds that the recipe left unset, fits on the same rows with other seeds have this
    variance. The other fields may leave it out."""
    measured_on: MeasuredOn | None = None
    reason: str | None = None

    @property
    def is_mostly_from_seed(self) -> bool:
        """Returns whether the model's seed was varied, and causes more of the variance than the rows do."""
        return (self.seed_variance or 0) > (self.data_variance or 0)

    @property
    def hidden_by_fixed_seed(self) -> float:
        """Returns the share of `total` by which the seed's own variance exceeds all that the refits show."""
        hidden = (self.fixed_seed_variance or 0) - (self.variance or 0)
        return max(hidden / self.total, 0) if self.total else 0.0


class RefitComparison(Interval):
    """`model` minus `against` on average over training sets. Where fits are judged, it decides nothing."""

    model: str
    against: str
    metric: str
    outcome: Outcome | None
    histogram: Histogram | None = None
    """This counts the differences, refit by refit."""
    win_share: float | None = None
    """`model` is the better in this share of the refits. Ties count half."""
    spread_ratio: Interval | None = None
    """This is the standard deviation of `model`'s scores across refits over that of `against`. Below 1,
    `model` is steadier."""


class TrainingRow(Record):
    """A training row that changes how well the recipe predicts other rows."""

    row: int
    effect: float
    """This is the mean loss (`RecipeStudy.training_rows_loss`) on other rows with this row in the bag, less
    that without it. Above zero, the row does harm. Under clusters the row stands for its whole cluster."""


class CurvePoint(Record):
    """The loss and its parts at one number of training rows, or at one value of a parameter."""

    label: str
    total: float
    bias: float
    net_variance: float
    score: float | None


class BiasVarianceCurve(Record):
    """How bias and variance change with the number of training rows, or with a parameter."""

    over: str
    """This is 'training rows', or a parameter's name."""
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
    """This is `before` less `after`."""
    trivial: float
    """A model that ignores its input has this loss."""


class ReferenceModel(Record):
    """A flexible model on the same columns and rows. If it beats the recipe's bias, that is not noise."""

    description: str
    over_bias: list[Saving] = []
    """These are its savings against the average of the recipe's refits, which is free of their variance."""
    over_total: Saving | None = None
    """This is its saving against one fit, as in `bagging_over_one_fit`. Results of schema versions 1 to 4
    give it against single refits."""
    reason: str | None = None


class Overfit(Record):
    """One fit's score on its own training rows, beside what the recipe scores on rows it has not seen."""

    metric: str
    training: float
    unseen: Interval
    """This is the recipe's expected score. Under a time order it is that fit's score on the later rows."""
    no_information: float
    """Guessing has this score."""


class RecipeStudy(Record):
    """How one recipe's refits went, and what they say beyond the scores."""

    model: str
    requested: int
    """This many refits were asked for."""
    made: int
    """This many refits succeeded."""
    failed: int = 0
    first_error: str | None = None
    warnings: list[str] = []
    scheme: str
    """This says in words how the training sets were drawn."""
    in_bag_share: float
    """A training set held this share of the rows, on average."""
    in_bag_theory: float
    """Theory gives this share."""
    instability: Histogram | None = None
    """This counts rows by how often their label flips across refits, or for regression by their predictions'
    deviation."""
    training_rows: list[TrainingRow] = []
    training_rows_loss: Loss | None = None
    curves: list[BiasVarianceCurve] = []
    stopped_early: bool = False
    """The time budget ran out."""
    fit_hung: bool = False
    """The time budget ran out during a fit that took far longer than the first."""
    copies_rows: bool = True
    """A training set can hold several copies of a row."""
    from_folds: bool = False
    """Nothing was refitted: these are repeats of the user's cross-validation."""
    from_runs: bool = False
    """Nothing was refitted: these are the user's training runs, which differ only in their seed."""
    is_bagged: bool = False
    """The recipe already averages models that are fitted on resamples, as a forest does."""
    savings_on: MeasuredOn | None = None
    """The savings were measured on these rows."""
    inner_validation: str | None = None
    """This part of the recipe, such as 'GridSearchCV', splits its training rows again."""
    bagging: list[Saving] = []
    """Averaging the refits saves this much over single ones, which is their net variance."""
    bagging_over_one_fit: Saving | None = None
    """It saves this much over a fit without resampling, which is what the user would gain by it."""
    reference: ReferenceModel | None = None
    overfit: Overfit | None = None


class Stability(Record):
    """The study of each recipe, and the comparisons between recipes."""

    recipes: list[RecipeStudy]
    comparisons: list[RefitComparison] = []


class MoreData(Record):
    """Whether more training rows would help a recipe."""

    model: str
    metric: str
    outcome: Literal["helps", "little", "unclear"]
    gain: Interval = Interval(value=None)
    """By projection, four times the rows would take this share off the distance from a perfect score."""
    curve: Curve | None = None
    """This gives the metric by the number of training rows."""


class Remedy(Record):
    """A change that was measured to help a recipe."""

    model: str
    change: Literal["more data", "bagging", "more members", "a flexible model"]
    saves: float
    """It takes this share off the loss. All of a recipe's remedies are measured on the same loss."""


class StabilityPart(Part):
    """The result's fields on refitted recipes."""

    refits: list[RefitScore] = []
    decompositions: list[Decomposition] = []
    stability: Stability | None = None
    more_data: list[MoreData] = []
    remedies: list[Remedy] = []
    """For each recipe, the most helpful change comes first."""

    def finest_decomposition(self, model: str) -> Decomposition | None:
        """Returns the split of the model's error in the loss that shows small changes best."""
        usable = [
            split
            for split in self.decompositions
            if split.model == model and split.total and split.loss != "log"
        ]
        return usable[-1] if usable else None


LOSS_NAMES = {
    "squared": N_("squared error"),
    "zero_one": N_("error rate"),
    "brier": N_("Brier score"),
    "log": N_("log loss"),
    "ranking": N_("share of misranked pairs"),
}
