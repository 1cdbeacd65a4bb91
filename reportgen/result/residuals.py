"""Records of the errors of predicted numbers."""

from reportgen.result.base import Code, Curve, Histogram, Part, Record
from reportgen.result.scores import Tallied

SYSTEMATIC_ERROR = Code("systematic-error")


class Residuals(Record):
    """The errors of the model under review. Each is the prediction minus the truth."""

    histogram: Histogram
    mean_by_prediction: Curve
    spread_by_prediction: Curve
    """This gives the median error, with the 5% and 95% quantiles as the band."""
    within_90: float
    """Nine errors in ten are smaller than this."""
    overall: Tallied | None = None
    """This is the mean error over all the rows."""
    bands: list[Tallied] = []
    """These are the mean errors of the lowest, middle and highest predictions, about a third each."""
    is_amount: bool = False
    """No truth is negative, so a share of the mean makes sense."""
    is_count: bool = False
    """The truths are whole numbers, some of them zero, as counts over an exposure would be."""
    out_of_reach: float | None = None
    """An error of this size is far beyond the range of the truths and the predictions. It is None if some of
    those lie far out, since then their range sets no limit."""


class ResidualsPart(Part):
    """The result's fields on the errors of predicted numbers."""

    residuals: Residuals | None = None
