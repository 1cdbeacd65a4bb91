"""Records of how long the rows were followed, and of the risk over that time."""

from reportgen.result.base import Code, Curve, Interval, Part, Record

SHORT_FOLLOW_UP = Code("short-follow-up")
DOUBTFUL_HORIZON = Code("doubtful-horizon")


class Followed(Record):
    """What became of some rows by the horizon. Each row is in one of the four counts that follow `n`."""

    n: int
    events: int
    competing: int
    """This many rows had an outcome that rules the event out."""
    censored: int
    at_risk: int
    """This many rows were still followed at the horizon, without any event."""
    predicted: float | None = None
    """This is the mean predicted risk, if the model gives probabilities."""
    observed: Interval
    """This is the risk by the horizon: Kaplan-Meier's, or with competing events Aalen and Johansen's."""
    curve: Curve
    """This gives the same risk at evenly spaced times, for as long as some row is followed."""


class FollowUpSummary(Record):
    """The follow-up of the scored rows. The horizon is in `data`."""

    column: str
    overall: Followed
    by_risk: list[Followed] = []
    """These are groups of about equal size, from the lowest scores to the highest."""
    is_short: bool = False
    """Too few rows reach the horizon to stand for all who would have no event by then."""
    depends_on_risk: bool = False
    """Censoring clearly depends on the score, by enough to matter, so it was estimated within its groups."""
    likelier_horizon: float | None = None
    """The predicted risks are far above those by the horizon, and match those by this time, which is the same
    number in another unit."""


class FollowUpPart(Part):
    """The result's fields on follow-up."""

    follow_up: FollowUpSummary | None = None
