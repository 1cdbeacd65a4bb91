"""Records of the errors of predicted numbers."""

from reportgen.result.base import Code, Curve, Histogram, Part, Record
from reportgen.result.scores import Tallied

SYSTEMATIC_ERROR = Code("systematic-error")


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


class ResidualsPart(Part):
    residuals: Residuals | None = None
