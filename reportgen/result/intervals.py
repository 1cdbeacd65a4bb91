"""Records of what the intervals rest on."""

from reportgen.result.base import Code, Part, Record

INFLUENTIAL_ROWS = Code("influential-rows")
UNRELIABLE_INTERVAL = Code("unreliable-interval")
FEW_RESAMPLES = Code("few-resamples")


class InfluentialRow(Record):
    """A row that moves the headline metric much."""

    row: int
    change: float
    """This is the metric without this row, less the metric with it."""


class Influence(Record):
    """The rows that move the reviewed model's metric most."""

    metric: str
    rows: list[InfluentialRow]
    typical_change: float
    """Leaving out an average row changes the metric by this much."""
    value_without: float | None
    """The metric has this value with all the listed rows left out."""
    variance_share: float = 0.0
    """The listed rows carry this share of the metric's sampling variance."""


class IntervalsPart(Part):
    """The result's fields on what the intervals rest on."""

    influence: Influence | None = None
