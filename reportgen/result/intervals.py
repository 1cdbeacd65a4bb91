"""Records of what the intervals rest on."""

from reportgen.result.base import Code, Part, Record

INFLUENTIAL_ROWS = Code("influential-rows")
UNRELIABLE_INTERVAL = Code("unreliable-interval")
FEW_RESAMPLES = Code("few-resamples")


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


class IntervalsPart(Part):
    influence: Influence | None = None
