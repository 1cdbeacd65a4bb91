"""Records of how well the models predict the scored rows."""

from typing import Literal

from reportgen.result.base import Curve, Histogram, Interval, Outcome, Record

OFTEN_WRONG_WHEN_SURE = 0.2
"""Five neighbours that all agree are still wrong about one time in seven, with nothing amiss."""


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


class Estimate(Interval):
    model: str
    metric: str
    slice: Slice | None = None
    n: int
    histogram: Histogram | None = None
    """Of the resamples; kept for the model under review on all rows."""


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


class Comparison(Interval):
    """`model` minus `against`, on the same resamples. The interval is adjusted for `family` comparisons."""

    model: str
    against: str
    metric: str
    outcome: Outcome | None
    family: int = 1
    largest_possible: float | None = None
    rows_to_settle: int | None = None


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
    precision_recall: Curve | None = None
    auc: Interval | None = None
    """ROC AUC, whether or not it is among the metrics asked for."""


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


class Thresholds(Record):
    """Each curve runs over the threshold. Net benefit needs probabilities."""

    precision: Curve
    recall: Curve
    specificity: Curve
    net_benefit: Curve | None = None
    treat_all: Curve | None = None
    useful_range: tuple[float, float] | None = None
    """Thresholds at which the model clearly beats treating all and treating none."""


class Residuals(Record):
    """Prediction minus truth."""

    histogram: Histogram
    mean_by_prediction: Curve
    spread_by_prediction: Curve
    """Median residual, with the 5% and 95% quantiles as the band."""
    within_90: float
    """Nine errors in ten are smaller than this."""


class SliceGap(Interval):
    """The reviewed model's metric on a slice minus that on the other rows, adjusted for `family` slices."""

    metric: str
    slice: Slice
    n: int
    family: int
    outcome: Outcome | None
    inside: float | None = None
    outside: float | None = None
    """The metric on the slice, and on the other rows."""


class Period(Interval):
    label: str
    """When it starts."""
    n: int


class Timeline(Record):
    metric: str
    periods: list[Period]
    shift: Interval
    """The later rows' metric minus the earlier rows'."""
    outcome: Outcome | None
    later_from: str | None = None
    """When the later rows start."""
    earlier: float | None = None
    later: float | None = None
    family: int = 1
    """The shift is the clearest of this many cuts, and its interval allows for that."""
