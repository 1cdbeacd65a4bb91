"""Records of a booster's score round by round."""

from reportgen.result.base import Code, Curve, Interval, Part, Record

LATE_ROUNDS_HURT = Code("late-rounds-hurt")


class Boosting(Record):
    """A boosted model's score after each round of training. Each curve runs over the rounds."""

    model: str
    metric: str
    score: Curve
    best_round: int
    late_change: Interval | None = None
    """This is the last round's score less the best earlier round's, allowing for that round having been
    picked."""
    cross_fitted: bool = False
    """No rows were held out, so each row was predicted by a fit on other rows."""
    round_error: Curve | None = None
    """For AdaBoost, this is the weighted training error of each round's learner."""
    round_weight: Curve | None = None
    """For AdaBoost, this is the weight of each round's learner in the vote."""


class BoostingPart(Part):
    """The result's fields on boosted models."""

    boosting: list[Boosting] = []
