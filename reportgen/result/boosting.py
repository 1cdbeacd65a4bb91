"""Records of a booster's score round by round."""

from reportgen.result.base import Code, Curve, Interval, Part, Record

LATE_ROUNDS_HURT = Code("late-rounds-hurt")


class Boosting(Record):
    """Each curve runs over the round."""

    model: str
    metric: str
    score: Curve
    best_round: int
    late_change: Interval | None = None
    """The last round's score less the best earlier round's, allowing for that round having been picked."""
    cross_fitted: bool = False
    round_error: Curve | None = None
    round_weight: Curve | None = None


class BoostingPart(Part):
    boosting: list[Boosting] = []
