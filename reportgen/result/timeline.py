"""Records of the model's performance over the time that the rows span."""

from reportgen.result.base import Code, Interval, Outcome, Part, Record

PERFORMANCE_SHIFT = Code("performance-shift")


class Period(Interval):
    """The reviewed model's score in one stretch of time."""

    label: str
    """The period starts at this time."""
    n: int


class Timeline(Record):
    """The reviewed model's score period by period, and its change from earlier rows to later ones."""

    metric: str
    periods: list[Period]
    shift: Interval
    """This is the later rows' metric minus the earlier rows'."""
    outcome: Outcome | None
    """It says whether the interval shows a clear difference, and is None where that cannot be judged."""
    later_from: str | None = None
    """The later rows start at this time."""
    earlier: float | None = None
    later: float | None = None
    family: int = 1
    """The shift is the clearest of this many cuts, and its interval allows for that."""


class TimelinePart(Part):
    """The result's fields on performance over time."""

    timeline: Timeline | None = None
