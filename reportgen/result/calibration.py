"""Records of whether the probabilities mean what they say."""

from reportgen.result.base import Code, Curve, Histogram, Interval, Part, Record
from reportgen.result.scores import Tallied

MISCALIBRATED = Code("miscalibrated")
CERTAIN_MISS = Code("certain-miss")

OFTEN_WRONG_WHEN_SURE = 0.2
"""Five neighbours that all agree are still wrong about one time in seven, with nothing amiss."""


class CertainMiss(Record):
    """The rows in which a model gave probability 0 to the true class."""

    model: str
    count: int
    rows: list[int]
    """These are the numbers of the first few such rows."""
    share_of_log_loss: float
    """Such rows make up this share of the log loss, with probabilities clipped as in scikit-learn."""
    sure_rows: int | None = None
    """In this many rows the model ruled some class out, rightly or not."""
    p_value: float | None = None
    """This is the chance of so many misses, were the model wrong in a fifth of `sure_rows`."""


class Line(Record):
    """The recalibrated log odds are the intercept plus the slope times the model's own."""

    intercept: float
    slope: float


class Calibration(Record):
    """How well the probability of the positive class, or of the likeliest of several, matches what
    happened."""

    reliability: Curve
    """This gives the observed share against the mean probability, in groups of like probabilities."""
    bin_rows: list[int]
    """The groups of `reliability` have this many rows each."""
    slope: Interval
    """The slope is 1 for a calibrated model. Below 1, the probabilities are too extreme."""
    intercept: Interval
    """With the slope held at 1, this is 0 for a calibrated model. Below 0, the probabilities are too high."""
    recalibration: Line | None = None
    """These two were fitted together, so this intercept differs from the one above."""
    ece: float
    """The expected calibration error (ECE) is the mean gap between probability and observed share."""
    ece_floor: float
    """A perfectly calibrated model with these probabilities has this ECE on average."""
    ece_floor_high: float
    """Such a model's ECE stays under this, at the audit's confidence."""
    ece_p_value: float = 1.0
    """Such a model's ECE is at least this one's in this share of samples."""
    mean_probability: float | None = None
    observed_share: float | None = None
    recalibration_gap: float | None = None
    """A fitted slope and intercept would move the average probability by this much."""
    largest_gap: float | None = None
    """The average probability could still be off by this much, by the intervals of the fit and of ECE."""
    smooth: Curve | None = None
    """This is a smoothed reliability curve. It is None where there are few distinct probabilities."""
    overall: Tallied | None = None
    """This sets observed against expected events over all the rows."""
    worst_class: Tallied | None = None
    """Of several classes, this is the one whose total is furthest off."""
    bands: list[Tallied] = []
    """These set observed against expected events in each group of `reliability`, for the positive class."""
    by_outcome: list[Histogram] = []
    """These count the probabilities of the rows where it did not happen, and where it did, in the same
    bins."""
    rivals: dict[str, Curve] = {}
    """These are the curves of the first few other models, by name."""


class CalibrationPart(Part):
    """The result's fields on calibration."""

    calibration: Calibration | None = None
    certain_misses: list[CertainMiss] = []
