"""Records of how well the models predict the scored rows."""

from typing import Literal

from reportgen.result.base import Curve, Histogram, Interval, Outcome, Range, Record

OFTEN_WRONG_WHEN_SURE = 0.2
"""Five neighbours that all agree are still wrong about one time in seven, with nothing amiss."""
LOW_RISK, HIGH_RISK = 0.1, 0.3
"""Risks are drawn by their ratios where their median is low, unless most events have high ones."""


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


class Baseline(Record):
    """What a model that ignores its input scores, and the reviewed model's lead over it."""

    metric: str
    description: str
    value: float
    lead: Interval | None = None
    outcome: Outcome | None = None


class InfluentialRow(Record):
    row: int
    change: float
    """The headline metric without this row, less the metric with it."""


class Influence(Record):
    """The rows that move the reviewed model's metric most."""

    metric: str
    rows: list[InfluentialRow]
    typical_change: float
    value_without: float | None
    """The metric with all the listed rows left out."""
    variance_share: float = 0.0
    """The listed rows' share of the metric's sampling variance."""


class CertainMiss(Record):
    """Rows given probability 0 for their true class, and their share of the clipped log loss."""

    model: str
    count: int
    rows: list[int]
    share_of_log_loss: float
    sure_rows: int | None = None
    """All rows on which the model ruled some class out, rightly or not."""
    p_value: float | None = None
    """The chance of so many, were it wrong in `OFTEN_WRONG_WHEN_SURE` of those."""


class ClassScore(Record):
    label: str
    n: int
    precision: Interval
    recall: Interval


class Confusion(Record):
    """Row counts, truth by prediction. With many classes the rarest are pooled in a last label."""

    labels: list[str]
    counts: list[list[int]]


class Classification(Record):
    confusion: Confusion | None = None
    per_class: list[ClassScore] = []
    roc: Curve | None = None
    rival_rocs: dict[str, Curve] = {}
    """The ROC curves of the first few other models, without bands."""
    precision_recall: Curve | None = None
    auc: Interval | None = None
    """ROC AUC, whether or not it is among the metrics asked for."""
    misplaced_columns: dict[str, str] = {}
    """For each class whose column of scores is out of order, the class that this column really scores."""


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


class Calibration(Record):
    """Of the positive class's probability, or for several classes of the top one."""

    reliability: Curve
    bin_rows: list[int]
    slope: Interval
    """1 when calibrated; below 1 the probabilities are too extreme."""
    intercept: Interval
    """With the slope held at 1. 0 when calibrated; below 0 the probabilities are too high."""
    ece: float
    ece_floor: float
    """Mean ECE of a perfectly calibrated model with these probabilities."""
    ece_floor_high: float
    """What such a model's ECE stays under, at the audit's confidence."""
    ece_p_value: float = 1.0
    """How often such a model's ECE is at least this one's."""
    mean_probability: float | None = None
    observed_share: float | None = None
    recalibration_gap: float | None = None
    """How far a fitted slope and intercept would move the average probability."""
    largest_gap: float | None = None
    """How far the average probability could still be off, by the intervals of the fit and of ECE."""
    smooth: Curve | None = None
    """None where there are few distinct probabilities."""
    overall: Tallied | None = None
    worst_class: Tallied | None = None
    bands: list[Tallied] = []
    """The groups of `reliability`, for the positive class."""
    by_outcome: list[Histogram] = []
    """The probabilities of the rows where it did not happen, and where it did, in the same bins."""
    rivals: dict[str, Curve] = {}
    """The curves of the first few other models."""


class TunedThreshold(Record):
    """The threshold in use is the best on the scored rows, as if it had been chosen on them."""

    threshold: float | None
    """None where the model gave its own labels."""
    best_for: str
    """A metric's name."""
    is_from_these_rows: bool
    """It is also, to its last digit, one of their scores or midway between two."""
    optimism: dict[str, float]
    """For each metric, by how much such a choice makes it better here than on new rows."""


class Residuals(Record):
    """Prediction minus truth."""

    histogram: Histogram
    mean_by_prediction: Curve
    spread_by_prediction: Curve
    """Median residual, with the 5% and 95% quantiles as the band."""
    within_90: float
    """Nine errors in ten are smaller than this."""
    overall: Tallied | None = None
    bands: list[Tallied] = []
    """The lowest, middle and highest predictions, about a third each."""
    is_amount: bool = False
    """No truth is negative, so a share of the mean makes sense."""
