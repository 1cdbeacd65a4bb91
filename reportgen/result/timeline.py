"""Records of the model's performance over the time that the rows span."""

from reportgen.result.base import Code, Interval, Outcome, Part, Record

PERFORMANCE_SHIFT = Code("performance-shift")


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


class TimelinePart(Part):
    timeline: Timeline | None = None
