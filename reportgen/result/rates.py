"""Records of predicted rates, against the counts or amounts that followed."""

from reportgen.result.base import Curve, Interval, Part, Record
from reportgen.result.scores import Tallied


class DoubleLift(Record):
    """Two models' rates and the actual one, in bands of equal exposure by the ratio of the two."""

    rival: str
    bands: list[Tallied]
    """These set what happened against the reviewed model, from where it is lowest beside the rival."""
    rival_rates: list[float]
    """The rival predicts this mean rate in each band."""


class Rates(Record):
    """How the rates of the model under review match what happened."""

    overall: Tallied
    """This is the actual over the expected total of all the rows."""
    tenths: list[Tallied]
    """These are the same in up to ten bands of equal exposure, from the lowest predicted rates up."""
    tilt: Interval | None
    """The log of O/E rises by about this much for each standard deviation of the log rate. Below zero, the
    rates are spread too widely. It is None for a single band."""
    dispersion: float
    """The truth varies this many times as much as Poisson counts would. It is at least 1 for counts."""
    independent_events: float
    """So many Poisson events would tell as much as these rows do."""
    is_beyond_luck: bool
    """The truth lies far closer to the predictions than Poisson counts can."""
    lorenz: dict[str, Curve]
    """For the first few models, this gives the share of the truth in each share of the exposure, from the
    lowest predicted rates up."""
    double_lifts: list[DoubleLift] = []
    fits_as_counts: bool = False
    """The total is far off, and would be about right if the predictions were expected counts."""


class RatesPart(Part):
    """The result's fields on predicted rates."""

    rates: Rates | None = None
