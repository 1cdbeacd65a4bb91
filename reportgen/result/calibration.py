"""Records of whether the probabilities mean what they say."""

from reportgen.result.base import Code, Curve, Histogram, Interval, Part, Record
from reportgen.result.scores import Tallied

MISCALIBRATED = Code("miscalibrated")
CERTAIN_MISS = Code("certain-miss")

OFTEN_WRONG_WHEN_SURE = 0.2
"""Five neighbours that all agree are still wrong about one time in seven, with nothing amiss."""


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


class CalibrationPart(Part):
    calibration: Calibration | None = None
    certain_misses: list[CertainMiss] = []
